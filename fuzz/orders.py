"""The workshop's orders, as a JSON list. Each is answered or refused, and none raises.

A list may start with a stored draft's undo history, as an object.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import rooms

from fuzz.target import Target
from fuzz.trees import as_json, json_mutator
from tickreel.browser.workshop import OpenWorkshop

_OPENING = '{"kind": "open-world"}'
_SCRIPT = rooms.script(onInteract=[rooms.LIGHT])


@cache
def _world() -> Any:
    """It is small enough to open for each input."""
    objects = {
        "lamp": rooms.prop({"kind": "custom-response", "script": _SCRIPT}),
        "gate": {"kind": "gate", "at": [6, 1], "opens_when": {"active": ["lamp"]}},
        "bin": {"kind": "chest", "at": [5, 1], "holds": {"pin": {}}},
        "box": {"kind": "crate", "at": [1, 3]},
        "bale": {"kind": "crate", "at": [2, 3]},
    }
    return rooms.world(objects, joints={"tow": {"kind": "rope", "body": "box", "to": "bale"}})


def _drafts() -> list[Any]:
    """Each has edits to redo, and one to undo."""
    drafts, attached = [], []
    workshop = OpenWorkshop(lambda _, data: attached.append(data))
    for id in _world()["objects"]:
        workshop.answer(_OPENING, as_json(_world()))
        adding = {"kind": "add-object", "object_kind": "item", "place": "yard", "at": [1, 1]}
        undo, redo = {"kind": "undo"}, {"kind": "redo"}
        for order in (adding, {"kind": "remove-object", "id": id}, undo, undo):
            workshop.answer(json.dumps(order))
        workshop.answer('{"kind": "ask-history"}')
        history = json.loads(attached[-1])
        history["done"] = [{"name": "rename", "patch": {"put": {"name": "Old"}}, "returning": []}]
        drafts += [[history, redo, redo, adding, undo], [history, undo, redo, redo]]
    return drafts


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
    return [as_json(each) for each in sessions + _drafts()]


def _check(data: bytes, scratch: Path) -> None:
    try:
        orders = [json.dumps(each) for each in json.loads(data)]
    except (ValueError, TypeError, RecursionError):
        return
    workshop = OpenWorkshop(lambda text, attached: None)
    opening = {"kind": "open-world", "history": orders[0] if orders else ""}
    workshop.answer(json.dumps(opening), as_json(_world()))
    for order in [*orders[:8], '{"kind": "stop-play"}']:
        workshop.answer(order)


WORKSHOP = Target(_seeds, json_mutator(list), _check)
