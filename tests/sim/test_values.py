import enum
import json
import struct
import tracemalloc
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass, field

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tickreel import BadValue, Damaged, TickreelError, Unsupported
from tickreel.sim.values import decode, decode_many, encode, encode_for_storage, wire
from tickreel.sim.values.json_form import to_json_form
from tickreel.sim.values.paths import format_path
from tickreel.sim.values.plain import PLAIN, encode_plain, to_plain
from tickreel.sim.values.text import show

ATOMS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.integers(-(2**200), 2**200),
    st.floats(),
    st.text(st.characters(min_codepoint=0, max_codepoint=0xFFFF), max_size=5),
    st.binary(max_size=5),
)
KEYS = st.recursive(
    ATOMS, lambda inner: st.lists(inner, max_size=3).map(tuple) | st.frozensets(inner), max_leaves=4
)
VALUES = st.recursive(
    KEYS | st.sets(KEYS, max_size=4),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)
NAN = float("nan")
Pair = namedtuple("Pair", "x y")


class Color(enum.Enum):
    RED = 1
    CORNER = (0, 1)


class Size(enum.IntEnum):
    SMALL = 1


@dataclass
class Ghost:
    pos: object
    color: Color = Color.RED


@dataclass(frozen=True)
class Cell:
    x: int
    y: int


def exact(value):
    """A form that is equal only for equal types, order and signs."""
    if isinstance(value, dict):
        return type(value).__name__, [(exact(key), exact(item)) for key, item in value.items()]
    if isinstance(value, set | frozenset):
        return type(value).__name__, sorted(repr(exact(member)) for member in value)
    if isinstance(value, list | tuple):
        return type(value).__name__, [exact(item) for item in value]
    return type(value).__name__, repr(value)


def nested(levels, innermost=0, wrap=lambda value: [value]):
    for _ in range(levels):
        innermost = wrap(innermost)
    return innermost


def float_of(bits):
    return struct.unpack(">d", bytes.fromhex(bits))[0]


@settings(max_examples=150)
@given(VALUES)
def test_a_value_comes_back_with_its_types_and_order(value):
    data, copy = encode_for_storage(value, "value")
    assert exact(copy) == exact(decode(data)) == exact(value)
    assert encode(copy) == encode(to_plain(value, "value")) == data
    assert json.loads(json.dumps(to_json_form(copy), allow_nan=False)) == to_json_form(copy)


def test_values_that_python_calls_equal_have_different_bytes():
    values = [1, 1.0, True, 0.0, -0.0, [1], (1,), {1}, frozenset({1}), {1: 0, 2: 0}, {2: 0, 1: 0}]
    assert len({encode(value) for value in values}) == len(values)


@pytest.mark.parametrize("power", [63, 64, 71, 72, 20_000])
def test_ints_of_any_size(power):
    numbers = [sign * (2**power + step) for sign in (1, -1) for step in (-1, 0, 1)]
    assert decode(encode(numbers)) == numbers


@pytest.mark.parametrize(
    "bits", ["fff8000000000000", "7ff8000000000001", "7ffc000000000000", "7ff0000000000001"]
)
@pytest.mark.parametrize(
    "place", [lambda x: x, lambda x: {"a": [(x,)]}, lambda x: {x: 1}, lambda x: {x, 1.5, -1.5}]
)
def test_every_nan_is_one_nan(bits, place):
    assert encode(place(float_of(bits))) == encode(place(NAN))
    assert bytes.fromhex("cb7ff8000000000000") in encode(place(float_of(bits)))


def test_bytes_that_look_like_a_nan_are_kept():
    value = [bytes.fromhex("cbfff8000000000001"), 0xCBFFF800]
    assert decode(encode(value)) == value


def test_a_set_has_the_same_bytes_in_any_order():
    assert list({0, 8}) != list({8, 0})
    assert encode({0, 8}) == encode({8, 0})


def test_sets_within_sets_are_not_exponential():
    value = nested(60, frozenset(), lambda inner: frozenset({inner, 1, (2, 3)}))
    assert encode(decode(encode(value))) == encode(value)


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (Ghost(Pair(1, 2)), {"pos": (1, 2), "color": 1}),
        ([Color.CORNER, Size.SMALL], [(0, 1), 1]),
        ({Color.CORNER: 1, Pair(2, 3): 2}, {(0, 1): 1, (2, 3): 2}),
        ({Cell(1, 2): Cell(3, 4)}, {(1, 2): {"x": 3, "y": 4}}),
        ({Cell(1, 2), Pair(0, Color.RED)}, {(1, 2), (0, 1)}),
        (defaultdict(list, b=[1], a=[]), {"b": [1], "a": []}),
        (Counter("baa"), {"b": 1, "a": 2}),
        (OrderedDict(b=1, a=2), {"b": 1, "a": 2}),
        (deque([1, (2,)], maxlen=4), [1, (2,)]),
        (bytearray(b"ab"), b"ab"),
        (memoryview(b"abcd")[::2], b"ac"),
        (numpy.arange(4).reshape(2, 2), [[0, 1], [2, 3]]),
        (numpy.arange(4)[::2], [0, 2]),
        (numpy.array([-numpy.nan, 0.5], "float32"), [NAN, 0.5]),
        ([numpy.float64(1.5), numpy.uint64(2**63), numpy.bool_(True)], [1.5, 2**63, True]),
        ({numpy.str_("a"): numpy.array(3)}, {"a": 3}),
    ],
)
def test_accepted_types_come_back_plain(value, plain):
    assert encode_plain(value) == encode(plain)
    assert exact(encode_for_storage(value, "value", PLAIN)[1]) == exact(plain)
    if "numpy" not in repr(type(value)) and "np." not in repr(value):
        assert exact(encode_for_storage(value, "value")[1]) == exact(plain)


def test_the_encoder_may_be_entered_while_it_runs_and_after_a_refusal():
    @dataclass(init=False)
    class Packed:
        data: bytes = field(init=False, default=property(lambda self: encode([1, 2])))

        def __init__(self):
            pass

    with pytest.raises(BadValue):
        encode(["half", object()])
    assert decode(encode(["a", Packed(), "z"])) == ["a", {"data": b"\x92\x01\x02"}, "z"]


def test_a_refusal_gives_the_path_and_a_way_out():
    with pytest.raises(BadValue) as refusal:
        encode({"ghosts": [0, 1, Ghost(object())]}, "state")
    assert str(refusal.value) == (
        "state.ghosts[2].pos is an object; leave it out of snapshot(), or return its contents as "
        "a tuple or dict"
    )
    assert refusal.value.path == "state.ghosts[2].pos"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({(1, 2): len}, "inputs[(1, 2)] is a builtin_function_or_method"),
        ({"a b": object()}, "inputs['a b'] is an object"),
        ({"seen": {object()}}, "inputs.seen has a key or member that is or holds an object"),
        ([{object(): 1}], "inputs[0] has a key or member that is or holds an object"),
        ([Ghost], "inputs[0] is a type"),
        ([iter(())], "inputs[0] is a tuple_iterator"),
        ([type("Bag", (dict,), {"__slots__": "lid"})()], "inputs[0] is a Bag"),
        ([type("Name", (bytes,), {})()], "inputs[0] is a Name"),
        ([numpy.array([object()])], "inputs[0][0] is an object"),
        ([{Color.RED: 0, 1: 0}], "inputs[0] has two keys that are both stored as 1"),
        ([{Color.RED: "long" * 30, 1: 0}], "inputs[0] has two keys that are both stored as 1"),
    ],
)
def test_other_values_are_refused(value, text):
    with pytest.raises(BadValue) as refusal:
        encode_for_storage(value, "inputs")
    assert str(refusal.value).startswith(text)


def test_a_value_that_contains_itself_is_refused():
    value = {"links": []}
    value["links"] += [value, value]
    with pytest.raises(BadValue, match=r"^state\.links\[0\].*contains itself"):
        encode(value, "state")


@pytest.mark.parametrize("wrap", [lambda x: [x], lambda x: (x,), lambda x: {"a": x}])
@pytest.mark.parametrize("innermost", [0, -NAN])
def test_nesting_ends_at_100_levels(wrap, innermost):
    deepest = nested(100, innermost, wrap)
    assert exact(decode(encode(deepest))) == exact(to_plain(deepest, "value")) == exact(deepest)
    for too_deep in (wrap(deepest), nested(100, [], wrap), nested(3000, innermost, wrap)):
        with pytest.raises(BadValue, match="more than 100 levels"):
            encode(too_deep)


def test_what_follows_a_value_is_not_counted_one_by_one(monkeypatch):
    monkeypatch.setattr(wire, "MAX_VALUES", 1000)
    with pytest.raises(Damaged):
        decode(encode(0) + encode([0] * 2000))


def test_a_value_past_a_limit_is_refused_without_a_walk_through_it(monkeypatch):
    monkeypatch.setattr(wire, "MAX_VALUES", 1000)
    monkeypatch.delattr("tickreel.sim.values.encoding.to_plain")
    with pytest.raises(BadValue, match="more than 1,000 values"):
        encode_for_storage([0] * 2000, "inputs")


def test_the_writer_refuses_what_the_reader_would(monkeypatch):
    monkeypatch.setattr(wire, "MAX_VALUES", 1000)
    monkeypatch.setattr(wire, "MAX_VALUE_BYTES", 2**20)
    data, largest = encode_for_storage([300] * 999, "inputs")
    assert decode_many(data, 1) == [largest]
    with pytest.raises(BadValue, match="more than 1,000 values"):
        encode_for_storage([300] * 1000, "inputs")
    with pytest.raises(BadValue, match="larger than the limit of 1 MiB"):
        encode_for_storage(bytes(2**20), "inputs")
    with pytest.raises(BadValue, match="keys with one hash"):
        encode_for_storage({index * (2**61 - 1) for index in range(65)}, "inputs")


def array_of(count):
    return b"\xdd" + count.to_bytes(4, "big")


TUPLE, SET = b"\xc7\0\1", b"\xc7\0\2"
BOMBS = {
    "deep": (lambda: b"\x91" * 100_000 + b"\x00", Unsupported),
    "empty dicts": (lambda: array_of(5_000_000) + b"\x80" * 5_000_000, Unsupported),
    "claims much": (lambda: array_of(2**32 - 1), Damaged),
    "claims on each level": (lambda: array_of(1_000_000) * 90 + bytes(1_000_000), Damaged),
    "equal hashes": (
        lambda: encode((*range(0, 20_000 * (2**61 - 1), 2**61 - 1),)).replace(TUPLE, SET, 1),
        Unsupported,
    ),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_without_the_memory(name):
    make, error = BOMBS[name]
    data = make()
    tracemalloc.start()
    try:
        with pytest.raises(error):
            decode(data)
        assert tracemalloc.get_traced_memory()[1] < 32 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "data",
    [
        "",
        "c1",  # no such type
        "0000",  # two values
        "92 01",  # cut short
        "a1 ff",  # not UTF-8
        "c70001",  # a tag alone
        "92 00 c70001",  # a tag that is not first
        "91 c7000b",  # an unknown tag
        "91 d40100",  # a tag with data
        "81 90 00",  # a list as a key
        "92 c70002 90",  # a list in a set
        "82 01 00 01 00",  # one key twice
    ],
)
def test_malformed_bytes_are_damage(data):
    with pytest.raises(Damaged):
        decode(bytes.fromhex(data))


@settings(max_examples=200)
@given(st.lists(st.sampled_from([b"\x92", b"\x81", TUPLE, SET]) | st.binary(max_size=2)))
def test_any_bytes_give_a_value_or_a_tickreel_error(pieces):
    try:
        value = decode(b"".join(pieces))
    except TickreelError:
        return
    assert exact(decode(encode(value))) == exact(value)


@pytest.mark.parametrize(
    ("value", "form"),
    [
        ({"a": (1, 2.5, None, True, "x")}, {"a": [1, 2.5, None, True, "x"]}),
        ({10, 9, "a"}, {"$set": [9, 10, "a"]}),
        (frozenset(), {"$frozenset": []}),
        (b"\xff", {"$bytes": "/w=="}),
        ([NAN, float("-inf")], [{"$float": "nan"}, {"$float": "-inf"}]),
        ({(1, 2): "a"}, {"$dict": [[[1, 2], "a"]]}),
        ({"$set": [1]}, {"$dict": [["$set", [1]]]}),
        ([2**100, 2**20_000], [2**100, {"$int": "0x1" + "0" * 5000}]),
    ],
)
def test_json_form(value, form):
    assert to_json_form(value) == form


def test_values_and_paths_as_text():
    value = {"a": [(1,), {3, 2}, frozenset({b"x"}), set()]}
    assert show(value) == "{'a': [(1,), {2, 3}, frozenset({b'x'}), set()]}"
    assert show("x" * 1000, 10) == "'xxxxxxxx…"
    assert show(2**20_000, 6) == "0x100…"
    assert format_path(["ghosts", 2, "pos", (1, 2), "a b"]) == "ghosts[2].pos[(1, 2)]['a b']"


def test_a_value_that_exhausts_memory_is_refused_by_name():
    class Vast(enum.Enum):
        ONE = 1

        @property
        def value(self):
            raise MemoryError

    with pytest.raises(BadValue, match="inputs does not fit into memory"):
        encode_for_storage([Vast.ONE], "inputs")
