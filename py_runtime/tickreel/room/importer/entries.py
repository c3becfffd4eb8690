"""The objects of the maps that mean something to a room, with ids that outlast an edit."""

import difflib
import hashlib
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tickreel.errors import UsageError
from tickreel.room.importer.behaviors import BEHAVIOR_PROPERTIES, label_of
from tickreel.room.importer.properties import Properties, lowered, names_in
from tickreel.room.importer.shapes import nearest
from tickreel.room.world.format import Cell
from tickreel.tiled import MapObject, ObjectRef, TiledMap

BODIES = ("platform", "sliding-gate", "crate")
_PATH_PROPERTIES = ("path", "speed", "pause", "runs_when")
PROPERTIES = {
    "spawn": (),
    "door": ("open", "requires"),
    "gate": ("opens_when",),
    "item": ("requires",),
    "chest": ("holds", "capacity", "owner", "claimable"),
    "plate": ("notifies",),
    "area": ("notifies",),
    "portal": ("to", "cargo_at", "requires"),
    "speaker": ("lines", "requires"),
    "prop": ("solid", *BEHAVIOR_PROPERTIES),
    "platform": (*_PATH_PROPERTIES, "height", "rises_to", "cargo"),
    "sliding-gate": _PATH_PROPERTIES,
    "crate": ("mass", "friction", "cargo"),
}
_EVERYDAY = {"solid", "path", "speed", "pause", "height", "mass", "friction"}  # a game's own
_ALL_PROPERTIES = sorted({name for names in PROPERTIES.values() for name in names} - _EVERYDAY)
_SLUG_LENGTH = 22


@dataclass(frozen=True)
class MapEntry:
    """A map's object with a known class. `label` is for messages; `properties` are lower case."""

    id: str
    kind: str
    place: str
    source: MapObject
    properties: Properties
    at: Cell
    size: Cell
    label: str

    def cells(self) -> Iterator[Cell]:
        (left, top), (width, height) = self.at, self.size
        return ((left + x, top + y) for y in range(height) for x in range(width))

    def stored_items(self) -> Iterator["ChestEntry"]:
        seen: dict[str, int] = defaultdict(int)
        for name in names_in(self.properties.get("holds", "")) if self.kind == "chest" else ():
            slug = slug_of(name)
            seen[slug] += 1
            yield ChestEntry(f"{self.place}.{self.source.id}.{slug}-{seen[slug]}", name, self.place)


class ChestEntry(NamedTuple):
    id: str
    name: str
    place: str
    kind: str = "item"


class MapObjects:
    """The entries of all maps, which can be found by link or by name."""

    def __init__(self, maps: Mapping[str, TiledMap]) -> None:
        self.maps = maps
        self.members: list[MapEntry] = []
        self.warnings: list[str] = []
        self._by_link: dict[tuple[str, int], MapEntry] = {}
        self._by_name: dict[str, list[MapEntry | ChestEntry]] = defaultdict(list)
        self._by_id: dict[str, MapEntry] = {}
        for place, each in maps.items():
            for source in each.objects:
                self._add(place, each, source)
            self._warn_of_painted_classes(each)

    def find(self, reference: object, place: str, subject: str) -> MapEntry | ChestEntry | None:
        """By Tiled's link or by name. The same map comes first."""
        if isinstance(reference, ObjectRef):
            return self._by_link.get((place, reference.id))
        named = self._by_name.get(_key_of(str(reference)), [])
        found = [each for each in named if each.place == place] or named
        if len(found) > 1:
            raise UsageError(
                f"{subject}: several are called {reference!r}; rename one, or use a link."
            )
        return found[0] if found else None

    def _add(self, place: str, map: TiledMap, source: MapObject) -> None:
        label = label_of(source, map.path)
        kind, properties = kind_of(source), lowered(source.properties)
        if kind is None:
            close = difflib.get_close_matches(source.kind.lower(), (*PROPERTIES, "wall"), 1, 0.8)
            if close and close != [source.kind.lower()]:
                self.warnings.append(
                    f"{label} has the class {source.kind!r}; did you mean {close[0]!r}?"
                )
            return
        self._warn_of_unused(kind, properties, label)
        # No other object, and no order of the maps, has a say in an id.
        usual = f"{place}.{slug_of(source.name or kind)}-{source.id}"
        at, size = _tiles_of(source, map, label, is_single=kind in ("spawn", "item"))
        member = MapEntry(
            str(properties.get("id") or usual), kind, place, source, properties, at, size, label
        )
        if (other := self._by_id.setdefault(member.id, member)) is not member:
            raise UsageError(f"{label} has the same id as {other.label}.")
        self.members.append(member)
        self._by_link[place, source.id] = member
        self._by_name[_key_of(source.name)].append(member)
        for item in member.stored_items():
            self._by_name[_key_of(item.name)].append(item)

    def _warn_of_unused(self, kind: str, properties: Properties, label: str) -> None:
        for name in properties:
            stem = name.rstrip("0123456789_ ")
            close = difflib.get_close_matches(stem, _ALL_PROPERTIES, 1, 0.85)
            if close and stem not in PROPERTIES[kind]:
                takes = ", ".join(PROPERTIES[kind]) or "none"
                self.warnings.append(
                    f"{label} has {name!r}, which is ignored; a {kind} takes {takes}"
                )

    def _warn_of_painted_classes(self, map: TiledMap) -> None:
        for layer in map.layers:
            kinds = {layer.kind, *(map.tile(gid).kind for gid in set(layer.gids))}
            for kind in sorted({kind.strip().lower() for kind in kinds} & set(PROPERTIES)):
                self.warnings.append(
                    f"{map.path}: the {kind} in the tile layer {layer.name!r} is only a picture; "
                    "place it on an object layer"
                )


def kind_of(source: MapObject) -> str | None:
    kind = re.sub("[ _]", "-", (source.kind or source.layer_kind).strip().lower())
    if kind in PROPERTIES:
        return kind
    if not kind and _key_of(source.name) == "spawn":
        return "spawn"
    properties = lowered(source.properties)
    return "prop" if any(properties.get(name) for name in BEHAVIOR_PROPERTIES) else None


def slug_of(name: str) -> str:
    """A part of an id. A hash stands in for letters that an id cannot hold, or has no room for."""
    bare = "".join(
        each
        for each in unicodedata.normalize("NFKD", _key_of(name))
        if not unicodedata.combining(each)
    )
    slug = "-".join(re.findall("[a-z0-9]+", bare))
    if slug and bare.isascii() and len(slug) <= _SLUG_LENGTH:
        return slug
    digest = hashlib.blake2b(_key_of(name).encode(errors="replace"), digest_size=3).hexdigest()
    return f"{slug[: _SLUG_LENGTH - 7]}-{digest}".lstrip("-")


def _key_of(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _tiles_of(
    source: MapObject, map: TiledMap, label: str, *, is_single: bool
) -> tuple[Cell, Cell]:
    """The tiles whose middles its bounds hold, or else the one under its own middle."""
    corners = [corner for shape in source.footprint for corner in shape] or source.outline
    spans = []
    for along, count in zip(zip(*corners, strict=True), (map.columns, map.rows), strict=True):
        low, high = min(along), max(along)
        first, last = math.ceil(low), math.ceil(high) - 1
        if is_single or last < first:
            first = last = nearest((low + high) / 2)
        if last < 0 or first >= count:
            raise UsageError(f"{label} lies outside the map; move it in.")
        spans.append((max(0, first), min(count - 1, last) - max(0, first) + 1))
    (x, width), (y, height) = spans
    return (x, y), (width, height)
