"""The world file."""

from typing import Annotated, Literal

from msgspec import Meta

from tickreel.behavior.profiles import Authored, JobContract, Package, Profile
from tickreel.tiled.backdrop import Backdrop, Piece

MAX_FILE_BYTES = 32 * 2**20
MAX_SIDE = 4096
MAX_PLACES = 256
MAX_PAINTED_TILES = 2**20  # in the room's own art, which takes some time for each
MAX_OBJECTS = 20_000
MAX_JOBS = 64
MAX_PACKAGES = 1024
MAX_CHARACTERS = 256
MAX_OBJECT_SIDE = 8  # for all but areas
NO_LOOK = "none"

OPEN_GROUND = ".,:_="
SOLID_GROUND = "#HT~ "
LOW_GROUND = "~"  # solid, but one can see across it

Cell = tuple[int, int]
Name = Annotated[str, Meta(min_length=1, max_length=80)]
Line = Annotated[str, Meta(min_length=1, max_length=500)]
Side = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
Ids = Annotated[list[str], Meta(max_length=64)]
Points = Annotated[int, Meta(ge=0, le=1_000_000)]
Seconds = Annotated[float, Meta(ge=0, le=86_400)]
Tiles = Annotated[float, Meta(ge=0, le=32)]


class Requirements(Authored, frozen=True, kw_only=True):
    """All must hold: these objects show their active finish, these sensors have somebody on them,
    and the traveler has these items and keepsakes."""

    active: Ids = []
    occupied: Ids = []
    carrying: Ids = []
    keepsakes: Ids = []


NOTHING = Requirements()


class Finishes(Authored, frozen=True, kw_only=True):
    active: str = "amber"
    inactive: str = "plain"


class Place(Authored, frozen=True, kw_only=True):
    name: Name | None = None
    tiles: Annotated[list[str], Meta(min_length=1, max_length=MAX_SIDE)]
    spawn: Cell
    return_requires: Requirements = NOTHING
    backdrop: Backdrop | None = None


class _Object(Authored, frozen=True, kw_only=True, tag_field="kind"):
    """`at` is its top left tile. Without a place, it stands in the entry."""

    name: Name | None = None
    place: str | None = None
    at: Cell
    size: tuple[Side, Side] = (1, 1)
    look: str | None = None
    art: Piece | None = None
    finishes: Finishes = Finishes()


class Prop(_Object, frozen=True, kw_only=True, tag="prop"):
    solid: bool = True
    behavior: Profile | None = None


class Door(_Object, frozen=True, kw_only=True, tag="door"):
    open: bool = False
    requires: Requirements = NOTHING


class Gate(_Object, frozen=True, kw_only=True, tag="gate"):
    """With null for `opens_when`, it stays shut."""

    opens_when: Requirements | None


class Item(_Object, frozen=True, kw_only=True, tag="item"):
    requires: Requirements = NOTHING


class StoredItem(Authored, frozen=True, kw_only=True):
    name: Name | None = None
    look: str | None = None


class Chest(_Object, frozen=True, kw_only=True, tag="chest"):
    """A claimable chest belongs to whoever puts something in, until it is empty again."""

    capacity: Annotated[int, Meta(ge=1, le=64)] = 8
    owner: str | None = None
    claimable: bool = False
    holds: dict[str, StoredItem] = {}


class Plate(_Object, frozen=True, kw_only=True, tag="plate"):
    notifies: Ids = []


class Area(_Object, frozen=True, kw_only=True, tag="area"):
    notifies: Ids = []


class Destination(Authored, frozen=True, kw_only=True):
    place: str
    at: Cell | None = None


class Portal(_Object, frozen=True, kw_only=True, tag="portal"):
    to: Destination
    requires: Requirements = NOTHING


class Speaker(_Object, frozen=True, kw_only=True, tag="speaker"):
    lines: Annotated[list[Line], Meta(min_length=1, max_length=64)]
    requires: Requirements = NOTHING


Sensor = Plate | Area
WorldObject = Prop | Door | Gate | Item | Chest | Plate | Area | Portal | Speaker

USUAL_LOOKS = {
    Prop: "lantern",
    Door: "door",
    Gate: "gate",
    Item: "gem",
    StoredItem: "gem",
    Chest: "chest",
    Plate: "plate",
    Area: "plate",
    Portal: "portal",
    Speaker: "keeper",
}


class Combat(Authored, frozen=True, kw_only=True):
    """It pursues whom it sees or who has hit it, as far as `leash` from where it started."""

    health: Annotated[int, Meta(ge=1, le=1_000_000)] = 100
    damage: Points = 25
    sight: Tiles = 5
    leash: Tiles = 12
    windup: Seconds = 0.6
    recovery: Seconds = 1
    respawn: Seconds | None = 30


class Character(Authored, frozen=True, kw_only=True):
    """Its keepsake goes to all who defeat it, or without `combat` to whoever hears it out."""

    name: Name | None = None
    place: str | None = None
    at: Cell
    look: str | None = None
    finish: str = "azure"
    speed: Annotated[float, Meta(gt=0, le=8)] = 2
    patrol: Annotated[list[Cell], Meta(max_length=64)] = []
    pause: Seconds = 1
    lines: Annotated[list[Line], Meta(max_length=64)] = []
    combat: Combat | None = None
    keepsake: str | None = None


class Keepsake(Authored, frozen=True, kw_only=True):
    name: Name | None = None


class Ability(Authored, frozen=True, kw_only=True):
    """After `channel` seconds, it hits each fighting character in range that no wall hides."""

    name: Name = "a pulse of light"
    cost: Annotated[int, Meta(ge=0, le=100)] = 25
    channel: Seconds = 0.8
    cooldown: Seconds = 1.5
    damage: Points = 20
    range: Tiles = 3


class WorldFile(Authored, frozen=True, kw_only=True):
    """With one place, `entry` may be left out. An edit may take `retired` items from anybody."""

    format: Literal[1]
    name: Name = "World"
    entry: str | None = None
    places: Annotated[dict[str, Place], Meta(min_length=1, max_length=MAX_PLACES)]
    objects: Annotated[dict[str, WorldObject], Meta(max_length=MAX_OBJECTS)] = {}
    characters: Annotated[dict[str, Character], Meta(max_length=MAX_CHARACTERS)] = {}
    keepsakes: Annotated[dict[str, Keepsake], Meta(max_length=MAX_CHARACTERS)] = {}
    ability: Ability = Ability()
    retired: Annotated[list[str], Meta(max_length=MAX_OBJECTS)] = []
    jobs: Annotated[dict[str, JobContract], Meta(max_length=MAX_JOBS)] = {}
    packages: Annotated[dict[str, Package], Meta(max_length=MAX_PACKAGES)] = {}
    systems: Ids = []
    images: dict[str, bytes] = {}
