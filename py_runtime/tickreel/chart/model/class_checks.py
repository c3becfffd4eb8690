"""Mistakes in a Python declaration that its JSON form would hide, or name in JSON's words."""

from collections.abc import Iterator, Mapping

from tickreel.chart.model.spec import Declared, Event, Layer, Section, Slot, State, Transition
from tickreel.sim.authored import Invalid
from tickreel.sim.values.paths import json_path

_MEMBERS: dict[str, type[Declared]] = {
    "layers": Layer,
    "states": State,
    "transitions": Transition,
    "events": Event,
    "sections": Section,
    "context": Slot,
}
_KEYED = ("sections", "context")
_KEYWORDS = {kind: keyword for keyword, kind in _MEMBERS.items()}
_EXAMPLES = {
    Layer: 'Layer("name", [...])',
    State: 'State("name")',
    Transition: 'Transition("name", to="state")',
    Event: 'Event("name")',
    Section: 'Section({"field": default})',
    Slot: "Slot(default)",
}


def check_classes(root: Declared) -> None:
    """Raises Invalid. A list that holds itself is left for the JSON check to report."""
    waiting: list[tuple[str, object, type[Declared] | None]] = [("", root, type(root))]
    seen = set()
    while waiting:
        path, value, wanted = waiting.pop()
        _require_class(path, value, wanted)
        if id(value) not in seen:
            seen.add(id(value))
            waiting += reversed(list(_inside(path, value)))


def _inside(path: str, value: object) -> Iterator[tuple[str, object, type[Declared] | None]]:
    if not isinstance(value, Declared):
        yield from ((where, each, None) for where, each in _items(path, value))
        return
    for name in value.__struct_fields__:
        field, at = getattr(value, name), json_path(path, name)
        if name == "when":
            _require_names(at, field)
        # A list in place of a dict, or the reverse, is for the JSON check to name.
        if name in _MEMBERS and isinstance(field, Mapping) == (name in _KEYED):
            yield from ((where, each, _MEMBERS[name]) for where, each in _items(at, field))
        else:
            yield at, field, None


def _items(path: str, value: object) -> Iterator[tuple[str, object]]:
    if isinstance(value, list | tuple):
        yield from ((json_path(path, index), each) for index, each in enumerate(value))
    elif isinstance(value, Mapping):
        for key, each in value.items():
            if not isinstance(key, str):
                raise Invalid(path, f"the key {key!r} is no string")
            yield json_path(path, key), each


def _require_class(path: str, value: object, wanted: type[Declared] | None) -> None:
    found = type(value)
    if wanted is None and isinstance(value, Declared):
        raise Invalid(path, f"a value holds only what JSON has: it has a {found.__name__}")
    if wanted is None or found is wanted:
        return
    if isinstance(value, Declared):
        remedy = f"pass it in {_KEYWORDS[type(value)]}="
    elif isinstance(value, Mapping) and "name" in value:
        remedy = "for dicts, use Chart.load"
    else:
        remedy = f"write {_EXAMPLES[wanted]}"
    raise Invalid(path, f"this {found.__name__} is no {wanted.__name__}; {remedy}")


def _require_names(path: str, when: object) -> None:
    if callable(when) or any(callable(each) for _, each in _items(path, when)):
        remedy = 'write when=["name"], and bind the function with @chart.condition("name")'
        raise Invalid(path, f"a chart names its conditions; {remedy}")
