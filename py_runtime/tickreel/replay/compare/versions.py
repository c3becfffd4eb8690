"""Steps two versions of a program through one reel's inputs and results, side by side."""

import itertools
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from tickreel.errors import Damaged, Interrupted, Unsupported
from tickreel.programs.classes import ProgramLike, described
from tickreel.programs.importing import stand_in_for
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.replay.compare.apps import AppComparison
from tickreel.replay.compare.outcomes import (
    SIDES,
    TickOutcome,
    call_change,
    how_one_raises,
    outcomes_of,
    why_both_end,
)
from tickreel.replay.compare.reshaped import AnyPayloadPlayback, Pairs, ShapeFilter
from tickreel.replay.playback import Playback
from tickreel.reports import comparison_verdicts as words
from tickreel.reports.comparison import Aspect, Comparison, refused
from tickreel.reports.fields import divergence_of, request_fields, state_fields
from tickreel.reports.reasons import Mismatch
from tickreel.reports.report import Field
from tickreel.reports.verdicts import NO_TICK_IN_REEL, not_all_checked
from tickreel.sim.program import Program
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.text import counted
from tickreel.sim.values.wire import hashed

_ASPECTS: dict[str, Aspect] = {"result": "results", "crash": "crash"}


def compare_programs(
    reel: str | os.PathLike[str],
    program: ProgramLike,
    against: ProgramLike,
    *,
    details: bool = False,
) -> Comparison:
    """Finds the first tick where the new `program` parts from the old one, `against`.

    Neither needs the reel's name or revision. `details` adds the fields and a traceback.
    Two classes run in this process; `tickreel compare --against` gives each its own.
    """
    parted: list[bool] = []
    try:
        with described([against, program]) as versions, ReelFile(reel) as file:
            survey(file)
            old, new = (outcomes_of(playback_of(file, v), lambda: not parted) for v in versions)
            found = compare_outcomes(old, new, lambda: parted.append(True))
    except Interrupted as error:
        return Comparison(sides=SIDES, verdict="interrupted", message=str(error))
    except (Damaged, Unsupported) as error:
        found = refused(SIDES, Path(reel).name, error)
        return found if details else found.without_details()
    for side, version in zip(SIDES, versions, strict=True):
        if version.kind != "app" and (module := stand_in_for(version)):
            words.withhold_equal(found, words.SHARED_MODULE.format(side=side, module=module))
    return found if details else found.without_details()


def playback_of(reel: ReelFile, version: Program, *, any_shape: bool = False) -> Playback:
    if version.kind != reel.header.kind:
        wanted = "an app" if version.kind == "class" else "a class"
        raise Unsupported(f"It is a reel of {wanted}, which {version.name} is not.")
    return (AnyPayloadPlayback if any_shape else Playback)(reel, version)


def compare_outcomes(
    olds: Iterator[TickOutcome],
    news: Iterator[TickOutcome],
    on_parted: Callable[[], None],
    *,
    shapes: ShapeFilter | None = None,
) -> Comparison:
    """`on_parted` is called once an app's variables are no longer needed.

    With `shapes`, a renamed, moved or new field is no difference, and the message names it.
    """
    pairs = zip(olds, news, strict=False)
    if shapes is None:
        return _compare_pairs(pairs, on_parted, [])
    found = _compare_pairs(shapes.filtered(pairs), on_parted, shapes.differences)
    found.message += words.changed_shape(shapes.changes)
    return found


def _compare_pairs(
    pairs: Pairs, on_parted: Callable[[], None], reshaped: list[Field]
) -> Comparison:
    """`reshaped` gets the differing fields of two states with different shapes, as they come."""
    first = next(pairs)
    every = itertools.chain([first], pairs)
    if first[0].app is not None:
        return AppComparison().run(every, on_parted)
    result = Comparison(sides=SIDES)
    strayed: Mismatch | None = None
    for count, (old, new) in enumerate(every):
        if old.raised is None and new.raised is None:
            result.ticks_compared = count
        strayed = strayed or old.mismatch
        if _note_differences(result, old, new, reshaped):
            break
        if doubt := why_both_end(old):
            result.verdict, result.message = "incomplete", doubt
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


def _note_differences(
    result: Comparison, old: TickOutcome, new: TickOutcome, reshaped: list[Field]
) -> bool:
    found: dict[Aspect, list[Field]]
    if change := call_change(old, new):
        what_happens, found = change[0], {"requests": change[1]}
    elif found := _differences(old, new, reshaped):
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
    traceback = None if error is None or change else error.traceback
    fields = [field for each in found.values() for field in each]
    result.verdict, result.reason = "different", next(iter(found))
    result.firsts = dict.fromkeys(found, old.tick)
    result.divergence = divergence_of(old.tick, fields, traceback)
    result.message = f"At tick {old.tick:,}, {what_happens}."
    return True


def _differences(
    old: TickOutcome, new: TickOutcome, reshaped: list[Field]
) -> dict[Aspect, list[Field]]:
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
        found["state"] = reshaped or state_fields(old.state, new.state, tick)
    return found


def _what_happens(reason: Aspect, old: TickOutcome, new: TickOutcome) -> str:
    if old.raised or new.raised:
        return how_one_raises(old, new)
    if reason == "requests":
        return "the new version makes or cancels other requests"
    return "the new version reaches another state"
