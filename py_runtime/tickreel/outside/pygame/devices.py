"""The state of the keyboard, the mouse and the joysticks, as it follows from the inputs."""

from typing import Any

import pygame

from tickreel.outside.surroundings import Surroundings


class Devices:
    """What is held, and where. `just` has the keys and buttons of the last pump, by event type."""

    def __init__(self) -> None:
        self.keys: set[int] = set()
        self.asked_keys: set[int] = set()
        self.mods = 0
        self.buttons: set[int] = set()
        self.position = self.moved = (0, 0)
        self.just: dict[int, set[int]] = {}
        self.joysticks: dict[tuple[Any, str, Any], Any] = {}

    def follow(self, kind: int, given: dict[str, Any]) -> None:
        if kind in (pygame.KEYDOWN, pygame.KEYUP) and "key" in given:
            self.mods = given["mod"]
            self._press(self.keys, given["key"], kind, is_down=kind == pygame.KEYDOWN)
        elif kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self.position = given["pos"]
            self._press(self.buttons, given["button"], kind, is_down=kind == pygame.MOUSEBUTTONDOWN)
        elif kind == pygame.MOUSEMOTION:
            self.position, (x, y) = given["pos"], given["rel"]
            self.moved = self.moved[0] + x, self.moved[1] + y
        elif kind in (pygame.JOYBUTTONDOWN, pygame.JOYBUTTONUP):
            part = given.get("joy"), "get_button", given.get("button")
            self.joysticks[part] = kind == pygame.JOYBUTTONDOWN
        elif kind in (pygame.JOYAXISMOTION, pygame.JOYHATMOTION):
            name = "axis" if kind == pygame.JOYAXISMOTION else "hat"
            self.joysticks[given.get("joy"), f"get_{name}", given.get(name)] = given.get("value")

    def _press(self, held: set[int], which: int, kind: int, *, is_down: bool) -> None:
        if is_down != (which in held):  # a key that repeats is not pressed anew
            self.just.setdefault(kind, set()).add(which)
        (held.add if is_down else held.discard)(which)


def devices_of(app: Surroundings) -> Devices:
    devices: Devices = app.kept[Devices]
    return devices
