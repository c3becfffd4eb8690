"""Verifying a folder of reels: with one worker and two, and what a short reel costs everywhere."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import standard
from distributed import LocalCluster

LONG_REELS, SHORT_REELS, ROUNDS = 24, 100, 3
GAME = """
class Game:
    def __init__(self):
        self.x = 0

    def step(self, tick):
        self.x += 1

    def snapshot(self):
        return self.x
"""
RECORD = """
import game, tickreel

with tickreel.record(game.Game, "one/0.reel") as run:
    for _ in range(20):
        run.step()
"""
VERIFY = ("-m", "tickreel", "verify")


def seconds_for(*arguments, cwd=None):
    """The best of several runs of Python."""
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], cwd=cwd, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def long_reels(folder):
    for number in range(LONG_REELS):
        shutil.copy(standard.reel(1), folder / f"{number}.reel")
    one, two = (seconds_for(*VERIFY, folder, "--workers", count) for count in "12")
    print(f"{LONG_REELS} minutes of the standard room, a reel each")
    print(f"One worker takes {one:.1f} s, and two take {two:.1f} s: {one / two:.2f} times as fast")


def short_reels(folder):
    """Gives the cost of each further reel, which leaves out the start of the command."""
    (folder / "game.py").write_text(GAME)
    (folder / "pytest.ini").write_text("[pytest]\ntickreel_programs = game.py")
    (folder / "one").mkdir()
    subprocess.run([sys.executable, "-c", RECORD], cwd=folder, check=True)
    shutil.copytree(folder / "one", folder / "many")
    for number in range(1, SHORT_REELS + 1):
        shutil.copy(folder / "one/0.reel", folder / f"many/{number}.reel")

    print("Each further reel of 20 ticks, with one worker")
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        verify = (*VERIFY, "{}", "--program", "game.py")
        for name, command in {
            "tickreel verify": verify,
            "pytest": ("-m", "pytest", "-o", "tickreel_reels={}"),
            "Dask": (*verify, "--scheduler", cluster.scheduler_address),
        }.items():
            one, many = (
                seconds_for(*(each.format(reels) for each in command), cwd=folder)
                for reels in ("one", "many")
            )
            print(f"{name:16}{(many - one) / SHORT_REELS * 1000:6.0f} ms")


def main():
    for measure in (short_reels, long_reels):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder))


if __name__ == "__main__":
    main()
