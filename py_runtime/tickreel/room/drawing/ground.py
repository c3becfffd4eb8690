"""Paints a place from its terrain letters, by choosing sprites for each cell."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from tickreel.drawing.scene import Scene
from tickreel.drawing.sprites import Solid, Sprite
from tickreel.room.art import terrain
from tickreel.room.art.edges import NORTH, NORTHWEST, SOUTH, WEST, simplify
from tickreel.room.drawing import relief
from tickreel.room.world.format import LEDGE, WATER

_LETTERS = ".,:_=#HT~^O"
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
_VARIANTS = {"T": _TREES, "~": _PICTURES["~"], "#": _PICTURES["#"]}
_STEEP = {"^": relief.ledge, "O": relief.pit}
_MAP_WALL = 0.75  # low, since an imported map blocks ponds and fences with the same letter

# x, y, the letter, and the letters around it
_Cell = tuple[int, int, str, str]


def paint_ground(scene: Scene, rows: Sequence[str]) -> None:
    """Paints a tile for each letter, the first centred on (0, 0).

    `.` grass, `,` flowers, `:` gravel, `_` paving, `=` planks, `#` wall, `H` hedge, `T` tree,
    `~` water, `^` ledge and `O` pit. Any other letter stays empty.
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
    _paint(scene, [[_grass(letter, around) for _, _, letter, around in row] for row in cells])
    _paint_lowland(scene, cells, ":", terrain.gravel)
    # Rounded shores, painted shadows and flat trees make way for the solids of the world view.
    _paint_lowland(scene, cells, "~", terrain.water, map_only=True)
    _paint(scene, [[_surface(*cell) for cell in row] for row in cells])
    shadows = [[_shadow(letter, around) for _, _, letter, around in row] for row in cells]
    _paint(scene, shadows, map_only=True)
    groves = [[_grove(grid, x, y) for x in range(width + 1)] for y in range(len(rows) + 1)]
    _paint(scene, groves, -0.5, map_only=True)
    _paint_relief(scene, cells)


def raise_walls(scene: Scene, rows: Sequence[str], aspect: float) -> None:
    """Gives heights to a place that has pictures of its own."""
    heights = {"#": _MAP_WALL, "^": LEDGE, "~": WATER, "O": relief.PIT}
    if used := {key: each for key, each in heights.items() if any(key in row for row in rows)}:
        scene.tiles(rows, {}, size=(1, aspect), heights=used)


def _paint(
    scene: Scene, sprites: list[list[Sprite | None]], offset: float = 0, *, map_only: bool = False
) -> None:
    # Sprites are cached, so identity tells them apart, and sooner than equality does.
    legend = {id(sprite): sprite for row in sprites for sprite in row if sprite}
    if legend:
        scene.tiles(
            [map(id, row) for row in sprites], legend, x=offset, y=offset, map_only=map_only
        )


def _paint_lowland(
    scene: Scene,
    cells: list[list[_Cell]],
    letter: str,
    junction: Callable[[tuple[bool, ...]], Sprite],
    *,
    map_only: bool = False,
) -> None:
    sprites = [
        [junction(inside) if True in inside else None for inside in _junctions(above, below)]
        for above, below in pairwise(_spread(cells, letter))
    ]
    _paint(scene, sprites, -0.5, map_only=map_only)


def _junctions(above: tuple[bool, ...], below: tuple[bool, ...]) -> Iterator[tuple[bool, ...]]:
    return zip(above, above[1:], below, below[1:], strict=False)


def _paint_relief(scene: Scene, cells: list[list[_Cell]]) -> None:
    solids = [[_solid(*cell) for cell in row] for row in cells]
    if heights := {id(solid): solid for row in solids for solid in row if solid}:
        scene.tiles([map(id, row) for row in solids], {}, heights=heights)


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


def _surface(x: int, y: int, letter: str, around: str) -> Sprite | None:
    if letter in _STEEP:
        return _STEEP[letter](simplify(0xFF - _sides(around, letter + "#")))
    name = _pick(_PICTURES[letter], x, y) if letter in _PICTURES else ""
    if letter not in _JOINS:
        return terrain.plain(name) if name else None
    ends = simplify(0xFF - _sides(around, _JOINS[letter]))
    # Variety only where it shows, to keep the sprites few.
    varies = ends & SOUTH if letter == "#" else not ends
    return terrain.built(letter, name if varies else _PICTURES[letter][0], ends)


def _solid(x: int, y: int, letter: str, around: str) -> Solid | None:
    if letter not in relief.RAISED:
        return None
    if letter == "#" and "^" in around:
        return relief.rampart()
    return relief.solid(letter, _pick(_VARIANTS[letter], x, y) if letter in _VARIANTS else "")


def _shadow(letter: str, around: str) -> Sprite | None:
    if letter in "#H^O" or letter not in _LETTERS:
        return None
    casters = _sides(around, "#H^=_" if letter == "~" else "#H^") & (NORTH | WEST | NORTHWEST)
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
