"""Verifies reels in child processes, so that a program that hangs or dies gets a verdict too."""

import contextlib
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from functools import partial
from itertools import islice
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tickreel.errors import ProgramWarning, UsageError
from tickreel.reel.reader import Record, ReelFile
from tickreel.reel.series import SUFFIX
from tickreel.reel.series.layout import lay_out
from tickreel.reel.slices import Slice
from tickreel.reel.survey import Survey
from tickreel.reel.ticks import RecordedTick
from tickreel.replay.aftermath import fill_unchecked
from tickreel.replay.loading import load_programs
from tickreel.replay.report import Report
from tickreel.replay.series_report import series_report
from tickreel.replay.verification import Observer, observe
from tickreel.replay.views.messages import Pulse
from tickreel.sim.engine import Engine
from tickreel.tools.children import cause_of_death, end_child, print_to_stderr, start_child
from tickreel.tools.folders import own_files
from tickreel.tools.program_warnings import route_warnings

PATIENCE_SECONDS = 60.0
_SUFFIXES = ".reel", SUFFIX

OnProgress = Callable[[int, float], None]


class Settings(NamedTuple):
    """`fresh` is for a caller that has run a program, whose modules a child must not inherit."""

    programs: Sequence[str] = ()
    any_revision: bool = False
    workers: int = 1
    patience: float = PATIENCE_SECONDS
    fresh: bool = False


def find_reels(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the reels and series within it. Without any, it stays in the list."""
    found = []
    for path in paths:
        within = own_files(path) if path.is_dir() else ()
        found += sorted(file for file in within if file.suffix.lower() in _SUFFIXES) or [path]
    return list(dict.fromkeys(found))


def check_reels(
    paths: Sequence[Path],
    settings: Settings,
    show: OnProgress,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> Generator[Report, None, None]:
    """The reports, with details, in the order of `paths`. `show` gets an index and a fraction."""
    layouts = [lay_out(path) for path in paths]
    # Each take of a series is checked like a reel of its own, so workers share a series too.
    groups: list[Sequence[Path | Slice]] = [
        [path] if layout is None else layout.slices
        for path, layout in zip(paths, layouts, strict=True)
    ]
    places = [(index, place) for index, group in enumerate(groups) for place in range(len(group))]
    fractions = [[0.0] * len(group) for group in groups]

    def show_share(reel: int, fraction: float) -> None:
        index, place = places[reel]
        fractions[index][place] = fraction
        show(index, sum(fractions[index]) / len(groups[index]))

    reels = [reel for group in groups for reel in group]
    with contextlib.closing(_check_each(reels, settings, show_share, is_cancelled)) as checked:
        for layout, group in zip(layouts, groups, strict=True):
            reports = list(islice(checked, len(group)))
            yield reports[0] if layout is None else series_report(layout, reports)


def _check_each(
    paths: Sequence[Path | Slice],
    settings: Settings,
    show: OnProgress,
    is_cancelled: Callable[[], bool],
) -> Generator[Report, None, None]:
    waiting = deque(enumerate(paths))
    running: dict[int, _Check] = {}
    done: dict[int, Report] = {}
    try:
        for wanted, wanted_path in enumerate(paths):
            while wanted not in done and not is_cancelled():
                while waiting and len(running) < settings.workers:
                    index, path = waiting.popleft()
                    running[index] = _Check(path, settings)
                wait([check.pipe for check in running.values()], timeout=0.25)
                for index, check in list(running.items()):
                    if (report := check.poll()) is not None:
                        done[index] = report
                        running.pop(index).stop()
                    show(index, check.fraction if report is None else 1)
            if wanted in done:
                yield done.pop(wanted)
            else:
                so_far = running[wanted].report if wanted in running else _unread(wanted_path)
                yield replace(so_far, message="The verification was cancelled; run it again.")
    finally:
        for check in running.values():
            check.stop()


def _unread(path: Path | Slice) -> Report:
    return Report(file=path.name, verdict="interrupted", message="")


class _Progress(NamedTuple):
    ticks_run: int = 0
    ticks_checked: int = 0
    checkpoints_checked: int = 0


class _Described(NamedTuple):
    report: Report


class _Diverged(NamedTuple):
    report: Report


class _Check:
    """One reel in a process of its own, so that no module's state leaks into the next reel."""

    def __init__(self, path: Path | Slice, settings: Settings) -> None:
        self.report = _unread(path)
        self._diverged: Report | None = None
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
        if is_lost:
            return self._interrupted(
                f"The replaying process died {self._where()}"
                f"{cause_of_death(self._process.exitcode)}; "
                "look for os._exit, a native crash or too much memory."
            )
        if time.monotonic() - self._heard_at < self._patience:
            return None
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


class _Reporter(Observer):
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._pulse = Pulse()

    def read(self, record: Record | RecordedTick) -> None:
        if self._pulse.due():
            self._pipe.send(_Progress())

    def surveyed(self, reel: ReelFile, found: Survey, report: Report) -> None:
        self._pipe.send(_Described(report))

    def stepped(self, engine: Engine, report: Report) -> None:
        if self._pulse.due():
            ticks_run = engine.number - report.first_tick
            self._pipe.send(_Progress(ticks_run, report.ticks_checked, report.checkpoints_checked))

    def diverged(self, report: Report) -> None:
        self._pipe.send(_Diverged(report))


def _verify(path: Path | Slice, settings: Settings, pipe: Connection) -> None:
    print_to_stderr()
    route_warnings(lambda text: pipe.send(ProgramWarning(text)))
    outcome: Report | UsageError
    try:
        outcome = _report_on(path, settings, _Reporter(pipe))
    except UsageError as error:
        outcome = error
    except KeyboardInterrupt:  # Ctrl+C does not reach this process
        outcome = replace(_unread(path), message="The program raised KeyboardInterrupt; remove it.")
    with contextlib.suppress(OSError, ValueError):
        sys.stderr.flush()  # this process is killed once it has answered
    pipe.send(outcome)


def _report_on(path: Path | Slice, settings: Settings, reporter: _Reporter) -> Report:
    if isinstance(path, Path):
        if path.is_dir():
            message = "There is no .reel file in this folder, and no series; check its name."
            return Report(file=path.name, verdict="unsupported", message=message)
        path = path.absolute()  # a program may go to another folder
    programs = load_programs(settings.programs)
    return observe(path, programs, reporter, any_revision=settings.any_revision)
