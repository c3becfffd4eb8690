"""A tick's changes, as `changes()` gives them: `{path: new value or REMOVED}`."""

from collections.abc import Iterator, Mapping
from operator import attrgetter
from typing import Any

from tickreel.sim.values import decode, encode
from tickreel.sim.values.arrays import is_numpy
from tickreel.sim.values.nodes import Array, Instance, unwrap
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.wire import hashed

Steps = tuple[Any, ...]
Changes = Mapping[Steps, Any]

_EXACT_TYPES = (int, str, bool, bytes, type(None))
_ARRAY_PARTS = attrgetter("dtype", "shape", "int_type", "data")


def same(first: object, second: object) -> bool:
    """Equality as hashes see it: 1 is not 1.0 or True, 0.0 is not -0.0, and NaN is NaN."""
    if type(first) is not type(second):
        return False
    if first is REMOVED or type(first) in _EXACT_TYPES:
        return first == second
    return hashed(encode(first)) == hashed(encode(second))


def child(container: Any, step: Any) -> Any:
    """The value under a key or index, or REMOVED if there is none."""
    container = unwrap(container)
    if isinstance(container, dict):
        return container.get(step, REMOVED)
    is_sequence = isinstance(container, list | tuple) or (is_numpy(container) and container.ndim)
    if is_sequence and type(step) is int and 0 <= step < len(container):
        return container[step]
    return REMOVED


def value_at(state: Any, path: Steps) -> Any:
    for step in path:
        state = child(state, step)
    return state


def changes_between(before: Any, after: Any) -> Changes:
    """What `apply_changes` needs to turn one plain value into the other, key order included."""
    return dict(_changes(before, after, ()))


def apply_changes(state: Any, changes: Changes) -> Any:
    """The changed state; `state` itself is used up. Raises LookupError for a path it lacks."""
    # Shorter paths go first, and so do a list's lower indexes, which makes each new one an append.
    for path in sorted(changes, key=lambda path: (len(path), _list_index(state, path))):
        state = _changed(state, path, changes[path])
    return state


def _list_index(state: Any, path: Steps) -> int:
    is_index = path and type(path[-1]) is int and not isinstance(value_at(state, path[:-1]), dict)
    return path[-1] if is_index else 0


def _changed(container: Any, path: Steps, value: Any) -> Any:
    if not path:
        if value is REMOVED:
            raise LookupError("the whole state cannot be removed")
        return value
    step, container = path[0], container.tolist() if is_numpy(container) else unwrap(container)
    if len(path) > 1:
        value = _changed(child(container, step), path[1:], value)
    if isinstance(container, dict):
        if value is REMOVED:
            container.pop(step, None)
        else:
            container[step] = value
        return container
    if not isinstance(container, list | tuple) or type(step) is not int or step < 0:
        raise LookupError(step)
    items = container if isinstance(container, list) else list(container)
    if value is REMOVED:
        del items[step:]  # a list that has no such index has no later one either
    elif step == len(items):
        items.append(value)
    else:
        items[step] = value
    return items if items is container else tuple(items)


def _changes(before: Any, after: Any, path: Steps) -> Iterator[tuple[Steps, Any]]:
    if _is_stored_alike(before, after):
        return
    if _are_alike_mappings(before, after) and _keeps_order(before, after):
        yield from (((*path, key), REMOVED) for key in before if key not in after)
        for key, item in after.items():
            yield from _changes(before.get(key, REMOVED), item, (*path, key))
    elif type(before) is type(after) is list and not _has_shifted(before, after):
        for index, item in enumerate(after):
            yield from _changes(child(before, index), item, (*path, index))
        if len(after) < len(before):
            yield (*path, len(after)), REMOVED
    else:
        yield path, after


def _is_stored_alike(before: Any, after: Any) -> bool:
    if type(before) is not type(after) or before is REMOVED or type(before) in _EXACT_TYPES:
        return same(before, after)
    if type(before) is Array and type(before.data) is bytes:
        return _ARRAY_PARTS(before) == _ARRAY_PARTS(after)
    return encode(before) == encode(after)  # with the widths of integers, which no hash covers


def _are_alike_mappings(before: Any, after: Any) -> bool:
    if type(before) is type(after) is Instance:
        return bool((before.shape, before.label) == (after.shape, after.label))
    return type(before) is type(after) is dict


def _keeps_order(before: dict[Any, Any], after: dict[Any, Any]) -> bool:
    """Whether the keys that stay lead in their old order, and all can be looked up (NaN cannot)."""
    kept = [key for key in before if key in after]
    unusual = [key for key in (*before, *after) if type(key) not in _EXACT_TYPES]
    can_be_found = not unusual or decode(encode(unusual)) == unusual
    return can_be_found and same(kept, list(after)[: len(kept)])


def _has_shifted(before: list[Any], after: list[Any]) -> bool:
    """A queue that lost its head differs at every index, and is smaller stored whole."""
    return len(after) < len(before) and (not after or not same(before[0], after[0]))
