"""Walks two runs' variables side by side, whatever their names and however they are shared."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from tickreel.reports.diff import differences
from tickreel.sim.changes import Steps, child, same
from tickreel.sim.values.decoding import decode_tree
from tickreel.sim.values.loading import labelled_in
from tickreel.sim.values.nodes import Array, Instance, Reference, Shared, Typed, class_name_of
from tickreel.sim.values.paths import format_path
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.tagging import ATOMS
from tickreel.sim.values.text import show

_SEQUENCES, _SETS = (list, tuple), (set, frozenset)
_NUMBERS = (bool, int, float)
_SCOPES = "locals", "module", "class"


class Variables:
    """One run's decoded variables at a tick."""

    def __init__(self, data: bytes) -> None:
        self.top, has_nodes = decode_tree(data)
        self._labelled = labelled_in(self.top) if has_nodes else {}

    def resolved(self, value: Any) -> Any:
        """What a reference stands for, and the contents of a named tuple or a list's subclass."""
        if type(value) is Reference:
            value = self._labelled[value.label]
        if type(value) is Shared:
            value = value.value
        is_container = type(value) is Typed and type(value.value) in (*_SEQUENCES, *_SETS, dict)
        return value.value if is_container and type(value.details) is not str else value

    def has(self, steps: Steps) -> bool:
        value = self.top
        for step in steps:
            value = self.resolved(child(value, step))
        return value is not REMOVED


class Place(NamedTuple):
    """A path by the second run's names. `old_steps` has the first's, which differ after a rename.

    The first `public` steps hold nothing but names from the source, and indexes.
    """

    steps: Steps = ()
    old_steps: Steps = ()
    public: int = 0

    def into(self, step: Any, old_step: Any, *, is_data: bool = False) -> "Place":
        is_public = self.public == len(self.steps) and not is_data
        return Place((*self.steps, step), (*self.old_steps, old_step), self.public + is_public)

    @property
    def is_renamed(self) -> bool:
        return self.steps != self.old_steps


class Unlike(NamedTuple):
    """One place at which the runs differ. `holder` is the value that it is a part of, or itself."""

    place: Place
    before: Any
    after: Any
    holder: Steps
    is_length: bool = False

    def path(self, *, public: bool = False) -> str:
        place = self.place
        if public and place.public < len(place.steps):
            return f"an item of {format_path(place.steps[: place.public])}"
        form = "len({})" if self.is_length else "{}"
        path = form.format(format_path(place.steps))
        return f"{path} (formerly {format_path(place.old_steps)})" if place.is_renamed else path


class VariableWalk:
    """The walk of two runs, which remembers from tick to tick what seems to have been renamed.

    `defined` has each side's names of classes and functions. `lone` gathers, for each side, the
    paths of the variables that the other did not have.
    """

    def __init__(self) -> None:
        self.defined: tuple[Collection[str], Collection[str]] = (), ()
        self.lone: tuple[dict[Any, str], dict[Any, str]] = {}, {}
        self._renames: defaultdict[Any, dict[str, str]] = defaultdict(dict)
        self._matched: defaultdict[Any, set[str]] = defaultdict(set)

    def differences(self, old: Variables, new: Variables) -> Iterator[Unlike]:
        """Those with the shortest paths come first."""
        self._old, self._new = old, new
        self._queue = queue = deque[tuple[Place, Any, Any]]()
        seen: set[tuple[int, int]] = set()
        self._names(Place(), (), old.top, new.top)
        while queue:
            place, before, after = queue.popleft()
            before, after = old.resolved(before), new.resolved(after)
            if type(before) not in ATOMS:
                if (pair := (id(before), id(after))) in seen:
                    continue
                seen.add(pair)
            yield from self._compare(place, before, after)

    def _add(self, place: Place, step: Any, before: Any, after: Any, is_data: bool = False) -> None:
        if not (type(before) in ATOMS and type(after) in ATOMS and before == after):
            self._queue.append((place.into(step, step, is_data=is_data), before, after))

    def _compare(self, place: Place, before: Any, after: Any) -> Iterator[Unlike]:
        one, other, steps = type(before), type(after), place.steps
        if one is other is Instance:
            if not self._is_same_name(before.class_name, after.class_name):
                yield Unlike(place, _brief(before), _brief(after), steps)
            else:
                owner = steps if after.class_name in _SCOPES else after.class_name
                self._names(place, owner, before, after)
        elif one is other is dict and not any(map(_is_object, (*before, *after))):
            yield from self._keys(place, before, after)
        elif one in _SETS and other in _SETS and ATOMS.issuperset(map(type, before | after)):
            if before != after:
                yield Unlike(place, before, after, steps)
        elif any(one in kinds and other in kinds for kinds in (_SEQUENCES, _SETS, [dict])):
            yield from self._items(place, before, after)
        elif one is other is Array:
            for cell in differences(before, after):
                within = place
                for step in cell.steps:
                    within = within.into(step, step)
                yield Unlike(within, cell.before, cell.after, steps)
        elif not self._are_alike(before, after):
            yield Unlike(place, _brief(before), _brief(after), steps)

    def _keys(
        self, place: Place, before: dict[Any, Any], after: dict[Any, Any]
    ) -> Iterator[Unlike]:
        for key in before | after:
            if key in before and key in after:
                self._add(place, key, before[key], after[key], is_data=True)
            else:
                sides = _brief(before.get(key, REMOVED)), _brief(after.get(key, REMOVED))
                yield Unlike(place.into(key, key, is_data=True), *sides, place.steps)

    def _items(self, place: Place, before: Any, after: Any) -> Iterator[Unlike]:
        ones, others = _listed(before, self._old), _listed(after, self._new)
        if len(before) != len(after):
            yield Unlike(place, len(before), len(after), place.steps, is_length=True)
        if not (ATOMS.issuperset(map(type, ones)) and ones == others):
            for index, pair in enumerate(zip(ones, others, strict=False)):
                self._add(place, index, *pair)

    def _names(self, place: Place, owner: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
        matched = self._matched[owner]
        for name, value in new.items():
            if name in old:
                matched.add(name)
                self._add(place, name, old[name], value)
        if old.keys() == new.keys():
            return
        gone, come = [n for n in old if n not in new], [n for n in new if n not in old]
        renames = self._renames[owner]
        for name in list(gone):
            if name not in renames and name not in matched:
                free = (n for n in come if n not in matched and n not in renames.values())
                alike = (n for n in free if self._look_alike(old[name], new[n]))
                if (twin := next(alike, None)) is not None:
                    renames[name] = twin
            if (twin := renames.get(name)) in come and twin is not None:
                self._queue.append((place.into(twin, name), old[name], new[twin]))
                gone.remove(name)
                come.remove(twin)
        for lone, names in zip(self.lone, (gone, come), strict=True):
            for name in names if place.public == len(place.steps) else ():
                lone.setdefault((owner, name), format_path((*place.steps, name)))

    def _look_alike(self, before: Any, after: Any) -> bool:
        before, after = self._old.resolved(before), self._new.resolved(after)
        if type(before) is type(after) is Instance:
            return self._is_same_name(before.class_name, after.class_name)
        return show(_brief(before)) == show(_brief(after))

    def never_compared(self) -> tuple[list[str], list[str]]:
        """The lone variables of each side that have not found a partner since."""

        def is_lone(owner: Any, name: str) -> bool:
            renames = self._renames[owner]
            return name not in (*self._matched[owner], *renames, *renames.values())

        old, new = ([path for key, path in lone.items() if is_lone(*key)] for lone in self.lone)
        return old, new

    def _are_alike(self, before: Any, after: Any) -> bool:
        one, other = type(before), type(after)
        if one is other is int and _is_address(before) and _is_address(after):
            return True
        if one in _NUMBERS and other in _NUMBERS:
            return bool(before == after or (before != before and after != after))
        if one is other is str and before.startswith(("<function ", "<class ")):
            return self._is_same_name(*(each[:-1].partition(" ")[2] for each in (before, after)))
        if one is other is Typed and type(before.details) is str:  # an enum's member
            return bool(before.details == after.details)
        return same(before, after)

    def _is_same_name(self, old: str, new: str) -> bool:
        """Whether one class or function is meant, which may have been renamed."""
        if old == new:
            return True
        (olds, news), old, new = self.defined, old.partition(".")[0], new.partition(".")[0]
        return old in olds and old not in news and new in news and new not in olds


def _is_object(key: Any) -> bool:
    """Such a key equals only itself, so it cannot be looked up on the other side."""
    if type(key) is tuple:
        return any(map(_is_object, key))
    return type(key) is Reference or (type(key) is Instance and not key.shape.frozen)


def _listed(value: Any, side: Variables) -> list[Any]:
    """A dict with objects for keys as its keys and values in turn, and a set by its looks."""
    if type(value) is dict:
        return [each for pair in value.items() for each in pair]
    if type(value) in _SETS:
        return sorted(map(side.resolved, value), key=lambda member: _outline(member, side, 3))
    return list(value)


def _outline(value: Any, side: Variables, depth: int) -> str:
    value = side.resolved(value)
    if type(value) in (Instance, *_SEQUENCES) and depth:
        parts = value.values() if type(value) is Instance else value[:20]
        return " ".join(_outline(part, side, depth - 1) for part in parts)
    return show(_brief(value))


def _brief(value: Any) -> Any:
    """An object or a container by its class, as its contents are compared with nothing."""
    is_whole = type(value) in (Instance, Reference, Shared, dict, list, *_SETS)
    return f"<{class_name_of(value)}>" if is_whole else value


def _is_address(number: int) -> bool:
    """What `id` gives on a 64-bit system."""
    return 2**44 < number < 2**48 and number % 8 == 0
