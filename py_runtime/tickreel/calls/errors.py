"""An exception as a call's answer. Replay raises one of the same class, built from its data."""

import contextlib
from typing import Any

from tickreel.calls.secrets import Secrets
from tickreel.errors import BadValue
from tickreel.outside.calls.events import Reply
from tickreel.sim.values import encode, load
from tickreel.sim.values.plain import encode_plain
from tickreel.sim.values.text import storable

_LONGEST_TEXT = 10_000


def failure(error: Exception, secrets: Secrets) -> Reply:
    """The live program gets the exception itself."""
    names = [_name_of(kind) for kind in type(error).__mro__ if issubclass(kind, Exception)]
    stored = {
        "error": names,
        "text": storable(secrets.text(_text_of(error)), _LONGEST_TEXT),
        "arguments": [_plain(each, secrets) for each in error.args],
        "attributes": {
            name: value
            for name, value in vars(error).items()
            if type(value) in (int, float, bool, type(None))
            or (type(value) is str and secrets.text(value) == value)
        },
    }
    return Reply("failed", encode(stored), error)


def error_of(reply: Reply) -> Exception:
    """The nearest of its classes that the program has loaded."""
    if isinstance(reply.live, Exception):
        return reply.live
    stored = load(reply.value)
    loaded = _loaded_exceptions()
    kind = next((loaded[name] for name in stored["error"] if name in loaded), Exception)
    built_in = next(base for base in kind.__mro__ if base.__module__ == "builtins")
    error: Exception = built_in.__new__(kind, *stored["arguments"])
    with contextlib.suppress(TypeError):
        built_in.__init__(error, *stored["arguments"])  # type: ignore[misc]
    vars(error).update(stored["attributes"])
    return error


def _name_of(kind: type) -> str:
    # The app's own module is `__main__` only while it is recorded.
    package = kind.__module__.partition(".")[0]
    return kind.__qualname__ if package == "__main__" else f"{package}.{kind.__qualname__}"


def _loaded_exceptions() -> dict[str, type[Exception]]:
    kinds: list[type[Exception]] = [Exception]
    for kind in kinds:
        kinds += type.__subclasses__(kind)
    return {kind.__qualname__: kind for kind in kinds} | {_name_of(kind): kind for kind in kinds}


def _text_of(value: object) -> str:
    try:
        return str(value)
    except Exception:
        return ""


def _plain(value: Any, secrets: Secrets) -> Any:
    if not isinstance(value, str):
        with contextlib.suppress(BadValue):
            if secrets.data(data := encode_plain(value)) == data:
                return load(data)
    return storable(secrets.text(_text_of(value)), _LONGEST_TEXT)
