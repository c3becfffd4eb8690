"""The fields in which two states differ."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from tickreel.sim.changes import Steps, child, same
from tickreel.sim.values import encode
from tickreel.sim.values.cells import CellDifference, cell_difference
from tickreel.sim.values.nodes import (
    Array,
    Instance,
    Shared,
    Standard,
    Typed,
    Wrapped,
    class_name_of,
    unshared,
    unwrap,
)
from tickreel.sim.values.removed import REMOVED

CLASS = "__class__"  # the last step of a difference between two classes


class Difference(NamedTuple):
    """One place in which two values differ.

    If `only_order` is set, `before` and `after` are a dict's keys in their two orders. Of two
    arrays, it is the cell with the largest error, and `cells` says how many more differ.
    """

    steps: Steps
    before: Any
    after: Any
    only_order: bool = False
    cells: CellDifference | None = None


def differences(before: Any, after: Any, steps: Steps = ()) -> Iterator[Difference]:
    if same(before, after):
        return
    if type(before) is Shared or type(after) is Shared:
        found = differences(unshared(before), unshared(after), steps)
        yield from chain([next(found, Difference(steps, before, after))], found)
    elif type(before) is type(after) is Array and before.shape:
        yield from _array_differences(before, after, steps)
    elif _has_class(before) or _has_class(after):
        yield from _object_differences(before, after, steps)
    elif type(before) is dict and type(after) is dict:
        yield from _dict_differences(before, after, steps)
    elif type(before) is type(after) and type(before) in (list, tuple):
        for index in range(max(len(before), len(after))):
            yield from differences(child(before, index), child(after, index), (*steps, index))
    else:
        yield Difference(steps, before, after)


def _array_differences(before: Array, after: Array, steps: Steps) -> Iterator[Difference]:
    if before.shape != after.shape:
        yield Difference(steps, before, after)
    elif before.class_name == after.class_name and (cells := cell_difference(before, after)):
        for index in cells.at:
            before, after = before.row(index), after.row(index)
        yield Difference((*steps, *cells.at), before, after, cells=cells)
    else:
        yield from _object_differences(before, after, steps)


def _has_class(value: Any) -> bool:
    return isinstance(value, Instance | Wrapped) and type(value) is not Standard


def _object_differences(before: Any, after: Any, steps: Steps) -> Iterator[Difference]:
    old, new = (dict(each) if type(each) is Instance else unwrap(each) for each in (before, after))
    if type(old) is not type(new):
        yield Difference(steps, before, after)
        return
    is_explained = class_name_of(before) != class_name_of(after)
    if is_explained:
        yield Difference((*steps, CLASS), class_name_of(before), class_name_of(after))
    for difference in differences(old, new, steps):
        is_explained = True
        yield difference
    if is_explained:
        return
    if type(before) is type(after) is Typed:  # such as another member with the same number
        yield Difference((*steps, CLASS), before.details, after.details)
    else:  # such as whether it is shared
        yield Difference(steps, before, after)


def _dict_differences(
    before: dict[Any, Any], after: dict[Any, Any], steps: Steps
) -> Iterator[Difference]:
    # Keys are matched by their bytes, because Python takes 1, 1.0 and True for one key.
    keys_before = {encode(key): key for key in before}
    keys_after = {encode(key): key for key in after}
    for code, key in (keys_before | keys_after).items():
        old = before[keys_before[code]] if code in keys_before else REMOVED
        new = after[keys_after[code]] if code in keys_after else REMOVED
        yield from differences(old, new, (*steps, key))
    if keys_before.keys() == keys_after.keys() and list(keys_before) != list(keys_after):
        yield Difference(steps, list(before), list(after), only_order=True)
