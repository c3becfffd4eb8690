"""A reel that is opened from Python, to ask what happened in it."""

import os
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, Self

from tickreel.errors import RestoreWarning
from tickreel.programs.classes import ProgramLike, describe_all
from tickreel.programs.finding import find_program
from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import check_tick
from tickreel.replay.seeking import RESTORE_WARNING, Seeker
from tickreel.sim.program import Program
from tickreel.sim.values import load


class Replay:
    """An open reel with its program. Every state that it returns has matched its hashes."""

    def __init__(self, reel: ReelFile, program: Program) -> None:
        self._reel = reel
        self.first_tick = reel.baseline.tick
        self.last_tick = reel.last_tick
        self.config: dict[str, Any] = load(reel.header.config, "config")
        self._seeker = Seeker(reel, program)
        self._warned = False

    def state(self, tick: int) -> Any:
        """The snapshot after `tick`. Raises Diverged if the program no longer reaches it."""
        state = self._seeker.covered_state(tick)
        if self._seeker.restore_is_incomplete and not self._warned:
            self._warned = True
            warnings.warn(RESTORE_WARNING, RestoreWarning, stacklevel=2)
        return load(state, "state")

    def states(self, start: int | None = None, stop: int | None = None) -> Iterator[Any]:
        """The states from tick `start` up to but not including `stop`; by default all of them."""
        start = self.first_tick if start is None else start
        stop = self.last_tick + 1 if stop is None else stop
        if start < stop:
            check_tick(start, self.first_tick, self.last_tick)
            check_tick(stop - 1, self.first_tick, self.last_tick)
        return map(self.state, range(start, stop))

    def close(self) -> None:
        self._reel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()  # tickreel.open(...).state(n) is meant to work without a `with`


def open(
    path: str | os.PathLike[str],
    *,
    programs: Iterable[ProgramLike] = (),
    any_revision: bool = False,
) -> Replay:
    """Opens a reel to ask for its states. Raises Unsupported or Damaged."""
    reel = ReelFile(path)
    try:
        return Replay(
            reel, find_program(reel.header, describe_all(programs), any_revision=any_revision)
        )
    except BaseException:
        reel.close()
        raise
