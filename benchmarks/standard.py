"""The standard reel: a room at 30 ticks a second with 8 bots, 4 characters, 200 objects and jobs.

`python benchmarks/standard.py MINUTES` records one into build/benchmarks.
"""

import sys
from pathlib import Path
from random import Random

from tickreel.room import Room
from tickreel.room.behavior.recipes import ASK_AND_SHOW
from tickreel.room.setup import record_room, set_up

SIDE, BOTS, TICKS_A_MINUTE = 48, 8, 1800


def world():
    chance = Random(1)
    rows = [["#", *chance.choices(".,T", [30, 4, 1], k=SIDE - 2), "#"] for _ in range(SIDE)]
    rows[0] = rows[-1] = ["#"] * SIDE
    cells = [[x, y] for x in range(3, SIDE - 2, 2) for y in range(3, SIDE - 2, 2)]
    chance.shuffle(cells)
    for x, y in cells:
        rows[y][x] = "."
    objects = {}
    for group in range(20):
        asking = {"kind": "async-response", "script": ASK_AND_SHOW, "jobs": ["echo"]}
        kinds = {
            "lantern": {"kind": "prop", "behavior": {"kind": "custom-response"}},
            "crystal": {"kind": "prop", "look": "crystal", "behavior": {"kind": "touch-glow"}},
            "lamp": {"kind": "prop", "look": "lamp", "behavior": {"kind": "sensor-response"}},
            "well": {"kind": "prop", "look": "well", "behavior": asking},
            "plate": {"kind": "plate", "notifies": [f"lamp{group}"]},
            "gate": {"kind": "gate", "opens_when": {"occupied": [f"plate{group}"]}},
            "door": {"kind": "door"},
            "gem": {"kind": "item"},
            "chest": {"kind": "chest"},
            "sign": {"kind": "speaker", "look": "sign", "lines": ["Keep off the flowers."]},
        }
        objects |= {f"{name}{group}": {**kind, "at": cells.pop()} for name, kind in kinds.items()}
    characters = {}
    for number, role in enumerate([{"combat": {}}, {"lines": ["Good evening."]}] * 2):
        home = cells.pop()
        characters[f"warden{number}"] = {"at": home, "patrol": [cells.pop(), home], **role}
    return {
        "format": 1,
        "name": "The standard room",
        "places": {"field": {"tiles": ["".join(row) for row in rows], "spawn": cells.pop()}},
        "jobs": {"echo": {}},
        "objects": objects,
        "characters": characters,
    }


def path_of(minutes):
    return Path(__file__).parents[1] / "build" / "benchmarks" / f"standard-{minutes}.reel"


def record(minutes):
    draft = path_of(minutes).with_suffix(".draft")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    record_room(draft, set_up(world(), Room), ticks=minutes * TICKS_A_MINUTE, bots=BOTS, seed=1)
    draft.replace(path_of(minutes))


def reel(minutes):
    """It is recorded once."""
    if not path_of(minutes).exists():
        record(minutes)
    return path_of(minutes)


if __name__ == "__main__":
    record(int(sys.argv[1]))
