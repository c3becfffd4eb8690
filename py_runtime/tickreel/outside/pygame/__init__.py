"""What a game reads from pygame, and its frames. Nothing here imports pygame before the game."""

import functools
import os
import random
from types import ModuleType
from typing import Any

from tickreel.outside.on_import import when_imported
from tickreel.outside.surroundings import Surroundings, current


def install(app: Surroundings) -> None:
    if app.mode != "play":
        os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    when_imported("pygame", _wrap)


@functools.cache
def _wrap(module: ModuleType) -> None:  # noqa: C901
    from xxhash import xxh3_64_digest

    pygame: Any = module
    get, real_clock = pygame.event.get, pygame.time.Clock
    held: set[int | None] = set()

    def presenting(real: Any) -> Any:
        def present(*arguments: Any) -> None:
            real(*arguments)
            if (app := current()) is not None:
                pixels = pygame.image.tobytes(pygame.display.get_surface(), "RGB")
                app.end_tick("frame", screen=xxh3_64_digest(pixels)[:4])

        return present

    def events(*arguments: Any, **named: Any) -> Any:
        real = get(*arguments, **named)
        if (app := current()) is None:
            return real

        def take() -> list[dict[str, Any]]:
            if app.mode == "bot":
                bot = app.kept.setdefault(_wrap, random.Random(app.seed))
                key = bot.choice([pygame.K_LEFT, pygame.K_RIGHT, pygame.K_SPACE])
                kind = pygame.KEYUP if key in held else pygame.KEYDOWN
                real[:] = [pygame.event.Event(kind, key=key)] * (bot.random() < 0.1)
            names = {pygame.KEYDOWN: "KEYDOWN", pygame.KEYUP: "KEYUP"}
            return [
                {"event": names[each.type], "key": pygame.key.name(each.key)}
                if each.type in names
                else {"event": "QUIT"}
                for each in real
                if each.type in names or each.type == pygame.QUIT
            ]

        made = []
        for each in app.readings.inputs("event", take):
            keys = {"key": pygame.key.key_code(each["key"])} if "key" in each else {}
            (held.add if each["event"] == "KEYDOWN" else held.discard)(keys.get("key"))
            made.append(pygame.event.Event(getattr(pygame, each["event"]), keys))
        return made

    class Pressed:
        def __getitem__(self, key: int) -> bool:
            return key in held

    class Clock:
        def __init__(self) -> None:
            self._real, self._total, self._took = real_clock(), 0, 0

        def tick(self, rate: float = 0) -> int:
            if (app := current()) is None:
                return int(self._real.tick(rate))
            is_skipped = app.skips_wait(1 / (rate or 60))
            took = int(1000 / (rate or 60)) if is_skipped else self._real.tick(rate)
            self._took = app.readings.state("Clock", lambda: took, 16)
            return self._took

        def get_fps(self) -> float:
            return 1000 / (self._took or 1000)

    pygame.display.flip = presenting(pygame.display.flip)
    pygame.display.update = presenting(pygame.display.update)
    pygame.event.get, pygame.key.get_pressed = events, Pressed
    pygame.time.Clock = pygame.Clock = Clock
