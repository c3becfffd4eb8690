"""Replaying a long chat from a reel and from a cassette of vcrpy, side by side.

Run `python benchmarks/calls.py`. It exits with 1 if a target is missed.

The real `openai` client talks to the tests' loopback server, and sends the whole history with each
call. A replay's time runs from opening the file to the last answer.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import vcr
from openai import OpenAI

import tickreel

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from model_server import ModelServer

TARGET_GROWTH = 2.2  # for a chat of twice the length


class Chat:
    def __init__(self):
        self.client, self.messages = OpenAI(), []

    def step(self):
        chance = random.Random(len(self.messages))
        news = " ".join(f"{chance.getrandbits(24):x}" for _ in range(30))
        self.messages.append({"role": "user", "content": news})
        answer = self.client.chat.completions.create(model="small", messages=self.messages)
        self.messages.append({"role": "assistant", "content": answer.choices[0].message.content})

    def snapshot(self):
        return self.messages[-1:]


def record_reel(path, calls):
    with tickreel.record(Chat, path) as run:
        for _ in range(calls):
            run.step()


def replay_reel(path, calls):
    report = tickreel.verify(path, programs=[Chat])
    if (report.verdict, report.ticks) != ("verified", calls):
        sys.exit(f"The benchmark's reel is {report.verdict}: {report.message}")


def use_cassette(path, calls, **options):
    with vcr.use_cassette(str(path), filter_headers=["authorization"], **options) as cassette:
        chat = Chat()
        for _ in range(calls):
            chat.step()
    if len(cassette) != calls:
        sys.exit(f"The cassette has {len(cassette)} calls.")


def least_time(sides, repeats):
    """Repeats alternate, and the quickest counts."""
    times = {name: [] for name in sides}
    for _ in range(repeats):
        for name, work in sides.items():
            start = time.process_time()
            work()
            times[name].append(time.process_time() - start)
    return {name: min(each) for name, each in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--calls", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    calls, half = options.calls, options.calls // 2
    with tempfile.TemporaryDirectory() as name:
        reels = {count: Path(name, f"{count}.reel") for count in (half, calls)}
        cassettes = {count: Path(name, f"{count}.yaml") for count in (half, calls)}
        with ModelServer(delay=0) as server:
            os.environ.update(server.variables)
            for count in (half, calls):
                record_reel(reels[count], count)
                use_cassette(cassettes[count], count)
        # By default, vcrpy does not look at a request's body, which makes it quicker.
        sides = {
            "Tickreel": lambda: replay_reel(reels[calls], calls),
            f"vcrpy {version('vcrpy')}": lambda: use_cassette(
                cassettes[calls], calls, record_mode="none"
            ),
        }
        times = least_time(sides, options.repeats)
        sizes = [[each.stat().st_size for each in files.values()] for files in (reels, cassettes)]

    print(f"{'':<16}{'ms a call':>10}{f'bytes, {half} calls':>20}{f'bytes, {calls} calls':>20}")
    for (side, seconds), (short, long) in zip(times.items(), sizes, strict=True):
        print(f"{side:<16}{seconds / calls * 1000:>10.1f}{short:>20,}{long:>20,}")
    ours, theirs = times.values()
    targets = [
        ("Time against vcrpy's", ours / theirs, 1),
        ("Growth for twice the calls", sizes[0][1] / sizes[0][0], TARGET_GROWTH),
    ]
    for what, figure, target in targets:
        print(f"{what}: {figure:.2f}, at most {target}: {'met' if figure <= target else 'MISSED'}")
    return 0 if all(figure <= target for _, figure, target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
