"""Values as bounded text, the same on every runtime."""

import json
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tickreel.sim.values.cells import outline, shortest
from tickreel.sim.values.nodes import (
    Array,
    Instance,
    Reference,
    Standard,
    Typed,
    Wrapped,
    class_name_of,
    unwrap,
)
from tickreel.sim.values.standard import GENERATORS

# Python refuses to print far longer ints in decimal, which takes quadratic time.
MAX_DECIMAL_BITS = 10_000
LONGEST_QUOTE = 60
_SMALL_TEXT, _FEW_VALUES, _FEW_CELLS = 200, 64, 16
_ATOMS = (float, bool, type(None))


def show(value: object, limit: int = 200) -> str:
    """`value` as Python would write it, cut off after `limit` characters."""
    if _is_small_and_plain(value):
        text = repr(value)
        if len(text) <= limit:
            return text
    text = ""
    for piece in _pieces(value, limit):
        text += piece if piece.isascii() else _valid(piece)
        if len(text) > limit:
            return text[: limit - 1] + "…"
    return text


def quote(text: str) -> str:
    """`text` as a short JSON string that any terminal can print, whatever the Python version."""
    if len(text) > LONGEST_QUOTE:
        text = text[:LONGEST_QUOTE] + "..."
    return _valid(json.dumps(text, ensure_ascii=False))


def storable(text: object, limit: int) -> str:
    """`text` as valid UTF-8 of at most `limit` characters."""
    valid = _valid(str(text)[: limit + 1])
    return valid if len(valid) <= limit else valid[: limit - 1] + "…"


def _valid(text: str) -> str:
    """A lone surrogate, as in a file's name that is not UTF-8, is written as its escape."""
    return text.encode(errors="backslashreplace").decode()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def joined(names: Sequence[str], last: str = " and ") -> str:
    """As in a sentence: a, b and c."""
    return last.join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def first_few(names: Sequence[str], most: int, last: str = " and ") -> str:
    """As in a sentence: a, b and 3 more."""
    more = [f"{len(names) - most:,} more"] * (len(names) > most)
    return joined([*names[:most], *more], last)


def in_order(members: Iterable[Any]) -> list[Any]:
    """A set's members in an order that does not depend on their hashes."""
    return sorted(members, key=_rank)


def _rank(value: Any) -> tuple[int, Any]:
    value = unwrap(value)
    if isinstance(value, int | float) and value == value:
        return 0, value
    if isinstance(value, str):
        return 1, value
    if isinstance(value, bytes):
        return 2, value
    if isinstance(value, tuple):
        return 3, [_rank(item) for item in value]
    if isinstance(value, frozenset):
        return 4, sorted(_rank(member) for member in value)
    return 5, show(value)


def _is_small_and_plain(value: object) -> bool:
    """Whether `repr`, which is many times quicker, gives the same text in bounded time."""
    values = [value]
    for each in values:
        if type(each) is str:
            if len(each) > _SMALL_TEXT:
                return False
        elif type(each) is int:
            if each.bit_length() > MAX_DECIMAL_BITS:
                return False
        elif type(each) is dict or type(each) is list or type(each) is tuple:
            if len(values) + len(each) > _FEW_VALUES:
                return False
            values += each
            if type(each) is dict:
                values += each.values()
        elif type(each) not in _ATOMS:
            return False
    return True


def _pieces(value: Any, limit: int) -> Iterator[str]:
    if isinstance(value, Instance | Reference | Wrapped):
        yield from _node_pieces(value, limit)
    elif isinstance(value, dict):
        yield "{"
        for index, (key, item) in enumerate(value.items()):
            yield ", " if index else ""
            yield from _pieces(key, limit)
            yield ": "
            yield from _pieces(item, limit)
        yield "}"
    elif isinstance(value, list):
        yield from _items("[", value, "]", limit)
    elif isinstance(value, tuple):
        yield from _items("(", value, ",)" if len(value) == 1 else ")", limit)
    elif isinstance(value, set) and value:
        yield from _items("{", in_order(value), "}", limit)
    elif isinstance(value, frozenset) and value:
        yield from _items("frozenset({", in_order(value), "})", limit)
    elif isinstance(value, str | bytes):
        yield repr(value[: limit + 1])
    elif isinstance(value, int) and value.bit_length() > MAX_DECIMAL_BITS:
        yield hex(value)
    else:
        yield repr(value)


def _node_pieces(node: Any, limit: int) -> Iterator[str]:
    if isinstance(node, Reference):
        yield f"<object #{node.label}>" if type(node.label) is int else f"<same as {node.label}>"
    elif isinstance(node, Instance):
        yield f"{title_of(node)}("
        for index, (name, item) in enumerate(node.items()):
            yield f", {name}=" if index else f"{name}="
            yield from _pieces(item, limit)
        yield ")"
    elif isinstance(node, Typed) and type(node.details) is str and type(node.value) is not list:
        yield f"{node.class_name}.{node.details}"
    elif isinstance(node, Typed) and node.value is None and node.class_name == "unchecked":
        yield "<unchecked>"
    elif isinstance(node, Standard) and node.class_name in GENERATORS:
        yield f"<{node.class_name} in state {_fingerprint(node.value)}>"
    elif isinstance(node, Typed):
        parts = node.value if type(node.value) in (tuple, list) else [node.value]
        yield from _items(f"{node.class_name}(", parts, ")", limit)
    elif isinstance(node, Array):
        yield from _array_pieces(node, limit)
    else:
        yield from _pieces(node.unwrap(), limit)


def _array_pieces(array: Array, limit: int) -> Iterator[str]:
    if array.size > _FEW_CELLS and limit < sys.maxsize:
        yield f"<{outline(array)}>"
        return
    shown = Array(
        "O", array.shape, [shortest(cell, array.dtype) for cell in array.cells()]
    ).unwrap()
    if array.shape is None:
        yield from _pieces(shown, limit)
    else:
        yield from _items(f"{array.class_name}(", [shown], ")", limit)


def title_of(node: Any) -> str:
    """An object's class, and whether it is shared."""
    name = _valid(class_name_of(node))
    if (label := getattr(node, "label", None)) is None:
        return name
    return f"{name}#{label}" if type(label) is int else f"shared {name}"


def _fingerprint(state: Any) -> str:
    """It tells two states of a generator apart, whose numbers mean nothing to a reader."""
    text = json.dumps(state, default=lambda part: repr(getattr(part, "data", part)), skipkeys=True)
    return f"{zlib.crc32(text.encode()):08x}"


def _items(opening: str, items: Iterable[object], closing: str, limit: int) -> Iterator[str]:
    yield opening
    for index, item in enumerate(items):
        yield ", " if index else ""
        yield from _pieces(item, limit)
    yield closing
