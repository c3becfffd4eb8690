"""The app's side of a replay: it runs one tick at a time, and answers questions in between."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from tickreel.errors import (
    ModuleUnavailable,
    OtherCall,
    OutsideCall,
    PackageMissing,
    TickreelError,
    Unsupported,
)
from tickreel.outside import console, files
from tickreel.outside.calls.events import Event
from tickreel.outside.calls.replayed import ReplayedCalls
from tickreel.outside.calls.rerun import RerunCalls
from tickreel.outside.files.access import Files
from tickreel.outside.files.overlay import Overlay
from tickreel.outside.files.stored_code import restrict_for_texts
from tickreel.outside.guard import Guard
from tickreel.outside.guard_scope import unguarded
from tickreel.outside.readings import BEFORE_CAPTURE, Input, ReplayedReadings, Series
from tickreel.programs.apps.main_file import Invocation, MainFile, run_as_main, working_folder
from tickreel.programs.apps.running import RunningApp, TickEnd
from tickreel.sim.crashes import crash_traceback, crash_type

_MOST_BEFORE_CAPTURE = 2000
_SECONDS_TO_STOP = 2.0
_NOT_CAPTURED = (
    "The app does not reach tickreel.capture() in replay; call it whatever the environment holds, "
    "and before the app waits for a key."
)
_CAPTURED_LATE = (
    f"In replay, the app runs over {_MOST_BEFORE_CAPTURE:,} frames without reaching "
    "tickreel.capture(); call it sooner, and before the app waits for a key."
)


class Launch(NamedTuple):
    """All that a replay of an app starts from."""

    main: MainFile
    invocation: Invocation
    seed: int
    first_contents: Mapping[str, bytes | None]
    variables: Mapping[str, str] = {}
    rerun: "RerunEvents | None" = None


class RerunEvents(NamedTuple):
    """A reel's calls, for an app that may make others. If it `pairs`, it asks about those."""

    events: Sequence[Event]
    pairs: bool


class OtherRequest(NamedTuple):
    """The app's question during a tick: does the recorded call stand for this one?"""

    recorded: int
    name: str
    request: bytes


class Step(NamedTuple):
    """The request for the next tick. Its answer is a TickEnd, a Crashed or a Refused."""

    inputs: list[Input]
    readings: Series
    calls: Sequence[Event] = ()


class Question(NamedTuple):
    """A function of Tickreel's, to be called with the ReplayedApp. Its answer is an Answer."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class Answer(NamedTuple):
    """What a question's function returned."""

    value: Any


class Crashed(NamedTuple):
    """The exception that ended the app, and what the tick had printed."""

    type: str
    traceback: str
    output: str
    checksums: dict[str, int]


class Refused(NamedTuple):
    """An error of Tickreel's, such as for an outside call."""

    error: BaseException


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(each)


class ReplayedApp(RunningApp):
    """An app that waits for `receive` between its ticks. `raised` is what has ended it."""

    readings: ReplayedReadings
    calls: ReplayedCalls

    def __init__(
        self, launch: Launch, receive: Callable[[], Step | Question], send: Callable[[object], None]
    ) -> None:
        self._guard = guard = Guard(type("App", (), {"__module__": "__main__"}))
        if (rerun := launch.rerun) is None:
            calls = ReplayedCalls(self._stop_for)
        else:
            stands_for = self._stands_for if rerun.pairs else None
            calls = RerunCalls(self._stop_for, rerun.events, stands_for)
        guard.calls = calls
        super().__init__("replay", ReplayedReadings(), calls, launch.seed, launch.main)
        self.raised: BaseException | None = None
        self._stopping, self._is_stop_due = threading.Lock(), False
        self._launch, self._receive, self._send = launch, receive, send
        # What comes before `capture` was not recorded. It gets no input, and has no tick.
        self._ticks_before_capture: int | None = 0 if launch.invocation.captured else None

    @property
    def invocation(self) -> Invocation:
        return self._launch.invocation

    @property
    def first_contents(self) -> Mapping[str, bytes | None]:
        return self._launch.first_contents

    @property
    def variables(self) -> Mapping[str, str]:
        """The environment variables that the reel sets."""
        return self._launch.variables

    def say_once(self, text: str) -> None:
        """The recording has said it."""

    def keep_first_contents(self, name: str, data: bytes | None, path: str) -> None:
        """The recording has kept them."""

    def add_first_contents(self, later: Mapping[str, bytes | None]) -> None:
        """Those that a growing reel has got since the app started."""
        self._launch = self._launch._replace(first_contents={**self.first_contents, **later})
        if isinstance(overlay := self.kept.get(Files), Overlay):
            overlay.add_first_contents(later)

    def run(self) -> None:
        """The whole replay. It ends only if `receive` raises."""
        invocation = self._launch.invocation
        self._first_step = self._wait_for_step()
        if (folder := working_folder(self.main, invocation.folder)) is not None:
            os.chdir(folder)
        sys.stdout, sys.stderr = console.nowhere(), console.nowhere()
        vars(sys).update(__stdout__=sys.stdout, __stderr__=sys.stderr)
        os.environ.update(self._launch.variables)
        self.start()
        restrict_for_texts(self, invocation.arguments)
        if not invocation.captured:
            self._start_tick(self._first_step)
        elif earlier := self._first_step.readings.get(BEFORE_CAPTURE):
            self.readings.start_tick([], {BEFORE_CAPTURE: earlier})
        try:
            self._guard.run(run_as_main, self.main, invocation)
        except BaseException as error:
            self.end(error)
        self.end(None)

    def begin_capture(self, block: int) -> bool:
        """Says whether this is the block that the reel is of."""
        if self._ticks_before_capture is None or block != self._launch.invocation.block:
            return False
        self._ticks_before_capture = None
        self.start_afresh(ReplayedReadings())
        self._start_tick(self._first_step)
        return True

    def end(self, error: BaseException | None) -> None:
        """Ends the last tick, and then only answers questions."""
        self.raised = error
        if self.refusal is not None:
            self._stop(Refused(self.refusal))
        elif isinstance(error, MemoryError):
            self._stop(Refused(MemoryError()))
        elif isinstance(error, OutsideCall | OtherCall | ModuleUnavailable | PackageMissing):
            self._stop(Refused(error))
        elif error is not None and not isinstance(error, SystemExit):
            checksums = self.checksums_of_crash(error)
            with self.paused():
                output = self._sum_up("exit", None, {}).output
                # Such a crash cannot be the one that was recorded.
                early = " before capture()" * (self._ticks_before_capture is not None)
                details = crash_type(error) + early, crash_traceback(error)
                self._stop(Crashed(*details, output, checksums))
        self.end_with_exit(getattr(error, "code", None))

    def end_suddenly(self, status: int) -> None:
        if threading.get_ident() != self.thread:
            raise SystemExit(status)  # the reel ends before the tick in which that happened
        self.end(SystemExit(status))

    def _finish_tick(self, end: TickEnd) -> None:
        if (stopped := self.refusal or self._guard.stopped_for or self.calls.failure) is not None:
            self._stop(Refused(stopped))
        if self._ticks_before_capture is not None:
            self._ticks_before_capture += 1
            if end.ending == "exit":
                self._stop(Refused(Unsupported(_NOT_CAPTURED)))
            if self._ticks_before_capture > _MOST_BEFORE_CAPTURE:
                self._stop(Refused(Unsupported(_CAPTURED_LATE)))
            self._start_tick(Step([], {}))
        elif end.ending == "exit":
            self._stop(end)
        else:
            self._send(end)
            self._start_tick(self._wait_for_step())

    def _start_tick(self, step: Step) -> None:
        self.readings.start_tick(step.inputs, step.readings)
        self.calls.start_tick(step.calls)

    def _stands_for(self, recorded: int, name: str, request: bytes) -> bool:
        if not self._stopping.acquire(blocking=False):
            return False  # the app has ended, and another thread has the link
        try:
            with files.unwatched(self):
                self._send(OtherRequest(recorded, name, request))
                return bool(self._receive())
        finally:
            self._stopping.release()

    def _stop_for(self, error: OtherCall) -> NoReturn:
        """The app's own thread may be waiting where no exception reaches it."""
        if self.calls.threads.exist and not self._is_stop_due:
            self._is_stop_due = True
            timer = threading.Timer(_SECONDS_TO_STOP, self._stop, [Refused(error)])
            timer.daemon = True
            with unguarded():
                timer.start()
        self._guard.stop_for(error)

    def _stop(self, last: object) -> None:
        self._stopping.acquire()  # for good, since only one thread may answer
        self.is_paused = True
        while True:
            self._send(last)
            self._wait_for_step()

    def _wait_for_step(self) -> Step:
        while isinstance(request := self._next_request(), Question):
            try:
                self._send(Answer(self._guard.look(request.function, self, *request.arguments)))
            except (TickreelError, MemoryError) as error:
                self._send(Refused(error))
            except Exception as error:
                self._send(Crashed(crash_type(error), crash_traceback(error), "", {}))
        restrict_for_texts(self, _texts_in(request.inputs))
        return request

    def _next_request(self) -> Step | Question:
        with files.unwatched(self):
            return self._receive()


def take_call_events(app: ReplayedApp) -> list[Event]:
    assert isinstance(app.calls, RerunCalls)
    return app.calls.take_events()
