"""What one version of a program does on each tick of a reel, in a form that can be pickled."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tickreel.programs.apps.variables import defined_names, tidied
from tickreel.replay.playback import Playback
from tickreel.reports import comparison_verdicts as words
from tickreel.reports.fields import call_fields
from tickreel.reports.reasons import Mismatch
from tickreel.reports.report import Field
from tickreel.sim.crashes import crash_traceback, crash_type
from tickreel.sim.engine import Engine
from tickreel.sim.jobs import Request

SIDES = ("old", "new")


class Raised(NamedTuple):
    """An exception of one version."""

    type: str
    traceback: str


class AppOutcome(NamedTuple):
    """What an app shows beside its hashed state. `defined` comes only now and then."""

    variables: bytes | None
    screen: bytes | None
    output: str
    defined: set[str] | None


class TickOutcome(NamedTuple):
    """What a version did on one tick. `state` is None if it raised."""

    tick: int
    state: bytes | None
    raised: Raised | None
    requests: Sequence[Request]
    cancels: Sequence[int]
    mismatch: Mismatch | None
    is_recorded_crash: bool
    unchecked: int
    app: AppOutcome | None = None


def outcomes_of(
    playback: Playback, wants_variables: Callable[[], bool] = lambda: True
) -> Iterator[TickOutcome]:
    """Of the baseline, at which `playback` stands, and of each tick until the program raises."""

    def outcome(is_crash: bool) -> TickOutcome:
        state, engine, error = playback.state(), playback.engine, playback.raised
        asked = (engine.requests, engine.cancels) if engine else ((), ())
        crash = None if error is None else Raised(crash_type(error), crash_traceback(error))
        mismatch, playback.mismatch = playback.mismatch, None  # each tick tells only of its own
        mismatch = mismatch and replace(mismatch, error=None)
        unchecked = len(engine.left_out) if engine else 0
        app = None
        if engine is not None and engine.program.kind == "app":
            app = _of_app(engine, playback.tick - playback.start, wants_variables())
        return TickOutcome(playback.tick, state, crash, *asked, mismatch, is_crash, unchecked, app)

    yield outcome(is_crash=False)
    while playback.running and playback.walk.upcoming:
        yield outcome(playback.advance().crash is not None)


def _of_app(engine: Engine, count: int, with_variables: bool) -> AppOutcome:
    is_power_of_two = count.bit_count() <= 1  # a module may be imported late
    return AppOutcome(
        engine.shown() if with_variables else None,
        engine.program.screen(engine.sim),
        engine.sim.ask(tidied, output) if (output := engine.sim.output) else "",
        engine.sim.ask(defined_names) if with_variables and is_power_of_two else None,
    )


def call_change(old: TickOutcome, new: TickOutcome) -> tuple[str, list[Field]] | None:
    """If replay stopped a version for its calls, and did not stop the other for the very same."""
    one, other = (each.mismatch if leaves_calls(each) else None for each in (old, new))
    if (stopped := other or one) is None:
        return None
    made = [each.replayed_call if each else stopped.recorded_call for each in (one, other)]
    if one and other and (made[0], one.problem) == (made[1], other.problem):
        return None
    if one and other and one.call_title != other.call_title:
        made = [other.recorded_call, other.replayed_call]
    what = "the new version makes other calls"
    if made == [None, None]:
        what = f"only the {'new' if other else 'old'} version fails the reel: {stopped.problem}"
    return what, call_fields(made[0], made[1], old.tick, stopped.call_title)


def leaves_calls(outcome: TickOutcome) -> bool:
    mismatch = outcome.mismatch
    return outcome.raised is not None and mismatch is not None and mismatch.reason == "request"


def why_both_end(old: TickOutcome) -> str | None:
    """Where both versions end alike. None if the old one goes on, or ends as it was recorded."""
    if old.mismatch is not None and old.mismatch.reason == "outside":
        return words.BOTH_STOPPED.format(tick=old.tick, problem=old.mismatch.problem)
    if leaves_calls(old):
        return words.BOTH_LACK_CALL.format(tick=old.tick)
    if old.raised is not None and (old.mismatch is not None or not old.is_recorded_crash):
        return words.BOTH_RAISE.format(type=old.raised.type, tick=old.tick)
    return None


def how_one_raises(old: TickOutcome, new: TickOutcome) -> str:
    for side, outcome in (("new", new), ("old", old)):
        if outcome.mismatch is not None and outcome.mismatch.reason == "outside":
            return f"replay stopped the {side} version: {outcome.mismatch.problem}"
    if new.raised is not None:
        return f"the new version raises {new.raised.type}"
    assert old.raised is not None
    return f"the new version no longer raises {old.raised.type}"
