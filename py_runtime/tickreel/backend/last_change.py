"""Finds the tick that last wrote a field, going back one stored state at a time."""

from tickreel.backend.app_fields import encoded_field_at
from tickreel.backend.lazy_copies import opened
from tickreel.backend.messages import AskLastChange, LastChange
from tickreel.backend.tree import steps_at
from tickreel.reel.reader import ReelFile
from tickreel.replay.playback import Playback
from tickreel.replay.seeking import Seeker
from tickreel.sim.changes import Steps, child, value_at
from tickreel.sim.crashes import crash_type
from tickreel.sim.program import Program
from tickreel.sim.values import encode
from tickreel.sim.values.labels import decode_for_reading
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.text import show, storable

_SHOWN = 60


def last_change(ask: AskLastChange, reel: ReelFile, program: Program | None) -> LastChange:
    if program is None:
        return LastChange(None, "Finding a change takes the program; add it first.")
    seeker, steps, first = Seeker(reel, program), steps_at(ask.address), reel.baseline.tick
    stored = reel.stored_ticks() if program.can_restore else []
    end = ask.before - 1
    for start in sorted({first, *stored}, reverse=True):
        if start >= end:
            continue
        if (found := _last_within(seeker, steps, start, end)) is not None:
            return found
        end = start
    if ask.before <= first:
        return LastChange(None, f"The reel starts at tick {first:,}, so it has no earlier change.")
    value = _field(seeker.seek_anyway(first), steps)
    if stored and value != _field(seeker.seek_anyway(ask.before - 1, onward=True), steps):
        return LastChange(
            None,
            "The program does not change it on any earlier tick. Its value comes from a state "
            "that the reel stores, from which replay goes on after a divergence.",
        )
    return LastChange(None, _unchanged(value, program, first, ask.before - 1))


def _unchanged(value: bytes | None, program: Program, first: int, last: int) -> str:
    """It names the value, since the tick at the playhead may have changed the one on show."""
    was = "did not exist"
    if value is not None:
        read = decode_for_reading(value)
        was = f"was {storable(show(read[''] if program.kind == 'app' else read, _SHOWN), _SHOWN)}"
    when = f"at tick {first:,}" if first == last else f"from tick {first:,} to tick {last:,}"
    where = " in this reel" if first > 0 else ""
    return f"It has no earlier change{where}; it {was} {when}."


def _last_within(seeker: Seeker, steps: Steps, start: int, end: int) -> LastChange | None:
    """Each tick is compared with the state that it ran from, so a restore is never a change."""
    found, previous = None, None
    for tick in range(start, end + 1):
        playback = seeker.seek_anyway(tick, onward=tick == start)
        if playback.running is None or playback.state() is None:
            assert playback.raised is not None
            problem = f"The program raises {crash_type(playback.raised)} at tick"
            lost = f"so changes from there to tick {end:,} are not known"
            return LastChange(None, f"{problem} {playback.tick:,}, {lost}.")
        value = _field(playback, steps)
        if tick > start and value != previous:
            found = LastChange(tick, None)
        previous = value
    return found


def _field(playback: Playback, steps: Steps) -> bytes | None:
    if playback.running is None or playback.state() is None:
        return None
    engine = playback.running
    if engine.program.kind == "app":
        return engine.sim.ask(encoded_field_at, steps)  # type: ignore[no-any-return]
    if not engine.program.state_is_instance:
        # The live objects are followed where that works, since decoding costs more than a tick.
        field = engine.snapshot()
        for step in steps:
            field = field if field is REMOVED else child(opened(field), step)
        if field is not REMOVED:
            return engine.encoder.encode(field)
    field = value_at(decode_for_reading(engine.state()), steps)
    return None if field is REMOVED else encode(field)
