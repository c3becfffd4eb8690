"""`pygame.time`: clocks, waits and timers."""

from typing import Any

import pygame

from tickreel.outside.pygame.display import screen_of
from tickreel.outside.pygame.events import queue_of
from tickreel.outside.pygame.patches import replaces
from tickreel.outside.pygame.schedule import schedule_of
from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import Surroundings

_USUAL_FRAME = 16


class _BotsClock:
    """Every Clock of a game under a bot."""

    def __init__(self, app: Surroundings) -> None:
        self._app, self._last = app, app.waited
        self.took = 0

    def tick(self, rate: float) -> int:
        app = self._app
        if rate > 0:
            screen_of(app).is_paced = True
            app.skips_wait(max(int(1000 / rate), 1) / 1000 - (app.waited - self._last) / 1e6)
        took, self._last = round((app.waited - self._last) / 1000), app.waited
        self.took = took or self.took or _USUAL_FRAME  # games divide by it
        return self.took


def _bots_clock(app: Surroundings) -> _BotsClock:
    if _BotsClock not in app.kept:
        app.kept[_BotsClock] = _BotsClock(app)
    clock: _BotsClock = app.kept[_BotsClock]
    return clock


@replaces("time.Clock.tick", "time.Clock.tick_busy_loop")
def _tick(app: Surroundings, real: Function, clock: object, framerate: float = 0) -> int:
    is_hurried = framerate > 0 if app.mode != "play" else None  # raises for what is no number

    def look() -> int:
        if is_hurried is None:
            return int(real(clock, framerate))
        return _bots_clock(app).tick(framerate)

    return app.readings.state("Clock", look, _USUAL_FRAME)


@replaces("time.Clock.get_time", "time.Clock.get_rawtime", "time.Clock.get_fps")
def _measure(app: Surroundings, real: Function, clock: object) -> Any:
    name = real.__name__

    def look() -> Any:
        if app.mode == "play":
            return real(clock)
        took = _bots_clock(app).took
        return {"get_time": took, "get_rawtime": min(took, 1)}.get(name, took and 1000 / took)

    found = app.readings.state(f"Clock.{name}", look, 0)
    return float(found) if name == "get_fps" else found


@replaces("time.get_ticks")
def _ticks(app: Surroundings, real: Function) -> int:
    def look() -> int:
        return app.waited // 1000 if app.skips_wait(0.00001) else int(real())

    return app.readings.clock("get_ticks", look)


@replaces("time.wait", "time.delay")
def _wait(app: Surroundings, real: Function, milliseconds: Any) -> int:
    if not isinstance(milliseconds, int):
        return int(real(milliseconds))  # which raises
    asked = max(milliseconds, 0)
    screen_of(app).is_paced |= asked > 0

    def overrun() -> int:
        return 0 if app.skips_wait(asked / 1000) else int(real(asked)) - asked

    return asked + app.readings.state("wait", overrun, 0)


@replaces("time.set_timer")
def _set_timer(app: Surroundings, real: Function, event: Any, millis: Any, loops: Any = 0) -> None:
    is_real = app.mode == "play" or not isinstance(millis, int)
    real(event, millis if is_real else 0, loops)
    made = pygame.event.Event(event) if isinstance(event, int) else event
    if millis > 0:
        queue_of(app).timers[made.type] = made
        if app.mode == "bot":
            schedule_of(app).set(made.type, made, millis / 1000, loops)
    else:
        schedule_of(app).cancel(made.type)
