"""All that changes in a room, and the questions that its rules ask of it."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from tickreel.room.behavior.hooks import Behavior
from tickreel.room.behavior.runtime import Behaviors
from tickreel.room.behavior.store import RowTable, Store
from tickreel.room.behavior.tables import BehaviorTables
from tickreel.room.editions import Rules
from tickreel.room.state.archive import ArchiveTables
from tickreel.room.state.bodies import BodyTable, Located
from tickreel.room.state.ragdolls import Ragdoll
from tickreel.room.state.routines import RoutineTables
from tickreel.room.world.format import WALL, Chest, Door, Gate, Requirements
from tickreel.room.world.layout import World


class Declined(Exception):
    """The reason that an action does not happen. Rules raise it before they change anything."""


class Stance(Located):
    """The position of one who walks. `heading` is where they walk or last walked."""

    heading: list[float]
    walking: bool
    ragdoll: NotRequired[Ragdoll]


class Pose(Stance):
    """A traveler's stance. `on` has the sensors that have noticed them.

    One who has left while riding has an `offset` from the middle of that body.
    """

    on: list[str]
    sitting: NotRequired[bool]
    offset: NotRequired[list[float]]


class CharacterState(Stance):
    """A character's row. `route` leads toward `goal`, and `stuck` counts down to a new search."""

    route: list[list[int]]
    goal: list[int] | None
    stuck: float
    health: int
    attackers: list[str]


class Vitals(TypedDict):
    """A traveler's resources. `channel` and `cooldown` are the seconds that are left of them."""

    health: int
    energy: float
    channel: float | None
    cooldown: float


class Traveler(TypedDict):
    """A traveler's lasting row. `seq` is their last action's; `heard` counts lines by speaker."""

    name: str
    number: int
    seq: int
    satchel: list[str]
    equipped: str | None
    heard: dict[str, int]
    keepsakes: list[str]
    talked_to: NotRequired[str]
    left_at: NotRequired[Pose]


class TravelerRecord(TypedDict):
    """An absent traveler's rows, as a host keeps them outside the state."""

    traveler: Traveler
    vitals: Vitals


class ObjectState(TypedDict, total=False):
    """An object's row, with only what differs from the world file."""

    open: bool
    taken: bool
    holds: list[str]
    owner: str | None
    occupants: list[str]


class RoomState:
    """The room's tables. `poses` has who is here; `unsettled` objects are checked on each tick."""

    def __init__(
        self, world: World, rules: Rules, bound: Mapping[str, Behavior], salt: int
    ) -> None:
        self.world = world
        self.rules = rules
        self.store = store = Store()
        self.poses: RowTable[Pose] = store.table("poses")
        self.travelers: RowTable[Traveler] = store.table("travelers")
        self.vitals: RowTable[Vitals] = store.table("vitals")
        self.archive = ArchiveTables(store if rules.archives_travelers else Store())
        self.characters: RowTable[CharacterState] = store.table("characters")
        self.charts: RowTable[dict[str, Any]] = store.table("charts")
        self.routines = RoutineTables(store if rules.stores_routines else Store())
        self.objects: RowTable[ObjectState] = store.table("objects")
        self.bodies = BodyTable(world, store.table("bodies"))
        self.fallen: set[str] = set()  # an index of the ragdolls, which a restore rebuilds
        self.has_bodies = bool(world.plans or world.blueprints)
        self.behavior_tables = BehaviorTables(store, world.objects, salt)
        self.behaviors = Behaviors(bound, self.behavior_tables)
        self.unsettled: RowTable[bool] = store.table("unsettled")
        self.facts: RowTable[Any] = store.table("room")
        self.own_facts = {"rules": rules.edition, "world": world.revision}
        self.note_facts()

    def note_facts(self) -> None:
        """They tell a later restore whether the state has to be migrated."""
        for name, fact in self.own_facts.items():
            self.facts.put(name, fact)

    def of(self, name: str) -> ObjectState:
        return self.objects.rows.get(name, {})

    def update(self, name: str, changes: ObjectState) -> None:
        self.objects.put(name, {**self.of(name), **changes})

    def is_open(self, name: str) -> bool:
        each = self.world.objects[name]
        return self.of(name).get("open", isinstance(each, Door) and each.open)

    def floor(self, place: str, x: int, y: int) -> float:
        """An obstacle is as high as a wall."""
        name = self.world.obstacles.get((place, x, y))
        if name and not (isinstance(self.world.objects[name], Door | Gate) and self.is_open(name)):
            return WALL
        return self.world.floor(place, x, y)

    def name_of(self, id: str) -> str:
        if id in self.bodies.plans:
            return self.bodies.plans[id].name
        if id in self.travelers.rows:
            return self.travelers.rows[id]["name"]
        return self.world.name_of(id) if self.world.has(id) else id

    def located(self, id: str) -> Located:
        """A traveler, a character or a body."""
        return self.poses.rows.get(id) or self.characters.rows.get(id) or self.bodies.rows[id]

    def relocate(self, id: str, place: str, x: float, y: float, z: float) -> None:
        row: Any = {**self.located(id), "place": place, "x": x, "y": y, "z": z}
        if not z:
            del row["z"]
        if id in self.poses.rows:
            self.poses.put(id, row)
        elif id in self.characters.rows:
            self.characters.put(id, row | {"route": []})
        else:
            self.bodies.put(id, row | {"awake": True})

    def has_fallen(self, traveler: str) -> bool:
        return self.vitals.rows[traveler]["health"] == 0

    def occupants(self, sensor: str) -> list[str]:
        return self.of(sensor).get("occupants", [])

    def contents(self, name: str, chest: Chest) -> list[str]:
        return self.of(name).get("holds", list(chest.holds))

    def owner(self, name: str, chest: Chest) -> str | None:
        return chest.owner or (self.of(name).get("owner") if chest.claimable else None)

    def unmet(self, requirements: Requirements, traveler: str | None = None) -> str | None:
        """Why they do not hold. Without a traveler, what one must have is left out."""
        name_of = self.world.name_of
        for name in requirements.active:
            if not self.behavior_tables.is_active(name):
                return f"{name_of(name)} is not active"
        for name in requirements.occupied:
            if not self.occupants(name):
                return f"nobody is on {name_of(name)}"
        for name in requirements.carrying:
            if traveler is not None and name not in self.travelers.rows[traveler]["satchel"]:
                return f"it takes {name_of(name)}"
        for name in requirements.keepsakes:
            if traveler is not None and name not in self.travelers.rows[traveler]["keepsakes"]:
                return f"it takes {self.world.keepsake_name(name)}"
        return None

    def require(self, requirements: Requirements, traveler: str) -> None:
        if reason := self.unmet(requirements, traveler):
            raise Declined(reason)
