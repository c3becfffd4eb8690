"""The arguments of a recorded function, as the request by which replay knows its call."""

import contextlib
import dis
import enum
import functools
import hashlib
import inspect
import io
import re
import sys
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

from tickreel.calls.bodies import CHUNK_BYTES, LARGEST_WHOLE
from tickreel.calls.records import UNREAD
from tickreel.calls.secrets import Secrets
from tickreel.errors import BadValue
from tickreel.outside.callers import LIBRARY_FOLDERS
from tickreel.sim.values import encode, encode_for_storage, wire
from tickreel.sim.values.objects import class_name, is_connection, reader_of, unchecked_names

_ATOMS = str, int, float, bool, bytes, type(None)
_MODULE_NAME = re.compile(r"\b(?:\w+\.)+(?:<locals>\.)?")
_DEEPEST = 45  # a dict may be stored as pairs, which take two levels


class ArgumentReader:
    """The reader of one function's arguments, and of the constants that it closes over.

    An object gives its class's name and its attributes, as they may decide the answer. Of a
    library's object that a reel cannot hold, that is only the public ones that are plain values.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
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
        arguments = _constants_of(self._function) | bound.arguments
        plain = secrets.argument(self._plain(arguments, ()))
        with contextlib.suppress(BadValue):
            return encode_for_storage(plain, "arguments")[0]
        # They are too large. Digests tell calls apart as well, and the program can go on.
        return encode_for_storage({k: _shortened(v) for k, v in plain.items()}, "arguments")[0]

    def _plain(self, value: Any, outer: tuple[int, ...]) -> Any:
        kind = type(value)
        if kind in _ATOMS:
            return _digest(value) if kind is bytes and len(value) > LARGEST_WHOLE else value
        if id(value) in outer:
            return f"<{class_name(kind)} {outer.index(id(value))}>"
        if len(outer) > _DEEPEST:
            return f"{UNREAD}{class_name(kind)}>"
        plain = functools.partial(self._plain, outer=(*outer, id(value)))
        if isinstance(value, list | tuple | deque):
            return list(map(plain, value))
        if isinstance(value, set | frozenset):
            return sorted(map(plain, value), key=encode)
        if isinstance(value, Mapping):
            if all(type(key) in (str, int) for key in value):
                return {key: plain(item) for key, item in value.items()}
            return [[plain(key), plain(item)] for key, item in value.items()]
        parts = _code_parts(value) or self._object_parts(value)
        return parts if type(parts) is not dict else {k: plain(v) for k, v in parts.items()}

    def _object_parts(self, value: Any) -> Any:
        kind = type(value)
        name = class_name(kind)
        if is_connection(kind) and "Response" not in name:
            return f"<{name}>"
        if isinstance(value, enum.Enum):
            return f"<{name}.{value.name}>"
        if isinstance(value, io.BytesIO | io.StringIO):
            return {"<class>": name, "contents": value.getvalue(), "at": value.tell()}
        reader = reader_of(kind)
        with contextlib.suppress(BadValue):
            if reader is None or not self._is_own(kind):
                data, copy = encode_for_storage(value, "argument")
                if reader is None:
                    return _digest(data) if len(data) > LARGEST_WHOLE else _whole(copy, value)
            left_out = unchecked_names(kind)
            attributes = {k: v for k, v in reader.attributes(value).items() if k not in left_out}
            return {"<class>": name, **attributes}
        public = getattr(value, "__dict__", {}).items()
        found = {k: v for k, v in public if type(v) in _ATOMS and not str(k).startswith("_")}
        if callable(getattr(kind, "tobytes", None)):  # as a picture has
            return {"<class>": name, **found, "contents": _digest(value.tobytes())}
        return {"<class>": f"{UNREAD}{name}>", **found}

    def _is_own(self, kind: type) -> bool:
        file = _file_of(kind.__module__)
        if file is None or self._home is None or not file.is_relative_to(self._home):
            return kind.__module__ == "__main__"
        return LIBRARY_FOLDERS.isdisjoint(file.relative_to(self._home).parts)


def _whole(copy: Any, value: Any) -> Any:
    """A value such as a date or an array, in a form that is not walked again."""
    return copy if type(copy) in _ATOMS else value


def _code_parts(value: Any) -> Any:
    """A tool's signature and description, and a model's fields, get into prompts."""
    if isinstance(value, ModuleType):
        return f"<{value.__name__}>"
    if isinstance(value, functools.partial):
        return {"<function>": value.func, "given": value.args, "named": value.keywords}
    if isinstance(value, MethodType):
        return {"<function>": value.__func__, "self": value.__self__}
    if isinstance(value, FunctionType):
        parts = {"<function>": class_name(value), "doc": inspect.cleandoc(value.__doc__ or "")}  # type: ignore[arg-type]
        parts["parameters"] = " ".join(inspect.signature(value).parameters)
        if value.__name__ == "<lambda>":  # only its code would tell it from another
            parts["<function>"] = f"{UNREAD}lambda>"
        return parts | _constants_of(value)
    if isinstance(value, type):
        with contextlib.suppress(Exception):
            return {"<class>": class_name(value), "schema": value.model_json_schema()}  # type: ignore[attr-defined]
        fields = getattr(value, "__dataclass_fields__", {}).items()
        hints = {name: _MODULE_NAME.sub("", str(field.type)) for name, field in fields}
        return {"<class>": class_name(value), **hints}
    if inspect.isbuiltin(value) or hasattr(value, "__origin__"):
        return _MODULE_NAME.sub(
            "", getattr(value, "__qualname__", "") + str(getattr(value, "__args__", ""))
        )
    return None


def _constants_of(function: Any) -> dict[str, Any]:
    """The plain values that it closes over, and does not assign."""
    function = inspect.unwrap(function)
    if not isinstance(function, FunctionType) or not function.__closure__:
        return {}
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__, strict=True):
        with contextlib.suppress(ValueError):
            if type(cell.cell_contents) in _ATOMS and name not in _assigned(function.__code__):
                found[name] = cell.cell_contents
    return found


@functools.lru_cache(1024)
def _assigned(code: Any) -> set[str]:
    return {each.argval for each in dis.get_instructions(code) if each.opname == "STORE_DEREF"}


def _shortened(value: Any) -> Any:
    data = wire.hashed(encode(value))
    if len(data) <= CHUNK_BYTES:
        return value
    return f"{UNREAD}part> {_digest(data)}" if UNREAD.encode() in data else _digest(data)


def _digest(data: bytes) -> str:
    return f"<{len(data)} bytes, {hashlib.blake2b(data, digest_size=16).hexdigest()}>"


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return None if file is None else Path(file)
