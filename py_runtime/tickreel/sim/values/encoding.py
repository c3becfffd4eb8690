"""The encoder behind digests and storage."""

from typing import Any

import msgpack

from tickreel.errors import BadValue, Damaged, TickreelError
from tickreel.sim.values import wire
from tickreel.sim.values.arrays import LARGE_BYTES, few_floats
from tickreel.sim.values.graph import encode_graph
from tickreel.sim.values.loading import load
from tickreel.sim.values.nans import with_stored_nans
from tickreel.sim.values.nodes import Array
from tickreel.sim.values.objects import READERS
from tickreel.sim.values.packing import Encoder, new_pack, pack, sorted_atoms
from tickreel.sim.values.plain import PLAIN, to_plain
from tickreel.sim.values.tagging import (
    ATOMS,
    NODE_TYPES,
    PLAIN_TYPES,
    convert,
    tagged_node,
)

_MOST_OBJECTS = 100
# What each byte may start: a tag, a dict with two keys or more, or neither.
_TAG, _TWO_KEYS = 1, 2
_HEADS = bytes(
    _TAG * (0xC7 <= byte <= 0xC9 or 0xD4 <= byte <= 0xD8)
    + _TWO_KEYS * (0x82 <= byte <= 0x8F or byte == 0xDE)
    for byte in range(256)
)


def _tagged(met: dict[int, object], value: Any) -> Any:
    """What msgpack stores for a value. Raises TypeError where only the whole graph can tell."""
    kind = type(value)
    if kind is tuple:
        return [wire.TUPLE_TAG, *value]
    if kind.__name__ == "ndarray" and (few := few_floats(value)) is not None:
        return tagged_node(few)
    if reader := READERS[kind]:
        layout, attributes = reader.read(value)
        if (id(value) in met and not reader.frozen) or len(met) > _MOST_OBJECTS:
            raise TypeError("the object is shared, or one of so many that the walk is quicker")
        met[id(value)] = value  # kept, so that no other takes its address
        return [layout.tag, None, *attributes]
    if kind is int:
        return wire.int_or_tagged(value)
    if kind in wire.SET_TAGS:
        return [wire.SET_TAGS[kind], *(sorted_atoms(value) or _sorted_members(met, value))]
    if kind in PLAIN_TYPES:
        return value
    if kind is Array and len(value.data) >= LARGE_BYTES:
        raise TypeError("its bytes would be searched for NaNs, which takes longer than the walk")
    return tagged_node(value) if kind in NODE_TYPES else _tagged(met, convert(value))


def _sorted_members(met: dict[int, object], members: Any) -> list[Any]:
    packed = new_pack()
    tagged = [_tagged_deeply(met, member) for member in members]
    return sorted(tagged, key=lambda member: with_stored_nans(packed(member)))


def _tagged_deeply(met: dict[int, object], value: Any) -> Any:
    """Tags a set's member all the way down, so that sets within sets are sorted once."""
    kind = type(value)
    if kind is msgpack.ExtType:
        return value
    tagged = _tagged(met, value)
    if kind in ATOMS or kind in wire.SET_TAGS:
        return tagged
    if type(tagged) is dict:
        return {_tagged_deeply(met, key): _tagged_deeply(met, item) for key, item in tagged.items()}
    return [_tagged_deeply(met, item) for item in tagged] if type(tagged) is list else tagged


ENCODER = Encoder(_tagged, encode_graph, mends_nans=True)
encode = ENCODER.encode


def encoder_of(reel_format: int) -> Encoder:
    return PLAIN if reel_format == 1 else ENCODER


def format_of(encoder: Encoder) -> int:
    return 1 if encoder is PLAIN else 2


def encode_for_storage(value: object, root: str, encoder: Encoder = ENCODER) -> tuple[bytes, Any]:
    """The bytes of `value`, and the copy that a program will get from them."""
    try:
        data = encoder.encode(value, root)
    except MemoryError:
        limit = wire.MAX_VALUE_BYTES >> 20
        raise BadValue(root, f"does not fit into memory, and the limit is {limit} MiB") from None
    if len(data) <= wire.MAX_EQUAL_HASHES and _TAG not in (heads := data.translate(_HEADS)):
        # Most inputs: too short to pass a limit, and with nothing for the decoder's hooks to do.
        copy = msgpack.unpackb(data, strict_map_key=False, unicode_errors="surrogatepass")
        if _TWO_KEYS not in heads or pack(copy) == data:  # two keys may be stored alike
            return data, copy
    if len(data) > wire.MAX_VALUE_BYTES:
        raise BadValue(root, f"is larger than the limit of {wire.MAX_VALUE_BYTES >> 20} MiB")
    try:
        return data, load(data, root)
    except BadValue:
        raise
    except TickreelError as error:
        if isinstance(error, Damaged):  # walking a value that is too large would take long
            to_plain(value, root)  # names the place, if there is one
        raise BadValue(root, f"cannot be stored. {error}") from None
