"""Where `draw` puts each actor on each tick, as CSV."""

import csv
import math
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from tickreel.drawing.parts import Figure
from tickreel.drawing.scene import Scene
from tickreel.errors import Diverged, UsageError
from tickreel.native.export.drawing import DRAW_CHANGES, checked_picture
from tickreel.native.export.request import Exported, ExportRequest, warning_if_incomplete
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.replay.playback import Playback
from tickreel.sim.credentials import Credentials
from tickreel.sim.engine import Engine
from tickreel.sim.program import Program
from tickreel.sim.values.text import counted

COLUMNS = ("tick", "seconds", "actor", "name", "place", "x", "y", "facing", "height")

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_SECONDS_DIGITS = 9

Cell = str | float | None


def write(request: ExportRequest, path: Path) -> Exported:
    if request.reel.header.kind == "app":
        raise UsageError("An app draws no actors, so there are no tracks; export to .jsonl.")
    reel, program = request.reel, request.program()
    found = survey(reel)
    count = 0
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        table = csv.writer(file)
        table.writerow(COLUMNS)
        try:
            for row in _rows(reel, program):
                table.writerow(row)
                count += 1
        except Diverged as error:
            _replay_without_drawing(reel, program, past=error.tick)
            raise UsageError(DRAW_CHANGES) from None
    if count == 0:
        raise UsageError(
            "The program draws no actor in this reel, so there are no tracks; "
            "call scene.actor() in draw(), or export to .jsonl."
        )
    held = counted(count, "row")
    if found.first_tick > 0 or found.crash is not None:
        held += f" for ticks {found.first_tick:,} to {found.last_tick:,}"
    return Exported(held, warning_if_incomplete(found))


def _rows(reel: ReelFile, program: Program) -> Iterator[tuple[Cell, ...]]:
    scene, blank = Scene(), lru_cache(Credentials().blank)
    for engine, seconds in _matching_ticks(reel, program):
        if engine.number == reel.baseline.tick and engine.draw is None:
            raise UsageError(
                f"{program.definition.__name__} has no draw(scene), so there are no tracks; "
                "add one that calls scene.actor(), or export to .jsonl."
            )
        for actor in _actors(scene, engine):
            identity = actor.id if type(actor.id) is int else _text(blank(str(actor.id)))
            names = _text(blank(actor.look.name or "")), _text(blank(actor.look.place))
            pose = map(_number, (actor.x, actor.y, actor.facing, actor.height))
            yield engine.number, round(seconds, _SECONDS_DIGITS), identity, *names, *pose


def _matching_ticks(reel: ReelFile, program: Program) -> Iterator[tuple[Engine, float]]:
    """The program at the baseline and after each tick, and the seconds so far. Raises Diverged."""
    playback = Playback(reel, program)
    playback.require_match()
    engine = playback.engine
    assert engine is not None
    yield engine, 0.0

    # Even ticks are counted, since adding up 1 / rate would drift over a long reel.
    even_ticks, given_seconds = 0, 0.0
    while playback.walk.upcoming is not None:
        tick = playback.advance()
        playback.require_match()
        if tick.dt is None:
            even_ticks += 1
        else:
            given_seconds += tick.dt
        if tick.crash is None:
            yield engine, even_ticks / reel.header.rate + given_seconds


def _replay_without_drawing(reel: ReelFile, program: Program, *, past: int) -> None:
    """Raises Diverged unless the divergence was the fault of `draw`."""
    for engine, _ in _matching_ticks(reel, program):
        if engine.number > past:
            return


def _actors(scene: Scene, engine: Engine) -> list[Figure]:
    parts = checked_picture(engine, scene)
    # An actor that is drawn twice stands where it was drawn last, as on the map.
    figures = {key: figure for part in parts for key, figure in part.figures.items()}
    return [figure for (role, _), figure in figures.items() if role == "actor"]


def _text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def _number(number: float | None) -> float | None:
    """A spreadsheet has no infinity or NaN, and would take -inf for a formula."""
    return number if number is not None and math.isfinite(number) else None
