"""One process that clears a sound program of two checks, in half the replays that they take."""

import functools

from tickreel.native.doctor.side_effects import snapshot_trials
from tickreel.native.doctor.trial import TrialPlan, TrialTrace
from tickreel.native.doctor.trial_process import CannotCheck, ProcessLost
from tickreel.native.doctor.trial_runner import TrialRunner


def passes_screening(runner: TrialRunner) -> bool:
    """Whether neither snapshots nor an earlier run change it. If not, the checks tell which."""
    try:
        traces = runner.run(functools.partial(_run_in_turn, runner.plan))
    except (ProcessLost, CannotCheck):
        return False
    return all(each.first_difference(runner.reference, runner.plan.last) is None for each in traces)


def _run_in_turn(plan: TrialPlan) -> list[TrialTrace]:
    """The second run has all states, so it shows whatever the first has left behind."""
    more, fewer = snapshot_trials(plan)
    first = fewer.run()
    more.probes.sources = fewer.probes.sources
    return [first, more.run()]
