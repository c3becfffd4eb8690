"""The verdict of a comparison, in words. `replay/compare` finds the facts."""

from typing import get_args

from tickreel.errors import MARK_IT
from tickreel.reel.records import Header
from tickreel.reports.causes import changed_between
from tickreel.reports.comparison import Aspect, Comparison
from tickreel.sim.values.text import counted, joined

CUT_SHORT = "{name} was cut short or abandoned, so copy the whole file or record again"
NO_TICK = "a comparison needs a tick, so call run.step() while recording"
OTHER_FORMATS = (
    "the reels have different formats, which hash objects differently; `tickreel update` writes "
    "the older one in the new format"
)
OTHER_DIGESTS = (
    "only one reel hashes changes(), so the states between checkpoints cannot be compared; step "
    "both versions through the other reel with --against"
)
SHARED_MODULE = (
    "the {side} one got another copy of its module {module}; use `tickreel compare --against`, "
    "which runs each version in a process of its own"
)
BOTH_STOPPED = f"At tick {{tick:,}}, {{problem}}; replay stopped both versions there, so {MARK_IT}."
BOTH_RAISE = (
    "Both versions raise {type} at tick {tick:,}, which the reel did not; check that it is a reel "
    "of this program."
)
BOTH_LACK_CALL = (
    "At tick {tick:,}, both versions leave the reel's calls in the same way, so replay stopped "
    "them there; record the run again."
)
OTHER_REQUEST = "the request of {call} differs"
OTHER_ANSWER = "the answer to {call} differs"
OTHER_TICK = "only one run makes {call} on this tick"
ONE_CALLS = "only the {side} run makes {call}"
SAME_CALLS = " Their calls have the same requests and answers, ids, times and headers aside."
VERSIONS_AGREE = "The two versions do the same for {ticks}"
OLD_STRAYS = " The old one itself stops matching the reel at tick {tick:,}."
_MOST_CHANGES = 6
_WHAT_DIFFERS: dict[Aspect, str] = {
    "inputs": "the inputs differ",
    "results": "the job results differ",
    "crash": "only one run raises, or they raise different types",
    "requests": "the runs make or cancel different requests",
    "state": "the state differs",
    "picture": "the screen differs",
    "readings": "the app reads other values from a clock or a device",
    "length": "only one reel has this tick",
}


def conclude_no_difference(result: Comparison, header: Header, doubt: str | None) -> None:
    """For two reels in which nothing differs. With a `doubt`, they cannot be called equal."""
    ticks = counted(result.ticks_compared, "tick")
    if doubt:
        result.verdict = "incomplete"
        result.message = f"No difference was found in {ticks}, but {doubt}."
    elif header.kind == "app":
        result.message = (
            f"The runs have the same inputs, readings, output, random numbers and screens for "
            f"{ticks}. A reel holds no variables; --against compares two versions' variables."
        )
    elif header.digests == "state":
        result.message = f"The runs have the same inputs, job results and state for {ticks}."
    else:
        result.message = (
            f"The runs have the same inputs, job results, changes() and checkpoints for "
            f"{ticks}. A difference that changes() leaves out and that is gone by the next "
            "checkpoint would not show; --against compares two versions' whole states."
        )


def conclude_difference(
    result: Comparison, reason: Aspect, one: Header, other: Header, of_call: dict[Aspect, str]
) -> None:
    """`of_call` has the words for the aspect whose first difference is a call's."""
    result.verdict, result.reason = "different", reason
    cause = _cause(result, one, other)
    what = _WHAT_DIFFERS | of_call
    result.message = f"At tick {result.firsts[reason]:,}, {what[reason]}{cause}."
    for aspect in of_call.keys() - {reason}:
        result.message += f" At tick {result.firsts[aspect]:,}, {what[aspect]}."
    if one.kind == other.kind == "app":
        result.message = _app_differences(result, one, other, what)
    if one.program != other.program:
        lead = f"These are reels of different programs, {one.program!r} and {other.program!r}."
        result.message = f"{lead} {result.message}"


def _app_differences(
    result: Comparison, one: Header, other: Header, what: dict[Aspect, str]
) -> str:
    """The first of each kind, since the clocks of two plays never agree."""
    what = what | {"state": "the output, the random numbers or the tick's values differ"}
    if not result.firsts.keys().isdisjoint(("requests", "results")):
        what["state"] = "the digests differ, which cover the output and the calls"
    order = get_args(Aspect)
    firsts = sorted(result.firsts.items(), key=lambda first: (first[1], order.index(first[0])))
    (reason, tick), *later = sorted(firsts, key=lambda first: first[0] != result.reason)
    if reason == "inputs" and tick == 0:
        what["inputs"] = "the arguments, the seed or a file's first contents differ"
    cause = "" if reason in ("inputs", "readings", "results") else _cause(result, one, other)
    sentences = [f"At tick {tick:,}, {what[aspect]}." for aspect, tick in later]
    return " ".join([f"At tick {tick:,}, {what[reason]}{cause}.", *sentences])


def changed_shape(changes: list[str]) -> str:
    """A sentence to add to a message, if there are any."""
    more = len(changes) - _MOST_CHANGES
    listed = "; ".join(changes[:_MOST_CHANGES]) + f"; and {more:,} more" * (more > 0)
    return f" These changes of shape do not count: {listed}." if changes else ""


def withhold_equal(result: Comparison, doubt: str) -> None:
    """Versions that ran on the same files may agree only because of that."""
    if result.verdict == "equal":
        agree = VERSIONS_AGREE.format(ticks=counted(result.ticks_compared, "tick"))
        result.verdict, result.message = "incomplete", f"{agree}, but {doubt}."


def _cause(result: Comparison, one: Header, other: Header) -> str:
    if result.reason == "length":
        ticks = result.ticks_compared
        return f"; they agree on the {counted(ticks, 'tick')} that they share" if ticks else ""
    if result.reason in ("inputs", "results"):
        if "state" in result.firsts:
            return f"; the state follows at tick {result.firsts['state']:,}"
        has_whole_states = one.digests == other.digests == "state"
        all_compared = has_whole_states and result.firsts.keys() <= {"inputs", "results"}
        return "; the states stay the same" if all_compared else ""
    if one.program != other.program:
        return ""
    settings = {
        "revision": one.revision != other.revision,
        "source": one.source != other.source,
        "config": one.config != other.config,
        "seed": one.seed != other.seed,
        "Python or platform": (one.python, one.platform) != (other.python, other.platform),
        **dict.fromkeys(changed_between(one.dependencies, other.dependencies), True),
    }
    if differing := [name for name, differs in settings.items() if differs]:
        listed = joined(differing)
        verb = "differs" if len(differing) == 1 else "differ"
        return f"; up to there the inputs and job results agree, but the {listed} {verb}"
    return (
        "; the reels show no other difference in what went in, so ask `tickreel doctor` what else "
        "the program uses"
    )
