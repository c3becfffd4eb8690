"""Fireflies that fall into step with their neighbours. A plain Mesa model, and its recording."""

import mesa
from mesa.discrete_space import CellAgent, OrthogonalMooreGrid

import tickreel

PERIOD, GLOW = 30, 4


class Firefly(CellAgent):
    def __init__(self, model: "Swarm") -> None:
        super().__init__(model)
        self.cell = model.grid.all_cells.select_random_cell()
        self.phase: int = self.random.randrange(PERIOD)
        self.saw_flash = self.is_lit = False

    def look(self) -> None:
        nearby = self.cell.get_neighborhood(radius=3, include_center=True)
        self.saw_flash = any(other.phase == 0 for other in nearby.agents)

    def fly(self) -> None:
        joins_in = self.saw_flash and self.phase >= PERIOD / 2
        self.phase = 0 if joins_in else (self.phase + 1) % PERIOD
        self.is_lit = self.phase < GLOW
        if self.random.random() < 0.2:
            self.cell = self.cell.neighborhood.select_random_cell()


class Swarm(mesa.Model):
    def __init__(self, count: int = 40, size: int = 20, seed: int | None = None) -> None:
        super().__init__(seed=seed)
        self.grid = OrthogonalMooreGrid((size, size), random=self.random)
        for _ in range(count):
            Firefly(self)
        self.datacollector = mesa.DataCollector({"lit": Swarm.count_lit})

    def count_lit(self) -> int:
        return sum(firefly.is_lit for firefly in self.agents)

    def step(self) -> None:
        self.agents.do("look")
        self.agents.shuffle_do("fly")
        self.datacollector.collect(self)


if __name__ == "__main__":
    with tickreel.record(Swarm, "fireflies.reel", seed=7, rate=15, replace=True) as run:
        for _ in range(300):
            run.step()
