"""One open reel, and the one place where the page's questions about it are answered."""

import contextlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from tickreel.backend.conclusion import conclusion
from tickreel.backend.console import Console
from tickreel.backend.following import follow_and_film
from tickreel.backend.inspector import Inspector
from tickreel.backend.last_change import last_change
from tickreel.backend.library.messages import AskLibraryReport, AskRow, LibraryReport
from tickreel.backend.library.rows import library_report, send_row
from tickreel.backend.messages import (
    AskChunk,
    AskComparison,
    AskConsole,
    AskCurve,
    AskFilm,
    AskInterrupted,
    AskLastChange,
    AskScreen,
    AskState,
    AskStill,
    AskVerdict,
    ComparisonView,
    Conclusion,
    Download,
    Post,
    Progress,
    StudioRequest,
)
from tickreel.backend.refilming import Refilmer
from tickreel.backend.screen import ScreenFilmer, StillTaker
from tickreel.backend.series import check_series
from tickreel.backend.verdict import verify_and_film
from tickreel.backend.watches import send_curve
from tickreel.errors import ProgramMissing, TickreelError, Unsupported
from tickreel.outside.stand_ins import USED_FOR_DRAWING
from tickreel.programs.finding import find_program
from tickreel.reel.file_hash import file_hash
from tickreel.reel.growing import GrowingReel
from tickreel.reel.reader import ReelFile
from tickreel.reel.series.layout import lay_out
from tickreel.replay.compare import Comparison
from tickreel.replay.compare.reels import compare_reels
from tickreel.replay.playback import Playback
from tickreel.replay.verification import NoPrograms, Observer, observe
from tickreel.reports.advice import worded_for
from tickreel.reports.facts import comparison_facts, field_views
from tickreel.reports.html_report import html_comparison
from tickreel.reports.report import Report
from tickreel.reports.series_report import series_report
from tickreel.sim.program import Program
from tickreel.sim.progress import listening

_ReportRequest = AskVerdict | AskInterrupted | AskRow | AskLibraryReport | AskComparison


class StudioBackend:
    """The answerer of the page's requests about one reel.

    `programs` may load on its first iteration, and raise Unsupported there. `other` is a second
    reel to compare with. Of a series, only the verdict is asked. One that `follows` reads the reel
    as it is recorded, and its verdict and curves end only when the recording does.
    """

    def __init__(
        self,
        path: Path,
        programs: Iterable[Program],
        post: Post,
        *,
        any_revision: bool,
        other: Path | None = None,
        follows: bool = False,
    ) -> None:
        self._path = path
        self._other = other
        self._follows = follows
        self._programs = programs
        self._post = post
        self._any_revision = any_revision

    def answer(self, question: StudioRequest) -> None:
        with listening(lambda: self._post(Progress("seeking", 0), b"")):
            if isinstance(reel := vars(self).get("_reel"), GrowingReel):
                reel.refresh()
            if isinstance(question, _ReportRequest):
                self._report(question)
            else:
                self._show(question)

    def _report(self, question: _ReportRequest) -> None:
        post, any_revision = self._post, self._any_revision
        match question:
            case AskVerdict():
                self._verify()
            case AskInterrupted():
                self._report_interruption(question)
            case AskRow():
                send_row(self._path, question.name, self._programs, post, any_revision=any_revision)
            case AskLibraryReport():
                post(LibraryReport(), library_report(question))
            case AskComparison():
                post(self._compare(), b"")

    def _show(self, question: StudioRequest) -> None:
        post, any_revision = self._post, self._any_revision
        match question:
            case AskState():
                post(self._inspector.state(question), b"")
            case AskChunk():
                if self._program is not None:
                    self._refilmer.send_chunk(question)
            case AskFilm():
                if self._program is not None:
                    self._refilmer.send_all()
            case AskScreen():
                self._screen_filmer.film(question)
            case AskStill():
                self._still_taker.send(question.tick)
            case AskCurve():
                send_curve(
                    question,
                    self._path,
                    self._programs,
                    post,
                    any_revision=any_revision,
                    follows=self._follows,
                )
            case AskLastChange():
                post(last_change(question, self._reel, self._program), b"")
            case AskConsole():
                post(self._console.run(question), b"")

    def _verify(self) -> None:
        post, revision = self._post, self._any_revision
        if self._follows:
            if found := follow_and_film(self._path, self._programs, post, any_revision=revision):
                self._conclude_replay(*found)
            return
        if (layout := lay_out(self._path)) is not None:
            report = check_series(layout, self._programs, post, any_revision=revision)
            self._conclude(conclusion(report))
            return
        report, warning = verify_and_film(self._path, self._programs, post, any_revision=revision)
        self._conclude_replay(report, warning)

    def _conclude_replay(self, report: Report, warning: str | None) -> None:
        concluded = conclusion(report, warning)
        if report.verdict == "unsupported" and report.program is not None:
            concluded.program_missing = self._lacks_program(any_revision=self._any_revision)
            if concluded.program_missing:
                concluded.other_revision = not self._lacks_program(any_revision=True)
        if report.verdict in ("verified", "incomplete"):
            concluded.drawing_lacks = ", ".join(sorted(USED_FOR_DRAWING)) or None
        self._conclude(concluded)

    def _conclude(self, concluded: Conclusion) -> None:
        """The page may set it beside another Python's, and must know that both ran the same."""
        if concluded.verdict in ("verified", "incomplete", "diverged"):
            concluded.source_hash = self._source_hash()
        has_failed = concluded.verdict in ("diverged", "unsupported", "interrupted")
        if has_failed or concluded.drawing_lacks:
            with contextlib.suppress(OSError):
                concluded.file_hash = file_hash(self._path)
        self._post(concluded, b"")

    def _source_hash(self) -> str | None:
        """Empty for a program without a file, such as a registered environment."""
        layout, hashes = lay_out(self._path), set[str]()
        try:
            for location in [self._path] if layout is None else layout.slices:
                with ReelFile(location) as reel:
                    header = reel.header
                program = find_program(header, self._programs, any_revision=self._any_revision)
                hashes.add(program.fingerprint or "")
        except (TickreelError, OSError):
            return None
        return " ".join(sorted(hashes))

    def _lacks_program(self, *, any_revision: bool) -> bool:
        try:
            with ReelFile(self._path) as reel:
                find_program(reel.header, self._programs, any_revision=any_revision)
        except TickreelError as error:
            return isinstance(error, ProgramMissing)
        return False

    def _report_interruption(self, question: AskInterrupted) -> None:
        if (layout := lay_out(self._path)) is None:
            report = observe(self._path, NoPrograms(), Observer())
        else:
            report = series_report(layout, [])
        report.verdict, report.message = "interrupted", question.message
        report.ticks_checked = question.ticks_checked
        report.checkpoints_checked = question.checkpoints_checked
        self._conclude(conclusion(report))

    def _compare(self) -> ComparisonView:
        assert self._other is not None
        paths, any_revision = (self._path, self._other), self._any_revision
        found = compare_reels(*paths, self._programs, any_revision=any_revision)
        divergence = found.divergence
        return ComparisonView(
            verdict=found.verdict,
            message=worded_for("page", found.message),
            recipient_message=worded_for("recipient", found.message),
            differs_at=None if divergence is None else divergence.tick,
            fields=field_views(found),
            more_fields=divergence is not None and divergence.more_fields,
            facts=comparison_facts(found),
            shareable=_download(found.without_details(), details=False),
            detailed=_download(found, details=True),
        )

    @cached_property
    def _reel(self) -> ReelFile:
        return GrowingReel(self._path) if self._follows else ReelFile(self._path)

    @cached_property
    def _program(self) -> Program | None:
        """None unless it is there and can start."""
        reel = self._reel
        try:
            program = find_program(reel.header, self._programs, any_revision=self._any_revision)
            Playback(reel.with_lead_in(), program)
        except Unsupported:
            return None
        return program

    @cached_property
    def _inspector(self) -> Inspector:
        return Inspector(self._reel, self._program)

    @cached_property
    def _refilmer(self) -> Refilmer:
        return Refilmer(self._reel, self._inspector, self._post)

    @cached_property
    def _screen_filmer(self) -> ScreenFilmer:
        return ScreenFilmer(self._reel, self._program, self._post)

    @cached_property
    def _still_taker(self) -> StillTaker:
        return StillTaker(self._reel, self._program, self._post)

    @cached_property
    def _console(self) -> Console:
        return Console(self._reel, self._program)


def _download(comparison: Comparison, *, details: bool) -> Download:
    html = html_comparison(comparison, details=details)
    return Download(comparison.to_json(indent=2) + "\n", html)
