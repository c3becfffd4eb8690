"""The observer of a verification that sends the page its outline, progress and film."""

import math
from collections.abc import Callable
from time import monotonic

from tickreel.backend.inspector import first_state
from tickreel.backend.messages import Post, ProgramStatus, Progress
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
from tickreel.replay.verification import Observer
from tickreel.reports.report import Report
from tickreel.sim.engine import Engine
from tickreel.sim.program import Program
from tickreel.sim.progress import Interval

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
# A second replay has to start a Python and repeat every step. That pays only if this many ticks
# are left, and drawing them would take this long and this share of the time.
_LONG_REST_TICKS, _LONG_DRAWING_SECONDS, _LARGE_DRAWING_SHARE = 2500, 2.0, 0.2

OnPlayed = Callable[[Playback, Report], None]


class DrawingCost:
    """The time that a replay has spent on drawing since the tick `first`."""

    def __init__(self, first: int) -> None:
        self.seconds = 0.0
        self._first, self._began = first, monotonic()

    def delays_verdict(self, tick: int, last: int) -> bool:
        """Whether the ticks after `tick` are better drawn by a second replay."""
        expected = self.seconds / (tick - self._first) * (last - tick)
        is_large = self.seconds > _LARGE_DRAWING_SHARE * (monotonic() - self._began)
        return last - tick >= _LONG_REST_TICKS and expected > _LONG_DRAWING_SECONDS and is_large


class Forwarding(Observer):
    """An observer that hands each tick's playback on."""

    def __init__(self, on_played: OnPlayed | None) -> None:
        self.on_played = on_played
        self.wants_every_tick = on_played is not None

    def played(self, playback: Playback, report: Report) -> None:
        if self.on_played is not None:
            self.on_played(playback, report)


class Filming(Forwarding):
    """The observer that sends the outline, progress and film.

    It draws up to the tick `draws_until`, which ends a chunk. One that `may_stop_drawing` sets
    that itself, once drawing proves to hold up the verdict.
    """

    def __init__(
        self,
        post: Post,
        picture_budget: float,
        outliner: Outliner,
        on_played: OnPlayed | None = None,
        *,
        may_stop_drawing: bool = False,
        draws_until: float = math.inf,
    ) -> None:
        super().__init__(on_played)
        self.draws_until = draws_until
        self._may_stop_drawing = may_stop_drawing
        self._cost: DrawingCost | None = None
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
        self._layout, self._last_tick = ChunkLayout.of(reel), found.last_tick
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
        filmer = self.filmer = self.filmer or self._start_film(engine, report)
        self.transcript.follow(engine.sim)
        has_matched = report.first_tick + report.ticks_checked == engine.number
        filmer.follow(engine)
        if engine.number > self.draws_until:
            filmer.stop_drawing()
            filmer.film_tick(has_matched=has_matched)
        else:
            began = monotonic()
            self._draw_tick(filmer, engine, has_matched=has_matched)
            self._post_status(engine, draws=filmer.source.draws)
            if self._may_stop_drawing and filmer.source.draws:
                self._weigh_drawing(engine.number, monotonic() - began)
        if not filmer.has_unfinished_chunk:
            self._film_interval = Interval(_LATER_CHUNK_SECONDS)
        elif self._picture_budget < math.inf and (is_baseline or self._film_interval.due()):
            filmer.send(complete=False)
        checked = report.ticks_checked, report.checkpoints_checked
        self.progress = Progress("checking", engine.number, *checked)

    def _start_film(self, engine: Engine, report: Report) -> Filmer:
        self.has_looked = engine.draw is not None
        self.warning = MAP_WARNING if engine.draw is None else DRAW_WARNING
        if engine.draw is not None:
            self._post_status(engine, draws=True)
        if report.checkpoints_checked and self._stores_baseline and engine.program.kind != "app":
            # The page need not wait for its second Python to show something.
            self._post(first_state(engine.number, engine.state()), b"")
        return Filmer(engine, self._layout, self._post, picture_budget=self._picture_budget)

    def _weigh_drawing(self, tick: int, seconds: float) -> None:
        if self._cost is None:  # the first picture costs far more than the others
            self._cost = DrawingCost(tick)
            return
        self._cost.seconds += seconds
        if tick % self._layout.size == 0 and self._cost.delays_verdict(tick, self._last_tick):
            self.draws_until = tick

    def _post_status(self, engine: Engine, *, draws: bool) -> None:
        """At the baseline, and once more if the state comes to have a map."""
        if self._status is None or self._status.draws != draws:
            is_playable = getattr(type(engine.sim), "playable_in_workshop", False) is True
            self._status = ProgramStatus(draws, is_playable, engine.program.fingerprint or "")
            self._post(self._status, b"")

    def _draw_tick(self, filmer: Filmer, engine: Engine, *, has_matched: bool) -> None:
        # A draw that changes the state mostly causes a divergence. This catches one that hides it.
        is_watched = filmer.may_run_program_code and not self.draw_changed_state
        guard = MutationGuard(engine) if is_watched else None
        filmer.film_tick(has_matched=has_matched)
        if guard is not None and filmer.source.ran_program_code:
            self.has_looked = True
            self.draw_may_have_acted |= self._is_unwatched and filmer.source.draws
            self.draw_changed_state = guard.state_has_changed()
            self.draw_may_have_acted |= self.draw_changed_state or guard.attributes_have_changed()
