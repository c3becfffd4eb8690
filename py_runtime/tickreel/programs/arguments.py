"""Gives a class that was not written for Tickreel its arguments as they were, or refuses them.

Objects are built again from the classes that `__init__` itself names, so no reel brings one in.
"""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from tickreel.errors import UsageError
from tickreel.programs.signatures import init_parameters
from tickreel.sim.values import decode, encode, load
from tickreel.sim.values.objects import reader_of
from tickreel.sim.values.rebuilding import classes_named_by, hints_of, rebuilt
from tickreel.sim.values.tagging import COUNTERPARTS


def load_arguments(definition: type, config: bytes) -> dict[str, Any]:
    arguments: dict[str, Any] = load(config, "config")
    for name, tree in decode(config).items():
        if encode(arguments[name]) != encode(tree):
            with contextlib.suppress(Exception):  # `refuse_changed` has named it when recording
                arguments[name] = rebuilt(tree, _classes_of(definition, name))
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
    default = getattr(init_parameters(definition).get(parameter), "default", None)
    return classes_named_by([hints_of(definition.__init__).get(parameter), type(default)])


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
