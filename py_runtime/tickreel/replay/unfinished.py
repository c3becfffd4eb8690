"""The tick that had begun when a recording's process ended, and what replay makes of it."""

from collections.abc import Sequence

from tickreel.reel.records import Unfinished
from tickreel.reel.ticks import unfinished_tick
from tickreel.replay.playback import Playback
from tickreel.sim.crashes import crash_type
from tickreel.sim.jobs import Answer


def not_run(tick: int) -> str:
    return (
        f"the recording is still running, or its process ended during or soon after tick {tick:,}. "
        "That tick was not run here, as it may end this process too; `tickreel verify` runs it."
    )


def run_unfinished(playback: Playback, record: Unfinished, waiting: Sequence[Answer]) -> str:
    """Runs the tick, which has no digest to match. If the process survives, this says how."""
    playback.advance(unfinished_tick(record, waiting))
    if playback.raised is not None:
        return (
            f"the recording stops at tick {record.tick:,}, and replay raises "
            f"{crash_type(playback.raised)} there; resume the reel to debug that tick."
        )
    return (
        f"the recording stops at tick {record.tick:,}, and replay gets through that tick: the "
        "recording is still running, was ended from outside, or died of a fault that is now gone."
    )
