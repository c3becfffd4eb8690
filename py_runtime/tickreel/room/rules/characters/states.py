"""What a character decides: its chart, and the code of the states. It never sees the room."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from tickreel.chart import (
    Bindings,
    Chart,
    Event,
    Layer,
    Now,
    Reading,
    Section,
    Slot,
    State,
    Transition,
)
from tickreel.room.rules.presence import MAX_PRESENT
from tickreel.room.world.format import MAX_CHARACTERS, Combat

_CHASING_PACE = 1.4
_CONVERSATION_SECONDS = 3


class Deciding:
    """A state that requests all its transitions, and lets their conditions decide."""

    def update(self, now: Now) -> None:
        for name in now.transitions:
            now.request(name)


class Walking(Deciding):
    def update(self, now: Now) -> None:
        if not now.context["arrived"]:
            now.write("stride", **now.config)
        super().update(now)


class Alive:
    def update(self, now: Now) -> None:
        if hits := now.intents["hits"]:
            now.write("wound", hits=hits)


class WindingUp(Deciding):
    def update(self, now: Now) -> None:
        now.write("stride", pace=0)  # over whatever the movement layer wants
        seconds = now.config["seconds"]
        now.set_progress(now.seconds / seconds if now.seconds < seconds else 1)
        super().update(now)


class Acting(Deciding):
    """A state that does its deed once, on entering, and stands still."""

    def enter(self, now: Now) -> None:
        if deed := now.config.get("deed"):
            now.write("deed", kind=deed)

    def update(self, now: Now) -> None:
        now.write("stride", pace=0)
        super().update(now)


_LOGIC: dict[str, type] = {
    **dict.fromkeys(["rest", "converse", "down", "ready"], Deciding),
    **dict.fromkeys(["patrol", "pursue", "go home"], Walking),
    **dict.fromkeys(["attack", "recover", "defeated", "respawn"], Acting),
    "alive": Alive,
    "wind up": WindingUp,
}
_CONDITIONS: dict[str, Callable[[Reading], bool]] = {
    "arrived": lambda now: now.context["arrived"],
    "greeted": lambda now: now.intents["greetings"] > 0,
    "foe": lambda now: now.context["foe"] is not None,
    "no foe": lambda now: now.context["foe"] is None,
    "in reach": lambda now: now.context["in_reach"],
    "health": lambda now: now.context["health"] > 0,
    "no health": lambda now: now.context["health"] == 0,
}
_REDUCERS: dict[str, Callable[[list[Any]], object]] = {"greetings": len, "hits": list}
_DEFEAT = Transition("defeat", to="defeated", priority=1, when=["no health"])
_DOWN = Transition("fall", to="down", priority=3, when=["no health"])
_PURSUE = Transition("notice", to="pursue", priority=2, when=["foe"])
_GREET = Transition("greet", to="converse", priority=1, when=["greeted"])


@lru_cache(MAX_CHARACTERS)
def chart_of(pause: float | None, talks: bool, combat: Combat | None) -> tuple[Chart, Bindings]:
    """Only the states that such a character needs. `pause` is None if it does not patrol."""
    layers = [_movement(pause, talks, fights=combat is not None)]
    sections = {"stride": Section({"toward": None, "pace": 1})}
    context = {"x": Slot(), "y": Slot(), "arrived": Slot(False), "waypoint": Slot(0)}
    events = [Event("greeting", "greetings")] if talks else []
    if combat is not None:
        layers.append(_combat(combat))
        sections["wound"] = Section({"hits": []}, discrete=True)
        sections["deed"] = Section({"kind": None}, discrete=True)
        context |= {"health": Slot(combat.health), "foe": Slot(), "in_reach": Slot(False)}
        events.append(Event("hit", "hits", capacity=MAX_PRESENT, reliable=True))
    chart = Chart(
        "character",
        layers=layers,
        sections=sections,
        context=context,
        intents=[event.intent for event in events],
        events=events,
    )
    return chart, _bindings(layers, events)


def _movement(pause: float | None, talks: bool, *, fights: bool) -> Layer:
    alarms = [_DOWN, _PURSUE] if fights else []
    interruptions = [*alarms, *([_GREET] if talks else [])]
    arrive = Transition("arrive", to="rest", when=["arrived"])
    set_out = [] if pause is None else [Transition("set out", to="patrol", seconds=(pause, None))]
    states = [State("rest", [*interruptions, *set_out], writes=["stride"])]
    if pause is not None:
        states.append(_walking("patrol", [*interruptions, arrive], toward="waypoint"))
    if talks:
        part = Transition("part", to="rest", seconds=(_CONVERSATION_SECONDS, None))
        states.append(State("converse", [*interruptions, part]))
    if fights:
        give_up = Transition("give up", to="go home", when=["no foe"])
        states += [
            _walking("pursue", [_DOWN, give_up], toward="foe", pace=_CHASING_PACE),
            _walking("go home", [*alarms, arrive], toward="home"),
            State("down", [Transition("rise", to="rest", when=["health"])]),
        ]
    return Layer("movement", states)


def _combat(combat: Combat) -> Layer:
    strike = Transition("strike", to="attack", progress=(1, None))
    steady = Transition("steady", to="ready", seconds=(combat.recovery, None))
    alive = [
        State("ready", [_DEFEAT, Transition("engage", to="wind up", when=["in reach"])]),
        State("wind up", [_DEFEAT, strike], writes=["stride"], config={"seconds": combat.windup}),
        _acting("attack", [_DEFEAT, Transition("follow through", to="recover")], deed="strike"),
        _acting("recover", [_DEFEAT, steady]),
    ]
    states = [State("alive", states=alive, writes=["wound"])]
    if combat.respawn is None:
        return Layer("combat", [*states, _acting("defeated", [], deed="fall")])
    wake = Transition("wake", to="respawn", seconds=(combat.respawn, None))
    states += [
        _acting("defeated", [wake], deed="fall"),
        _acting("respawn", [Transition("stand", to="ready", when=["health"])], deed="revive"),
    ]
    return Layer("combat", states)


def _walking(name: str, transitions: list[Transition], **stride: object) -> State:
    return State(name, transitions, writes=["stride"], config=stride)


def _acting(name: str, transitions: list[Transition], **config: str) -> State:
    return State(name, transitions, writes=["stride", "deed"], config=config)


def _bindings(layers: list[Layer], events: list[Event]) -> Bindings:
    bindings = Bindings()
    states = [each for layer in layers for top in layer.states for each in (top, *top.states)]
    for state in states:
        bindings.state(state.name)(_LOGIC[state.name])
    for name in sorted({name for s in states for way in s.transitions for name in way.when}):
        bindings.condition(name)(_CONDITIONS[name])
    for event in events:
        bindings.intent(event.intent)(_REDUCERS[event.intent])
    return bindings
