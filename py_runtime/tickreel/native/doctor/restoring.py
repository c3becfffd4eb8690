"""Restores snapshots into fresh instances, and names the state that does not come back."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from tickreel.native.doctor.attributes import (
    Attribute,
    Leaf,
    attributes_of,
    changed,
    instance_leaves,
)
from tickreel.native.doctor.findings import Finding
from tickreel.native.doctor.shared_state import written_outside
from tickreel.native.doctor.trial import Trial, TrialPlan
from tickreel.native.doctor.trial_process import CannotCheck
from tickreel.native.doctor.trial_runner import TrialDifference, TrialRunner
from tickreel.sim.changes import Steps
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.values.paths import format_path

_MOST_RESTORES, _FEWEST_RESTORES = 300, 3
_SECONDS_FOR_RESTORES = 3.0
_MOST_SUSPECTS = 12
_PLAIN_TYPES = (dict, list, tuple, set, frozenset, str, bytes, bool, int, float)


class _Suspect(NamedTuple):
    """Something that differs after a restore, within the instance's attribute `root`."""

    root: str
    attribute: Attribute
    tick: int
    message: str


def check_restore(runner: TrialRunner, used_names: Collection[str]) -> Iterator[Finding]:
    ticks = _restore_ticks(runner)
    if not ticks:
        raise CannotCheck("There is no tick to restore.")
    restoring = _RestoringTrial(runner.plan, ticks)
    difference = runner.compare(restoring)
    found: list[Finding] = []
    if difference is not None:
        runner.confirm(restoring, difference)
        found = _blame_failure(runner, ticks, difference) or _blame_attributes(
            runner, ticks, used_names
        )
    found = found or _restore_in_another_process(runner, ticks, used_names)
    if difference is not None and not found:
        message = (
            "A restored instance goes another way than the one that was saved; have snapshot() "
            "return all that later ticks depend on, and restore() take all of it back."
        )
        found = [Finding.at(runner.location_of("restore"), "restore", message, difference.tick)]
    yield from found


def _restore_ticks(runner: TrialRunner) -> list[int]:
    """Spread by the golden ratio, so as not to fall in step with a program's own periods."""
    plan = runner.plan
    last = min(plan.last, runner.reference.last)
    possible = range(plan.case.first + plan.stride, last + 1, plan.stride)
    affordable = int(_SECONDS_FOR_RESTORES / max(runner.reference.seconds_to_build, 1e-6))
    count = max(_FEWEST_RESTORES, min(_MOST_RESTORES, affordable))
    if len(possible) <= count:
        return list(possible)
    return sorted({possible[int(turn * 0.618034 % 1 * len(possible))] for turn in range(count)})


def _blame_failure(
    runner: TrialRunner, ticks: list[int], difference: TrialDifference
) -> list[Finding]:
    plan = runner.plan._replace(last=difference.tick)
    failure = difference.trace.failure_by(difference.tick)
    if failure is None or not runner.run(_RestoringTrial(plan, ticks).fails_in_restore):
        return []
    message = (
        f"Restoring raises {failure.type}; restore() gets the snapshot as plain values, with "
        "dataclasses as dicts and enums as their values."
    )
    return [Finding.at(failure.location, "restore", message, failure.tick)]


def _blame_attributes(
    runner: TrialRunner, ticks: list[int], used_names: Collection[str]
) -> list[Finding]:
    """An attribute is to blame if the run differs when it alone comes from the snapshot."""
    if runner.compare(_RestoringTrial(runner.plan, ticks, only="")) is not None:
        return []  # it differs with every attribute handed over, so the cause lies elsewhere
    suspects = runner.run(_ComparingTrial(runner.plan, ticks).suspects)
    found = []
    for root in list(dict.fromkeys(suspect.root for suspect in suspects))[:_MOST_SUSPECTS]:
        if runner.compare(_RestoringTrial(runner.plan, ticks, only=root)) is None:
            continue
        within = [suspect for suspect in suspects if suspect.root == root]
        # What no tick mentions, such as a cache for draw(), is lost without harm.
        used = [suspect for suspect in within if suspect.attribute.name in used_names]
        for _, attribute, tick, message in used or within:
            location = attribute.location or runner.location_of("restore")
            found.append(Finding.at(location, "restore", message, tick))
    return found


def _restore_in_another_process(
    runner: TrialRunner, ticks: list[int], used_names: Collection[str]
) -> list[Finding]:
    """Globals and class attributes outlive an instance, so only another process loses them."""
    chosen = {ticks[len(ticks) // 3], ticks[2 * len(ticks) // 3]}
    for checkpoint in runner.run(_CheckpointTrial(runner.plan, chosen).checkpoints):
        trial = Trial(runner.plan, start=checkpoint)
        if (difference := runner.compare(trial)) is None:
            continue
        runner.confirm(trial, difference)
        problem = (
            "is state outside the instance, which a restore in another process loses; keep it on "
            "the instance and in the snapshot"
        )
        found = [
            Finding.at(each.location, "restore", f"{each.label} {problem}.", difference.tick)
            for each in written_outside(runner, used_names)
        ]
        message = (
            f"Restored at tick {checkpoint.tick:,} in another process, the program goes another "
            "way; have snapshot() return all that later ticks depend on."
        )
        location = runner.location_of("restore")
        return found or [Finding.at(location, "restore", message, difference.tick)]
    return []


class _RestoringTrial(Trial):
    """A trial in which a restored instance takes over at each of `ticks`, so losses add up.

    With `only`, every other attribute is handed over directly.
    """

    def __init__(self, plan: TrialPlan, ticks: Collection[int], only: str | None = None) -> None:
        super().__init__(plan)
        self._ticks = frozenset(ticks)
        self._only = only
        self._is_restoring = False

    def fails_in_restore(self) -> bool:
        self.run()
        return self._is_restoring

    def before_state(self) -> None:
        if self.tick not in self._ticks:
            return
        self.fix_sources(self.tick)
        checkpoint = self.engine.checkpoint()
        self._is_restoring = True
        fresh = self.build(checkpoint)
        self._is_restoring = False
        self.compare(self.engine.sim, fresh.sim)
        if self._only is None:
            self.engine = fresh
        elif self._only:
            _copy_attribute(self._only, fresh.sim, self.engine.sim)
            self.engine.forget_state()

    def compare(self, saved: object, restored: object) -> None:
        """Sees both instances before one of them carries on."""


def _copy_attribute(name: str, source: object, target: object) -> None:
    attributes = attributes_of(source)
    if name in attributes:
        object.__setattr__(target, name, attributes[name])
    elif name in attributes_of(target):
        object.__delattr__(target, name)


class _ComparingTrial(_RestoringTrial):
    """A trial that lists the attributes in which a restored instance differs from the saved one."""

    def __init__(self, plan: TrialPlan, ticks: Collection[int]) -> None:
        super().__init__(plan, ticks, only="")
        self._suspects: dict[tuple[str, str], _Suspect] = {}

    def suspects(self) -> list[_Suspect]:
        self.run()
        return list(self._suspects.values())

    def compare(self, saved: object, restored: object) -> None:
        before, after = instance_leaves(saved), instance_leaves(restored)
        for steps, leaf in changed(before, after).items():
            if (steps[0], leaf.label) not in self._suspects:
                attribute, message = _describe_loss(steps, leaf, before, after)
                suspect = _Suspect(steps[0], attribute, self.tick, message)
                self._suspects[steps[0], leaf.label] = suspect


def _describe_loss(
    steps: Steps, leaf: Leaf, before: Mapping[Steps, Leaf], after: Mapping[Steps, Leaf]
) -> tuple[Attribute, str]:
    if leaf.alias_of is not None:
        # Of `self.leader` and `self.ghosts[0]`, it is the attribute that should become a key.
        is_item = steps[-1] != leaf.name
        alias = before.get(leaf.alias_of, leaf) if is_item else leaf
        return alias.attribute(), (
            f"{format_path(steps)} is the same object as {leaf.text}, but not after a restore; "
            "save an index or key in place of one, and look the object up in restore()."
        )
    problem = "is not restored; return it from snapshot() and set it in restore()"
    restored = after.get(steps, leaf)
    if leaf.type not in _PLAIN_TYPES and restored.type in _PLAIN_TYPES:
        problem = (
            f"turns from {leaf.type.__name__} into {restored.type.__name__} in a restore; the "
            "snapshot comes back as plain values, so rebuild it in restore()"
        )
    elif restored != leaf and _is_reordered_set(leaf.text, restored.text):
        problem = "is a set that has another order after a restore; loop over it sorted"
    return leaf.attribute(), f"{leaf.label} {problem}."


def _is_reordered_set(before: str, after: str) -> bool:
    if not before.startswith("{"):
        return False
    return sorted(before[1:-1].split(", ")) == sorted(after[1:-1].split(", "))


class _CheckpointTrial(Trial):
    """A trial that takes a checkpoint at each of `ticks`."""

    def __init__(self, plan: TrialPlan, ticks: Collection[int]) -> None:
        super().__init__(plan._replace(last=max(ticks)))
        self._ticks = ticks
        self._checkpoints: list[Checkpoint] = []

    def checkpoints(self) -> list[Checkpoint]:
        self.run()
        return self._checkpoints

    def before_state(self) -> None:
        if self.tick in self._ticks:
            self.fix_sources(self.tick)
            self._checkpoints.append(self.engine.checkpoint())
