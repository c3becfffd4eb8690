"""Feeds a run's ticks, answers and notes to a reel, from any thread."""

import atexit
import contextlib
import math
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from tickreel.errors import TickreelError, WriteFailed
from tickreel.live.change_log import ChangeLog
from tickreel.live.endings import failure_of, uncaught_error
from tickreel.live.forks import reset_after_fork
from tickreel.live.scheduler import Scheduler, Timer
from tickreel.live.withholding import Withholder
from tickreel.outside.calls.events import Event, Settings
from tickreel.outside.calls.live import LiveCalls
from tickreel.programs.dependencies import DependencyTracker
from tickreel.reel.dependencies import Dependencies
from tickreel.reel.records import Crash, Ending, Failure, FirstContents, Header, Note, StoredChange
from tickreel.reel.writer import ReelWriter
from tickreel.sim.credentials.logs import logger_named
from tickreel.sim.credentials.stand_ins import SEEN, without
from tickreel.sim.engine import Engine
from tickreel.sim.hashes import Checkpoint, tick_digest
from tickreel.sim.jobs import Answer
from tickreel.sim.values import encode

FLUSH_SECONDS = 0.94  # each block costs some 60 bytes, so they are as long as a second allows
# Writing a tick at once takes longer than a small tick itself. So it is done for every tick of a
# run that stays below this rate, and of any burst of this length, and else as often as the rate.
GUARDED_RATE, GUARDED_BURST = 2000, 200
_STAND_IN = (
    "The config holds a credential, so the reel gets a stand-in for it. If the program computes "
    "with that value, the reel will not verify; if it is no secret, rename its variable."
)

logger = logger_named("tickreel")


class Recorder:
    """The writer of a live run. A write that fails on another thread is raised by the next call."""

    def __init__(
        self,
        engine: Engine,
        header: Header,
        path: Path,
        *,
        replace: bool,
        scheduler: Scheduler,
        lock: "threading.RLock",
        lead_in: bool = False,
    ) -> None:
        if engine.mask:
            logger.warning(_STAND_IN)
        engine.forget_state()
        withholds = Withholder().withholds if engine.program.state_is_instance else None
        self.writer = ReelWriter(
            path, header, engine.checkpoint(), replace=replace, lead_in=lead_in, withholds=withholds
        )
        self._engine = engine
        self._checkpoint_every = header.checkpoint_every
        self._next_checkpoint = self._checkpoint_after(engine.number)
        # Some programs can only be restored at the end of an episode, so those get states too.
        has_restarts = engine.program.restores_between_episodes
        self._next_restart = engine.number + header.checkpoint_every if has_restarts else math.inf
        self._from_changes = header.digests == "changes"
        self._change_log = ChangeLog(engine) if header.detail == "full" else None
        self._tracker = DependencyTracker(engine.program)
        self._dependencies = header.dependencies or Dependencies()
        self._scheduler = scheduler
        self._lock = lock
        self._timer: Timer | None = None
        self._closed = False
        self._writing = False
        self._put_off: tuple[Ending, Failure | None] | None = None
        self._guard_from = -math.inf
        self._is_guarded = False
        self._earlier_error = uncaught_error()
        atexit.register(self._at_exit)
        reset_after_fork(self)

    @property
    def is_writing(self) -> bool:
        """Whether a signal handler that asks has interrupted the writer."""
        return self._writing

    def begin_tick(
        self, inputs: bytes, dt: float | None, delivered: Sequence[int], readings: bytes = b""
    ) -> None:
        """Has the file hold what this tick is given, in case the process dies in its step."""
        now = time.perf_counter()
        self._is_guarded = now >= self._guard_from
        if not self._is_guarded:
            return
        saved_up = max(self._guard_from, now - GUARDED_BURST / GUARDED_RATE)
        self._guard_from = saved_up + 1 / GUARDED_RATE
        with self._lock:
            try:
                self._writing = True
                if not self._closed:
                    self.writer.begin_tick(inputs, dt, delivered, readings)
            except WriteFailed:
                pass  # the step still runs, and `add_tick` raises this again
            finally:
                self._writing = False
            if self._put_off is not None:
                self.seal(self._put_off[0], between_ticks=True, failure=self._put_off[1])

    def add_tick(
        self, inputs: bytes, dt: float | None, delivered: Sequence[int], screen: bytes | None = None
    ) -> None:
        if self._closed:
            return  # the reel was stopped during this tick's step
        engine = self._engine
        digest = tick_digest(engine.covered(self._from_changes), engine.requests, engine.cancels)
        checkpoint = changes = None
        # Most ticks are only a digest and inputs.
        has_more = (
            engine.has_effects
            or delivered
            or engine.number >= self._next_checkpoint
            or engine.readings is not None
            or self._change_log is not None
        )
        if has_more:
            checkpoint = self._due_checkpoint()
            changes = None if self._change_log is None else self._change_log.last_tick()
        with self._lock:
            try:
                self._writing = True
                if self._closed:
                    return
                if has_more:
                    self._write_tick(digest, inputs, dt, delivered)
                    self._write_details(screen, changes, checkpoint)
                else:
                    self.writer.add_tick(digest, inputs, dt)
                if self._is_guarded and checkpoint is None:
                    self.writer.save()
            except TickreelError:
                raise
            except BaseException:  # from a signal handler
                self.discard()  # the writer may be half-way, and only the file is known to be whole
                raise
            finally:
                self._writing = False
            if self._put_off is not None:
                self.seal(self._put_off[0], between_ticks=True, failure=self._put_off[1])
            elif self._timer is None and checkpoint is None:
                self._timer = self._scheduler.later(FLUSH_SECONDS, self._flush)

    def _due_checkpoint(self) -> Checkpoint | None:
        engine = self._engine
        self._next_checkpoint = self._checkpoint_after(engine.number)
        is_due = engine.number % self._checkpoint_every == 0
        is_due |= engine.episode is not None and self._takes_restart()
        if engine.readings is not None:
            is_due |= engine.program.shows_new_shape(engine.sim)
        if not is_due:
            return None
        return engine.checkpoint(hash_only=not self.writer.takes_state_at(engine.number))

    def _checkpoint_after(self, tick: int) -> int:
        return tick - tick % self._checkpoint_every + self._checkpoint_every

    def _write_tick(
        self, digest: bytes, inputs: bytes, dt: float | None, delivered: Sequence[int]
    ) -> None:
        engine, writer = self._engine, self.writer
        if delivered or engine.requests or engine.cancels:
            writer.add_tick_with_jobs(
                digest, inputs, dt, delivered, engine.requests, engine.cancels
            )
        else:
            writer.add_tick(digest, inputs, dt)
        if engine.episode is not None:
            writer.end_episode()

    def _write_details(
        self,
        screen: bytes | None,
        changes: list[StoredChange] | None,
        checkpoint: Checkpoint | None,
    ) -> None:
        engine, writer = self._engine, self.writer
        if engine.readings is not None:
            writer.add_readings(engine.mask.hide(encode(engine.readings)), screen)
        if self._change_log is not None:
            writer.add_changes(changes)
        if checkpoint is not None:
            self._add_dependencies()
            writer.add_checkpoint(checkpoint)
            self._stop_timer()  # nothing waits now

    def save_only_when_asked(self) -> None:
        """For a run whose steps cannot end the process, and come in batches."""
        self._guard_from = math.inf

    def save(self) -> None:
        """Has the file hold the ticks so far, in case the process dies."""
        with self._lock:
            if self._closed or self._writing:
                return
            self.writer.save()

    def add_note(self, kind: str, text: str, actor: str | None) -> None:
        with self._lock, contextlib.suppress(WriteFailed):
            if self._closed:
                return
            self.writer.add_note(Note(self.writer.last_tick, kind, without(SEEN, text), actor))
            if self._timer is None:
                self._timer = self._scheduler.later(FLUSH_SECONDS, self._flush)

    def add_answer(self, answer: Answer) -> None:
        with self._lock, contextlib.suppress(WriteFailed):
            if not self._closed:
                self.writer.add_answer(answer)

    def follow(self, calls: LiveCalls) -> None:
        """Stores their events from now on, and what a replay needs of the earlier ones."""
        if not self.writer.file.has_ticks:
            for event in [*calls.at_start, *[Settings(0, calls.settings)] * bool(calls.settings)]:
                self.add_call_event(event)
        calls.store = self.add_call_event

    def add_call_event(self, event: Event) -> None:
        with self._lock, contextlib.suppress(WriteFailed):
            if not self._closed:
                self.writer.add_call_event(event)
                if self._timer is None:
                    self._timer = self._scheduler.later(FLUSH_SECONDS, self._flush)

    def add_first_contents(self, name: str, data: bytes | None) -> None:
        with self._lock, contextlib.suppress(WriteFailed):
            if not self._closed:
                self.writer.add_first_contents(FirstContents(name, data))

    def seal(
        self,
        ending: Ending,
        *,
        between_ticks: bool,
        crash: Crash | None = None,
        failure: Failure | None = None,
    ) -> None:
        """Ends the reel. Once a step has begun, only a state encoded before it is trusted."""
        engine = self._engine
        has_final = engine.number == self.writer.last_tick and (between_ticks or engine.knows_state)
        with self._lock:
            if self._closed:
                return
            if self._writing:  # a signal handler, with the writer half-way through a tick
                self._put_off = ending, failure
                return
            if has_final and ending == "exited":
                ending = "finished"
            elif not has_final and ending not in ("crashed", "exited"):
                ending = "abandoned"
            try:
                self.writer.flush()
                self._add_dependencies()
                if self.writer.file.is_empty_replacement:
                    draft = " Its crash is in the .draft file beside it." if crash else ""
                    text = (
                        f"The run had no tick, so {self.writer.file.path} stays as it was.{draft}"
                    )
                    logger.warning(text)
                self.writer.seal(ending, engine.checkpoint() if has_final else None, crash, failure)
            finally:
                self.discard()

    def discard(self) -> None:
        """Closes the file as it is, and drops what has not reached it."""
        self._closed = True
        self.writer.close()
        atexit.unregister(self._at_exit)
        self._stop_timer()

    def _at_exit(self) -> None:
        """For a run that was never closed."""
        error = uncaught_error()
        with self._lock, contextlib.suppress(WriteFailed):
            if error is not None and error is not self._earlier_error:
                self.seal("abandoned", between_ticks=False, failure=failure_of(error))
            elif self.writer.file.is_empty_replacement:
                self.discard()
            elif not self._closed:
                # It stays open, because a function that runs later at exit may still close it.
                self.writer.flush()
                self.writer.file.drop_tail()
                self.writer.file.commit()

    def _after_fork(self) -> None:
        self._closed, self._lock, self._timer = True, threading.RLock(), None
        self.writer.file.leave()
        atexit.unregister(self._at_exit)

    def _takes_restart(self) -> bool:
        """Whether the episode that has just ended gets a stored state."""
        if self._engine.number < self._next_restart:
            return False
        self._next_restart = self._engine.number + self._checkpoint_every
        return True

    def _add_dependencies(self) -> None:
        """Those that a step was the first to read or import."""
        if later := self._tracker.so_far(self._engine) - self._dependencies:
            self._dependencies |= later
            self.writer.add_dependencies(later)

    def _stop_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _flush(self) -> None:
        with self._lock, contextlib.suppress(WriteFailed):
            self._timer = None
            try:
                self._writing = True  # the collector may close a run on this very thread
                if not self._closed:
                    self.writer.flush()
                    self._add_dependencies()
            finally:
                self._writing = False
            if self._put_off is not None:
                self.seal(self._put_off[0], between_ticks=True, failure=self._put_off[1])
