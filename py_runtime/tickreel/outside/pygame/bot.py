"""A player who presses keys and clicks at random. The seed decides all that it does."""

import contextlib
import random
import re
import sys
from pathlib import Path
from types import FunctionType
from typing import Any

import pygame

from tickreel.outside.files import unwatched
from tickreel.outside.pygame import display
from tickreel.outside.pygame.devices import devices_of
from tickreel.outside.pygame.event_records import (
    INPUT_TYPES,
    KEYS,
    Record,
    event_of,
    key_name,
    text_implied_by,
)
from tickreel.outside.pygame.schedule import schedule_of
from tickreel.outside.surroundings import Surroundings

_STEP = 1 / 60
_LONGEST_WAIT = 600  # in steps
_ARROWS = [KEYS[name] for name in ("left", "right", "up", "down")]
_COMMON = [*_ARROWS, *map(ord, " \rwasd")]
_ENDS_GAMES = {KEYS[name] for name in ("escape", "q", "f4", "unknown")}
_ANY = sorted(key for key in set(KEYS.values()) - _ENDS_GAMES if key < 128)
_KEY_IN_SOURCE = re.compile(r"\b(?:K_|keys\.|keyboard\.)(\w+)")
_USES_MOUSE = re.compile(r"MOUSEBUTTON|MOUSEMOTION|mouse\.get_|on_mouse_")
_MODIFIERS = {
    KEYS[name.lower()]: getattr(pygame, f"KMOD_{name}")
    for name in ("LSHIFT", "RSHIFT", "LCTRL", "RCTRL", "LALT", "RALT")
}
_DEVICE_NEWS = {pygame.JOYDEVICEADDED, pygame.CONTROLLERDEVICEADDED}


class Bot:
    """It acts about once a frame, and holds each key or button for some of its steps."""

    def __init__(self, app: Surroundings) -> None:
        self._app = app
        self._random = random.Random(f"pygame {app.seed:x}")
        self._keys: dict[int, int] = {}
        self._buttons: dict[int, int] = {}
        self._position = [0, 0]
        self._next_step = 0
        self._named_keys: set[int] = set()
        self._uses_mouse = False
        self._modules: set[str] = set()

    def events(self, from_sdl: list[Any], wait: int | None) -> list[Any]:
        """`wait` is the most milliseconds to wait for one, or 0 for no limit."""
        app, schedule = self._app, schedule_of(self._app)
        real = INPUT_TYPES | _DEVICE_NEWS | schedule.real_types
        events = [each for each in from_sdl if each.type not in real]
        app.skips_wait(0.0001)  # or a game that only polls would stop the time
        end = app.waited + (0 if wait is None else wait * 1000 or _LONGEST_WAIT * _STEP * 1e6)
        while True:
            events += schedule.take_due()
            if app.waited >= self._next_step:
                self._next_step = app.waited + 10_000
                for record in self._step():
                    both = record, text_implied_by(record)
                    events += [event_of(each, ()) for each in both if each is not None]
            if events or app.waited >= end:
                return events
            app.skips_wait(min(_STEP, (end - app.waited) / 1e6))

    def _step(self) -> list[Record]:
        chance, done = self._random.random, []
        for key in _count_down(self._keys):
            done.append(self._key("KEYUP", key))
        for button in _count_down(self._buttons):
            done.append({"event": "MOUSEBUTTONUP", "button": button, "pos": self._position})
        if len(self._modules) != len(sys.modules):
            self._read_new_modules()
        if chance() < 0.1 and len(self._keys) < 3 and (key := self._any_key()) not in self._keys:
            self._keys[key] = self._random.choice([2, 4, 8, 15, 30, 60])
            done.append(self._key("KEYDOWN", key))
        if chance() < (0.08 if self._uses_mouse else 0.005):
            done.append(self._move())
            if not self._buttons and chance() < 0.7:
                button = self._random.choice([1, 1, 1, 1, 1, 3])
                self._buttons[button] = self._random.choice([2, 2, 4, 20])
                done.append({"event": "MOUSEBUTTONDOWN", "button": button, "pos": self._position})
        return done

    def _any_key(self) -> int:
        own = sorted((self._named_keys | devices_of(self._app).asked_keys) - _ENDS_GAMES)
        [keys] = self._random.choices([own or _COMMON, _COMMON, _ANY], [85, 10, 5])
        return int(self._random.choice(keys))

    def _key(self, name: str, key: int) -> Record:
        mod = sum(_MODIFIERS.get(each, 0) for each in self._keys)
        return {"event": name, "key": key_name(key), "mod": mod}

    def _move(self) -> Record:
        sizes = display.screen_of(self._app).sizes() or [[640, 480]]
        before, self._position = self._position, [self._random.randrange(n or 1) for n in sizes[0]]
        return {
            "event": "MOUSEMOTION",
            "pos": self._position,
            "rel": [now - then for now, then in zip(self._position, before, strict=True)],
            "buttons": [int(button in self._buttons) for button in (1, 2, 3)],
        }

    def _read_new_modules(self) -> None:
        """Finds the keys that the game's source names."""
        modules = dict(sys.modules)
        # Pygame Zero overwrites the main module's `__file__`.
        functions = (
            each for each in vars(modules["__main__"]).values() if type(each) is FunctionType
        )
        files = {each.__code__.co_filename for each in functions}
        for name in modules.keys() - self._modules:
            with contextlib.suppress(AttributeError):  # this way, a lazy module stays unloaded
                files.add(object.__getattribute__(modules[name], "__dict__").get("__file__"))
        self._modules = set(modules)
        for file in files:
            if isinstance(file, str) and file.endswith(".py") and self._app.is_own_file(file):
                with contextlib.suppress(OSError), unwatched(self._app):
                    source = Path(file).read_text(errors="replace")
                    names = {name.lower() for name in _KEY_IN_SOURCE.findall(source)}
                    self._named_keys |= {KEYS[name] for name in names & KEYS.keys()}
                    self._uses_mouse |= bool(_USES_MOUSE.search(source))


def _count_down(held: dict[int, int]) -> list[int]:
    """Gives those that are let go."""
    for each in held:
        held[each] -= 1
    ended = [each for each, steps in held.items() if not steps]
    for each in ended:
        del held[each]
    return ended
