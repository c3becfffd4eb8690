"""What a recorded function returns, as a reel stores it."""

import contextlib
import copy
import sys
from collections.abc import Iterator
from typing import Any

from tickreel.calls.secrets import Secrets
from tickreel.sim.credentials.masks import strings_in
from tickreel.sim.credentials.stand_ins import as_text
from tickreel.sim.values import encode_for_storage
from tickreel.sim.values.objects import reader_of


def stored_result(value: object, root: str, secrets: Secrets) -> bytes:
    """With stand-ins for credentials. Raises BadValue."""
    data, plain = encode_for_storage(value, root)
    if "pydantic" in sys.modules and any(map(_is_model, _parts_of(value))):
        with contextlib.suppress(TypeError, copy.Error):
            data, _ = encode_for_storage(_without_unset(value), root)
    for part in _parts_of(plain):
        for name, item in part.items() if isinstance(part, dict) else ():
            if type(name) is str and type(item) is str:
                secrets.learn_from_field(name, item)
    for string in set(strings_in(data)):
        if string[:64].isascii() or _is_text(string):  # not an array's numbers
            secrets.answer(as_text(string))
    return secrets.hidden_in(data)


def _is_text(data: bytes) -> bool:
    try:
        return bool(data.decode())
    except UnicodeError:
        return False


def _without_unset(value: object) -> object:
    """A copy whose pydantic models lack the fields that were not set, and have their default."""
    value = copy.deepcopy(value)
    for model in [each for each in _parts_of(value) if _is_model(each)]:
        for name, field in type(model).__pydantic_fields__.items():
            is_unset = name not in model.__pydantic_fields_set__ and not field.default_factory
            default = None if field.is_required() else field.default  # a lenient client's
            if is_unset and (vars(model).get(name) == default) is True:
                vars(model).pop(name, None)
    return value


def _is_model(value: object) -> bool:
    return hasattr(type(value), "__pydantic_fields__") and hasattr(value, "__pydantic_fields_set__")


def _parts_of(value: object) -> Iterator[Any]:
    waiting, seen = [value], set()
    for part in waiting:
        if id(part) not in seen:
            seen.add(id(part))
            yield part
            if isinstance(part, dict | list | tuple):
                items = part.values() if isinstance(part, dict) else part
            else:
                reader = reader_of(type(part))
                items = reader.attributes(part).values() if reader else ()
            waiting += (each for each in items if type(each) not in (str, int, float, bytes))
