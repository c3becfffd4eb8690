"""The fields in which two states differ."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tickreel.sim.changes import Steps, child, same
from tickreel.sim.simulation import REMOVED
from tickreel.sim.values import encode


class Difference(NamedTuple):
    """If `only_order` is set, `before` and `after` are a dict's keys in their two orders."""

    steps: Steps
    before: Any
    after: Any
    only_order: bool = False


def differences(before: Any, after: Any, steps: Steps = ()) -> Iterator[Difference]:
    if same(before, after):
        return
    if type(before) is dict and type(after) is dict:
        yield from _dict_differences(before, after, steps)
    elif type(before) is type(after) and type(before) in (list, tuple):
        for index in range(max(len(before), len(after))):
            yield from differences(child(before, index), child(after, index), (*steps, index))
    else:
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
