"""Runs every tick of a reel in order from its baseline, and gives the verdict."""

import os
from collections.abc import Iterable, Iterator
from functools import partial

from tickreel.errors import Damaged, Unsupported
from tickreel.programs import runtime
from tickreel.programs.attributes import differing_attributes
from tickreel.programs.classes import ProgramLike, describe_all
from tickreel.programs.finding import find_program
from tickreel.reel.reader import CutShort, Record, ReelFile
from tickreel.reel.series.layout import lay_out
from tickreel.reel.slices import Location, file_name
from tickreel.reel.survey import Survey, survey
from tickreel.reel.ticks import Entry, RecordedTick, Undelivered, entries_after
from tickreel.replay.causes import Causes
from tickreel.replay.divergence_scan import DivergenceScan, note_hashes
from tickreel.replay.playback import Mismatch, Playback
from tickreel.replay.unfinished import not_run, run_unfinished
from tickreel.reports.report import (
    CrashFacts,
    JobFacts,
    ProgramFacts,
    Report,
    Stretch,
    Verdict,
    refusal_in,
)
from tickreel.reports.series_report import series_report
from tickreel.sim.crashes import crash_traceback, stored_traceback
from tickreel.sim.credentials.masks import has_stand_in
from tickreel.sim.engine import Engine
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.jobs import Answer
from tickreel.sim.program import Program
from tickreel.sim.values.text import counted


class Observer:
    """Watches a verification. `report` is filled in as it goes, and reads `interrupted` so far."""

    def read(self, record: Record | RecordedTick) -> None:
        """The survey has passed one more record."""

    def surveyed(self, reel: ReelFile, found: Survey, report: Report) -> None:
        """The file is sound. The program has not been looked for yet."""

    def stepped(self, engine: Engine, report: Report) -> None:
        """The program stands at the baseline or after a tick, whether or not it matched.

        After a divergence, ticks may be skipped and the engine may be a new one.
        """

    def diverged(self, report: Report) -> None:
        """The report has its verdict. Replay goes on, to find the later stretches."""

    def risks_unfinished_tick(self, report: Report) -> bool:
        """Whether to run the tick at which the recording's process ended. It may end this one."""
        return False


def verify(
    path: str | os.PathLike[str],
    *,
    programs: Iterable[ProgramLike] = (),
    any_revision: bool = False,
    details: bool = False,
) -> Report:
    """Replays a reel or a series without any executor. It raises for no content of the file.

    `details` adds the differing fields and tracebacks, which may hold private values.
    """
    check = partial(
        observe, programs=describe_all(programs), observer=Observer(), any_revision=any_revision
    )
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
        with ReelFile(path) as reel:
            found = survey(reel, observer.read)
            describe(report, reel, found)
            observer.surveyed(reel, found, report)
            program = find_program(reel.header, programs, any_revision=any_revision)
            _Verification(reel, found, program, observer, report).run()
    except CutShort as error:
        _conclude(report, "incomplete", str(error))
    except Unsupported as error:
        _conclude(report, "unsupported", str(error))
        report.refusal = refusal_in(error)
    except Damaged as error:
        _conclude(report, "damaged", str(error))
    except MemoryError:
        if report.verdict != "diverged":  # a divergence stands, whatever comes after it
            message = "The replay ran out of memory; verify it where there is more."
            _conclude(report, "interrupted", message)
    return report


def describe(report: Report, reel: ReelFile, found: Survey) -> None:
    """Fills in what the file says of itself."""
    header = reel.header
    report.program = ProgramFacts(header.program, header.revision)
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


def opening_of_incomplete(report: Report) -> str:
    if report.ticks == 0 and report.crash is None:
        return "The reel has no tick, and"
    return f"The {counted(report.ticks, 'tick')} in the file matched, but"


def _conclude(report: Report, verdict: Verdict, message: str) -> None:
    report.verdict, report.message = verdict, message


class _Verification:
    def __init__(
        self, reel: ReelFile, found: Survey, program: Program, observer: Observer, report: Report
    ) -> None:
        self._reel = reel
        self._found = found
        self._program = program
        self._observer = observer
        self._report = report
        self._failed_entry: Entry = reel.baseline
        self._waiting: list[Answer] = []
        assert report.program is not None
        if reel.header.source is not None and (source := program.fingerprint) is not None:
            report.program.same_source = source == reel.header.source
        self._causes = Causes(reel.header, found.dependencies, program, report)
        self._playback = Playback(reel, program, reel.baseline)
        self._only_state: bytes | None = None

    def run(self) -> None:
        report, engine = self._report, self._playback.engine
        entries = entries_after(self._reel, self._reel.baseline.tick)
        mismatch = self._check_baseline() or self._check_entries(entries) or self._playback.finish()
        report.outside_calls = self._playback.guard.tries
        if mismatch is None:
            report.stretches = [Stretch(self._found.first_tick, self._found.last_tick, "matches")]
            self._causes.compare(engine)
            verdict, message = self._verdict_of_match()
            _conclude(report, verdict, message + self._unwatched_changes())
            self._try_unfinished()
        else:
            self._explain(mismatch, entries)
        if engine is not None:
            report.executor_calls = engine.executor_calls

    def _try_unfinished(self) -> None:
        record, report = self._found.unfinished, self._report
        if record and not self._found.seal and self._observer.risks_unfinished_tick(report):
            outcome = run_unfinished(self._playback, record, self._waiting)
            report.message = f"{opening_of_incomplete(report)} {outcome}"

    def _check_baseline(self) -> Mismatch | None:
        mismatch = self._playback.compare(self._reel.baseline, "baseline")
        self._only_state = self._playback.state()
        self._note_checkpoint(self._reel.baseline, matched=mismatch is None)
        self._show(self._playback)
        return mismatch

    def _check_entries(self, entries: Iterator[Entry]) -> Mismatch | None:
        playback, report = self._playback, self._report
        for entry in entries:
            if isinstance(entry, RecordedTick):
                mismatch = playback.advance(entry)
                if mismatch is None and entry.crash is not None:
                    assert playback.raised is not None
                    traceback = crash_traceback(playback.raised)
                    report.crash = CrashFacts(entry.number, entry.crash.type, traceback)
                elif mismatch is None:
                    report.ticks_checked += 1
                    if self._only_state is not None and self._has_left_first_state():
                        self._only_state = None
                self._show(self._playback)
            elif isinstance(entry, Checkpoint):
                mismatch = playback.compare(entry)
                self._note_checkpoint(entry, matched=mismatch is None)
            else:
                mismatch, self._waiting = self._check_pending(entry), entry.answers
            if mismatch is not None:
                self._failed_entry = entry
                return mismatch
        return None

    def _has_left_first_state(self) -> bool:
        playback = self._playback
        assert playback.engine is not None
        if playback.from_changes:
            return bool(playback.engine.last_changes)
        return playback.state() != self._only_state

    def _unwatched_changes(self) -> str:
        """A sentence for a snapshot that never changed while the instance did, or else none."""
        engine = self._playback.engine
        if self._only_state is None or engine is None or self._playback.state() != self._only_state:
            return ""
        first = Playback(self._reel, self._program, self._reel.baseline)
        changed = differing_attributes(engine.sim, first.engine.sim) if first.engine else ()
        names = [f"self.{name}" for name in dict.fromkeys(steps[0] for steps in changed)]
        return (
            f" But the snapshot never changed while {', '.join(names[:3])} did, so other rules "
            "would verify too; return that from snapshot(), and record again."
        ) * bool(names)

    def _check_pending(self, left: Undelivered) -> Mismatch | None:
        engine, seal, crash = self._playback.engine, self._found.seal, self._found.crash
        assert engine is not None
        # An answer arrives after the last tick, or during one that never finished.
        in_time = all(1 <= answer.due - engine.number <= 2 for answer in left.answers)
        used = set(crash.delivered if crash else ())
        unused = used.isdisjoint(answer.id for answer in left.answers)
        if not (in_time and unused and self._playback.fits(left.answers)):
            problem = "the reel holds a result that no pending request can use"
            return Mismatch(engine.number, "result", problem)
        if seal is not None and seal.pending != sorted(engine.pending):
            return Mismatch(engine.number, "result", "the seal lists other jobs as pending")
        return None

    def _explain(self, mismatch: Mismatch, entries: Iterator[Entry]) -> None:
        report = self._report
        if mismatch.reason != "baseline" and isinstance(self._failed_entry, Checkpoint):
            # The tick's digest matched, but the tick is not sound.
            report.ticks_checked = max(0, report.ticks_checked - 1)
        announce = partial(self._observer.diverged, report)
        aftermath = DivergenceScan(
            self._reel,
            self._found,
            self._program,
            self._playback,
            report,
            self._causes,
            self._show,
            announce,
        )
        aftermath.run(mismatch, self._failed_entry, entries)
        if has_stand_in(self._reel.header.config):
            report.message += (
                " The replay got a stand-in for a credential in the config; if the program "
                "computes with that value, let only its executors read it."
            )

    def _note_checkpoint(self, recorded: Checkpoint, *, matched: bool) -> None:
        if matched and recorded.tick != self._report.hash_tick:
            self._report.checkpoints_checked += 1
        note_hashes(self._report, recorded, self._playback.checkpoint())

    def _show(self, playback: Playback) -> None:
        if playback.engine is not None and playback.raised is None:
            self._observer.stepped(playback.engine, self._report)

    def _verdict_of_match(self) -> tuple[Verdict, str]:
        seal, crash = self._found.seal, self._report.crash
        ticks = counted(self._found.ticks, "tick")
        is_empty = self._found.ticks == 0 and crash is None
        start, error = opening_of_incomplete(self._report), self._report.error
        if self._found.torn_bytes:
            return "incomplete", (
                f"{start} it ends in the middle of a frame: the copy or the recording was cut "
                "short, so copy the whole file or record again."
            )
        if seal is None and self._found.unfinished is not None:
            return "incomplete", f"{start} {not_run(self._found.unfinished.tick)}"
        if seal is None:
            return "incomplete", (
                f"{start} it has no seal: the recording is still running, was killed or was "
                "never closed, so record in a `with tickreel.record(...)` block, or call "
                "run.close() at the end."
            )
        if seal.ending == "abandoned" and error is not None:
            return "incomplete", (
                f"{start} the recording was abandoned when {error.type} was raised after tick "
                f"{error.tick:,}. Replay does not raise it; the recorded traceback shows where."
            )
        if seal.ending == "abandoned":
            return "incomplete", (
                f"{start} the recording was abandoned, usually by an error around the run, so "
                "record again for a whole reel."
            )
        if is_empty:
            return "incomplete", "The reel has no tick; call run.step() while recording."
        if crash is not None:
            return "verified", (
                f"The run reproduces exactly, and so does its {crash.type} at tick "
                f"{crash.tick:,}; the traceback shows where."
            )
        return "verified", f"The run reproduces exactly: {ticks} and every checkpoint matched."
