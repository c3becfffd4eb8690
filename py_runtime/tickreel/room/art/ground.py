"""Paints a place from its terrain letters, by choosing sprites for each cell."""

from collections.abc import Sequence
from functools import lru_cache

from tickreel.room.art import terrain
from tickreel.room.art.edges import NORTH, NORTHWEST, SOUTH, WEST, simplify
from tickreel.sim.scene import Scene
from tickreel.sim.sprites import Sprite

_LETTERS = ".,:_=#HT~"
# What is built, and the letters that it runs into without an edge.
_JOINS = {"_": "_#", "=": "=#", "#": "#", "H": "H"}
# A picture that is listed twice shows twice as often.
_PICTURES = {
    ".": ("",) * 4 + ("grass/1", "grass/2", "grass/3", "grass/4"),
    ",": ("flowers/1", "flowers/2", "flowers/3", "flowers/4"),
    ":": ("", "pebbles/1", "pebbles/2", "pebbles/3"),
    "~": ("",) * 6 + ("ripples/1", "ripples/2") * 2 + ("lily",),
    "_": ("paving/1", "paving/2") * 4 + ("paving/3",),
    "=": ("planks/1", "planks/2"),
    "#": ("wall/1", "wall/2") * 3 + ("wall/ivy",),
    "H": ("hedge",),
}
_TREES = ("leafy", "leafy", "leafy", "blossom")

# x, y, the letter, and the letters around it
_Cell = tuple[int, int, str, str]


def paint_ground(scene: Scene, rows: Sequence[str]) -> None:
    """Paints a tile for each letter, the first centred on (0, 0).

    `.` grass, `,` flowers, `:` gravel, `_` paving, `=` planks, `#` wall, `H` hedge, `T` tree and
    `~` water. Any other letter stays empty.
    """
    width = max(map(len, rows), default=0)
    if not width:
        return
    # A margin gives every cell eight neighbours.
    grid = [f" {row:{width}} " for row in ("", *rows, "")]
    cells = [
        [(x, y, grid[y][x], _around(grid, x, y)) for x in range(1, width + 1)]
        for y in range(1, len(rows) + 1)
    ]
    junctions = [[(x, y) for x in range(width + 1)] for y in range(len(rows) + 1)]
    water, gravel = _spread(cells, "~"), _spread(cells, ":")

    _paint(scene, [[_grass(letter, around) for _, _, letter, around in row] for row in cells])
    _paint(scene, [[_lowland(water, gravel, *at) for at in row] for row in junctions], -0.5)
    _paint(scene, [[_surface(*cell) for cell in row] for row in cells])
    _paint(scene, [[_shadow(letter, around) for _, _, letter, around in row] for row in cells])
    _paint(scene, [[_grove(grid, *at) for at in row] for row in junctions], -0.5)


def _paint(scene: Scene, sprites: list[list[Sprite | None]], offset: float = 0) -> None:
    # Sprites are cached, so identity tells them apart, and sooner than equality does.
    legend = {id(sprite): sprite for row in sprites for sprite in row if sprite}
    if legend:
        scene.tiles([map(id, row) for row in sprites], legend, x=offset, y=offset)


def _around(grid: list[str], x: int, y: int) -> str:
    """The neighbours, in the order of the bits that name the sides."""
    above, row, below = grid[y - 1], grid[y], grid[y + 1]
    sides = above[x] + below[x] + row[x - 1] + row[x + 1]
    return sides + above[x - 1 : x + 2 : 2] + below[x - 1 : x + 2 : 2]


def _spread(cells: list[list[_Cell]], lowland: str) -> list[tuple[bool, ...]]:
    """Where water or gravel lies. It runs on beneath what is built, so that no gap shows there."""
    rows = [
        [
            letter == lowland or (letter in "_=#" and lowland in around)
            for _, _, letter, around in row
        ]
        for row in cells
    ]
    margin = [False] * len(rows[0])
    return [(False, *row, False) for row in (margin, *rows, margin)]


def _grass(letter: str, around: str) -> Sprite | None:
    is_outer_hedge = letter == "H" and " " in around  # grass would show as a fringe outside it
    return terrain.plain("grass") if letter in _LETTERS and not is_outer_hedge else None


def _lowland(
    water: list[tuple[bool, ...]], gravel: list[tuple[bool, ...]], x: int, y: int
) -> Sprite | None:
    wet = water[y][x : x + 2] + water[y + 1][x : x + 2]
    dry = gravel[y][x : x + 2] + gravel[y + 1][x : x + 2]
    return terrain.lowland(wet, dry) if True in wet or True in dry else None


def _surface(x: int, y: int, letter: str, around: str) -> Sprite | None:
    name = _pick(_PICTURES[letter], x, y) if letter in _PICTURES else ""
    if letter not in _JOINS:
        return terrain.plain(name) if name else None
    ends = simplify(0xFF - _sides(around, _JOINS[letter]))
    # Variety only where it shows, to keep the sprites few.
    varies = ends & SOUTH if letter == "#" else not ends
    return terrain.built(letter, name if varies else _PICTURES[letter][0], ends)


def _shadow(letter: str, around: str) -> Sprite | None:
    if letter in "#H" or letter not in _LETTERS:
        return None
    casters = _sides(around, "#H=_" if letter == "~" else "#H") & (NORTH | WEST | NORTHWEST)
    return terrain.shadow(casters) if casters else None


def _grove(grid: list[str], x: int, y: int) -> Sprite | None:
    if "T" not in grid[y][x : x + 2] + grid[y + 1][x : x + 2]:
        return None
    a, b, c, d = (
        _pick(_TREES, u, v) if grid[v][u] == "T" else "" for v in (y, y + 1) for u in (x, x + 1)
    )
    return terrain.grove((a, b, c, d))


@lru_cache(maxsize=1024)
def _sides(around: str, letters: str) -> int:
    return sum([1 << bit for bit, letter in enumerate(around) if letter in letters])


def _pick(choices: tuple[str, ...], x: int, y: int) -> str:
    """The same choice for the same cell, with no pattern that the eye finds."""
    mixed = (x * 374761393 + y * 668265263) & 0xFFFFFFFF
    mixed = ((mixed ^ mixed >> 13) * 1274126177) & 0xFFFFFFFF
    return choices[(mixed >> 16) % len(choices)]
