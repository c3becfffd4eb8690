"""The ticks, calls and notes that wait in memory until they are written together."""

from msgspec.structs import replace

from tickreel.outside.calls.events import Event
from tickreel.reel.frames import Kind
from tickreel.reel.records import CallBlock, ChangeBlock, JobEvents, Note, StoredChange

Records = list[tuple[Kind, object]]


class OpenBlock:
    """What has happened from tick `first` on. `size` is about the bytes that it holds."""

    def __init__(self, first: int) -> None:
        self.first, self.size = first, 0
        self.digests: list[bytes] = []
        self.inputs: list[bytes] = []
        self.dts: dict[int, float] = {}
        self.jobs: list[JobEvents] = []
        self.episode_ends: list[int] = []
        self.readings: list[bytes] = []
        self.screens: list[bytes] = []
        self.changes: list[list[StoredChange] | None] = []
        self.calls: list[Event] = []
        self.notes: list[Note] = []
        self._ticks_in_tail = self._calls_in_tail = 0

    def for_frames(self) -> Records:
        records = self._records_from(0, 0)
        return [*records, (Kind.NOTES, self.notes)] if self.notes else records

    def for_tail(self) -> Records:
        """The ticks and calls that it has not given for the tail yet."""
        records = self._records_from(self._ticks_in_tail, self._calls_in_tail)
        self._ticks_in_tail, self._calls_in_tail = len(self.digests), len(self.calls)
        return records

    def _records_from(self, start: int, first_call: int) -> Records:
        records: Records = []
        if len(self.calls) > first_call:
            records.append((Kind.CALLS, CallBlock(self.calls[first_call:])))
        if len(self.digests) > start:
            first = self.first + start
            fields = first, b"".join(self.digests[start:]), b"".join(self.inputs[start:])
            has_more = self.dts or self.jobs or self.episode_ends or self.readings
            records.append((Kind.TICKS, (*fields, *self._more(start)) if has_more else fields))
            if self.changes:
                records.append((Kind.CHANGES, ChangeBlock(first, self.changes[start:])))
        return records

    def _more(self, start: int) -> list[object]:
        """The fields of a `TickBlock` after `inputs`, without the empty ones at its end."""
        count, dts, jobs = len(self.digests) - start, self.dts, self.jobs
        if start and dts:
            dts = {index: dts[start + index] for index in range(count) if start + index in dts}
        if start and jobs:
            later = [each for each in jobs[-count:] if each.index >= start]
            jobs = [replace(each, index=each.index - start) for each in later]
        ends = [index - start for index in self.episode_ends[-count:] if index >= start]
        is_even = len(dts) == count > 1 and len(set(dts.values())) == 1
        screens = b"".join(self.screens[start:])
        more: list[object] = [dts[0] if is_even else dts, jobs, ends]
        more += b"".join(self.readings[start:]), screens if any(screens) else b""
        while more and more[-1] in (b"", [], {}):
            more.pop()
        return more
