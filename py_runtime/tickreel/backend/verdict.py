"""A verification that streams its outline, progress and film, and ends with a conclusion."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from tickreel.backend.inspector import first_state
from tickreel.backend.messages import (
    Conclusion,
    Download,
    Post,
    ProgramStatus,
    Progress,
    StretchView,
)
from tickreel.backend.outline import Outliner
from tickreel.backend.transcript import TranscriptSender
from tickreel.drawing.picture import MutationGuard
from tickreel.film.filmer import Filmer
from tickreel.film.format import ChunkLayout
from tickreel.programs.module_copy import ModuleCopy
from tickreel.reel.decoding import Record
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import Survey
from tickreel.reel.ticks import RecordedTick
from tickreel.replay.playback import Playback
from tickreel.replay.verification import Observer, observe
from tickreel.reports.advice import worded_for
from tickreel.reports.facts import (
    disclosure,
    field_views,
    report_facts,
    summary,
    traceback_of,
    views_of,
)
from tickreel.reports.html_report import html_report
from tickreel.reports.next_step import message_on_page
from tickreel.reports.report import Report
from tickreel.sim.engine import Engine
from tickreel.sim.program import Program
from tickreel.sim.progress import Interval, listening

DRAW_WARNING = (
    "The program's draw() changes the simulation. The verdict comes from a replay without "
    "drawing, but the map may be wrong; have draw() only read."
)
MAP_WARNING = (
    "Reading the program's state for the map changes the simulation. The verdict comes from a "
    "replay without that, but the map and the marks may be wrong; have snapshot() and the "
    "properties that give positions only read."
)
# A chunk is sent before it is complete only if it keeps the page waiting this long.
_FIRST_CHUNK_SECONDS, _LATER_CHUNK_SECONDS = 0.4, 2
# Some seconds of work, and 100 MB of files at most. Later pictures are made when they are looked
# at, so that they do not hold up the verdict.
PICTURE_BUDGET = 10**9

OnPlayed = Callable[[Playback, Report], None]


def verify_and_film(
    path: Path,
    programs: Iterable[Program],
    post: Post,
    *,
    any_revision: bool = False,
    every_picture: bool = False,
    on_played: OnPlayed | None = None,
) -> tuple[Report, str | None]:
    """The report, and a warning if there is one. `programs` may be iterated twice.

    A film with `every_picture` is kept and not awaited, so each chunk is sent only when complete.
    `on_played` may read the state on each tick of each replay, which it tells apart by the report.
    """
    filming = Filming(post, math.inf if every_picture else PICTURE_BUDGET, Outliner(), on_played)
    return verify_with(filming, path, programs, post, any_revision=any_revision)


def verify_with(
    filming: "Filming", path: Path, programs: Iterable[Program], post: Post, *, any_revision: bool
) -> tuple[Report, str | None]:
    with listening(lambda: post(filming.progress, b"")):
        report = observe(path, programs, filming, any_revision=any_revision)
    if filming.filmer is not None:
        filming.filmer.send(complete=True)
        filming.transcript.finish()
    # The account of a failure draws on the whole file, which a follower did not have yet.
    is_provisional = filming.follows and report.verdict in ("diverged", "damaged")
    may_be_swayed = filming.draw_may_have_acted or (filming.has_looked and report.divergence)
    if not (is_provisional or may_be_swayed):
        return report, None

    def again(observer: "Filming | _Rechecking") -> Report:
        if filming.modules is not None:
            filming.modules.put_back()
        with listening(lambda: post(Progress("rechecking", observer.progress.tick), b"")):
            return observe(path, programs, observer, any_revision=any_revision)

    # Drawing must never decide a verdict, so a replay without it has the last word.
    undrawn = again(_Rechecking(filming.on_played))
    if filming.draw_changed_state:
        return undrawn, filming.warning
    if not may_be_swayed or _course(undrawn) == _course(report):
        return undrawn if is_provisional else report, None
    # The cause may instead be what a replay leaves behind, in a library or a closure. Drawing is
    # to blame only if it brings the first result back.
    if report.divergence and _diverges_at(undrawn) != _diverges_at(report):
        redrawn = again(Filming(lambda *_: None, 0, Outliner()))
        if _diverges_at(redrawn) != _diverges_at(report):
            return report, None
    return undrawn, filming.warning


def _diverges_at(report: Report) -> int | None:
    return None if report.divergence is None else report.divergence.tick


def _course(report: Report) -> list[tuple[int, str]]:
    return [(stretch.last, stretch.status) for stretch in report.stretches]


def conclusion(report: Report, warning: str | None = None) -> Conclusion:
    divergence = report.divergence
    message, warning = message_on_page(report), warning or report.warning
    report = replace(report, message=worded_for("command", report.message))  # for its downloads
    return Conclusion(
        verdict=report.verdict,
        reason=report.reason,
        summary=summary(report),
        unchecked=disclosure(report),
        message=worded_for("page", message),
        recipient_message=worded_for("recipient", message),
        ticks_checked=report.ticks_checked,
        diverged_at=divergence.tick if divergence else None,
        crashed_at=report.crash.tick if report.crash else None,
        error_after=report.error.tick if report.error else None,
        fields=field_views(report),
        more_fields=divergence is not None and divergence.more_fields,
        traceback=traceback_of(report),
        stretches=[
            StretchView(each.first, each.last, each.status, each.reason, views_of(each.fields))
            for each in report.stretches
        ],
        checked_on=report.replayed_on,
        facts=report_facts(report),
        warning=warning,
        recipient_warning=warning and worded_for("recipient", warning),
        program_missing=False,
        other_revision=False,
        shareable=_download(report.without_details(), details=False),
        detailed=_download(report, details=True),
    )


def _download(report: Report, *, details: bool) -> Download:
    return Download(report.to_json(indent=2) + "\n", html_report([report], details=details))


class _Forwarding(Observer):
    """An observer that hands each tick's playback on."""

    def __init__(self, on_played: OnPlayed | None) -> None:
        self.on_played = on_played
        self.wants_every_tick = on_played is not None

    def played(self, playback: Playback, report: Report) -> None:
        if self.on_played is not None:
            self.on_played(playback, report)


class _Rechecking(_Forwarding):
    """The observer of a second replay, which draws nothing."""

    progress = Progress("rechecking", 0)

    def stepped(self, engine: Engine, report: Report) -> None:
        self.progress = Progress("rechecking", engine.number)


class Filming(_Forwarding):
    """The observer that sends the outline, progress and film."""

    def __init__(
        self,
        post: Post,
        picture_budget: float,
        outliner: Outliner,
        on_played: OnPlayed | None = None,
    ) -> None:
        super().__init__(on_played)
        self.wants_every_tick = True
        self.filmer: Filmer | None = None
        self.modules: ModuleCopy | None = None
        self.draw_changed_state = False
        self.draw_may_have_acted = False
        self.has_looked = False  # with code of the program's
        self.warning = DRAW_WARNING
        self._status: ProgramStatus | None = None
        self._post = post
        self._picture_budget = picture_budget
        self._film_interval = Interval(_FIRST_CHUNK_SECONDS)
        self._outliner = outliner
        self.transcript = TranscriptSender(post)
        self.progress = Progress("reading", 0)

    def read(self, record: Record | RecordedTick) -> None:
        self._outliner.read(record)
        if isinstance(record, RecordedTick) and self.progress.phase == "reading":
            self.progress.tick = record.number

    def surveyed(self, reel: ReelFile, found: Survey, report: Report) -> None:
        self._layout = ChunkLayout.of(reel)
        # Only a whole snapshot on each tick would show, and changes() is there to avoid those.
        self._is_unwatched = reel.header.digests == "changes"
        self._stores_baseline = reel.baseline.state is not None
        self._post(self._outliner.outline(reel, found), b"")
        if not self.follows:
            del self._outliner  # it holds every job's text
        self.progress = Progress("checking", report.first_tick)

    def chosen(self, program: Program) -> None:
        self.modules = ModuleCopy(program)

    def stepped(self, engine: Engine, report: Report) -> None:
        is_baseline = self.filmer is None
        if self.filmer is None:
            budget = self._picture_budget
            self.filmer = Filmer(engine, self._layout, self._post, picture_budget=budget)
            self.has_looked = engine.draw is not None
            self.warning = MAP_WARNING if engine.draw is None else DRAW_WARNING
            if engine.draw is not None:
                self._post_status(engine, draws=True)
            if (
                report.checkpoints_checked
                and self._stores_baseline
                and engine.program.kind != "app"
            ):
                # The page need not wait for its second Python to show something.
                self._post(first_state(engine.number, engine.state()), b"")
        self.transcript.follow(engine.sim)
        has_matched = report.first_tick + report.ticks_checked == engine.number
        self._film_tick(self.filmer, engine, has_matched=has_matched)
        self._post_status(engine, draws=self.filmer.source.draws)
        if not self.filmer.has_unfinished_chunk:
            self._film_interval = Interval(_LATER_CHUNK_SECONDS)
        elif self._picture_budget < math.inf and (is_baseline or self._film_interval.due()):
            self.filmer.send(complete=False)
        checked = report.ticks_checked, report.checkpoints_checked
        self.progress = Progress("checking", engine.number, *checked)

    def _post_status(self, engine: Engine, *, draws: bool) -> None:
        """At the baseline, and once more if the state comes to have a map."""
        if self._status is None or self._status.draws != draws:
            is_playable = getattr(type(engine.sim), "playable_in_workshop", False) is True
            self._status = ProgramStatus(draws, is_playable, engine.program.fingerprint or "")
            self._post(self._status, b"")

    def _film_tick(self, filmer: Filmer, engine: Engine, *, has_matched: bool) -> None:
        # A draw that changes the state mostly causes a divergence. This catches one that hides it.
        filmer.follow(engine)
        is_watched = filmer.may_run_program_code and not self.draw_changed_state
        guard = MutationGuard(engine) if is_watched else None
        filmer.film_tick(has_matched=has_matched)
        if guard is not None and filmer.source.ran_program_code:
            self.has_looked = True
            self.draw_may_have_acted |= self._is_unwatched and filmer.source.draws
            self.draw_changed_state = guard.state_has_changed()
            self.draw_may_have_acted |= self.draw_changed_state or guard.attributes_have_changed()
