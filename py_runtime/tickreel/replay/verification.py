"""Runs every tick of a reel in order from its baseline, and gives the verdict."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from tickreel.errors import Damaged, Interrupted, ModuleUnavailable, OtherCall, Unsupported
from tickreel.programs import runtime
from tickreel.programs.attributes import differing_attributes
from tickreel.programs.classes import ProgramLike, described
from tickreel.programs.finding import find_program
from tickreel.reel.decoding import Record
from tickreel.reel.growing import GrowingReel
from tickreel.reel.preamble import CutShort
from tickreel.reel.reader import ReelFile
from tickreel.reel.series.layout import lay_out
from tickreel.reel.slices import Location, file_name
from tickreel.reel.survey import Survey, Surveyor
from tickreel.reel.ticks import RecordedTick, unfinished_tick
from tickreel.replay.divergence_scan import DivergenceScan, note_hashes, picture_stretches
from tickreel.replay.playback import Playback
from tickreel.reports import verdicts
from tickreel.reports.causes import Causes
from tickreel.reports.reasons import Mismatch
from tickreel.reports.report import (
    CrashFacts,
    Divergence,
    JobFacts,
    ProgramFacts,
    Report,
    Stretch,
    Verdict,
    refusal_in,
)
from tickreel.reports.series_report import series_report
from tickreel.sim.crashes import crash_traceback, crash_type, stored_traceback
from tickreel.sim.engine import Engine
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.program import Program


class Observer:
    """A listener to a verification. `report` reads `interrupted` until it has a verdict."""

    # Whether it is raised when an app's process hangs or dies, and does not become the verdict.
    handles_interruptions = False
    # Whether a program that has diverged and cannot restore is run to the reel's end all the same.
    wants_every_tick = False
    # Whether a reel that is still being recorded is replayed as it grows, until it has ended.
    follows = False

    def read(self, record: Record | RecordedTick) -> None:
        """The survey has passed one more record."""

    def surveyed(self, reel: ReelFile, found: Survey, report: Report) -> None:
        """The file is sound. The program has not been looked for yet."""

    def refreshed(self, reel: GrowingReel, found: Survey, report: Report) -> None:
        """A followed reel has been looked at again. It may come before `surveyed`."""

    def played(self, playback: Playback, report: Report) -> None:
        """Comes before `stepped`, and also for a tick on which the program has raised."""

    def chosen(self, program: Program) -> None:
        """This is the program that is about to be built."""

    def stepped(self, engine: Engine, report: Report) -> None:
        """The program stands at the baseline or after a tick, whether or not it matched.

        After a divergence, ticks may be skipped and the engine may be a new one.
        """

    def diverged(self, report: Report) -> None:
        """The report has its verdict. Replay goes on, to find the later stretches."""

    def risks_unfinished_tick(self, report: Report) -> bool:
        """Whether to run the tick at which the recording's process ended. It may end this one."""
        return False


class NoPrograms:
    """A list of programs that ends a verification once the file has been described."""

    def __iter__(self) -> Iterator[Program]:
        raise Unsupported("No program is to run.")


def verify(
    path: str | os.PathLike[str],
    *,
    programs: Iterable[ProgramLike] = (),
    any_revision: bool = False,
    details: bool = False,
) -> Report:
    """Replays a reel or a series without any executor. A bad file gives a verdict, never an error.

    `details` adds the differing fields and tracebacks, which may hold private values.
    """
    with described(programs) as given:
        check = partial(observe, programs=given, observer=Observer(), any_revision=any_revision)
        if (layout := lay_out(path)) is None:
            report = check(path)
        else:
            report = series_report(layout, [check(take) for take in layout.slices])
    return report if details else report.without_details()


def observe(
    path: Location,
    programs: Iterable[Program],
    observer: Observer,
    *,
    any_revision: bool = False,
) -> Report:
    """Verifies one reel, with details. `programs` is not iterated until it has proved sound."""
    report = Report(file=file_name(path), verdict="interrupted", message="")
    try:
        is_followed = observer.follows and isinstance(path, Path)
        with GrowingReel(cast(Path, path)) if is_followed else ReelFile(path) as reel:
            surveyor = Surveyor(reel, observer.read)
            found = surveyor.catch_up()
            if isinstance(reel, GrowingReel):
                reel.on_refresh = partial(_catch_up, reel, surveyor, observer, report)
                # Only then are the calls known that a program makes as it starts.
                reel.wait(lambda: found.ticks > 0)
            describe(report, reel, found)
            observer.surveyed(reel, found, report)
            program = find_program(reel.header, programs, any_revision=any_revision)
            observer.chosen(program)
            _Verification(reel, found, program, observer, report).run()
            reel.wait(lambda: False)  # a program that has raised leaves the rest to be outlined
    except CutShort as error:
        _conclude(report, "incomplete", str(error))
    except Unsupported as error:
        _conclude(report, "unsupported", str(error))
        report.refusal = refusal_in(error)
    except Damaged as error:
        _conclude(report, "damaged", str(error))
    except Interrupted as error:
        if observer.handles_interruptions:
            raise
        if report.verdict != "diverged":
            _conclude(report, "interrupted", str(error))
    except MemoryError:
        if report.verdict != "diverged":  # a divergence stands, whatever comes after it
            _conclude(report, "interrupted", verdicts.OUT_OF_MEMORY)
    return report


def _catch_up(reel: GrowingReel, surveyor: Surveyor, observer: Observer, report: Report) -> None:
    found = surveyor.catch_up()
    report.ticks = found.ticks
    if not reel.is_growing:
        describe(report, reel, found)
    observer.refreshed(reel, found, report)


def describe(report: Report, reel: ReelFile, found: Survey) -> None:
    """Fills in what the file says of itself."""
    header = reel.header
    report.program = report.program or ProgramFacts(header.program, header.revision)
    report.first_tick = found.first_tick
    report.ticks = found.ticks
    report.inputs = found.inputs
    report.jobs = [JobFacts(*delivery) for delivery in found.deliveries]
    report.jobs_pending = len(found.pending)
    report.ending = None if found.seal is None else found.seal.ending
    if found.failure is not None:
        traceback = stored_traceback(found.failure.traceback)
        report.error = CrashFacts(found.last_tick, found.failure.type, traceback)
    report.unfinished_tick = None if found.unfinished is None else found.unfinished.tick
    report.recorded_on = f"{header.python} ({header.platform})"
    report.replayed_on = f"{runtime.PYTHON} ({runtime.PLATFORM})"


def _conclude(report: Report, verdict: Verdict, message: str) -> None:
    report.verdict, report.message = verdict, message


class _Verification:
    """One run through a reel, which fills in its report."""

    def __init__(
        self, reel: ReelFile, found: Survey, program: Program, observer: Observer, report: Report
    ) -> None:
        self._reel = reel
        self._found = found
        self._program = program
        self._observer = observer
        self._report = report
        assert report.program is not None
        if reel.header.source is not None and (source := program.fingerprint) is not None:
            report.program.same_source = source == reel.header.source
        self._causes = Causes(reel.header, found.dependencies, program, report)
        self._playback = Playback(reel, program)
        self._only_state = self._playback.state()  # None once the snapshot has changed

    def run(self) -> None:
        report, playback = self._report, self._playback
        self._note_checkpoint(self._reel.baseline, matched=playback.mismatch is None)
        self._show(playback)
        if playback.mismatch is not None:
            self._scan(playback.mismatch, [self._reel.baseline])
        elif self._check_ticks():
            if (mismatch := playback.finish(self._found.seal, self._found.crash)) is not None:
                self._scan(mismatch, ())
            else:
                self._conclude_match()
        if playback.engine is not None:
            report.executor_calls = playback.engine.executor_calls

    def _check_ticks(self) -> bool:
        """Says whether all have matched."""
        playback, report = self._playback, self._report
        for tick in playback.walk:
            if (mismatch := playback.run(tick)) is None:
                self._count(tick)
            self._show(playback)
            if mismatch is not None:
                self._scan(mismatch, tick.checkpoints, after_tick=True)
                return False
            playback.walk.wait()
            for index, checkpoint in enumerate(tick.checkpoints):
                mismatch = playback.compare(checkpoint)
                self._note_checkpoint(checkpoint, matched=mismatch is None)
                if mismatch is not None:
                    report.ticks_checked -= 1  # its digest matched, but the tick is not sound
                    self._scan(mismatch, tick.checkpoints[index:])
                    return False
        return True

    def _count(self, tick: RecordedTick) -> None:
        playback = self._playback
        if tick.crash is not None:
            assert playback.raised is not None
            traceback = crash_traceback(playback.raised)
            self._report.crash = CrashFacts(tick.number, tick.crash.type, traceback)
            return
        self._report.ticks_checked += 1
        engine, first = playback.engine, self._only_state
        if first is not None and engine is not None:
            has_moved = engine.last_changes if playback.from_changes else engine.state() != first
            self._only_state = None if has_moved else first

    def _scan(
        self, mismatch: Mismatch, unpassed: Sequence[Checkpoint], *, after_tick: bool = False
    ) -> None:
        if isinstance(mismatch.error, ModuleUnavailable):
            raise mismatch.error  # it tells of this Python, and not of the program's rules
        report, playback = self._report, self._playback
        report.outside_calls = playback.guard.tries
        announce = partial(self._observer.diverged, report)
        scan = DivergenceScan(
            self._reel,
            self._found,
            self._program,
            playback,
            report,
            self._causes,
            self._show,
            announce,
        )
        scan.run(mismatch, unpassed, after_tick=after_tick)
        if self._observer.wants_every_tick and not self._program.can_restore:
            self._run_on()

    def _run_on(self) -> None:
        """The ticks that the scan has left out. They are only shown, and change no report."""
        playback, report = self._playback, self._report
        with contextlib.suppress(Unsupported, Damaged, Interrupted):
            while playback.running and (tick := next(playback.walk, None)):
                playback.run(tick)
                self._observer.played(playback, report)
                if (engine := playback.running) is not None:
                    self._observer.stepped(engine, report)

    def _conclude_match(self) -> None:
        report, found, playback = self._report, self._found, self._playback
        report.stretches = [Stretch(found.first_tick, found.last_tick, "matches")]
        self._causes.note_recorded(found.dependencies)
        self._causes.compare(playback.engine)
        assert playback.engine is not None
        compared = self._program.compared(playback.engine.sim)
        _conclude(report, *verdicts.verdict_of_match(report, found, compared))
        if playback.other_screens:
            self._conclude_picture()
        if report.unchecked and self._program.kind == "app":
            report.message += f" {verdicts.not_recorded(playback.engine.left_out)}"
        elif report.unchecked:
            report.message += f" {verdicts.not_all_checked(report.unchecked)}"
        if self._program.kind == "app":
            report.warning = None if compared or report.crash else verdicts.APP_SHOWS_NOTHING
        elif self._program.state_is_instance and self._only_state is not None and report.ticks:
            report.warning = verdicts.ATTRIBUTES_NEVER_CHANGED
        elif unwatched := self._unwatched_attributes():
            report.warning = verdicts.snapshot_never_changed(unwatched)
        if report.warning:
            report.message += f" {report.warning}"
        is_unfinished = found.unfinished and not found.seal and report.verdict == "incomplete"
        if found.unfinished and is_unfinished and self._observer.risks_unfinished_tick(report):
            tick = unfinished_tick(found.unfinished, playback.walk.undelivered)
            tick.calls = list(playback.walk.later_calls)
            playback.run(tick)
            error = None if isinstance(playback.raised, OtherCall) else playback.raised
            raised = None if error is None else crash_type(error)
            report.message = verdicts.survived_unfinished_tick(report, raised)

    def _conclude_picture(self) -> None:
        report, screens = self._report, self._playback.other_screens
        stretches = picture_stretches(screens, self._found.first_tick, self._found.last_tick)
        report.verdict, report.reason, report.stretches = "diverged", "picture", stretches
        report.divergence = Divergence(screens[0][0], [])
        report.message = self._causes.picture(screens[0][0])

    def _unwatched_attributes(self) -> list[object]:
        """Those that have changed, if the snapshot never did."""
        engine = self._playback.engine
        if self._only_state is None or engine is None or self._playback.state() != self._only_state:
            return []
        first = Playback(self._reel, self._program).engine
        changed = differing_attributes(engine.sim, first.sim) if first else ()
        return list(dict.fromkeys(steps[0] for steps in changed))

    def _note_checkpoint(self, recorded: Checkpoint, *, matched: bool) -> None:
        if matched and recorded.tick != self._report.hash_tick:
            self._report.checkpoints_checked += 1
        note_hashes(self._report, recorded, self._playback.checkpoint(hash_only=True))

    def _show(self, playback: Playback) -> None:
        self._observer.played(playback, self._report)
        if (engine := playback.running) is not None:
            if len(engine.left_out) > self._report.unchecked:
                self._report.unchecked_paths = dict(sorted(engine.left_out.items()))
                self._report.unchecked = len(engine.left_out)
            self._observer.stepped(engine, self._report)
