"""The state of a program without `snapshot`: its attributes, less what cannot be read."""

import contextlib
from collections.abc import Iterable
from functools import partial
from operator import attrgetter, itemgetter, methodcaller
from types import FunctionType, MethodType, ModuleType
from typing import Any, cast
from weakref import WeakMethod

from tickreel.outside.random import MODULE_GENERATOR
from tickreel.sim.values import wire
from tickreel.sim.values.conversion import LEFT_OUT, Reading, Trail
from tickreel.sim.values.decoding import decode
from tickreel.sim.values.graph import GraphWalk
from tickreel.sim.values.nodes import Typed
from tickreel.sim.values.objects import (
    LISTED,
    STATE_READERS,
    ClassReader,
    Layout,
    class_name,
    has_hidden_state,
    object_tag,
)
from tickreel.sim.values.paths import MOST_STEPS_SHOWN, with_article
from tickreel.sim.values.tagging import ATOMS, PLAIN_TYPES, convert, tagged_node
from tickreel.sim.values.views import Unread

_CODE = (ModuleType, partial, attrgetter, itemgetter, methodcaller, WeakMethod)
MOST_DISCLOSED = 1000


class InstanceEncoder:
    """The encoder of one program's instance.

    `left_out` gathers why each path was left out, with `*` for every index and key.
    """

    def __init__(self, kind: type, name: str) -> None:
        self.left_out: dict[str, str] = {}
        self._code: dict[str, object] = {}
        self._reader = ClassReader(kind, for_state=True, program=name)
        self._is_bare = not has_hidden_state(kind)

    def encode(self, instance: object) -> bytes:
        reading, deeper = _StateReading(self.left_out, self._code), list[Any]()
        if not self._is_bare:
            reading.disclose((), "what a built-in base class holds")
        walk = GraphWalk(reading, deeper)
        row = walk.start_with(instance, self._reader)
        walk.read_all()
        for trail, held in reading.held_by_code:
            if not all(walk.has_placed(each) or _is_code(each) for each in held):
                reading.disclose(trail, "what a function holds")
        if deeper:
            shape = decode(walk.pack([row[0], *[None] * (len(row) - 1)])).shape
            row[0] = object_tag(shape._replace(names=(*shape.names, wire.DEEPER)))
            row.append(deeper)
        return walk.finish(row)


class _StateReading(Reading):
    """Rules that refuse nothing, and disclose all that they leave out but code."""

    readers = STATE_READERS
    shares_containers = True

    def __init__(self, left_out: dict[str, str], code: dict[str, object]) -> None:
        """`code` has the name of the function or class that each path was first seen to hold."""
        super().__init__("state")
        self.held_by_code: list[tuple[Trail, list[Any]]] = []
        self._code = code
        self._left_out = left_out
        self._kept: list[object] = []  # so that no other value takes an address in `skipped`

    def unreadable(self, value: object, trail: Trail) -> Any:
        if issubclass(type(value), type) and len(trail) > 2:  # as in {Wolf: 3}
            return tagged_node(Typed("class", class_name(cast(type, value))))
        if not _is_code(value):
            why = value.why if type(value) is Unread else with_article(type(value).__name__)
            self.disclose(trail, why)
        else:
            self._note_code(value, trail)
        return LEFT_OUT

    def _note_code(self, code: Any, trail: Trail) -> None:
        """It is state after all if it is a choice, as in `self.mode = self.hunt`, or holds data."""
        if issubclass(type(code), ModuleType):
            return  # asking it for anything might load it
        name = getattr(code.func if type(code) is partial else code, "__qualname__", None)
        if len(self._code) < MOST_DISCLOSED and self._code.setdefault(_path(trail), name) != name:
            self.disclose(trail, "a choice of functions or classes")
        if held := _held_by(code):
            self.held_by_code.append((trail, held))

    def too_deep(self, trail: Trail) -> Any:
        self.disclose(trail, "nested too deep")
        return LEFT_OUT

    def skip(self, trail: Trail) -> Any:
        self.disclose(trail, LISTED)
        return LEFT_OUT

    def note(self, value: object, reader: ClassReader, layout: Layout, trail: Trail) -> None:
        for name, why in layout.left_out.items():
            self.disclose((trail, name), why)
        for path in reader.paths:
            self._follow(value, path)

    def disclose(self, trail: Trail, why: str) -> None:
        if len(self._left_out) < MOST_DISCLOSED:
            self._left_out.setdefault(_path(trail), why)

    def _follow(self, value: object, path: list[str]) -> None:
        """Follows references too, since an object may stand elsewhere than on this path."""
        if not path or type(value) in ATOMS:
            return
        step, *rest = path
        self._kept.append(value)
        skipped = self.skipped.setdefault(id(value), set())
        for key, item in _children(value):
            if step == "*" or (type(key) in (str, int) and step == str(key)):
                if rest:
                    self._follow(item, rest)
                else:
                    skipped.add(key)


def _path(trail: Trail) -> str:
    steps = []
    while trail:
        steps.append(trail[1] if len(trail) == 2 else "*")
        trail = trail[0]
    if len(steps) > 2 * MOST_STEPS_SHOWN:
        steps[MOST_STEPS_SHOWN:-MOST_STEPS_SHOWN] = ["…"]
    return ".".join(steps[::-1]) or "self"


def _held_by(code: Any) -> list[Any]:
    kind = type(code)
    if kind is partial:
        return [*code.args, *code.keywords.values(), *_held_by(code.func)]
    if kind is FunctionType:
        with contextlib.suppress(ValueError):  # a cell that is not yet assigned
            return [cell.cell_contents for cell in code.__closure__ or ()]
    is_method = kind is MethodType and code.__self__ is not MODULE_GENERATOR
    return [code.__self__] if is_method else []


def _is_code(value: object) -> bool:
    """Whatever has a name and can be called is a function or a class, in Python or in C."""
    return issubclass(type(value), _CODE) or (callable(value) and hasattr(value, "__name__"))


def _children(value: Any) -> Iterable[tuple[Any, Any]]:
    try:
        if reader := STATE_READERS[type(value)]:
            return reader.attributes(value).items()
        value = value if type(value) in PLAIN_TYPES else convert(value)
    except TypeError:
        return ()
    if type(value) is dict:
        return value.items()
    return enumerate(value) if type(value) in PLAIN_TYPES - ATOMS else ()
