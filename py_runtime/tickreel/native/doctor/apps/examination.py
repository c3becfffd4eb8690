"""Replays an app several times, each in a process of its own, and says what makes them differ."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from tickreel.errors import Interrupted, Unsupported
from tickreel.native.doctor.apps import probes
from tickreel.native.doctor.apps.object_sets import line_that_iterates, sets_of_objects
from tickreel.native.doctor.apps.probes import Source, Use
from tickreel.native.doctor.case import Case
from tickreel.native.doctor.findings import Check, Diagnosis, Finding, Kind, Unchecked
from tickreel.programs.apps.program import AppProgram, RemoteApp
from tickreel.programs.finding import find_program
from tickreel.programs.loading import load_programs
from tickreel.reel.reader import ReelFile
from tickreel.replay.compare.apps import AppComparison
from tickreel.replay.compare.outcomes import TickOutcome, outcomes_of
from tickreel.replay.playback import Playback
from tickreel.replay.verification import Observer, observe
from tickreel.reports.report import Report
from tickreel.sim.changes import Steps
from tickreel.sim.engine import Engine
from tickreel.sim.values.paths import format_path

_MOST_VARIED = 8
_KINDS: dict[Source, Kind] = {
    "entropy": "random",
    "thread": "thread",
    "environment": "environment",
    "process": "environment",
}
_ADVICE: dict[Source, str] = {
    "entropy": "The app draws from {}, which no reel records; use the `random` module.",
    "thread": "The app starts {}, whose timing no reel records; do its work in the main loop.",
    "environment": "The app reads the environment variable {}, which no reel records; take the "
    "setting as an argument.",
    "process": "The app reads {}, which no reel records; use a number from `random`.",
}
_SET = "{} is a set of objects, whose order follows their addresses; use a list or a dict."
_WHAT = {"picture": "the screen", "output": "the output", "crash": "whether the app raises"}


class _Difference(NamedTuple):
    """The first thing in which two replays differ."""

    tick: int
    what: str


def examine_app(case: Case) -> Diagnosis:
    program = case.loaded
    if program is None:  # a class is no app, and importing it would run it in this process
        specs = [spec for spec in case.specs if not re.search(r":\w+$", spec)]
        given = load_programs(specs, [case.path])
        program = find_program(case.header, given, any_revision=case.any_revision)
    assert isinstance(program, AppProgram)
    with ReelFile(case.path) as reel:
        return _Examination(case, reel.with_lead_in(), program).run()


class _Examination(Observer):
    """One run of all checks, which fills in a diagnosis."""

    handles_interruptions = True

    def __init__(self, case: Case, reel: ReelFile, program: AppProgram) -> None:
        self._case, self._reel, self._program = case, reel, program
        self._diagnosis = Diagnosis(file=case.path.name)
        self._tick = 0
        self._uses: dict[Use, int] = {}
        self._sets: dict[Steps, None] = {}
        self._is_unstable = False
        self._is_unexplained = False

    def run(self) -> Diagnosis:
        diagnosis = self._diagnosis
        checks: dict[Check, Callable[[], str | None]] = {
            **{"verify": self._verify, "repeat": self._repeat},
            **{"calls": self._calls, "hash_seeds": self._hash_seeds},
        }
        for check, run in checks.items():
            reason: str | None = "The app does not get through the reel."
            try:
                if check != "verify" and self._case.first == self._case.last:
                    reason = "The reel has no tick; record one that has."
                elif not diagnosis.is_interrupted:
                    reason = run()
            except Interrupted as error:
                kind: Kind = "died" if error.timeout is None else "hang"
                message = str(error.at(f"during the {check} check"))
                diagnosis.findings.append(Finding(kind, message, tick=self._tick + 1))
            except Unsupported as error:
                if check == "verify":
                    raise
                reason = str(error)
            finally:
                self._program.end_replays()
            if reason is None:
                diagnosis.checked.append(check)
            else:
                diagnosis.unchecked.append(Unchecked(check, reason))
        report = diagnosis.report
        if report and report.divergence and not (diagnosis.findings and self._is_unexplained):
            kind = "file" if report.changed_files else "diverged"
            message = report.message.replace(", which `tickreel doctor` helps to find", "")
            diagnosis.findings.append(Finding(kind, message, tick=report.divergence.tick))
        return diagnosis

    def stepped(self, engine: Engine, report: Report) -> None:
        self._tick = engine.number

    def _verify(self) -> None:
        case = self._case
        report = observe(case.path, [self._program], self, any_revision=case.any_revision)
        if report.verdict in ("unsupported", "damaged"):
            raise Unsupported(report.message)
        if report.verdict == "interrupted":
            raise Interrupted("The app ran out of memory", "run it where there is more")
        self._diagnosis.report = report.without_details()
        is_edited = report.program is not None and report.program.same_source is False
        is_edited |= bool(report.changed_files) or any(each.differs for each in report.packages)
        self._is_unexplained = report.divergence is not None and not is_edited
        self._is_unexplained &= report.reason != "outside"

    def _repeat(self) -> None:
        found = self._against_usual(lambda app: app.ask(probes.scatter_memory))
        if found is not None:
            self._is_unstable = True
            message = f"Two replays of this reel differ, first in {found.what}."
            self._diagnosis.findings.append(Finding("unstable", message, tick=found.tick))
        files = self._program.source.files if self._program.source else []
        for steps in self._sets if self._is_unstable or self._is_unexplained else ():
            if (line := line_that_iterates(steps[-1], files)) is not None:
                finding = Finding.at(line, "set_order", _SET.format(format_path(steps)), None)
                self._diagnosis.findings.append(finding)

    def _calls(self) -> str | None:
        """A call that makes no difference to this reel is only noted."""
        usual = self._course_with(None)
        varied: set[str] = set()
        for use, tick in self._uses.items():
            matters = self._is_unstable or self._is_unexplained
            if use.source == "environment":
                if use.name in varied:
                    continue
                if len(varied) == _MOST_VARIED:
                    return f"Only the first {_MOST_VARIED} environment variables were varied."
                varied.add(use.name)
                # Varying shows nothing in a replay that differs by itself.
                matters = self._is_unexplained and self._is_unstable
                matters |= not self._is_unstable and self._course_with(use.name) != usual
            message = _ADVICE[use.source].format(use.name)
            if matters:
                finding = Finding.at(use.line, _KINDS[use.source], message, tick)
                self._diagnosis.findings.append(finding)
            elif use.source != "thread" or not next(self._reel.call_events(), None):
                note = f"{message.partition(';')[0]}. No difference was traced to it."
                self._diagnosis.notes.append(note)
        return None

    def _hash_seeds(self) -> str | None:
        if self._is_unstable:
            return "It waits until two replays with the same hash seed agree."
        seeds: list[int | None] = []

        def reseed(app: RemoteApp) -> None:
            invocation = app.launch.invocation
            seeds.append(invocation.hash_seed)
            other = msgspec.structs.replace(invocation, hash_seed=(invocation.hash_seed or 0) ^ 1)
            app.launch = app.launch._replace(invocation=other)

        if (found := self._against_usual(reseed)) is None:
            return None
        message = (
            f"Under another hash seed, {found.what} differs at tick {found.tick:,}, as by the "
            "order of a set of strings"
        )
        if seeds[0] is None:
            message += ", and this recording's seed is not known; sort the set."
            self._diagnosis.findings.append(Finding("set_order", message, tick=found.tick))
        else:
            self._diagnosis.notes.append(
                f"{message}. Replay uses the recorded seed, but the browser and other versions of "
                "Python hash otherwise."
            )
        return None

    def _against_usual(self, prepare: Callable[[RemoteApp], None]) -> _Difference | None:
        comparison = AppComparison()
        usual, other = Playback(self._reel, self._program), Playback(self._reel, self._program)
        assert other.engine is not None
        prepare(other.engine.sim)
        variables = comparison.variables

        def pairs() -> Iterator[tuple[TickOutcome, TickOutcome]]:
            last = None
            for one, two in zip(outcomes_of(usual), outcomes_of(other), strict=False):
                self._tick, last = one.tick, one.app and one.app.variables
                if last and one.tick.bit_count() == 1:
                    self._sets |= dict.fromkeys(sets_of_objects(last))
                yield one, two
                if variables.parted:
                    break
            self._sets |= dict.fromkeys(sets_of_objects(last) if last else ())

        firsts = comparison.run(pairs(), lambda: None).firsts
        found = [
            _Difference(each.tick, each.unlike.path(public=True))
            for each in (*variables.parted, *variables.constants)
        ]
        for aspect in firsts.keys() - {"variables", "constants"}:
            found.append(_Difference(firsts[aspect], _WHAT.get(aspect, "the tick's digest")))
        return min(found, key=lambda each: each.tick, default=None)

    def _course_with(self, varied: str | None) -> list[object]:
        """What each tick's digests cover."""
        playback = Playback(self._reel, self._program)
        assert playback.engine is not None
        app: RemoteApp = playback.engine.sim
        app.ask(probes.watch, varied)
        course: list[object] = []
        for outcome in outcomes_of(playback, lambda: False):
            self._tick = outcome.tick
            screen = outcome.app and outcome.app.screen
            course.append(hash((outcome.state, screen, outcome.raised and outcome.raised.type)))
            for use in app.ask(probes.uses_so_far) if varied is None else ():
                self._uses.setdefault(use, outcome.tick)
        app.close()
        return course
