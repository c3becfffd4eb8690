"""Villagers who ask a language model where to go next. Nothing in here knows of HTTP."""

from dataclasses import dataclass, field
from typing import Any

import tickreel
from tickreel import math

SPOTS = {"well": (6, 4), "bakery": (1, 1), "forge": (11, 1), "meadow": (2, 8), "harbour": (11, 7)}
TRADES = {"Ada": "baker", "Bram": "smith", "Cleo": "shepherd"}
STRIDE = 0.125


@dataclass
class Villager:
    x: float
    y: float
    errands_left: int
    goal: str | None = None
    request: int | None = None
    visited: list[str] = field(default_factory=list)


class Village:
    jobs = [tickreel.Job("chat", request=str, result=str, timeout=60)]

    def __init__(self, errands: int = 4) -> None:
        x, y = SPOTS["well"]
        self.villagers = {name: Villager(x, y, errands) for name in TRADES}

    def step(self, tick: tickreel.Tick) -> None:
        results = {result.id: result for result in tick.results}
        for name, villager in self.villagers.items():
            if villager.request in results:
                hear(tick, name, villager, results[villager.request])
            elif villager.goal is not None:
                walk(villager, villager.goal)
            elif villager.request is None and villager.errands_left > 0:
                villager.errands_left -= 1
                villager.request = tick.request("chat", prompt(name, villager), actor=name)

    def is_busy(self) -> bool:
        return any(
            villager.errands_left > 0 or villager.request or villager.goal
            for villager in self.villagers.values()
        )

    def snapshot(self) -> dict[str, Villager]:
        return self.villagers

    def restore(self, state: dict[str, Any]) -> None:
        self.villagers = {name: Villager(**fields) for name, fields in state.items()}

    def draw(self, scene: tickreel.Scene) -> None:
        for spot, (x, y) in SPOTS.items():
            scene.rect(x - 1, y - 1, 2, 2, color="#8fae8b55", radius=0.3)
            scene.text(spot, x, y + 1.4)
        for name, villager in self.villagers.items():
            scene.actor(name, villager.x, villager.y, label=TRADES[name])
            scene.span("Heading for", villager.goal or "nowhere", actor=name)


def prompt(name: str, villager: Villager) -> str:
    return (
        f"You are {name}, the village's {TRADES[name]}. "
        f"Places you have been today: {', '.join(villager.visited) or 'none'}. "
        f"Where do you go next? Name one of {', '.join(SPOTS)}, then say why in a few words."
    )


def hear(tick: tickreel.Tick, name: str, villager: Villager, result: tickreel.Result) -> None:
    villager.request = None
    if result.outcome != "ok":
        tick.mark("trouble", result.error or "No answer came in time", actor=name)
        return
    tick.mark("plan", result.value, actor=name)
    # A model may say anything. The first spot that it names counts, if it names one.
    answer = result.value.lower()
    named = [spot for spot in SPOTS if spot in answer]
    villager.goal = min(named, key=answer.index, default=None)


def walk(villager: Villager, goal: str) -> None:
    x, y = SPOTS[goal]
    distance = math.dist((villager.x, villager.y), (x, y))
    if distance <= STRIDE:
        villager.x, villager.y, villager.goal = x, y, None
        villager.visited.append(goal)
    else:
        villager.x += (x - villager.x) * STRIDE / distance
        villager.y += (y - villager.y) * STRIDE / distance
