"""The functions that tell the state of the keyboard and the mouse."""

from collections.abc import Collection
from typing import Any

import pygame

from tickreel.outside.pygame.answers import answer, as_tuples, corrected, records, tolerates
from tickreel.outside.pygame.devices import devices_of
from tickreel.outside.pygame.event_records import KEYS, scancode_of
from tickreel.outside.pygame.patches import replaces
from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import Surroundings

_KNOWN_KEYS = frozenset(KEYS.values()) - {0}
_BUTTONS = 1, 2, 3, 6, 7  # events number the wheel as 4 and 5
_SCANCODES = 512


class ScancodeWrapper(pygame.key.ScancodeWrapper):
    """The keys that are down. Unlike pygame's, it does not depend on this machine's layout."""

    _down: frozenset[int] = frozenset()
    _asked: set[int] = set()

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, int):
            return super().__getitem__(key)
        self._asked.add(key)
        return key in self._down


def _keys(app: Surroundings, source: str, expected: Collection[int], real: Function) -> Any:
    actual = real()  # also in replay, for its error without a display

    def deviation() -> list[int] | None:
        is_plausible = app.mode == "bot" or (
            sum(tuple.__iter__(actual)) == len(expected) and all(map(actual.__getitem__, expected))
        )
        if is_plausible:
            return None
        held = {key for key in _KNOWN_KEYS.union(expected) if actual[key]}
        return None if held == set(expected) else sorted(held)

    found = app.readings.state(source, deviation, None)
    down = frozenset(expected if found is None else found)
    if (made := app.kept.get((_keys, source))) is None or made._down != down:
        flags = [False] * _SCANCODES
        for key in down:
            flags[scancode_of(key)] = True
        app.kept[_keys, source] = made = ScancodeWrapper(flags)
        made._down = down
    made._asked = devices_of(app).asked_keys
    return made


@replaces("key.get_pressed")
def _keys_held(app: Surroundings, real: Function) -> Any:
    devices = devices_of(app)
    state = _keys(app, "keys", devices.keys, real)
    devices.keys = set(state._down)
    return state


@replaces("key.get_just_pressed", "key.get_just_released")
def _keys_changed(app: Surroundings, real: Function) -> Any:
    kind = pygame.KEYDOWN if real.__name__ == "get_just_pressed" else pygame.KEYUP
    return _keys(app, f"key.{real.__name__}", devices_of(app).just.get(kind, ()), real)


@replaces("key.get_mods")
def _mods(app: Surroundings, real: Function) -> int:
    devices, actual = devices_of(app), real()
    devices.mods = corrected(app, "modifiers", devices.mods, lambda: actual)
    return devices.mods


@replaces("key.set_mods")
def _set_mods(app: Surroundings, real: Function, mods: int) -> None:
    real(mods)
    devices_of(app).mods = mods


@replaces("mouse.get_pressed")
def _buttons_held(app: Surroundings, real: Function, *arguments: Any, **named: Any) -> Any:
    devices, actual = devices_of(app), real(*arguments, **named)
    asked = _BUTTONS[: len(actual)]
    expected = tuple(button in devices.buttons for button in asked)
    held = corrected(app, "mouse buttons", expected, lambda: actual)
    devices.buttons -= set(asked)
    devices.buttons |= {button for button, is_down in zip(asked, held, strict=False) if is_down}
    return held


@replaces("mouse.get_just_pressed", "mouse.get_just_released")
def _buttons_changed(app: Surroundings, real: Function) -> Any:
    is_press, actual = real.__name__ == "get_just_pressed", real()
    kind = pygame.MOUSEBUTTONDOWN if is_press else pygame.MOUSEBUTTONUP
    expected = tuple(button in devices_of(app).just.get(kind, ()) for button in _BUTTONS)
    return corrected(app, f"mouse.{real.__name__}", expected, lambda: actual)


@replaces("mouse.get_pos")
def _position(app: Surroundings, real: Function, *arguments: Any, **named: Any) -> Any:
    devices, actual = devices_of(app), real(*arguments, **named)
    if any(arguments) or any(named.values()):
        return as_tuples(answer(app, "mouse on the desktop", lambda: actual))
    devices.position = corrected(app, "mouse position", devices.position, lambda: actual)
    return devices.position


@replaces("mouse.set_pos")
def _set_position(app: Surroundings, real: Function, *place: Any) -> None:
    real(*place)
    x, y = place if len(place) == 2 else place[0]
    devices_of(app).position = int(x), int(y)


@replaces("mouse.get_rel")
def _moved(app: Surroundings, real: Function) -> Any:
    devices, actual = devices_of(app), real()
    expected, devices.moved = devices.moved, (0, 0)
    return corrected(app, "mouse motion", expected, lambda: actual)


@replaces("key.get_focused", "mouse.get_focused", "display.get_active")
def _has_focus(app: Surroundings, real: Function) -> bool:
    actual = real()
    source = f"{str(real.__module__).removeprefix('pygame.')}.{real.__name__}"
    return corrected(app, source, True, lambda: bool(actual))


records("mouse.get_visible", "mouse.set_visible", "mouse.get_relative_mode", "event.get_grab")
tolerates("mouse.set_relative_mode", "mouse.set_system_cursor", "mouse._set_cursor")
