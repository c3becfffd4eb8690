"""Has msgpack encode a value in C, and notices where that is not enough."""

from bisect import bisect_left
from collections.abc import Callable, Collection
from functools import partial
from itertools import pairwise
from typing import Any

import msgpack

from tickreel.sim.values import wire
from tickreel.sim.values.nans import OTHER_NAN, with_stored_nans

# What msgpack stores for a value that it has no type for. It may keep notes in the dict.
Hook = Callable[[dict[int, object], Any], Any]

_KEPT_BUFFER_BYTES = 2**20
_MANY_MEMBERS, _CACHED_MEMBERS = 4, 512
# Within each of these ranges, the bytes of ints have the order of their values.
_INT_RANGES = -(2**63), -(2**31), -(2**15), -(2**7), -32, 0, 2**64
_NOT_PACKED = TypeError, AttributeError, LookupError, ValueError, BufferError, RecursionError


class Encoder:
    """One encoding of values. What `hook` refuses, or msgpack gets wrong, goes to `walk`."""

    def __init__(
        self, hook: Hook, walk: Callable[[object, str], bytes], *, mends_nans: bool = False
    ) -> None:
        """One `mends_nans` in place if its walk keeps all keys and members that come out alike."""
        self._mends_nans = mends_nans
        self._hook = hook
        self._walk = walk
        # A packer in use is out of this list, because entering one twice corrupts its output.
        self._idle: list[tuple[Any, dict[int, object]]] = []

    def encode(self, value: object, root: str = "value") -> bytes:
        """The bytes of `value`. Raises BadValue, with a path from `root`, if it has none."""
        try:
            pack, notes = packer = self._idle.pop()
        except IndexError:
            pack, notes = packer = self._new_packer()
        try:
            data: bytes | None = pack(value)
        except _NOT_PACKED:
            data = None  # a refusal raised in here would have msgpack's traceback before it
        if data is None:
            return self._walk(value, root)
        if notes:
            notes.clear()
        if len(data) < _KEPT_BUFFER_BYTES:
            self._idle.append(packer)
        if len(data) > wire.MAX_DEPTH and wire.too_deep(data):
            return self._walk(value, root)
        if OTHER_NAN.search(data):
            return with_stored_nans(data) if self._mends_nans else self._walk(value, root)
        return data

    def encode_each(self, values: Collection[object]) -> list[bytes] | None:
        """As `encode` would give them, with its checks made once. None if any needs the walk."""
        try:
            pack, notes = packer = self._idle.pop()
        except IndexError:
            pack, notes = packer = self._new_packer()
        try:
            parts: list[bytes] = list(map(pack, values))
        except _NOT_PACKED:
            return None
        notes.clear()
        joined = b"".join(parts)
        if len(joined) < _KEPT_BUFFER_BYTES:
            self._idle.append(packer)
        if OTHER_NAN.search(joined):
            return None
        for part in parts:
            if len(part) > wire.MAX_DEPTH and wire.too_deep(part):
                return None
        return parts

    def _new_packer(self) -> tuple[Any, dict[int, object]]:
        notes: dict[int, object] = {}
        default = partial(self._hook, notes)
        return msgpack.Packer(strict_types=True, default=default, buf_size=400).pack, notes


def pack(value: object, default: Callable[[Any], Any] | None = None) -> bytes:
    """For a value that needs no checks."""
    return new_pack(default)(value)


def new_pack(default: Callable[[Any], Any] | None = None) -> Callable[[object], bytes]:
    """`pack` for many values, one after another."""
    packer = msgpack.Packer(
        strict_types=True, default=default, buf_size=400, unicode_errors="surrogatepass"
    )
    return packer.pack  # type: ignore[no-any-return]


def sorted_atoms(members: Collection[Any]) -> list[Any] | None:
    """Many ints or many strings in the order of their bytes. None for any other members."""
    if len(members) < _MANY_MEMBERS:
        return None
    atoms, kinds = [*members], set[type]()
    # A set's members lie all over memory. Slicing fetches many at once, which `map` does not.
    for start in range(0, len(atoms), _CACHED_MEMBERS):
        kinds.update(map(type, atoms[start : start + _CACHED_MEMBERS]))
    if kinds == {str}:
        return sorted(atoms, key=new_pack())
    if kinds != {int}:
        return None
    ints = atoms
    ints.sort()
    if ints[0] < _INT_RANGES[0] or ints[-1] >= _INT_RANGES[-1]:
        return None
    if ints[0] >= 0:
        return ints
    cuts = [bisect_left(ints, start) for start in _INT_RANGES]
    int64, int32, int16, int8, fixint, natural = (ints[a:b] for a, b in pairwise(cuts))
    return natural + int8 + int16 + int32 + int64 + fixint
