"""Verifies a reel in a child process, so that a program that hangs or dies gets a verdict too."""

import signal
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from tickreel.errors import Interrupted
from tickreel.native.opened_files import Opened
from tickreel.native.process import ChildProcess, Environment, cause_of_death, wait_for_any
from tickreel.native.process.child import send
from tickreel.native.verify.pool import VerifyOptions, empty_folder, unread
from tickreel.programs.loading import load_programs
from tickreel.reel.reader import ReelFile
from tickreel.reel.slices import Slice
from tickreel.reel.survey import Survey
from tickreel.replay.divergence_scan import fill_unchecked
from tickreel.replay.verification import Observer, observe
from tickreel.reports.advice import worded_for
from tickreel.reports.report import CrashFacts, Report
from tickreel.reports.verdicts import died_at_unfinished_tick, stuck_at_unfinished_tick
from tickreel.sim.engine import Engine
from tickreel.sim.progress import Interval


class _Progress(NamedTuple):
    ticks_run: int
    ticks_checked: int
    checkpoints_checked: int


class _Stage(NamedTuple):
    """The report as it stands when the verification reaches a stage."""

    name: Literal["described", "diverged", "unfinished_tick"]
    report: Report


class LocalCheck:
    """One reel in a process of its own, so that no module's state leaks into the next reel."""

    def __init__(self, path: Path | Slice, child: ChildProcess) -> None:
        self.report = unread(path)
        self.child = child
        self.opened: list[Opened] = []
        self._diverged: Report | None = None
        self._before_unfinished_tick: Report | None = None
        self._reached = 0

    @property
    def fraction(self) -> float:
        return self._reached / max(1, self.report.ticks)

    def poll(self) -> Report | None:
        try:
            return self._receive()
        except Interrupted as error:
            if self._before_unfinished_tick is not None:
                return _ended_again(self._before_unfinished_tick, error)
            # A divergence stands, whatever becomes of the program after it.
            return self._diverged or replace(self.report, message=str(error.at(self._where())))

    def stop(self) -> None:
        self.child.close()

    def _receive(self) -> Report | None:
        for message in self.child.messages():
            match message:
                case Report():
                    return message
                case Opened():
                    self.opened.append(message)
                case _Stage("described", report):
                    self.report = report
                case _Stage("diverged", report):
                    self._diverged = report
                    fill_unchecked(report)
                case _Stage("unfinished_tick", report):
                    self._before_unfinished_tick = report
                case _Progress(reached, ticks, checkpoints):
                    self._reached = reached
                    self.report.ticks_checked, self.report.checkpoints_checked = ticks, checkpoints
        return None

    def _where(self) -> str:
        if self.report.program is None:
            return "while loading"
        return f"at some point after tick {self.report.first_tick + self.report.ticks_checked:,}"


def _ended_again(report: Report, error: Interrupted) -> Report:
    """The report on a replay that hung or died at the tick at which the recording ended."""
    assert report.unfinished_tick is not None
    if error.timeout is not None:
        return replace(report, message=stuck_at_unfinished_tick(report, error.timeout))
    names = {-number: number.name for number in signal.Signals}
    message = died_at_unfinished_tick(report, cause_of_death(error.exit_code))
    crash = CrashFacts(report.unfinished_tick, names.get(error.exit_code or 0, "exit"))
    return replace(report, crash=crash, message=message)


class LocalPool:
    """Child processes on this machine, one for each reel."""

    def __init__(self, options: VerifyOptions) -> None:
        self._options = options
        self._environment = Environment.current() if options.fresh else None

    def has_room(self, running: Collection[LocalCheck]) -> bool:
        return len(running) < (self._options.workers or 1)

    def start(self, path: Path | Slice) -> LocalCheck:
        work = partial(verify_in_child, path, self._options)
        child = ChildProcess(work, self._environment, timeout=self._options.timeout)
        return LocalCheck(path, child)

    def wait(self, running: Collection[LocalCheck]) -> None:
        wait_for_any(check.child for check in running)

    def close(self) -> None:
        """Each check has ended its own process."""


class _Reporter(Observer):
    """The observer that keeps the parent's report up to date."""

    handles_interruptions = True

    def __init__(self) -> None:
        self._interval = Interval()

    def surveyed(self, reel: ReelFile, found: Survey, report: Report) -> None:
        send(_Stage("described", report))

    def stepped(self, engine: Engine, report: Report) -> None:
        if self._interval.due():
            ticks_run = engine.number - report.first_tick
            send(_Progress(ticks_run, report.ticks_checked, report.checkpoints_checked))

    def diverged(self, report: Report) -> None:
        send(_Stage("diverged", report))

    def risks_unfinished_tick(self, report: Report) -> bool:
        send(_Stage("unfinished_tick", report))
        return True


def verify_in_child(path: Path | Slice, options: VerifyOptions) -> Report:
    """The work of the child that a `LocalCheck` follows."""
    if isinstance(path, Path):
        if path.is_dir():
            return empty_folder(path)
        path = path.absolute()  # a program may go to another folder
    programs = load_programs(options.programs, [path])
    report = observe(path, programs, _Reporter(), any_revision=options.any_revision)
    return replace(report, message=worded_for("command", report.message))
