"""Finds the messages in a request, and reads what stands beside them.

A request repeats its whole history, so the list is found in the bytes, and none of it is decoded.
"""

import contextlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgpack

from tickreel.errors import TickreelError
from tickreel.reports.chats.messages import ChatMessage, MessageReader, is_message
from tickreel.reports.chats.shapes import at, fields, text
from tickreel.sim.values import decode, encode
from tickreel.sim.values.decoding import MALFORMED
from tickreel.sim.values.nodes import unwrap
from tickreel.sim.values.text import show

_ARRAYS = frozenset([*range(0x90, 0xA0), 0xDC, 0xDD])
_MAPS = frozenset([*range(0x80, 0x90), 0xDE, 0xDF])
_DEEPEST = 3
# So many texts in a list are taken for a history too, though they have no roles.
_MANY_TEXTS = 20
_SYSTEM_KEYS = "system", "instructions", "systemInstruction", "system_instruction", "system_prompt"
_MODEL_IN_ADDRESS = re.compile(r"/(?:models?|deployments)/([^/:?]+)")


class MessageList(NamedTuple):
    """A list in the encoded request `data`. Its head is at `head`, and its items from `start`."""

    data: bytes
    steps: tuple[str, ...]
    head: int
    start: int
    length: int
    has_roles: bool

    def rest(self, end: int) -> bytes:
        """The request with None in place of the list, which ends at `end`."""
        return b"".join([self.data[: self.head], b"\xc0", self.data[end:]])


class Setup(NamedTuple):
    """What a request holds beside its list of messages. `prompt` is one that is a single text."""

    model: str
    user: str
    system: ChatMessage | None
    prompt: ChatMessage | None
    others: Any


def find_messages(request: bytes) -> MessageList | None:
    with contextlib.suppress(TickreelError, IndexError, *MALFORMED):
        found = _find(request)
        if found is None and b"role" in request:  # objects and tuples are no plain maps and lists
            found = _find(encode(_plain(decode(request))))
        return found
    return None


def encoded_item(data: bytes, start: int) -> bytes:
    """It copies little more than the item, however much follows."""
    size = 4096
    while start + size < len(data):
        with contextlib.suppress(msgpack.OutOfData):
            return next(encoded_items(data[start : start + size], 0, 1))
        size *= 8
    return next(encoded_items(data, start, 1))


def encoded_items(data: bytes, start: int, count: int) -> Iterator[bytes]:
    unpacker, done = _unpacker(memoryview(data)[start:]), start
    for _ in range(count):
        unpacker.skip()
        yield data[done : (done := start + unpacker.tell())]


def setup_of(
    request: Any, steps: tuple[str, ...] | None, reader: MessageReader, *, is_http: bool
) -> Setup:
    """`steps` lead to the list of messages, if there is one."""
    home = steps[:-1] if steps else ("json",) * is_http
    beside, address = fields(at(request, *home)), text(at(request, "url")) if is_http else ""
    in_address = _MODEL_IN_ADDRESS.search(address) if steps else None
    model = text(beside.get("model"), at(request, "model"), in_address and in_address[1])
    user = text(*map(beside.get, ("user", "safety_identifier")), at(beside, "metadata", "user_id"))
    system, prompt, used = None, None, list((steps or ())[-1:])
    if steps is None:
        key = "input" if address.partition("?")[0].endswith("/responses") else "prompt"
        if not (model and text(beside.get(key))):
            return Setup(model, "", None, None, request)
        prompt, used = reader.message(beside[key], "user"), [key]
    if key := next((each for each in _SYSTEM_KEYS if beside.get(each)), ""):
        system = ChatMessage("system", reader.message(beside[key]).parts)
    others = None if steps == () else _without(request, home, [*used, key])
    return Setup(model, user, system, prompt, others)


def _without(value: Any, home: tuple[str, ...], keys: list[str]) -> Any:
    if home:
        return {**fields(value), home[0]: _without(at(value, home[0]), home[1:], keys)}
    return {key: item for key, item in fields(value).items() if key not in keys}


def _find(data: bytes) -> MessageList | None:
    texts = None
    for found in _lists(data, _unpacker(data), ()):
        if found.has_roles:
            return found
        texts = texts or found
    return texts


def _lists(data: bytes, unpacker: Any, steps: tuple[str, ...]) -> Iterator[MessageList]:
    head = unpacker.tell()
    if data[head] in _MAPS and len(steps) < _DEEPEST:
        for _ in range(unpacker.read_map_header()):
            if isinstance(key := unpacker.unpack(), str):
                yield from _lists(data, unpacker, (*steps, key))
            else:
                unpacker.skip()
        return
    if data[head] in _ARRAYS and (
        length := (header := _unpacker(data[head : head + 5])).read_array_header()
    ):
        start = head + header.tell()
        with contextlib.suppress(TickreelError):  # a tuple starts with a tag, which is no value
            first = decode(encoded_item(data, start))
            if is_message(first) or (length > _MANY_TEXTS and _is_text(first)):
                yield MessageList(data, steps, head, start, length, is_message(first))
    unpacker.skip()


def _is_text(value: Any) -> bool:
    return any(" " in text(each) for each in (value, *fields(value).values()))


def _unpacker(data: bytes | memoryview) -> Any:
    unpacker = msgpack.Unpacker(max_buffer_size=0, read_size=len(data) + 1, strict_map_key=False)
    unpacker.feed(data)
    return unpacker


def _plain(value: Any) -> Any:
    value = unwrap(value)
    if isinstance(value, dict):
        return {text(key) or show(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value if isinstance(value, str | bytes | int | float | None) else show(value)
