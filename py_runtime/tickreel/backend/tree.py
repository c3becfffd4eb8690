"""A state as the rows of a tree, with what the last tick changed."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from tickreel.sim.changes import Steps, child, same
from tickreel.sim.values import decode, encode
from tickreel.sim.values.cells import cell_difference, is_real
from tickreel.sim.values.nodes import Array, Instance, unshared, unwrap
from tickreel.sim.values.paths import format_path
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.text import counted, in_order, show, title_of

MAX_ROWS = 20_000
MAX_MATCHES = 1000
PAGE = 100
_SEARCHED_CELLS = 1000  # a larger array is found by its path alone
_OPEN_DEPTH, _OPEN_SIZE = 2, 24
_PREVIEW_LENGTH, _TEXT_LENGTH = 120, 2000
_CONTAINERS = (dict, list, tuple, set, frozenset)

Change = Literal["changed", "added", "removed"]


class Row(Struct):
    """One line of the snapshot tree.

    `shown` of a container's `size` children follow it; a `more` row stands for the others.
    `address` leads back to the field. A set's members have none, as they keep no place.
    """

    path: str
    address: str | None
    depth: int
    key: str
    text: str
    type: Literal["container", "text", "value", "more"]
    size: int
    shown: int
    change: Change | None
    was: str | None


class _SetIndex(int):
    """A place in a set's listing."""


def steps_at(address: str) -> Steps:
    return tuple(decode(bytes.fromhex(address)))


def tree_rows(state: Any, before: Any, shown: Mapping[str, int]) -> list[Row]:
    """`shown` says, by path, how many children the user wants to see; 0 closes a container."""
    if not _size_of(state):
        return [replace(_row((), "state", 0, state, before), path="state")]
    rows = _child_rows(state, before, (), shown, shown.get("", PAGE))
    return list(islice(rows, MAX_ROWS))


def matching_rows(state: Any, before: Any, query: str) -> list[Row]:
    """The fields whose path or value holds `query`, each under its whole path."""
    return list(islice(_matches(state, before, (), query.casefold()), MAX_MATCHES))


def _child_rows(
    value: Any, before: Any, steps: Steps, shown: Mapping[str, int], count: int
) -> Iterator[Row]:
    depth = len(steps)
    for step, item, old in islice(_children(value, before), count):
        key = step if isinstance(step, str) and step.isidentifier() else show(step)
        row = _row((*steps, step), key, depth, item, old)
        opens_itself = (
            isinstance(unshared(item), dict) and depth < _OPEN_DEPTH and row.size <= _OPEN_SIZE
        )
        row.shown = shown.get(row.path, PAGE if opens_itself else 0) if row.size else 0
        yield row
        if row.shown:
            row.text = _title(item, row)
            yield from _child_rows(
                item, old if row.change else item, (*steps, step), shown, row.shown
            )
    if (size := _size_of(value)) > count:
        text = f"{size - count:,} more"
        yield Row(format_path(steps), None, depth, "", text, "more", size, count, None, None)


def _title(value: Any, row: Row) -> str:
    """What an open container says of itself, as its contents follow."""
    if isinstance(unshared(value), Array):
        return row.text
    return counted(row.size, "item") if type(value) in _CONTAINERS else title_of(value)


def _matches(value: Any, before: Any, steps: Steps, query: str) -> Iterator[Row]:
    path = format_path(steps) or "state"
    is_field = isinstance(inner := unshared(value), Array) and inner.size > _SEARCHED_CELLS
    if _size_of(value) and not is_field:
        for step, item, old in _children(value, before):
            if item is not REMOVED:
                yield from _matches(item, old, (*steps, step), query)
        return
    text = value if isinstance(value, str) else show(value, _TEXT_LENGTH)
    if query in path.casefold() or query in text.casefold():
        yield _row(steps, path, 0, value, before)


def _children(value: Any, before: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Each step with its value now and a tick ago, and then the keys that have just gone."""
    is_unchanged = before is value
    if isinstance(array := unshared(value), Array) and is_real(array) and array.shape:
        old = unshared(before)
        is_alike = is_real(old) and old.shape and old.shape[1:] == array.shape[1:]
        for index in range(array.shape[0]):
            row = array.row(index)
            was = old.row(index) if is_alike and index < old.shape[0] else REMOVED
            yield index, row, row if is_unchanged else was
        return
    value = unwrap(value)
    before = value if is_unchanged else unwrap(before)
    if isinstance(value, set | frozenset):
        earlier = set(map(encode, before)) if isinstance(before, set | frozenset) else ()
        for index, member in enumerate(in_order(value)):
            yield _SetIndex(index), member, member if encode(member) in earlier else REMOVED
        return
    if isinstance(value, dict) and isinstance(before, dict) and Instance in map(type, before):
        # An object that is a key equals only itself, so its earlier self is found by its looks.
        keys = {encode(key): key for key in value}
        before = {keys.get(encode(key), key): item for key, item in before.items()}
    for step, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield step, item, child(before, step)
    if isinstance(value, dict) and isinstance(before, dict) and before is not value:
        yield from ((key, REMOVED, old) for key, old in before.items() if key not in value)


def _row(steps: Steps, key: str, depth: int, value: Any, before: Any) -> Row:
    address = None if _SetIndex in map(type, steps) else encode(steps).hex()
    row = Row(format_path(steps), address, depth, key, "", "value", _size_of(value), 0, None, None)
    if value is REMOVED:
        row.text, row.change = show(before, _PREVIEW_LENGTH), "removed"
        return row
    row.text = show(value, _PREVIEW_LENGTH if row.size else _TEXT_LENGTH)
    if row.size:
        row.type = "container"
    elif isinstance(value, str):
        row.type = "text"
    if before is REMOVED:
        row.change = "added"
    elif before is not value and not same(before, value):
        row.change = "changed"
        row.was = None if row.size else show(before, _PREVIEW_LENGTH)
        if depth == 0 or type(steps[-1]) is not int:  # and not for each row of an array again
            row.text += _changed_cells(unshared(before), unshared(value))
    return row


def _changed_cells(before: Any, value: Any) -> str:
    if (cells := cell_difference(before, value)) is None:
        return ""
    error = "" if cells.error is None else f" by {cells.error:.3g}"
    most = " most" if cells.count > 1 else ""
    return f" · {counted(cells.count, 'cell')} changed,{most}{error} at {format_path(cells.at)}"


def _size_of(value: object) -> int:
    if isinstance(value := unshared(value), Array):
        return value.shape[0] if value.shape else 0
    value = unwrap(value)
    return len(value) if isinstance(value, _CONTAINERS) else 0
