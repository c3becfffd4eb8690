"""Finds the tick that last wrote a field, going back one stored state at a time."""

from collections.abc import Callable

from tickreel.reel.reader import ReelFile
from tickreel.replay.seeking import Seeker
from tickreel.replay.views.expressions import as_stored, plain_copy
from tickreel.replay.views.messages import AskLastChange, LastChange
from tickreel.replay.views.tree import steps_at
from tickreel.sim.changes import Steps, value_at
from tickreel.sim.crashes import crash_type
from tickreel.sim.simulation import REMOVED, Program, can_restore
from tickreel.sim.values import encode


def last_change(
    ask: AskLastChange, reel: ReelFile, program: Program | None, beat: Callable[[], None]
) -> LastChange:
    if program is None:
        return LastChange(None, "Finding a change takes the program; add it first.")
    seeker, steps, first = Seeker(reel, program, beat), steps_at(ask.address), reel.baseline.tick
    stored = reel.stored_ticks() if can_restore(program) else []
    end = ask.before - 1
    for start in sorted({first, *stored}, reverse=True):
        if start >= end:
            continue
        if (found := _last_within(seeker, steps, start, end)) is not None:
            return found
        end = start
    return LastChange(None, f"It has no earlier change; it was so at tick {first:,}.")


def _last_within(seeker: Seeker, steps: Steps, start: int, end: int) -> LastChange | None:
    found, previous = None, None
    for tick in range(start, end + 1):
        cursor = seeker.seek_anyway(tick)
        if cursor.engine is None or cursor.playback.state() is None:
            assert cursor.playback.raised is not None
            problem = f"The program raises {crash_type(cursor.playback.raised)} at tick"
            return LastChange(None, f"{problem} {cursor.tick:,}, so later changes are not known.")
        field = value_at(as_stored(cursor.engine.sim.snapshot()), steps)
        value = None if field is REMOVED else encode(plain_copy(field))
        if tick > start and value != previous:
            found = LastChange(tick, None)
        previous = value
    return found
