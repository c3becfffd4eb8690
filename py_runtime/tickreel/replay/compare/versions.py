"""Steps two versions of a program through one reel's inputs and results, side by side."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tickreel.errors import Damaged, Unsupported
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.reel.ticks import ticks_with_checkpoints
from tickreel.replay.compare.comparison import Aspect, Comparison, refused
from tickreel.replay.fields import divergence_of, request_fields, state_fields
from tickreel.replay.loading import return_to
from tickreel.replay.playback import Mismatch, Playback
from tickreel.replay.report import Field
from tickreel.sim.crashes import crash_traceback, crash_type
from tickreel.sim.jobs import Request
from tickreel.sim.simulation import REMOVED, Program, check_program
from tickreel.sim.values.text import counted

_SIDES = ("old", "new")
_ASPECTS: dict[str, Aspect] = {"result": "results", "crash": "crash"}
# Each version runs this far in its turn, because changing between their modules takes time.
_TURN_TICKS, _TURN_BYTES = 500, 32 * 2**20


class _Outcome(NamedTuple):
    """What a version did on one tick. `state` is None if it raised."""

    tick: int
    state: bytes | None
    raised: BaseException | None
    requests: Sequence[Request]
    cancels: Sequence[int]
    mismatch: Mismatch | None
    is_recorded_crash: bool


def compare_programs(
    reel: str | os.PathLike[str], program: Program, against: Program, *, details: bool = False
) -> Comparison:
    """Finds the first tick where the new `program` parts from the old one, `against`.

    Neither needs the reel's name or revision. `details` adds the fields and a traceback.
    """
    check_program(program)
    check_program(against)
    try:
        with ReelFile(reel) as file:
            survey(file)
            found = _compare(_in_turns(file, against), _in_turns(file, program))
    except (Damaged, Unsupported) as error:
        return refused(_SIDES, Path(reel).name, error)
    return found if details else found.without_details()


def _compare(olds: Iterator[_Outcome], news: Iterator[_Outcome]) -> Comparison:
    result = Comparison(sides=_SIDES)
    strayed: Mismatch | None = None
    for count, (old, new) in enumerate(zip(olds, news, strict=False)):
        if old.raised is None and new.raised is None:
            result.ticks_compared = count
        strayed = strayed or old.mismatch
        if _note_differences(result, old, new):
            break
        if old.raised is not None and (old.mismatch is not None or not old.is_recorded_crash):
            result.verdict = "incomplete"
            result.message = (
                f"Both versions raise {crash_type(old.raised)} at tick {old.tick:,}, which the "
                "reel did not; check that it is a reel of this program."
            )
            return result
    else:
        result.message = (
            f"The two versions do the same for {counted(result.ticks_compared, 'tick')}."
        )
        if count == 0:
            result.verdict = "incomplete"
            result.message = "The reel has no tick; call run.step() while recording."
    if strayed is not None:
        result.message += f" The old one itself stops matching the reel at tick {strayed.tick:,}."
    return result


def _note_differences(result: Comparison, old: _Outcome, new: _Outcome) -> bool:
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
    traceback = None if error is None else crash_traceback(error)
    fields = [field for each in found.values() for field in each]
    result.verdict, result.reason = "different", next(iter(found))
    result.firsts = dict.fromkeys(found, old.tick)
    result.divergence = divergence_of(old.tick, fields, traceback)
    result.message = f"At tick {old.tick:,}, {what_happens}."
    return True


def _differences(old: _Outcome, new: _Outcome) -> dict[Aspect, list[Field]]:
    tick = old.tick
    if old.state is None or new.state is None:
        raised = [
            REMOVED if each.raised is None else crash_type(each.raised) for each in (old, new)
        ]
        if raised[0] == raised[1]:
            return {}
        return {"crash": [Field("crash", tick, raised[0], raised[1])]}

    found: dict[Aspect, list[Field]] = {}
    asked = list(request_fields(old.requests, new.requests, tick))
    if list(old.cancels) != list(new.cancels):
        asked.append(Field("cancels", tick, list(old.cancels), list(new.cancels)))
    if asked:
        found["requests"] = asked
    if old.state != new.state:
        found["state"] = state_fields(old.state, new.state, tick)
    return found


def _what_happens(reason: Aspect, old: _Outcome, new: _Outcome) -> str:
    if new.raised is not None:
        return f"the new version raises {crash_type(new.raised)}"
    if old.raised is not None:
        return f"the new version no longer raises {crash_type(old.raised)}"
    if reason == "requests":
        return "the new version makes or cancels other requests"
    return "the new version reaches another state"


def _in_turns(reel: ReelFile, program: Program) -> Iterator[_Outcome]:
    outcomes = _outcomes(reel, program)
    while True:
        return_to(program)
        turn, size = [], 0
        for outcome in outcomes:
            turn.append(outcome)
            size += len(outcome.state or b"")
            if len(turn) == _TURN_TICKS or size > _TURN_BYTES:
                break
        if not turn:
            return
        yield from turn


def _outcomes(reel: ReelFile, program: Program) -> Iterator[_Outcome]:
    playback = Playback(reel, program, reel.baseline)

    def outcome(tick: int, mismatch: Mismatch | None, is_crash: bool = False) -> _Outcome:
        state, engine = playback.state(), playback.engine
        asked = (engine.requests, engine.cancels) if engine else ((), ())
        return _Outcome(tick, state, playback.raised, *asked, mismatch, is_crash)

    yield outcome(reel.baseline.tick, playback.compare(reel.baseline, "baseline"))
    for tick, checkpoint in ticks_with_checkpoints(reel, reel.baseline.tick):
        if playback.raised is not None:
            return
        mismatch = playback.advance(tick)
        if mismatch is None and checkpoint is not None:
            mismatch = playback.compare(checkpoint)
        yield outcome(tick.number, mismatch, tick.crash is not None)
