"""Turns any value into the lists, dicts and atoms that msgpack then packs in C.

What becomes of a value with an identity, such as an object, is up to a subclass.
"""

import abc
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from operator import ne
from typing import Any

import msgpack

from tickreel.errors import BadValue
from tickreel.outside.stand_ins import refuse_in_state
from tickreel.sim.values import wire
from tickreel.sim.values.nodes import Array, Typed
from tickreel.sim.values.objects import READERS, ClassReader, Layout, object_tag, without
from tickreel.sim.values.packing import sorted_atoms
from tickreel.sim.values.paths import MOST_STEPS_SHOWN, format_path, refusal_of
from tickreel.sim.values.standard import GENERATORS
from tickreel.sim.values.tagging import ATOMS, NODE_TYPES, PLAIN_TYPES, convert, tagged_node

# The way to a value, from its end: (trail, attribute), (trail, key, None), or () for the root.
Trail = tuple[Any, ...]

TOO_DEEP = f"nests more than {wire.MAX_DEPTH} levels deep, or contains itself"
IN_KEY = object()  # a step into a key or member, which a path cannot name
LEFT_OUT = object()

_EXACT = ATOMS - {float}
_PACKED_AS_IS = ATOMS | {list, tuple, dict}
_READY = _EXACT | {msgpack.ExtType, memoryview}
# A library may keep its state otherwise than in the versions that `libraries.py` knows.
UNREADABLE = TypeError, AttributeError, KeyError
_LEVELS_AT_ONCE, _FEW = 4, 8
GAP = tagged_node(Typed("unchecked", None))


class Box:
    """A place for a converted value that is filled later, or that has to be a key."""

    __slots__ = ("content",)

    def __init__(self, content: Any = None) -> None:
        self.content = content


class Reading:
    """The rules by which a value is read. These refuse all that cannot be stored.

    `skipped` has, by a value's id, the keys or attributes that are left out of it.
    """

    readers = READERS
    shares_containers = False

    def __init__(self, root: str) -> None:
        self.root = root
        self.skipped: dict[int, set[Any]] = {}

    def unreadable(self, value: object, trail: Trail) -> Any:
        steps = steps_of(trail)
        in_key = any(step is IN_KEY for step in steps)
        raise BadValue(self._path(steps), refusal_of(value, self.root, in_key=in_key))

    def too_deep(self, trail: Trail) -> Any:
        raise BadValue(self._path(steps_of(trail)[:MOST_STEPS_SHOWN]), TOO_DEEP)

    def note(self, value: object, reader: ClassReader, layout: Layout, trail: Trail) -> None:
        """Called for an object whose class leaves something out."""

    def skip(self, trail: Trail) -> Any:
        return LEFT_OUT

    def _path(self, steps: list[Any]) -> str:
        named = next((index for index, step in enumerate(steps) if step is IN_KEY), None)
        return format_path(steps[:named], self.root)


class Conversion(abc.ABC):
    """The conversion of one value. `depth` counts the containers around what is converted."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.readers, self.skipped = reading.readers, reading.skipped
        self.pack = msgpack.Packer(
            strict_types=True, default=_packable, unicode_errors="surrogatepass", buf_size=400
        ).pack

    @abc.abstractmethod
    def known(self, value: object) -> Any:
        """What stands for a value with an identity that was met before, or else None."""

    @abc.abstractmethod
    def _link(self, value: object, how: Any, trail: Trail, depth: int) -> Any:
        """What stands for a new one. `how` is an object's reader, or else its plain form."""

    @abc.abstractmethod
    def _set(self, members: Collection[Any], tag: object, trail: Trail, depth: int) -> Any:
        """What stands for a set that holds more than plain data."""

    def convert(self, value: Any, trail: Trail, depth: int) -> Any:
        kind = type(value)
        if reader := self.readers[kind]:
            if not reader.frozen:
                return self.known(value) or self._link(value, reader, trail, depth)
            if depth >= wire.MAX_DEPTH:
                return self.reading.too_deep(trail)
            return self.fill([], value, reader, trail, depth + 1)
        if kind in ATOMS:
            return value if value == value else wire.NAN

        has_identity = self.reading.shares_containers and (
            kind.__hash__ is None or kind.__name__ in GENERATORS
        )
        if has_identity and (known := self.known(value)):
            return known
        plain = value if kind in PLAIN_TYPES or kind in NODE_TYPES else _plain_form(value)
        if plain is LEFT_OUT:
            refuse_in_state(value)
            return self.reading.unreadable(value, trail)
        if has_identity:
            return self._link(value, plain, trail, depth)
        return self.contents(value, plain, trail, depth)

    def fill(
        self, row: list[Any], value: object, reader: ClassReader, trail: Trail, depth: int
    ) -> Any:
        """Adds an object's tag, the place for its label, and its attributes to `row`."""
        try:
            layout, attributes = reader.read(value)
        except UNREADABLE:
            self.reading.unreadable(value, trail)
            layout, attributes = reader.empty, ()
        if layout.left_out or reader.paths:
            self.reading.note(value, reader, layout, trail)
        row += layout.tag, None, *attributes
        unready = [
            index
            for index, item in enumerate(attributes)
            if type(item) not in _EXACT and (type(item) is not float or item != item)
        ]
        if skipped := self.skipped and self.skipped.get(id(value)):
            listed = [index for index, name in enumerate(layout.shape.names) if name in skipped]
            unready = sorted({*unready, *listed})
        if unready:
            self.convert_attributes(row, layout, attributes, unready, trail, depth, skipped or ())
        return row

    def convert_attributes(
        self,
        row: list[Any],
        layout: Layout,
        attributes: Sequence[Any],
        indexes: list[int],
        trail: Trail,
        depth: int,
        skipped: Collection[str] = (),
    ) -> None:
        """Puts those at these indexes into `row`, or takes them out of it."""
        gone: tuple[str, ...] = ()
        for index in indexes:
            if (name := layout.shape.names[index]) in skipped:
                item = self.reading.skip((trail, name))
            else:
                item = self.convert(attributes[index], (trail, name), depth)
            if item is LEFT_OUT:
                del row[2 + index - len(gone)]
                gone += (name,)
            else:
                row[2 + index - len(gone)] = item
        if gone:
            row[0] = _tag_without(layout, gone)

    def contents(self, value: object, plain: Any, trail: Trail, depth: int) -> Any:
        """`value` by what it holds. `plain` is its plain form, or a node."""
        kind = type(plain)
        if kind in ATOMS:
            return plain if plain == plain else wire.NAN
        if depth >= wire.MAX_DEPTH:
            return self.reading.too_deep(trail)
        depth += 1
        if kind in NODE_TYPES:
            return self._node(plain, trail, depth)
        skipped = self.skipped.get(id(value)) if self.skipped else None
        as_is = skipped is None and is_plain(plain, depth)
        if kind in wire.SET_TAGS:
            if as_is:
                return [wire.SET_TAGS[kind], *(sorted_atoms(plain) or sorted(plain, key=self.pack))]
            return self._set(plain, wire.SET_TAGS[kind], trail, depth)
        if as_is:
            return plain
        if kind is dict:
            return self._dict(plain, skipped or (), trail, depth)
        items = self._items(range(len(plain)), plain, skipped or (), trail, depth)
        return items if kind is list else [wire.TUPLE_TAG, *items]

    def _items(
        self, keys: Iterable[Any], values: Any, skipped: Collection[Any], trail: Trail, depth: int
    ) -> list[Any]:
        if not skipped and len(values) > _FEW and {*map(type, values)} <= ATOMS:
            return [item if item == item else wire.NAN for item in values]
        convert, skip = self.convert, self.reading.skip
        items = [
            skip((trail, key, None))
            if skipped and key in skipped
            else convert(item, (trail, key, None), depth)
            for key, item in zip(keys, values, strict=True)
        ]
        return [GAP if item is LEFT_OUT else item for item in items]

    def _dict(self, plain: Any, skipped: Collection[Any], trail: Trail, depth: int) -> Any:
        keys = list(plain)
        if not is_plain(keys, depth):
            keys = [Box(self.convert(key, (trail, IN_KEY, None), depth)) for key in keys]
        items = self._items(plain, list(plain.values()), skipped, trail, depth)
        for index, key in enumerate(keys):
            if type(key) is Box and key.content is LEFT_OUT:  # the keys must stay distinct
                key.content = tagged_node(Typed("unchecked", index))
        return dict(zip(keys, items, strict=True))

    def _node(self, node: Any, trail: Trail, depth: int) -> list[Any]:
        row = tagged_node(node)
        if type(node) is Array and type(node.data) is not list and depth < wire.MAX_DEPTH:
            return row
        for index, item in enumerate(row):
            if type(item) not in _READY:
                # These parts are made anew each time, so they have no identity.
                is_part = type(item) in PLAIN_TYPES
                item = (
                    self.contents(item, item, trail, depth)
                    if is_part
                    else self.convert(item, trail, depth)
                )
                row[index] = GAP if item is LEFT_OUT else item
        return row


def steps_of(trail: Trail) -> list[Any]:
    steps = []
    while trail:
        trail, step, *_ = trail
        steps.append(step)
    return steps[::-1]


def _plain_form(value: object) -> Any:
    try:
        return convert(value)
    except UNREADABLE:
        return LEFT_OUT  # a refusal raised in here would have this traceback before it


def is_plain(container: Any, depth: int, kinds: set[type] | None = None) -> bool:
    """Whether msgpack may have it as it is. It looks at a few levels, each in one go.

    `kinds` are the types of its items, if they are known.
    """
    if len(container) <= _FEW and type(container) is not dict:
        for item in container:
            if type(item) not in _EXACT and (type(item) is not float or item != item):
                break
        else:
            return True
    level = [*container, *container.values()] if type(container) is dict else container
    for _ in range(min(_LEVELS_AT_ONCE, wire.MAX_DEPTH - depth + 1)):
        kinds = kinds or set(map(type, level))
        if kinds <= ATOMS:
            if kinds == {float}:  # an infinite sum is no proof of a NaN
                return (total := sum(level)) == total or not any(map(ne, level, level))
            return float not in kinds or not any(map(ne, level, level))
        if not kinds <= _PACKED_AS_IS:
            return False
        if float in kinds and any(each != each for each in level if type(each) is float):
            return False
        inner = level if kinds.isdisjoint(ATOMS) else [e for e in level if type(e) not in ATOMS]
        if sum(map(len, inner)) > wire.MAX_VALUES:
            return False
        level = [*chain.from_iterable(inner)]
        if dict in kinds:
            dicts = inner if len(kinds - ATOMS) == 1 else (e for e in inner if type(e) is dict)
            level += chain.from_iterable(map(dict.values, dicts))
        kinds = None
    return False


@lru_cache(4096)
def _tag_without(layout: Layout, names: tuple[str, ...]) -> Any:
    return object_tag(without(layout.shape, names))


def _packable(value: Any) -> Any:
    """msgpack asks only once for each value, so this gives what it can pack."""
    while type(value) is Box:  # a key's may hold that of a value which could be shared
        value = value.content
    if type(value) is tuple:
        return [wire.TUPLE_TAG, *value]
    return wire.int_or_tagged(value) if type(value) is int else value
