"""Runs today's code on one reel, says whether the run is the same, and writes the new reel."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tickreel.editing.rerecorder import SourceReel
from tickreel.editing.rerun import CannotStart, Rerun, SnapshotRaises, recorded_ticks
from tickreel.editing.updating.baselines import reshaped_baseline
from tickreel.editing.updating.requests import RequestShapes
from tickreel.editing.updating.sameness import FirstDifference, SamenessCheck
from tickreel.editing.updating.states import StateCheck
from tickreel.errors import Damaged, OutsideCall, ProgramMissing, Unanswered, Unsupported
from tickreel.programs.finding import find_program
from tickreel.reel.frames import FORMAT
from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import RecordedTick
from tickreel.reports.fields import divergence_of, request_fields
from tickreel.reports.updates import ACCEPT, WRITTEN, Outcome, Update
from tickreel.sim.crashes import crash_traceback, crash_type
from tickreel.sim.program import Program
from tickreel.sim.values.removed import REMOVED


class UpdateOptions(NamedTuple):
    """The paths that are not compared, and whether other behaviour is taken."""

    ignore: Sequence[str] = ()
    accept: bool = False


def try_update(
    path: Path, programs: Sequence[Program], draft: Path | None, options: UpdateOptions
) -> Update:
    """Leaves the reel alone. The `draft` is the new one if the outcome is among WRITTEN."""
    try:
        with ReelFile(path) as reel:
            source = SourceReel(reel)
            program = _program_for(reel, programs)
            first = _Trial(source, program, path.name, options)
            update = first.run(draft)
            if update.outcome in WRITTEN and first.states and first.states.is_full:
                # The ticks that had no room to wait are compared now that the shapes are known.
                return _Trial(source, program, path.name, options).run(None, first.states)
            return update
    except (Unsupported, OutsideCall) as error:
        return Update(file=path.name, outcome="unsupported", message=str(error))
    except Damaged as error:
        return Update(file=path.name, outcome="damaged", message=str(error))


def _program_for(reel: ReelFile, programs: Sequence[Program]) -> Program:
    """The only one that was given may be the reel's own, renamed."""
    try:
        return find_program(reel.header, programs, any_revision=True)
    except ProgramMissing:
        if len(programs) != 1 or programs[0].kind != reel.header.kind:
            raise
        return programs[0]


class _Trial:
    def __init__(
        self, source: SourceReel, program: Program, file: str, options: UpdateOptions
    ) -> None:
        self._source, self._program, self._file = source, program, file
        self._header, self._ignore = source.reel.header, options.ignore
        self._is_other_program = program.name != self._header.program
        # Accepting another program would let one --program overwrite a whole folder's reels.
        self._accepts = options.accept and not self._is_other_program
        self._requests = RequestShapes(options.ignore)
        self.states: StateCheck | None = None

    def run(self, draft: Path | None, earlier: StateCheck | None = None) -> Update:
        try:
            rerun = self._start(draft)
        except CannotStart as failed:
            return self._raises(failed, self._source.reel.with_lead_in().baseline.tick)
        except Unanswered as error:
            return self._unanswered(error, None)
        with rerun:
            check = SamenessCheck(self._source.reel, rerun, self._ignore)
            self.states, check.states.earlier = check.states, earlier
            with closing(check.states):
                try:
                    return self._follow(rerun, check, is_recorded=draft is not None)
                except SnapshotRaises as failed:
                    return self._raises(failed, rerun.engine.number)

    def _start(self, draft: Path | None) -> Rerun:
        source, program = self._source, self._program
        try:
            return Rerun(source, program, draft, is_alike=self._requests)
        except CannotStart as failed:
            if source.reel.with_lead_in().baseline.tick == 0:
                raise
            try:
                start = reshaped_baseline(source.reel, program)
            except Exception:
                raise failed from None
        return Rerun(source, program, draft, start=start, is_alike=self._requests)

    def _follow(self, rerun: Rerun, check: SamenessCheck, *, is_recorded: bool) -> Update:
        is_cut_short = False
        for tick in recorded_ticks(self._source.reel):
            if is_cut_short := rerun.is_over:
                if check.difference is None:
                    check.note(FirstDifference(tick.number - 1, "the app exits"))
                break
            if check.difference is not None and not self._accepts:
                break
            try:
                rerun.step(tick, keeps_crash=not self._accepts)
            except Unanswered as error:
                return self._unanswered(error, check, tick, rerun)
            if check.difference is None:
                check.add(tick)
        check.finish()
        if check.difference is not None and not self._accepts:
            return self._refusal(check.difference, ACCEPT)
        if is_recorded:
            try:
                self._seal(rerun)
            except Unanswered as error:
                return self._unanswered(error, check)
        update = self._same(rerun, check)
        if self._accepts and (difference := check.difference or self._crash_gone(rerun)):
            update.outcome, update.ending = "accepted", self._ending(rerun)
            update.message = f"From tick {difference.tick:,} on, the reel has the new behaviour."
            update.divergence = divergence_of(difference.tick, list(difference.fields))
            update.changes = update.changes * (not difference.fields)
            update.kept = "" if is_cut_short else None
        return update

    def _seal(self, rerun: Rerun) -> None:
        found = self._source.found
        is_whole = rerun.engine.number == found.last_tick
        if rerun.crash is None and is_whole and (found.seal is None or found.failure):
            rerun.leave_unfinished(found.unfinished, found.failure)
        elif rerun.is_over:
            rerun.seal("finished")
        else:
            ending = found.seal.ending if found.seal and is_whole else "cut"
            rerun.seal("cut" if ending == "crashed" else ending)

    def _same(self, rerun: Rerun, check: SamenessCheck) -> Update:
        header, program, compared = self._header, self._program, check.compared
        used = check.ignored.used | check.ignored_screen.used | self._requests.ignored.used
        compared.ignored = [path for path in self._ignore if path in used]
        compared.requests += self._source.found.calls
        changes = [*check.states.shapes.changes, *self._requests.changes]
        changes += [f"the {old} is now the {new}" for old, new in rerun.calls.renamed.items()]
        if self._is_other_program:
            changes.insert(0, f"the program {header.program} is now {program.name}")
        elif program.revision != header.revision:
            changes.insert(0, f"revision {header.revision} is now {program.revision}")
        if header.format < FORMAT:
            changes.insert(0, f"the reel had format {header.format}, and now has format {FORMAT}")
        crash, recorded = rerun.crash, self._source.found.crash
        if crash and recorded and recorded.checksums.items() - crash.checksums.items():
            changes.append(f"the {crash.type} comes from a line or function that has been edited")
        has_differed = (
            check.states.has_differed or self._requests.has_differed or check.ignored_screen.used
        )
        outcome: Outcome = "updated" if changes or has_differed else "current"
        message = "The run is the same." if outcome == "updated" else "It needs no update."
        if compared.skipped:
            message = "The run is the same wherever it could be compared."
        if self._requests.changes:
            message += " The answers are the recorded ones, given to the requests as they were."
        if gone := self._crash_gone(rerun):
            message += f" At tick {gone.tick:,}, {gone.problem}; --accept drops it from the reel."
        if unused := [path for path in self._ignore if path not in used]:
            message += f" Nothing was ignored for {', '.join(unused)}."
        return Update(
            file=self._file, outcome=outcome, message=message, changes=changes, compared=compared
        )

    def _crash_gone(self, rerun: Rerun) -> FirstDifference | None:
        crash = self._source.found.crash
        if crash is None or rerun.raised is not None:
            return None
        return FirstDifference(crash.tick, f"the recorded {crash.type} is no longer raised")

    def _ending(self, rerun: Rerun) -> str:
        found, crash, last = self._source.found, rerun.crash, rerun.engine.number
        now = f"at tick {last:,} with no crash"
        if crash is not None:
            now = f"with {crash.type} at tick {crash.tick:,}"
        elif rerun.is_over:
            now = f"at tick {last:,}, where the app exits"
        before = f"at tick {found.last_tick:,}"
        if found.crash is not None:
            before = f"with {found.crash.type} at tick {found.crash.tick:,}"
        earlier = "as it did" if now.startswith(before) else f"and it ended {before}"
        return f"The run now ends {now}, {earlier}."

    def _unanswered(
        self,
        error: Unanswered,
        check: SamenessCheck | None,
        tick: RecordedTick | None = None,
        rerun: Rerun | None = None,
    ) -> Update:
        fields = error.fields
        if not fields and tick and rerun and rerun.engine.number == tick.number:
            fields = list(request_fields(tick.requests, rerun.engine.requests, tick.number))
        message = str(error)
        if check is not None and check.difference is None:
            check.note(FirstDifference(error.tick, "the program makes other requests"))
        if (
            check is not None
            and check.difference is not None
            and check.difference.tick < error.tick
        ):
            message = f"The run differs from tick {check.difference.tick:,} on. {message}"
        divergence = divergence_of(error.tick, fields)
        return Update(file=self._file, outcome="unanswered", message=message, divergence=divergence)

    def _raises(self, failed: CannotStart, tick: int) -> Update:
        doing = "restoring the program" if tick else "starting the program"
        doing = "snapshot()" if isinstance(failed, SnapshotRaises) else doing
        problem, traceback = (
            f"{doing} raises {crash_type(failed.error)}",
            crash_traceback(failed.error),
        )
        return self._refusal(FirstDifference(tick, problem, (), traceback), "")

    def _refusal(self, difference: FirstDifference, advice: str) -> Update:
        if self._is_other_program:
            advice = (
                f"The reel is of {self._header.program!r}, and a program of another name has to "
                "give the same run; name the reel's own."
            )
        elif any(field.replayed is REMOVED for field in difference.fields):
            advice += " If a field is only gone, name it with --ignore."
        message = f"At tick {difference.tick:,}, {difference.problem}. {advice}".rstrip()
        divergence = divergence_of(difference.tick, list(difference.fields), difference.traceback)
        return Update(file=self._file, outcome="different", message=message, divergence=divergence)
