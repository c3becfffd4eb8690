"""The arguments of a recorded function, as the request by which replay knows its call."""

import contextlib
import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tickreel.calls.secrets import Secrets
from tickreel.errors import BadValue
from tickreel.outside.callers import LIBRARY_FOLDERS
from tickreel.sim.values import encode, load


class ArgumentReader:
    """The reader of one function's arguments.

    An object of the program's own gives its attributes, as they may decide the answer. A library's
    object that a reel cannot hold, such as a client, gives only its class's name.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._signature = inspect.signature(function)
        file = _file_of(function.__module__)
        self._home = file and file.parent
        while self._home and (self._home.parent / "__init__.py").is_file():
            self._home = self._home.parent
        if self._home and (self._home / "__init__.py").is_file():
            is_installed = self._home.parent.name in LIBRARY_FOLDERS
            self._home = self._home if is_installed else self._home.parent

    def read(self, given: tuple[Any, ...], named: Mapping[str, Any], secrets: Secrets) -> bytes:
        bound = self._signature.bind(*given, **named)
        bound.apply_defaults()
        return encode(secrets.value(self._plain(dict(bound.arguments), ())), "arguments")

    def _plain(self, value: Any, outer: tuple[int, ...]) -> Any:
        if id(value) in outer:
            return f"<{type(value).__name__}>"
        within = (*outer, id(value))
        if type(value) in (list, tuple):
            return [self._plain(item, within) for item in value]
        if type(value) is dict and all(type(key) in (str, int) for key in value):
            return {key: self._plain(item, within) for key, item in value.items()}
        if type(value) in (str, int, float, bool, bytes, type(None)):
            return value
        if callable(value) and hasattr(value, "__qualname__"):
            return f"<{value.__qualname__}>"
        with contextlib.suppress(BadValue):
            return load(encode(value))
        if self._is_own(type(value)) and hasattr(value, "__dict__"):
            return self._plain(dict(vars(value)), within)
        return f"<{type(value).__name__}>"

    def _is_own(self, kind: type) -> bool:
        file = _file_of(kind.__module__)
        if file is None or self._home is None or not file.is_relative_to(self._home):
            return kind.__module__ == "__main__"
        return LIBRARY_FOLDERS.isdisjoint(file.relative_to(self._home).parts)


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return None if file is None else Path(file)
