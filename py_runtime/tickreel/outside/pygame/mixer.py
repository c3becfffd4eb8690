"""Whether there is a mixer, and what it is playing.

A bot and a replay play to the dummy driver, whose time is not theirs. So a replay takes every
answer from the reel, and a bot works them out from the lengths of the sounds.
"""

import contextlib
import itertools
import math
from typing import Any

import pygame

from tickreel.outside.pygame.answers import answer, as_tuples, records
from tickreel.outside.pygame.patches import REAL, find, replaces
from tickreel.outside.pygame.schedule import schedule_of
from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import Surroundings

_MUSIC = "music"
_SOUNDS_KEPT = 64
_MUSIC_SECONDS = 10  # for a bot, since only decoding a piece would tell its length


class _Playing:
    """The sounds that the game has played lately, and under a bot when each channel ends."""

    def __init__(self, app: Surroundings) -> None:
        self._app = app
        # Not by weak references: pygame may crash over those to a Sound as Python ends.
        self._numbers: dict[Any, int] = {}
        self._count = itertools.count(1)
        self._channels: dict[object, tuple[Any, int, float]] = {}

    def add(self, sound: Any) -> None:
        self._numbers[sound] = self._numbers.pop(sound, 0) or next(self._count)
        if len(self._numbers) > _SOUNDS_KEPT:
            del self._numbers[next(iter(self._numbers))]

    def number(self, sound: Any) -> int | None:
        return self._numbers.get(sound)

    def sound(self, number: int | None) -> Any:
        return next((sound for sound, each in self._numbers.items() if each == number), None)

    def busy(self) -> dict[object, Any]:
        now = self._app.waited
        return {key: sound for key, (sound, _, end) in self._channels.items() if end > now}

    def free_channel(self) -> int | None:
        busy = self.busy()
        return next((n for n in range(pygame.mixer.get_num_channels()) if n not in busy), None)

    def position(self) -> int:
        is_busy = _MUSIC in self.busy()
        return (self._app.waited - self._channels[_MUSIC][1]) // 1000 if is_busy else -1

    def play(self, key: Any, sound: Any, seconds: float) -> None:
        """With 0 seconds, it stops."""
        app = self._app
        if app.mode == "bot" and (seconds or key in self.busy()):
            self._channels[key] = sound, app.waited, app.waited + seconds * 1e6
            self.announce_end(key)

    def announce_end(self, key: Any) -> None:
        schedule, seconds = schedule_of(self._app), self._channels[key][2] - self._app.waited
        player = pygame.mixer.music if key == _MUSIC else pygame.mixer.Channel(key)
        schedule.cancel((_Playing, key))
        if (kind := player.get_endevent()) and seconds < math.inf:
            event = pygame.event.Event(kind, {} if key == _MUSIC else {"code": key})
            schedule.set((_Playing, key), event, seconds / 1e6)


def start(app: Surroundings) -> None:
    app.kept[_Playing] = _Playing(app)


def describe() -> dict[str, Any]:
    found = pygame.mixer.get_init()
    return {"mixer": [found]} if found else {"mixer": [None], "mixer.init": "There is no sound."}


def _playing(app: Surroundings) -> _Playing:
    playing: _Playing = app.kept[_Playing]
    return playing


def _ask(app: Surroundings, source: str, actual: Any, for_a_bot: Any) -> Any:
    app.skips_wait(0.0001)  # or a game that waits for a sound's end would stop a bot's time
    return answer(app, source, lambda: actual if app.mode == "play" else for_a_bot)


def _seconds(sound: Any, loops: int = 0, maxtime: int = 0, *_: Any, **__: Any) -> float:
    length = math.inf if loops < 0 else sound.get_length() * (loops + 1)
    return float(min(length, maxtime / 1000) if maxtime > 0 else length)


def _id_of(channel: Any) -> int:
    """Only pygame-ce tells it. Otherwise all channels count as the first."""
    return int(getattr(channel, "id", 0))


@replaces("init", "mixer.init")
def _init(app: Surroundings, real: Function, *arguments: Any, **named: Any) -> Any:
    if app.mode == "replay":
        with contextlib.suppress(pygame.error):
            real(*arguments, **named)
    try:
        source = "init" if real is REAL["init"] else "mixer.init"
        return as_tuples(answer(app, source, lambda: real(*arguments, **named)))
    finally:
        if find("mixer.init") is not None:
            _match_mixer(app)


def _match_mixer(app: Surroundings) -> None:
    recorded = as_tuples(answer(app, "mixer", pygame.mixer.get_init))
    if recorded != pygame.mixer.get_init():
        pygame.mixer.quit()
        if recorded is not None:
            rate, size, channels = recorded
            REAL["mixer.init"](rate, 32 if size == -32 else size, channels, allowedchanges=0)


@replaces("mixer.Sound.play")
def _play_sound(app: Surroundings, real: Function, sound: Any, *given: Any, **named: Any) -> Any:
    channel, playing = real(sound, *given, **named), _playing(app)
    playing.add(sound)
    free = playing.free_channel() if app.mode == "bot" else 0
    found = _ask(app, "channel", channel and _id_of(channel), free)
    if app.mode == "play" or found is None:
        return None if found is None else channel
    playing.play(found, sound, _seconds(sound, *given, **named))
    return pygame.mixer.Channel(found)


@replaces("mixer.find_channel")
def _find_channel(app: Surroundings, real: Function, force: Any = False) -> Any:
    channel, free = real(force), _playing(app).free_channel()
    found = _ask(app, "channel", channel and _id_of(channel), (free or 0) if force else free)
    return channel if app.mode == "play" else None if found is None else pygame.mixer.Channel(found)


@replaces("mixer.Channel.play", "mixer.Channel.queue")
def _play_on(
    app: Surroundings, real: Function, channel: Any, sound: Any, *given: Any, **named: Any
) -> None:
    real(channel, sound, *given, **named)
    _playing(app).add(sound)
    _playing(app).play(_id_of(channel), sound, _seconds(sound, *given, **named))


@replaces("mixer.music.play")
def _play_music(
    app: Surroundings, real: Function, loops: Any = 0, *given: Any, **named: Any
) -> None:
    real(loops, *given, **named)
    _playing(app).play(_MUSIC, None, math.inf if loops < 0 else _MUSIC_SECONDS * (loops + 1))


@replaces("mixer.music.stop", "mixer.music.fadeout")
def _stop_music(app: Surroundings, real: Function, *arguments: Any, **named: Any) -> None:
    if app.mode == "play":
        real(*arguments, **named)
    else:
        REAL["mixer.music.stop"]()  # the next piece would wait for a fade to end
    _playing(app).play(_MUSIC, None, 0)


@replaces("mixer.stop", "mixer.fadeout", "mixer.Sound.stop", "mixer.Sound.fadeout")
@replaces("mixer.Channel.stop", "mixer.Channel.fadeout")
def _stop(app: Surroundings, real: Function, *arguments: Any) -> None:
    real(*arguments)
    playing, owner = _playing(app), arguments[0] if arguments else 0
    for key, sound in playing.busy().items():
        is_meant = _id_of(owner) == key if hasattr(owner, "get_queue") else owner is sound
        if key != _MUSIC and (is_meant or isinstance(owner, int)):
            playing.play(key, None, 0)


@replaces("mixer.music.set_endevent", "mixer.Channel.set_endevent")
def _set_end_event(app: Surroundings, real: Function, *arguments: Any) -> None:
    real(*arguments)
    schedule_of(app).real_types.update(each for each in arguments if isinstance(each, int))
    for key in _playing(app).busy():
        _playing(app).announce_end(key)


@replaces("mixer.get_busy")
def _is_any_busy(app: Surroundings, real: Function) -> Any:
    return _ask(app, "mixer.get_busy", real(), bool(_playing(app).busy().keys() - {_MUSIC}))


@replaces("mixer.music.get_busy")
def _is_music_busy(app: Surroundings, real: Function) -> Any:
    return _ask(app, "music.get_busy", real(), _MUSIC in _playing(app).busy())


@replaces("mixer.Channel.get_busy")
def _is_channel_busy(app: Surroundings, real: Function, channel: Any) -> Any:
    return _ask(app, "Channel.get_busy", real(channel), _id_of(channel) in _playing(app).busy())


@replaces("mixer.Sound.get_num_channels")
def _channels_of(app: Surroundings, real: Function, sound: Any) -> Any:
    count = sum(each is sound for each in _playing(app).busy().values())
    return _ask(app, "Sound.get_num_channels", real(sound), count)


@replaces("mixer.Channel.get_sound", "mixer.Channel.get_queue")
def _sound_on(app: Surroundings, real: Function, channel: Any) -> Any:
    actual, playing = real(channel), _playing(app)
    bots = playing.busy().get(_id_of(channel)) if real.__name__ == "get_sound" else None
    found = _ask(app, f"Channel.{real.__name__}", playing.number(actual), playing.number(bots))
    return actual if app.mode == "play" else playing.sound(found)


@replaces("mixer.music.get_pos")
def _music_position(app: Surroundings, real: Function) -> int:
    actual = real()
    app.skips_wait(0.0001)
    return app.readings.clock(
        "music.get_pos", lambda: actual if app.mode == "play" else _playing(app).position()
    )


records("mixer.get_driver", "mixer.Channel.get_volume")
