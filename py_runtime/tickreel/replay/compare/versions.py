"""Steps two versions of a program through one reel's inputs and results, side by side."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tickreel.errors import Damaged, Unsupported
from tickreel.programs.classes import ProgramLike, describe
from tickreel.programs.loading import stand_in_for
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.replay.playback import Playback
from tickreel.reports import comparison_verdicts as words
from tickreel.reports.comparison import Aspect, Comparison, refused
from tickreel.reports.fields import divergence_of, request_fields, state_fields
from tickreel.reports.reasons import Mismatch
from tickreel.reports.report import Field
from tickreel.reports.verdicts import NO_TICK_IN_REEL, not_all_checked
from tickreel.sim.crashes import crash_traceback, crash_type
from tickreel.sim.jobs import Request
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.text import counted
from tickreel.sim.values.wire import hashed

SIDES = ("old", "new")
_ASPECTS: dict[str, Aspect] = {"result": "results", "crash": "crash"}


class Raised(NamedTuple):
    """An exception of one version, in a form that can be pickled."""

    type: str
    traceback: str


class TickOutcome(NamedTuple):
    """What a version did on one tick. `state` is None if it raised. It can be pickled."""

    tick: int
    state: bytes | None
    raised: Raised | None
    requests: Sequence[Request]
    cancels: Sequence[int]
    mismatch: Mismatch | None
    is_recorded_crash: bool
    unchecked: int


def compare_programs(
    reel: str | os.PathLike[str],
    program: ProgramLike,
    against: ProgramLike,
    *,
    details: bool = False,
) -> Comparison:
    """Finds the first tick where the new `program` parts from the old one, `against`.

    Neither needs the reel's name or revision. `details` adds the fields and a traceback.
    Both run in this process; `tickreel compare --against` gives each its own.
    """
    versions = describe(against), describe(program)
    try:
        with ReelFile(reel) as file:
            survey(file)
            old, new = (Playback(file, each) for each in versions)
            found = compare_outcomes(outcomes_of(old), outcomes_of(new))
    except (Damaged, Unsupported) as error:
        found = refused(SIDES, Path(reel).name, error)
        return found if details else found.without_details()
    for side, version in zip(SIDES, versions, strict=True):
        if module := stand_in_for(version):
            words.withhold_equal(found, words.SHARED_MODULE.format(side=side, module=module))
    return found if details else found.without_details()


def compare_outcomes(olds: Iterator[TickOutcome], news: Iterator[TickOutcome]) -> Comparison:
    result = Comparison(sides=SIDES)
    strayed: Mismatch | None = None
    for count, (old, new) in enumerate(zip(olds, news, strict=False)):
        if old.raised is None and new.raised is None:
            result.ticks_compared = count
        strayed = strayed or old.mismatch
        if _note_differences(result, old, new):
            break
        if old.mismatch is not None and old.mismatch.reason == "outside":
            result.verdict = "incomplete"
            result.message = words.BOTH_STOPPED.format(tick=old.tick, problem=old.mismatch.problem)
            return result
        if old.raised is not None and (old.mismatch is not None or not old.is_recorded_crash):
            result.verdict = "incomplete"
            result.message = words.BOTH_RAISE.format(type=old.raised.type, tick=old.tick)
            return result
    else:
        ticks = counted(result.ticks_compared, "tick")
        result.message = words.VERSIONS_AGREE.format(ticks=ticks) + "."
        if unchecked := max(old.unchecked, new.unchecked):
            result.message += f" {not_all_checked(unchecked)}"
        if count == 0:
            result.verdict = "incomplete"
            result.message = NO_TICK_IN_REEL
    if strayed is not None:
        result.message += words.OLD_STRAYS.format(tick=strayed.tick)
    return result


def _note_differences(result: Comparison, old: TickOutcome, new: TickOutcome) -> bool:
    if found := _differences(old, new):
        what_happens = _what_happens(next(iter(found)), old, new)
    elif (misfit := old.mismatch or new.mismatch) and not (old.mismatch and new.mismatch):
        # They agree in all that shows, and yet only one of them would verify.
        found = {_ASPECTS.get(misfit.reason, "state"): []}
        cause = "its changes() differ" if misfit.reason == "state" else misfit.problem
        what_happens = (
            f"only the {'old' if old.mismatch else 'new'} version fails the reel: {cause}"
        )
    else:
        return False

    error = old.raised if new.raised is None else new.raised
    traceback = None if error is None else error.traceback
    fields = [field for each in found.values() for field in each]
    result.verdict, result.reason = "different", next(iter(found))
    result.firsts = dict.fromkeys(found, old.tick)
    result.divergence = divergence_of(old.tick, fields, traceback)
    result.message = f"At tick {old.tick:,}, {what_happens}."
    return True


def _differences(old: TickOutcome, new: TickOutcome) -> dict[Aspect, list[Field]]:
    tick = old.tick
    if old.state is None or new.state is None:
        raised = [REMOVED if each.raised is None else each.raised.type for each in (old, new)]
        if raised[0] == raised[1]:
            return {}
        return {"crash": [Field("crash", tick, raised[0], raised[1])]}

    found: dict[Aspect, list[Field]] = {}
    asked = list(request_fields(old.requests, new.requests, tick))
    if list(old.cancels) != list(new.cancels):
        asked.append(Field("cancels", tick, list(old.cancels), list(new.cancels)))
    if asked:
        found["requests"] = asked
    if hashed(old.state) != hashed(new.state):
        found["state"] = state_fields(old.state, new.state, tick)
    return found


def _what_happens(reason: Aspect, old: TickOutcome, new: TickOutcome) -> str:
    for side, outcome in (("new", new), ("old", old)):
        if outcome.mismatch is not None and outcome.mismatch.reason == "outside":
            return f"replay stopped the {side} version: {outcome.mismatch.problem}"
    if new.raised is not None:
        return f"the new version raises {new.raised.type}"
    if old.raised is not None:
        return f"the new version no longer raises {old.raised.type}"
    if reason == "requests":
        return "the new version makes or cancels other requests"
    return "the new version reaches another state"


def outcomes_of(playback: Playback) -> Iterator[TickOutcome]:
    """Of the baseline, at which `playback` stands, and of each tick until the program raises."""

    def outcome(is_crash: bool) -> TickOutcome:
        state, engine, error = playback.state(), playback.engine, playback.raised
        asked = (engine.requests, engine.cancels) if engine else ((), ())
        crash = None if error is None else Raised(crash_type(error), crash_traceback(error))
        mismatch, playback.mismatch = playback.mismatch, None  # each tick tells only of its own
        mismatch = mismatch and replace(mismatch, error=None)
        unchecked = len(engine.left_out) if engine else 0
        return TickOutcome(playback.tick, state, crash, *asked, mismatch, is_crash, unchecked)

    yield outcome(is_crash=False)
    while playback.running and playback.walk.upcoming:
        yield outcome(playback.advance().crash is not None)
