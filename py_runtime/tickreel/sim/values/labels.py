"""Names shared values by their paths, where a state is to be read or compared by people.

The numbers in the bytes shift whenever a shared object comes or goes, and a path does not.
"""

from typing import Any

from tickreel.sim.values.decoding import decode_tree
from tickreel.sim.values.nodes import Instance, Shared, Typed
from tickreel.sim.values.paths import format_path

_NESTING = (dict, list, tuple, Instance, Shared, Typed)


def decode_for_reading(data: bytes) -> Any:
    """As `decode`. What stands within a set or a key has no path, and keeps its number."""
    tree, has_nodes = decode_tree(data)
    names: dict[Any, str] = {}
    if has_nodes:
        _find_paths(tree, (), names)
    return decode_tree(data, names=names)[0] if names else tree


def _find_paths(value: Any, steps: tuple[Any, ...], names: dict[Any, str]) -> None:
    if isinstance(value, Instance | Shared) and value.label is not None:
        names[value.label] = format_path(steps) or "state"
    if isinstance(value, Shared | Typed):
        _find_paths(value.value, steps, names)
    elif type(value) in _NESTING:
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            if type(item) in _NESTING:
                _find_paths(item, (*steps, step), names)
