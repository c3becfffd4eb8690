"""`tickreel verify` on a folder of reels, with one worker and with two."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import standard

REELS, ROUNDS, TARGET = 24, 3, 1.7


def seconds_for(folder, workers):
    command = [sys.executable, "-m", "tickreel", "verify", folder, "--workers", str(workers)]
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder:
        for number in range(REELS):
            shutil.copy(standard.reel(1), Path(folder, f"{number}.reel"))
        rounds = [(seconds_for(folder, 1), seconds_for(folder, 2)) for _ in range(ROUNDS)]
    one, two = map(min, zip(*rounds, strict=True))
    print(f"{REELS} minutes of the standard room, a reel each")
    print(f"One worker takes {one:.1f} s, and two take {two:.1f} s")
    print(f"{one / two:.2f} times, at least {TARGET}: {'met' if one / two >= TARGET else 'MISSED'}")


if __name__ == "__main__":
    main()
