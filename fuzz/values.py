"""Encoded values. Each that decodes is loaded, shown, searched, compared and encoded again."""

import collections
import contextlib
import datetime as dt
import enum
import json
import uuid
from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path, PurePath
from random import Random
from typing import Any

import msgpack
import msgspec
import numpy
import object_graphs

from fuzz.target import Target
from fuzz.trees import mutated
from tickreel.backend.tree import matching_rows, tree_rows
from tickreel.errors import TickreelError
from tickreel.reports.diff import differences
from tickreel.sim.values import decode, encode, load, wire
from tickreel.sim.values.json_form import to_json_form
from tickreel.sim.values.labels import decode_for_reading
from tickreel.sim.values.linking import encode_linked, link
from tickreel.sim.values.text import show

_BROKEN = (ValueError, TypeError, LookupError, OverflowError, RecursionError)
_Mood = enum.Enum("_Mood", "CALM CROSS")
_Point = collections.namedtuple("_Point", "x y")


@cache
def _encoded() -> list[bytes]:
    rows = numpy.array([(1, "a")], [("n", "i2"), ("name", "U3")])
    groups = [
        [numpy.arange(18).reshape(2, 9), numpy.ones(17, "f2"), numpy.array([1j]), numpy.int8(3)],
        [numpy.array(["a", "bc"]), numpy.array([None, [1]], object), rows, numpy.zeros((0, 2))],
        [numpy.array(["2020"], "M8[D]"), numpy.array([[True]]), {numpy.float32(0.1): 2**70}],
        [dt.date(2020, 1, 2), dt.time(3), dt.timedelta(1), range(3), {Fraction(1, 3), 1j}],
        [Decimal("1.5"), uuid.UUID(int=1), PurePath("a"), _Mood.CALM, {_Point(1, 2): _Mood.CROSS}],
        [Random(1), numpy.random.default_rng(1), numpy.random.Philox(1)],
        [numpy.random.RandomState(1), collections.deque([1]), collections.Counter("ab")],
    ]
    roots = [object_graphs.graph(seed, list.sort) for seed in range(40)]
    small = [root for root, nodes in roots if len(nodes) < 6]
    graphs = [each for root in small for each in object_graphs.encodings(root)]
    return [*(encode(dict(zip("abcde", each, strict=False))) for each in groups), *graphs]


def _as_tree(data: bytes) -> Any:
    """Maps and tags become dicts of a `kind`, so that keys and a class's names are mutated too."""

    def tag(code: int, content: bytes) -> Any:
        inner = msgpack.unpackb(content) if code == wire.OBJECT else content
        return {"kind": "tag", "code": code, "content": inner}

    def pairs(found: Any) -> Any:
        return {"kind": "map", "pairs": [list(pair) for pair in found]}

    return msgpack.unpackb(data, ext_hook=tag, object_pairs_hook=pairs, strict_map_key=False)


def _as_bytes(tree: Any) -> bytes:
    packer = msgpack.Packer(unicode_errors="surrogatepass")
    if isinstance(tree, list):
        return bytes(packer.pack_array_header(len(tree)) + b"".join(map(_as_bytes, tree)))
    if isinstance(tree, dict) and "pairs" in tree:
        items = (_as_bytes(key) + _as_bytes(item) for key, item in tree["pairs"])
        return bytes(packer.pack_map_header(len(tree["pairs"])) + b"".join(items))
    if isinstance(tree, dict) and "code" in tree:
        content = tree["content"]
        tree = msgpack.ExtType(
            tree["code"], content if isinstance(content, bytes) else _as_bytes(content)
        )
    return bytes(packer.pack(tree))


@cache
def _donors() -> list[Any]:
    return list(map(_as_tree, _encoded()))


def _mutate(data: bytes, chance: Random) -> bytes | None:
    try:
        return _as_bytes(mutated(_as_tree(data), chance, _donors()))
    except (*_BROKEN, msgpack.UnpackException):
        return None


def _check(data: bytes, scratch: Path) -> None:
    try:
        tree, readable = decode(data), decode_for_reading(data)
    except TickreelError:
        return
    with contextlib.suppress(TickreelError):
        load(data)
    with contextlib.suppress(TickreelError):
        encode_linked(link(data), shares_containers=True)
    with contextlib.suppress(TickreelError):
        decode(encode(tree))
    show(readable, 2000)
    json.dumps(to_json_form(readable), allow_nan=False)
    before = decode_for_reading(min(_encoded(), key=lambda each: abs(len(each) - len(data))))
    list(differences(before, readable))
    msgspec.json.encode([tree_rows(readable, before, {}), matching_rows(readable, before, "")])


VALUE = Target(lambda _: _encoded(), _mutate, _check)
