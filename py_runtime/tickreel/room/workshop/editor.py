"""The world that is being edited, with its saved revisions. A refused edit changes none."""

import itertools

from tickreel.errors import UsageError
from tickreel.room.workshop import dependents, links, placing
from tickreel.room.workshop.choices import NEW_OBJECTS
from tickreel.room.workshop.history import Edit, History
from tickreel.room.workshop.messages import ObjectBrief, PlaceBrief, SavedWorld
from tickreel.room.workshop.revision import Data, Revision
from tickreel.room.world.format import Cell, Platform, SlidingGate, WorldObject
from tickreel.room.world.layout import as_title
from tickreel.sim.authored import Invalid


class WorldEditor:
    """The saved world, with its undo and redo history."""

    def __init__(self, data: Data, history: str = "") -> None:
        self.saved = Revision(data)
        self._data = self.saved.data
        self.history = History.read(history, self.saved.world.revision)

    @property
    def data(self) -> Data:
        """Revisions share what they have in common, so nothing in it is changed in place."""
        return {"objects": {}, **self._data}

    def require(self, id: str) -> Data:
        if id not in self.saved.world.objects:
            raise UsageError(f"The world has no object {id!r}.")
        object: Data = self._data["objects"][id]
        return object

    def revision_with(self, data: Data) -> Revision:
        return Revision(self._tidied(data))

    def save(self, name: str, data: Data) -> None:
        data = self._tidied(data)
        revision = Revision(data)
        if revision.world.revision != self.saved.world.revision:
            undoing = Edit.between(name, revision.data, self.saved.data)
            self.history.record(undoing, revision.world.revision)
            self.saved, self._data = revision, data

    def add(self, kind: str, place: str, at: Cell) -> str:
        if kind not in NEW_OBJECTS:
            raise UsageError(f"There is no kind of object {kind!r}.")
        world = self.saved.world
        taken = {*world.objects, *world.characters, *world.items, *world.file.retired}
        taken |= self.history.removed_objects  # the page keeps their unsaved forms by id
        number = next(each for each in itertools.count(1) if f"{kind}-{each}" not in taken)
        id, name = f"{kind}-{number}", f"{kind.replace('-', ' ')} {number}"
        new = {"kind": kind, "name": name, **NEW_OBJECTS[kind]}
        if kind == "portal":
            new["to"] = {"place": world.entry}
        objects = {**self.data["objects"], id: placing.placed_at(world, new, place, at)}
        self._save_edit(f"add {name}", id, {**self.data, "objects": objects})
        return id

    def move(self, id: str, place: str, at: Cell) -> None:
        self.require(id)
        world = self.saved.world
        moved = placing.moved(world, self.data, id, place, at)
        self._save_edit(f"move {world.name_of(id)}", id, moved)

    def remove(self, id: str) -> str | None:
        """Says what that has done to other objects."""
        self.require(id)
        world, objects = self.saved.world, {**self.data["objects"]}
        name = f"remove {world.name_of(id)}"
        if why := dependents.why_needed(world, objects, id):
            raise UsageError(f"Cannot {name}: {why}.")
        consequences = dependents.consequences(world, objects, id)
        for link in links.links_of(objects, id):
            links.set_link(objects, id, link, [])
        del objects[id]
        rest = placing.without_picture(world, {**self.data, "objects": objects}, id)
        if untied := dependents.joints_on(world, id):
            joints = {key: each for key, each in rest["joints"].items() if key not in untied}
            rest = {**rest, "joints": joints}
        self._save_edit(name, id, rest)
        return consequences

    def undo(self) -> None:
        self._restore_from(self.history.done, self.history.undone)

    def redo(self) -> None:
        self._restore_from(self.history.undone, self.history.done)

    def summary(self, added: str | None = None) -> SavedWorld:
        world = self.saved.world
        places = [
            PlaceBrief(id, as_title(world.place_name(id)), world.aspect_of(id), place.spawn)
            for id, place in world.places.items()
        ]
        return SavedWorld(
            name=world.file.name,
            revision=world.revision,
            entry=world.entry,
            places=places,
            objects=[self._brief(id) for id in world.objects],
            undo=self.history.done[-1].name if self.history.done else None,
            redo=self.history.undone[-1].name if self.history.undone else None,
            unplayable=self.saved.unplayable,
            added=added,
        )

    def _brief(self, id: str) -> ObjectBrief:
        world, given = self.saved.world, self._data["objects"][id]
        return ObjectBrief(
            id=id,
            name=as_title(world.name_of(id)),
            kind=given["kind"],
            place=world.place_of(id),
            at=world.objects[id].at,
            size=world.objects[id].size,
            behavior=links.behavior_kind(given),
            route=_route_of(world.objects[id]),
        )

    def _save_edit(self, name: str, id: str, data: Data) -> None:
        try:
            self.save(name, data)
        except Invalid as error:
            world, objects = self.saved.world, data["objects"]
            if id in objects:
                misfit = dependents.misfit_joint(world, error)
                why = misfit or placing.in_the_way(world, id, objects[id], error)
            else:
                unheard = links.left_unheard(world, objects, error)
                why = unheard or dependents.why_broken(world, error)
            plain = error.problem if error.path.startswith(f"objects.{id}.") else str(error)
            raise UsageError(f"Cannot {name}: {why or plain}.") from None

    def _restore_from(self, source: list[Edit], target: list[Edit]) -> None:
        if source:
            try:
                revision = Revision(source[-1].patch.applied_to(self.saved.data))
            except (KeyError, TypeError, Invalid):
                raise UsageError(
                    "The stored history no longer fits this world; change the world by hand."
                ) from None
            target.append(Edit.between(source.pop().name, revision.data, self.saved.data))
            self.history.revision = revision.world.revision
            self.saved, self._data = revision, revision.data

    def _tidied(self, data: Data) -> Data:
        """Unused packages go. Items that are gone are retired, so a room can let go of them."""
        objects = data["objects"].values()
        used = {(each.get("behavior") or {}).get("package") for each in objects}
        packages = {key: each for key, each in data.get("packages", {}).items() if key in used}
        items = {id for id, each in data["objects"].items() if each["kind"] == "item"}
        items.update(item for each in objects for item in each.get("holds", ()))
        known = dict.fromkeys([*self.saved.world.file.retired, *self.saved.world.items])
        tables = {"packages": packages, "retired": [id for id in known if id not in items]}
        return {key: value for key, value in (data | tables).items() if value or key not in tables}


def _route_of(object: WorldObject) -> list[tuple[float, float]]:
    if not isinstance(object, Platform | SlidingGate):
        return []
    stops = [(stop[0], stop[1]) for stop in object.path]
    return [*stops, (0, 0)] if object.loop and stops else stops
