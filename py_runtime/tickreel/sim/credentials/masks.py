"""Keeps the credentials in a run's config out of all that the run stores and hashes."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgpack

from tickreel.errors import BadValue
from tickreel.sim.credentials import Credentials
from tickreel.sim.credentials.stand_ins import SEEN, hidden_in
from tickreel.sim.values import decode, encode
from tickreel.sim.values.removed import REMOVED

_STAND_IN = re.compile(rb"\[\d+ blanked\**\]")
_HASH = re.compile(rb"[0-9a-f]{12,}")


class Mask:
    """A set of credentials with their stand-ins, which it swaps in encoded values.

    The live program has the credentials, and a replayed one the stand-ins, so both give the same
    bytes to hash. A stand-in is as long as its credential, which keeps the encoding valid.
    """

    def __init__(self, config: bytes = b"", earlier: "Mask | None" = None) -> None:
        """Covers those in the encoded `config`, and those of an `earlier` mask."""
        self.of_calls: Mapping[str, str] = {}  # a state loses these too
        known = dict(earlier.stand_ins) if earlier else {}
        for secret in _secrets_in(config):
            opening = b"[%d blanked" % (len(known) + 1)
            known.setdefault(secret, opening[: len(secret) - 1].ljust(len(secret) - 1, b"*") + b"]")
        # The longest goes first, since it may hold another.
        self.stand_ins: dict[bytes, bytes] = dict(
            sorted(known.items(), key=lambda pair: -len(pair[0]))
        )

    def __bool__(self) -> bool:
        return bool(self.stand_ins)

    def add_derived(self, live: bytes, replayed: bytes) -> None:
        """Covers the hashes of a credential too, given one state as each side encodes it."""
        for real, stand_in in zip(strings_in(self.hide(live)), strings_in(replayed), strict=False):
            if real != stand_in and len(real) == len(stand_in) and _HASH.fullmatch(real):
                self.stand_ins[real] = stand_in

    def hide_in_changes(self, changes: Any) -> Any:
        """What `changes()` returned. What is wrong in it is left for its digest to name."""
        if not isinstance(changes, Mapping):
            return changes
        return {self._hidden(path): self._hidden(value) for path, value in changes.items()}

    def _hidden(self, value: Any) -> Any:
        with contextlib.suppress(BadValue):
            if (
                value is not REMOVED
                and (hidden := self.hide_in_state(data := encode(value))) != data
            ):
                return decode(hidden)
        return value

    def hide(self, data: bytes) -> bytes:
        for secret, stand_in in self.stand_ins.items():
            data = data.replace(secret, stand_in)
        return data

    def hide_in_state(self, data: bytes) -> bytes:
        return hidden_in(self.of_calls, self.hide(data)) if self.of_calls else self.hide(data)

    def reveal(self, data: bytes) -> bytes:
        for secret, stand_in in self.stand_ins.items():
            data = data.replace(stand_in, secret)
        return data


def blank_encoded(data: bytes) -> bytes:
    """An encoded value without its credentials."""
    return hidden_in(SEEN, Mask(data).hide(data))


def has_stand_in(data: bytes) -> bool:
    return _STAND_IN.search(data) is not None


def strings_in(data: bytes) -> Iterator[bytes]:
    """The texts and byte strings of the MessagePack values in `data`, up to any malformed one."""
    unpacker = msgpack.Unpacker(
        raw=True, strict_map_key=False, object_pairs_hook=list, max_buffer_size=len(data) + 1
    )
    unpacker.feed(data)
    try:
        for value in unpacker:
            waiting: list[Any] = [value]
            while waiting:
                each = waiting.pop()
                if isinstance(each, bytes):
                    yield each
                elif isinstance(each, list | tuple):
                    waiting += reversed(each)
    except (ValueError, msgpack.UnpackException):
        return


def _secrets_in(data: bytes) -> Iterator[bytes]:
    if not data or not (credentials := Credentials()).may_be_in(data):
        return
    for string in dict.fromkeys(strings_in(data)):
        text = string.decode(errors="surrogateescape")
        for found in credentials.find(text):
            yield text[found.start : found.end].encode(errors="surrogateescape")
