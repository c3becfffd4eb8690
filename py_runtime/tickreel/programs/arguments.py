"""Gives a class that was not written for Tickreel its arguments as they were, or refuses them.

Objects are built again from the classes that `__init__` itself names, so no reel brings one in.
"""

import contextlib
import enum
import typing
from collections.abc import Iterator, Mapping
from typing import Any

from tickreel.errors import UsageError
from tickreel.programs.signatures import init_parameters
from tickreel.sim.values import decode, encode, load
from tickreel.sim.values.loading import load_tree
from tickreel.sim.values.nodes import Instance, Typed
from tickreel.sim.values.objects import class_name, reader_of
from tickreel.sim.values.tagging import COUNTERPARTS


def load_arguments(definition: type, config: bytes) -> dict[str, Any]:
    arguments: dict[str, Any] = load(config, "config")
    for name, tree in decode(config).items():
        if encode(arguments[name]) != encode(tree):
            with contextlib.suppress(Exception):  # `refuse_changed` has named it when recording
                arguments[name] = _rebuilt(tree, _classes_of(definition, name))
    return arguments


def refuse_changed(definition: type, given: Mapping[str, Any], arriving: Mapping[str, Any]) -> None:
    """The run would be another than the user's, and verify all the same."""
    for name, value in given.items():
        lost = next(_containers_in(value, set()), None)
        if lost is None and encode(value) != encode(arriving[name]):
            lost = type(value)
        if lost is not None:
            raise UsageError(
                f"The config's {name} would not reach {definition.__name__} as it is, since a reel "
                f"cannot build its {lost.__name__} again. If that is an enum, a dataclass or a "
                "plain class, name it in the parameter's annotation; otherwise pass plain data, "
                "and build it in the __init__ of a subclass."
            )


def _classes_of(definition: Any, parameter: str) -> dict[str, Any]:
    """Those of its annotation and default, and of theirs, by name."""
    found: dict[str, Any] = {}
    default = getattr(init_parameters(definition).get(parameter), "default", None)
    waiting = [_hints(definition.__init__).get(parameter), type(default)]
    for hint in waiting:
        waiting += typing.get_args(hint)
        if isinstance(hint, type) and class_name(hint) not in found:
            found[class_name(hint)] = hint
            waiting += [*_hints(hint).values(), *_hints(hint.__init__).values()]  # type: ignore[misc]
            waiting += [type(each) for each in vars(hint).values() if isinstance(each, enum.Enum)]
    return found


def _hints(owner: object) -> dict[str, Any]:
    try:
        return typing.get_type_hints(owner)
    except (NameError, TypeError):
        return {}


def _rebuilt(tree: Any, classes: dict[str, Any]) -> Any:
    kind = type(tree)
    if kind is Instance and reader_of(known := classes[tree.class_name]):
        attributes = {name: _rebuilt(item, classes) for name, item in tree.items()}
        if hasattr(known, "__pydantic_fields__"):
            return known.model_construct(**attributes)
        made = object.__new__(known)
        for name, value in attributes.items():
            object.__setattr__(made, name, value)
        return made
    if kind is Typed:
        known, value = classes[tree.class_name], _rebuilt(tree.value, classes)
        return known(value) if issubclass(known, enum.Enum) else known._make(value)
    if kind is dict:
        return {_rebuilt(key, classes): _rebuilt(item, classes) for key, item in tree.items()}
    if kind in (list, tuple, set, frozenset):
        return kind(_rebuilt(item, classes) for item in tree)
    return load_tree(tree, "config")


def _containers_in(value: Any, seen: set[int]) -> Iterator[type]:
    """Those that are stored as plain ones, such as a deque, which would lose its length."""
    kind = type(value)
    if kind in COUNTERPARTS:
        yield kind
    elif kind in (dict, list, tuple):
        for item in value.values() if kind is dict else value:
            yield from _containers_in(item, seen)
    elif (reader := reader_of(kind)) and id(value) not in seen:
        seen.add(id(value))
        yield from _containers_in(reader.attributes(value), seen)
