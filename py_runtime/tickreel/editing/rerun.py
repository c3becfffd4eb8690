"""Gives a reel's causes to today's code, and records what it does. Nothing has to match.

Updating and shrinking both run a program so. No executor is ever called.
"""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from tickreel.editing.recorded_calls import RecordedCalls
from tickreel.editing.recorded_jobs import IsAlike, RecordedJobs, hidden_answer
from tickreel.editing.rerecorder import SourceReel, add_opening, hidden_crash, settings_like
from tickreel.errors import ModuleUnavailable, OtherCall, OutsideCall, Unanswered
from tickreel.live.recorder import Recorder
from tickreel.live.scheduler import DEFAULT_SCHEDULER
from tickreel.outside.calls.rerun import RerunCalls
from tickreel.outside.stand_ins import blamed_for
from tickreel.programs.crash_line import crash_checksums
from tickreel.reel.frames import FORMAT
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import Crash, Ending, Failure, Unfinished
from tickreel.reel.ticks import RecordedTick, Walk
from tickreel.replay.calls import whole_events
from tickreel.replay.playback import Playback, is_no_crash
from tickreel.sim.crashes import crash_traceback, crash_type
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.jobs import Answer, Request, Result
from tickreel.sim.program import Program
from tickreel.sim.values import encode
from tickreel.sim.values.encoding import ENCODER
from tickreel.sim.values.loading import load_tree


class CannotStart(Exception):
    """Building or restoring the program has raised `error`."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


class SnapshotRaises(CannotStart):
    """Reading the program's state has raised `error`."""


def recorded_ticks(reel: ReelFile) -> Iterator[RecordedTick]:
    """All that a rerun takes: a lead-in too, and a crash last. Each request is in one piece."""
    whole = reel.with_lead_in()
    events = whole_events(whole)
    event = next(events, None)
    for tick in Walk(whole, whole.baseline.tick):
        tick.calls = calls = []
        while event is not None and event.tick <= tick.number:
            if event.tick == tick.number:
                calls.append(event)
            event = next(events, None)
        yield tick


class Rerun:
    """A program that starts where a reel's lead-in does, and takes any ticks' causes in turn.

    With a `path`, it is recorded there in today's format. `crash` is set once a step has raised.
    `calls.renamed` has the recorded functions that have another name today.
    """

    def __init__(
        self,
        source: SourceReel,
        program: Program,
        path: Path | None = None,
        *,
        start: Checkpoint | None = None,
        keeps_lead_in: bool = True,
        is_alike: IsAlike | None = None,
        leaves_pending: bool = False,
    ) -> None:
        """Raises CannotStart.

        A job's request that the reel lacks raises Unanswered, unless it `leaves_pending`.
        """
        self.crash: Crash | None = None
        self.raised: BaseException | None = None
        self._source, self._leaves_pending = source, leaves_pending
        whole, header = source.reel.with_lead_in(), source.reel.header
        self.calls = calls = RecordedCalls(source.call_events, is_alike)
        self._playback = Playback(whole, program, start, encoder=ENCODER, calls=calls.for_class)
        if (engine := self._playback.running) is None:
            assert self._playback.raised is not None
            self._refuse(self._playback.raised, whole.baseline.tick)
            raise CannotStart(self._playback.raised)
        self.engine = engine
        first_calls = calls.end_tick(0, [each for each in source.call_events if each.tick == 0])
        if program.kind == "app":
            calls.give_to(engine.sim)
        if header.format < FORMAT:
            engine.mask = source.format_1_mask()
            engine.forget_state()
            hide, pending = engine.mask.hide, engine.pending.values()
            engine.set_pending(replace(each, payload=hide(each.payload)) for each in pending)
        self.state()
        self.jobs = RecordedJobs(whole, is_alike, engine.mask)
        self._ask(list(engine.pending.values()))
        self._first = source.reel.baseline.tick if keeps_lead_in else engine.number
        self._lock = threading.RLock()
        self._recorder: Recorder | None = None
        if path is not None:
            self._recorder = self._start_reel(whole, program, path)
            add_opening(self._recorder, whole, first_calls)
            self._copy_notes(engine.number)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_over(self) -> bool:
        """Whether it has crashed, or is an app that has exited."""
        if self.crash is not None or self.engine.program.kind != "app":
            return self.crash is not None
        last = self.engine.sim.last
        return last is not None and last.ending == "exit"

    def state(self) -> bytes:
        if (state := self._playback.state()) is None:
            assert self._playback.raised is not None
            raise SnapshotRaises(self._playback.raised)
        return state

    def step(self, tick: RecordedTick, *, keeps_crash: bool = False) -> None:
        """Runs the next tick with the causes of `tick`, whatever its number. Raises Unanswered.

        One that `keeps_crash` ends in the recorded crash even if that is gone; nothing is `raised`.
        """
        engine, recorder = self.engine, self._recorder
        number = engine.number + 1
        answers = self._arrived([number])
        results = [self._result(answer) for answer in answers]
        delivered = [answer.id for answer in answers]
        inputs = load_tree(tick.inputs, "inputs") if tick.inputs else []
        if recorder is not None and tick.crash and number - 1 > self._first:
            with self._lock:  # the final checkpoint, which the tick would spoil
                recorder.writer.add_final_checkpoint(engine.checkpoint())
        try:
            self._playback.step(engine, tick, inputs, results)
        except BaseException as error:
            if is_no_crash(error, engine.program):
                raise
            self._refuse(error, number)
            self.raised, self.crash = error, self._crash(tick, number, delivered, error)
        else:
            if keeps_crash and tick.crash is not None:
                self.crash = hidden_crash(tick.crash, engine.mask)
            else:
                self._ask(engine.requests)
        both_crash = self.crash is not None and tick.crash is not None
        events = self.calls.end_tick(number, tick.calls, may_be_cut_short=both_crash)
        if recorder is None:
            return
        for event in events:
            recorder.add_call_event(event)
        if self.crash is None:
            if not engine.has_changes:
                self.state()
            screen = engine.program.screen(engine.sim)
            recorder.add_tick(engine.mask.hide(encode(tick.inputs)), tick.dt, delivered, screen)
            if number == self._first:
                with self._lock:
                    recorder.writer.end_lead_in(engine.checkpoint())
            self._copy_notes(tick.number)

    def seal(self, ending: Ending = "cut") -> None:
        """Raises Unanswered if a thread has made a call that no tick has had."""
        assert self._recorder is not None
        if self.crash is None and isinstance(calls := self.engine.guard.calls, RerunCalls):
            calls.finish()
            if calls.failure is not None:
                self._refuse(calls.failure, self.engine.number)
        self._arrived([self.engine.number + 1, self.engine.number + 2])
        if self.crash is not None:
            self._recorder.seal("crashed", between_ticks=False, crash=self.crash)
        else:
            self._recorder.seal(ending, between_ticks=True)

    def leave_unfinished(self, begun: Unfinished | None, failure: Failure | None) -> None:
        """In place of `seal`, for a recording that an error or the end of its process stopped."""
        assert self._recorder is not None
        writer, hide = self._recorder.writer, self.engine.mask.hide
        self._arrived([self.engine.number + 1, self.engine.number + 2])
        with self._lock:
            writer.add_final_checkpoint(self.engine.checkpoint())
            for event in self.calls.left_after(self.engine.number):
                self._recorder.add_call_event(event)
            if begun is not None:
                writer.begin_tick(hide(begun.inputs), begun.dt, begun.delivered, begun.readings)
            if failure is not None:
                self._recorder.seal("abandoned", between_ticks=False, failure=failure)

    def close(self) -> None:
        """Ends an app's process, and leaves a reel as it is."""
        if self._recorder is not None:
            self._recorder.discard()
        if self.engine.program.kind == "app":
            self.engine.sim.close()

    def _start_reel(self, reel: ReelFile, program: Program, path: Path) -> Recorder:
        engine = self.engine
        settings = settings_like(reel, program)
        return Recorder(
            engine,
            settings.header(engine),
            path,
            replace=False,
            scheduler=DEFAULT_SCHEDULER,
            lock=self._lock,
            lead_in=self._first > engine.number,
        )

    def _ask(self, requests: Sequence[Request]) -> None:
        for request in requests:
            if not self.jobs.ask(request) and not self._leaves_pending:
                raise Unanswered(request.tick, f"this request to the job {request.job!r}")

    def _arrived(self, ticks: Sequence[int]) -> list[Answer]:
        answers, mask = self.jobs.due(ticks, self.engine.pending), self.engine.mask
        for answer in answers if self._recorder is not None else ():
            self._recorder.add_answer(hidden_answer(answer, mask))  # type: ignore[union-attr]
        return answers

    def _result(self, answer: Answer) -> Result:
        if (result := self.engine.result_for(answer)) is None:
            raise Unanswered(answer.due, f"the job {answer.job!r} that has its declared type")
        return result

    def _refuse(self, error: BaseException, number: int) -> None:
        """For what is no crash of the program."""
        error = blamed_for(error) or error
        if isinstance(error, OtherCall):
            is_app = self._source.reel.header.kind == "app"
            raise self.calls.unanswered(error, number, is_app=is_app)
        if isinstance(error, OutsideCall | ModuleUnavailable | MemoryError):
            raise error

    def _crash(
        self, tick: RecordedTick, number: int, delivered: list[int], error: BaseException
    ) -> Crash:
        mask = self.engine.mask
        return Crash(
            number,
            mask.hide(encode(tick.inputs)),
            tick.dt,
            delivered,
            crash_type(error),
            crash_traceback(error),
            b"" if tick.readings is None else mask.hide(encode(tick.readings)),
            crash_checksums(error, self.engine.program),
        )

    def _copy_notes(self, recorded_tick: int) -> None:
        assert self._recorder is not None
        for note in self._source.notes.get(recorded_tick, ()):
            self._recorder.add_note(note.kind, note.text, note.actor)
