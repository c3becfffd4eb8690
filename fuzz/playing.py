"""Plays a room with travelers who do anything, and checks that a restored room goes on alike."""

import copy
from random import Random
from typing import Any

import msgspec

from tickreel.errors import UsageError
from tickreel.film.feed import Feed
from tickreel.programs.classes import describe
from tickreel.room import Room
from tickreel.sim.engine import Engine
from tickreel.sim.jobs import Result, encode_payload
from tickreel.sim.values import decode, encode

TRAVELERS = ("ada", "ben", "kit")
_ACTIONS = ["interact"] * 8 + ["equip", "stow", "deposit", "withdraw", "return", "ability", "jump"]
_ACTIONS += ["jump", "sit"]


def engine_of(program: type[Room], config: dict[str, Any]) -> Engine:
    return Engine(describe(program), config=encode(config), seed=1, rate=30)


def action(chance: Random, seq: int, targets: list[str], items: list[str]) -> dict[str, Any]:
    kind = chance.choice(_ACTIONS)
    intent: dict[str, Any] = {"kind": kind, "seq": seq}
    if kind == "interact":
        intent["target"] = chance.choice(targets)
    if kind in ("deposit", "withdraw"):
        intent["chest"] = chance.choice(targets)
    if kind in ("deposit", "withdraw", "equip"):
        intent["item"] = chance.choice(items or targets)
    return intent


def move(chance: Random) -> dict[str, Any]:
    shares = [-1, 0, 0, 1, 0.3]
    return {"kind": "move", "dx": chance.choice(shares), "dy": chance.choice(shares)}


def play(program: type[Room], config: dict[str, Any], chance: Random, ticks: int) -> Engine:
    engine = engine_of(program, config)
    engine.step([{"kind": "join", "traveler": each} for each in TRAVELERS], (), None)
    _scatter(engine, chance)
    twin = None
    for tick in range(ticks):
        if tick == ticks // 2:
            twin = engine_of(program, config)
            twin.restore(engine.checkpoint())
        inputs, results = _inputs(engine, chance), _results(engine, chance)
        dt = chance.choice([None, 0.1, 0.1, 0.1, 0, 3])
        for each in filter(None, (engine, twin)):
            each.step(copy.deepcopy(inputs), results, dt)
        if twin is not None:
            assert twin.digest(True) == engine.digest(True), "a restored room goes another way"
    assert twin is not None and twin.state() == engine.state(), "a restored room ends otherwise"
    _look(engine)
    return engine


def play_edited(
    engine: Engine, program: type[Room], config: dict[str, Any], chance: Random
) -> None:
    """Goes on in another revision of the world, unless that is refused."""
    edited = engine_of(program, config)
    try:
        edited.restore(engine.checkpoint())
    except UsageError:
        return
    edited.pending.clear()
    for _ in range(5):
        edited.step(_inputs(edited, chance), (), 0.1)
    _look(edited)


def _scatter(engine: Engine, chance: Random) -> None:
    """Puts travelers beside things, which a short random walk would never reach."""
    room, state = engine.sim, decode(engine.state())
    things = [*room.world.file.objects.values(), *room.world.file.characters.values()]
    for traveler in sorted(room.present) if things else ():
        thing = chance.choice(things)
        place = thing.place or room.world.entry
        x, y = thing.at[0] + chance.randint(-1, 1), thing.at[1] + chance.randint(-1, 1)
        if not room.is_blocked(place, x, y):
            state["poses"][traveler] |= {"place": place, "x": float(x), "y": float(y)}
    room.restore(state)
    engine.forget_state()


def _inputs(engine: Engine, chance: Random) -> list[dict[str, Any]]:
    room, inputs = engine.sim, []
    for traveler in TRAVELERS:
        roll = chance.random()
        if traveler not in room.present or roll < 0.02:
            intent = {"kind": "leave" if traveler in room.present else "join"}
        elif roll < 0.25:
            intent = move(chance)
        elif roll < 0.7:
            targets = _nearest(room, traveler)
            intent = action(chance, engine.number + 1, targets, sorted(room.world.items))
        else:
            continue
        inputs.append({**intent, "traveler": traveler})
    return inputs


def _nearest(room: Room, traveler: str) -> list[str]:
    _, x, y = room.whereabouts(traveler)
    things: dict[str, Any] = {**room.world.file.objects, **room.world.file.characters}
    distances = {id: abs(each.at[0] - x) + abs(each.at[1] - y) for id, each in things.items()}
    return sorted(distances, key=distances.__getitem__)[:2] or ["nothing"]


def _results(engine: Engine, chance: Random) -> list[Result]:
    results = []
    for request in engine.pending.values():
        value = chance.choice([decode(request.payload), "yes", 3, None])
        try:
            encode_payload(engine.jobs[request.job], "result", value)
            results.append(Result(request.id, request.job, "ok", value))
        except ValueError:
            results.append(Result(request.id, request.job, "failed", error="no"))
    return [each for each in results if chance.random() < 0.5]


def _look(engine: Engine) -> None:
    room = engine.sim
    msgspec.json.encode(Feed().film_tick(room, engine.number))
    for traveler in room.present:
        msgspec.json.encode([room.view(traveler), room.hud(traveler)])
    for name in [*room.present, *room.world.file.objects, *room.world.file.characters]:
        room.inspect(name)
