"""Travelers that play by themselves. They know the world file and their view, as a player does."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from functools import cache, partial
from random import Random
from typing import Any

from tickreel.room.program import Room
from tickreel.room.rules.characters.routes import neighbours, traced_back
from tickreel.room.world.format import BodyObject, Cell, Chest, Door, Gate, Item, Prop, Sensor
from tickreel.room.world.layout import nearest_cell

Inputs = list[dict[str, Any]]
# A play yields the inputs of one tick at a time.
Play = Iterator[Inputs]

NAMES = ("Ada", "Ben", "Kit", "Noor", "Ines", "Taro", "Uma", "Zeno")
_MOST_CELLS_SEARCHED = 1500
_NEARBY = 14
_NEAR_ENOUGH = 0.08
_NEXT_TO = 1.4
_MOST_TRIES = 6


class Bot:
    """A traveler that is played by code. Each method yields its inputs, a tick at a time."""

    def __init__(self, room: Room, traveler: str, name: str) -> None:
        self.room = room
        self.traveler = traveler
        self._name = name
        self._seq = 0

    def join(self) -> Play:
        yield [{"kind": "join", "traveler": self.traveler, "name": self._name}]

    def leave(self) -> Play:
        yield [{"kind": "leave", "traveler": self.traveler}]

    def wait(self, ticks: int) -> Play:
        for _ in range(ticks):
            yield []

    def wait_until(self, condition: Callable[[dict[str, Any]], bool]) -> Play:
        while not condition(self.room.view(self.traveler)):
            yield []

    def act(self, kind: str, **fields: str) -> Play:
        self._seq += 1
        yield [{"kind": kind, "traveler": self.traveler, "seq": self._seq, **fields}]

    def use(self, target: str) -> Play:
        """Walks up to an object, turns to it, and interacts."""
        each = self.room.world.objects[target]
        if (yield from self._walk(lambda cell: math.dist(cell, nearest_cell(each, *cell)) == 1)):
            _, own_x, own_y = self.room.whereabouts(self.traveler)
            x, y = nearest_cell(each, round(own_x), round(own_y))
            yield [self._move(x - own_x, y - own_y), self._move(0, 0)]
            yield from self.act("interact", target=target)

    def approach(self, character: str) -> Play:
        """Follows a character until it is next to them, but not for ever."""
        for _ in range(_MOST_TRIES):
            _, x, y = self.room.whereabouts(self.traveler)
            seen = self.room.view(self.traveler)["characters"].get(character)
            if seen is None or math.dist((x, y), (seen["x"], seen["y"])) < _NEXT_TO:
                return
            there = round(seen["x"]), round(seen["y"])
            yield from self._walk(partial(_is_beside, there))

    def channel(self) -> Play:
        """Uses the ability once it is ready, and waits until it is over."""
        cost = self.room.world.file.ability.cost

        def is_ready(view: dict[str, Any]) -> bool:
            own = view["vitals"]
            return not own["health"] or (not own["cooldown"] and own["energy"] >= cost)

        yield from self.wait_until(is_ready)
        yield from self.act("ability")
        yield from self.wait_until(lambda view: view["vitals"]["channel"] is None)

    def head(self, across: float, down: float, ticks: int) -> Play:
        """Goes one way whatever is there, which is how one pushes or swims."""
        yield [self._move(across, down)]
        yield from self.wait(ticks - 1)
        yield [self._move(0, 0)]

    def walk_to(self, goal: Cell) -> Play:
        yield from self._walk(lambda cell: cell == goal)

    def _walk(self, is_goal: Callable[[Cell], bool]) -> Generator[Inputs, None, bool]:
        route = self._route(is_goal)
        arrived = route is not None
        for turn in _turns(route or []):
            if not (arrived := (yield from self._stride_to(turn))):
                break
        yield [self._move(0, 0)]
        return arrived

    def _stride_to(self, cell: Cell) -> Generator[Inputs, None, bool]:
        _, x, y = self.room.whereabouts(self.traveler)
        across, down = cell[0] - x, cell[1] - y
        length = left = math.hypot(across, down)
        inputs = [self._move(across, down)]
        while left > _NEAR_ENOUGH:
            yield inputs
            _, x, y = self.room.whereabouts(self.traveler)
            before, left = left, ((cell[0] - x) * across + (cell[1] - y) * down) / length
            if left > before - 0.01:
                return False  # something has closed the way
            inputs = []
        return True

    def _move(self, across: float, down: float) -> dict[str, Any]:
        length = math.hypot(across, down) or 1
        dx, dy = round(across / length, 2), round(down / length, 2)
        return {"kind": "move", "traveler": self.traveler, "dx": dx + 0.0, "dy": dy + 0.0}

    def _route(self, is_goal: Callable[[Cell], bool]) -> list[Cell] | None:
        place, x, y = self.room.whereabouts(self.traveler)
        start, height = (round(x), round(y)), self.room.height_of(self.traveler)
        came_from: dict[Cell, Cell | None] = {start: None}
        frontier = deque([start])
        is_blocked = cache(partial(self.room.is_blocked, place, height=height))
        while frontier and len(came_from) < _MOST_CELLS_SEARCHED:
            cell = frontier.popleft()
            if is_goal(cell):
                return traced_back(came_from, cell)
            for ahead in neighbours(cell, is_blocked):
                if ahead not in came_from:
                    came_from[ahead] = cell
                    frontier.append(ahead)
        return None


def wander(bot: Bot, random: Random) -> Play:
    """Goes from one nearby object to the next, and tries what can be done there."""
    world = bot.room.world
    yield from bot.wait(random.randrange(30))
    yield from bot.join()
    while True:
        yield from bot.wait(random.randrange(5, 45))
        place, x, y = bot.room.whereabouts(bot.traveler)
        view = bot.room.view(bot.traveler)
        shown = view["objects"]
        company = [name for name, seen in view["characters"].items() if seen["health"] != 0]
        nearby = [
            name
            for name in world.objects_in[place]
            if math.dist(world.objects[name].at, (x, y)) < _NEARBY
            and _is_inviting(world.objects[name], shown.get(name, {}))
        ]
        if not view["vitals"]["health"] or (random.random() < 0.02 and place != world.entry):
            yield from bot.act("return")
        elif company and random.random() < 0.4:
            yield from _meet(bot, random.choice(company))
        elif nearby and random.random() < 0.8:
            yield from _visit(bot, random.choice(nearby), random)
        else:
            yield from bot.walk_to(
                (round(x) + random.randint(-6, 6), round(y) + random.randint(-6, 6))
            )


def bots_in(room: Room, count: int, seed: int) -> list[Play]:
    plays = []
    ids = (f"bot-{number}" for number in itertools.count(1))
    free_ids = (each for each in ids if not room.world.has(each))
    for number in range(count):
        laps, seat = divmod(number, len(NAMES))
        name = NAMES[seat] + (f" {laps + 1}" if laps else "")
        bot = Bot(room, next(free_ids), name)
        plays.append(wander(bot, Random(f"{seed}:{number}")))
    return plays


def next_inputs(plays: list[Play]) -> Inputs:
    return [intent for play in plays for intent in next(play, [])]


def _is_beside(one: Cell, other: Cell) -> bool:
    return math.dist(one, other) <= 1


def _is_inviting(each: object, shown: Mapping[str, Any]) -> bool:
    if isinstance(each, Prop):
        return (
            each.behavior is not None and each.behavior.__struct_config__.tag != "sensor-response"
        )
    return not (
        isinstance(each, Gate | BodyObject)
        or shown.get("taken")
        or (isinstance(each, Door) and shown.get("open"))
    )


def _visit(bot: Bot, name: str, random: Random) -> Play:
    each = bot.room.world.objects[name]
    if isinstance(each, Sensor):
        yield from bot.walk_to(each.at)
        yield from bot.wait(random.randrange(30, 120))
        return
    yield from bot.use(name)
    view = bot.room.view(bot.traveler)
    satchel, holds = view["satchel"], view["chests"].get(name)
    if isinstance(each, Item) and name in satchel:
        yield from bot.act("equip", item=name)
    elif isinstance(each, Chest) and holds and random.random() < 0.6:
        yield from bot.act("withdraw", chest=name, item=random.choice(holds))
    elif isinstance(each, Chest) and holds is not None and satchel:
        yield from bot.act("deposit", chest=name, item=random.choice(satchel))


def _meet(bot: Bot, name: str) -> Play:
    yield from bot.approach(name)
    if bot.room.world.characters[name].combat is None:
        yield from bot.act("interact", target=name)
    else:
        yield from bot.channel()


def _turns(route: list[Cell]) -> list[Cell]:
    """Both ends, and the cells where the direction changes."""
    kept = route[:1]
    for before, cell, after in zip(route, route[1:], route[2:], strict=False):
        if (cell[0] - before[0], cell[1] - before[1]) != (after[0] - cell[0], after[1] - cell[1]):
            kept.append(cell)
    return kept + route[1:][-1:]
