"""Films a replay tick by tick. An error in `draw` becomes part of the film."""

import math
from collections.abc import Callable
from operator import attrgetter

from tickreel.drawing.parts import Part
from tickreel.drawing.scene import Scene, limit_pictures
from tickreel.errors import ModuleUnavailable
from tickreel.film.assets import Assets
from tickreel.film.figures import FigureLog
from tickreel.film.format import Chunk, ChunkLayout, DrawProblem, FilmEpisode, Moment
from tickreel.film.plots import PlotLog, finite
from tickreel.film.source import PictureSource
from tickreel.film.stages import SpanLog, StageLog
from tickreel.film.waypoints import WaypointLog
from tickreel.sim.crashes import crash_traceback
from tickreel.sim.engine import Engine

# Some seconds of work, and 100 MB of files at most. Later pictures are made when they are looked
# at, so that they do not hold up the verdict.
PICTURE_BUDGET = 10**9

SendChunk = Callable[[Chunk, bytes], None]


class Filmer:
    """The maker of a replay's film, one tick at a time.

    Once pictures of pixels have cost `picture_budget` bytes, later chunks lack them. So does
    one that begins while `skips_pictures` is set. `draws` says that the run is known to have a map.
    """

    def __init__(
        self,
        engine: Engine,
        layout: ChunkLayout,
        send: SendChunk,
        *,
        picture_budget: float = math.inf,
        draws: bool = False,
    ) -> None:
        self.source = PictureSource(engine, draws=draws)
        self.skips_pictures = False
        self._engine = engine
        self._layout = layout
        self._send = send
        self._picture_budget = picture_budget
        self._scene = Scene()
        self._assets = Assets()
        self._draft: _Draft | None = None
        self._is_drawing = True

    @property
    def has_unfinished_chunk(self) -> bool:
        return self._draft is not None

    @property
    def may_run_program_code(self) -> bool:
        """Whether filming the present tick may call code of the program's that could write."""
        return self.source.may_run_program_code(self._engine, ends_chunk=self._ends_chunk)

    @property
    def _ends_chunk(self) -> bool:
        return self._draft is not None and self._engine.number == self._draft.end

    def follow(self, engine: Engine) -> None:
        """Goes on with an engine that was restored after a divergence."""
        if engine is not self._engine:
            self._engine, self._scene = engine, Scene()

    def stop_drawing(self) -> None:
        """Called between chunks. The later ones have only marks, episodes and waypoints."""
        self._is_drawing = False

    def cut_short(self, mismatch: int | None) -> None:
        """Ends the present chunk, since the program has raised."""
        if self._draft is not None and mismatch is not None:
            self._draft.mismatches.add(mismatch)
        self.send(complete=True)

    def film_tick(self, *, has_matched: bool, mismatch: int | None = None) -> None:
        """Films the engine's present tick, and sends the chunk if that completes it."""
        tick = self._engine.number
        if self._draft is not None and tick > self._draft.last + 1:
            self.send(complete=True)  # the program raised, and a chunk has no holes
        if self._draft is None:
            if tick != self._layout.first_of(self._layout.index_of(tick)):
                return
            self._assets.start_chunk()
            limit_pictures(self._scene, 0 if self.skips_pictures else self._picture_budget)
            index = self._layout.index_of(tick)
            end = self._layout.last_of(index)
            self._draft = _Draft(index, tick, end, self._assets, is_drawn=self._is_drawing)
        draft = self._draft
        draft.last = tick
        if mismatch is not None:
            draft.mismatches.add(mismatch)
        draft.waypoints.add(self._engine, has_matched=has_matched)
        for mark in self._engine.marks:
            draft.marks.append(Moment(tick, *mark))
        if (numbers := self._engine.episode) is not None:
            figures = {name: finite(number) for name, number in numbers.items()}
            draft.episodes.append(FilmEpisode(tick, figures))
        if self._is_drawing:
            self._add_picture(draft)
        if tick == draft.end:
            self.send(complete=True)

    def _add_picture(self, draft: "_Draft") -> None:
        drew = self.source.draws
        try:
            parts = self.source.parts(self._engine, self._scene, ends_chunk=self._ends_chunk)
        except MemoryError:
            raise  # it tells of this machine, and not of the program
        except (Exception, SystemExit) as error:
            draft.problem = draft.problem or _problem_of(draft.last, error)
            parts = []
        if parts or self.source.draws:
            draft.add(parts)
        if self.source.draws and not drew and self._picture_budget < math.inf:
            # What has just been found may have been there since the search before.
            draft.lacks_pictures |= draft.last > draft.first

    def send(self, *, complete: bool) -> None:
        """Sends what has been filmed of the present chunk."""
        if self._draft is not None:
            self._send(*self._draft.pack(complete))
        if complete:
            self._draft = None


def _problem_of(tick: int, error: BaseException) -> DrawProblem:
    if not isinstance(error, ModuleUnavailable):
        return DrawProblem(tick, crash_traceback(error))
    note = f"draw() needs {error.module}, which the browser does not have"
    return DrawProblem(tick, str(error), note)


class _Draft:
    """One chunk in the making."""

    def __init__(self, index: int, first: int, end: int, assets: Assets, *, is_drawn: bool) -> None:
        self.index = index
        self.end = end
        self.is_drawn = is_drawn
        self.lacks_pictures = not is_drawn
        self.first = self.last = first
        self.mismatches: set[int] = set()
        self.marks: list[Moment] = []
        self.episodes: list[FilmEpisode] = []
        self.problem: DrawProblem | None = None
        self.waypoints = WaypointLog(first, is_drawn=is_drawn)
        self._assets = assets
        self._figures = FigureLog(assets)
        self._stages = StageLog(assets)
        self._spans = SpanLog()
        self._plots = PlotLog()

    def add(self, parts: list[Part]) -> None:
        self._stages.add(self.last, parts)
        self._figures.add(self.last, parts)
        self._spans.add(self.last, parts)
        self._plots.add(self.last, parts)
        self.lacks_pictures |= any(map(attrgetter("lacks_pictures"), parts))

    def pack(self, complete: bool) -> tuple[Chunk, bytes]:
        tracks, poses = self._figures.pack()
        new = self._assets.take_new()
        attached = new.images | new.grids
        places, offset = {}, len(poses)
        for name, data in attached.items():
            places[name] = offset, len(data)
            offset += len(data)
        chunk = Chunk(
            index=self.index,
            first=self.first,
            last=self.last,
            complete=complete,
            poses=sum(track.count for track in tracks),
            looks=self._figures.looks,
            tracks=tracks,
            groups=self._figures.groups,
            orders=self._figures.orders,
            stages=self._stages.stages,
            spans=self._spans.bars,
            plots=list(self._plots.plots.values()),
            marks=self.marks,
            episodes=self.episodes,
            problem=self.problem,
            assets=sorted(self._assets.used),
            layers=new.layers,
            images={name: places[name] for name in new.images},
            grids={name: places[name] for name in new.grids},
            waypoints=self.waypoints.waypoints if complete else [],
            lacks_pictures=self.lacks_pictures,
            is_drawn=self.is_drawn,
            mismatches=sorted(self.mismatches),
        )
        return chunk, b"".join([poses, *attached.values()])
