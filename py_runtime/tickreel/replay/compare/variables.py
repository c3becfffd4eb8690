"""Follows two runs' variables over the ticks, to tell a changed constant from other behaviour."""

from typing import Any, NamedTuple

from tickreel.replay.compare.variable_walk import Unlike, Variables, VariableWalk
from tickreel.reports.fields import MAX_FIELDS
from tickreel.reports.report import Field
from tickreel.sim.values.text import show


class Found(NamedTuple):
    """A difference with the first tick on which it showed."""

    tick: int
    unlike: Unlike

    def field(self) -> Field:
        return Field(self.unlike.path(), self.tick, self.unlike.before, self.unlike.after)


class VariableComparison:
    """What has differed so far.

    A variable that differs from its first tick on counts among the `constants` until it changes.
    Any other is `parted`, or one of `renamed_parted` if only a guess has paired its two names.
    """

    def __init__(self) -> None:
        self.walk = VariableWalk()
        self.parted: list[Found] = []
        self.renamed_parted: list[Found] = []
        self._constants: dict[str, tuple[Found, str]] = {}
        self._known_values: set[tuple[Any, str]] = set()
        self._last: tuple[bytes, bytes] | None = None

    @property
    def constants(self) -> list[Found]:
        """Those that are copies of an earlier one are left out."""
        firsts: dict[str, Found] = {}
        for found, values in self._constants.values():
            if len(found.unlike.place.steps) <= 2 and values in firsts:
                values += found.unlike.path()
            firsts.setdefault(values, found)
        return list(firsts.values())

    def add(self, tick: int, old: bytes, new: bytes) -> None:
        last, self._last = self._last, (old, new)
        if old == new or last == (old, new) or self.parted:
            return
        earlier = None
        parted: list[Found] = []
        for unlike in self.walk.differences(Variables(old), Variables(new)):
            path, values = unlike.path(), f"{show(unlike.before)} {show(unlike.after)}"
            # Such as a constant in a new sprite, which takes the place of another in its list.
            copy = next((s for s in unlike.place.steps[::-1] if type(s) is str), None), values
            first, first_values = self._constants.get(path, (None, values))
            if first is None and copy not in self._known_values:
                earlier = earlier or (last and Variables(last[1]))
                if earlier and earlier.has(unlike.holder):
                    parted.append(Found(tick, unlike))
                else:
                    self._constants[path] = Found(tick, unlike), values
                    self._known_values.add(copy)
            elif first is not None and values != first_values and copy not in self._known_values:
                parted.append(self._constants.pop(path)[0])
            if len(parted) > MAX_FIELDS:
                break
        parted.sort(key=lambda found: found.tick)
        self.parted = [found for found in parted if not found.unlike.place.is_renamed]
        if not self.renamed_parted:
            self.renamed_parted = [found for found in parted if found.unlike.place.is_renamed]


def variable_fields(one: bytes, other: bytes, tick: int) -> list[Field]:
    """Up to one more than MAX_FIELDS."""
    unlikes = VariableWalk().differences(Variables(one), Variables(other))
    return [
        Found(tick, each).field() for each, _ in zip(unlikes, range(MAX_FIELDS + 1), strict=False)
    ]
