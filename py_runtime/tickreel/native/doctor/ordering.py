"""Decides the order in which the program's own code gets the members of a set."""

import collections
import functools
import heapq
import itertools
import math
import sys
from collections.abc import Callable, Collection
from types import BuiltinFunctionType, FrameType
from typing import Any

import tickreel.math
from tickreel.errors import BadValue
from tickreel.native.doctor.attributes import leaves
from tickreel.native.doctor.findings import SourceLine
from tickreel.native.doctor.fixed_sources import FixedSources
from tickreel.native.doctor.own_code import location_of_frame
from tickreel.native.doctor.probes import Probes
from tickreel.sim.values import encode

# These ints are their own hash on 32 bits as on 64.
_SMALL_INTS = range(2**31 - 1)
_ITERATING: list[object] = [
    *(list, tuple, dict, iter, enumerate, zip, map, filter, sorted, min, max, sum),
    *(collections.deque, collections.Counter, functools.reduce, heapq.nsmallest, heapq.nlargest),
    *(math.prod, tickreel.math.sum),
    *(tool for tool in vars(itertools).values() if isinstance(tool, type)),
]
_ITERATING_IDS = frozenset(map(id, _ITERATING)) - {id(itertools.repeat)}
_ITERATING_METHODS = ("join", "extend", "extendleft", "fromkeys")
# Their other arguments are values, such as the two sets in max(a, b, key=len).
_ITERATING_ALONE = frozenset(map(id, (min, max)))


class SetOrdering(Probes):
    """The probes that give a set's members in a fixed order, reversed at the `reversed_at` lines.

    A set of small ints keeps its own order, which is the same everywhere.
    """

    def __init__(self, reversed_at: Collection[SourceLine] = ()) -> None:
        self.locations: dict[SourceLine, None] = {}
        self._reversed_at = reversed_at
        self.sources: FixedSources | None = None

    def loop(self, iterable: Any) -> Any:
        if isinstance(iterable, set | frozenset):
            return self._ordered(iterable, location_of_frame(sys._getframe(1)))
        return iterable

    def call(self, function: Any) -> Any:
        return self.stand_in(function, sys._getframe(1))

    def stand_in(self, function: Any, caller: FrameType) -> Any:
        name = function.__name__ if type(function) is BuiltinFunctionType else None
        if id(function) in _ITERATING_IDS or name in _ITERATING_METHODS:
            return functools.partial(self._call_in_order, function, location_of_frame(caller))
        if name == "pop" and isinstance(function.__self__, set):
            return functools.partial(self._pop, function.__self__, location_of_frame(caller))
        return function if self.sources is None else self.sources.stand_in(function)

    def _call_in_order(
        self, function: Callable[..., Any], location: SourceLine, /, *arguments: Any, **named: Any
    ) -> Any:
        iterated = len(arguments)
        if id(function) in _ITERATING_ALONE and iterated > 1:
            iterated = 0
        elif function is functools.reduce:
            iterated = 2
        elif function.__name__ == "fromkeys":
            iterated = 1
        ordered = [self._ordered(argument, location) for argument in arguments[:iterated]]
        return function(*ordered, *arguments[iterated:], **named)

    def _pop(self, members: set[Any], location: SourceLine) -> Any:
        ordered = self._ordered(members, location)
        if ordered is members:
            return members.pop()
        members.remove(ordered[0])
        return ordered[0]

    def _ordered(self, members: Any, location: SourceLine) -> Any:
        if not isinstance(members, set | frozenset) or len(members) < 2:
            return members
        if all(isinstance(member, int) and int(member) in _SMALL_INTS for member in members):
            return members
        self.locations[location] = None
        return sorted(members, key=_rank, reverse=location in self._reversed_at)


def _rank(member: object) -> bytes:
    try:
        return encode(member)
    except BadValue:
        shallow = leaves({"member": member}, depth=3)
        return repr([leaf.text for leaf in shallow.values()]).encode(errors="replace")
