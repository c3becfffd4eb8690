"""The episodes of a reel, with the figures that its program gives them in replay."""

from collections.abc import Iterator
from dataclasses import dataclass

from tickreel.errors import Damaged, UsageError
from tickreel.reel.reader import ReelFile
from tickreel.replay.seeking import Seeker
from tickreel.sim.engine import Engine
from tickreel.sim.values.text import counted


@dataclass(frozen=True)
class Episode:
    """The ticks after `start`, up to and including `end`. A reel's episodes count from 1."""

    number: int
    start: int
    end: int
    numbers: dict[str, float]


def replayed_ticks(seeker: Seeker, start: int, end: int) -> Iterator[Engine]:
    """The engine after each tick that follows `start`, once it has matched. Raises Diverged."""
    for tick in range(start + 1, end + 1):
        engine = seeker.run_tick(tick).running
        if engine is None:
            raise Damaged("its seal counts a tick that crashed")
        yield engine


def all_episodes(reel: ReelFile, seeker: Seeker) -> Iterator[Episode]:
    start, number = reel.baseline.tick, 0
    for engine in replayed_ticks(seeker, start, reel.last_tick):
        if engine.episode is not None:
            number += 1
            yield Episode(number, start, engine.number, engine.episode)
            start = engine.number


def find_episode(reel: ReelFile, seeker: Seeker, number: int) -> Episode:
    """It replays only that episode, if the program still ends it where the recording did."""
    if not hasattr(number, "__index__") or number < 1:
        raise UsageError(f"There is no episode {number!r}; episodes count from 1.")
    bounds = [reel.baseline.tick, *reel.episode_ends()]
    if number < len(bounds):
        start, end = bounds[number - 1 : number + 1]
        ticks = replayed_ticks(seeker, start, end)
        ending = next((engine for engine in ticks if engine.episode is not None), None)
        if ending is not None and ending.episode is not None and ending.number == end:
            return Episode(number, start, end, ending.episode)
    count = 0
    for count, episode in enumerate(all_episodes(reel, seeker), 1):
        if count == number:
            return episode
    raise UsageError(f"There is no episode {number:,}; the reel has {counted(count, 'episode')}.")
