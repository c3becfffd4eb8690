"""Collects what the room does into batches for the store. It does no input or output itself."""

import copy
from collections.abc import Callable
from typing import Any

from tickreel.live.continuing import ResumePoint
from tickreel.live.journaling import TickRecord
from tickreel.reel.records import Crash, Header, Note
from tickreel.reel.states import store_changes
from tickreel.room.host.schema import JournalEntry, Kind, TakeRow, TravelerRow, pack
from tickreel.room.host.store import Batch
from tickreel.sim.changes import Changes
from tickreel.sim.jobs import Answer

_TICK_BYTES = 6
_RECORD_BYTES = 96

Then = Callable[[], None]


class Journal:
    """The next batch. `size` counts up by at least what each record takes in a reel.

    `is_urgent` says that somebody waits for the next batch.
    """

    def __init__(self, position: int) -> None:
        self.position = position
        self.size = 0
        self.header = self.header_size = 0
        self.checkpoint = self.checkpoint_size = 0
        self.is_urgent = self.has_crash = False
        self._entries: list[JournalEntry] = []
        self._ticks: list[TickRecord] = []
        self._changes: dict[tuple[Any, ...], Any] = {}
        self._longest_path = 0
        self._takes: dict[str, TakeRow] = {}
        self._forgotten: list[str] = []
        self._prune: list[range] = []
        self._room: dict[str, object] = {}
        self._travelers: dict[str, TravelerRow] = {}
        self._keepsakes: list[tuple[str, list[str]]] = []
        self._waiting: list[Then] = []

    def add(self, record: TickRecord | Answer | Crash | Note) -> None:
        if isinstance(record, TickRecord):
            self._ticks.append(record)
            requests = sum(len(each.payload) + _RECORD_BYTES for each in record.requests)
            self.size += _TICK_BYTES + len(record.inputs) + requests
        elif isinstance(record, Answer):
            self._append("answer", record)
            self.is_urgent = True  # it may have been paid for
        elif isinstance(record, Crash):
            self._append("crash", record)
            self.has_crash = True
        else:
            self._append("chat", record)

    def add_changes(self, changes: Changes) -> None:
        """Of the changes to one path within a batch, only the last is stored."""
        for path, value in changes.items():
            if len(path) < self._longest_path:
                inner = [known for known in self._changes if known[: len(path)] == path]
                for known in inner:
                    del self._changes[known]
            self._longest_path = max(self._longest_path, len(path))
            self._changes[path] = value

    def add_header(self, header: Header, applied_over: str | None = None) -> None:
        self._room = {"applied_over": applied_over}
        self.header_size = self._append("header", header)
        self.header = self.position

    def add_checkpoint(self, resume_point: ResumePoint) -> None:
        """A restart needs nothing before it."""
        self._changes = {}
        self.checkpoint_size = self._append("checkpoint", resume_point)
        self._prune.append(range(self.checkpoint, self.position))
        self.checkpoint = self.position

    def save(self, take: TakeRow) -> None:
        self._takes[take.id] = take

    def save_traveler(self, traveler: TravelerRow) -> None:
        self._travelers[traveler.id] = traveler

    def add_keepsakes(self, traveler: str, keepsakes: list[str]) -> None:
        self._keepsakes.append((traveler, keepsakes))

    def release(self, take: TakeRow) -> None:
        """Lets go of the entries of a take that has been removed."""
        assert take.last is not None
        self._prune.append(range(take.first, min(take.last + 1, self.checkpoint)))

    def forget(self, take: TakeRow) -> None:
        self._takes.pop(take.id, None)
        self._forgotten.append(take.id)

    def once_durable(self, then: Then) -> None:
        """Has `then` called when all that has happened so far is in the database."""
        self._waiting.append(then)
        self.is_urgent = True

    def cut(self) -> tuple[Batch, list[Then]]:
        self.close_ticks()
        if self._changes:
            self._store("changes", store_changes(self._changes))
        takes = [copy.copy(take) for take in self._takes.values()]
        travelers = list(self._travelers.values())
        batch = Batch(
            self._entries,
            takes,
            self._forgotten,
            self._prune,
            self._room,
            travelers,
            self._keepsakes,
        )
        self._travelers, self._keepsakes = {}, []
        waiting = self._waiting
        self._entries, self._changes, self._takes, self._room = [], {}, {}, {}
        self._forgotten, self._prune, self._waiting, self.is_urgent = [], [], [], False
        return batch, waiting

    def _append(self, kind: Kind, record: object) -> int:
        self.close_ticks()
        size = self._store(kind, record) + _RECORD_BYTES
        self.size += size
        return size

    def close_ticks(self) -> None:
        if self._ticks:
            self._store("ticks", self._ticks)
            self._ticks = []

    def _store(self, kind: Kind, record: object) -> int:
        self.position += 1
        self._entries.append(JournalEntry(self.position, kind, pack(record)))
        return len(self._entries[-1].data)
