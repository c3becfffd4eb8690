"""Finds a way over tiles, around those that are blocked."""

from collections.abc import Callable
from functools import cache
from heapq import heappop, heappush

from tickreel.room.world.format import Cell

_MOST_CELLS_SEARCHED = 2000
_STRAIGHT, _DIAGONAL = 5, 7

IsBlocked = Callable[[int, int], bool]


def find_route(start: Cell, goal: Cell, is_blocked: IsBlocked) -> list[Cell]:
    """The tiles after `start`. If the search ends short of the goal, they lead near it.

    Costs are whole numbers, so that ties break alike on every runtime.
    """
    is_blocked = cache(is_blocked)  # each tile is the neighbour of eight
    came_from: dict[Cell, Cell | None] = {start: None}
    costs, searched = {start: 0}, set[Cell]()
    nearest = _estimate(start, goal), 0, start
    frontier = [(nearest[0], nearest[0], start)]
    while frontier and len(searched) < _MOST_CELLS_SEARCHED:
        _, left, cell = heappop(frontier)
        if cell in searched:
            continue
        searched.add(cell)
        (x, y), so_far = cell, costs[cell]
        nearest = min(nearest, (left, so_far, cell))
        if not left:
            break
        for ahead in neighbours(cell, is_blocked):
            cost = so_far + (_STRAIGHT if ahead[0] == x or ahead[1] == y else _DIAGONAL)
            if ahead not in costs or cost < costs[ahead]:
                costs[ahead], came_from[ahead] = cost, cell
                left = _estimate(ahead, goal)
                heappush(frontier, (cost + left, left, ahead))
    return traced_back(came_from, nearest[2])[1:]


def neighbours(cell: Cell, is_blocked: IsBlocked) -> list[Cell]:
    """Those that one can step to without cutting a corner, the straight ones first."""
    x, y = cell
    free, columns, rows = [], [], []
    for column in (x + 1, x - 1):
        if not is_blocked(column, y):
            columns.append(column)
            free.append((column, y))
    for row in (y + 1, y - 1):
        if not is_blocked(x, row):
            rows.append(row)
            free.append((x, row))
    for column in columns:
        for row in rows:
            if not is_blocked(column, row):
                free.append((column, row))
    return free


def traced_back(came_from: dict[Cell, Cell | None], end: Cell) -> list[Cell]:
    route = [end]
    while (before := came_from[route[-1]]) is not None:
        route.append(before)
    return route[::-1]


def _estimate(start: Cell, goal: Cell) -> int:
    across, down = abs(goal[0] - start[0]), abs(goal[1] - start[1])
    if across < down:
        across, down = down, across
    return _STRAIGHT * across + (_DIAGONAL - _STRAIGHT) * down
