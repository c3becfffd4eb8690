"""One open reel, and the one place where the page's questions about it are answered."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tickreel.errors import ProgramMissing, TickreelError, Unsupported
from tickreel.reel.reader import ReelFile
from tickreel.replay.playback import Playback
from tickreel.replay.programs import find_program
from tickreel.replay.verification import observe
from tickreel.replay.views.inspector import Inspector
from tickreel.replay.views.messages import (
    AskChunk,
    AskInterrupted,
    AskState,
    AskVerdict,
    Post,
    Question,
)
from tickreel.replay.views.screening import Rechecking, conclusion, screen
from tickreel.sim.simulation import Program


class Desk:
    """`programs` may load on its first iteration, and raise Unsupported there."""

    def __init__(
        self, path: Path, programs: Iterable[Program], post: Post, *, any_revision: bool
    ) -> None:
        self._path = path
        self._programs = programs
        self._post = post
        self._any_revision = any_revision
        self._inspector: Inspector | None = None

    def answer(self, question: Question) -> None:
        match question:
            case AskVerdict():
                self._verify()
            case AskInterrupted():
                self._report_interruption(question)
            case AskState():
                self._post(self._open().state(question), b"")
            case AskChunk():
                self._open().send_chunk(question.index)

    def _verify(self) -> None:
        post = self._post
        report, warning = screen(self._path, self._programs, post, any_revision=self._any_revision)
        concluded = conclusion(report, warning)
        if report.verdict == "unsupported" and report.program is not None:
            concluded.program_missing = self._lacks_program(any_revision=self._any_revision)
            if concluded.program_missing:
                concluded.other_revision = not self._lacks_program(any_revision=True)
        post(concluded, b"")

    def _lacks_program(self, *, any_revision: bool) -> bool:
        try:
            with ReelFile(self._path) as reel:
                find_program(reel.header, self._programs, any_revision=any_revision)
        except TickreelError as error:
            return isinstance(error, ProgramMissing)
        return False

    def _report_interruption(self, question: AskInterrupted) -> None:
        report = observe(self._path, _NoPrograms(), Rechecking(self._post))
        report.verdict, report.message = "interrupted", question.message
        report.ticks_checked = question.ticks_checked
        report.checkpoints_checked = question.checkpoints_checked
        self._post(conclusion(report), b"")

    def _open(self) -> Inspector:
        if self._inspector is None:
            reel = ReelFile(self._path)
            self._inspector = Inspector(reel, self._runnable_program(reel), self._post)
        return self._inspector

    def _runnable_program(self, reel: ReelFile) -> Program | None:
        try:
            program = find_program(reel.header, self._programs, any_revision=self._any_revision)
            Playback(reel, program, reel.baseline)
        except Unsupported:
            return None
        return program


class _NoPrograms:
    """Ends a verification once the file has been described."""

    def __iter__(self) -> Iterator[Program]:
        raise Unsupported("No program is to run.")
