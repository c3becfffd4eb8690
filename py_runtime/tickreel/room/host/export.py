"""Builds a take's reel from the journal. It runs no program and no job."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from tickreel.live.continuing import ResumePoint
from tickreel.live.journaling import TickRecord
from tickreel.reel.records import RECOVERED, Header, Note
from tickreel.reel.writer import ReelWriter
from tickreel.room.host.schema import JournalDamaged, JournalEntry, TakeRow, unpack
from tickreel.room.host.store import RoomDatabase
from tickreel.sim.hashes import Checkpoint, checkpoint_hash
from tickreel.sim.pending import MOST_LISTED


def export_take(store: RoomDatabase, take: TakeRow, path: Path) -> None:
    assert take.last is not None and take.ending is not None
    header: Header = unpack(_required(store.stretch(take.header, take.header), take.header))
    entries = store.stretch(take.first, take.last)
    start: ResumePoint = unpack(_required(entries, take.first))
    writer = ReelWriter(path, header, _hashed_for(header, start.checkpoint), replace=True)
    try:
        for answer in start.waiting:
            writer.add_answer(answer)
        final, crash, checked = None, None, start.checkpoint.tick
        for entry in entries:
            record = unpack(entry)
            if entry.kind == "ticks":
                _add_ticks(writer, record)
            elif entry.kind == "answer":
                writer.add_answer(record)
            elif entry.kind == "chat":
                writer.add_note(record)
            elif entry.kind == "crash":
                crash = record
            elif entry.position == take.last:
                final = _hashed_for(header, record.checkpoint)
            elif record.checkpoint.tick > checked:
                checked = record.checkpoint.tick
                writer.add_checkpoint(_hashed_for(header, record.checkpoint))
        if writer.last_tick != take.last_tick:
            raise JournalDamaged(f"the take ends at tick {writer.last_tick:,}")
        if take.recovered:  # like any reel whose writer was killed
            if final is not None and final.tick > checked:
                writer.add_checkpoint(final)
            writer.add_note(Note(writer.last_tick, "host", RECOVERED, None))
            writer.flush()
        else:
            writer.seal(take.ending, final, crash)
    finally:
        writer.close()


def _hashed_for(header: Header, checkpoint: Checkpoint) -> Checkpoint:
    """Takes of two formats may share a checkpoint, and they hash many pending jobs differently."""
    if len(checkpoint.pending) <= MOST_LISTED or checkpoint.state is None:
        return checkpoint
    parts = checkpoint.state, checkpoint.pending, checkpoint.next_id
    return replace(checkpoint, hash=checkpoint_hash(*parts, header.format))


def _add_ticks(writer: ReelWriter, ticks: list[TickRecord]) -> None:
    for tick in ticks:
        if tick.delivered or tick.requests or tick.cancels:
            jobs = tick.delivered, tick.requests, tick.cancels
            writer.add_tick_with_jobs(tick.digest, tick.inputs, None, *jobs)
        else:
            writer.add_tick(tick.digest, tick.inputs, None)


def _required(entries: Iterator[JournalEntry], position: int) -> JournalEntry:
    entry = next(entries, None)
    if entry is None or entry.position != position:
        raise JournalDamaged(f"entry {position:,} is missing")
    return entry
