"""Records the town. Routes come from `pathfinding`, which the browser does not have."""

import random
from pathlib import Path

from pathfinding.core.grid import Grid
from pathfinding.finder.a_star import AStarFinder

from tickreel.errors import UsageError
from tickreel.live import run
from tickreel.live.pacing import PacedScheduler
from tickreel.reel.records import Detail
from tickreel.samples.courier.program import FEE, Courier, RouteRequest
from tickreel.samples.courier.town import ADDRESSES, TOWN, Cell, is_street

TICKS, COURIERS, MAX_COURIERS = 1800, 4, 64
_BRIDGE_CYCLE, _BRIDGE_CLOSES, _BRIDGE_OPENS = 1800, 640, 1320


class CourierWithDetourPay(Courier):
    """A variant that pays more while the bridge is closed, so its reels diverge from `Courier`."""

    def fee(self) -> int:
        return FEE if self.bridge_open else FEE + 2


def find_route(request: RouteRequest) -> list[Cell]:
    streets = [
        [is_street((x, y), request["bridge_open"]) for x in range(len(row))]
        for y, row in enumerate(TOWN)
    ]
    grid = Grid(matrix=streets)
    start, goal = grid.node(*request["start"]), grid.node(*request["goal"])
    path, _ = AStarFinder().find_path(start, goal, grid)
    return [(node.x, node.y) for node in path[1:]]


def record(
    path: Path,
    *,
    ticks: int | None = None,
    bots: int | None = None,
    seed: int = 0,
    program: type[Courier] = Courier,
    detail: Detail = "digests",
) -> None:
    couriers = COURIERS if bots is None else bots
    if not 1 <= couriers <= MAX_COURIERS:
        raise UsageError(f"The town has room for 1 to {MAX_COURIERS} couriers.")
    customers = random.Random(seed)
    scheduler = PacedScheduler()
    with run.record(
        program,
        path,
        config={"couriers": couriers},
        seed=seed,
        executors={"route": find_route},
        detail=detail,
        scheduler=scheduler,
    ) as town:
        for number in range(1, (TICKS if ticks is None else ticks) + 1):
            inputs: list[dict[str, str]] = []
            is_opening_rush = number % 12 == 1 and town.sim.orders < couriers
            if is_opening_rush or customers.random() < couriers / 330:
                inputs.append({"order": customers.choice(list(ADDRESSES))})
            if number % _BRIDGE_CYCLE == _BRIDGE_CLOSES:
                inputs.append({"bridge": "closed"})
            elif number % _BRIDGE_CYCLE == _BRIDGE_OPENS:
                inputs.append({"bridge": "open"})
            town.step(inputs)
            if number % _BRIDGE_CYCLE == _BRIDGE_CLOSES - 60:
                town.note("radio", "Roadworks are about to close Mill Bridge. Use the north one.")
            scheduler.tick()
