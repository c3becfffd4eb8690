"""SQLite and dbm, which open their files in compiled code."""

import functools
import os
from types import ModuleType
from typing import Any
from urllib.parse import quote, unquote

from tickreel.errors import Unsupported
from tickreel.outside.files.access import Files, active_files
from tickreel.outside.files.overlay import Overlay
from tickreel.outside.files.wrappers import subclass_in_place_of
from tickreel.outside.on_import import when_imported
from tickreel.outside.rebinding import Function, rebind

_IN_MEMORY = "", ":memory:"
_ATTACH, _OK, _DENY = 24, 0, 1
_ATTACHES = (
    "The app attaches a second file to an SQLite database, which replay could not keep from "
    "changing; open it with a connection of its own."
)


@functools.cache
def install() -> None:
    when_imported("sqlite3", _wrap_sqlite)
    when_imported("dbm.gnu", functools.partial(_wrap_dbm, ()))
    when_imported("dbm.ndbm", functools.partial(_wrap_dbm, (".db", ".dir", ".pag")))


def _place_of(files: Files, given: Any, endings: tuple[str, ...]) -> Any:
    """A database comes with the files whose names add one of these endings."""
    asker = files.asker()
    if asker is None and not isinstance(files, Overlay):
        return given
    for ending in endings:
        files.path_for(os.fsdecode(given) + ending, "connect", asker)
    return files.path_for(given, "connect", asker)


def _wrap_sqlite(module: Any) -> None:
    rebind([module.connect], lambda real: functools.wraps(real)(_as_function(real)))
    module.Connection = subclass_in_place_of(module.Connection, _connect)
    module.dbapi2.Connection = module.Connection


def _as_function(real: Function) -> Function:
    return lambda *arguments, **named: _connect(real, *arguments, **named)


def _connect(real: Function, /, database: Any, *arguments: Any, **named: Any) -> Any:
    if (files := active_files()) is None or not isinstance(database, str | bytes | os.PathLike):
        return real(database, *arguments, **named)
    name, endings = os.fsdecode(database), ("-wal", "-journal")
    if name.startswith("file:"):
        address, _, options = name.removeprefix("file:").partition("?")
        path = unquote(address.removeprefix("//localhost").removeprefix("//"))
        path = path.removeprefix("/") if path[2:3] == ":" else path  # a drive
        if path not in _IN_MEMORY and "mode=memory" not in options:
            place = _place_of(files, path, endings)
            database = database if place == path else f"file:{quote(place)}?{options}"
    elif name not in _IN_MEMORY:
        database = _place_of(files, database, endings)
    connection = real(database, *arguments, **named)
    if connection is not None and isinstance(files, Overlay):
        connection.set_authorizer(functools.partial(_authorize, files))
    return connection


def _authorize(files: Overlay, action: int, file: str | None, *_: object) -> int:
    if action != _ATTACH or file in _IN_MEMORY:
        return _OK
    files.app.refusal = Unsupported(_ATTACHES)
    return _DENY


def _wrap_dbm(endings: tuple[str, ...], module: ModuleType) -> None:
    def wrapper_for(real: Function) -> Function:
        @functools.wraps(real)
        def open_database(name: Any, /, *arguments: Any) -> Any:
            files = active_files()
            return real(name if files is None else _place_of(files, name, endings), *arguments)

        return open_database

    rebind([module.open], wrapper_for)
