"""Environment variables that only the code of one replay sees.

Another thread may have a real client with a real key, and must not get a reel's address.
"""

import contextlib
import functools
import os
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any
from weakref import WeakKeyDictionary

from tickreel.outside.calls.turns import Calls
from tickreel.outside.calls.waits import current_calls

_of_calls: WeakKeyDictionary[Calls, Mapping[str, str]] = WeakKeyDictionary()
_of_import: ContextVar[Mapping[str, str] | None] = ContextVar("tickreel.variables", default=None)


def show_variables(calls: Calls, variables: Mapping[str, str]) -> None:
    """To the program that makes these calls."""
    if variables:
        _of_calls[calls] = variables
        _route_environment()


@contextlib.contextmanager
def importing_with(variables: Mapping[str, str]) -> Iterator[None]:
    """For a module that makes its client as it is imported."""
    if variables:
        _route_environment()
    token = _of_import.set(variables)
    try:
        yield
    finally:
        _of_import.reset(token)


def _shown() -> Mapping[str, str]:
    calls = current_calls()
    return (_of_import.get() or {}) if calls is None else _of_calls.get(calls, {})


@functools.cache
def _route_environment() -> None:
    base: Any = type(os.environ)

    class Environment(base):  # type: ignore[misc]
        def __getitem__(self, name: str) -> Any:
            shown = _shown()
            return shown[name] if name in shown else base.__getitem__(self, name)

        def __delitem__(self, name: str) -> None:
            if name not in _shown():
                base.__delitem__(self, name)

        def __iter__(self) -> Iterator[str]:
            return iter({**dict.fromkeys(base.__iter__(self)), **_shown()})

    os.environ.__class__ = Environment
