"""Records other people's simulations as they are, into the folder `site` that it makes."""

from pathlib import Path

import gymnasium
import minigrid  # noqa: F401 (it registers its tasks)
import pettingzoo
from mesa import examples

import tickreel
from tickreel.gym import Record
from tickreel.reel.reader import ReelFile
from tickreel.reel.series import Member, write_series

SITE = Path("site")
SITE.mkdir()
SMALL = {"width": 8, "height": 8}
MODELS = {
    "Schelling": SMALL,
    "WolfSheep": {**SMALL, "initial_sheep": 12, "initial_wolves": 4},
    "BoidFlockers": {"width": 30, "height": 30, "population_size": 10},
}

for name in ("CartPole-v1", "FrozenLake-v1", "MiniGrid-DoorKey-5x5-v0", "Pendulum-v1"):
    with Record(gymnasium.make(name), SITE / f"{name}.reel") as env:
        env.action_space.seed(1)
        env.reset(seed=1)
        for _ in range(60):
            _, _, terminated, truncated, _ = env.step(env.action_space.sample())
            if terminated or truncated:
                env.reset()

env = Record(pettingzoo.make("aec", "classic/connect_four-v3"), SITE / "connect_four.reel")
env.reset(seed=1)
for move in range(12):
    env.step(move % 7)
env.close()

for name, config in MODELS.items():
    model = getattr(examples, name)
    # An error of rounding may be gone a few ticks later, and only a stored state shows its size.
    options = {"config": config, "seed": 1, "checkpoint_every": 1}
    with tickreel.record(model, SITE / f"{name}.reel", **options) as run:
        for _ in range(8):
            run.step()

# The page also opens the first take by itself, so that is a cheap one.
takes = []
for path in sorted(SITE.iterdir(), key=lambda path: path.stem != "CartPole-v1"):
    with ReelFile(path) as reel:
        member = Member(name=path.stem, status="present", first_tick=0, last_tick=reel.last_tick)
    takes.append((member, path))
write_series(Path("all.series"), "All", takes)
