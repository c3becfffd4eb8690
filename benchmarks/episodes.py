"""What a CartPole step costs by itself, through `Record`, and through Minari's `DataCollector`.

Install `.[bench]`, and run `python benchmarks/episodes.py`. It exits with 1 if a target is missed.

All three take the same random actions, which are sampled beforehand. A time runs from the first
reset until the file is closed, and includes the environment's own work.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
import warnings
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import gymnasium

import tickreel
from tickreel.gym import Record

TARGET_TIME_RATIO = 0.1
TARGET_BYTES = 12


def play(env, episodes, actions):
    """Returns the number of steps."""
    actions, steps = iter(actions), 0
    for episode in range(episodes):
        env.reset(seed=None if episode else 1, options={"minari_autoseed": False})
        done = False
        while not done:
            _, _, terminated, truncated, _ = env.step(next(actions))
            done, steps = terminated or truncated, steps + 1
    return steps


def plain(env, folder, work):
    work(env)


def with_tickreel(env, folder, work):
    with Record(env, folder / "cart.reel") as recorded:
        work(recorded)


def with_minari(env, folder, work):
    from minari import DataCollector

    os.environ["MINARI_DATASETS_PATH"] = str(folder)
    with warnings.catch_warnings(action="ignore"), DataCollector(env) as collector:
        work(collector)
        collector.create_dataset("cartpole/random-v0")


def measure(sides, episodes, repeats):
    """The steps, and each side's microseconds and bytes a step. The quickest repeat counts."""
    space = gymnasium.spaces.Discrete(2, seed=1)
    actions = [space.sample() for _ in range(100 * episodes)]
    steps = play(gymnasium.make("CartPole-v1"), episodes, actions)
    times, sizes = {name: [] for name in sides}, {}
    for _ in range(repeats):
        for name, side in sides.items():
            with tempfile.TemporaryDirectory() as folder:
                env, start = gymnasium.make("CartPole-v1"), time.process_time()
                side(env, Path(folder), lambda env: play(env, episodes, actions))
                times[name].append(time.process_time() - start)
                files = [file for file in Path(folder).rglob("*") if file.is_file()]
                sizes[name] = sum(file.stat().st_size for file in files)
                if side is with_tickreel:
                    check(*files, steps + episodes)
    return steps, {name: (min(times[name]) / steps * 1e6, sizes[name] / steps) for name in sides}


def check(reel, ticks):
    report = tickreel.verify(reel)
    if (report.verdict, report.ticks) != ("verified", ticks):
        sys.exit(f"The benchmark's reel is {report.verdict}: {report.message}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--episodes", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    if find_spec("minari") is None:
        sys.exit('This benchmark needs Minari; run pip install -e ".[bench]".')
    minari = f"Minari {version('minari')}"
    sides = {"None": plain, "Tickreel": with_tickreel, minari: with_minari}
    steps, figures = measure(sides, options.episodes, options.repeats)

    print(f"{options.episodes} episodes of CartPole with {steps:,} steps")
    print(f"Least processor time of {options.repeats} runs")
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}\n")
    print(f"{'Recorder':<28}{'µs a step':>10}{'bytes a step':>14}")
    for name, (micros, size) in figures.items():
        print(f"{name:<28}{micros:>10.1f}{size:>14.1f}")
    print()
    targets = [
        ("Time against Minari's", figures["Tickreel"][0] / figures[minari][0], TARGET_TIME_RATIO),
        ("Bytes a step", figures["Tickreel"][1], TARGET_BYTES),
    ]
    for name, figure, target in targets:
        print(
            f"{name}: {figure:.3f}, at most {target:g}: {'met' if figure <= target else 'MISSED'}"
        )
    return 0 if all(figure <= target for _, figure, target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
