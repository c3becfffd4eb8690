"""Joysticks and controllers. A bot has none, and a replay has stand-ins for the recorded ones."""

import functools
from typing import Any

import pygame

from tickreel.outside.on_import import when_imported
from tickreel.outside.pygame.answers import answer, as_tuples, corrected
from tickreel.outside.pygame.devices import devices_of
from tickreel.outside.pygame.patches import rename, replaces
from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import Surroundings, current

_BUTTONS_ARE_BOOLS = getattr(pygame, "IS_CE", False)
_AT_REST: dict[str, Any] = {"get_axis": 0.0, "get_button": False, "get_hat": (0, 0)}
_FIXED = {
    **dict.fromkeys(("get_instance_id", "get_numaxes", "get_numballs"), 0),
    **dict.fromkeys(("get_numbuttons", "get_numhats"), 0),
    **{"get_name": "", "get_guid": "", "get_power_level": "unknown", "get_init": True},
}
# Each method, with what a replay gives if the reel has no answer.
_OF_JOYSTICKS = {
    **_AT_REST,
    **_FIXED,
    **dict.fromkeys(("init", "quit", "stop_rumble")),
    **{"get_ball": (0, 0), "rumble": False, "set_led": False},
}
_OF_CONTROLLERS = {
    **dict.fromkeys(("init", "quit", "stop_rumble")),
    **dict.fromkeys(("get_button", "rumble", "set_led"), False),
    **{"get_axis": 0, "attached": True, "get_init": True, "get_mapping": {}, "set_mapping": 0},
}


def describe() -> dict[str, Any]:
    count = pygame.joystick.get_count()
    found: dict[str, Any] = {"joystick.get_count": [count]}
    for index in range(count):
        joystick = pygame.joystick.Joystick(index)
        found[f"joystick {index}"] = [None]
        found |= {f"joystick {index} {name}": [getattr(joystick, name)()] for name in _FIXED}
    return found


@replaces("joystick.get_count", "_sdl2.controller.get_count")
def _count(app: Surroundings, real: Function) -> Any:
    actual = real()
    return answer(app, "joystick.get_count", lambda: actual if app.mode == "play" else 0)


def _open(app: Surroundings, source: str, real: Function) -> None:
    def attempt() -> None:
        if app.mode != "play":
            raise pygame.error("Invalid joystick device number")
        real()

    answer(app, source, attempt)


@replaces("joystick.Joystick")
def _open_joystick(app: Surroundings, real: Function, index: int) -> Any:
    made: list[Any] = []
    _open(app, f"joystick {index}", lambda: made.append(real(index)))
    return made[0] if made else app.kept.setdefault((Joystick, index), Joystick(index))


def _read_joystick(
    name: str, app: Surroundings, real: Function, joystick: Any, *arguments: Any, **named: Any
) -> Any:
    index, state = joystick.get_id(), devices_of(app).joysticks
    source = f"joystick {index} {name}"
    if name not in _AT_REST:
        return as_tuples(answer(app, source, lambda: real(joystick, *arguments, **named)))

    def look() -> Any:
        try:
            return real(joystick, *arguments)
        except pygame.error as error:
            return str(error)

    part = index, name, arguments[0]
    found = corrected(app, f"{source} {arguments[0]}", state.get(part, _AT_REST[name]), look)
    if isinstance(found, str):
        raise pygame.error(found)
    state[part] = found
    return int(found) if name == "get_button" and not _BUTTONS_ARE_BOOLS else found


def _read_controller(
    name: str, app: Surroundings, real: Function, controller: Any, *arguments: Any, **named: Any
) -> Any:
    which = f" {arguments[0]}" if name in _AT_REST else ""
    return answer(app, f"controller {name}{which}", lambda: real(controller, *arguments, **named))


class Joystick:
    """One that was attached during the recording."""

    def __init__(self, index: int) -> None:
        self._index = index

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return pygame.joystick.JoystickType

    def get_id(self) -> int:
        return self._index


class Controller:
    """One that was attached during the recording."""

    def __init__(self, index: int) -> None:
        self.id = index

    @classmethod
    def from_joystick(cls, joystick: Any) -> "Controller":
        return cls(joystick.get_id())

    def as_joystick(self) -> Joystick:
        return Joystick(self.id)


def _stand_in_method(read: Function, unrecorded: Any) -> Function:
    def method(*arguments: Any, **named: Any) -> Any:
        app = current()
        return (
            unrecorded
            if app is None
            else read(app, lambda *_, **__: unrecorded, *arguments, **named)
        )

    return method


def _cover(path: str, stand_in: type, methods: dict[str, Any], reader: Function) -> None:
    for name, unrecorded in methods.items():
        read = replaces(f"{path}.{name}")(functools.partial(reader, name))
        method = _stand_in_method(read, unrecorded)
        setattr(stand_in, name, property(method) if name == "name" else method)


@replaces("_sdl2.controller.is_controller", "_sdl2.controller.name_forindex")
def _about_controller(app: Surroundings, real: Function, index: int) -> Any:
    return answer(app, f"controller.{real.__name__}", lambda: real(index))


def use_stand_in_controllers() -> None:
    when_imported("pygame._sdl2.controller", lambda it: rename({id(it.Controller): Controller}))


_cover("joystick.JoystickType", Joystick, _OF_JOYSTICKS, _read_joystick)
_cover("_sdl2.controller.Controller", Controller, {**_OF_CONTROLLERS, "name": ""}, _read_controller)
