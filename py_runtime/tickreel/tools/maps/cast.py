"""The objects of the maps that mean something to a room, with ids that outlast an edit."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tickreel.errors import UsageError
from tickreel.room.world.format import Cell
from tickreel.tiled import MapObject, ObjectRef, TiledMap
from tickreel.tools.maps.properties import names_in

KINDS = ("spawn", "door", "gate", "item", "chest", "plate", "area", "portal", "speaker", "prop")
_BEHAVIOR_PROPERTIES = ("behavior", "script", "module")


@dataclass(frozen=True)
class Member:
    """`label` names it in a message."""

    id: str
    kind: str
    place: str
    source: MapObject
    at: Cell
    size: Cell
    label: str

    def cells(self) -> Iterator[Cell]:
        (left, top), (width, height) = self.at, self.size
        return ((left + x, top + y) for y in range(height) for x in range(width))


class Cast:
    def __init__(self, maps: Mapping[str, TiledMap]) -> None:
        self.maps = maps
        self.members: list[Member] = []
        self.warnings: list[str] = []
        self.stored_items: set[str] = set()
        self._by_id: dict[str, Member] = {}
        self._by_reference: dict[tuple[str, object], Member] = {}
        for place, each in maps.items():
            # By Tiled's own ids, so that an object that is added later renames no other.
            for source in sorted(each.objects, key=lambda one: (len(str(one.id)), str(one.id))):
                self._add(place, each, source)

    def find(self, reference: object, place: str) -> Member | None:
        """By Tiled's link or by name. The same map comes first."""
        if isinstance(reference, ObjectRef):
            return self._by_reference.get((place, reference.id))
        name = slug_of(str(reference))
        return self._by_reference.get((place, f"name:{name}")) or self._by_id.get(name)

    def _add(self, place: str, map: TiledMap, source: MapObject) -> None:
        label = f"{map.path}: the object {source.name or source.kind!r} (id {source.id})"
        kind = _kind_of(source)
        if kind is None:
            close = difflib.get_close_matches(source.kind.lower(), (*KINDS, "wall"), 1, 0.8)
            if close and close != [source.kind.lower()]:
                guess = f"did you mean {close[0]!r}?"
                self.warnings.append(f"{label} has the class {source.kind!r}; {guess}")
            return
        at, size = _tiles_of(source, map, label, is_single=kind in ("spawn", "item"))
        name = slug_of(source.name)
        wanted = (
            name if name and name not in self._by_id else f"{place[:20]}-{name or kind}-{source.id}"
        )
        member = Member(slug_of(wanted, 64), kind, place, source, at, size, label)
        if self._by_id.setdefault(member.id, member) is not member:
            raise UsageError(f"{label} has the name and id of another; rename it.")
        self.members.append(member)
        if kind == "chest":
            self.stored_items.update(
                slug_of(each) for each in names_in(source.properties.get("holds", ""))
            )
        self._by_reference[place, source.id] = member
        self._by_reference.setdefault((place, f"name:{name}"), member)


def slug_of(name: str, length: int = 32) -> str:
    """Only what an id may hold. It is empty for a name without Latin letters or digits."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9_]+", letters)).lstrip("_-")[:length]


def _kind_of(source: MapObject) -> str | None:
    kind = (source.kind or source.layer_kind).strip().lower()
    if kind in KINDS:
        return kind
    return "prop" if any(source.properties.get(name) for name in _BEHAVIOR_PROPERTIES) else None


def _tiles_of(
    source: MapObject, map: TiledMap, label: str, *, is_single: bool
) -> tuple[Cell, Cell]:
    """The tiles whose middles its bounds hold, or else the one under its own middle."""
    spans = []
    for along, count in zip(
        zip(*source.outline, strict=True), (map.columns, map.rows), strict=True
    ):
        low, high = min(along), max(along)
        first, last = math.ceil(low), math.ceil(high) - 1
        if is_single or last < first:
            first = last = math.floor((low + high) / 2 + 0.5)
        if last < 0 or first >= count:
            raise UsageError(f"{label} lies outside the map; move it in.")
        spans.append((max(0, first), min(count - 1, last) - max(0, first) + 1))
    (x, width), (y, height) = spans
    return (x, y), (width, height)
