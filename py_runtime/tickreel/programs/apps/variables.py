"""An app's variables, read where it stands paused. They are shown and compared, and never hashed.

Reading calls no property or method of the app's. A library's object is a label, unless it is data.
"""

import contextlib
import enum
import sys
from collections.abc import Sequence
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any

from tickreel.errors import TickreelError, Unsupported
from tickreel.programs.apps.replaying import ReplayedApp
from tickreel.programs.apps.scopes import Scope, Scopes, locals_of
from tickreel.programs.apps.texts import Texts, without_secrets
from tickreel.sim.crashes import crash_type
from tickreel.sim.credentials.masks import blank_encoded
from tickreel.sim.values import wire
from tickreel.sim.values.conversion import IN_KEY, LEFT_OUT, Reading, Trail
from tickreel.sim.values.graph import GraphWalk
from tickreel.sim.values.nodes import ClassShape
from tickreel.sim.values.objects import (
    ClassReader,
    Layout,
    Readers,
    class_name,
    slots_of,
)
from tickreel.sim.values.tagging import PLAIN_TYPES
from tickreel.sim.values.views import library_names

_FRAMES = {GeneratorType: "gi_frame", CoroutineType: "cr_frame", AsyncGeneratorType: "ag_frame"}
_DATA_CLASSES = (
    "__dataclass_fields__",
    "__attrs_attrs__",
    "__pydantic_fields__",
    "__struct_fields__",
)
# The fields of the libraries' values that games compute with.
_VALUES = {
    **dict.fromkeys(["pygame.Rect", "pygame.FRect", "pgzero.ZRect"], "xywh"),
    **{"pygame.Vector2": "xy", "pygame.Vector3": "xyz", "pygame.Color": "rgba"},
}
# The libraries' objects that games keep their own attributes in, and the private ones to show.
_HOLDERS: dict[str, dict[str, str]] = {
    "pygame.Sprite": {"_Sprite__image": "image", "_Sprite__rect": "rect"},
    "pgzero.Actor": {"_image_name": "image", "_angle": "angle"},
    **{name: {} for name in ("pygame.AbstractGroup", "pygame.Event")},
    **{name: {} for name in ("types.SimpleNamespace", "argparse.Namespace")},
}
_INTERNALS = {
    *("_Sprite__g", "_GroupSingle__sprite", "spritedict", "lostsprites", "_spritelayers"),
    *("_spritelist", "_bgd", "_clip", "_default_layer", "_time_threshold", "_use_update"),
    *("_rect", "_anchor", "_anchor_value", "_untransformed_anchor", "_orig_surf", "_surf"),
}
_MOST_LAYOUTS = 1024


def read_variables(app: ReplayedApp) -> bytes:
    """All of them, encoded, without credentials."""
    try:
        return reader_for(app).encode_all()
    except (TickreelError, MemoryError):
        raise
    except Exception as error:  # as when a thread changes a dict meanwhile
        raise Unsupported(f"The app's variables cannot be read ({crash_type(error)}).") from None


def defined_names(app: ReplayedApp) -> set[str]:
    """What the app's modules call their classes and functions."""
    modules = reader_for(app).scopes.own_modules().values()
    classes = [each for names in modules for each in names.values() if issubclass(type(each), type)]
    return {name for names in [*modules, *map(vars, classes)] for name in names}


def tidied(app: ReplayedApp, text: str) -> str:
    """Without addresses and the app's folder."""
    return reader_for(app).texts.tidy(text)


def reader_for(app: ReplayedApp) -> "VariableReader":
    if VariableReader not in app.kept:
        app.kept[VariableReader] = VariableReader(Scopes(app), Texts(app.folder))
    reader: VariableReader = app.kept[VariableReader]
    return reader


class VariableReader:
    """The reader of one run's variables, whole or a level at a time."""

    def __init__(self, scopes: Scopes, texts: Texts) -> None:
        self.scopes, self.texts = scopes, texts
        self._readers = _Readers(scopes)

    def top_level(self) -> dict[str, Any]:
        return without_secrets(self.scopes.top_level())

    def encode_all(self) -> bytes:
        return self.encode(_without_empty(self.top_level()))

    def encode(self, variables: dict[str, Any], without: Sequence[object] = ()) -> bytes:
        """The objects in `without` are not followed."""
        deeper: list[Any] = []
        walk = _Walk(_Reading(self._readers), deeper)
        walk.not_followed = {*map(id, without)}
        top = {name: walk.convert(value, ((), name), 1) for name, value in variables.items()}
        walk.read_all()
        top |= {wire.DEEPER: deeper} if deeper else {}
        if self.texts.may_be_untidy(data := walk.finish(top)):
            data = walk.pack(self.texts.tidy_all(top))
        return blank_encoded(data)

    def opened(self, value: Any) -> Any:
        """An object's attributes, or a group's sprites. Anything else is given back."""
        if (sprites := self._readers.sprites_of(value)) is not None:
            return sprites
        reader = self._readers[type(value)]
        return value if reader is None else reader.attributes(value)


class _ObjectReader(ClassReader):
    """A reader that takes attributes from where they are stored, past any property."""

    def __init__(self, kind: type, scopes: Scopes) -> None:
        self.class_name, self.paths = class_name(kind), []
        self._kind, self._scopes = kind, scopes
        self._libraries = libraries = list(library_names(kind))
        self._value_fields = next(filter(None, map(_VALUES.get, libraries)), "")
        self._renamed = {k: v for name in libraries for k, v in _HOLDERS.get(name, {}).items()}
        self._has_internals = any(name in _HOLDERS for name in libraries)
        self._slots = [*slots_of(kind), *getattr(kind, "__struct_fields__", ())]
        self._known: dict[tuple[str, ...], Layout] = {}
        self.frozen = bool(self._value_fields) and not scopes.defines(kind)
        self.empty = Layout(ClassShape(self.class_name, self.frozen, None, ()), {})

    def read(self, value: Any) -> tuple[Layout, Sequence[Any]]:
        found = self.attributes(value)
        key = (value.kind if type(value) is Scope else self.class_name, *found)
        if (layout := self._known.get(key)) is None:
            if len(self._known) == _MOST_LAYOUTS:
                self._known.clear()
            layout = self._known[key] = Layout(ClassShape(key[0], self.frozen, None, key[1:]), {})
        return layout, [*found.values()]

    def read_alike(self, values: Sequence[Any]) -> tuple[Layout, list[Sequence[Any]]] | None:
        layouts, attributes = zip(*map(self.read, values), strict=True)
        return (layouts[0], list(attributes)) if len({*layouts}) == 1 else None

    def attributes(self, value: Any) -> dict[str, Any]:
        if self.frozen:
            return {name: getattr(value, name) for name in self._value_fields}
        if self._kind is Scope:
            return without_secrets(_without_empty(value.variables()))
        if self._kind in _FRAMES:
            frame = getattr(value, _FRAMES[self._kind])
            names = locals_of(frame) if frame and self._scopes.runs(frame) else {}
            return without_secrets(Scope("locals", names).variables())
        return without_secrets(self._stored(value))

    def _stored(self, value: Any) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name in (*self._value_fields, *self._slots):
            with contextlib.suppress(AttributeError):
                found[name] = object.__getattribute__(value, name)
        if "pygame.Event" in self._libraries:
            found["type"] = value.type
        with contextlib.suppress(AttributeError):
            found |= object.__getattribute__(value, "__dict__")
        if "pygame.AbstractGroup" in self._libraries:
            found["sprites"] = _sprites_in(found)
        if "pgzero.Actor" in self._libraries and "_rect" in found and "_anchor" in found:
            rect, (across, down) = found["_rect"], found["_anchor"]
            found = {"x": rect.x + across, "y": rect.y + down, **found}
        internals = _INTERNALS if self._has_internals else ()
        return {
            self._renamed.get(name, name): item
            for name, item in found.items()
            if type(name) is str and name[:2] != "__" and name not in internals
        }


class _Readers(Readers):
    """The reader of each class, or None if its instances are plain values or labels."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._groups: set[type] = set()

    def __missing__(self, kind: type) -> ClassReader | None:
        libraries, is_own = set(library_names(kind)), any(map(self._scopes.defines, kind.__mro__))
        if "pygame.AbstractGroup" in libraries and not is_own:
            self._groups.add(kind)
        is_data = any(hasattr(kind, name) for name in _DATA_CLASSES)
        is_known = not libraries.isdisjoint([*_VALUES, *_HOLDERS]) and kind not in self._groups
        is_plain = issubclass(kind, (enum.Enum, *PLAIN_TYPES)) or "collections.deque" in libraries
        is_read = (
            kind is Scope or kind in _FRAMES or (not is_plain and (is_own | is_data | is_known))
        )
        self[kind] = _ObjectReader(kind, self._scopes) if is_read else None
        return self[kind]

    def sprites_of(self, value: Any) -> list[Any] | None:
        is_group = self[type(value)] is None and type(value) in self._groups
        return _sprites_in(vars(value)) if is_group else None


class _Reading(Reading):
    """Rules that refuse nothing, and give a label for what they do not read."""

    readers: _Readers
    shares_containers = True

    def __init__(self, readers: _Readers) -> None:
        super().__init__("state")
        self.readers = readers

    def unreadable(self, value: object, trail: Trail) -> Any:
        # Labels look alike, and keys must not.
        return LEFT_OUT if trail and trail[1] is IN_KEY else _label(value)

    def too_deep(self, trail: Trail) -> Any:
        return "<nested too deep>"


class _Walk(GraphWalk):
    """A walk that takes a group for the list of its sprites."""

    readers: _Readers
    not_followed: set[int]

    def convert(self, value: Any, trail: Trail, depth: int) -> Any:
        kind = type(value)
        if id(value) in self.not_followed:
            return self.reading.unreadable(value, trail)
        if kind not in PLAIN_TYPES and self.readers[kind] is None:
            if (sprites := self.readers.sprites_of(value)) is not None:
                return self.known(value) or self._link(value, sprites, trail, depth)
            if kind.__name__ == "ScancodeWrapper" or issubclass(kind, type):
                return self.reading.unreadable(value, trail)
        return super().convert(value, trail, depth)


def _sprites_in(group: dict[str, Any]) -> list[Any]:
    if "_GroupSingle__sprite" in group:
        return [each for each in [group["_GroupSingle__sprite"]] if each is not None]
    return list(group.get("_spritelist", group.get("spritedict", ())))


def _label(value: Any) -> str:
    kind = type(value)
    if issubclass(kind, type):
        return f"<class {value.__name__}>"
    if kind.__name__ in ("function", "method", "builtin_function_or_method"):
        return f"<function {value.__name__}>"
    if kind is getattr(sys.modules.get("pygame"), "Surface", None):
        with contextlib.suppress(RuntimeError):  # the display has been closed
            return "<Surface {}x{}>".format(*value.get_size())
    return f"<{kind.__name__.lstrip('_')}>"


def _without_empty(names: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in names.items()
        if type(value) is not Scope or _without_empty(value.variables())
    }
