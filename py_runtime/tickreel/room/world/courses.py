"""Whether a body has room where it starts, and at each stop of its path."""

import math
from collections.abc import Iterator

from tickreel.room.world.boxes import STEP, covered
from tickreel.room.world.format import WALL, Cell, Door, Gate
from tickreel.room.world.layout import World
from tickreel.room.world.plans import BodyPlan


def obstruction(world: World, place: str, plan: BodyPlan, at: Cell) -> str | None:
    """What is always in its way at the start or at a stop. Doors open, so they do not count."""
    for number, (x, y, highest) in enumerate(_stands(plan, at)):
        cells = [(a, b) for a in covered(x, plan.half[0]) for b in covered(y, plan.half[1])]
        for cell in cells:
            obstacle = world.obstacles.get((place, *cell))
            if obstacle and not (number and isinstance(world.objects[obstacle], Door | Gate)):
                return f"{obstacle!r} stands at {list(cell)}"
            if (floor := world.floor(place, *cell)) == WALL or floor > highest:
                return f"there is a {'wall' if floor == WALL else 'ledge'} at {list(cell)}"
    return None


def _stands(plan: BodyPlan, at: Cell) -> Iterator[tuple[float, float, float]]:
    x, y = plan.middle_at(at)
    if plan.course is None:
        yield x, y, math.inf
    for across, down, height in plan.course.stops if plan.course else ():
        yield x + across, y + down, height + STEP
