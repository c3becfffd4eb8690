"""States between a reel's checkpoints. They travel with the film, so that a seek starts nearby."""

import contextlib
import zlib

import msgspec

from tickreel.film.format import Waypoint
from tickreel.sim.engine import Engine
from tickreel.sim.hashes import Checkpoint

# A verifier that does not draw is in a hurry, and a later replay fills its gaps.
_DRAWN_SPACING, _UNDRAWN_SPACING = 20, 40
# A state gets one more spacing for each of these in its size, so their cost a tick is bounded.
_BYTES_A_SPACING = 32 * 1024
_MOST_BYTES = 8 * _BYTES_A_SPACING


class WaypointLog:
    """The waypoints of one chunk. Each is of a run that matched up to the tick after it."""

    def __init__(self, first: int, *, is_drawn: bool) -> None:
        self.waypoints: list[Waypoint] = []
        self._spacing = _DRAWN_SPACING if is_drawn else _UNDRAWN_SPACING
        self._due = first + self._spacing - 1
        self._unconfirmed: Waypoint | None = None

    def add(self, engine: Engine, *, has_matched: bool) -> None:
        # A tick's checkpoint is compared after it has been filmed, so only the next tick knows.
        if self._unconfirmed is not None and has_matched:
            self.waypoints.append(self._unconfirmed)
        self._unconfirmed = None
        if engine.number == self._due and has_matched and _may_ask_for_state(engine):
            with contextlib.suppress(Exception):  # it is for the replay to find what raises
                self._take(engine)

    def _take(self, engine: Engine) -> None:
        size = len(engine.state())
        if size <= _MOST_BYTES:
            packed = zlib.compress(msgspec.msgpack.encode(engine.checkpoint()), level=1)
            self._unconfirmed = Waypoint(engine.number, packed)
            self._due += self._spacing * (1 + size // _BYTES_A_SPACING)


def checkpoint_in(waypoint: Waypoint) -> Checkpoint:
    return msgspec.msgpack.decode(zlib.decompress(waypoint.packed), type=Checkpoint)


def _may_ask_for_state(engine: Engine) -> bool:
    """With changes(), no digest covers the state, and one more snapshot() might sway a verdict."""
    program = engine.program
    only_reads = all(program.only_reads(engine.sim, method) for method in ("snapshot", "draw"))
    return program.can_restore and (engine.knows_state or only_reads)
