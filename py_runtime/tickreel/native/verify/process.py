"""Verifies a reel in a child process, so that a program that hangs or dies gets a verdict too."""

import contextlib
import signal
import sys
import time
import warnings
from collections.abc import Collection
from functools import partial
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tickreel.errors import ProgramWarning, UsageError
from tickreel.native.process import cause_of_death, end_child, print_to_stderr, start_child
from tickreel.native.program_warnings import route_warnings
from tickreel.native.verify.pool import POLL_SECONDS, VerifyOptions, empty_folder, unread
from tickreel.programs.loading import load_programs
from tickreel.reel.reader import ReelFile
from tickreel.reel.slices import Slice
from tickreel.reel.survey import Survey
from tickreel.replay.divergence_scan import fill_unchecked
from tickreel.replay.verification import Observer, observe
from tickreel.reports.report import CrashFacts, Report
from tickreel.reports.verdicts import opening_of_incomplete
from tickreel.sim.engine import Engine
from tickreel.sim.progress import listening


class _Progress(NamedTuple):
    ticks_run: int = 0
    ticks_checked: int = 0
    checkpoints_checked: int = 0


class _Described(NamedTuple):
    report: Report


class _Diverged(NamedTuple):
    report: Report


class _Risking(NamedTuple):
    """All has matched, and the tick at which the recording's process ended is about to run."""

    report: Report


class ProcessCheck:
    """One reel in a process of its own, so that no module's state leaks into the next reel."""

    def __init__(self, path: Path | Slice, settings: VerifyOptions) -> None:
        self.report = unread(path)
        self._diverged: Report | None = None
        self._risking: Report | None = None
        self._reached = 0
        self._patience = settings.patience
        self.pipe, far_end = Pipe(duplex=False)
        with far_end:
            work = partial(_verify, path, settings, far_end)
            self._process = start_child(work, fresh=settings.fresh)
        self._heard_at = time.monotonic()

    @property
    def fraction(self) -> float:
        return self._reached / max(1, self.report.ticks)

    def poll(self) -> Report | None:
        # Asked first, so that nothing it sent is missed. Its own children may keep the pipe open.
        is_lost = not self._process.is_alive()
        try:
            if (report := self._receive()) is not None:
                return report
        except (EOFError, OSError):
            is_lost = True
            self._process.join(timeout=1)
        if is_lost and self._risking is not None:
            return _died_again(self._risking, self._process.exitcode)
        if is_lost:
            return self._interrupted(
                f"The replaying process died {self._where()}"
                f"{cause_of_death(self._process.exitcode)}; "
                "look for os._exit, a native crash or too much memory."
            )
        if time.monotonic() - self._heard_at < self._patience:
            return None
        if self._risking is not None:
            return _stuck_again(self._risking, self._patience)
        return self._interrupted(
            f"The program made no progress for {self._patience:g} seconds {self._where()}; look "
            "for an endless loop or a call that waits."
        )

    def stop(self) -> None:
        end_child(self._process)
        self.pipe.close()

    def _receive(self) -> Report | None:
        while self.pipe.poll():
            self._heard_at = time.monotonic()
            message = self.pipe.recv()
            match message:
                case Report():
                    return message
                case UsageError():
                    raise message
                case ProgramWarning():
                    warnings.warn(message, stacklevel=1)
                case _Described():
                    self.report = message.report
                case _Diverged():
                    self._diverged = message.report
                    fill_unchecked(message.report)
                case _Risking():
                    self._risking = message.report
                case _Progress(reached, ticks, checkpoints):
                    self._reached = reached
                    self.report.ticks_checked, self.report.checkpoints_checked = ticks, checkpoints
        return None

    def _where(self) -> str:
        if self.report.program is None:
            return "while loading"
        return f"at some point after tick {self.report.first_tick + self.report.ticks_checked:,}"

    def _interrupted(self, message: str) -> Report:
        """A divergence stands, whatever becomes of the program after it."""
        return self._diverged or replace(self.report, message=message)


def _died_again(report: Report, exit_code: int | None) -> Report:
    assert report.unfinished_tick is not None
    names = {-number: number.name for number in signal.Signals}
    crash = CrashFacts(report.unfinished_tick, names.get(exit_code or 0, "exit"))
    message = (
        f"{opening_of_incomplete(report)} the process dies at tick {crash.tick:,}"
        f"{cause_of_death(exit_code)}, where the recording ended too; export the reel as .jsonl "
        "to see that tick's inputs."
    )
    return replace(report, crash=crash, message=message)


def _stuck_again(report: Report, seconds: float) -> Report:
    message = (
        f"{opening_of_incomplete(report)} the program is stuck for {seconds:g} seconds at tick "
        f"{report.unfinished_tick:,}, where the recording ended too; look for an endless loop."
    )
    return replace(report, message=message)


class Processes:
    def __init__(self, settings: VerifyOptions) -> None:
        self._settings = settings

    def has_room(self, running: Collection[ProcessCheck]) -> bool:
        return len(running) < (self._settings.workers or 1)

    def start(self, path: Path | Slice) -> ProcessCheck:
        return ProcessCheck(path, self._settings)

    def wait(self, running: Collection[ProcessCheck]) -> None:
        wait([check.pipe for check in running], timeout=POLL_SECONDS)

    def close(self) -> None:
        """Each check has ended its own process."""


class _Reporter(Observer):
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self.progress = _Progress()

    def surveyed(self, reel: ReelFile, found: Survey, report: Report) -> None:
        self._pipe.send(_Described(report))

    def stepped(self, engine: Engine, report: Report) -> None:
        ticks_run = engine.number - report.first_tick
        self.progress = _Progress(ticks_run, report.ticks_checked, report.checkpoints_checked)

    def diverged(self, report: Report) -> None:
        self._pipe.send(_Diverged(report))

    def risks_unfinished_tick(self, report: Report) -> bool:
        self._pipe.send(_Risking(report))
        return True


def _verify(path: Path | Slice, settings: VerifyOptions, pipe: Connection) -> None:
    print_to_stderr()
    route_warnings(lambda text: pipe.send(ProgramWarning(text)))
    if settings.on_start is not None:
        settings.on_start()
    outcome: Report | UsageError
    try:
        reporter = _Reporter(pipe)
        with listening(lambda: pipe.send(reporter.progress)):
            outcome = _report_on(path, settings, reporter)
    except UsageError as error:
        outcome = error
    except KeyboardInterrupt:  # Ctrl+C does not reach this process
        outcome = replace(unread(path), message="The program raised KeyboardInterrupt; remove it.")
    with contextlib.suppress(OSError, ValueError):
        sys.stderr.flush()  # this process is killed once it has answered
    pipe.send(outcome)


def _report_on(path: Path | Slice, settings: VerifyOptions, reporter: _Reporter) -> Report:
    if isinstance(path, Path):
        if path.is_dir():
            return empty_folder(path)
        path = path.absolute()  # a program may go to another folder
    programs = load_programs(settings.programs)
    return observe(path, programs, reporter, any_revision=settings.any_revision)
