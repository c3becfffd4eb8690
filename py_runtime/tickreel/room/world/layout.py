"""A world, indexed so that no question of a tick takes longer in a larger one."""

import math
from collections import defaultdict
from collections.abc import Iterator

from tickreel.room.world.boxes import STEP, covered
from tickreel.room.world.format import (
    FLOORS,
    OPEN_GROUND,
    USUAL_LOOKS,
    WALL,
    Area,
    BodyObject,
    Cell,
    Character,
    Chest,
    Crate,
    Door,
    Gate,
    Item,
    Platform,
    Portal,
    Prop,
    Sensor,
    Speaker,
    StoredItem,
    WorldFile,
    WorldObject,
)
from tickreel.room.world.plans import BodyPlan, JointPlan, blueprint_plan
from tickreel.sim.authored import Invalid, nested, within

_BLOCK = 16  # areas are indexed by squares of this side


class World:
    """A checked world with its indexes, from `open_world`. `revision` is a hash of the file."""

    def __init__(self, file: WorldFile, revision: str) -> None:
        self.file = file
        self.revision = revision
        self.places = file.places
        self.objects = file.objects
        self.characters = file.characters
        self.entry = file.entry or next(iter(file.places))
        self.items: dict[str, Item | StoredItem] = {}
        self.obstacles: dict[tuple[str, int, int], str] = {}
        self.objects_in: dict[str, list[str]] = {place: [] for place in file.places}
        # What a view has to look at even while it has no state.
        self.fixtures_in: dict[str, list[str]] = defaultdict(list)
        self.gates_by_cause: dict[str, list[str]] = defaultdict(list)
        self.sensors_by_listener: dict[str, list[str]] = defaultdict(list)
        self.usable: dict[tuple[str, int, int], list[str]] = {}
        self._plates: dict[tuple[str, int, int], list[str]] = defaultdict(list)
        self._areas: dict[tuple[str, int, int], list[str]] = defaultdict(list)
        self.flat = {name for name, place in file.places.items() if _is_flat(place.tiles)}
        self.decks: set[tuple[str, int, int]] = set()
        self.plans: dict[str, BodyPlan] = {}
        self.blueprints: dict[str, BodyPlan] = {}
        self.joints: dict[str, JointPlan] = {}
        self.joints_by_body: dict[str, list[JointPlan]] = {}
        self.bodies_by_cause: dict[str, list[str]] = defaultdict(list)
        for name, each in file.objects.items():
            try:
                self._index(name, each)
            except Invalid as error:
                raise nested(error, f"objects.{name}") from None
        for name, given in file.blueprints.items():
            with within(f"blueprints.{name}"):
                self.blueprints[name] = blueprint_plan(name, given)

    def place_of(self, name: str) -> str:
        return (self.objects.get(name) or self.characters[name]).place or self.entry

    def has(self, name: str) -> bool:
        """Whether an object or a character has this id, which then no traveler may have."""
        return name in self.objects or name in self.characters

    def place_name(self, place: str) -> str:
        return self.places[place].name or place

    def aspect_of(self, place: str) -> float:
        """The rules know only square tiles. A map's own may be higher or lower than wide."""
        backdrop = self.places[place].backdrop
        return 1 if backdrop is None else backdrop.aspect

    def name_of(self, name: str) -> str:
        each = self.objects.get(name) or self.characters.get(name) or self.items[name]
        return each.name or name

    def keepsake_name(self, keepsake: str) -> str:
        """A traveler keeps one that the world no longer has."""
        each = self.file.keepsakes.get(keepsake)
        return (each and each.name) or keepsake

    def lines_of(self, name: str) -> list[str]:
        each = self.objects.get(name) or self.characters.get(name)
        return each.lines if isinstance(each, Speaker | Character) else []

    def look_of(self, name: str) -> str:
        each = self.objects.get(name) or self.items[name]
        return each.look or USUAL_LOOKS[type(each)]

    def is_ground(self, place: str, x: int, y: int) -> bool:
        rows = self.places[place].tiles
        return 0 <= y < len(rows) and 0 <= x < len(rows[y]) and rows[y][x] in OPEN_GROUND

    def floor(self, place: str, x: int, y: int) -> float:
        """Of the terrain alone."""
        rows = self.places[place].tiles
        if 0 <= y < len(rows) and 0 <= x < len(rows[y]):
            return FLOORS.get(rows[y][x], WALL)
        return WALL

    def plates_at(self, place: str, x: int, y: int) -> list[str]:
        return list(self._plates.get((place, x, y), ()))

    def areas_at(self, place: str, x: int, y: int) -> list[str]:
        nearby = self._areas.get((place, x // _BLOCK, y // _BLOCK), ())
        return [name for name in nearby if nearest_cell(self.objects[name], x, y) == (x, y)]

    def may_have_sensor(self, place: str, x: int, y: int) -> bool:
        return (place, x, y) in self._plates or (place, x // _BLOCK, y // _BLOCK) in self._areas

    def _index(self, name: str, each: WorldObject) -> None:
        place = self.place_of(name)
        self.objects_in.setdefault(place, []).append(name)
        if isinstance(each, BodyObject):
            self._index_body(name, each)
            return
        if isinstance(each, Door | Portal | Chest):
            self.fixtures_in[place].append(name)
        if not isinstance(each, Sensor):
            for cell in cells_of(each):
                self.usable.setdefault((place, *cell), []).append(name)
        if is_obstacle(each):
            for cell in cells_of(each):
                self.obstacles.setdefault((place, *cell), name)
        if isinstance(each, Item):
            self.items[name] = each
        elif isinstance(each, Chest):
            self.items.update(each.holds)
        elif isinstance(each, Gate) and each.opens_when is not None:
            for cause in (*each.opens_when.active, *each.opens_when.occupied):
                self.gates_by_cause[cause].append(name)
        elif isinstance(each, Sensor):
            self._index_sensor(name, place, each)

    def _index_body(self, name: str, body: BodyObject) -> None:
        self.plans[name] = BodyPlan(name, body)
        if isinstance(body, Platform):
            self.decks.update((self.place_of(name), *cell) for cell in cells_of(body))
        if not isinstance(body, Crate):
            for cause in (*body.runs_when.active, *body.runs_when.occupied):
                self.bodies_by_cause[cause].append(name)

    def _index_sensor(self, name: str, place: str, sensor: Sensor) -> None:
        for listener in dict.fromkeys(sensor.notifies):
            self.sensors_by_listener[listener].append(name)
        if isinstance(sensor, Area):
            for block in _blocks_of(sensor):
                self._areas[place, *block].append(name)
        else:
            for cell in cells_of(sensor):
                self._plates[place, *cell].append(name)


def as_title(name: str) -> str:
    """Names are written for the middle of a sentence, as in "the lantern"."""
    return name[:1].upper() + name[1:]


def is_obstacle(each: WorldObject) -> bool:
    """A door or gate is one only while it is closed."""
    return each.solid if isinstance(each, Prop) else isinstance(each, Door | Gate | Chest | Speaker)


def cells_of(each: WorldObject) -> Iterator[Cell]:
    (left, top), (width, height) = each.at, each.size
    return ((x, y) for y in range(top, top + height) for x in range(left, left + width))


def nearest_cell(each: WorldObject, x: int, y: int) -> Cell:
    (left, top), (width, height) = each.at, each.size
    return min(max(x, left), left + width - 1), min(max(y, top), top + height - 1)


def _is_flat(rows: list[str]) -> bool:
    return not any(letter in row for letter, floor in FLOORS.items() if floor for row in rows)


def _blocks_of(sensor: Area) -> Iterator[Cell]:
    (left, top), (width, height) = sensor.at, sensor.size
    for x in range(left // _BLOCK, (left + width - 1) // _BLOCK + 1):
        for y in range(top // _BLOCK, (top + height - 1) // _BLOCK + 1):
            yield x, y


def obstruction(world: World, place: str, plan: BodyPlan, at: Cell) -> str | None:
    """What is always in its way at the start or at a stop. Doors open, so they do not count."""
    start_x, start_y = plan.middle_at(at)
    stops = plan.course.stops if plan.course else [(0, 0, math.inf)]  # a crate may be on a ledge
    for number, (across, down, height) in enumerate(stops):
        x, y = start_x + across, start_y + down
        cells = [(a, b) for a in covered(x, plan.half[0]) for b in covered(y, plan.half[1])]
        for cell in cells:
            obstacle = world.obstacles.get((place, *cell))
            if obstacle and not (number and isinstance(world.objects[obstacle], Door | Gate)):
                return f"{obstacle!r} stands at {list(cell)}"
            if (floor := world.floor(place, *cell)) == WALL or floor > height + STEP:
                return f"there is a {'wall' if floor == WALL else 'ledge'} at {list(cell)}"
    return None
