"""What a program's `draw` paints on."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from tickreel.drawing.heatmaps import heatmap_of
from tickreel.drawing.joints import as_joints
from tickreel.drawing.parts import (
    DEFAULT_PLACE,
    Build,
    Figure,
    Look,
    Motion,
    Part,
    Role,
    ScenePlace,
    Shape,
    Span,
)
from tickreel.drawing.pixels import pixels_of
from tickreel.drawing.png import Pixels, png_of
from tickreel.drawing.sprites import Color, Solid, Sprite, Tile, as_css, as_solid, as_sprite
from tickreel.errors import UsageError

_SHAPES = get_args(Shape)
_MOTIONS = get_args(Motion)
# A picture takes time by its pixels, and the page's memory by its file, which is scarcer.
_COST_OF_A_FILE_BYTE = 10


class _Group(Struct, frozen=True):
    """The parts that a group painted, with the version that they belong to."""

    version: object
    parts: list[Part]


class Scene:
    """The whole picture of one tick: what `draw` leaves out is gone.

    x grows to the right and y downwards, in any unit. Later calls cover earlier ones; things
    stand above the backdrop and actors above things.
    """

    def __init__(self) -> None:
        self._parts = [Part()]
        self._place = DEFAULT_PLACE
        self._groups: dict[tuple[str, Hashable], _Group] = {}
        self._earlier_groups = self._groups
        self._picture_cost = 0
        self._wants_pictures = True

    def place(
        self,
        id: object,
        *,
        name: str | None = None,
        bounds: tuple[float, float, float, float] | None = None,
        background: Color | None = None,
    ) -> None:
        """Declares a place, and paints there from now on. `bounds` is left, top, right, bottom."""
        self._place = str(id)
        box = None
        if bounds is not None:
            left, top, right, bottom = bounds
            box = (float(left), float(top), float(right), float(bottom))
        shown = self._place if name is None else str(name)
        self._parts[-1].places[self._place] = ScenePlace(shown, box, as_css(background))

    def group(self, key: Hashable, version: object, paint: Callable[["Scene"], None]) -> None:
        """Calls `paint(scene)`, or reuses what it painted while `version` stays the same."""
        place = self._place
        group = self._earlier_groups.get((place, key))
        if group is None or group.version != version:
            outer, self._parts = self._parts, [Part()]
            paint(self)
            group = _Group(version, self._parts)
            self._parts, self._place = outer, place
        self._groups[place, key] = group
        last = self._parts[-1]
        is_used = last.figures or last.spans or last.backdrops or last.places or last.plots
        if not (is_used or last.lacks_pictures) and len(self._parts) > 1:
            self._parts[-1:-1] = group.parts  # groups in a row need no part between them
        else:
            self._parts += [*group.parts, Part()]

    def tiles(
        self,
        rows: Iterable[Iterable[Hashable]],
        legend: Mapping[Any, Color | Sprite | Tile],
        *,
        x: float = 0,
        y: float = 0,
        size: float | tuple[float, float] = 1,
        opacity: float = 1,
        heights: Mapping[Any, float | Solid] | None = None,
        map_only: bool = False,
    ) -> None:
        """A grid whose first tile is centred on (x, y). Cells not in `legend` stay empty.

        The world view raises or sinks the cells in `heights`, and leaves out what is `map_only`.
        """
        keys = dict.fromkeys([*legend, *(heights or ())])
        numbers = {key: number for number, key in enumerate(keys, start=1)}
        palette = [_fill(legend[key]) if key in legend else None for key in keys]
        solids = {numbers[key]: as_solid(each) for key, each in (heights or {}).items()}
        cells = [[numbers.get(cell, 0) for cell in row] for row in rows]
        width, height = _sides(size)
        grid = {"x": x, "y": y, "width": width, "height": height, "opacity": _opacity(opacity)}
        self._paint(
            "tiles", grid, palette=palette, rows=cells, solids=solids, map_only=bool(map_only)
        )

    def wall(
        self,
        x1: float,
        y1: float,
        x2: float,
        y2: float,
        *,
        color: Color | None = None,
        thickness: float = 0.1,
        height: float = 1,
    ) -> None:
        ends = {"x1": x1, "y1": y1, "x2": x2, "y2": y2}
        self._paint("wall", {**ends, "thickness": thickness, "height": height}, color=as_css(color))

    def rect(
        self,
        left: float,
        top: float,
        width: float,
        height: float,
        *,
        color: Color | None = None,
        radius: float = 0,
    ) -> None:
        box = {"left": left, "top": top, "width": width, "height": height}
        self._paint("rect", {**box, "radius": radius}, color=as_css(color))

    def image(
        self,
        image: Any,
        left: float,
        top: float,
        width: float,
        height: float,
        opacity: float = 1,
        rotation: float = 0,
    ) -> None:
        """A picture. `rotation` is in radians, clockwise about its centre.

        `image` is a file's bytes, a Sprite, an array of pixels or a pygame Surface. It may also be
        a function that returns one, and that is called only if the picture is wanted.
        """
        box = {"left": left, "top": top, "width": width, "height": height}
        numbers = {**box, "opacity": _opacity(opacity), "rotation": rotation}
        if not isinstance(image, bytes | Sprite) and self._leaves_picture_out():
            return
        image = image() if callable(image) else image
        is_file = isinstance(image, bytes | Sprite)
        sprite = as_sprite(image) if is_file else self._sprite_of(pixels_of(image))
        self._paint("image", numbers, sprite=sprite)

    def heatmap(
        self,
        array: Any,
        *,
        x: float = 0,
        y: float = 0,
        size: float | tuple[float, float] = 1,
        low: float | None = None,
        high: float | None = None,
        colors: Sequence[Color] | None = None,
        name: str | None = None,
        opacity: float = 1,
    ) -> None:
        """A grid of numbers, row by row, whose first cell is centred on (x, y). NaN stays empty.

        `colors` run from `low` to `high`, which are by default the least and the greatest cell.
        """
        if self._leaves_picture_out():
            return
        pixels, scale = heatmap_of(array, None if name is None else str(name), low, high, colors)
        across, down = _sides(size)
        corner = {"left": x - across / 2, "top": y - down / 2}
        box = {**corner, "width": across * pixels.width, "height": down * pixels.height}
        numbers = {**box, "opacity": _opacity(opacity), "rotation": 0}
        self._paint("image", numbers, sprite=self._sprite_of(pixels), scale=scale)

    def text(
        self, text: str, x: float, y: float, *, color: Color | None = None, size: float = 0.5
    ) -> None:
        """Lettering on the backdrop, centred on (x, y). It scales with the map."""
        self._paint("text", {"x": x, "y": y, "size": size}, text=str(text), color=as_css(color))

    def actor(
        self,
        id: object,
        x: float,
        y: float,
        *,
        name: str | None = None,
        place: object = None,
        shape: Shape = "circle",
        sprite: bytes | Sprite | None = None,
        color: Color | None = None,
        size: float | tuple[float, float] = 0.8,
        facing: float | None = None,
        height: float = 0,
        label: str | None = None,
        floor: float | None = 0,
        solid: float | Solid | None = None,
        light: Color | None = None,
        motion: Motion | None = None,
        joints: Mapping[str, Sequence[float]] | None = None,
    ) -> None:
        """Someone to list, follow and trail. `facing` is in radians, clockwise from the right.

        With a `motion`, the world view shows a little person who does that. `joints` bend the
        figure: each is an offset from its x, y and height.
        """
        build = None
        if not (floor == 0 and solid is None and light is None and motion is None):
            build = _build(solid, light, floor, motion, None)
        if joints is not None:
            build = replace(build or Build(), joints=as_joints(joints))
        shown = id if name is None else name
        look = self._look(place, shown, label, shape, color, sprite, size, build)
        self._add_figure("actor", id, look, x, y, facing, height)

    def thing(
        self,
        id: object,
        x: float,
        y: float,
        *,
        name: str | None = None,
        place: object = None,
        shape: Shape = "square",
        sprite: bytes | Sprite | None = None,
        color: Color | None = None,
        size: float | tuple[float, float] = 0.8,
        facing: float | None = None,
        height: float = 0,
        label: str | None = None,
        floor: float | None = 0,
        solid: float | Solid | None = None,
        light: Color | None = None,
        holder: object = None,
    ) -> None:
        """Anything else that moves, changes or can be selected. `holder` is an actor's id."""
        build = None
        if not (floor == 0 and solid is None and light is None and holder is None):
            build = _build(solid, light, floor, None, holder)
        look = self._look(place, name, label, shape, color, sprite, size, build)
        self._add_figure("thing", id, look, x, y, facing, height)

    def span(
        self, lane: str, state: object, *, actor: object = None, color: Color | None = None
    ) -> None:
        """Says what `lane` is doing now. Ticks with the same state join into one bar."""
        key = (str(lane), None if actor is None else str(actor))
        self._parts[-1].spans[key] = Span(str(state), as_css(color))

    def plot(self, name: str, value: float | None) -> None:
        """Says what the curve `name` shows now. None, or no call at all, leaves a gap."""
        try:
            number = math.nan if value is None else float(value)
        except (TypeError, ValueError, OverflowError):
            raise UsageError(
                f"The plot {name!r} takes one number, not a {type(value).__name__}; "
                "for a text, use scene.span()."
            ) from None
        self._parts[-1].plots[str(name)] = number

    def _leaves_picture_out(self) -> bool:
        self._parts[-1].lacks_pictures |= not self._wants_pictures
        return not self._wants_pictures

    def _sprite_of(self, pixels: Pixels) -> Sprite:
        file = png_of(pixels)
        self._picture_cost += len(pixels.data) + _COST_OF_A_FILE_BYTE * len(file)
        return Sprite(file)

    def _look(
        self,
        place: object,
        name: object,
        label: object,
        shape: Shape,
        color: Color | None,
        sprite: bytes | Sprite | None,
        size: float | tuple[float, float],
        build: Build | None,
    ) -> Look:
        if shape not in _SHAPES:
            raise UsageError(f"{shape!r} is not a shape; use one of {', '.join(_SHAPES)}.")
        width, depth = _sides(size)
        return Look(
            self._place if place is None else str(place),
            None if name is None else str(name),
            None if label is None else str(label),
            shape,
            as_css(color),
            None if sprite is None else as_sprite(sprite),
            float(width),
            float(depth),
            build,
        )

    def _add_figure(
        self,
        role: Role,
        id: object,
        look: Look,
        x: float,
        y: float,
        facing: float | None,
        height: float,
    ) -> None:
        angle = None if facing is None else float(facing)
        figure = Figure(id, look, float(x), float(y), angle, float(height))
        self._parts[-1].figures[role, str(id)] = figure

    def _paint(self, kind: str, numbers: dict[str, float], **others: object) -> None:
        stroke = {"kind": kind, **{key: float(value) for key, value in numbers.items()}, **others}
        self._parts[-1].backdrops.setdefault(self._place, []).append(stroke)


def paint(scene: Scene, draw: Callable[[Scene], object]) -> list[Part]:
    """Has a program draw one tick. A group that was skipped gives the very same parts again."""
    scene._parts, scene._place = [Part()], DEFAULT_PLACE
    scene._earlier_groups, scene._groups = scene._groups, {}
    draw(scene)
    return scene._parts


def limit_pictures(scene: Scene, budget: float) -> None:
    """Leaves pictures of pixels out from now on, if those so far have cost `budget` bytes."""
    scene._wants_pictures = scene._picture_cost < budget


def _build(
    solid: float | Solid | None,
    light: Color | None,
    floor: float | None,
    motion: Motion | None,
    holder: object,
) -> Build:
    if motion is not None and motion not in _MOTIONS:
        raise UsageError(f"{motion!r} is not a motion; use one of {', '.join(_MOTIONS)}.")
    return Build(
        None if solid is None else as_solid(solid),
        as_css(light),
        None if floor is None else float(floor),
        motion,
        None if holder is None else str(holder),
    )


def _fill(fill: Color | Sprite | Tile) -> str | Sprite | Tile | None:
    return fill if isinstance(fill, Sprite | Tile) else as_css(fill)


def _sides(size: float | tuple[float, float]) -> tuple[float, float]:
    return size if isinstance(size, tuple | list) else (size, size)


def _opacity(opacity: float) -> float:
    if not 0 <= opacity <= 1:
        raise UsageError(f"An opacity is from 0 to 1, not {opacity!r}.")
    return opacity
