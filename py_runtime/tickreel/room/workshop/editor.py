"""The world that is being edited, with its saved revisions. A refused edit changes none."""

import itertools
from typing import NamedTuple

from tickreel.errors import UsageError
from tickreel.room.workshop import links
from tickreel.room.workshop.choices import NEW_OBJECTS
from tickreel.room.workshop.messages import ObjectBrief, PlaceBrief, SavedWorld
from tickreel.room.workshop.revision import Data, Revision
from tickreel.room.world.format import Cell, Platform, SlidingGate, WorldObject
from tickreel.room.world.layout import as_title
from tickreel.sim.authored import Invalid

MAX_UNDO = 100


class _Edit(NamedTuple):
    """An edit that can be undone or redone. `data` is the world that doing so gives."""

    name: str
    data: Data


class WorldEditor:
    """The saved world, with its undo and redo history."""

    def __init__(self, data: Data) -> None:
        self.saved = Revision(data)
        self._data = self.saved.data
        self._done: list[_Edit] = []
        self._undone: list[_Edit] = []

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
            self._done = [*self._done, _Edit(name, self._data)][-MAX_UNDO:]
            self._undone.clear()
            self.saved, self._data = revision, data

    def add(self, kind: str, place: str, at: Cell) -> str:
        if kind not in NEW_OBJECTS:
            raise UsageError(f"There is no kind of object {kind!r}.")
        world = self.saved.world
        taken = {*world.objects, *world.characters, *world.items, *world.file.retired}
        number = next(each for each in itertools.count(1) if f"{kind}-{each}" not in taken)
        id, name = f"{kind}-{number}", f"{kind.replace('-', ' ')} {number}"
        new = {"kind": kind, "name": name, **NEW_OBJECTS[kind]}
        if kind == "portal":
            new["to"] = {"place": world.entry}
        self._put(f"add {name}", id, self._standing(new, place, at))
        return id

    def move(self, id: str, place: str, at: Cell) -> None:
        before = self.require(id)
        moved = self._standing(before, place, at)
        if art := self.saved.world.objects[id].art:
            across, down = at[0] - before["at"][0], at[1] - before["at"][1]
            top = art.top + down * self.saved.world.aspect_of(place)
            moved["art"] = {**before["art"], "left": art.left + across, "top": top}
        self._put(f"move {self.saved.world.name_of(id)}", id, moved)

    def remove(self, id: str) -> None:
        self.require(id)
        objects = {**self._data["objects"]}
        for link in links.links_of(objects, id):
            links.set_link(objects, id, link, [])
        del objects[id]
        self._save_objects(f"remove {self.saved.world.name_of(id)}", id, objects)

    def undo(self) -> None:
        self._restore_from(self._done, self._undone)

    def redo(self) -> None:
        self._restore_from(self._undone, self._done)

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
            undo=self._done[-1].name if self._done else None,
            redo=self._undone[-1].name if self._undone else None,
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

    def _standing(self, object: Data, place: str, at: Cell) -> Data:
        is_implied = place == self.saved.world.entry and "place" not in object
        return {**object, "at": list(at), **({} if is_implied else {"place": place})}

    def _put(self, name: str, id: str, object: Data) -> None:
        # Whichever of two objects on one tile the check blames, the message names the other.
        world, (x, y) = self.saved.world, object["at"]
        other = world.obstacles.get((object.get("place") or world.entry, x, y))
        self._save_objects(name, id, {**self.data["objects"], id: object}, other)

    def _save_objects(
        self, name: str, id: str, objects: links.Objects, other: str | None = None
    ) -> None:
        try:
            self.save(name, {**self._data, "objects": objects})
        except Invalid as error:
            why = error.problem if error.path.startswith(f"objects.{id}.") else str(error)
            if other and other != id and error.path.endswith(".at"):
                why = f"{self.saved.world.name_of(other)} stands there"
            elif error.path.endswith(".spawn"):
                why = "travelers arrive on that tile"
            elif unheard := links.left_unheard(self.saved.world, objects, error):
                why = unheard
            raise UsageError(f"Cannot {name}: {why}.") from None

    def _restore_from(self, source: list[_Edit], target: list[_Edit]) -> None:
        if source:
            self.saved = Revision(source[-1].data)
            edit = source.pop()
            target.append(_Edit(edit.name, self._data))
            self._data = edit.data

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
