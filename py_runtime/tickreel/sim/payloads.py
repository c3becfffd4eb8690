"""Checks a job's requests and results against their declared types, and never converts them."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any

import msgspec
from msgspec import inspect

from tickreel.sim.values.decoding import decode_tree
from tickreel.sim.values.loading import load_tree
from tickreel.sim.values.nodes import Instance, Reference, Typed
from tickreel.sim.values.objects import class_name, reader_of
from tickreel.sim.values.tagging import PLAIN_TYPES


class _StoredObject(SimpleNamespace):
    """A stored object which msgspec reads by its attributes, even if its fields are renamed."""

    __slots__ = ("_stored_class",)


def checked_payload(data: bytes, declared: Any) -> Any:
    """The value for the program. Raises what msgspec or the declared class raises if it misfits."""
    tree, has_nodes = decode_tree(data)
    value = load_tree(tree) if has_nodes else tree
    if declared is Any:
        return value
    try:
        _convert(value, declared)
    except Exception:
        if not has_nodes:
            raise
        _convert(_with_objects(tree, {}), declared)
    return value


def impossible_part(declared: Any) -> type | None:
    """A class within `declared` of which no value that a reel can hold is an instance."""
    kinds = _custom_classes(inspect.type_info(declared), set())
    return next((kind for kind in kinds if not _can_pass(kind)), None)


def _convert(value: object, declared: Any) -> None:
    msgspec.convert(value, declared, builtin_types=(bytes,), from_attributes=True, dec_hook=_custom)


def _custom(declared: Any, value: Any) -> object:
    """msgspec asks this about a class that it does not know, and wants an instance back."""
    kind = getattr(declared, "__origin__", declared)
    if isinstance(value, _StoredObject):
        for each in _family(kind):
            if class_name(each) == value._stored_class:
                return object.__new__(each)
    elif hasattr(kind, "model_validate"):
        return kind.model_validate(value)
    if not isinstance(value, kind):
        given = value._stored_class if isinstance(value, _StoredObject) else type(value).__name__
        raise TypeError(f"Expected `{kind.__name__}`, got `{given}`")
    return value


def _family(kind: type) -> Iterator[type]:
    yield kind
    children: list[type] = type.__subclasses__(kind)
    for child in children:
        yield from _family(child)


def _with_objects(tree: Any, labelled: dict[object, _StoredObject]) -> Any:
    if isinstance(tree, Instance | Reference):
        found = (
            _StoredObject()
            if tree.label is None
            else labelled.setdefault(tree.label, _StoredObject())
        )
        if isinstance(tree, Instance):
            found._stored_class = tree.class_name
            vars(found).update((name, _with_objects(item, labelled)) for name, item in tree.items())
        return found
    if type(tree) is Typed:
        return _with_objects(tree.value, labelled)
    if type(tree) is dict:
        items = [_with_objects(item, labelled) for item in tree.values()]
        return dict(zip(load_tree(dict.fromkeys(tree)), items, strict=True))
    if type(tree) in (list, tuple, set, frozenset):
        return [_with_objects(item, labelled) for item in tree]
    return load_tree(tree)


def _custom_classes(info: object, seen: set[int]) -> Iterator[type]:
    if id(info) in seen:
        return
    seen.add(id(info))
    if isinstance(info, inspect.CustomType):
        yield info.cls
    elif isinstance(info, inspect.Type | inspect.Field | tuple):
        for part in info if isinstance(info, tuple) else msgspec.structs.astuple(info):
            yield from _custom_classes(part, seen)


def _can_pass(kind: type) -> bool:
    if kind.__module__.startswith("numpy") or reader_of(kind):
        return True
    return issubclass(kind, PurePath) or any(
        issubclass(each, kind) for each in (*PLAIN_TYPES, complex, range, Fraction)
    )
