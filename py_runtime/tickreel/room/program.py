"""The room as a program."""

import json
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any

from tickreel.drawing.scene import Scene
from tickreel.errors import UsageError
from tickreel.room.behavior.migration import have_changed
from tickreel.room.behavior.modules import Module
from tickreel.room.behavior.store import Changes
from tickreel.room.drawing.painter import RoomPainter
from tickreel.room.editions import newest_edition, rules_of
from tickreel.room.installation import Pins, bind_all, jobs_of, modules_for, pinned_modules, pins_of
from tickreel.room.physics.engines import engine_for, engine_packages
from tickreel.room.physics.footing import is_closed
from tickreel.room.rules.archiving import TravelerRecords
from tickreel.room.rules.characters import Characters
from tickreel.room.rules.intents import Receipt
from tickreel.room.rules.migration import migrate
from tickreel.room.rules.phases import run_tick
from tickreel.room.rules.ragdolls import find_fallen, fit_ragdolls_to_edit
from tickreel.room.rules.spawning import BodySpawner
from tickreel.room.state import RoomState
from tickreel.room.views.health import Health, health_of
from tickreel.room.views.hud import Hud, hud_of
from tickreel.room.views.panels import Panel, panels_of
from tickreel.room.views.traveler import view_of
from tickreel.room.world.reading import WorldSource, open_world, read_world
from tickreel.sim.authored import canonical
from tickreel.sim.program import reads_only
from tickreel.sim.tick import Tick
from tickreel.sim.values import decode


class Room:
    """A multiplayer world. An operator subclasses it, and sets `modules` and `executors`."""

    name = "room"
    revision = "1"
    playable_in_workshop = True
    _hashes_its_config = True  # into the revisions of the world and its behaviors
    modules: Sequence[Module] = ()
    executors: Mapping[str, Callable[[Any], Any]] = {}
    # A host asks this only of an operator with its own step, snapshot, changes or restore.
    allows_archiving = False
    # All that these hold is in the snapshot, or is built from it and from the world.
    unchecked = ("world", "jobs", "_state", "_spawner", "_engine", "_characters", "_painter")

    @classmethod
    def config(cls, world: WorldSource) -> dict[str, Any]:
        """Checks a world, given as a path or a dict, and gives the config of a run of it."""
        data = read_world(world)
        opened = open_world(data)
        modules = modules_for(opened, cls.modules)
        jobs_of(opened)
        bind_all(opened, modules)
        config = {"world": data, "pins": pins_of(modules), "rules": newest_edition()}
        packages = engine_packages(opened)
        return config | {"engine": packages} if packages else config

    @staticmethod
    def _packages_in(config: bytes) -> dict[str, str]:
        """What a run needs beyond Tickreel, with the versions that it was recorded with."""
        named = decode(config).get("engine") if b"pymunk" in config else None
        return {"pymunk": str(named.get("pymunk"))} if isinstance(named, dict) else {}

    def __init__(
        self,
        random: Random,
        world: Any = None,
        pins: Pins | None = None,
        rules: int = 1,
        engine: Mapping[str, str] | None = None,
    ) -> None:
        """`engine` has the versions that a reel was recorded with. Only messages use them."""
        if not isinstance(world, dict):
            raise UsageError(f'Pass config={type(self).__name__}.config("world.json").')
        edition = rules_of(rules)
        self.world = open_world(json.loads(canonical(world)))  # with its keys in order
        self._engine = engine_for(self.world)
        modules = pinned_modules(self.world, self.modules, pins or {})
        self.jobs = jobs_of(self.world)
        bound = bind_all(self.world, modules)
        self._state = RoomState(self.world, edition, bound, random.getrandbits(64))
        self._state.behavior_tables.spawner = self._spawner = BodySpawner(self._state)
        self._spawner.populate()
        self._characters = Characters(self._state)
        find_fallen(self._state)
        self._painter = RoomPainter(self._state)

    def step(self, tick: Tick) -> list[Receipt]:
        """Gives a receipt for each input."""
        receipts = run_tick(self._state, self._characters, self._engine, tick)
        self._painter.note_changes()
        return receipts

    @reads_only
    def snapshot(self) -> dict[str, Any]:
        return self._state.store.snapshot()

    def changes(self) -> Changes:
        return self._state.store.changes

    def restore(self, state: Mapping[str, Any]) -> None:
        """It also takes the state of another revision of the world, its modules or the rules."""
        room = self._state
        room.store.restore(state)
        room.bodies.reindex()
        if room.facts.rows != room.own_facts or have_changed(room.behaviors):
            migrate(room, self._spawner)
            self._characters.fit_to_edit()
            fit_ragdolls_to_edit(room)
        self._characters.restore()
        find_fallen(room)
        self._painter = RoomPainter(room)

    def view(self, traveler: str) -> dict[str, Any]:
        """What this traveler may see: their place, and of all that is private only their own."""
        return view_of(self._state, traveler)

    def hud(self, traveler: str) -> Hud:
        """The part of their view that a player's controls need, at a cost that no crowd raises."""
        return hud_of(self._state, traveler)

    def health(self, object: str) -> Health | None:
        """The revision and faults of an object's behavior, if it has one."""
        return health_of(self._state, object)

    @property
    def present(self) -> dict[str, str]:
        """The name of each traveler who is here."""
        travelers = self._state.travelers.rows
        return {each: travelers[each]["name"] for each in sorted(self._state.poses.rows)}

    @property
    def traveler_records(self) -> TravelerRecords:
        return TravelerRecords(self._state)

    def whereabouts(self, traveler: str) -> tuple[str, float, float]:
        pose = self._state.poses.rows[traveler]
        return pose["place"], pose["x"], pose["y"]

    def height_of(self, traveler: str) -> float:
        return self._state.poses.rows[traveler].get("z", 0.0)

    def is_blocked(self, place: str, x: int, y: int, height: float = 0) -> bool:
        """Whether one who walks at this height has to go around a tile."""
        return is_closed(self._state, place, height, x, y)

    @reads_only
    def draw(self, scene: Scene) -> None:
        self._painter.draw(scene)

    def inspect(self, actor: str) -> list[Panel]:
        return panels_of(self._state, self._characters, actor)

    inspect_thing = inspect
