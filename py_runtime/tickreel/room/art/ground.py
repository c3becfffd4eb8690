"""Paints a place from its terrain letters, by choosing sprites for each cell."""

from collections.abc import Callable, Sequence

from tickreel.room.art import terrain
from tickreel.room.art.edges import NORTH, NORTHWEST, WEST, simplify
from tickreel.sim.scene import Scene, Sprite

# For each terrain with an edge, the letters that it runs into without one.
_JOINS = {":": ":_= ", "~": "~=# ", "_": "_#= ", "=": "=# ", "#": "#", "H": "H"}
_GRASS = ("grass",) * 6 + ("grass/1", "grass/2", "grass/3", "grass/4")
_FLOORS = {
    ",": ("flowers/1", "flowers/2", "flowers/3", "flowers/4"),
    "_": ("paving/1", "paving/1", "paving/2", "paving/2", "paving/3"),
    "=": ("planks/1", "planks/2"),
    ".": _GRASS,
    **dict.fromkeys(":~#HT", ("grass",)),
}
_DETAILS = {
    ":": ("", "pebbles/1", "pebbles/2", "pebbles/3"),
    "~": ("", "", "", "ripples/1", "ripples/2", "ripples/1", "ripples/2", "lily"),
}
_TREES = ("leafy", "leafy", "leafy", "blossom")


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
        [(x, y, row[x + 1], _around(grid, x + 1, y + 1)) for x in range(width)]
        for y, row in enumerate(grid[1:-1])
    ]
    layer: Callable[[int, int, str, str], Sprite | None]
    for layer in (_floor, _surface, _detail, _shadow):
        _paint(scene, [[layer(*cell) for cell in row] for row in cells])
    groves = [[_grove(grid, x, y) for x in range(width + 1)] for y in range(len(rows) + 1)]
    _paint(scene, groves, offset=-0.5)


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


def _floor(x: int, y: int, letter: str, around: str) -> Sprite | None:
    if letter in "~HT" and "_" in around and not any(soft in around for soft in ".,:"):
        letter = "_"  # a pool or a tree in a paved court
    return terrain.plain(_pick(_FLOORS[letter], x, y)) if letter in _FLOORS else None


def _surface(x: int, y: int, letter: str, around: str) -> Sprite | None:
    if letter not in _JOINS:
        return None
    return terrain.surface(letter, simplify(255 - _sides(around, _JOINS[letter])))


def _detail(x: int, y: int, letter: str, around: str) -> Sprite | None:
    name = letter in _DETAILS and _pick(_DETAILS[letter], x, y)
    return terrain.plain(name) if name else None


def _shadow(x: int, y: int, letter: str, around: str) -> Sprite | None:
    if letter in "#H" or letter not in _FLOORS:
        return None
    casters = _sides(around, "#H=" if letter == "~" else "#H") & (NORTH | WEST | NORTHWEST)
    return terrain.shadow(casters) if casters else None


def _grove(grid: list[str], x: int, y: int) -> Sprite | None:
    if "T" not in grid[y][x : x + 2] + grid[y + 1][x : x + 2]:
        return None
    a, b, c, d = (
        _pick(_TREES, u, v) if grid[v][u] == "T" else "" for v in (y, y + 1) for u in (x, x + 1)
    )
    return terrain.grove((a, b, c, d))


def _sides(around: str, letters: str) -> int:
    return sum([1 << bit for bit, letter in enumerate(around) if letter in letters])


def _pick(choices: tuple[str, ...], x: int, y: int) -> str:
    """The same choice for the same cell, with no pattern that the eye finds."""
    mixed = (x * 374761393 + y * 668265263) & 0xFFFFFFFF
    mixed = ((mixed ^ mixed >> 13) * 1274126177) & 0xFFFFFFFF
    return choices[(mixed >> 16) % len(choices)]
