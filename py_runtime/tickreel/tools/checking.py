"""Verifies reels in child processes, so that a program that hangs or dies gets a verdict too."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tickreel.errors import UsageError
from tickreel.reel.reader import Record, ReelFile
from tickreel.reel.survey import Survey
from tickreel.reel.ticks import RecordedTick
from tickreel.replay.loading import load_program
from tickreel.replay.report import Report
from tickreel.replay.verification import Observer, observe
from tickreel.replay.views.messages import Pulse
from tickreel.sim.engine import Engine

PATIENCE_SECONDS = 60.0
_STDOUT, _STDERR = 1, 2

OnProgress = Callable[[int, float], None]


class Settings(NamedTuple):
    programs: Sequence[str] = ()
    any_revision: bool = False
    workers: int = 1
    patience: float = PATIENCE_SECONDS


def find_reels(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the reels anywhere within it."""
    found = []
    for path in paths:
        within = sorted(path.rglob("*.[rR][eE][eE][lL]")) if path.is_dir() else []
        # macOS leaves a ._name beside each file that it copies to another system.
        reels = [file for file in within if file.is_file() and not file.name.startswith("._")]
        found += reels or [path]
    return list(dict.fromkeys(found))


def check_reels(paths: Sequence[Path], settings: Settings, show: OnProgress) -> Iterator[Report]:
    """The reports, with details, in the order of `paths`. `show` gets an index and a fraction."""
    waiting = deque(enumerate(paths))
    running: dict[int, _Check] = {}
    done: dict[int, Report] = {}
    try:
        for wanted in range(len(paths)):
            while wanted not in done:
                while waiting and len(running) < settings.workers:
                    index, path = waiting.popleft()
                    running[index] = _Check(path, settings)
                wait([check.pipe for check in running.values()], timeout=0.25)
                for index, check in list(running.items()):
                    if (report := check.poll()) is not None:
                        done[index] = report
                        running.pop(index).stop()
                    show(index, check.fraction if report is None else 1)
            yield done.pop(wanted)
    finally:
        for check in running.values():
            check.stop()


class _Progress(NamedTuple):
    ticks_checked: int = 0
    checkpoints_checked: int = 0


class _Described(NamedTuple):
    report: Report


class _Check:
    """One reel in a process of its own, so that no module's state leaks into the next reel."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self._report = Report(file=path.name, verdict="interrupted", message="")
        self._patience = settings.patience
        self.pipe, far_end = _PROCESSES.Pipe(duplex=False)
        self._process = _PROCESSES.Process(target=_verify, args=(path, settings, far_end))
        self._process.start()
        far_end.close()
        self._heard_at = time.monotonic()

    @property
    def fraction(self) -> float:
        return self._report.ticks_checked / max(1, self._report.ticks)

    def poll(self) -> Report | None:
        try:
            while self.pipe.poll():
                self._heard_at = time.monotonic()
                message = self.pipe.recv()
                match message:
                    case Report():
                        return message
                    case UsageError():
                        raise message
                    case _Described():
                        self._report = message.report
                    case _Progress():
                        self._report = replace(self._report, **message._asdict())
        except EOFError:
            self._process.join(timeout=1)
            return self._interrupted(
                f"The replaying process died {self._where()} with exit code "
                f"{self._process.exitcode}; look for os._exit, a native crash or too much memory."
            )
        if time.monotonic() - self._heard_at < self._patience:
            return None
        return self._interrupted(
            f"The program made no progress for {self._patience:g} seconds {self._where()}; look "
            "for an endless loop or a call that waits."
        )

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()

    def _where(self) -> str:
        return f"at some point after tick {self._report.first_tick + self._report.ticks_checked:,}"

    def _interrupted(self, message: str) -> Report:
        return replace(self._report, verdict="interrupted", message=message)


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
            self._pipe.send(_Progress(report.ticks_checked, report.checkpoints_checked))


def _verify(path: Path, settings: Settings, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.dup2(_STDERR, _STDOUT)  # what a program prints must not get into --json
    sys.stdout = sys.stderr
    try:
        programs = [load_program(spec) for spec in settings.programs]
    except UsageError as error:
        pipe.send(error)
        return
    pipe.send(observe(path, programs, _Reporter(pipe), any_revision=settings.any_revision))


def _end_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)


if sys.platform == "linux":
    # The server imports Tickreel once, which makes each further reel start in milliseconds.
    _PROCESSES = multiprocessing.get_context("forkserver")
    _PROCESSES.set_forkserver_preload([__name__])
else:
    _PROCESSES = multiprocessing.get_context("spawn")
