"""What a tick of the standard room costs to verify, by each edition of the rules.

Run `python benchmarks/room_ticks.py`. It exits with 1 if the target is missed.
"""

import sys
import tempfile
import time
from pathlib import Path

from standard import BOTS, TICKS_A_MINUTE, world

import tickreel
from tickreel.room import Room
from tickreel.room.editions import EDITIONS
from tickreel.room.setup import record_room, set_up

TICKS, ROUNDS = 3 * TICKS_A_MINUTE, 4
TARGET = 200e-6  # which leaves the page, whose Python is slower, above 60 times real time


def recorded(folder, edition):
    path, setup = Path(folder, f"{edition}.reel"), set_up(world(), Room)
    setup = setup._replace(config=setup.config | {"rules": edition})
    record_room(path, setup, ticks=TICKS, bots=BOTS, seed=1)
    return path


def seconds_a_tick(path):
    start = time.process_time()
    report = tickreel.verify(path, programs=[Room])
    assert report.verdict == "verified", report.message
    return (time.process_time() - start) / TICKS


def main():
    editions = [rules.edition for rules in EDITIONS]
    with tempfile.TemporaryDirectory() as folder:
        paths = [recorded(folder, edition) for edition in editions]
        rounds = [list(map(seconds_a_tick, paths)) for _ in range(ROUNDS)]
    least = [min(times) for times in zip(*rounds, strict=True)]
    print(f"\nVerifying a tick of the standard room, the least of {ROUNDS} runs each, in turn")
    for edition, seconds in zip(editions, least, strict=True):
        pace = 60 / TICKS_A_MINUTE / seconds
        print(f"Edition {edition} {seconds * 1e6:8.1f} µs {pace:6.0f} times real time")
    is_met = least[-1] <= TARGET
    print(f"Target: at most {TARGET * 1e6:.0f} µs by the newest. {'Met' if is_met else 'MISSED'}.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
