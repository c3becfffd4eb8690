"""Builds stored objects again from classes that the program's own code names."""

import enum
import functools
import typing
from collections import ChainMap
from collections.abc import Iterable, Mapping
from typing import Any

from tickreel.sim.values.loading import labelled_in, load_tree
from tickreel.sim.values.nodes import Instance, Label, Reference, Shared, Typed
from tickreel.sim.values.objects import class_name, reader_of

Classes = Mapping[str, Any]
_BASES = dict, list, set, frozenset, tuple, str, bytes, int, float


class StoredObject:
    """An object whose class the program does not name. It has the attributes, and no method."""

    def __getattr__(self, name: str) -> Any:
        kind = type(self).__name__
        raise AttributeError(
            f"A stored {kind} has no {name!r}; name its class in the return annotation of the "
            "recorded function."
        )

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)


def classes_named_by(
    hints: Iterable[Any], *, deep: bool = True, subclasses: bool = False
) -> dict[str, Any]:
    """Those of these annotations, and if `deep` those of theirs, by name."""
    found: dict[str, Any] = {}
    waiting, seen = list(hints), set()
    for hint in waiting:
        waiting += typing.get_args(hint)
        if isinstance(hint, type) and hint not in seen and hint.__module__ != "builtins":
            seen.add(hint)
            found.setdefault(class_name(hint), hint)
            if deep:
                waiting += [*_fields_of(hint).values(), *hints_of(hint.__init__).values()]  # type: ignore[misc]
            if subclasses and reader_of(hint):
                waiting += type.__subclasses__(hint)
        elif isinstance(hint, enum.Enum):
            waiting.append(type(hint))
    return found


def hints_of(owner: object) -> dict[str, Any]:
    try:
        return typing.get_type_hints(owner)
    except Exception:  # an annotation in quotes may be anything
        found = getattr(owner, "__annotations__", {})
        return dict(found) if isinstance(found, dict) else {}


@functools.lru_cache(1024)
def _fields_of(kind: Any) -> dict[str, Any]:
    if fields := getattr(kind, "__pydantic_fields__", None):
        return {name: field.annotation for name, field in fields.items()}
    return hints_of(kind)


@functools.lru_cache(4096)
def _classes_of_field(kind: type, name: str) -> dict[str, Any]:
    return classes_named_by([_fields_of(kind).get(name)], deep=False)


@functools.lru_cache(1024)
def _stored_class(name: str) -> type:
    return type(name if name.isprintable() else "object", (StoredObject,), {})


def rebuilt(tree: Any, classes: Classes) -> Any:
    """Raises KeyError for a class that is not among them."""
    if (result := Rebuilder(tree, classes)).unknown:
        raise KeyError(result.unknown[0])
    return result.value


class Rebuilder:
    """The conversion of one decoded tree. `unknown` gets the classes that it had to do without."""

    def __init__(self, tree: Any, classes: Classes) -> None:
        self.unknown: list[str] = []
        self._labelled = labelled_in(tree)
        self._shared: dict[Label, Any] = {}
        self.value = self._built(tree, classes)

    def _built(self, tree: Any, classes: Classes) -> Any:
        kind = type(tree)
        if kind in (Instance, Reference, Shared) and tree.label in self._shared:
            return self._shared[tree.label]
        if kind is Reference:
            return self._built(self._labelled[tree.label], classes)
        if kind is Instance:
            return self._object(tree, classes)
        if kind is Shared:
            return self._container(tree, classes)
        if kind is Typed:
            return self._typed(tree, classes)
        if kind is dict:
            return {self._built(k, classes): self._built(v, classes) for k, v in tree.items()}
        if kind in (list, tuple, set, frozenset):
            return kind(self._built(item, classes) for item in tree)
        return load_tree(tree)

    def _container(self, shared: Shared, classes: Classes) -> Any:
        if type(shared.value) not in (list, dict):
            return self._shared.setdefault(shared.label, self._built(shared.value, classes))
        made = self._shared[shared.label] = type(shared.value)()
        (made.extend if type(made) is list else made.update)(self._built(shared.value, classes))
        return made

    def _object(self, tree: Instance, classes: Classes) -> Any:
        known: Any = classes.get(tree.class_name)
        if known is None or not reader_of(known):
            self.unknown.append(tree.class_name)
            known = _stored_class(tree.class_name)
        is_struct = hasattr(known, "__struct_fields__")
        made = None if is_struct else object.__new__(known)
        if tree.label is not None:
            self._shared[tree.label] = made
        # A library may have many classes of one name, and a field's own annotation tells which.
        attributes = {
            name: self._built(item, ChainMap(_classes_of_field(known, name), classes))  # type: ignore[arg-type]
            for name, item in tree.items()
            if not name.startswith("__")
        }
        if is_struct:
            made = known(**{name: attributes[name] for name in known.__struct_fields__})
            self._shared |= {} if tree.label is None else {tree.label: made}
            return made
        if hasattr(known, "__pydantic_fields__"):
            _fill_model(made, attributes)
            return made
        for name, value in attributes.items():
            object.__setattr__(made, name, value)
        return made

    def _typed(self, tree: Typed, classes: Classes) -> Any:
        known, value = classes.get(tree.class_name), self._built(tree.value, classes)
        if known is not None and issubclass(known, enum.Enum):
            return known(value)
        if known is not None and hasattr(known, "_make"):
            return known._make(value)
        base: Any = next((each for each in _BASES if type(value) is each), None)
        if known is None or base is None or not issubclass(known, base):
            self.unknown.append(tree.class_name)
            return value
        made = base.__new__(known, value)
        if base in (dict, list, set):
            base.__init__(made, value)
        for name, item in tree.details or ():
            vars(made)[name] = self._built(item, classes)
        return made


def _fill_model(made: Any, attributes: dict[str, Any]) -> None:
    """A field that is not stored was not set, which decides whether a client sends it on."""
    kind = type(made)
    fields, private = kind.__pydantic_fields__, kind.__private_attributes__
    extra = {k: v for k, v in attributes.items() if k not in fields and k not in private}
    vars(made).update(
        {
            k: attributes.get(k, None if v.is_required() else v.get_default())
            for k, v in fields.items()
        }
    )
    allows_extra = kind.model_config.get("extra") == "allow"
    vars(made).update({k: extra.pop(k) for k in [*extra] if k[:1] == "_" or not allows_extra})
    for name, value in {
        "__pydantic_fields_set__": {*(fields.keys() & attributes.keys()), *extra},
        "__pydantic_extra__": extra if allows_extra else None,
        "__pydantic_private__": {k: v for k, v in attributes.items() if k in private} or None,
    }.items():
        object.__setattr__(made, name, value)
