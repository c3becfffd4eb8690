"""A verification that follows a reel as it is recorded, and tells the page what has been added."""

import math
from collections.abc import Iterable
from pathlib import Path
from time import monotonic

from tickreel.backend.conclusion import stretch_views
from tickreel.backend.filming import Filming
from tickreel.backend.messages import LiveStatus, Post, StartAnew
from tickreel.backend.outline_growth import GrowingOutliner
from tickreel.backend.verdict import verify_with
from tickreel.film.filmer import Filmer
from tickreel.reel.growing import GrowingReel
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import Survey
from tickreel.replay.divergence_scan import picture_stretches
from tickreel.replay.playback import Playback
from tickreel.reports.next_step import message_on_page
from tickreel.reports.report import Report, Stretch
from tickreel.sim.engine import Engine
from tickreel.sim.program import Program

# A replay that cannot catch up still makes one chunk's pictures after this long without any.
_LONGEST_SKIP_SECONDS = 5.0


class _Outdated(Exception):
    """What the replay was started with no longer holds."""


def follow_and_film(
    path: Path, programs: Iterable[Program], post: Post, *, any_revision: bool = False
) -> tuple[Report, str | None] | None:
    """As `verify_and_film`, once the reel has stopped growing. None if the page must start anew."""
    try:
        return verify_with(_Following(post), path, programs, post, any_revision=any_revision)
    except _Outdated:
        post(StartAnew(), b"")
        return None


class _Following(Filming):
    """The observer that also sends the outline's growth, and how far the replay matches."""

    follows = True

    def __init__(self, post: Post) -> None:
        self._growing = GrowingOutliner()
        # The newest picture is the one that is looked at, so no budget ends them.
        super().__init__(post, math.inf, self._growing)
        self._reel: ReelFile | None = None
        self._playback: Playback | None = None
        self._has_differed = False
        self._sent_tick: int | None = None
        self._pictured_at = monotonic()

    def surveyed(self, reel: ReelFile, found: Survey, report: Report) -> None:
        self._post(self._status_of(reel, found, report), b"")
        super().surveyed(reel, found, report)
        self._reel, self._outlined = reel, reel.end
        self._had_screen = self._growing.has_screen
        self._settings = dict(reel.call_settings())
        self._files = len(reel.first_contents())

    def played(self, playback: Playback, report: Report) -> None:
        super().played(playback, report)
        self._playback = playback
        if not self._has_differed and (playback.mismatch or playback.other_screens):
            self._has_differed = True
            self._rule_out_late_file(playback)

    def refreshed(self, reel: GrowingReel, found: Survey, report: Report) -> None:
        if reel.is_replaced:
            raise _Outdated
        if self._reel is not None:
            # A program gets its environment as it starts, and the page lays a game out at once.
            has_screen = self._growing.has_screen
            if reel.call_settings() != self._settings or has_screen != self._had_screen:
                raise _Outdated
            if reel.end != self._outlined:
                self._outlined = reel.end
                self._post(self._growing.growth(reel, found), b"")
            self._send_film()
        self._post(self._status_of(reel, found, report), b"")

    def _draw_tick(self, filmer: Filmer, engine: Engine, *, has_matched: bool) -> None:
        """To catch up, it skips the pictures of old chunks. The page asks for those it shows."""
        if self._reel is not None and not filmer.has_unfinished_chunk:
            is_behind = self._reel.last_tick - engine.number > self._layout.size
            is_overdue = monotonic() - self._pictured_at > _LONGEST_SKIP_SECONDS
            filmer.skips_pictures = is_behind and not is_overdue
        super()._draw_tick(filmer, engine, has_matched=has_matched)
        if not filmer.skips_pictures:
            self._pictured_at = monotonic()

    def _send_film(self) -> None:
        if self.filmer is not None and self.progress.tick != self._sent_tick:
            self._sent_tick = self.progress.tick
            self.filmer.send(complete=False)
            self.transcript.send()
            self._post(self.progress, b"")

    def _rule_out_late_file(self, playback: Playback) -> None:
        """The replay may have read a file that the app had overwritten, before the reel said so."""
        reel = self._reel
        if not isinstance(reel, GrowingReel) or playback.engine is None:
            return
        if reel.header.kind != "app":
            return
        with GrowingReel(reel.path) as latest:
            if len(latest.first_contents()) == self._files:
                return
            again = Playback(latest, playback.engine.program)
            while again.is_sound and again.tick < playback.tick:
                again.advance()
            if again.mismatch is None and not again.other_screens:
                raise _Outdated

    def _status_of(self, reel: ReelFile, found: Survey, report: Report) -> LiveStatus:
        playback = self._playback
        has_stopped = playback is not None and playback.running is None
        reached = found.first_tick if playback is None else playback.tick
        return LiveStatus(
            recorder="running" if reel.is_growing else "closed" if found.seal else "gone",
            reached=found.last_tick if has_stopped else reached,
            stretches=stretch_views(self._stretches(report)),
            message=message_on_page(report) if report.verdict == "diverged" else None,
        )

    def _stretches(self, report: Report) -> list[Stretch]:
        if report.stretches or self._playback is None:
            return report.stretches
        first, screens = report.first_tick, self._playback.other_screens
        return picture_stretches(screens, first, first + report.ticks_checked)
