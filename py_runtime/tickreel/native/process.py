"""Child processes that end with their parent, and take what they started with them."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess

_STDOUT, _STDERR = 1, 2
_SAFE_PATH = "PYTHONSAFEPATH"
_SPAWNING = threading.Lock()  # it changes the environment for a moment


def start_child(work: Callable[[], None], *, fresh: bool) -> BaseProcess:
    """A fork starts in milliseconds. A `fresh` child, or one off Linux, imports everything anew."""
    if sys.platform == "linux" and not fresh and threading.active_count() == 1:
        child: BaseProcess = multiprocessing.get_context("fork").Process(target=_run, args=[work])
        child.start()
        return child

    with _SPAWNING:
        return _spawn(work)


def _spawn(work: Callable[[], None]) -> BaseProcess:
    is_safe_already = _SAFE_PATH in os.environ
    child = multiprocessing.get_context("spawn").Process(
        target=_run, args=[work, not is_safe_already]
    )
    # Or the new Python would run a random.py that lies in the working folder, beside the reels.
    os.environ.setdefault(_SAFE_PATH, "1")
    try:
        with _ctrl_c_held_back():
            child.start()
    finally:
        if not is_safe_already:
            del os.environ[_SAFE_PATH]
    return child


def end_child(child: BaseProcess) -> None:
    child.kill()
    if sys.platform != "win32" and child.pid is not None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.join()
    child.close()


def print_to_stderr() -> None:
    """For a child that runs a program, whose prints must not get into --json."""
    os.dup2(_STDERR, _STDOUT)
    sys.stdout = sys.stderr


def cause_of_death(exit_code: int | None) -> str:
    """Words that can follow "the process died"."""
    if exit_code is None:
        return ""
    if exit_code >= 0:
        return f" with exit code {exit_code}"
    return f" from signal {-exit_code} ({signal.strsignal(-exit_code)})"


@contextlib.contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A child inherits this, and so prints no traceback for a Ctrl+C while it starts."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _run(work: Callable[[], None], unset_safe_path: bool = False) -> None:
    if unset_safe_path:
        del os.environ[_SAFE_PATH]
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        os.setsid()
    _end_with_parent()
    work()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    if sys.platform == "linux":
        import fcntl

        # The kernel kills the group when this pipe closes. A thread could not act while the
        # program is stuck in C code.
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
    threading.Thread(target=_exit_after, args=[parent], daemon=True).start()


def _exit_after(parent: BaseProcess) -> None:
    parent.join()
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)
