"""The world and operator of the host's tests. All of it is within reach of the spawn."""

import copy
import os
import time
from pathlib import Path

from tickreel.room import Module, Room

_WORLD = {
    "format": 1,
    "name": "The tavern",
    "entry": "hall",
    "places": {
        "hall": {"tiles": ["." * 9] * 7, "spawn": [2, 2]},
        "cellar": {"tiles": ["___"], "spawn": [0, 0]},
    },
    "jobs": {"oracle": {"timeout": 600}},
    "objects": {
        "bell": {"kind": "prop", "at": [3, 2], "behavior": {"kind": "module", "module": "bell"}},
        "well": {"kind": "prop", "at": [1, 2], "behavior": {"kind": "module", "module": "well"}},
        "gem": {"kind": "item", "at": [2, 1]},
        "stairs": {"kind": "portal", "at": [1, 1], "to": {"place": "cellar"}},
        "chest": {
            "kind": "chest",
            "at": [3, 1],
            "claimable": True,
            "holds": {"deed": {"name": "a deed", "look": "book"}},
        },
    },
}


def world():
    return copy.deepcopy(_WORLD)


class Bell(Module):
    id = "bell"
    state = {"rung": {"type": "integer"}, "note": {"type": "string", "default": "private state"}}
    writes = ["Label"]

    def on_interact(self, hook):
        hook.state["rung"] += 1
        hook.write("Label", {"text": f"Rung {hook.state['rung']}"})


class Well(Module):
    id = "well"
    state = {"asked": {"type": "integer"}, "answered": {"type": "integer"}, "last": {"type": "any"}}
    writes = ["Label"]
    jobs = ["oracle"]

    def on_interact(self, hook):
        if hook.state["asked"] - hook.state["answered"] < 8:
            hook.state["asked"] += 1
            hook.request_job("oracle", {"wish": hook.state["asked"], "note": "private request"})

    def on_job_result(self, hook):
        hook.state["answered"] += 1
        hook.state["last"] = hook.event["value"]
        hook.write("Label", {"text": f"Answered {hook.state['answered']}"})


def oracle(request):
    """Notes each call, and holds its answer back while there is a file named `hold`."""
    with Path("calls").open("a") as calls:
        calls.write(f"{os.getpid()} {request['wish']}\n")
    time.sleep(0.05)
    while Path("hold").exists() or Path(f"hold-{os.getpid()}").exists():
        time.sleep(0.01)
    return f"private answer of {os.getpid()}"


class Tavern(Room):
    modules = [Bell(), Well()]
    executors = {"oracle": oracle}
