"""Copies of a program that has no `restore`, kept in memory so that going back is quick."""

from tickreel.sim.engine import Engine
from tickreel.sim.hashes import Checkpoint

# A copy takes about as long as this many ticks.
_CLOSEST = 16
_ALONG_THE_REEL = 32
_MOST_BYTES = 256 * 2**20
_BYTES_IN_MEMORY = 16  # for each byte of an encoded state


class Copies:
    """Engines at ticks that matched: some along the whole reel, and more near the last seek."""

    def __init__(self, ticks: int) -> None:
        self._spacing = max(4 * _CLOSEST, _power_of_two(2 * ticks // _ALONG_THE_REEL))
        self._kept: dict[int, tuple[Checkpoint, Engine]] = {}
        self._is_useless = False

    def offer(self, engine: Engine, target: int, distance: int) -> None:
        """Called on each tick of a way of this length."""
        tick = engine.number
        is_near = distance > _CLOSEST and self._serves(tick, target)
        if self._is_useless or tick in self._kept or not (is_near or tick % self._spacing == 0):
            return
        if (copy := self._copy(engine)) is None:
            return
        self._kept[tick] = engine.checkpoint(hash_only=True), copy
        # The least useful goes: one that is far from the target, and then the one off the grid.
        room = min(2 * _ALONG_THE_REEL, _MOST_BYTES // (_BYTES_IN_MEMORY * len(engine.state())))
        while len(self._kept) > max(room, 2):
            del self._kept[min(self._kept, key=lambda at: (at & -at) / (1 + abs(target - at)))]

    def start_between(self, after: int, tick: int) -> tuple[Checkpoint, Engine] | None:
        """A new engine at the latest tick up to `tick`, with the hash that it should have."""
        latest = max((each for each in self._kept if after + _CLOSEST < each <= tick), default=None)
        if latest is None:
            return None
        checkpoint, engine = self._kept[latest]
        return None if (copy := self._copy(engine)) is None else (checkpoint, copy)

    def give_up(self) -> None:
        """For a program whose copies do not go on as it does."""
        self._is_useless = True
        self._kept.clear()

    def _serves(self, tick: int, target: int) -> bool:
        return tick % max(_CLOSEST, _power_of_two(target - tick)) == 0

    def _copy(self, engine: Engine) -> Engine | None:
        try:
            copy = engine.copy()
        except Exception:  # the way from the beginning is always there
            copy = None
        if copy is None:
            self.give_up()
        return copy


def _power_of_two(most: int) -> int:
    return 1 << most.bit_length() >> 1
