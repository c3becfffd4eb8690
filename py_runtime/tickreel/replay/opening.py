"""A reel that is opened from Python, to ask what happened in it."""

import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple, Self

from tickreel.errors import Damaged, RestoreWarning
from tickreel.programs.classes import ProgramLike, described
from tickreel.programs.finding import find_program
from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import Walk, check_tick
from tickreel.replay.episodes import Episode, all_episodes, find_episode, replayed_ticks
from tickreel.replay.jobs import RecordedJob, recorded_jobs
from tickreel.replay.seeking import RESTORE_WARNING, Seeker
from tickreel.replay.stored_calls import RecordedCall, recorded_calls
from tickreel.sim.program import Program
from tickreel.sim.values import load
from tickreel.sim.values.loading import load_tree

_NEAR = 1000  # reading on for this many ticks is quicker than starting at a stored state


class TickMark(NamedTuple):
    """A mark, with the tick that made it."""

    tick: int
    kind: str
    text: str
    actor: str | None


class Replay:
    """An open reel with its program. Every state that it returns has matched its hashes.

    An app's state is its variables. No hash covers them, but the replay has matched up to there.
    """

    def __init__(self, reel: ReelFile, program: Program, ending: ExitStack | None = None) -> None:
        """`ending` is closed with it."""
        self._ending = ending or ExitStack()
        self._reel = reel
        self.first_tick = reel.baseline.tick
        self.last_tick = reel.last_tick
        self.config: dict[str, Any] = load(reel.header.config, "config")
        self._seeker = Seeker(reel, program)
        self._walk: Walk | None = None
        self._warned = False

    def state(self, tick: int) -> Any:
        """The snapshot after `tick`. Raises Diverged if the program no longer reaches it."""
        state = self._seeker.shown(tick)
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

    def inputs(self, tick: int) -> list[Any]:
        """The inputs of `tick`, as its step got them. The tick that crashed has them too."""
        walk = self._walk
        has_crash = tick == self.last_tick + 1 and Walk(self._reel, self.last_tick).upcoming
        check_tick(tick, self.first_tick + 1, self.last_tick + bool(has_crash))
        if walk is None or walk.upcoming is None or not 0 <= tick - walk.upcoming.number < _NEAR:
            walk = self._walk = Walk(self._reel, tick - 1)
        recorded = next((each for each in walk if each.number == tick), None)
        if recorded is None:
            raise Damaged("its seal counts more ticks than it holds")
        return list(load_tree(recorded.inputs, "inputs"))

    def marks(self) -> list[TickMark]:
        """Every mark, from a replay of the whole reel. Raises Diverged."""
        ticks = replayed_ticks(self._seeker, self.first_tick, self.last_tick)
        return [TickMark(engine.number, *mark) for engine in ticks for mark in engine.marks]

    def jobs(self) -> list[RecordedJob]:
        """Every request in the order of their ids, each with what became of it."""
        return recorded_jobs(self._reel)

    def calls(self) -> list[RecordedCall]:
        """Every call in the order of asking, each with its answer."""
        return recorded_calls(self._reel)

    def episodes(self) -> list[Episode]:
        """Every episode that has ended, from a replay of the whole reel. Raises Diverged."""
        return list(all_episodes(self._reel, self._seeker))

    def episode(self, number: int) -> Episode:
        """One episode, counted from 1, from a replay of as little as the program allows."""
        return find_episode(self._reel, self._seeker, number)

    def close(self) -> None:
        self._ending.close()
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
        ending = ExitStack()
        given = ending.enter_context(described(programs))
        return Replay(reel, find_program(reel.header, given, any_revision=any_revision), ending)
    except BaseException:
        reel.close()
        raise
