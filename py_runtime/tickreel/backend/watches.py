"""A value's course over a whole run, worked out during one more verification."""

import math
import sys
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tickreel.backend import app_fields
from tickreel.backend.coverage import Coverage
from tickreel.backend.expressions import Expression, compile_expression, unknown_name
from tickreel.backend.lazy_copies import as_stored
from tickreel.backend.messages import AskCurve, CurvePart, Post
from tickreel.backend.tree import steps_at
from tickreel.errors import UsageError
from tickreel.programs.apps.replaying import ReplayedApp
from tickreel.reel.growing import GrowingReel
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import Survey
from tickreel.replay.playback import Playback
from tickreel.replay.verification import Observer, observe
from tickreel.reports.advice import worded_for
from tickreel.reports.report import Report
from tickreel.sim.changes import value_at
from tickreel.sim.crashes import crash_type
from tickreel.sim.credentials import blank
from tickreel.sim.engine import Engine
from tickreel.sim.program import Program
from tickreel.sim.progress import Interval
from tickreel.sim.values import decode, encode
from tickreel.sim.values.arrays import is_numpy
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.text import show, storable

MAX_CHANGES = 2_000_000
MAX_TEXTS = 200_000
_TEXT_LENGTH, _ERROR_LENGTH = 120, 300

# A number or None, and a text or None.
_Point = tuple[float | None, str | None]
_GAP: _Point = (None, None)


def send_curve(
    ask: AskCurve,
    path: Path,
    programs: Iterable[Program],
    post: Post,
    *,
    any_revision: bool,
    follows: bool = False,
) -> None:
    log = _Log(post)
    try:
        evaluator = _Evaluator(ask, log)
        evaluator.follows = follows
        report = observe(path, programs, evaluator, any_revision=any_revision)
    except UsageError as error:
        log.send(str(error))
        return
    if log.reached is None:
        log.send(worded_for("page", report.message))
    else:
        log.send(
            None if evaluator.has_value else f"No tick has a value. {log.gap}",
            evaluator.coverage.why_partial(report),
            None if report.divergence is None else report.divergence.tick,
        )


def _expression_of(ask: AskCurve) -> Expression:
    if ask.expression is not None:
        return compile_expression(ask.expression)
    steps = steps_at(ask.address or "")
    return lambda state, _: value_at(state, steps)


class _Evaluator(Observer):
    """The observer that evaluates an expression on each tick."""

    wants_every_tick = True

    def __init__(self, ask: AskCurve, log: "_Log") -> None:
        self.has_value = False
        self._ask = ask
        self._expression = _expression_of(ask)
        self._log = log
        self._interval = Interval()

    def surveyed(self, reel: ReelFile, found: Survey, report: Report) -> None:
        self.coverage = Coverage(found)

    def played(self, playback: Playback, report: Report) -> None:
        self.coverage.add(playback)

    def stepped(self, engine: Engine, report: Report) -> None:
        tick, is_first = engine.number, self._log.reached is None
        if is_first:
            self._log.send(None)  # from here on, silence is the expression's doing
        if engine.program.kind == "app":
            point, gap = engine.sim.ask(_point_in_app, self._ask, tick)
            # Variables that do not exist yet, or no longer after the app's end, need no warning.
            if not self.has_value:
                self._log.gap, self.has_value = gap, gap is None
            elif engine.sim.last.ending != "exit":
                self._log.gap = self._log.gap or gap
        else:
            point = self._point_in_state(engine)
        self._log.add(tick, point)
        if self._interval.due():
            self._log.send(None)

    def refreshed(self, reel: GrowingReel, found: Survey, report: Report) -> None:
        if self._log.reached is not None:
            self._log.send(None)

    def _point_in_state(self, engine: Engine) -> _Point:
        tick = engine.number
        try:
            value = self._expression(as_stored(engine.snapshot()), tick)
            point = _point_of(bool(value) if self._ask.as_truth else value)
            self.has_value = True
        except NameError as error:
            raise unknown_name(error) from None
        except BaseException as error:
            self._log.gap = self._log.gap or _describe(error, tick)
            point = _GAP
        return point


def _point_in_app(app: ReplayedApp, ask: AskCurve, tick: int) -> tuple[_Point, str | None]:
    """Runs where the app stands. It also says why there is no value, if there is none."""
    try:
        if ask.expression is None:
            value = app_fields.field_at(app, steps_at(ask.address or ""))
        else:
            value = app_fields.evaluate(app, ask.expression, tick)
        return _point_of(bool(value) if ask.as_truth else value), None
    except BaseException as error:
        return _GAP, blank(_describe(error, tick))


def _point_of(value: Any) -> _Point:
    if value is REMOVED:
        return _GAP
    if is_numpy(value):
        value = decode(encode(value)) if value.ndim else value.tolist()
    if isinstance(value, bool):
        return float(value), str(value)
    if isinstance(value, int | float) and abs(value) <= sys.float_info.max:
        return float(value), None
    text = value if type(value) is str and value else show(value, _TEXT_LENGTH)
    return None, storable(text, _TEXT_LENGTH)


def _describe(error: BaseException, tick: int) -> str:
    return storable(f"At tick {tick:,}, {crash_type(error)}: {error}", _ERROR_LENGTH)


class _Log:
    """The course of a watched value: only the ticks on which it changed."""

    def __init__(self, post: Post) -> None:
        self.reached: int | None = None
        self.gap: str | None = None
        self._post = post
        self._last: _Point | None = None
        self._changes = 0
        self._rows = array("d")
        self._text_numbers: dict[str, int] = {}
        self._new_texts: list[str] = []

    def add(self, tick: int, point: _Point) -> None:
        if self.reached is not None and tick > self.reached + 1:
            self._add_row(self.reached + 1, _GAP)  # the program raised, and was restored later
        if point != self._last:
            self._add_row(tick, point)
        self.reached = tick

    def send(
        self, problem: str | None, partial: str | None = None, differs_at: int | None = None
    ) -> None:
        reached = -1 if self.reached is None else self.reached
        part = CurvePart(reached, self._new_texts, self.gap, problem, partial, differs_at)
        self._post(part, self._rows.tobytes())
        self._rows, self._new_texts = array("d"), []

    def _add_row(self, tick: int, point: _Point) -> None:
        if self._changes == MAX_CHANGES or len(self._text_numbers) == MAX_TEXTS:
            raise UsageError(
                f"The value changes too often to keep; it is shown up to tick {self.reached:,}."
            )
        number, text = self._last = point
        if text is not None and text not in self._text_numbers:
            self._text_numbers[text] = len(self._text_numbers)
            self._new_texts.append(text)
        index = -1 if text is None else self._text_numbers[text]
        self._rows.extend((tick, math.nan if number is None else number, index))
        self._changes += 1
