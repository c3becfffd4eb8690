"""An exception as a call's answer. Replay raises one of the same class, built from its data.

A reel only says which of the exceptions that the program has loaded it was. Nothing is imported for
it, no constructor runs, and no attribute takes the place of a method.
"""

import contextlib
import json
from collections.abc import Collection
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

from tickreel.calls.records import StoredError, as_plain, error_in
from tickreel.calls.secrets import Secrets
from tickreel.errors import BadValue
from tickreel.outside.calls.events import Reply
from tickreel.outside.stand_ins import is_stand_in
from tickreel.sim.credentials.logs import logger_named
from tickreel.sim.credentials.stand_ins import as_bytes, as_text
from tickreel.sim.values import encode, encode_for_storage, load
from tickreel.sim.values.objects import slots_of
from tickreel.sim.values.plain import encode_plain
from tickreel.sim.values.text import storable

logger = logger_named("tickreel")

_LONGEST_TEXT = 100_000
_DEEPEST = 4
_FIELDS_IN_C = "errno", "strerror", "filename", "filename2", "name", "start", "end", "reason"
# These would tell a replay of the reel or of the machine, and not of the program.
_NEVER = MemoryError, BaseExceptionGroup, SyntaxError


class StoredResponse:
    """What a replay has of the response that an exception carried."""

    def __init__(self, status_code: int, text: str) -> None:
        self.status_code, self.text, self.content = status_code, text, as_bytes(text)

    def json(self) -> Any:
        return json.loads(self.text)


def failure(error: Exception, secrets: Secrets) -> Reply:
    """The live program gets the exception itself."""
    stored = _stored(error, secrets, _DEEPEST)
    if len(stored.text) == _LONGEST_TEXT and stored.text.endswith("…"):
        logger.warning(
            f"Replay will get only the first {_LONGEST_TEXT:,} characters of this "
            f"{type(error).__name__}; if the program uses more, return them instead."
        )
    try:
        data, _ = encode_for_storage(as_plain(stored), "error")
    except BadValue:  # each of its parts fits, and all together do not
        data = encode(as_plain(StoredError(stored.error, stored.text, [stored.text], {})))
    return Reply("failed", data, error)


def error_of(reply: Reply, secrets: Secrets, packages: Collection[str] | None = None) -> Exception:
    """With `packages`, its class is one of theirs."""
    if isinstance(reply.live, Exception):
        return reply.live
    return _rebuilt(
        error_in(secrets.revealed(reply.value, is_error=True)), _loaded_exceptions(packages)
    )


def _stored(error: Exception, secrets: Secrets, depth: int) -> StoredError:
    names = [_name_of(kind) for kind in type(error).__mro__ if issubclass(kind, Exception)]
    stored = StoredError(names, _text(error, secrets), [], {})
    named = {
        name: value
        for name in (*_FIELDS_IN_C, *slots_of(type(error)))
        if _is_field(type(error), name) and (value := getattr(error, name, None)) is not None
    }
    named |= {name: value for name, value in vars(error).items() if not name.startswith("__")}
    for name, value in [*enumerate(error.args), *named.items()]:
        plain = None
        if isinstance(value, Exception) and depth:
            stored.inner[str(name)] = _stored(value, secrets, depth - 1)
        elif (response := _response(value, secrets)) is not None:
            stored.responses[str(name)] = response
        else:
            try:
                plain = _plain(value, secrets)
            except BadValue:
                plain = _text(value, secrets) if isinstance(name, int) else None
        if isinstance(name, int):
            stored.arguments.append(plain)
        else:
            stored.attributes[str(name)] = plain
    return stored


def _plain(value: Any, secrets: Secrets) -> Any:
    if len(data := encode_plain(value)) > _LONGEST_TEXT:
        raise BadValue("value", "is too long")
    return _hidden(load(data), secrets)


def _hidden(value: Any, secrets: Secrets) -> Any:
    if type(value) is dict:
        return {key: _hidden(item, secrets) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_hidden(item, secrets) for item in value)
    if type(value) is bytes:
        return as_bytes(secrets.error(as_text(value), is_shown=True))
    return secrets.error(value, is_shown=True) if type(value) is str else value


def _response(value: Any, secrets: Secrets) -> tuple[int, str] | None:
    """Only a body that has been read, since reading it is up to the program."""
    found = getattr(value, "__dict__", {})
    status, body = found.get("status_code"), found.get("_content")
    if not isinstance(status, int):
        return None
    return int(status), _text(as_text(body) if isinstance(body, bytes) else "", secrets)


def _rebuilt(stored: StoredError, loaded: list[type[Exception]]) -> Exception:
    others: dict[str, Any] = {name: _rebuilt(each, loaded) for name, each in stored.inner.items()}
    others |= {name: StoredResponse(*each) for name, each in stored.responses.items()}
    arguments = [others.get(str(index), each) for index, each in enumerate(stored.arguments)]
    attributes = {name: others.get(name, each) for name, each in stored.attributes.items()}
    kind, name = _nearest(stored.error, loaded), stored.error[0].rpartition(".")[2]
    with contextlib.suppress(Exception):
        if kind.__name__ == name and str(e := _made(kind, arguments, attributes)) == stored.text:
            return e
    # Its class is not loaded, or its text came from something that a reel cannot hold.
    members = {"__str__": lambda _: stored.text, "__module__": kind.__module__}
    for base in (each for each in kind.__mro__ if issubclass(each, Exception)):
        with contextlib.suppress(Exception):  # one that is written in C may refuse
            return _made(type(name, (base,), members), arguments, attributes)
    return Exception(stored.text)


def _made(kind: type[Exception], arguments: list[Any], attributes: dict[str, Any]) -> Exception:
    built_in: Any = next(base for base in kind.__mro__ if base.__module__ == "builtins")
    error: Exception = built_in.__new__(kind)
    if issubclass(kind, UnicodeError):
        built_in.__init__(error, *arguments)
    BaseException.__init__(error, *arguments)
    for name, value in attributes.items():
        if _is_field(kind, name):
            with contextlib.suppress(AttributeError, TypeError):
                object.__setattr__(error, name, value)
        elif not name.startswith("__") and not callable(getattr(kind, name, None)):
            vars(error)[name] = value
    return error


def _is_field(kind: type, name: str) -> bool:
    found = None if name.startswith("__") else getattr(kind, name, None)
    return isinstance(found, MemberDescriptorType | GetSetDescriptorType)


def _nearest(names: list[str], loaded: list[type[Exception]]) -> type[Exception]:
    """A name without a package is of the program's main file, which replay may import by name."""
    for index, name in enumerate(names):
        bases = [each.rpartition(".")[2] for each in names[index:]]
        fitting = [kind for kind in loaded if kind.__name__ == bases[0]]
        exact = [kind for kind in fitting if _name_of(kind) == name]
        alike = [
            kind
            for kind in fitting
            if [base.__name__ for base in kind.__mro__ if issubclass(base, Exception)] == bases
        ]
        if exact or alike:
            return (exact or alike)[-1]
    return Exception


def _name_of(kind: type) -> str:
    package = str(kind.__module__).partition(".")[0]
    return storable(kind.__name__ if package == "__main__" else f"{package}.{kind.__name__}", 250)


def _loaded_exceptions(packages: Collection[str] | None) -> list[type[Exception]]:
    kinds: list[type[Exception]] = [Exception]
    for kind in kinds:
        # Looking at what stands in for a missing module's class would count as a use of it.
        kinds += (each for each in type.__subclasses__(kind) if not is_stand_in(each))
    return [kind for kind in dict.fromkeys(kinds) if _may_be_raised(kind, packages)]


def _may_be_raised(kind: type[Exception], packages: Collection[str] | None) -> bool:
    package = str(kind.__module__).partition(".")[0]
    if package == "tickreel" or issubclass(kind, _NEVER) or hasattr(kind, "__del__"):
        return False
    is_made_here = getattr(vars(kind).get("__str__"), "__module__", None) == __name__
    return not is_made_here and (packages is None or package in packages)


def _text(value: object, secrets: Secrets) -> str:
    try:
        text = str(value)
    except Exception:
        return ""
    return storable(secrets.error(text, is_shown=True), _LONGEST_TEXT)
