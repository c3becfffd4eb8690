"""What a recorded tick costs among 2,000 idle objects, beside one among 200."""

import tempfile
import time
from pathlib import Path

import tickreel
from tickreel.room import Room

COUNTS, TICKS, ROUNDS, TARGET = (200, 2000), 3000, 9, 1.2
SIDE, WALKERS = 80, 8


def world_of(count):
    """Scripted lamps, plates with their listeners, gates and items, below an open field."""
    objects = {}
    for number in range(0, count, 5):
        y, x = divmod(number, SIDE)
        kinds = [
            {"kind": "prop", "behavior": {"kind": "custom-response"}},
            {"kind": "prop", "behavior": {"kind": "sensor-response"}},
            {"kind": "plate", "notifies": [f"o{number + 1}"]},
            {"kind": "gate", "opens_when": {"occupied": [f"o{number + 2}"]}},
            {"kind": "item"},
        ]
        for offset, kind in enumerate(kinds):
            objects[f"o{number + offset}"] = {**kind, "at": [x + offset, 20 + y]}
    return {
        "format": 1,
        "places": {"field": {"tiles": ["." * SIDE] * SIDE, "spawn": [40, 8]}},
        "objects": objects,
    }


def inputs_at(tick):
    """Travelers pace to and fro beside the objects, without touching any."""
    if tick % 30:
        return []
    dx = 1 if tick % 60 else -1
    return [{"kind": "move", "traveler": f"t{n}", "dx": dx, "dy": 0} for n in range(WALKERS)]


def seconds_a_tick(config, path):
    with tickreel.record(Room, path, config=config, checkpoint_every=10**6, replace=True) as run:
        run.step([{"kind": "join", "traveler": f"t{number}"} for number in range(WALKERS)])
        start = time.process_time()
        for tick in range(TICKS):
            run.step(inputs_at(tick))
        return (time.process_time() - start) / TICKS


def main():
    configs = [Room.config(world_of(count)) for count in COUNTS]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "field.reel")
        rounds = [[seconds_a_tick(config, path) for config in configs] for _ in range(ROUNDS)]
    least = [min(times) for times in zip(*rounds, strict=True)]
    print(f"\nA recorded tick with {WALKERS} walkers, the least of {ROUNDS} runs each, in turn")
    for count, seconds in zip(COUNTS, least, strict=True):
        print(f"{count:6,} idle objects {seconds * 1e6:8.1f} µs {seconds / least[0]:6.2f}")
    print(
        f"Target: at most {TARGET} times. {'Met' if least[1] <= TARGET * least[0] else 'MISSED'}."
    )


if __name__ == "__main__":
    main()
