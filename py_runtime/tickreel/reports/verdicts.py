"""The verdict of a replay that did not diverge. For one that did, see `causes.py`."""

from collections.abc import Mapping, Sequence

from tickreel.reel.survey import Survey
from tickreel.reports.report import Report, Verdict
from tickreel.sim.values.text import counted, joined

NO_TICK_IN_REEL = "The reel has no tick; call run.step() while recording."
OUT_OF_MEMORY = "The replay ran out of memory; verify it where there is more."
APP_SHOWS_NOTHING = (
    "The app drew no frame, printed nothing and used no random number, so other rules would verify "
    "too; give what matters to tickreel.tick(name=value)."
)
ATTRIBUTES_NEVER_CHANGED = (
    "No attribute of the program ever changed, so other rules would verify too; keep the state in "
    "its instance, or return it from a snapshot() method."
)


def verdict_of_match(report: Report, found: Survey, compared: Sequence[str]) -> tuple[Verdict, str]:
    """For a reel in which every tick has matched. `compared` is what an app's digests cover."""
    if gap := _what_is_missing(report, found):
        return "incomplete", f"{opening_of_incomplete(report)} {gap}"
    if (crash := report.crash) is not None:
        return "verified", (
            f"The run reproduces exactly, and so does its {crash.type} at tick "
            f"{crash.tick:,}; the traceback shows where."
        )
    if report.ticks == 0:
        return "incomplete", NO_TICK_IN_REEL
    ticks = counted(report.ticks, "tick")
    if compared:
        parts = joined(compared)
        return "verified", f"The run reproduces exactly: {ticks} matched in {parts}."
    return "verified", f"The run reproduces exactly: {ticks} and every checkpoint matched."


def not_all_checked(parts: int) -> str:
    return f"That leaves out {counted(parts, 'part')} of the state, which no hash covers."


def not_recorded(left_out: Mapping[str, str]) -> str:
    """For an app. The names of its values stay in the details."""
    *others, last = dict.fromkeys(left_out.values())
    return f"That leaves out {'; '.join(others)}{'; and ' * bool(others)}{last}."


def screen_differed_before(tick: int) -> str:
    return f" Its screen is the first to differ, at tick {tick:,}."


def snapshot_never_changed(attributes: Sequence[object]) -> str:
    names = ", ".join(f"self.{name}" for name in attributes[:3])
    return (
        f"The snapshot never changed while {names} did, so other rules would verify too; return "
        "that from snapshot(), and run `tickreel update` on the reel."
    )


def survived_unfinished_tick(report: Report, raised: str | None) -> str:
    """After replay has run the tick at which the recording's process ended."""
    stop = f"the recording stops at tick {report.unfinished_tick:,}"
    start = f"{opening_of_incomplete(report)} {stop}, and replay"
    if raised is not None:
        return f"{start} raises {raised} there; resume the reel to debug that tick."
    return (
        f"{start} gets through that tick: the recording is still running, was ended from outside, "
        "or died of a fault that is now gone."
    )


def stuck_at_unfinished_tick(report: Report, seconds: float) -> str:
    return (
        f"{opening_of_incomplete(report)} the program is stuck for {seconds:g} seconds at tick "
        f"{report.unfinished_tick:,}, where the recording ended too; look for an endless loop."
    )


def died_at_unfinished_tick(report: Report, cause: str) -> str:
    return (
        f"{opening_of_incomplete(report)} the process dies at tick {report.unfinished_tick:,}"
        f"{cause}, where the recording ended too; export the reel as .jsonl to see that tick's "
        "inputs."
    )


def opening_of_incomplete(report: Report) -> str:
    if report.ticks == 0 and report.crash is None:
        return "The reel has no tick, and"
    return f"The {counted(report.ticks, 'tick')} in the file matched, but"


def _what_is_missing(report: Report, found: Survey) -> str | None:
    if found.torn_bytes:
        return (
            "it ends in the middle of a frame: the copy or the recording was cut short, so copy "
            "the whole file or record again."
        )
    if found.seal is None and found.is_recovered:
        return "it is a take that was recovered after its host stopped, so its end may be missing."
    if found.seal is None and found.unfinished is not None:
        return (
            "the recording is still running, or its process ended during or soon after tick "
            f"{found.unfinished.tick:,}. That tick was not run here, as it may end this process "
            "too; `tickreel verify` runs it."
        )
    if found.seal is None:
        return (
            "it has no seal: the recording is still running, was killed or was never closed, so "
            "record in a `with tickreel.record(...)` block, or call run.close() at the end."
        )
    if found.seal.ending != "abandoned":
        return None
    if (error := report.error) is not None:
        return (
            f"the recording was abandoned when {error.type} was raised after tick "
            f"{error.tick:,}. Replay does not raise it; the recorded traceback shows where."
        )
    return (
        "the recording was abandoned, usually by an error around the run, so record again for a "
        "whole reel."
    )
