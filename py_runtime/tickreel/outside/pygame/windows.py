"""`pygame.Window`, and the renderers that draw into one."""

from typing import Any

from tickreel.outside.pygame.answers import as_tuples, records, tolerates
from tickreel.outside.pygame.display import end_frame, screen_of
from tickreel.outside.pygame.patches import REAL, replaces
from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import Surroundings

_FOR_REAL_SCREENS = "opengl", "vulkan", "fullscreen", "fullscreen_desktop"


def _note(app: Surroundings, window: Any) -> None:
    if window not in (windows := screen_of(app).windows):
        windows.append(window)


@replaces("Window.__init__")
def _open(app: Surroundings, real: Function, window: Any, *arguments: Any, **named: Any) -> None:
    if app.mode != "play":
        if named.get("opengl"):
            app.kept.setdefault(_open, []).append(window)
        named = {name: value for name, value in named.items() if name not in _FOR_REAL_SCREENS}
    real(window, *arguments, **named)
    _note(app, window)
    screen_of(app).known_sizes = screen_of(app).sizes()


@replaces("Window.get_surface")
def _surface(app: Surroundings, real: Function, window: Any) -> Any:
    _note(app, window)
    return real(window)


@replaces("Window.flip")
def _flip(app: Surroundings, real: Function, window: Any) -> None:
    _note(app, window)
    lacks_its_opengl = window in app.kept.get(_open, ())
    if not lacks_its_opengl:
        real(window)
    is_opengl = lacks_its_opengl or getattr(window, "opengl", False)
    end_frame(app, None if is_opengl else REAL["Window.get_surface"](window))


@replaces("Window.destroy")
def _destroy(app: Surroundings, real: Function, window: Any) -> None:
    screen = screen_of(app)
    screen.surface, screen.windows = None, [each for each in screen.windows if each is not window]
    real(window)


@replaces("_sdl2.video.Renderer.present")
def _present(app: Surroundings, real: Function, renderer: Any) -> None:
    real(renderer)
    end_frame(app, None, "a Renderer")


tolerates("Window.opacity=", "_sdl2.video.Window.opacity=", "Window.relative_mouse=")
tolerates("Window.flash", "Window.focus", "Window.set_modal_for")
records("Window.position", convert=as_tuples)
records("Window.focused", "Window.mouse_grabbed", "Window.keyboard_grabbed")
tolerates("Window.set_fullscreen", "Window.set_windowed")
