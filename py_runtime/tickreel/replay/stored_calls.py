"""Each call of a reel together with its answer. No program runs for this."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal

from tickreel.calls.records import HTTP
from tickreel.errors import Damaged
from tickreel.outside.calls.events import Answered, Asked
from tickreel.reel.calls import RequestUnpacker
from tickreel.reel.reader import ReelFile
from tickreel.reports.chats.answers import Returned, returned_by
from tickreel.sim.calls import call_key
from tickreel.sim.values import load
from tickreel.sim.values.loading import load_tree

CallOutcome = Literal["ok", "failed", "pending"]


@dataclass(eq=False)
class StoredCall:
    """One call's events. `asked_place` and `ended_place` count among all events of the reel."""

    asked: Asked
    request: Callable[[], bytes]
    asked_place: int
    ended_place: int
    answers: list[Answered] = field(default_factory=list)

    @property
    def is_http(self) -> bool:
        return self.asked.name == HTTP

    @property
    def outcome(self) -> CallOutcome:
        last = self.answers[-1].outcome if self.answers else "part"
        return "pending" if last == "part" else "failed" if last == "failed" else "ok"

    @property
    def ended(self) -> int | None:
        return None if self.outcome == "pending" else self.answers[-1].tick

    @property
    def seconds(self) -> float | None:
        return self.answers[-1].seconds if self.answers else None

    @property
    def is_reused(self) -> bool:
        return any(each.reused for each in self.answers)

    def returned(self) -> Returned:
        return returned_by(self.answers, is_http=self.is_http)


@dataclass
class RecordedCall:
    """One call. `ended` is the tick that got the last of its answer.

    `request` is put together when it is first read, since a long chat's requests may not all fit
    in memory at once. An HTTP call's `value` is its body.
    """

    id: int
    name: str
    actor: str | None
    asked: int
    ended: int | None
    outcome: CallOutcome
    value: Any
    error: str | None
    status: int | None
    seconds: float | None
    reused: bool
    _request: Callable[[], bytes] = field(repr=False, compare=False)

    @cached_property
    def request(self) -> Any:
        return load(self._request(), "request")


def stored_calls(reel: ReelFile) -> list[StoredCall]:
    """In the order of asking, without a lead-in's. Their requests are quickest in that order."""
    requests, first = _Requests(), reel.baseline.tick
    calls: list[StoredCall] = []
    unfinished: dict[int, StoredCall] = {}
    for place, event in enumerate(reel.call_events()):
        if isinstance(event, Asked):
            calls.append(call := StoredCall(event, requests.add(event), place, place))
            unfinished[event.id] = call
        elif isinstance(event, Answered) and event.id in unfinished:
            call = unfinished[event.id] if event.outcome == "part" else unfinished.pop(event.id)
            call.answers.append(event)
            call.ended_place = place
    return [x for x in calls if first == 0 or max(x.asked.tick, x.ended or 0) > first]


def recorded_calls(reel: ReelFile) -> list[RecordedCall]:
    return [_recorded(call, call.returned()) for call in stored_calls(reel)]


def _recorded(call: StoredCall, returned: Returned) -> RecordedCall:
    return RecordedCall(
        id=call.asked.id,
        name=call.asked.name,
        actor=call.asked.actor,
        asked=call.asked.tick,
        ended=call.ended,
        outcome=call.outcome,
        value=load_tree(returned.value, "result"),
        error=returned.error,
        status=returned.status,
        seconds=call.seconds,
        reused=call.is_reused,
        _request=call.request,
    )


class _Requests:
    """A reel's requests as it stores them, which are copies from one another."""

    def __init__(self) -> None:
        self._all: list[Asked] = []
        self._unpacker = RequestUnpacker()
        self._count = 0
        self._latest = b""

    def add(self, asked: Asked) -> Callable[[], bytes]:
        self._all.append(asked)
        return partial(self._whole, len(self._all))

    def _whole(self, number: int) -> bytes:
        if number < self._count:
            self._unpacker, self._count = RequestUnpacker(), 0
        while self._count < number:
            self._latest = self._unpacker.unpack(self._all[self._count].request)
            self._count += 1
        asked = self._all[number - 1]
        if call_key(asked.name, self._latest) != asked.key:
            raise Damaged("a call's request does not have its key")
        return self._latest
