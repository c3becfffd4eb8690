"""Encodes any value: one with shared objects or cycles, or one that must be refused.

An object stands where it is nearest to the root, and elsewhere as a reference to its label.
"""

from collections import deque
from collections.abc import Collection, Iterable
from typing import Any

from tickreel.sim.values import wire
from tickreel.sim.values.batches import FEWEST, ObjectBatch
from tickreel.sim.values.conversion import (
    IN_KEY,
    LEFT_OUT,
    Box,
    Conversion,
    Reading,
    Trail,
)
from tickreel.sim.values.objects import ClassReader
from tickreel.sim.values.set_survey import SetSurvey
from tickreel.sim.values.tagging import REFERENCE_TAG, SHARED_TAG

# It leaves room for the values without an identity, which cannot stand elsewhere.
_DEEPEST_HOME = wire.MAX_DEPTH - 30


def encode_graph(value: object, root: str) -> bytes:
    walk = GraphWalk(Reading(root))
    return walk.finish(walk.convert(value, (), 0))


class GraphWalk(Conversion):
    """A breadth-first walk, so that a long chain takes no stack. It enters sets last.

    If `deeper` is a list, it takes the values that lie too deep, with a reference in their place.
    """

    def __init__(self, reading: Reading, deeper: list[Any] | None = None) -> None:
        super().__init__(reading)
        self._deeper = deeper
        self._homes: dict[int, Any] = {}
        self._references: dict[int, list[Any]] = {}
        # Its entries stay, which keeps any other value from taking an address.
        self._queue: list[tuple[Any, object, Any, Trail, int]] = []
        self._done = 0
        self._waiting_sets = deque[tuple[list[Any], Collection[Any], Trail, int]]()
        self._filled_sets: list[list[Any]] = []

    def start_with(self, value: object, reader: ClassReader) -> list[Any]:
        """For a root that is read as an object, whatever its class."""
        row: list[Any] = self._link(value, reader, (), 0)
        return row

    def read_all(self) -> None:
        self._read_queue()
        survey = SetSurvey(self.reading, self._homes)
        survey.rank([waiting[1:] for waiting in self._waiting_sets])
        while self._waiting_sets:
            row, members, trail, depth = self._waiting_sets.popleft()
            for member in survey.in_order(members, trail, depth):
                item = self.convert(member, (trail, IN_KEY, None), depth)
                if item is not LEFT_OUT:
                    row.append(item)
            self._filled_sets.append(row)
            self._read_queue()

    def finish(self, top: Any) -> bytes:
        self.read_all()
        references = self._references
        for label, key in enumerate(filter(references.__contains__, references and self._homes), 1):
            references[key].append(label)
            if type(home := self._homes[key]) is Box:
                home.content = [SHARED_TAG, label, home.content]
            else:
                home[1] = label
        for row in reversed(self._filled_sets):  # a set's order depends on the sets within it
            row[1:] = sorted(row[1:], key=self.pack)
        data: bytes = self.pack(top)
        return data

    def _read_queue(self) -> None:
        queue, fill = self._queue, self.fill
        while batch := queue[self._done :]:
            self._done = len(queue)
            for home, value, how, trail, depth in batch:
                if type(how) is ObjectBatch:
                    how.fill(self, depth + 1)
                elif type(home) is list:
                    fill(home, value, how, trail, depth + 1)
                else:  # one more level, in case it turns out to be shared
                    home.content = self.contents(value, how, trail, depth + 1)

    def _items(
        self, keys: Iterable[Any], values: Any, skipped: Collection[Any], trail: Trail, depth: int
    ) -> list[Any]:
        if len(values) >= FEWEST and not skipped and depth < _DEEPEST_HOME:
            frozen = {
                reader and reader.frozen
                for reader in map(self.readers.__getitem__, {*map(type, values)})
            }
            if frozen == {True}:
                return ObjectBatch(list(keys), values, trail).fill(self, depth + 1)
            if frozen == {False}:
                objects = ObjectBatch(list(keys), values, trail)
                homes = dict(zip(map(id, values), objects.rows, strict=True))
                if len(homes) == len(values) and homes.keys().isdisjoint(self._homes.keys()):
                    self._homes |= homes
                    self._queue.append((None, None, objects, trail, depth))
                    return objects.rows
        return super()._items(keys, values, skipped, trail, depth)

    def has_placed(self, value: object) -> bool:
        return id(value) in self._homes

    def known(self, value: object) -> Any:
        if (key := id(value)) not in self._homes:
            return None
        return self._references.get(key) or self._references.setdefault(key, [REFERENCE_TAG])

    def _link(self, value: object, how: Any, trail: Trail, depth: int) -> Any:
        home = self._homes[id(value)] = [] if isinstance(how, ClassReader) else Box()
        if depth >= _DEEPEST_HOME:
            if self._deeper is not None:
                self._queue.append((home, value, how, ((), wire.DEEPER), 2))
                self._deeper.append(home)
                return self.known(value)
            if depth >= wire.MAX_DEPTH:
                self.reading.too_deep(trail)
        self._queue.append((home, value, how, trail, depth))
        return home

    def _set(self, members: Collection[Any], tag: object, trail: Trail, depth: int) -> Any:
        row = [tag]
        self._waiting_sets.append((row, members, trail, depth))
        return row
