"""Puts the members of sets in an order that depends on neither addresses nor hashes.

The order in which a walk enters them decides where a shared object stands, and its label.
"""

from collections.abc import Collection, Iterable
from typing import Any

from tickreel.sim.values.conversion import IN_KEY, LEFT_OUT, Conversion, Reading, Trail
from tickreel.sim.values.objects import ClassReader
from tickreel.sim.values.ordering import Vertex, canonical_order

_LINK = ["link"]
_WaitingSet = tuple[Collection[Any], Trail, int]


class SetSurvey(Conversion):
    """The graph of all that only sets lead to. `placed` has the ids of all else, in their order."""

    def __init__(self, reading: Reading, placed: dict[int, Any]) -> None:
        super().__init__(reading)
        self._placed = placed
        self._vertices: dict[int, Vertex] = {}
        self._unread: list[tuple[Vertex, object, Any, Trail]] = []
        self._links: list[Vertex] = []
        self._ranks: dict[Vertex, int] = {}

    def rank(self, sets: Iterable[_WaitingSet]) -> None:
        """Call it once, with the sets that the walk has met, before it enters any."""
        known = [self._set_vertex(*each) for each in sets if not self._is_placed(each[0])]
        if not known:
            return
        for vertex, value, how, trail in self._unread:
            self._links = vertex.links
            if isinstance(how, ClassReader):
                vertex.look = self.pack(self.fill([], value, how, trail, 1))
            else:
                vertex.look = self.pack(self.contents(value, how, trail, 1))
        known += [self._vertices[key] for key in self._placed if key in self._vertices]
        self._ranks = {vertex: rank for rank, vertex in enumerate(canonical_order(known))}

    def in_order(self, members: Collection[Any], trail: Trail, depth: int) -> Iterable[Any]:
        if self._is_placed(members):
            return members
        return sorted(members, key=lambda member: self._key(self._member(member, trail, depth)))

    def _key(self, vertex: Vertex) -> tuple[int, bytes, list[Any]]:
        if vertex in self._ranks:
            return self._ranks[vertex], b"", []
        keys = list(map(self._key, vertex.links))
        return -1, vertex.look, sorted(keys) if vertex.is_unordered else keys

    def _is_placed(self, members: Collection[Any]) -> bool:
        return all(map(self._placed.__contains__, map(id, members)))

    def _member(self, member: object, trail: Trail, depth: int) -> Vertex:
        outer, vertex = self._links, Vertex(is_unordered=False)
        self._links = vertex.links
        item = self.convert(member, (trail, IN_KEY, None), depth)
        self._links = outer
        if item is _LINK:
            return vertex.links[0]
        vertex.look = b"" if item is LEFT_OUT else self.pack(item)
        return vertex

    def _set_vertex(self, members: Collection[Any], trail: Trail, depth: int) -> Vertex:
        vertex = Vertex(is_unordered=True)
        vertex.links += [self._member(member, trail, depth) for member in members]
        return vertex

    def _set(self, members: Collection[Any], tag: object, trail: Trail, depth: int) -> Any:
        vertex = self._set_vertex(members, trail, depth)
        vertex.look = self.pack(tag)
        self._links.append(vertex)
        return _LINK

    def known(self, value: object) -> Any:
        key = id(value)
        if key not in self._vertices:
            if key not in self._placed:
                return None
            self._vertices[key] = Vertex(is_unordered=False)
        self._links.append(self._vertices[key])
        return _LINK

    def _link(self, value: object, how: Any, trail: Trail, depth: int) -> Any:
        vertex = self._vertices[id(value)] = Vertex(is_unordered=False)
        self._unread.append((vertex, value, how, trail))
        return self.known(value)
