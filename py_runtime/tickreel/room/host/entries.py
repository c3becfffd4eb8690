"""What each kind of journal entry holds: msgpack of these types, compressed with zlib."""

import zlib
from typing import Any

import msgspec

from tickreel.errors import Damaged
from tickreel.live.continuing import ResumePoint
from tickreel.live.journaling import TickRecord
from tickreel.reel.records import Crash, Header, Note, StoredChange
from tickreel.room.host.schema import JournalEntry, Kind
from tickreel.sim.jobs import Answer

_TYPES: dict[Kind, Any] = {
    "header": Header,
    "checkpoint": ResumePoint,
    "ticks": list[TickRecord],
    "changes": list[StoredChange],
    "answer": Answer,
    "chat": Note,
    "crash": Crash,
}


class JournalDamaged(Damaged):
    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.args = (f"The room's journal is damaged: {problem}; restore a backup.",)


def pack(record: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(record), 1)


def unpack(entry: JournalEntry) -> Any:
    try:
        return msgspec.msgpack.decode(zlib.decompress(entry.data), type=_TYPES[entry.kind])
    except (zlib.error, msgspec.DecodeError, KeyError):
        raise JournalDamaged(f"entry {entry.position:,} cannot be read") from None
