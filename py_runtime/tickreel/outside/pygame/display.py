"""The game's screen. Showing it ends a tick, and a replay gives it the size that it had."""

import contextlib
from typing import Any

import pygame

from tickreel.outside.pygame import pixels
from tickreel.outside.pygame.answers import answer, as_tuples, list_of_tuples, records, tolerates
from tickreel.outside.pygame.patches import REAL, replaces
from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import Surroundings

# These change nothing in the pixels, and the dummy driver refuses some or picks its own size.
_FOR_REAL_SCREENS = pygame.FULLSCREEN | pygame.SCALED | pygame.OPENGL
_INFO = (
    *("current_w", "current_h", "bitsize", "bytesize", "masks", "shifts", "losses", "hw", "wm"),
    *("video_mem", "blit_hw", "blit_hw_CC", "blit_hw_A", "blit_sw", "blit_sw_CC", "blit_sw_A"),
    "pixel_format",
)
_ON_THE_GPU = (
    "The game draws with {}, so its screen is neither checked nor shown, and code that needs a "
    "graphics card may fail in replay."
)


class Screen:
    """What the game shows. `surface` is that of the last frame, if its pixels can be read.

    `windows` are its `pygame.Window` objects, in the order of their first use.
    """

    def __init__(self) -> None:
        self.surface: Any = None
        self.windows: list[Any] = []
        self.known_sizes: list[list[int]] = []  # the last that the game chose or the reel got
        self.frames = 0
        self.is_paced = False
        self.mode = 0, 0  # the flags that the game asked for, and the depth

    def sizes(self) -> list[list[int]]:
        """That of the display's surface if there is one, and then those of the windows."""
        main = pygame.display.get_surface()
        others = [each.size for each in self.windows]
        return [list(size) for size in ([main.get_size()] if main else []) + others]

    def forget_windows(self) -> None:
        self.surface, self.windows, self.mode = None, [], (0, 0)


def start(app: Surroundings) -> None:
    screen = app.kept.setdefault(Screen, Screen())
    screen.windows = []  # a recording has not seen those that were used before `capture`
    if app.mode == "play" and (surface := pygame.display.get_surface()) is not None:
        screen.mode = surface.get_flags() & pygame.OPENGL, 0


def screen_of(app: Surroundings) -> Screen:
    screen: Screen = app.kept[Screen]
    return screen


def describe() -> dict[str, Any]:
    sizes = pygame.display.get_desktop_sizes()
    found: dict[str, Any] = {
        "display.get_desktop_sizes": [sizes],
        "display.Info": [[*sizes[0], *_fields(pygame.display.Info())[2:]]],
    }
    if (surface := pygame.display.get_surface()) is not None:
        found["size of the whole screen"] = [surface.get_size()]
    return found


def end_frame(app: Surroundings, surface: Any, drawn_with: str = "OpenGL") -> None:
    """Without a `surface`, the frame was drawn where it cannot be read."""
    screen = screen_of(app)
    screen.surface, screen.frames = surface, screen.frames + 1
    if surface is None and "screen" not in app.left_out:
        app.left_out["screen"] = f"drawn with {drawn_with}"
        app.say_once(_ON_THE_GPU.format(drawn_with))
    if not screen.is_paced:  # so the game relies on the monitor's rate
        app.skips_wait(1 / 60)
    app.end_tick("frame", screen=None if surface is None else pixels.digest(surface))


def follow_sizes(app: Surroundings) -> None:
    """A person or the window manager may have resized a window."""
    screen = screen_of(app)
    actual, known = screen.sizes(), screen.known_sizes
    resized = app.readings.state("window sizes", lambda: None if actual == known else actual, None)
    screen.known_sizes = actual
    if app.mode != "replay" or resized is None or len(resized) != len(actual):
        return
    windows = [None] * (len(actual) - len(screen.windows)) + screen.windows
    for window, size, was in zip(windows, resized, actual, strict=True):
        if size != was and window is not None:
            window.size = size
            REAL["event.pump"]()
        elif size != was:
            _set_dummy_mode(size, *screen.mode)


def _set_dummy_mode(size: Any, flags: int, depth: int) -> Any:
    return REAL["display.set_mode"](size, flags & ~_FOR_REAL_SCREENS, depth)


@replaces("display.set_mode")
def _set_mode(
    app: Surroundings,
    real: Function,
    size: Any = (0, 0),
    flags: int = 0,
    depth: int = 0,
    *arguments: Any,
    **named: Any,
) -> Any:
    def make() -> Any:
        if app.mode == "play":
            return real(size, flags, depth, *arguments, **named).get_size()
        return _set_dummy_mode(size, flags, depth).get_size()

    def other_size() -> Any:
        made = make()
        return made if is_whole or made != tuple(map(int, size)) else None

    is_whole = bool(flags & pygame.FULLSCREEN)
    with contextlib.suppress(TypeError):
        is_whole |= not all(size)
    given = answer(app, "size of the whole screen" if is_whole else "size given", other_size)
    if app.mode == "replay":
        _set_dummy_mode(given or size, flags, depth)
    screen = screen_of(app)
    screen.mode, screen.known_sizes = (flags, depth), screen.sizes()
    return pygame.display.get_surface()


@replaces("display.flip", "display.update")
def _show(app: Surroundings, real: Function, *arguments: Any) -> None:
    real(*arguments)
    is_opengl = screen_of(app).mode[0] & pygame.OPENGL
    end_frame(app, None if is_opengl else pygame.display.get_surface())


@replaces("display.toggle_fullscreen")
def _toggle_fullscreen(app: Surroundings, real: Function) -> Any:
    done = answer(app, "display.toggle_fullscreen", real if app.mode == "play" else lambda: 1)
    screen = screen_of(app)
    screen.mode = screen.mode[0] ^ pygame.FULLSCREEN, screen.mode[1]
    follow_sizes(app)
    return done


@replaces("Surface.get_flags")
def _flags(app: Surroundings, real: Function, surface: Any) -> Any:
    if surface is not pygame.display.get_surface():
        return real(surface)
    asked = screen_of(app).mode[0] & (pygame.FULLSCREEN | pygame.OPENGL) & 0xFFFFFFFF
    return answer(app, "screen flags", lambda: real(surface) | asked * (app.mode != "play"))


class VidInfo:
    """What `pygame.display.Info()` told."""

    def __init__(self, values: list[Any]) -> None:
        vars(self).update(zip(_INFO, as_tuples(values), strict=False))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name} = {value}" for name, value in vars(self).items())
        return f"<VideoInfo({fields})>"


def _fields(info: object) -> list[Any]:
    return [getattr(info, name, None) for name in _INFO]


@replaces("display.Info")
def _info(app: Surroundings, real: Function) -> VidInfo:
    return VidInfo(answer(app, "display.Info", lambda: _fields(real())))


@replaces("display.message_box")
def _message_box(app: Surroundings, real: Function, *arguments: Any, **named: Any) -> Any:
    is_shown = app.mode == "play"
    return answer(app, "message box", lambda: real(*arguments, **named) if is_shown else 0)


@replaces("display.get_wm_info")
def _handles(app: Surroundings, real: Function) -> Any:
    """Never from the reel, since the game passes them to the system."""
    return real() if app.mode == "play" else {"window": 0}


@replaces("display._get_renderer_info")
def _renderer(app: Surroundings, real: Function) -> Any:
    is_scaled = app.mode != "play" and screen_of(app).mode[0] & pygame.SCALED
    return as_tuples(answer(app, "renderer", lambda: ("software", 0) if is_scaled else real()))


records("display.get_desktop_sizes", "display.list_modes", convert=list_of_tuples)
records("display.get_window_size", "display.get_window_position", convert=as_tuples)
records(
    *("display.get_driver", "display.get_num_displays", "display.mode_ok", "display.iconify"),
    *("display.is_fullscreen", "display.is_vsync", "display.get_current_refresh_rate"),
    *("display.get_desktop_refresh_rates",),
)
tolerates("display.set_gamma", "display.set_gamma_ramp", "display.gl_get_attribute")
