"""Starting, ending and removing takes. A take costs the tick a comparison of two numbers."""

import re
import secrets
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict

from tickreel.errors import UsageError
from tickreel.live.journaling import JournaledRun
from tickreel.reel.limits import MAX_TICKS
from tickreel.reel.records import Ending, Note
from tickreel.room.host.journal import Journal
from tickreel.room.host.messages import HostedTake, NewTake
from tickreel.room.host.schema import TakeRow
from tickreel.room.host.settings import MAX_RECORDED_CHAT, MAX_TAKES_A_SERIES, HostSettings

_PART = re.compile(r" \(part \d+\)\Z")
_LEAST_ROOM = 512


class Conflict(UsageError):
    """A request that the room or the take cannot meet in its present state."""


class NoSuchTake(UsageError):
    def __init__(self) -> None:
        super().__init__("There is no such take; it may have been removed.")


class Takes:
    """A room's takes. `running` is recording; `on_sealed` is called when one can be verified."""

    def __init__(
        self, stored: Iterable[TakeRow], run: JournaledRun, journal: Journal, settings: HostSettings
    ) -> None:
        self.all = {take.id: take for take in stored}
        self.running: TakeRow | None = None
        self.on_sealed: Callable[[], None] = lambda: None
        self._run = run
        self._journal = journal
        self._settings = settings
        self._size_before = 0
        self._awaited: frozenset[int] = frozenset()

    @property
    def records_chat(self) -> bool:
        take = self.running
        return take is not None and take.chat and take.chat_lines < MAX_RECORDED_CHAT

    def find(self, id: str) -> TakeRow:
        take = self.all.get(id)
        if take is None or take.status == "removed":
            raise NoSuchTake
        return take

    def series(self, id: str) -> list[TakeRow]:
        if found := [take for take in self.all.values() if take.series == id]:
            return found
        raise NoSuchTake

    def view(self, take: TakeRow) -> HostedTake:
        if take is self.running:
            self._measure(take)
        fields = {k: v for k, v in asdict(take).items() if k in HostedTake.__struct_fields__}
        awaited = self._awaited & self._run.pending if take is self.running else ()
        return HostedTake(**fields, jobs_awaited=len(awaited))

    def note_interruptions(self) -> None:
        """Before the new host's first entry: what the last one left open ends where it stopped."""
        for take in self.all.values():
            if take.last is None:
                take.last, take.last_tick = self._journal.position, self._run.tick
                take.ending, take.recovered = "abandoned", True
                take.remark = "The host ended without warning, or another took over."
            if take.status in ("recording", "finishing", "verifying"):
                take.status = "interrupted"
                self._journal.save(take)

    def start(self, new: NewTake) -> TakeRow:
        if self.running is not None:
            raise Conflict("A take is being recorded; finish it first.")
        if not new.name.strip():
            raise UsageError("Give the take a name.")
        if new.series is not None:
            self.series(new.series)
        self._journal.add_checkpoint(self._run.resume_point())
        return self._begin(new)

    def finish(self, take: TakeRow, *, now: bool) -> None:
        """It waits for the jobs that are pending now, and not for later ones."""
        if take is not self.running:
            raise Conflict("This take has ended already.")
        if take.status == "recording":
            take.status, self._awaited = "finishing", self._run.pending
        if now and self._awaited & self._run.pending:
            self.seal("abandoned", "It was finished while jobs were pending.")
        elif self._is_done(take):
            self.seal("finished")

    def recover(self, take: TakeRow) -> None:
        if take.status != "interrupted":
            raise Conflict("Only an interrupted take needs recovering.")
        take.status = "sealed"
        self._journal.save(take)
        self.on_sealed()

    def remove(self, take: TakeRow) -> None:
        """Its name stays while its series lasts, so that the hole is disclosed."""
        if take is self.running:
            raise Conflict("Finish the take before removing it.")
        take.status, take.file = "removed", None
        self._journal.save(take)
        self._journal.release(take)
        series = self.series(take.series)
        if all(each.status == "removed" for each in series):
            for each in series:
                self._journal.forget(self.all.pop(each.id))

    def add_chat(self, traveler: str, text: str) -> None:
        if self.running is None or not self.records_chat:
            return
        self.running.chat_lines += 1
        self._journal.add(Note(self._run.tick, "chat", text, traveler))
        self._journal.save(self.running)
        if not self.records_chat:
            notice = f"Chat is not recorded after {MAX_RECORDED_CHAT:,} lines."
            self._journal.add(Note(self._run.tick, "host", notice, None))

    def after_tick(self) -> None:
        if (take := self.running) is None:
            return
        self._measure(take)
        is_long = take.last_tick - take.first_tick >= MAX_TICKS - 1
        if take.status == "finishing" and self._is_done(take):
            self.seal("finished")
        elif is_long or take.size + self._journal.checkpoint_size >= self._settings.take_bytes:
            self._end_full(take)
        elif self._journal.checkpoint == self._journal.position:
            self._journal.save(take)

    def seal(self, ending: Ending, remark: str | None = None) -> None:
        self._journal.add_checkpoint(self._run.resume_point())
        self._close(ending, remark)

    def end_with_error(self) -> None:
        """The state is not to be trusted, so there is no checkpoint. A step's error replays."""
        ending: Ending = "crashed" if self._journal.has_crash else "abandoned"
        self._close(ending, "The room raised an error or called sys.exit.")

    def _close(self, ending: Ending, remark: str | None) -> None:
        take, self.running = self.running, None
        if take is None:
            return
        self._journal.close_ticks()
        self._measure(take)
        take.status, take.ending, take.remark = "sealed", ending, remark
        take.last, self._awaited = self._journal.position, frozenset()
        self._journal.save(take)
        self._journal.once_durable(self.on_sealed)

    def _end_full(self, take: TakeRow) -> None:
        """The checkpoint that ends one take is the baseline of the next."""
        goes_on = take.continues and take.status == "recording"
        self.seal("cut", "It is full.")
        if not goes_on:
            return
        name = f"{_PART.sub('', take.name)} (part {len(self.series(take.series)) + 1})"
        try:
            self._begin(NewTake(name, take.chat, continues=True, series=take.series))
            take.ending, take.remark = "continued", None
        except Conflict as reason:
            take.remark = f"It is full, and recording has stopped. {reason}"

    def _begin(self, new: NewTake) -> TakeRow:
        journal, settings = self._journal, self._settings
        if sum(take.status != "removed" for take in self.all.values()) >= settings.keep_takes:
            raise Conflict(f"The host keeps {settings.keep_takes} takes at most; remove one.")
        if new.series is not None and len(self.series(new.series)) >= MAX_TAKES_A_SERIES:
            raise Conflict(f"A series has {MAX_TAKES_A_SERIES:,} takes at most; start another.")
        size = journal.header_size + journal.checkpoint_size
        if size + journal.checkpoint_size + _LEAST_ROOM > settings.take_bytes:
            raise Conflict("The world and its state alone fill a take; raise --take-size.")
        id = secrets.token_hex(6)
        self.running = self.all[id] = take = TakeRow(
            id=id,
            series=new.series or id,
            name=new.name.strip(),
            started=time.time(),
            header=journal.header,
            first=journal.checkpoint,
            first_tick=self._run.tick,
            last_tick=self._run.tick,
            size=size,
            chat=new.chat,
            continues=new.continues,
        )
        self._size_before = journal.size - size
        journal.save(take)
        return take

    def _measure(self, take: TakeRow) -> None:
        take.size, take.last_tick = self._journal.size - self._size_before, self._run.tick

    def _is_done(self, take: TakeRow) -> bool:
        return self._run.tick > take.first_tick and not self._awaited & self._run.pending
