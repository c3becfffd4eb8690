"""Fireflies that fall into step with their neighbours. Plain Mesa, with no word of Tickreel."""

import mesa
from mesa.discrete_space import CellAgent, OrthogonalMooreGrid

PERIOD, GLOW = 30, 4


class Firefly(CellAgent):
    def __init__(self, model: "Swarm") -> None:
        super().__init__(model)
        self.cell = model.grid.all_cells.select_random_cell()
        self.phase: int = self.random.randrange(PERIOD)
        self.saw_flash = False

    @property
    def is_lit(self) -> bool:
        return self.phase < GLOW

    def look(self) -> None:
        nearby = self.cell.get_neighborhood(radius=3, include_center=True)
        self.saw_flash = any(other.phase == 0 for other in nearby.agents)

    def fly(self) -> None:
        joins_in = self.saw_flash and self.phase >= PERIOD / 2
        self.phase = 0 if joins_in else (self.phase + 1) % PERIOD
        if self.random.random() < 0.2:
            self.cell = self.cell.neighborhood.select_random_cell()


class Swarm(mesa.Model):
    def __init__(self, count: int, size: int, seed: int) -> None:
        super().__init__(seed=seed)
        self.grid = OrthogonalMooreGrid((size, size), random=self.random)
        for _ in range(count):
            Firefly(self)

    def step(self) -> None:
        self.agents.do("look")
        self.agents.shuffle_do("fly")
