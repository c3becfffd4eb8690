"""Finds the attributes that ticks change and `snapshot` never reads. It needs no `restore`."""

import contextlib
import random
from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, NoReturn

from tickreel.native.doctor.attributes import (
    Attribute,
    Leaf,
    attributes_of,
    is_library_object,
    leaves,
    own_objects,
)
from tickreel.native.doctor.findings import Diagnosis, Finding
from tickreel.native.doctor.trial import Trial, TrialPlan
from tickreel.native.doctor.trial_runner import TrialRunner
from tickreel.reel.ticks import RecordedTick
from tickreel.reports.facts import disclosure
from tickreel.sim.changes import Steps

_FIRST_TICKS, _LATER_TICKS = 10, 30
_MOST_LEAVES = 300_000
_MOST_TRIALS = 12

_Key = tuple[type, str]
_Slot = tuple[object, str]


class MissedAttribute(NamedTuple):
    """An attribute that changes and is not in the snapshot.

    `is_foreign` if it holds a library's object, of which only the library knows the state.
    """

    attribute: Attribute
    tick: int
    is_foreign: bool


def check_state(runner: TrialRunner, diagnosis: Diagnosis) -> Iterator[Finding]:
    """What each tick sets anew before it is read is no state, unless nothing else is checked."""
    if runner.program.state_is_instance:  # it misses nothing but what the verdict discloses
        if diagnosis.report is not None and (text := disclosure(diagnosis.report)):
            diagnosis.notes.append(text)
        return
    faults = missed = runner.run(_HidingTrial(runner.plan).missed)
    is_constant = len(set(filter(None, runner.reference.states))) == 1
    if not is_constant:
        # With restore(), its own check has tried what later ticks depend on.
        faults = [] if runner.program.can_restore else [one for one in missed if not one.is_foreign]
    named = {(each.file, each.line) for each in diagnosis.findings}
    rest = [one.attribute for one in missed if one not in faults]
    if labels := ", ".join(each.label for each in rest if each.location not in named):
        diagnosis.notes.append(
            f"Replay does not check {labels}, which ticks change and snapshot() leaves out."
        )
    for number, (attribute, tick, _) in enumerate(faults):
        is_tried = not is_constant and number < _MOST_TRIALS
        if is_tried and runner.compare(_ForgettingTrial(runner.plan, attribute.label)) is None:
            continue
        message = (
            f"{attribute.label} changes and snapshot() leaves it out, so replay does not check "
            "it; return it from snapshot(), or, if it is no state, list it in the class's "
            "`unchecked`."
        )
        yield Finding.at(attribute.location, "state", message, tick)


class _Unreadable:
    """A stand-in for an attribute, which raises on any use."""

    def _refuse(self, *_: object) -> NoReturn:
        raise LookupError

    __bool__ = __eq__ = __hash__ = __repr__ = __getattr__ = _refuse


@contextlib.contextmanager
def _hidden(slots: Collection[_Slot]) -> Iterator[None]:
    kept = [(owner, name, attributes_of(owner)[name]) for owner, name in slots]
    for owner, name, _ in kept:
        _put(owner, name, _Unreadable())
    try:
        yield
    finally:
        for owner, name, value in kept:
            _put(owner, name, value)


def _put(owner: object, name: str, value: object) -> None:
    if name in getattr(owner, "__dict__", ()):
        vars(owner)[name] = value
    else:
        object.__setattr__(owner, name, value)


class _HidingTrial(Trial):
    """A trial that now and then hides each changed attribute, and takes the snapshot again."""

    def __init__(self, plan: TrialPlan) -> None:
        super().__init__(plan)
        first, count = plan.case.first, plan.last - plan.case.first
        later = (first + int(turn * 0.618034 % 1 * count) for turn in range(_LATER_TICKS))
        self._ticks = {*range(first, first + _FIRST_TICKS), *later}
        self._leaves_left = _MOST_LEAVES
        self._objects: dict[int, object] = {}  # kept, so that their ids stay theirs
        self._contents: dict[int, dict[str, int]] = {}
        self._changed: dict[_Key, int] = {}
        self._foreign: set[_Key] = set()
        self._cleared: set[_Key] = set()  # in the snapshot, or no state

    def missed(self) -> list[MissedAttribute]:
        self.run()
        found = [
            MissedAttribute(Leaf("", object, *key).attribute(), tick, key in self._foreign)
            for key, tick in self._changed.items()
            if key not in self._cleared
        ]
        # What no line of the program sets is a base class's own business.
        return [each for each in found if each.attribute.location is not None]

    def before_state(self) -> None:
        is_due = self.tick in self._ticks and self._leaves_left > 0
        if not is_due and self.tick != self.plan.last:
            return
        slots, shared = self._look()
        state = self._covered()
        for key in self._changed.keys() - self._cleared:
            # A list under two names is in the snapshot if either name is.
            with _hidden([slot for each in shared[key] for slot in slots[each]]):
                if self._covered() != state:
                    self._cleared.add(key)
        self.engine.forget_state()

    def take_state(self) -> bytes | None:
        """Its trace is not compared."""
        return None

    def _look(self) -> tuple[dict[_Key, list[_Slot]], dict[_Key, set[_Key]]]:
        """Notes what has changed. Gives each attribute's places, and those that share its parts."""
        objects = own_objects(self.engine.sim)
        self._objects |= {id(each): each for each in objects.values()}
        others: dict[int, Steps] = {id(each): (id(each),) for each in objects.values()}
        slots: dict[_Key, list[_Slot]] = defaultdict(list)
        holders: dict[int, set[_Key]] = defaultdict(set)
        for path, owner in objects.items():
            contents = {}
            for name, value in attributes_of(owner).items():
                if _is_generator(value) or self._is_unchecked((*path, name)):
                    self._cleared.add((type(owner), name))
                    continue
                if is_library_object(value):
                    self._foreign.add((type(owner), name))
                parts: dict[int, Steps] = {}
                found = leaves({name: value}, seen=ChainMap(parts, others))
                self._leaves_left -= len(found)
                contents[name] = hash(tuple(leaf.text for leaf in found.values()))
                slots[type(owner), name].append((owner, name))
                for part in parts:
                    holders[part].add((type(owner), name))
            before = self._contents.get(id(owner), contents)
            for name, content in contents.items():
                if before.get(name) != content:
                    self._changed.setdefault((type(owner), name), self.tick)
            self._contents[id(owner)] = contents
        shared = defaultdict(set, {key: {key} for key in slots})
        for keys in holders.values():
            for key in keys:
                shared[key] |= keys
        return slots, shared

    def _covered(self) -> bytes | None:
        self.engine.forget_state()
        try:
            return self.engine.state()
        except Exception:
            return None

    def _is_unchecked(self, path: Steps) -> bool:
        listed = getattr(self.engine.sim, "unchecked", ())
        return isinstance(listed, tuple | list) and any(
            len(path) >= len(parts) and all(map(fnmatchcase, map(str, path), parts))
            for parts in (str(each).split(".") for each in listed)
        )

    def step(self, tick: RecordedTick) -> None:
        super().step(tick)
        if self.engine.has_changes and tick.number == self.plan.case.first + 1:
            # The log behind changes() is the record of the state, and no part of it.
            sim = self.engine.sim
            names = getattr(getattr(sim.changes, "__code__", None), "co_names", ())
            self._cleared |= {(type(sim), name) for name in names}


def _is_generator(value: Any) -> bool:
    """Its state is checked through whatever is drawn from it."""
    return isinstance(value, random.Random) or type(value).__module__.startswith("numpy.random")


class _ForgettingTrial(Trial):
    """A trial that makes one attribute unreadable before each step, which has to set it anew."""

    def __init__(self, plan: TrialPlan, label: str) -> None:
        super().__init__(plan)
        self._label = label

    def step(self, tick: RecordedTick) -> None:
        name = self._label.rpartition(".")[2]
        owners = [
            owner
            for owner in own_objects(self.engine.sim).values()
            if Leaf("", object, type(owner), name).label == self._label
            and name in attributes_of(owner)
        ]
        for owner in owners:
            _put(owner, name, _Unreadable())
        super().step(tick)
        if any(type(attributes_of(owner).get(name)) is _Unreadable for owner in owners):
            raise LookupError
