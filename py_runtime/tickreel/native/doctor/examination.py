"""Runs the checks in an order in which one fault is not taken for another."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import get_args

from tickreel.errors import TickreelError, Unsupported
from tickreel.native.doctor.apps.examination import examine_app
from tickreel.native.doctor.calls import CallFindings, WatchedTrial
from tickreel.native.doctor.case import Case
from tickreel.native.doctor.findings import Check, Diagnosis, Finding, Kind, Unchecked
from tickreel.native.doctor.identities import identities_matter
from tickreel.native.doctor.missed_changes import check_changes
from tickreel.native.doctor.missed_state import check_state
from tickreel.native.doctor.on_import import reaching_ticks, watch_import
from tickreel.native.doctor.probes import probe_loaded_code
from tickreel.native.doctor.restoring import check_restore
from tickreel.native.doctor.screening import passes_screening
from tickreel.native.doctor.set_order import check_hash_seeds, check_set_order
from tickreel.native.doctor.shared_state import check_shared_state
from tickreel.native.doctor.side_effects import check_draw, check_snapshot
from tickreel.native.doctor.trial import Trial, TrialTrace
from tickreel.native.doctor.trial_process import CannotCheck, ProcessLost, note_tick, run_isolated
from tickreel.native.doctor.trial_runner import BASE_HASH_SEED, TrialRunner, Unstable
from tickreel.native.doctor.word_size import check_word_size
from tickreel.native.process.starting import CAN_FORK
from tickreel.replay.verification import Observer, observe
from tickreel.reports.report import Report
from tickreel.sim.engine import Engine

# A world with changes() may be too big to snapshot on every tick.
_STATE_BYTES_A_TICK = 20_000
_OUTSIDE = ("clock", "random", "uuid", "file", "socket", "subprocess")
_UNSTABLE = (
    "Two runs with the same inputs differ, and no watched call explains it; look for a C "
    "extension with its own clock or randomness, a thread, or an order by memory address."
)


def examine(case: Case) -> Diagnosis:
    """Runs none of the program in this process."""
    if case.header.kind == "app":
        return examine_app(case)
    if case.not_importable is not None and not CAN_FORK:
        raise Unsupported(f"Another process cannot import the program: {case.not_importable}.")
    hash_seed = BASE_HASH_SEED if case.not_importable is None else None
    examination = _Examination(case)
    try:
        return run_isolated(case, examination.run, hash_seed=hash_seed)
    except ProcessLost as lost:
        examination.diagnosis.findings.append(_explain_loss(lost, "while loading"))
        examination.skip_the_rest("The program could not be loaded.")
        return examination.diagnosis


class _Examination:
    """One run of all checks, which fills in a diagnosis."""

    _runner: TrialRunner

    def __init__(self, case: Case) -> None:
        self.diagnosis = Diagnosis(file=case.path.name)
        self._case = case
        self._watched = CallFindings()
        self._on_import: CallFindings | None = None

    def run(self) -> Diagnosis:
        self._watch_import_early()
        self._runner = runner = TrialRunner(self._case)
        diagnosis = self.diagnosis
        diagnosis.notes += self._case.notes
        self._check("verify", self._verify)
        if diagnosis.report is None:
            self.skip_the_rest("The program does not get through the reel.")
        elif self._case.first == self._case.last:
            self.skip_the_rest("The reel has no tick; record one that has.")
        else:
            probe_loaded_code()  # once here, and not in every fork
            try:
                runner.reference = runner.run(Trial(runner.plan).run)
            except ProcessLost as lost:
                diagnosis.findings.append(_explain_loss(lost, "during replay"))
                self.skip_the_rest("The program does not get through the reel.")
            else:
                self._run_checks()

        report = diagnosis.report
        if report is not None and report.divergence is not None and not diagnosis.findings:
            diagnosis.findings.append(self._unexplained(report, report.divergence.tick))
        return diagnosis

    def _watch_import_early(self) -> None:
        """A fork does for this while the program is not loaded, and spares starting a Python."""
        if CAN_FORK and self._case.not_importable is None:
            with contextlib.suppress(ProcessLost, TickreelError):  # `_import` tries again
                work = functools.partial(watch_import, self._case)
                self._on_import = run_isolated(self._case, work, hash_seed=None)

    def skip_the_rest(self, reason: str) -> None:
        done = {*self.diagnosis.checked, *(each.check for each in self.diagnosis.unchecked)}
        for check in get_args(Check):
            if check not in done and check != "repeat":  # which is for apps
                self.diagnosis.unchecked.append(Unchecked(check, reason))

    def _unexplained(self, report: Report, tick: int) -> Finding:
        failure = self._runner.reference.failure
        if report.reason == "crash" and failure is not None and failure.tick == tick:
            message = f"The program raises {failure.type}, which it did not do in the recording."
            return Finding.at(failure.location, "diverged", message, tick)
        is_edited = report.program is not None and report.program.same_source is False
        is_edited |= bool(report.changed_files) or any(each.differs for each in report.packages)
        if is_edited or report.reason in ("result", "outside"):
            return Finding("diverged", report.message, tick=tick)
        message = (
            "The replay differs from the recording, and no check explains it; look for code that "
            "changed the simulation between steps, or for a data file, environment variable or "
            "package that is not what it was."
        )
        return Finding("diverged", message, tick=tick)

    def _run_checks(self) -> None:
        runner = self._runner
        self._check("calls", self._calls)
        self._check("import", self._import)
        reads = {location: found for (location, _), found in self._watched.maxsizes.items()}
        self._check("word_size", lambda: check_word_size(runner, reads))
        names, all_names = self._watched.names, self._watched.all_names
        self._check("set_order", self._set_order)
        self._check("hash_seeds", self._hash_seeds)
        is_clear = passes_screening(runner)
        self._check(
            "shared_state", lambda: () if is_clear else check_shared_state(runner, all_names)
        )
        self._check("snapshot", lambda: () if is_clear else check_snapshot(runner, names))
        if runner.has("draw") or runner.has("inspect"):
            self._check("draw", lambda: check_draw(runner, names))
        if runner.has("changes"):
            self._check("changes", lambda: check_changes(runner), waits_for=["snapshot"])
        if runner.program.can_restore:
            faults: list[Kind] = ["snapshot", "shared_state"]
            self._check("restore", lambda: check_restore(runner, names), waits_for=faults)
        self._check("state", lambda: check_state(runner, self.diagnosis), waits_for=["snapshot"])

    def _check(
        self, check: Check, find: Callable[[], Iterable[Finding]], waits_for: Iterable[Kind] = ()
    ) -> None:
        """`waits_for` are faults that this check would take for its own."""
        diagnosis = self.diagnosis
        try:
            for kind in waits_for:
                if self._has_found(kind):
                    raise CannotCheck(f"It waits until the {kind} finding is fixed.")
            for finding in find():
                if finding not in diagnosis.findings:
                    diagnosis.findings.append(finding)
            if check not in ("verify", "calls", "import"):
                self._require_whole(self._runner.reference)
        except ProcessLost as lost:
            diagnosis.findings.append(_explain_loss(lost, f"during the {check} check"))
            diagnosis.unchecked.append(Unchecked(check, "The program did not finish it."))
        except CannotCheck as error:
            if isinstance(error, Unstable) and not self._has_found(*_OUTSIDE, "unstable"):
                diagnosis.findings.append(Finding("unstable", _UNSTABLE, tick=error.tick))
            diagnosis.unchecked.append(Unchecked(check, str(error)))
        else:
            diagnosis.checked.append(check)

    def _verify(self) -> list[Finding]:
        runner = self._runner
        report, state_size = runner.run(functools.partial(_verify, self._case))
        if report.verdict in ("unsupported", "damaged"):
            raise Unsupported(report.message)
        self.diagnosis.report = report.without_details()
        if runner.has("changes") and (stride := state_size // _STATE_BYTES_A_TICK) > 1:
            runner.plan = runner.plan._replace(stride=stride)
            self.diagnosis.notes.append(f"The state is large, and was taken every {stride} ticks.")
        return []

    def _calls(self) -> Iterator[Finding]:
        runner = self._runner
        self._watched, trace = runner.run(
            WatchedTrial(runner.plan._replace(has_fixed_sources=False)).watch
        )
        yield from self._watched.findings.values()
        if self._watched.identities and not identities_matter(runner):
            self._watched.identities.clear()
        yield from self._watched.identities.values()
        self._require_whole(trace)
        self._require_source()

    def _import(self) -> list[Finding]:
        self._runner.require_importable()
        work = functools.partial(watch_import, self._case)
        watched = self._on_import or self._runner.run(work, BASE_HASH_SEED)
        self._watched.maxsizes |= watched.maxsizes
        return reaching_ticks(watched, self._watched.all_names)

    def _set_order(self) -> Iterator[Finding]:
        yield from check_set_order(self._runner)
        self._require_source()

    def _hash_seeds(self) -> Iterator[Finding]:
        if self._watched.identities:
            raise CannotCheck("It waits until the program no longer depends on hash() or id().")
        return check_hash_seeds(self._runner)

    def _has_found(self, *kinds: str) -> bool:
        return any(finding.kind in kinds for finding in self.diagnosis.findings)

    def _require_whole(self, trace: TrialTrace) -> None:
        if trace.failure is not None and trace.failure.tick < self._case.last:
            raise CannotCheck(f"The program {trace.failure}, so later ticks were not examined.")

    def _require_source(self) -> None:
        if files := ", ".join(sorted(self._watched.unprobed_files)):
            raise CannotCheck(
                f"The code that runs is not the source in {files}, so its sets, sums and ** "
                "were not examined."
            )


class _TickObserver(Observer):
    """The observer that notes each tick, and keeps the engine."""

    engine: Engine | None = None

    def stepped(self, engine: Engine, report: Report) -> None:
        self.engine = engine
        note_tick(engine.number + 1)


def _verify(case: Case) -> tuple[Report, int]:
    """Also gives the size of the last state, if the program got that far."""
    observer = _TickObserver()
    report = observe(case.path, [case.program()], observer, any_revision=case.any_revision)
    if report.verdict == "interrupted":
        raise MemoryError  # within one process, nothing else interrupts a verification
    if observer.engine is None or not observer.engine.knows_state:
        return report, 0
    return report, len(observer.engine.state())


def _explain_loss(lost: ProcessLost, when: str) -> Finding:
    kind: Kind = "died" if lost.cause.timeout is None else "hang"
    return Finding.at(lost.location, kind, str(lost.cause.at(when)), lost.tick)
