"""Charts: each that is accepted gets bindings for all its names, and is run and restored."""

import json
import zlib
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from fuzz.samples import documented
from fuzz.target import Target
from fuzz.trees import as_json, json_mutator
from tickreel.chart import Adapter, BadBindings, Bindings, Cast, Chart, Now, Operator, Source
from tickreel.errors import Unsupported
from tickreel.programs.classes import describe
from tickreel.room.rules.characters.states import chart_of
from tickreel.room.world.format import Combat
from tickreel.sim.authored import Invalid
from tickreel.sim.engine import Engine
from tickreel.sim.values import encode

_CALLS = ["suspend", "resume", "stop", "start", "begin_preview", "cancel_preview", "debug_step"]


class Restless:
    def update(self, now: Now) -> None:
        for name in now.transitions:
            now.request(name)


@cache
def _charts() -> list[Any]:
    built = [chart_of(1, True, Combat(windup=0.1))[0], chart_of(None, True, None)[0]]
    charts = [json.loads(chart.to_json()) for chart in built] + documented("states")
    rare = {"domain": "yard", "context": {"x": {"default": [1], "rewind": False, "save": False}}}
    rare["events"] = [{"name": "bell", "capacity": 1, "broadcast": True}]
    return [*charts, {**charts[-1], **rare, "initial": "on"}]


def _cast_of(chart: Chart) -> type[Cast]:
    compiled, bindings = chart._compiled, Bindings()
    for name, node in compiled.nodes.items():
        if not node.passive:
            bindings.state(name)(Restless)
    for name in compiled.conditions:
        bindings.condition(name)(lambda reading: True)
    for name in compiled.intents:
        bindings.intent(name)(len)
    parts = {
        "sources": [Source(lambda context: 1, intent) for intent in compiled.intents],
        "adapters": [Adapter(each.name, lambda _: 1, each.intent) for each in compiled.events],
        "operators": [
            Operator("all", lambda _: None, sections=[*compiled.written], writes=[*compiled.slots])
        ],
    }

    class Stage(Cast):
        def __init__(self) -> None:
            super().__init__()
            self.add("a", chart, bindings=bindings, history=4, trace=4, restore=id, **parts)

    return Stage


def _check(data: bytes, scratch: Path) -> None:
    path = scratch / "chart.json"
    path.write_bytes(data)
    try:
        chart = Chart.load(path)
    except (Invalid, Unsupported):
        return
    chart.to_mermaid().encode()
    again = Chart.load(json.loads(chart.to_json()))
    assert again.fingerprint == chart.fingerprint, "a saved chart is another one"
    try:
        engines = [
            Engine(describe(_cast_of(chart)), config=encode({}), seed=0, rate=2) for _ in range(2)
        ]
    except BadBindings:
        return
    _run(chart, engines[0], engines[1], Random(zlib.crc32(data)))


def _run(chart: Chart, engine: Engine, twin: Engine, chance: Random) -> None:
    orders: list[dict[str, Any]] = [{"input": 1}] * 12 + [{"call": "rewind", "value": 1}] * 2
    orders += [{"event": each.name} for each in chart._compiled.events] * 2
    orders += [{"call": each} for each in _CALLS]
    for tick in range(10):
        order = {"actor": "a", **chance.choice(orders)}
        if tick == 5:
            twin.restore(engine.checkpoint())
        for each in (engine, twin) if tick >= 5 else (engine,):
            each.step([order], (), None)
    assert twin.state() == engine.state(), "a restored chart goes another way"
    engine.sim.inspect("a")


CHART = Target(lambda _: [as_json(each) for each in _charts()], json_mutator(_charts), _check)
