"""Wraps the Mesa model as a program. Run this file to record night.reel."""

from random import Random
from typing import Any

import tickreel
from fireflies import Swarm


class Night:
    def __init__(self, random: Random, count: int = 40, size: int = 20) -> None:
        self.size = size
        self.model = Swarm(count, size, seed=random.getrandbits(32))

    def step(self, tick: tickreel.Tick) -> None:
        # Seeded anew on each tick, Mesa's generator has no state that a snapshot must hold.
        self.model.random.seed(tick.random.getrandbits(64))
        self.model.step()

    def snapshot(self) -> dict[str, Any]:
        fireflies = {
            firefly.unique_id: {"cell": firefly.cell.coordinate, "phase": firefly.phase}
            for firefly in self.model.agents
        }
        return {"steps": self.model.steps, "fireflies": fireflies}

    def restore(self, state: dict[str, Any]) -> None:
        self.model.steps = state["steps"]
        for firefly in self.model.agents:
            saved = state["fireflies"][firefly.unique_id]
            firefly.cell = self.model.grid[saved["cell"]]
            firefly.phase = saved["phase"]

    def draw(self, scene: tickreel.Scene) -> None:
        bounds = (-1, -1, self.size, self.size)
        scene.place("meadow", name="Meadow", bounds=bounds, background="#101b2d")
        for firefly in self.model.agents:
            x, y = firefly.cell.coordinate
            color = "#ffe45c" if firefly.is_lit else "#44566e"
            scene.thing(firefly.unique_id, x, y, name="Firefly", shape="circle", color=color)
        lit = sum(firefly.is_lit for firefly in self.model.agents)
        scene.span("Meadow", "bright" if lit > len(self.model.agents) / 2 else "dark")


if __name__ == "__main__":
    with tickreel.record(Night, "night.reel", seed=7, rate=15, replace=True) as run:
        for _ in range(600):
            run.step()
