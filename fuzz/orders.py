"""The workshop's orders, as a JSON list. Each is answered or refused, and none raises."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from fuzz.samples import documented
from fuzz.target import Target
from fuzz.trees import as_json, json_mutator
from tickreel.browser.workshop import OpenWorkshop

_OPENING = '{"kind": "open-world"}'


@cache
def _world() -> Any:
    """The manual's own, which is small enough to open for each input."""
    return max(documented("places"), key=lambda world: "prop" in json.dumps(world))


def _seeds(scratch: Path) -> list[bytes]:
    replies: list[Any] = []
    workshop = OpenWorkshop(lambda text, _: replies.append(json.loads(text)))
    workshop.answer(_OPENING, as_json(_world()))
    offer, saved = replies
    place, sessions = saved["entry"], []
    for id in _world()["objects"]:
        workshop.answer(json.dumps({"kind": "ask-object", "id": id}))
        form = replies[-1]["form"]
        starts = [each["start"] for each in offer["recipes"]] if form["behavior"] else [None]
        for start in starts:
            filled = {"id": id, "form": {**form, "behavior": start}}
            kinds = ("check-form", "preview-form", "save-form", "ask-object")
            sessions.append([{"kind": kind, **filled} for kind in kinds[len(sessions) % 2 :: 2]])
        moving = {"kind": "move-object", "id": id, "place": place, "at": [1, 1]}
        sessions.append([moving, {"kind": "remove-object", "id": id}, {"kind": "undo"}])
    for kind in offer["object_kinds"]:
        adding = {"kind": "add-object", "object_kind": kind, "place": place, "at": [1, 1]}
        sessions.append([adding, {"kind": "ask-place", "place": place}, {"kind": "ask-world-file"}])
    intents = [{"kind": "move", "dx": 1, "dy": 0}, {"kind": "interact", "target": id, "seq": 1}]
    step = {"kind": "step", "intents": intents, "ticks": 2}
    sessions.append([{"kind": "start-play"}, step, {"kind": "ask-progress"}, {"kind": "stop-play"}])
    return [as_json(each) for each in sessions]


def _check(data: bytes, scratch: Path) -> None:
    try:
        orders = [json.dumps(each) for each in json.loads(data)]
    except (ValueError, TypeError, RecursionError):
        return
    workshop = OpenWorkshop(lambda text, attached: None)
    workshop.answer(_OPENING, as_json(_world()))
    for order in [*orders[:8], '{"kind": "stop-play"}']:
        workshop.answer(order)


WORKSHOP = Target(_seeds, json_mutator(list), _check)
