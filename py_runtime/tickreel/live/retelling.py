"""Records a stretch of a reel again, by replaying it. Cutting and resuming both start so."""

import os
import threading
from collections import defaultdict
from pathlib import Path

from tickreel.errors import Diverged, Unsupported
from tickreel.live.recorder import Recorder
from tickreel.live.scheduler import Scheduler
from tickreel.live.settings import Settings
from tickreel.reel.reader import Record, ReelFile
from tickreel.reel.records import Note
from tickreel.reel.survey import survey
from tickreel.reel.ticks import RecordedTick, Undelivered, entries_beyond
from tickreel.replay.playback import Playback, require_match
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.jobs import Answer
from tickreel.sim.values import encode


def open_source(path: str | os.PathLike[str]) -> ReelFile:
    """Its refusal names the file, because the caller has given two."""
    try:
        return ReelFile(path)
    except Unsupported as error:
        raise Unsupported(f"{os.fspath(path)}: {error}") from None


class Source:
    """A reel that has proved sound, with its notes."""

    def __init__(self, reel: ReelFile) -> None:
        self.reel = reel
        self.notes: defaultdict[int, list[Note]] = defaultdict(list)
        self.found = survey(reel, self._keep_notes)

    def _keep_notes(self, record: Record | RecordedTick) -> None:
        for note in record if isinstance(record, list) else ():
            self.notes[note.tick].append(note)


class Retelling:
    """Every tick that reaches the new reel has matched the old one. Raises Diverged otherwise.

    `waiting` are the answers that had arrived after the last tick, for the next to deliver.
    """

    def __init__(
        self,
        source: Source,
        settings: Settings,
        start: Checkpoint,
        path: Path,
        scheduler: Scheduler,
    ) -> None:
        self.playback = Playback(source.reel, settings.program, start)
        require_match(self.playback.compare(start, "baseline"))
        assert self.playback.engine is not None
        self.engine = self.playback.engine
        self.lock = threading.RLock()
        self.waiting: list[Answer] = []
        self.next_tick: RecordedTick | None = None
        self._source = source
        header = settings.header(self.engine)
        self.recorder = Recorder(
            self.engine, header, path, replace=False, scheduler=scheduler, lock=self.lock
        )

    def run_to(self, last: int) -> None:
        try:
            self._copy_notes()
            for entry in entries_beyond(self._source.reel, self.engine.number):
                if isinstance(entry, Checkpoint):
                    require_match(self.playback.compare(entry))
                elif isinstance(entry, RecordedTick) and entry.number <= last:
                    self._copy_tick(entry)
                elif not self._note_what_follows(entry):
                    break
            if not self.playback.fits(self.waiting):
                raise Diverged(last + 1, "result")
        except BaseException:
            self.recorder.discard()
            raise

    def _copy_tick(self, tick: RecordedTick) -> None:
        inputs = encode(tick.inputs)  # before the program can change them
        require_match(self.playback.advance(tick))
        for answer in tick.answers:
            self.recorder.add_answer(answer)
        self.recorder.add_tick(inputs, tick.dt, tick.delivered)
        self._copy_notes()

    def _copy_notes(self) -> None:
        for note in self._source.notes.get(self.engine.number, ()):
            self.recorder.add_note(note.kind, note.text, note.actor)

    def _note_what_follows(self, entry: RecordedTick | Undelivered) -> bool:
        """Says whether to read on: more answers may have arrived during a tick that crashed."""
        self.waiting += entry.answers
        if isinstance(entry, Undelivered):
            return False
        self.next_tick = entry
        return entry.crash is not None
