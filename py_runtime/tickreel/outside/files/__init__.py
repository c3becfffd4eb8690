"""An app's files. A recording keeps what its save files held, and a replay writes to an overlay.

Code that hands a path to a compiled library asks `path_to_read` or `path_to_write` for it first.
"""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from pathlib import PurePath
from typing import Any

from tickreel.outside.files import databases, wrappers
from tickreel.outside.files.access import Files, Use, active_files
from tickreel.outside.files.bot import BotFiles
from tickreel.outside.files.overlay import Overlay
from tickreel.outside.files.saves import SaveKeeper
from tickreel.outside.surroundings import Surroundings


def start(app: Surroundings) -> None:
    """A second call in a replay puts the save files back as the recording found them."""
    wrappers.install()
    databases.install()
    if Files not in app.kept:
        app.kept[Files] = Overlay(app) if app.mode == "replay" else SaveKeeper(app)
    elif app.mode == "replay" and isinstance(files := app.kept[Files], Overlay):
        with files.unwatched():
            files.restore_first_contents()


def prepare_recording(app: Surroundings, hidden: Collection[str], *, has_run: bool) -> SaveKeeper:
    """The app's listings lack the `hidden` paths. If it `has_run`, it may have read any file."""
    # A bot's keeper cannot follow a file through the overlay, so it takes each for read.
    keeper = SaveKeeper(app, hidden, has_run=has_run or app.mode == "bot")
    app.kept[Files] = BotFiles(keeper) if app.mode == "bot" else keeper
    return keeper


def finish(app: Surroundings) -> None:
    """Removes a replay's overlay now, for a process that goes on."""
    if isinstance(files := app.kept.get(Files), Overlay):
        with files.unwatched():
            files.remove()


def unwatched(app: Surroundings) -> AbstractContextManager[None]:
    """Within it, this thread uses the real files, even in a replay."""
    files: Files | None = app.kept.get(Files)
    return nullcontext() if files is None else files.unwatched()


def without_user(app: Surroundings, path: str) -> str:
    """A file outside the app's folder may be named after the user."""
    files: Files | None = app.kept.get(Files)
    if files is None or files.names.is_in("app", path):
        return path
    return str(PurePath(path).parent / files.names.anonymous(PurePath(path).name))


def path_to_read(path: Any) -> Any:
    """Where compiled code finds this file. What is no path, such as a stream, stays as it is."""
    return _path_for(path, "read")


def path_to_write(path: Any, *, keeps_contents: bool = False) -> Any:
    """Where compiled code may write this file, which it replaces unless it `keeps_contents`."""
    return _path_for(path, "update" if keeps_contents else "overwrite")


def path_of_folder(path: Any) -> Any:
    """Where compiled code may create this folder, with those above it."""
    return _path_for(path, "folders")


def _path_for(path: Any, use: Use) -> Any:
    files = active_files()
    return path if files is None else files.path_for(path, use, files.asker() or "library")
