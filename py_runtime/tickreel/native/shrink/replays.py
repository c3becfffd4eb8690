"""What a worker does. It loads the program once, and no two replays of it share a process."""

import contextlib
import copy
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from tickreel.editing.rerecorder import SourceReel
from tickreel.editing.rerun import CannotStart, Rerun
from tickreel.errors import Interrupted, TickreelError, UsageError
from tickreel.native.process import ChildProcess, child
from tickreel.native.shrink.apps import AppCauses
from tickreel.native.shrink.causes import Candidate, Causes
from tickreel.native.shrink.environments import EnvironmentCauses
from tickreel.native.shrink.goals import Condition
from tickreel.programs.apps.main_file import MainFile
from tickreel.programs.apps.program import AppProgram
from tickreel.programs.environments.program import EnvironmentProgram
from tickreel.programs.finding import find_program
from tickreel.programs.loading import load_programs
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import Crash
from tickreel.replay.verification import verify
from tickreel.sim.crashes import crash_traceback
from tickreel.sim.program import Program


@dataclass(frozen=True)
class Subject:
    """The reel, its program and the goal. Only a fork can have a program that is `loaded`."""

    reel: Path
    until: str | None
    any_revision: bool
    specs: Sequence[str] = ()
    apps: Sequence[MainFile] = ()
    loaded: Sequence[Program] = ()

    def causes(self, reel: ReelFile) -> Causes:
        if reel.header.kind == "app":
            return AppCauses(reel)
        if reel.header.program == EnvironmentProgram.name:
            return EnvironmentCauses(reel, seeks_crash=self.until is None)
        return Causes(reel)


class Replay(NamedTuple):
    """The task of running a candidate, and of recording it if there is a `path`."""

    candidate: Candidate
    path: Path | None = None


class Verify(NamedTuple):
    """The task of verifying a reel. Its outcome has a `problem` unless that is verified."""

    path: Path


class Outcome(NamedTuple):
    """How a task went. `pause` is the longest wait for a tick, or for the program, in seconds."""

    ticks: int = 0
    crash: Crash | None = None
    is_true: bool = False
    problem: str | None = None
    pause: float = 0
    error: TickreelError | OSError | None = None


class Done(NamedTuple):
    """A worker's answer. One that has run the program itself `is_spent`."""

    outcome: Outcome
    is_spent: bool


def serve(subject: Subject, timeout: float) -> Done:
    """A worker's main loop: it takes a task, runs it, and sends the outcome."""
    with _silenced():
        worker = _Worker(subject)
        # An app gets a process of its own anyway. A fork would lose the threads of a module.
        is_app = worker.program.kind == "app"
        forks = not is_app and sys.platform == "linux" and threading.active_count() == 1
        while True:
            work = partial(worker.do, child.receive())
            if not (forks or is_app):
                return Done(work(), is_spent=True)
            try:
                if forks:
                    with ChildProcess(work, timeout=timeout, must_fork=True) as fork:
                        outcome = fork.receive()
                else:
                    outcome = work()
            except Interrupted as error:
                outcome = Outcome(error=error)
            child.send(Done(outcome, is_spent=False))


class _Worker:
    """A program that is loaded and has not run, with the reel's causes."""

    def __init__(self, subject: Subject) -> None:
        self._subject, began = subject, monotonic()
        given = load_programs(subject.specs, [subject.reel])
        given += [*map(AppProgram, subject.apps), *subject.loaded]
        with ReelFile(subject.reel) as reel:
            self.program = find_program(reel.header, given, any_revision=subject.any_revision)
            self._source, self._causes = SourceReel(reel), subject.causes(reel)
        self._loading = monotonic() - began

    def do(self, task: Replay | Verify) -> Outcome:
        try:
            if isinstance(task, Replay):
                return self._replay(*task)
            report = verify(task.path, programs=[self.program], any_revision=True)
            return Outcome(problem=None if report.verdict == "verified" else report.message)
        except CannotStart as refusal:
            text = f"The program cannot start, or give its state:\n{crash_traceback(refusal.error)}"
            return Outcome(error=UsageError(text))
        except (TickreelError, OSError) as error:
            return Outcome(error=error)
        finally:
            if isinstance(self.program, AppProgram):
                self.program.end_replays()

    def _replay(self, candidate: Candidate, path: Path | None) -> Outcome:
        until = self._subject.until
        condition = None if until is None else Condition(until)
        source, last, pause = copy.copy(self._source), monotonic(), 0.0
        with (
            ReelFile(self._subject.reel) as source.reel,  # forks would share a position in it
            Rerun(source, self.program, path, keeps_lead_in=False, leaves_pending=True) as run,
        ):
            count, is_true = 0, condition is not None and condition.holds(run.engine)
            for tick in self._causes.play(candidate):
                if is_true or run.is_over or not self._causes.may_follow(run.engine, tick):
                    break
                if path is not None:
                    run.state()  # for the final checkpoint, as any tick may be the one that raises
                run.step(tick)
                count += 1
                if condition is not None and run.crash is None:
                    is_true = condition.holds(run.engine)
                now = monotonic()
                last, pause = now, max(pause, now - last)
            if path is not None:
                run.seal()
        problem = None if condition is None else condition.problem
        return Outcome(count, run.crash, is_true, problem, self._loading + pause)


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Hundreds of replays would bury the progress under what the program prints."""
    kept = os.dup(2)
    child.discard_output()
    try:
        yield
    finally:
        os.dup2(kept, 2)
