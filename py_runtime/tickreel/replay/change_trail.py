"""What the hashes cover of a state between checkpoints, for a program with `changes()`.

A digest covers only a tick's changes. So a state is covered as far as it equals the last
checkpoint with those changes applied.
"""

from typing import Any

from tickreel.errors import UsageError
from tickreel.sim.changes import Changes, Steps, apply_changes, child
from tickreel.sim.values import encode
from tickreel.sim.values.arrays import is_numpy
from tickreel.sim.values.decoding import decode_tree, decode_trees
from tickreel.sim.values.loading import load_tree
from tickreel.sim.values.paths import format_path
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.tagging import ATOMS

_MOST_WAITING_BYTES = 16 * 2**20


class ChangeTrail:
    """A state that has matched a checkpoint, and the changes that have matched digests since."""

    def __init__(self, tick: int, state: bytes) -> None:
        self._tick = tick
        self._encoded: bytes | None = state
        self._state: Any = None
        self._waiting: list[tuple[int, bytes]] = []
        self._waiting_bytes = 0
        self._is_lost = False

    def add(self, count: int, entries: bytes) -> None:
        """A tick's changes as its digest covers them. They are applied only if someone asks."""
        self._waiting.append((count, entries))
        self._waiting_bytes += len(entries) + 100
        if self._waiting_bytes > _MOST_WAITING_BYTES:
            self._catch_up()

    def require_covered(self, tick: int, state: bytes) -> None:
        if tick == self._tick:
            return
        self._catch_up()
        if self._is_lost:
            problem = "gives a path that does not lead into the snapshot"
        elif (steps := _first_difference(self._state, _loaded(*decode_tree(state)))) is not None:
            problem = f"leaves out a change to {format_path(steps, 'state')}"
        else:
            return
        raise UsageError(
            f"The program's changes() {problem}, so no hash covers the state at tick {tick:,}. Use "
            f"a tick with a checkpoint, such as {self._tick:,}, or mend it with `tickreel doctor`."
        )

    def _catch_up(self) -> None:
        if self._encoded is not None:
            self._state, self._encoded = _loaded(*decode_tree(self._encoded)), None
        waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        try:
            for count, entries in () if self._is_lost else waiting:
                self._state = apply_changes(self._state, _changes(count, entries))
        except (LookupError, TypeError, ValueError):
            self._is_lost = True


def _changes(count: int, entries: bytes) -> Changes:
    changes = {}
    trees, has_nodes = decode_trees(entries, count)
    for path, *value in trees:
        [steps] = load_tree({path: None}) if has_nodes else [path]  # as keys come back
        changes[steps] = _loaded(value[0], has_nodes) if value else REMOVED
    return changes


def _loaded(tree: Any, has_nodes: bool) -> Any:
    return load_tree(tree, "state", fields_only=False) if has_nodes else tree


def _first_difference(covered: Any, actual: Any) -> Steps | None:
    """The order of keys does not count, since changes() has no way to give it."""
    waiting: list[tuple[Steps, Any, Any]] = [((), covered, actual)]
    met = {}
    for steps, one, two in waiting:
        one, two = (each.tolist() if is_numpy(each) else each for each in (one, two))
        if isinstance(one, dict) and isinstance(two, dict):
            if (id(one), id(two)) not in met:
                met[id(one), id(two)] = one, two
                waiting += [((*steps, key), child(one, key), child(two, key)) for key in one | two]
        elif type(one) is not type(two):
            return steps
        elif type(one) in (list, tuple) and len(one) == len(two):
            waiting += [((*steps, at), *pair) for at, pair in enumerate(zip(one, two, strict=True))]
        elif one != two and not _look_alike(one, two):
            return steps
    return None


def _look_alike(one: Any, two: Any) -> bool:
    """For NaNs, and for sets of objects, which equal only themselves."""
    if type(one) in ATOMS:
        return encode(one) == encode(two)
    return isinstance(one, set | frozenset) and sorted(map(repr, one)) == sorted(map(repr, two))
