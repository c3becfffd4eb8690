"""Builds stored objects again from classes that the program's annotations name."""

import enum
import typing
from collections.abc import Iterable
from typing import Any

from tickreel.sim.values.loading import load_tree
from tickreel.sim.values.nodes import Instance, Typed
from tickreel.sim.values.objects import class_name, reader_of


def classes_named_by(hints: Iterable[Any]) -> dict[str, Any]:
    """Those of these annotations, and of theirs, by name."""
    found: dict[str, Any] = {}
    waiting, seen = list(hints), set()
    for hint in waiting:
        waiting += typing.get_args(hint)
        if isinstance(hint, type) and hint not in seen:
            seen.add(hint)
            found.setdefault(class_name(hint), hint)
            waiting += [*hints_of(hint).values(), *hints_of(hint.__init__).values()]  # type: ignore[misc]
            waiting += [type(each) for each in vars(hint).values() if isinstance(each, enum.Enum)]
    return found


def hints_of(owner: object) -> dict[str, Any]:
    try:
        return typing.get_type_hints(owner)
    except (NameError, TypeError):
        return {}


def rebuilt(tree: Any, classes: dict[str, Any]) -> Any:
    """Raises KeyError for a class that is not among them."""
    kind = type(tree)
    if kind is Instance and reader_of(known := classes[tree.class_name]):
        attributes = {name: rebuilt(item, classes) for name, item in tree.items()}
        if hasattr(known, "__pydantic_fields__"):
            return known.model_construct(**attributes)
        made = object.__new__(known)
        for name, value in attributes.items():
            object.__setattr__(made, name, value)
        return made
    if kind is Typed:
        known, value = classes[tree.class_name], rebuilt(tree.value, classes)
        return known(value) if issubclass(known, enum.Enum) else known._make(value)
    if kind is dict:
        return {rebuilt(key, classes): rebuilt(item, classes) for key, item in tree.items()}
    if kind in (list, tuple, set, frozenset):
        return kind(rebuilt(item, classes) for item in tree)
    return load_tree(tree)
