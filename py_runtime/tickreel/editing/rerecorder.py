"""Records a stretch of a reel again, by replaying it. Cutting and resuming both start so."""

import functools
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from tickreel.editing.upgrading import Upgrade, require_repeatable
from tickreel.errors import Diverged, Unsupported
from tickreel.live.recorder import Recorder
from tickreel.live.scheduler import Scheduler
from tickreel.live.settings import RunSettings
from tickreel.outside.calls.events import Event, Settings
from tickreel.programs.shared_state import SharedState
from tickreel.reel.decoding import Record
from tickreel.reel.frames import FORMAT
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import Crash, Note
from tickreel.reel.survey import survey
from tickreel.reel.ticks import RecordedTick
from tickreel.replay.calls import whole_events
from tickreel.replay.playback import Playback
from tickreel.sim.credentials import blank
from tickreel.sim.credentials.masks import Mask
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.jobs import Answer
from tickreel.sim.program import Program
from tickreel.sim.values import encode


def open_source(path: str | os.PathLike[str]) -> ReelFile:
    """Its refusal names the file, because the caller has given two."""
    try:
        return ReelFile(path)
    except Unsupported as error:
        raise Unsupported(f"{os.fspath(path)}: {error}") from None


class SourceReel:
    """A reel that has proved sound, with its notes and the errors of its jobs."""

    def __init__(self, reel: ReelFile) -> None:
        self.reel = reel
        self.notes: defaultdict[int, list[Note]] = defaultdict(list)
        self.errors: set[str] = set()
        self.found = survey(reel, self._keep)

    @functools.cached_property
    def call_events(self) -> list[Event]:
        """With a lead-in's, and each request in one piece."""
        return list(whole_events(self.reel.with_lead_in()))

    def format_1_mask(self) -> Mask:
        """Hides the credentials that a reel of that format may hold."""
        return Mask(self.reel.header.config + encode(sorted(self.errors)))

    def _keep(self, record: Record | RecordedTick) -> None:
        if isinstance(record, Answer) and record.error:
            self.errors.add(record.error)
        for note in record if isinstance(record, list) else ():
            self.notes[note.tick].append(note)


def settings_like(reel: ReelFile, program: Program) -> RunSettings:
    header = reel.header
    return RunSettings(
        program, header.config, reel.seed, header.rate, header.checkpoint_every, header.detail
    )


def add_opening(recorder: Recorder, reel: ReelFile, first_calls: Iterable[Event]) -> None:
    """What a new reel needs before its first tick. `first_calls` are those of `__init__`."""
    for event in first_calls:
        recorder.add_call_event(event)
    if variables := reel.call_settings():
        recorder.add_call_event(Settings(0, variables))
    for name, data in reel.first_contents().items() if reel.header.kind == "app" else ():
        recorder.add_first_contents(name, data)


def hidden_crash(crash: Crash, mask: Mask) -> Crash:
    """A recorded crash without credentials, for a new reel."""
    return replace(crash, inputs=mask.hide(crash.inputs), traceback=blank(crash.traceback))


class Rerecorder:
    """A replay that records what it runs into a new reel.

    Every tick that reaches the new reel has matched the old one. Raises Diverged otherwise. The
    program begins at `start`, and the ticks up to `first` become a lead-in. `waiting` are the
    answers that had arrived after the last tick, for the next to deliver.
    """

    def __init__(
        self,
        reel: ReelFile,
        start: Checkpoint,
        source: SourceReel,
        settings: RunSettings,
        first: int,
        path: Path,
        scheduler: Scheduler,
        *,
        goes_live: bool = False,
    ) -> None:
        is_old = reel.header.format < FORMAT
        self._shared = SharedState(settings.program) if is_old else None
        self.playback = Playback(reel, settings.program, start, goes_live=goes_live)
        self.playback.require_match()
        replayed = self.playback.engine
        assert replayed is not None
        self._upgrade = Upgrade(replayed, source.format_1_mask()) if is_old else None
        self.engine = replayed if self._upgrade is None else self._upgrade.engine
        self.lock = threading.RLock()
        self.waiting: list[Answer] = []
        self._notes, self._first = source.notes, first
        self._checkpoint_every = settings.checkpoint_every
        self.recorder = Recorder(
            self.engine,
            settings.header(self.engine),
            path,
            replace=False,
            scheduler=scheduler,
            lock=self.lock,
            lead_in=first > start.tick,
        )
        self.last_call = 0
        self._call_events = whole_events(reel)
        self._next_event = next(self._call_events, None)
        add_opening(self.recorder, reel, self._calls_of(0))
        self._copy_notes()

    def run_to(self, last: int, at_first: Callable[[], None] = lambda: None) -> None:
        """`at_first` is called when the program stands at the new reel's baseline."""
        try:
            walk = self.playback.walk
            while True:
                if self.engine.number == self._first:
                    self.playback.require_covered()
                    at_first()
                if (following := walk.upcoming) is None or following.number > last:
                    break
                self._copy_tick()
            self.waiting = [*following.answers] if following else []
            if following is None or following.crash is not None:
                self.waiting += walk.undelivered  # they may arrive during a tick that crashes
            if not self.playback.fits(self.waiting):
                raise Diverged(last + 1, "result")
            self.playback.require_covered()
            self.waiting = self._upgraded(self.waiting)
            # A program with state in its modules runs alike only once in a process.
            if self._shared is not None and not self._shared.changed():
                with self.lock:
                    self.recorder.writer.flush()
                require_repeatable(self.recorder.writer.file.path, self.engine)
        except BaseException:
            self.recorder.discard()
            raise

    def copy_calls(self, tick: int) -> None:
        for event in self._calls_of(tick):
            self.recorder.add_call_event(event)

    def _calls_of(self, tick: int) -> Iterable[Event]:
        while (event := self._next_event) is not None and event.tick <= tick:
            if event.tick == tick:
                yield event
                self.last_call = max(self.last_call, getattr(event, "id", 0))
            self._next_event = next(self._call_events, None)

    def _copy_tick(self) -> None:
        tick = self.playback.advance()
        self.playback.require_match()
        self.copy_calls(tick.number)
        for answer in self._upgraded(tick.answers):
            self.recorder.add_answer(answer)
        if self._upgrade is not None:
            self._upgrade.follow()
        if tick.number % self._checkpoint_every == 0 and not tick.checkpoints:
            self.playback.require_covered()  # the old reel has no checkpoint to compare here
        inputs = self.engine.mask.hide(encode(tick.inputs))
        self.recorder.add_tick(inputs, tick.dt, tick.delivered, tick.screen)
        if tick.number == self._first:
            with self.lock:
                self.recorder.writer.end_lead_in(self.engine.checkpoint())
        self._copy_notes()

    def _upgraded(self, answers: Sequence[Answer]) -> list[Answer]:
        return list(answers if self._upgrade is None else map(self._upgrade.answer, answers))

    def _copy_notes(self) -> None:
        if self.engine.number >= self._first:
            for note in self._notes.get(self.engine.number, ()):
                self.recorder.add_note(note.kind, note.text, note.actor)
