"""Finds a way around walls, in whole numbers, so that ties break alike on every runtime."""

import heapq
from collections.abc import Callable, Iterator
from functools import cache

from tickreel.room.world.format import Cell

MOST_CELLS_SEARCHED = 2000
_STRAIGHT, _DIAGONAL = 5, 7
_STEPS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1))

IsBlocked = Callable[[int, int], bool]


def find_route(start: Cell, goal: Cell, is_blocked: IsBlocked) -> list[Cell]:
    """The tiles after `start`. If the search ends short of the goal, they lead near it."""
    is_blocked = cache(is_blocked)  # each tile is the neighbour of eight
    came_from: dict[Cell, Cell | None] = {start: None}
    costs, searched = {start: 0}, set[Cell]()
    nearest = _estimate(start, goal), 0, start
    frontier = [(nearest[0], nearest[0], start)]
    while frontier and nearest[0] and len(searched) < MOST_CELLS_SEARCHED:
        _, left, cell = heapq.heappop(frontier)
        if cell in searched:
            continue
        searched.add(cell)
        nearest = min(nearest, (left, costs[cell], cell))
        for ahead in neighbours(cell, is_blocked):
            cost = costs[cell] + _estimate(cell, ahead)
            if ahead not in costs or cost < costs[ahead]:
                costs[ahead], came_from[ahead] = cost, cell
                left = _estimate(ahead, goal)
                heapq.heappush(frontier, (cost + left, left, ahead))
    return traced_back(came_from, nearest[2])[1:]


def neighbours(cell: Cell, is_blocked: IsBlocked) -> Iterator[Cell]:
    """Those that one can step to without cutting a corner."""
    x, y = cell
    is_free = {(across, down): not is_blocked(x + across, y + down) for across, down in _STEPS}
    for across, down in _STEPS:
        if (
            is_free[across, down]
            and is_free.get((across, 0), True)
            and is_free.get((0, down), True)
        ):
            yield x + across, y + down


def traced_back(came_from: dict[Cell, Cell | None], end: Cell) -> list[Cell]:
    route = [end]
    while (before := came_from[route[-1]]) is not None:
        route.append(before)
    return route[::-1]


def _estimate(start: Cell, goal: Cell) -> int:
    across, down = abs(goal[0] - start[0]), abs(goal[1] - start[1])
    return _STRAIGHT * max(across, down) + (_DIAGONAL - _STRAIGHT) * min(across, down)
