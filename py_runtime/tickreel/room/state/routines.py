"""What characters go on doing while their charts have nothing to decide."""

from typing import TypedDict

from tickreel.room.behavior.store import RowTable, Store


class Stride(TypedDict):
    """Where a character walks, and at what share of its speed."""

    toward: str | None
    pace: float


class Routine(TypedDict):
    """A stride, for ticks of `dt` seconds. The chart stands at `since`, and runs after `until`."""

    stride: Stride
    dt: float
    since: int
    until: int


class RoutineTables:
    """Each character's routine, and their clock, which counts the ticks on which there is one."""

    def __init__(self, store: Store) -> None:
        self.by_character: RowTable[Routine] = store.table("routines")
        self._clocks: RowTable[int] = store.table("clocks")

    @property
    def clock(self) -> int:
        return self._clocks.rows.get("routines", 0)

    def count_tick(self) -> None:
        if self.by_character.rows:
            self._clocks.put("routines", self.clock + 1)
