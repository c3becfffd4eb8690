"""Each quick way to encode or hash gives the bytes of the slow one."""

import random
import struct
from dataclasses import dataclass

import msgpack
import pytest

from tickreel import BadValue
from tickreel.sim.values import conversion, encode, encoding, graph, plain, wire
from tickreel.sim.values.instances import InstanceEncoder
from tickreel.sim.values.nans import OTHER_NAN, with_stored_nans
from tickreel.sim.values.packing import pack, sorted_atoms

LOOKALIKE = bytes.fromhex("cb7ff9000000000001")
EDGES = [
    sign * 2**power + step
    for sign in (1, -1)
    for power in (0, 5, 7, 8, 15, 16, 31, 32, 63, 64)
    for step in (-1, 0, 1)
]


@dataclass(frozen=True)
class Frozen:
    inner: object


@dataclass
class Holder:
    inner: object


def float_of(data):
    return struct.unpack(">d", data)[0]


def any_nan(rng):
    payload = rng.choice([1, 2**51, 2 ** rng.randrange(52), rng.randrange(1, 2**52)])
    return float_of((rng.getrandbits(1) << 63 | 0x7FF << 52 | payload).to_bytes(8))


def like_a_nan(rng, length):
    """Bytes in which a NaN seems to begin, and perhaps to go on into the next value."""
    start = rng.randrange(length)
    return (rng.randbytes(start) + LOOKALIKE + rng.randbytes(length))[:length]


def atom(rng):
    return rng.choice(
        [
            lambda: any_nan(rng),
            lambda: float_of(like_a_nan(rng, 8)),
            lambda: int.from_bytes(like_a_nan(rng, rng.choice([1, 2, 4, 8, 9, 16]))),
            lambda: like_a_nan(rng, rng.choice([1, 9, 203, 300])),
            lambda: "é" * rng.choice([0, 5, 16, 130]),
            lambda: rng.choice([None, True, 127, -1, -7, 0.5, float("inf"), -float("inf")]),
            lambda: rng.choice(EDGES),
        ]
    )()


def key(rng):
    return rng.choice([lambda x: x, lambda x: x, lambda x: (x, 1), Frozen])(atom(rng))


def value(rng, depth=3):
    if depth == 0:
        return atom(rng)
    few, many = range(rng.randrange(4)), range(rng.choice([4, 17, 40]))
    return rng.choice(
        [
            lambda: [value(rng, depth - 1) for _ in few],
            lambda: tuple(value(rng, depth - 1) for _ in few),
            lambda: {key(rng): value(rng, depth - 1) for _ in few},
            lambda: rng.choice([Frozen, Holder])(value(rng, depth - 1)),
            lambda: rng.choice([list, tuple, set])(atom(rng) for _ in many),
            lambda: rng.choice([set, frozenset])(key(rng) for _ in many),
            lambda: [rng.random() for _ in many],
            lambda: {index: (rng.random(), [2**70]) for index in many},
            lambda: {rng.choice(EDGES[: rng.choice([24, 60])]) for _ in many},
            lambda: {"é\ud800z"[rng.choice([0, 0, 2, 2, 1])] * rng.randrange(40) for _ in few},
            lambda: {rng.choice("az") * rng.randrange(300) for _ in many},
        ]
    )()


def outcome(encoder, state):
    try:
        return encoder(state, "state")
    except BadValue as error:
        return str(error)


def without_shortcuts(monkeypatch):
    monkeypatch.setattr("tickreel.sim.values.packing._MANY_MEMBERS", 10**9)
    monkeypatch.setattr(plain, "_MANY_ITEMS", 10**9)
    monkeypatch.setattr(conversion, "_FEW", 10**9)


def test_all_encoders_agree_with_their_walks(monkeypatch):
    rng = random.Random(1)
    states = [[value(rng), any_nan(rng)] for _ in range(400)]

    def instance(state, _):
        return InstanceEncoder(Holder, "Program").encode(Holder(state))

    def all_with(*encoders):
        return [[outcome(encoder, state) for encoder in encoders] for state in states]

    quick = all_with(encode, plain.encode_plain, instance)
    without_shortcuts(monkeypatch)
    assert quick == all_with(graph.encode_graph, plain.encode_plain, instance)


@pytest.mark.parametrize("length", [0xCB, 0xCB7F, 0x1CB7F])
def test_only_real_nans_are_changed(length):
    rng = random.Random(length)
    long = [like_a_nan(rng, length), "a" * length, [-7] * length, dict.fromkeys(range(length % 99))]
    long += [msgpack.ExtType(9, like_a_nan(rng, size)) for size in (1, 2, 4, 8, 16, 17, length)]
    for _ in range(20):
        items = [*long, *[1.5] * 3000, *(atom(rng) for _ in range(200))]
        if rng.random() < 0.5:
            items = rng.sample(items[:11] + items[3000:], 222)
        items = [wire.int_or_tagged(each) if type(each) is int else each for each in items]
        stored = pack([each if each == each else wire.NAN for each in items])
        assert OTHER_NAN.search(stored)
        assert with_stored_nans(pack(items)) == stored != pack(items)


def test_nans_and_frozen_objects_need_no_walk(monkeypatch):
    monkeypatch.delattr(encoding.ENCODER, "_walk")
    like = float_of(b"\x3f" + LOOKALIKE[:7])
    assert encode([like, -wire.NAN, Frozen(1)]) == encode([like, wire.NAN, Frozen(1)])


def test_ints_are_sorted_as_their_bytes_are():
    ints = {each for each in EDGES if -(2**63) <= each < 2**64}
    assert sorted_atoms(ints) == sorted(ints, key=pack)
    for odd in (2**64, -(2**63) - 1, 0.5, "a"):
        assert sorted_atoms({*ints, odd}) is None


def test_format_1_keeps_each_nan_of_a_set_or_dict_as_its_release_did():
    nans, stored = [-float("nan"), -float("nan")], "cb7ff8000000000000"
    assert plain.encode_plain(set(nans)).hex() == "93c70002" + stored * 2
    assert plain.encode_plain(dict.fromkeys(nans)).hex() == "82" + f"{stored}c0" * 2
