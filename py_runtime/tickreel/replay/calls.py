"""The calls of a reel, as it holds them. No program runs for this."""

from collections.abc import Iterator

from tickreel.errors import OtherCall
from tickreel.outside.calls.events import Asked, Event
from tickreel.reel.calls import CallReader
from tickreel.reel.reader import ReelFile
from tickreel.reports.reasons import Mismatch, MismatchKind

_PROBLEMS = {
    "other": MismatchKind.OTHER_CALL,
    "missing": MismatchKind.MISSING_CALL,
    "unread": MismatchKind.UNREAD_ANSWER,
    "unanswered": MismatchKind.UNANSWERED_CALL,
}


def whole_events(reel: ReelFile) -> Iterator[Event]:
    """Every event, with each request in one piece."""
    return map(CallReader(reel.size).whole, reel.call_events())


def request_of(asked: Asked) -> bytes:
    """Of an event that `whole_events` gave."""
    [request] = asked.request
    assert isinstance(request, bytes)
    return request


def name_and_request(asked: Asked | None) -> tuple[str, bytes] | None:
    return None if asked is None else (asked.name, request_of(asked))


def call_title(recorded: Asked | None) -> str:
    return "a new call" if recorded is None else f"call {recorded.id:,}"


def mismatch_of(reel: ReelFile, tick: int, error: OtherCall) -> Mismatch:
    mismatch = _PROBLEMS[error.kind].at(tick, id=error.recorded)
    mismatch.lacks_answer = error.kind in ("other", "unanswered")
    if error.kind in ("other", "missing"):
        events = whole_events(reel) if error.recorded is not None else ()
        asked = next((e for e in events if isinstance(e, Asked) and e.id == error.recorded), None)
        mismatch.recorded_call = name_and_request(asked)
        mismatch.replayed_call = None if error.request is None else (error.name, error.request)
        mismatch.call_title = call_title(asked)
    return mismatch
