"""Puts the wrappers in place, and keeps a bot or a replay away from the screen and the speakers."""

import contextlib
import functools
import os
from importlib import import_module
from typing import Any

import pygame

from tickreel.outside.pygame import answers, display, events, joysticks, mixer, patches
from tickreel.outside.readings import BEFORE_CAPTURE
from tickreel.outside.surroundings import Surroundings, on_any_thread

_OTHER_WRAPPERS = "assets", "clipboard", "controls", "timing", "windows"
_HEADLESS = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "SDL_NO_SIGNAL_HANDLERS": "1"}


def start(app: Surroundings, *, is_in_use: bool) -> None:
    """If pygame `is_in_use`, the game may have a window, a mixer and joysticks already."""
    with app.paused():
        for name in _OTHER_WRAPPERS:
            import_module(f"{__package__}.{name}")
        patches.apply(is_in_use=is_in_use)
        if app.mode != "play":
            _go_headless()
        if app.mode == "replay":
            joysticks.use_stand_in_controllers()
        events.start(app)
        display.start(app)
        mixer.start(app)
        if is_in_use:
            nothing: dict[str, Any] = {}
            app.readings.state(BEFORE_CAPTURE, _machine, nothing)


def _machine() -> dict[str, Any]:
    """What the game may have asked before it began to capture, as `answers.answer` stores it."""
    found: dict[str, Any] = {}
    for describe in (display.describe, mixer.describe, joysticks.describe):
        with contextlib.suppress(pygame.error, NotImplementedError):
            found |= describe()
    return {source: answers.plain(value) for source, value in found.items()}


@functools.cache
def _go_headless() -> None:
    """Only SDL sees these variables. `os.environ` holds what it did, and what the game sets."""

    def sparing(real: Any) -> Any:
        def change(name: Any, *value: Any) -> None:
            if on_any_thread() is None or os.fsdecode(name) not in _HEADLESS:
                real(name, *value)

        return change

    for name, value in _HEADLESS.items():
        os.putenv(name, value)
    os.putenv, os.unsetenv = sparing(os.putenv), sparing(os.unsetenv)
