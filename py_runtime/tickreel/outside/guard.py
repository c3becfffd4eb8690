"""Stops a program's connections and processes in a replay, and warns of them in a live run."""

import asyncio
import contextlib
import inspect
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from pathlib import PurePath
from time import monotonic
from types import FrameType
from typing import Any, NoReturn, TypeVar

from tickreel.errors import MARK_IT, ModuleUnavailable, OtherCall, OutsideCall, OutsideWarning
from tickreel.outside import callers, interception
from tickreel.outside.callers import Line, Stack
from tickreel.outside.calls.stillness import thread_frames
from tickreel.outside.calls.turns import Calls
from tickreel.outside.guard_scope import GUARD, HANDED_OVER_AT, Kind

_Result = TypeVar("_Result")

_DOES = {"network": "reaches the network", "process": "starts a process"}
_SECONDS_FOR_LATE_CALLS = 0.25
_MOST_CATCHABLE_TRIES = 100
_MOST_LINES_IN_TRY = 50
_MOST_ROUNDS = 10_000

# The uses of a stand-in while a module was imported. They hold for every later replay.
USED_ON_IMPORT: list[ModuleUnavailable] = []


class _Stop(BaseException):
    """Ends the program's call. It is no Exception, so that a client does not try again."""


class Guard:
    """The watch over one instance of a program, and the threads and tasks that it uses.

    `tries` counts the calls that were stopped. After the first, or after the use of a stand-in,
    `run` always raises.
    """

    def __init__(
        self,
        program: type,
        *,
        is_live: bool = False,
        only_looks: bool = False,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        """`warn` takes the place of an OutsideWarning."""
        self.is_live = is_live
        self._own_warn = warn
        self.only_looks = only_looks
        self.calls: Calls | None = None
        self._stopped_by: ModuleUnavailable | OtherCall | None = next(iter(USED_ON_IMPORT), None)
        self.tries = self._stops = 0
        self._rounds: dict[object, int] = {}
        self._tracer: list[Any] | None = None  # that of the thread, while it has ours
        self._program = program
        self._first: tuple[Kind, Line] | None = None
        self._has_warned = False
        self._outer = GUARD.get()  # a step may have a run of its own
        self._thread = threading.get_ident()
        self._waiting: list[threading.Condition] = []
        self._working: set[threading.Event] = set()
        self._for_looks: Guard | None = None
        interception.install()

    def run(self, function: Callable[..., _Result], /, *arguments: Any) -> _Result:
        """Calls the program. Raises OutsideCall if it made one, whatever became of the error."""
        token = GUARD.set(self)
        try:
            returned = function(*arguments)
        except BaseException as error:
            is_stopped = self._first is not None or self._stopped_by is not None
            if not is_stopped or isinstance(error, KeyboardInterrupt):
                raise
            raise self._error().with_traceback(error.__traceback__) from None
        finally:
            GUARD.reset(token)
            if self._tracer is not None:
                sys.settrace(self._tracer[0])
                self._tracer = None
        if self._first is not None or self._stopped_by is not None:
            raise self._error()
        return returned

    @property
    def stopped_for(self) -> OutsideCall | ModuleUnavailable | OtherCall | None:
        return None if self._first is None and self._stopped_by is None else self._error()

    def look(self, function: Callable[..., _Result], /, *arguments: Any) -> _Result:
        """`run` for what only shows the program, like `draw`, and has no part in the verdict."""
        looks = self._for_looks
        if looks is None or looks.tries or looks._stopped_by is not None:
            looks = self._for_looks = Guard(self._program, only_looks=True)
        return looks.run(function, *arguments)

    def finish(self) -> None:
        """Gives work that the last steps left running a moment to make its call."""
        deadline = monotonic() + _SECONDS_FOR_LATE_CALLS
        for done in self._working.copy():
            done.wait(deadline - monotonic())
        if self._first is not None:
            raise self._error()
        if self.calls is not None:
            self.calls.finish()
            if (failure := getattr(self.calls, "failure", None)) is not None:
                raise failure

    def check(self, kind: Kind) -> None:
        """Called before a connection or process. It returns only if that may go ahead."""
        if self.is_live and self._outer is not None and not self._outer.is_live:
            return self._outer.check(kind)
        if self.is_live and self._has_warned:
            return None
        stack = _stack_from(sys._getframe())
        if callers.is_exempt(stack, self._program):
            return None
        if kind == "process" and callers.is_library_process(stack, self._program):
            return None
        if self.is_live:
            return self._warn(kind, self._line_of(stack))
        return self.stop(kind, self._line_of(stack))

    def stop(self, kind: Kind, line: Line) -> None:
        self.tries += 1
        if self._first is None:
            self._first = kind, line
            interception.interrupt_sleeps()
            self._wake_waiters()
        self.refuse_if_stopped()

    def stop_for(self, error: ModuleUnavailable | OtherCall) -> NoReturn:
        """Called at the use of a stand-in, and at a call that the reel lacks."""
        if self._first is None:
            self._stopped_by = self._stopped_by or error
        if isinstance(error, OtherCall):
            interception.interrupt_sleeps()
            interception.interrupt_loops()
            self._wake_waiters()
        if self.is_live and self._outer is not None:
            self._outer.stop_for(error)
        self._end_call()

    def _end_call(self) -> NoReturn:
        self._stops += 1
        if self._stops > _MOST_CATCHABLE_TRIES:
            self._raise_again_after(self._stops % _MOST_LINES_IN_TRY)
        raise _Stop

    def _raise_again_after(self, lines: int) -> None:
        """Ends a loop that catches everything, since one of its lines lies outside its `try`."""

        def trace(frame: FrameType, event: str, _: object) -> Any:
            nonlocal lines
            lines -= event == "line"
            if lines < 0:
                raise _Stop
            return trace

        if self._tracer is None and threading.get_ident() == self._thread:
            self._tracer = [sys.gettrace()]
        for frame in callers.own_frames(_stack_from(sys._getframe()), self._program):
            frame.f_trace = trace
        sys.settrace(lambda *_: None)

    def refuse_if_stopped(self) -> None:
        if isinstance(self._stopped_by, OtherCall):
            self._end_call()
        if self._first is None:
            return
        stack = _stack_from(sys._getframe())
        # A worker or a transport has to survive the error, to pass it to whoever waits for it.
        is_passed_on = not _is_within_run(stack) or callers.is_asyncio_transport(stack)
        if not is_passed_on or self.tries > _MOST_CATCHABLE_TRIES:
            raise _Stop
        raise PermissionError(str(self._error()))

    def wind_down(self, loop: asyncio.AbstractEventLoop) -> None:
        """Called before each round of a loop. Its tasks get some rounds to clean up."""
        if not isinstance(self._stopped_by, OtherCall):
            return
        self._rounds[loop] = rounds = self._rounds.get(loop, 0) + 1
        if rounds > _MOST_ROUNDS:
            raise _Stop
        for task in asyncio.all_tasks(loop):
            task.cancel()
        loop.call_soon(int)  # so that the round does not wait

    @contextlib.contextmanager
    def waiting_on(self, condition: threading.Condition) -> Iterator[None]:
        """Ends a wait for a thread that was stopped, and so will never answer."""
        self._waiting.append(condition)
        try:
            self.refuse_if_stopped()
            yield
            self.refuse_if_stopped()
        finally:
            self._waiting.remove(condition)

    def hand_over(self) -> tuple[Line, threading.Event] | None:
        """Notes work for another thread, which calls `take_back` at its end. None if exempt."""
        stack = _stack_from(sys._getframe())
        if callers.is_exempt(stack, self._program):
            return None
        done = threading.Event()
        if not self.is_live:
            self._working.add(done)
        return self._line_of(stack), done

    def take_back(self, done: threading.Event) -> None:
        self._working.discard(done)
        done.set()

    def _wake_waiters(self) -> None:
        for condition in self._waiting.copy():
            if condition.acquire(timeout=1):
                condition.notify_all()
                condition.release()

    def _line_of(self, stack: Stack) -> Line:
        """On another thread, the stack may hold nothing but a library."""
        if line := callers.own_line(stack, self._program) or HANDED_OVER_AT.get():
            return line
        stepping = _stack_from(thread_frames().get(self._thread))
        if _is_within_run(stepping) and (line := callers.own_line(stepping, self._program)):
            return line
        step: Any = getattr(self._program, "step", None)
        code = getattr(inspect.unwrap(step), "__code__", None)
        return Line(code.co_filename, code.co_firstlineno) if code else Line("<unknown>", 0)

    def _warn(self, kind: Kind, line: Line) -> None:
        self._has_warned = True
        message = (
            f"The program {_DOES[kind]} at {PurePath(line.file).name}:{line.number}. Replay stops "
            f"that, so a reel of this run will not verify; {MARK_IT}."
        )
        if self._own_warn is not None:
            self._own_warn(message)
        else:
            warnings.warn_explicit(message, OutsideWarning, *line)

    def _error(self) -> OutsideCall | ModuleUnavailable | OtherCall:
        if self._stopped_by is not None:
            return self._stopped_by
        assert self._first is not None
        kind, (file, number) = self._first
        return OutsideCall(kind, f"{_DOES[kind]} at {PurePath(file).name}:{number}", file, number)


def _stack_from(frame: FrameType | None) -> Stack:
    """Up to where the program was called, since what lies beyond is its caller's code."""
    stack: list[FrameType] = []
    while frame is not None and not _is_within_run(stack):
        stack.append(frame)
        frame = frame.f_back
    return stack


def _is_within_run(stack: Stack) -> bool:
    return bool(stack) and stack[-1].f_code is Guard.run.__code__
