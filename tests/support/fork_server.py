"""Imports `tickreel` and other modules once, and then runs each command in a fork of itself.

A fork ends as any Python does, with its exit handlers. `forks.py` is the other side.
"""

import gc
import importlib
import json
import os
import runpy
import signal
import socket
import sys
from pathlib import Path

from typer.main import get_command

from tickreel.cli import make_app


def next_command(requests):
    """Returns only in the fork that is to run a command."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that none is left as a zombie
    while descriptors := socket.recv_fds(requests, 1, 3)[1]:
        if os.fork() == 0:
            requests.close()
            return fork_and_report(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    os._exit(0)


def fork_and_report(connection, stdout, stderr):
    """The client hears the fork's id from the fork, and its exit code from its parent."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with socket.socket(fileno=connection) as client, client.makefile("rb") as lines:
        request = json.loads(lines.readline())
        if pid := os.fork():
            try:
                os.close(stdout)
                os.close(stderr)
                client.send(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            finally:
                os._exit(0)
        if request["process_group"] is not None:
            os.setpgid(0, request["process_group"])
        client.send(b"%d\n" % os.getpid())
    for number, descriptor in [(1, stdout), (2, stderr)]:
        os.dup2(descriptor, number)
        os.close(descriptor)
    return request


def follow_search_path(env):
    """Puts the PYTHONPATH of `env` ahead of this process's own, unless they are the same."""
    if (folders := env.get("PYTHONPATH")) and folders != os.environ.get("PYTHONPATH"):
        sys.path[1:1] = [str(Path(each).absolute()) for each in folders.split(os.pathsep)]


def patch(path, value):
    module, _, name = path.rpartition(".")
    getattr(importlib.import_module(module), name)  # a misspelt name must not pass
    setattr(sys.modules[module], name, value)


def warm_up_typer():
    """Its first parse imports pydantic, which takes longer than most commands."""
    get_command(make_app()).commands["verify"].make_context("verify", ["a.reel"])


if __name__ == "__main__":
    descriptor, script, *modules = sys.argv[1:]
    sys.path[0] = str(Path(script).parent)
    for module in modules:
        importlib.import_module(module)
    warm_up_typer()
    gc.freeze()  # or each fork would copy all of this memory as it collects
    request = next_command(socket.socket(fileno=int(descriptor)))
    os.chdir(request["cwd"])
    follow_search_path(request["env"])
    os.environ.clear()
    os.environ.update(request["env"])
    for path, value in request["patches"].items():
        patch(path, value)
    sys.argv = [script, *request["arguments"]]
    runpy.run_path(script, run_name="__main__")
