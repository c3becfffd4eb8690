"""What a chunk of film holds. The studio's TypeScript types are generated from these."""

from typing import NamedTuple

from msgspec import Struct

from tickreel.drawing.parts import Motion, Role, Shape
from tickreel.drawing.sprites import Form
from tickreel.messages import Message
from tickreel.reel.reader import ReelFile

# A pose is six doubles in the chunk's bytes: tick, look, x, y, facing (NaN for none) and height.
POSE_SIZE = 6
ABSENT = -1

_CHUNK_TICKS = range(100, 2001)
_DEFAULT_CHUNK_TICKS = 450
# A state this large mostly holds a field, whose pictures would make a chunk of a hundred megabytes.
_LARGE_STATE_BYTES = 512 * 1024
_SHORT_CHUNK_TICKS = 90


class SpriteRef(Struct, omit_defaults=True):
    """A part of an image that the page has by its name."""

    image: str
    area: tuple[int, int, int, int] | None
    flip_x: bool = False
    flip_y: bool = False
    transpose: bool = False
    transparent: str | None = None


class Fill(Struct, omit_defaults=True):
    """What a cell shows. `box` is left, top, width and height, if that is not the cell itself."""

    color: str | None = None
    sprite: SpriteRef | None = None
    box: tuple[float, float, float, float] | None = None


class FilmSolid(Struct, omit_defaults=True):
    """A cell's or figure's shape in the world view."""

    height: float
    form: Form
    top: Fill | None = None
    side: Fill | None = None


class Stroke(Struct, tag_field="kind", tag=str.lower):
    """One thing that is painted on a backdrop."""


class Tiles(Stroke, omit_defaults=True):
    """A grid of cells.

    `grid` names the cells, row by row, as unsigned integers of 1, 2 or 4 bytes each. A cell is 0 if
    empty, and otherwise counts into the palette from 1. `solids` has the cells that the world view
    raises or sinks, by that number.
    """

    x: float
    y: float
    width: float
    height: float
    opacity: float
    palette: list[Fill]
    columns: int
    rows: int
    grid: str
    solids: list[tuple[int, FilmSolid]] = []
    map_only: bool = False


class Wall(Stroke):
    """A line with a thickness and a height."""

    x1: float
    y1: float
    x2: float
    y2: float
    thickness: float
    height: float
    color: str | None


class FilmBox(Stroke):
    """A stroke that covers a rectangle."""

    left: float
    top: float
    width: float
    height: float


class Rect(FilmBox):
    radius: float
    color: str | None


class FilmScale(Struct):
    """What a heatmap's colours mean. They are spread evenly from `low` to `high`."""

    name: str | None
    low: float
    high: float
    colors: list[str]


class FilmImage(FilmBox, tag="image", omit_defaults=True):
    """A picture. That of a heatmap has a `scale`."""

    sprite: SpriteRef
    opacity: float
    rotation: float
    scale: FilmScale | None = None


class Text(Stroke):
    x: float
    y: float
    size: float
    text: str
    color: str | None


AnyStroke = Tiles | Wall | Rect | FilmImage | Text


class FilmBuild(Struct, omit_defaults=True):
    """What a figure says about the third dimension.

    `floor` is the height at which its shadow falls on the map, if it has one. `joints` are in the
    order of `JOINTS`.
    """

    floor: float | None
    solid: FilmSolid | None = None
    light: str | None = None
    motion: Motion | None = None
    holder: str | None = None
    joints: list[tuple[float, float, float]] | None = None


class FilmLook(Struct, omit_defaults=True):
    """All that a figure shows apart from where it stands.

    A figure of the automatic map has a `kind`. The page knows the whole run, so it gives each kind
    without a colour one, and fits a figure whose width is 0 to its place.
    """

    place: str
    name: str | None
    label: str | None
    shape: Shape
    color: str | None
    sprite: SpriteRef | None
    width: float
    depth: float
    build: FilmBuild | None = None
    kind: str | None = None


class Track(Struct):
    """A figure's poses are `count` rows from `start`. Each holds until the next."""

    role: Role
    id: str
    start: int
    count: int


class DrawOrder(Struct):
    """The order of drawing from `tick` on, as groups, each of which is a list of tracks."""

    tick: int
    groups: list[int]


class FilmPlace(Struct):
    """One place with its backdrop's layers."""

    id: str
    name: str
    bounds: tuple[float, ...] | None
    background: str | None
    layers: list[str]


class Stage(Struct):
    """The places as they are from one tick on."""

    tick: int
    places: list[FilmPlace]


class SpanBar(Struct):
    """One bar in a lane of the timeline."""

    lane: str
    actor: str | None
    state: str
    color: str | None
    first: int
    last: int


class FilmPlot(Struct):
    """A plotted number. Each value holds from its tick to the next, and None is a gap."""

    name: str
    ticks: list[int]
    values: list[float | None]


class FilmEpisode(Struct):
    """The last tick of an episode, and its figures. One that is not finite is None."""

    last: int
    numbers: dict[str, float | None]


class Moment(Struct):
    """A mark or note on the timeline."""

    tick: int
    kind: str
    text: str
    actor: str | None


class DrawProblem(Struct):
    """The first error that `draw` raised in a chunk. It has a `note` if it lacked a module."""

    tick: int
    traceback: str
    note: str | None = None


class Waypoint(Struct):
    """A checkpoint that the reel lacks. The page hands it back, unread, to seek from."""

    tick: int
    packed: bytes


class Chunk(Message):
    """A self-contained stretch of film.

    Ticks `first` to `last`. Unless it is `complete`, a longer one will replace it. `assets` names
    every layer, image and grid that it uses. Only those that the chunk before it did not use come
    with it; an image or a grid is an offset and a length in the chunk's bytes. One that
    `lacks_pictures` only serves the timeline, and the page asks for it again to show it. Unless it
    `is_drawn`, it also lacks spans and plots.

    A replay other than the verifier's gives the ticks at which it stopped matching the reel, as
    `mismatches`. If the verifier matched at one of them, this is not the film of the verified run.
    """

    index: int
    first: int
    last: int
    complete: bool
    poses: int
    looks: list[FilmLook]
    tracks: list[Track]
    groups: list[list[int]]
    orders: list[DrawOrder]
    stages: list[Stage]
    spans: list[SpanBar]
    plots: list[FilmPlot]
    marks: list[Moment]
    episodes: list[FilmEpisode]
    problem: DrawProblem | None
    assets: list[str]
    layers: dict[str, list[AnyStroke]]
    images: dict[str, tuple[int, int]]
    grids: dict[str, tuple[int, int]]
    waypoints: list[Waypoint]
    lacks_pictures: bool
    is_drawn: bool
    mismatches: list[int]


class ChunkLayout(NamedTuple):
    """The division of a reel's ticks into chunks. Each ends on a checkpoint, if that fits."""

    first_tick: int
    size: int

    @classmethod
    def of(cls, reel: ReelFile) -> "ChunkLayout":
        is_large = len(reel.baseline.state or b"") > _LARGE_STATE_BYTES
        if is_large and reel.header.digests != "changes":
            return cls(reel.baseline.tick, _SHORT_CHUNK_TICKS)
        spacing = reel.header.checkpoint_every
        return cls(reel.baseline.tick, spacing if spacing in _CHUNK_TICKS else _DEFAULT_CHUNK_TICKS)

    def index_of(self, tick: int) -> int:
        return max(0, (tick - 1) // self.size - self.first_tick // self.size)

    def last_of(self, index: int) -> int:
        return (self.first_tick // self.size + index + 1) * self.size

    def first_of(self, index: int) -> int:
        return self.last_of(index - 1) + 1 if index else self.first_tick
