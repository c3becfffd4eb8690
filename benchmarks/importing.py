"""What importing a Tiled map costs for each of its tiles, at two sizes, beside pytmx loading it."""

import base64
import sys
import tempfile
import time
import zlib
from array import array
from pathlib import Path
from random import Random

import pytmx

from tickreel.room.importer import import_maps

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from maps import sheet

SIDES, ROUNDS, SLACK = (250, 500, 1000), 3, 1.25
MAP = """<map version="1.10" orientation="orthogonal" width="{side}" height="{side}"
tilewidth="8" tileheight="8">
<tileset firstgid="1" name="sheet" tilewidth="8" tileheight="8" tilecount="4" columns="4">
<image source="sheet.png" width="32" height="8"/></tileset>{layers}</map>"""
LAYER = """<layer name="{name}" width="{side}" height="{side}">
<data encoding="base64" compression="zlib">{data}</data></layer>"""


def write_map(folder, side):
    random, layers = Random(side), ""
    for name, gids in {"ground": [1, 4], "plants": [0, 0, 0, 3], "walls": [0] * 9 + [2]}.items():
        cells = array("I", random.choices(gids, k=side * side))
        data = base64.b64encode(zlib.compress(cells)).decode()
        layers += LAYER.format(name=name, side=side, data=data)
    (folder / "sheet.png").write_bytes(sheet())
    (folder / "map.tmx").write_text(MAP.format(side=side, layers=layers))
    return folder / "map.tmx"


def least_seconds(work, argument):
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        work(argument)
        times.append(time.process_time() - start)
    return min(times)


def main():
    print(f"\nA map of three layers, the least of {ROUNDS} runs each")
    print(f"{'Side':>6}{'Import, s':>12}{'µs a tile':>12}{'pytmx loads, s':>18}")
    costs = []
    for side in SIDES:
        with tempfile.TemporaryDirectory() as folder:
            path = write_map(Path(folder), side)
            ours, theirs = (
                least_seconds(import_maps, [path]),
                least_seconds(pytmx.TiledMap, str(path)),
            )
        costs.append(ours / side**2 * 1e6)
        print(f"{side:6,}{ours:12.2f}{costs[-1]:12.2f}{theirs:18.2f}")
    outcome = "Met" if costs[-1] <= SLACK * costs[0] else "MISSED"
    print(f"Target: time in proportion to the tiles, within {SLACK} times. {outcome}.")


if __name__ == "__main__":
    main()
