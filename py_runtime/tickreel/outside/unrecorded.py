"""Notices what an app uses that no reel holds: timers, the system's randomness, other toolkits."""

import functools
import sys
from types import FrameType, ModuleType
from typing import NamedTuple

from tickreel.errors import Unsupported
from tickreel.outside.calls.callers import MOST_NOTES
from tickreel.outside.interception import WRAPPER_MODULES
from tickreel.outside.on_import import when_imported
from tickreel.outside.rebinding import Function, LikeBuiltIn, rebind
from tickreel.outside.surroundings import OWN, Surroundings, current, on_any_thread


class Unrecorded(NamedTuple):
    """`name` is its key in a report, `what` is the report's reason, and `notice` is said once."""

    name: str
    what: str
    notice: str

    def tell(self, app: Surroundings) -> None:
        app.left_out.setdefault(self.name, self.what)
        app.say_once(self.notice)


_THREADS = Unrecorded(
    "threads",
    "what a bare thread or a signal's timer reads and prints",
    "The app starts a bare thread or a signal's timer, which is not recorded; if that changes the "
    "game, the reel will not verify.",
)
RUNNING_ON = Unrecorded(
    "running thread",
    "when another thread does its work",
    "A thread of the app works while the app goes on, and its pace is not recorded; if that "
    "changes the game, the reel will not verify.",
)
MANY_READINGS = Unrecorded(
    "thread's clock",
    "a thread's later readings of a clock",
    f"A thread of the app reads clocks or takes locks over {MOST_NOTES:,} times without a call. "
    "Later readings are not recorded; if they change the game, the reel will not verify.",
)
_ENTROPY = Unrecorded(
    "os.urandom",
    "random bytes from the system",
    "The app uses os.urandom, secrets or SystemRandom, which are not recorded; if the game "
    "depends on them, use the random module.",
)


def input_through(toolkit: str) -> Unrecorded:
    return Unrecorded(
        toolkit,
        f"input through {toolkit}",
        f"The app reads input through {toolkit}, which is not recorded, so replay will lack it.",
    )


# Others import these modules too, so it takes a call.
_FUNCTIONS = {
    "os": ("urandom getrandom", _ENTROPY),
    "_thread": ("start_new_thread", _THREADS),
    "signal": ("alarm setitimer", _THREADS),
    "_curses": ("initscr", input_through("curses")),
    "_tkinter": ("create", input_through("tkinter")),
    "msvcrt": ("getch getche getwch getwche kbhit", input_through("msvcrt")),
}
_TOOLKITS = {
    **{f"{binding}.QtGui": "Qt" for binding in ("PyQt5", "PyQt6", "PySide2", "PySide6")},
    **{name: name.partition(".")[0] for name in ("pyglet.window", "kivy.app", "wx", "pynput")},
    **{name: name for name in ("pygame.camera", "pygame.midi")},
}
_CURSES = (
    "The app uses curses, whose keys are not recorded and which would take over this terminal, so "
    "replay stopped there; read keys with input() or from sys.stdin."
)
_TERMINAL = Unrecorded(
    "termios",
    "keys that are not read from sys.stdin",
    "The app sets up the terminal with termios. Only the keys that it reads from sys.stdin are "
    "recorded, and not when they came.",
)


@functools.cache
def install() -> None:
    for module, (names, unrecorded) in _FUNCTIONS.items():
        when_imported(module, functools.partial(_wrap, names.split(), unrecorded))
    for module, toolkit in _TOOLKITS.items():
        when_imported(module, functools.partial(_tell_of_import, input_through(toolkit)))
    when_imported("termios", _wrap_termios)


def _tell_of_import(unrecorded: Unrecorded, _: ModuleType) -> None:
    if (app := on_any_thread()) is not None:
        unrecorded.tell(app)


def _wrap(names: list[str], unrecorded: Unrecorded, module: ModuleType) -> None:
    found = [getattr(module, name) for name in names if hasattr(module, name)]
    if found:
        rebind(found, lambda real: LikeBuiltIn(_noticing(unrecorded, real)))


def _noticing(unrecorded: Unrecorded, real: Function) -> Function:
    @functools.wraps(real)
    def call(*arguments: object, **named: object) -> object:
        if (app := current()) is not None and _is_for_app(app, sys._getframe(1)):
            unrecorded.tell(app)
            if app.mode == "replay" and unrecorded.name == "curses":
                app.refusal = Unsupported(_CURSES)
                raise OSError(_CURSES)
        return real(*arguments, **named)

    return call


def _is_for_app(app: Surroundings, frame: FrameType | None) -> bool:
    """Whether the app's code is behind the call, with nothing but Python's own in between."""
    while frame is not None and app.reader_of(frame) != OWN:
        module = str(frame.f_globals.get("__name__"))
        package = module.partition(".")[0]
        is_wrapper = module == __name__ or module in WRAPPER_MODULES
        if not is_wrapper and (package not in sys.stdlib_module_names or package in _OWN_REASONS):
            return False
        frame = frame.f_back
    return frame is not None


# These have reasons of their own for a thread or for random bytes.
_OWN_REASONS = {
    "_frozen_importlib",
    "importlib",
    "logging",
    "multiprocessing",
    "tempfile",
    "threading",
}


def _wrap_termios(module: ModuleType) -> None:
    """A replay has no terminal, so it pretends to have the one that the recording had."""

    def wrapper_for(real: Function) -> Function:
        @functools.wraps(real)
        def call(*arguments: object) -> object:
            if (app := current()) is None or not _is_for_app(app, sys._getframe(1)):
                return real(*arguments)
            _TERMINAL.tell(app)
            if app.mode != "bot" and not sys.stdin.isatty():
                return real(*arguments)
            if app.mode == "play":
                return real(*arguments)
            return [0, 0, 0, 0, 0, 0, [b"\0"] * module.NCCS] if len(arguments) == 1 else None

        return call

    rebind([module.tcgetattr, module.tcsetattr, module.tcflush], wrapper_for)
