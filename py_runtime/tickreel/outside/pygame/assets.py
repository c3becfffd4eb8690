"""The files that pygame reads and writes without Python's `open`."""

import os
from typing import Any

from tickreel.outside.files import path_of_folder, path_to_read, path_to_write, unwatched
from tickreel.outside.files.names import user_folders
from tickreel.outside.pygame.patches import ON_ANY_THREAD, replaces
from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import Surroundings


def _to_read(app: Surroundings, path: Any) -> Any:
    """A missing file keeps its name, by which pygame also finds the font that it comes with."""
    if (place := path_to_read(path)) is path:
        return path
    with unwatched(app):
        return place if os.path.lexists(place) or os.path.lexists(path) else path


def _with_path(find: Function, position: int, *names: str) -> Function:
    """The path is the argument at that position, or has one of these names."""

    def call(app: Surroundings, real: Function, *arguments: Any, **named: Any) -> Any:
        given = [find(app, each) if at == position else each for at, each in enumerate(arguments)]
        return real(
            *given, **named | {name: find(app, named[name]) for name in names if name in named}
        )

    ON_ANY_THREAD.add(call)
    return call


@replaces("system.get_pref_path")
def _folder_for_saves(running: Surroundings, real: Function, org: str, app: str) -> Any:
    """SDL creates it, so a replay works it out without asking."""
    folder = user_folders()["data"] / org / app
    path_of_folder(folder)
    return f"{folder}{os.sep}" if running.mode == "replay" else real(org, app)


ON_ANY_THREAD.add(_folder_for_saves)


replaces(
    *("image.load", "image.load_basic", "image.load_extended", "image.load_sized_svg"),
    *("image.load_animation", "mixer.music.load", "mixer.music.queue"),
)(_with_path(_to_read, 0, "file", "filename"))
replaces("mixer.Sound.__init__", "font.Font.__init__", "_freetype.Font.__init__")(
    _with_path(_to_read, 1, "file", "filename")
)
replaces("image.save", "image.save_extended")(
    _with_path(lambda _, path: path_to_write(path), 1, "file", "filename")
)
