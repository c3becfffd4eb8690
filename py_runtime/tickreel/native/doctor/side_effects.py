"""Finds a `draw`, `inspect` or `snapshot` that changes the simulation."""

import contextlib
from collections.abc import Collection, Iterator
from typing import Literal

from tickreel.drawing.picture import picture_of
from tickreel.drawing.scene import Scene
from tickreel.native.doctor.attributes import Leaf, changed, instance_leaves, shared_leaves
from tickreel.native.doctor.findings import Finding, Kind, SourceLine
from tickreel.native.doctor.tracing import lines_that_change
from tickreel.native.doctor.trial import Trial, TrialFailure, TrialPlan, TrialTrace
from tickreel.native.doctor.trial_process import CannotCheck
from tickreel.native.doctor.trial_runner import TrialDifference, TrialRunner
from tickreel.sim.changes import Steps

Method = Literal["draw", "inspect", "snapshot"]

_SPARSE = 11  # a prime, so as not to fall in step with a program's own periods
_ACTORS_INSPECTED = 3
_TICKS_SEARCHED = 100


def snapshot_trials(plan: TrialPlan) -> tuple[Trial, Trial]:
    """Asks more often, and then less: to sort a list twice is no different from sorting it once."""
    return _CallingTrial(plan, "snapshot"), Trial(plan._replace(stride=plan.stride * _SPARSE))


def check_snapshot(runner: TrialRunner, used_names: Collection[str]) -> Iterator[Finding]:
    for trial in snapshot_trials(runner.plan):
        if difference := runner.compare(trial):
            yield from _explain(runner, trial, difference, "snapshot", used_names)
            return


def check_draw(runner: TrialRunner, used_names: Collection[str]) -> Iterator[Finding]:
    for method in ("draw", "inspect"):
        if not runner.has(method):
            continue
        trial = _CallingTrial(runner.plan, method)
        trace, raised = runner.run(trial.run_with_error)
        if (tick := trace.first_difference(runner.reference, runner.plan.last)) is not None:
            yield from _explain(runner, trial, TrialDifference(tick, trace), method, used_names)
            if method == "draw" and runner.has("inspect"):
                raise CannotCheck("inspect() waits until draw() changes nothing.")
        elif raised is not None:
            raise CannotCheck(f"{method}() {raised}, so the rest of it was not examined.")


def _explain(
    runner: TrialRunner,
    trial: Trial,
    difference: TrialDifference,
    method: Method,
    used_names: Collection[str],
) -> Iterator[Finding]:
    runner.confirm(trial, difference)
    kind: Kind = "snapshot" if method == "snapshot" else "draw"
    fix = "it must only read, so move that into step() or work on a copy"
    plan = runner.plan._replace(last=difference.tick)
    writes = runner.run(_EffectTrial(plan, method).writes)
    # A cache that only `draw` itself reads is harmless.
    suspects = {label: write for label, write in writes.items() if write[1] in used_names} or writes
    found: list[Finding] = []
    for label, (tick, _) in suspects.items():
        locations = runner.run(_TracingTrial(plan._replace(last=tick), method, label).locations)
        message = f"{method}() changes {label}, and with it the simulation; {fix}."
        found += [Finding.at(location, kind, message, tick) for location in locations]
    message = f"Calling {method}() changes the simulation; {fix}."
    yield from found or [Finding.at(runner.location_of(method), kind, message, plan.last)]


class _CallingTrial(Trial):
    """A trial that calls a method after every tick, as the studio or a recording may."""

    def __init__(self, plan: TrialPlan, method: Method) -> None:
        super().__init__(plan)
        self._method = method
        self._scene = Scene()
        self._actors: list[object] = []
        self._raised: TrialFailure | None = None

    def run_with_error(self) -> tuple[TrialTrace, TrialFailure | None]:
        """Also gives the first exception of the method. The studio, too, carries on after one."""
        return self.run(), self._raised

    def before_state(self) -> None:
        if self._method == "inspect":
            self._actors = self._draw()
        if self._method != "snapshot" or self.plan.takes_state(self.tick):
            self.observe()

    def observe(self) -> None:
        if self._method == "draw":
            self._draw()
        elif self._method == "snapshot":
            self.engine.snapshot()
        for turn in range(min(len(self._actors), _ACTORS_INSPECTED)):
            actor = self._actors[(self.tick * _ACTORS_INSPECTED + turn) % len(self._actors)]
            with self._noting_errors():
                self.engine.guard.look(self.engine.sim.inspect, actor)

    def look(self) -> dict[Steps, Leaf]:
        return instance_leaves(self.engine.sim) | shared_leaves()

    @contextlib.contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            self._raised = self._raised or TrialFailure.of(error, self.tick)

    def _draw(self) -> list[object]:
        """Gives the actors."""
        with self._noting_errors():
            parts = picture_of(self.engine, self._scene)
            figures = [item for part in parts for item in part.figures.items()]
            return [figure.id for (role, _), figure in figures if role == "actor"]
        return []


class _EffectTrial(_CallingTrial):
    """A trial that notes which attributes the method changes."""

    def writes(self) -> dict[str, tuple[int, str]]:
        """For each attribute that the method changes: the first tick, and its bare name."""
        self._writes: dict[str, tuple[int, str]] = {}
        self.run()
        return self._writes

    def observe(self) -> None:
        from_an_end = min(self.tick - self.plan.case.first, self.plan.last - self.tick)
        if from_an_end > _TICKS_SEARCHED * self.plan.stride:
            super().observe()
            return
        before = self.look()
        super().observe()
        for leaf in changed(before, self.look()).values():
            self._writes.setdefault(leaf.label, (self.tick, leaf.name))


class _TracingTrial(_CallingTrial):
    """A trial that finds the lines at which the method changes one attribute."""

    def __init__(self, plan: TrialPlan, method: Method, label: str) -> None:
        super().__init__(plan, method)
        self._label = label
        self._locations: list[SourceLine] = []

    def locations(self) -> list[SourceLine]:
        self.run()
        return list(dict.fromkeys(self._locations))

    def observe(self) -> None:
        if self.tick == self.plan.last:
            self._locations = lines_that_change(super().observe, self._attribute)
        else:
            super().observe()

    def _attribute(self) -> list[str]:
        return [leaf.text for leaf in self.look().values() if leaf.label == self._label]
