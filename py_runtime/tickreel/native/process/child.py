"""What happens within a child process, and how its work speaks to the parent."""

import _thread
import contextlib
import enum
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from os import _exit  # the doctor replaces this and the clocks in their modules
from time import monotonic
from typing import Any, NoReturn

from tickreel.errors import ProgramWarning, TickreelError
from tickreel.native.program_warnings import route_warnings
from tickreel.sim.credentials import blank
from tickreel.sim.progress import listening

ENDING_SIGNALS = [signal.SIGINT, signal.SIGTERM]
_BEAT_SECONDS = 0.1
_STDIN, _STDOUT, _STDERR = range(3)

_pipe: Connection | None = None
_sending = threading.RLock()
_sent_at = 0.0


class Signal(enum.Enum):
    """A message that is meant for `ChildProcess` itself."""

    BEAT = enum.auto()
    STOP_CLOCK = enum.auto()
    START_CLOCK = enum.auto()
    OUT_OF_MEMORY = enum.auto()
    KEYBOARD_INTERRUPT = enum.auto()


def send(message: object) -> None:
    """Outside a child, it does nothing."""
    global _sent_at
    if _pipe is not None:
        data = pickle.dumps(message)
        with contextlib.suppress(OSError, ValueError, RuntimeError):
            sys.stderr.flush()  # the parent may have all it needs, and kill this process
        with _sending:
            _pipe.send_bytes(data)
        _sent_at = monotonic()


def beat() -> None:
    """Tells the parent that this process is alive, unless it has just heard so."""
    if monotonic() - _sent_at > _BEAT_SECONDS:
        send(Signal.BEAT)


def is_child() -> bool:
    return _pipe is not None


def has_message() -> bool:
    return _pipe is not None and _pipe.poll()


def receive() -> Any:
    assert _pipe is not None
    return _pipe.recv()


@contextlib.contextmanager
def without_timeout() -> Iterator[None]:
    """For long work that runs none of the program, such as a download."""
    send(Signal.STOP_CLOCK)
    try:
        yield
    finally:
        send(Signal.START_CLOCK)


def discard_output() -> int:
    """Points stdout and stderr at the null device, and returns a descriptor of that."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (_STDOUT, _STDERR):
        os.dup2(nowhere, stream)
    return nowhere


def run(work: Callable[[], object], pipe: Connection, lifeline: Connection) -> NoReturn:
    """A child's main function: it runs `work`, sends the outcome, and exits."""
    global _pipe
    _pipe, exit_code = pipe, 1
    try:
        if sys.platform != "win32":
            os.set_inheritable(pipe.fileno(), False)  # not for what the program starts
        _end_with_parent(lifeline)
        _leave_the_terminal()
        route_warnings(lambda text: send(ProgramWarning(text)))
        with listening(beat, seconds=0):
            send(_outcome_of(work))
        exit_code = 0
    except SystemExit as error:
        exit_code = error.code & 0xFF if isinstance(error.code, int) else 1
    except BaseException:
        print(blank(traceback.format_exc()), end="", file=sys.stderr, flush=True)
    finally:
        _exit(exit_code)


def _outcome_of(work: Callable[[], object]) -> object:
    try:
        return work()
    except (TickreelError, OSError) as error:
        # Tickreel may have taken a lack of memory for a fault of the program's `draw`.
        return Signal.OUT_OF_MEMORY if isinstance(error.__context__, MemoryError) else error
    except MemoryError:
        return Signal.OUT_OF_MEMORY
    except KeyboardInterrupt:  # Ctrl+C does not reach this process
        return Signal.KEYBOARD_INTERRUPT


def _leave_the_terminal() -> None:
    """Only the parent reads keys and writes to stdout, where prints would spoil --json."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING_SIGNALS)
    os.dup2(os.open(os.devnull, os.O_RDONLY), _STDIN)
    os.dup2(_STDERR, _STDOUT)
    sys.stdout = sys.stderr


def _end_with_parent(lifeline: Connection) -> None:
    if sys.platform != "win32" and os.getsid(0) != os.getpid():
        os.setsid()
    if sys.platform == "linux":
        import fcntl

        # The kernel kills the group when this pipe closes. A thread could not act while the
        # program is stuck in C code.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        _exit_if_closed(lifeline, wait=0)
    else:
        # `threading` does not list this one, so an app counts as many as when it was recorded.
        _thread.start_new_thread(_exit_if_closed, (lifeline, None))


def _exit_if_closed(lifeline: Connection, wait: float | None) -> None:
    with contextlib.suppress(BrokenPipeError):  # which is how Windows says so
        if not lifeline.poll(wait):
            return
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    _exit(1)
