"""Finds the first call in which two reels differ, in whatever order the calls were asked."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from tickreel.outside.calls.events import Asked
from tickreel.replay.stored_calls import StoredCall
from tickreel.reports import comparison_verdicts as words
from tickreel.reports.chats.changes import answer_changes
from tickreel.reports.comparison import Aspect
from tickreel.reports.fields import call_fields
from tickreel.reports.report import Field

Pair = tuple[StoredCall | None, StoredCall | None]

# A caller is the same task or piece of work in every run, so its calls go together first.
_LIKENESSES: list[Callable[[Asked], Hashable]] = [
    lambda asked: (asked.key, asked.caller),
    lambda asked: asked.key,
    lambda asked: (asked.name, asked.caller),
    lambda asked: asked.name,
]


class CallDifference(NamedTuple):
    """`what` finishes the sentence "At tick N, ..." without any value from the runs."""

    aspect: Aspect
    tick: int
    what: str
    fields: list[Field]


def first_call_difference(
    ones: list[StoredCall], others: list[StoredCall], first: int, last: float, *, is_app: bool
) -> CallDifference | None:
    """Within the ticks from `first` to `last`, which both reels have."""
    sides = [[call for call in calls if call.asked.tick >= first] for calls in (ones, others)]
    # An app may have a tick for each call, so that concurrent calls change their ticks.
    has_fixed_ticks = not is_app or len({x.asked.caller for side in sides for x in side}) == 1
    only_ids = None
    for tick, _, is_answer, (one, other) in sorted(_steps(*sides), key=lambda step: step[:3]):
        if tick > last:
            break
        subject = _subject(one, other)
        if one is None or other is None or (one.asked.key != other.asked.key and not is_answer):
            asked = [None if x is None else (x.asked.name, x.request()) for x in (one, other)]
            what = words.OTHER_REQUEST if one and other else words.ONE_CALLS
            what = what.format(call=subject, side="first" if one else "second")
            if fields := call_fields(asked[0], asked[1], tick, subject, with_ids=False):
                return CallDifference("requests", tick, what, fields)
            only_ids = only_ids or CallDifference(
                "requests", tick, what, call_fields(asked[0], asked[1], tick, subject)
            )
        elif not is_answer and has_fixed_ticks and one.asked.tick != other.asked.tick:
            fields = [Field(f"{subject}: tick", tick, one.asked.tick, other.asked.tick)]
            return CallDifference("requests", tick, words.OTHER_TICK.format(call=subject), fields)
        elif is_answer and (fields := _answer_fields(one, other, subject, tick, last)):
            return CallDifference("results", tick, words.OTHER_ANSWER.format(call=subject), fields)
    return only_ids


def _steps(
    ones: list[StoredCall], others: list[StoredCall]
) -> Iterator[tuple[int, int, bool, Pair]]:
    """When each pair was asked and answered. A cause is before its effect in both reels."""
    for pair in _pairs(ones, others):
        calls = [call for call in pair if call is not None]
        yield *min((call.asked.tick, call.asked_place) for call in calls), False, pair
        if len(calls) == 2:
            ends = [(x.answers[-1].tick, x.ended_place) for x in calls if x.answers]
            yield from [(*min(ends), True, pair)] if ends else ()


def _pairs(ones: list[StoredCall], others: list[StoredCall]) -> Iterator[Pair]:
    for likeness in _LIKENESSES:
        waiting: defaultdict[Hashable, deque[StoredCall]] = defaultdict(deque)
        for call in others:
            waiting[likeness(call.asked)].append(call)
        unpaired = []
        for call in ones:
            if alike := waiting.get(likeness(call.asked)):
                yield call, alike.popleft()
            else:
                unpaired.append(call)
        left = {call for alike in waiting.values() for call in alike}
        ones, others = unpaired, [call for call in others if call in left]
    yield from ((call, None) for call in ones)
    yield from ((None, call) for call in others)


def _subject(*calls: StoredCall | None) -> str:
    first, *second = dict.fromkeys(call.asked.id for call in calls if call)
    return f"call {first:,}" + "".join(f" ({id:,} in the second reel)" for id in second)


def _answer_fields(
    one: StoredCall, other: StoredCall, subject: str, tick: int, last: float
) -> list[Field]:
    if any((float("inf") if call.ended is None else call.ended) > last for call in (one, other)):
        return []  # one reel ends before it, which is the difference
    if _stored(one) == _stored(other):
        return []
    fields = answer_changes(one.returned(), other.returned(), subject, tick)
    if not fields and one.outcome != other.outcome:
        return [Field(f"{subject}: outcome", tick, one.outcome, other.outcome)]
    return fields


def _stored(call: StoredCall) -> list[tuple[str, bytes]]:
    return [(each.outcome, each.value) for each in call.answers]
