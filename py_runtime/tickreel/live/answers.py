"""Reads the answers of a reel's jobs and calls, for `answers_from`."""

import os
from collections.abc import Collection, Iterator
from typing import cast

from tickreel.calls.records import UNREAD, may_be_reused
from tickreel.errors import Unsupported
from tickreel.outside.calls.earlier import EarlierAnswers
from tickreel.outside.calls.events import Answered, Arrived, Asked, Event
from tickreel.reel.calls import CallReader
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.sim.calls import key_from_hash, name_of_job
from tickreel.sim.credentials.stand_ins import MARK

Source = str | os.PathLike[str]


def read_answers(path: Source | None, earlier: EarlierAnswers | None = None) -> EarlierAnswers:
    """Raises Unsupported or Damaged, before anything is paid for."""
    earlier = earlier or EarlierAnswers()
    if path is not None:
        try:
            with ReelFile(path) as reel:
                survey(reel)
                add_answers(earlier, reel)
        except Unsupported as error:
            raise Unsupported(f"{os.fspath(path)}: {error}") from None
    return earlier


def add_answers(
    earlier: EarlierAnswers, reel: ReelFile, after: int = -1, used: Collection[int] = ()
) -> None:
    """Those that came after this tick, but for the jobs whose ids are `used`."""
    answers = [each for each in reel.job_answers() if each.outcome == "ok" and each.due > after]
    for answer in sorted(answers, key=lambda each: each.id):
        if answer.id not in used and MARK.encode() not in answer.value:
            name = name_of_job(answer.job, answer.revision)
            earlier.add_result(key_from_hash(name, answer.payload_hash), answer.value)
    unfit = _unfit_calls(reel)
    events = (each for each in _events(reel) if getattr(each, "id", None) not in unfit)
    earlier.add(event for event in events if event.tick > after)


def _events(reel: ReelFile) -> Iterator[Event]:
    """At the end come the answers that had arrived, and that the program never got."""
    waiting: dict[int, Arrived] = {}
    for event in reel.call_events():
        if isinstance(event, Arrived):
            waiting[event.id] = event
            continue
        if isinstance(event, Answered):
            waiting.pop(event.id, None)
        yield event
    yield from (Answered(each.tick, each.id, "ok", each.value, 0) for each in waiting.values())


def _unfit_calls(reel: ReelFile) -> set[int]:
    """Those whose request leaves out an argument, or whose answer lacks a credential."""
    unfit, names, answered = set[int](), dict[int, str](), set[int]()
    for event in map(CallReader(reel.size).whole, _events(reel)):
        if isinstance(event, Asked):
            names[event.id] = event.name
            if UNREAD.encode() in cast(bytes, event.request[0]):
                unfit.add(event.id)
        elif isinstance(event, Answered) and event.id in names:
            is_first = event.id not in answered
            answered.add(event.id)
            if not may_be_reused(names[event.id], event.outcome, event.value, is_first=is_first):
                unfit.add(event.id)
    return unfit
