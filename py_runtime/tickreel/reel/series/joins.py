"""Whether a take goes on where the one before it ended, judged by the two reels alone."""

import hashlib
from typing import Literal, NamedTuple

import msgspec

from tickreel.reel.frames import Head, Kind
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import Ending, Seal, TickBlock
from tickreel.reel.slices import Slice
from tickreel.sim.hashes import Checkpoint

JoinStatus = Literal["holds", "gap", "broken", "unchecked"]

# A host keeps these for a room's whole life, and may restart with another revision or config.
_LASTING = ("program", "seed", "rate")


class TakeJoin(msgspec.Struct, frozen=True):
    """The verdict on whether one take goes on from another.

    Between the takes with these numbers, which count from 1. Any between them are missing.
    """

    before: int
    after: int
    status: JoinStatus
    message: str


class Ends(NamedTuple):
    """The start and end of a take. `last_hash` is None if its last tick has no checkpoint."""

    settings: dict[str, object]
    first_tick: int
    first_hash: bytes
    last_tick: int
    last_hash: bytes | None
    ending: Ending | None


def ends_of(take: Slice) -> Ends:
    """Decodes only the last frame of each kind. The take's verification checks all the others."""
    with ReelFile(take) as reel:
        latest: dict[int, Head] = {}
        for head in reel.heads(reel.body_offset):
            latest[head.kind] = head
        kinds = Kind.TICKS, Kind.CHECKPOINT, Kind.SEAL
        block, final, seal = (reel.record(latest[k]) if k in latest else None for k in kinds)
    header, baseline = reel.header, reel.baseline
    last_tick = block.last if isinstance(block, TickBlock) else baseline.tick
    if not isinstance(final, Checkpoint):
        final = baseline
    return Ends(
        settings={
            "program": header.program,
            "revision": header.revision,
            "config": hashlib.blake2b(header.config).digest(),  # a world can be large
            "seed": header.seed,
            "rate": header.rate,
        },
        first_tick=baseline.tick,
        first_hash=baseline.hash,
        last_tick=last_tick,
        last_hash=final.hash if final.tick == last_tick else None,
        ending=seal.ending if isinstance(seal, Seal) else None,
    )


def join(before: int, earlier: Ends | None, after: int, later: Ends | None) -> TakeJoin:
    """A take whose reel cannot be read has no ends."""
    if earlier is None or later is None:
        unread = before if earlier is None else after
        message = f"Take {unread:,} cannot be read, so its join is not checked."
        return TakeJoin(before, after, "unchecked", message)
    status, text = _judge(earlier, later, f"take {before:,}", are_neighbours=after == before + 1)
    return TakeJoin(before, after, status, f"Take {after:,} {text}.")


def _judge(
    earlier: Ends, later: Ends, other: str, *, are_neighbours: bool
) -> tuple[JoinStatus, str]:
    end, start = earlier.last_tick, later.first_tick
    changed = [name for name, value in earlier.settings.items() if later.settings[name] != value]
    differences = " and ".join(changed)
    is_promised = are_neighbours and earlier.ending == "continued"
    if changed and (is_promised or any(name in _LASTING for name in changed)):
        return "broken", f"has another {differences} than {other}, so it is from another run"
    if start < end:
        return "broken", (
            f"starts at tick {start:,}, before {other} ends at tick {end:,}, so a take is out of "
            "order or there twice"
        )
    if start > end:
        ticks = f"tick {start:,} is" if start == end + 1 else f"ticks {end + 1:,} to {start:,} are"
        return "gap", f"follows {other} after a gap: {ticks} missing"
    if changed:
        return "gap", f"has another {differences} than {other}, and the change is not recorded"
    if earlier.last_hash is None:
        return "unchecked", f"starts at tick {start:,}, where {other} has no checkpoint to compare"
    if earlier.last_hash != later.first_hash:
        return "broken", (
            f"starts from another state than {other} ends with at tick {end:,}, so one of them is "
            "from another run"
        )
    return "holds", f"starts exactly where {other} ends, at tick {end:,}"
