"""Records a room in which puppets or bots play."""

from collections.abc import Callable, Mapping
from pathlib import Path

from tickreel.errors import UsageError
from tickreel.live.executors import Executor
from tickreel.live.run import Run, record
from tickreel.live.scheduler import Threads
from tickreel.room import Room
from tickreel.room.bots import Play, bots_in, next_inputs
from tickreel.room.presence import MAX_PRESENT
from tickreel.room.world.reading import WorldSource
from tickreel.samples.pacing import PacedScheduler

TICKS, BOTS = 1800, 4

Story = Callable[[Run[Room]], list[Play]]


def record_room(
    path: Path,
    world: WorldSource,
    operator: type[Room],
    *,
    ticks: int,
    bots: int,
    seed: int,
    story: Story | None = None,
    executors: Mapping[str, Executor] | None = None,
) -> None:
    """A story's executors are paced, so that it is the same each time. Others are waited for."""
    if bots > MAX_PRESENT:
        raise UsageError(f"A room holds at most {MAX_PRESENT} travelers.")
    config = operator.config(world)
    declared = config["world"].get("jobs", {})
    granted = {
        job: each for job, each in (executors or operator.executors).items() if job in declared
    }
    paced = PacedScheduler()
    with record(
        operator if config["pins"] else Room,
        path,
        config=config,
        seed=seed,
        executors=granted,
        scheduler=paced if story else Threads(),
    ) as run:
        plays = [*(story(run) if story else []), *bots_in(run.sim, bots, seed)]
        for _ in range(ticks):
            run.step(next_inputs(plays))
            if story:
                paced.tick()
            else:
                run.wait()
