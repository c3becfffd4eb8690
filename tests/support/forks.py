"""Starts `tickreel` in a fork of a process that has done its imports, which are most of a start."""

import atexit
import contextlib
import functools
import json
import os
import select
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

TICKREEL = str(Path(sys.executable).with_name("tickreel"))

_COLOR_SETTINGS = ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE")
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "TERM", "COLUMNS", *_COLOR_SETTINGS)


def plain_environment():
    """This process's variables, without those that would change how output looks."""
    kept = {name: value for name, value in os.environ.items() if name not in _COLOR_SETTINGS}
    return kept | {"PYTHONIOENCODING": "utf-8"}


def _read_at_start(env):
    names = [name for name in env if name.startswith(_READ_AT_START)]
    return {name: env[name] for name in names if name != "PYTHONPATH"}  # a fork follows that one


class ForkServer:
    """A process that imports `modules` when it is first needed. Its forks share one hash seed."""

    def __init__(self, *modules):
        self._modules = modules
        self._env = plain_environment()

    def suits(self, env):
        """False if Python or an import would have acted on a variable that differs."""
        return _read_at_start(env) == _read_at_start(self._env)

    def start(self, arguments, env, *, cwd=".", process_group=None, log=None, patches=None):
        """Output goes to the file `log`, or else to pipes. `patches` sets constants by path."""
        assert self.suits(env)
        pipes = [] if log else [os.pipe(), os.pipe()]
        outputs = [log.fileno()] * 2 if log else [writer for _, writer in pipes]
        request = {"arguments": arguments, "env": env, "cwd": str(Path(cwd).absolute())}
        request |= {"process_group": process_group, "patches": patches or {}}
        near, far = socket.socketpair()
        with near:
            with far:
                socket.send_fds(self._requests, [b"!"], [far.fileno(), *outputs])
            for _, writer in pipes:
                os.close(writer)
            near.sendall(json.dumps(request).encode() + b"\n")
            streams = [os.fdopen(reader, encoding="utf-8") for reader, _ in pipes]
            return Fork([TICKREEL, *arguments], near.makefile("rb", buffering=0), *streams)

    @functools.cached_property
    def _requests(self):
        near, far = socket.socketpair()
        script = Path(__file__).with_name("fork_server.py")
        with far:
            command = [sys.executable, script, str(far.fileno()), TICKREEL, *self._modules]
            server = subprocess.Popen(
                command,
                env=self._env,
                pass_fds=[far.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,  # so that Python sets up the stream as for any pipe
                stderr=subprocess.PIPE,
            )
        atexit.register(lambda: near.close() or server.communicate())
        return near


class Fork:
    """A running command, with as much of Popen as the tests use."""

    def __init__(self, args, news, stdout=None, stderr=None):
        self.args, self.stdout, self.stderr = args, stdout, stderr
        self.returncode = None
        self._news = news
        self.pid = int(news.readline())

    def poll(self):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def wait(self, timeout=None):
        if self.returncode is None:
            if not select.select([self._news], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(self.args, timeout)
            with self._news:
                self.returncode = int(self._news.readline())
        return self.returncode

    def communicate(self, timeout=None):
        readers = ThreadPoolExecutor(2)
        texts = [readers.submit(_read_all, stream) for stream in (self.stdout, self.stderr)]
        is_late = bool(wait(texts, timeout).not_done)
        readers.shutdown(wait=not is_late)
        if is_late:
            raise subprocess.TimeoutExpired(self.args, timeout)
        self.wait(timeout)
        return tuple(text.result() for text in texts)

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _read_all(stream):
    with stream:
        return stream.read()
