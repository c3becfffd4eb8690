"""Calls and jobs that look like chats, as a JSON list. Any shape is listed and compared."""

import json
import zlib
from dataclasses import make_dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import numpy
from chatting import chat, completion, said, stream
from model_server import _anthropic, _openai
from test_chats import ANSWERS, REQUESTS, turns

from fuzz.target import Target
from fuzz.trees import as_json, json_mutator
from tickreel.backend.calls.listing import CallLister
from tickreel.calls.records import FUNCTION, HTTP
from tickreel.errors import BadValue
from tickreel.outside.calls.events import Answered, Asked
from tickreel.reel.survey import Survey
from tickreel.reports.chats.answers import UNREADABLE, returned_by
from tickreel.reports.chats.changes import answer_changes, request_as_text, request_changes
from tickreel.reports.chats.streams import events_in
from tickreel.reports.facts import views_of
from tickreel.sim.calls import call_key
from tickreel.sim.values import encode


@cache
def _sessions() -> list[Any]:
    """A call has a `request`, and an `answer` or the `events` of one. Without `url`, a function."""
    tools = chat(said("user", "Look"), tools=[{"name": "look", "function": {"name": "look"}}])
    answers = [events_in(each) if isinstance(each, str) else each for each in ANSWERS.values()]
    answers += [each for make in (_openai, _anthropic) for each in make(tools, ["a ", "b"], True)]
    answers += [{"error": {"message": "Slow down"}}, {"done": True, "response": "Blue."}]
    requests = [*REQUESTS.values(), {"model": "small", "prompt": "Why?\n" * 9}]
    requests += [chat(said("system", "Your name is Ada."), *turns(3), user="ada")]
    requests += [{"log": [f"Line {number}" for number in range(22)]}]
    sessions = []
    for number, answer in enumerate(answers):
        call = {"request": requests[number % len(requests)], "url": "/models/small:chat"}
        call |= {"events": answer} if isinstance(answer, list) else {"answer": answer}
        function = {key: value for key, value in call.items() if key != "url"}
        sessions += [[call, call], [function, function]]
    growing = [{"request": chat(*turns(n)), "answer": completion("Turn 1")} for n in (1, 3, 5)]
    sessions += [growing, [{**each, "url": "/responses", "status": 429} for each in growing]]
    return list(json.loads(as_json(sessions).replace(b"A" * 4000, b"AAAA")))


def _with_classes(value: Any, chance: Random) -> Any:
    """A function's arguments and results need not be JSON."""
    is_odd = chance.random() < 0.1
    if isinstance(value, dict):
        inner = {key: _with_classes(item, chance) for key, item in value.items()}
        if is_odd and list(inner) == ["role", "content"]:
            return _Message(**inner)
        return {**inner, (1, "a"): {2}} if is_odd else inner
    if isinstance(value, list):
        return (tuple if is_odd else list)(_with_classes(item, chance) for item in value)
    odd = [numpy.array([value]), numpy.array(value), b"\xff", 1j, 2**20_000]
    return chance.choice(odd) if is_odd else value


_Message = make_dataclass("Message", ["role", "content"])


def _events_of(number: int, call: Any, chance: Random) -> tuple[Asked, bytes, list[Answered]]:
    if "url" in call:
        name, request = HTTP, encode({"url": call["url"], "json": call["request"]})
        body = stream(*call["events"]) if "events" in call else json.dumps(call["answer"])
        head = {"status": call.get("status", 200), "reason": "Why", "headers": []}
        values = [head, body.encode()] if "events" in call else [{**head, "body": body.encode()}]
    else:
        name, request = f"{FUNCTION}ask", encode(_with_classes(call["request"], chance))
        given = call["events"] if "events" in call else [call["answer"]]
        values = [_with_classes(each, chance) for each in given]
    answers = [Answered(number, number, "part", encode(each), 0.0) for each in values]
    outcome: Any = "failed" if "status" in call else "ok"
    answers[-1] = msgspec.structs.replace(answers[-1], outcome=outcome)
    return Asked(number, number, name, call_key(name, request), 0, [request]), request, answers


def _check(data: bytes, scratch: Path) -> None:
    chance = Random(zlib.crc32(data))
    try:
        calls = [_events_of(*each, chance) for each in enumerate(json.loads(data)[:8])]
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, BadValue):
        return
    lister = CallLister()
    for asked, _, answers in calls:
        for event in (asked, *answers):
            lister.add_call_event(event)
    listed = msgspec.json.encode(lister.so_far(Survey(0, len(calls)), is_plain_app=True))
    assert UNREADABLE.encode() not in listed, "a sound call is said to be unreadable"
    for (asked, old, answers), (_, new, others) in pairwise(calls):
        is_http = asked.name == HTTP
        request_as_text(asked.name, old, is_http=is_http)
        found = request_changes(old, new, "call", 1, is_http=is_http)
        assert bool(found) == (old != new), "a comparison misses or invents a change"
        one, other = (returned_by(each, is_http=is_http) for each in (answers, others))
        msgspec.json.encode(views_of(found + answer_changes(one, other, "call", 1)))


CHAT = Target(lambda _: [as_json(each) for each in _sessions()], json_mutator(_sessions), _check)
