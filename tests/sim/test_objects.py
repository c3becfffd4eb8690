"""Objects and arrays: what a hash covers of them, and what a program gets back."""

import datetime
import enum
import functools
import itertools
import json
import logging
import os
import pickle
import random
import subprocess
import sys
import threading
import uuid
from collections import deque, namedtuple
from copy import copy as lookalike
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import attrs
import msgspec
import numpy
import object_graphs
import pydantic
import pytest
from games import probe, record_walk, verify
from object_graphs import encodings, graph

import tickreel
from tickreel import BadValue, Damaged, TickreelError
from tickreel.sim.values import decode, encode, load
from tickreel.sim.values.arrays import from_numpy
from tickreel.sim.values.graph import encode_graph
from tickreel.sim.values.json_form import to_json_form
from tickreel.sim.values.text import show
from tickreel.sim.values.wire import hashed


class Plain:
    def __init__(self, **attributes):
        vars(self).update(attributes)


class Other(Plain):
    pass


class Slotted:
    __slots__ = ("__hidden", "unset", "x")

    def __init__(self, x):
        self.x, self.__hidden = x, 2


@dataclass
class Unit:
    x: int = 0
    unchecked = ("label", "x")

    @functools.cached_property
    def bag(self):
        return []

    @functools.cached_property
    def label(self):
        return str(self.x)


@dataclass(frozen=True)
class Cell:
    x: object


@dataclass(eq=False)
class Coin:
    worth: int = 1


@attrs.define
class Defined:
    x: int


class Model(pydantic.BaseModel, extra="allow"):
    x: int = pydantic.Field(alias="X")
    _secret: int = 2


class Packet(msgspec.Struct, rename="upper", tag=True):
    x: int


class Beat(msgspec.Struct, array_like=True):
    x: int


Move, Attack = namedtuple("Move", "x"), namedtuple("Attack", "x")
Door, Lamp = enum.Enum("Door", "OPEN"), enum.Enum("Lamp", "ON")


class Hit(Move):
    pass


class Page(pydantic.BaseModel):
    address: pydantic.HttpUrl


def with_extra(value, **attributes):
    vars(value).update(attributes)
    return value


def twice(value):
    return [value, value]


@pytest.mark.parametrize(
    ("before", "after", "path"),
    [
        (with_extra(Unit(), hp=9), with_extra(Unit(), hp=8), "it.hp"),
        (Plain(), Other(), "it.__class__"),
        (Unit(), {"x": 0}, "it.__class__"),
        (Move(1), Attack(1), "it.__class__"),
        (Door.OPEN, Lamp.ON, "it.__class__"),
        (enum.IntEnum("Door", "OPEN").OPEN, enum.IntEnum("Foe", "ORC").ORC, "it.__class__"),
        (Door.OPEN, enum.Enum("Door", "SHUT").SHUT, "it.__class__"),
        (namedtuple("At", "x y")(1, 2), namedtuple("At", "y x")(1, 2), "it.__class__"),
        (with_extra(Hit(1), hp=1), with_extra(Hit(1), hp=2), "it.__class__"),
        (numpy.ma.array([1], "f4"), numpy.ma.array([1], "f8"), "it.__class__"),
        (with_extra(Unit(), bag=["sword"]), with_extra(Unit(), bag=["potion"]), "it.bag[0]"),
        (Unit(1), Unit(2), "it.x"),
        ({Coin()}, {Coin(), Coin()}, "it"),
        ({Coin(): 1}, {Coin(): 2}, "it[Coin(worth=1)]"),
        (twice(Unit()), [Unit(), Unit()], "it[0]"),
        (Slotted(1), Slotted(2), "it.x"),
        (numpy.zeros(2, "f4"), numpy.zeros(2, "f8"), "it.__class__"),
        (numpy.zeros((0, 2)), numpy.zeros((0, 3)), "it"),
        (numpy.eye(2), numpy.tri(2), "it[1][0]"),
        (datetime.date(2020, 1, 1), "2020-01-01", "it"),
    ],
)
@pytest.mark.parametrize("detail", ["digests", "full"])
def test_a_changed_object_diverges_and_is_named(reel, before, after, path, detail):
    record_walk(reel, probe(lambda tick: {"it": before}), ticks=2, detail=detail)
    assert verify(reel, probe(lambda tick: {"it": before})).verdict == "verified"
    report = verify(reel, probe(lambda tick: {"it": after}), details=True)
    assert (report.verdict, report.divergence.fields[0].path) == ("diverged", path)
    assert report.divergence.fields[0].tick == (1 if detail == "full" else 2)
    json.loads(pickle.loads(pickle.dumps(report)).to_json())


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (Plain(y=1, x=[Plain()]), {"x": [{}], "y": 1}),
        (SimpleNamespace(x=1), {"x": 1}),
        (Slotted(1), {"_Slotted__hidden": 2, "x": 1}),
        (with_extra(Unit(1), hp=9), {"x": 1}),
        (Defined(1), {"x": 1}),
        (Model(X=1, more=3), {"x": 1, "_secret": 2, "more": 3}),
        (Packet(1), {"x": 1, "type": "Packet"}),
        ({Cell((1,)): Move(Door.OPEN)}, {((1,),): (1,)}),
    ],
)
def test_an_object_comes_back_as_its_attributes(value, plain):
    assert repr(load(encode(value))) == repr(plain)


@pytest.mark.parametrize(
    "value",
    [
        datetime.datetime(2020, 1, 2, 3, 4, 5, 6, datetime.UTC),
        datetime.date(2020, 1, 2),
        datetime.time(1, 2),
        datetime.timedelta(-1, 2, 3),
        Decimal("1.10"),
        Fraction(1, 3),
        1 - 2j,
        uuid.UUID(int=7),
        range(1, 2**70, 3),
        Path("maps/town.json"),
    ],
)
def test_a_standard_value_comes_back_as_itself(value):
    assert repr(load(encode({value: [value]}))) == repr({value: [value]})


@pytest.mark.parametrize(
    "value",
    [threading.Lock(), random.SystemRandom(), logging.getLogger(), print, numpy.longdouble(1)],
)
def test_an_attribute_that_cannot_be_read_is_refused(value):
    with pytest.raises(BadValue) as refusal:
        encode([with_extra(Unit(), tool=value)], "state")
    assert refusal.value.path == "state[0].tool"


def test_what_makes_no_difference_to_a_program_makes_none_to_the_hash():
    drawn = Unit()
    assert drawn.label == "0"
    assert encode(drawn) == encode(Unit())
    assert encode(Plain(x=1, y=2)) == encode(Plain(y=2, x=1))
    assert encode(twice(Cell(1))) == encode([Cell(1), Cell(1)])


def test_plain_keys_stand_beside_keys_that_take_the_walk():
    value = {(): 1, 2**70: 2, frozenset(): "\ud800"}
    assert load(encode_graph(value, "value")) == value


def test_sharing_cycles_and_lookalikes_come_back():
    hero = Plain()
    hero.pet = Plain(owner=hero)
    state = load(encode({"all": [hero], "by": {hero: 1}, "coins": {Coin(), Coin()}, "hero": hero}))
    assert state["hero"] is state["all"][0] is state["hero"]["pet"]["owner"]
    assert state["by"][state["hero"]] == 1
    assert sorted(map(tuple, state["coins"])) == [(1,), (1,)]


def test_neighbours_in_a_list_do_not_nest_and_a_long_chain_is_refused():
    cells = [Plain() for _ in range(3000)]
    for cell, following in itertools.pairwise(cells):
        cell.next = following
    loaded = load(encode(cells))
    assert loaded[2998]["next"] is loaded[2999]
    with pytest.raises(BadValue, match="more than 100 levels"):
        encode(cells[0])


def test_equal_graphs_have_equal_bytes_and_any_change_shows():
    shuffle = random.Random(0).shuffle
    for seed in range(200):
        graphs = [graph(seed, shuffle) for _ in range(6)]
        [(strict, lenient)] = {encodings(root) for root, _ in graphs}
        assert encode_graph(graphs[0][0], "value") == encode(decode(strict)) == strict
        assert encode(decode(lenient)) == lenient
        assert len(load(strict)["all"]) == len(load(lenient)["all"]) == len(graphs[0][1])

        (_, changed), (_, recast), (sharing, same), (copying, copied) = graphs[1:5]
        changed[-1].more = 1
        kind = type(recast[-1])
        recast[-1].__class__ = type("Changed", (kind,), {"__slots__": ()})
        sharing.one, copying.one = same[-1], lookalike(copied[-1])
        found = [encodings(root) for root, _ in graphs[:5]]
        for versions in zip(*found, strict=True):
            assert len({*versions[:3]}) == 3 and versions[3] != versions[4]


def test_a_graph_has_the_same_bytes_in_another_process():
    code = "import object_graphs; print(object_graphs.fingerprint(1))"
    folder, environment = Path(object_graphs.__file__).parent, os.environ | {"PYTHONHASHSEED": "5"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=environment)
    assert printed.decode().strip() == object_graphs.fingerprint(2)


def test_many_lookalikes_in_shared_sets_are_ordered():
    def purse():
        coins = [Plain() for _ in range(1000)]
        return {Plain(coins=set(coins), spent=set(coins[:500]))}

    assert encode(purse()) == encode(purse())


@pytest.mark.parametrize(
    "array",
    [
        numpy.array([[0.1, -0.0], [numpy.inf, 2]], "float32").T,
        numpy.array([0.5], "float16"),
        numpy.array([1 + 2j], "complex64"),
        numpy.array([True, False]),
        numpy.array([-129, 5], "int16"),
        numpy.array([2**64 - 1], "uint64"),
        numpy.array([-(2**63), 2**63 - 1]),
        numpy.array([1, 2], "int32"),
        numpy.zeros((2, 0, 3)),
        numpy.array(3.5),
        numpy.array(["a", "é😀"]),
        numpy.array([[1], None, "a"], object),
        numpy.array(["2020-01-01", "NaT"], "datetime64[ns]"),
        numpy.array([(1, [0.5, 1])], [("id", "i2"), ("pos", "f4", (2,))]),
        numpy.float32(0.1),
        numpy.int8(-3),
        numpy.bool_(True),
        numpy.str_("a"),
    ],
    ids=repr,
)
def test_an_array_comes_back_as_it_was(array):
    data = encode(array)
    copy = load(data)
    assert (type(copy), copy.dtype, copy.shape) == (type(array), array.dtype, array.shape)
    assert repr(copy) == repr(array)
    assert encode(copy) == encode(decode(data)) == encode_graph(array, "value") == data
    assert not isinstance(copy, numpy.ndarray) or copy.flags.writeable
    assert show(decode(data)) and json.dumps(to_json_form(decode(data)))


@pytest.mark.parametrize("dtype", ["i1", "i8", "u2", "u8", "f2", "f4", "f8"])
def test_a_scalar_has_the_bytes_that_an_array_would_give_it(dtype):
    limits = numpy.iinfo(dtype) if dtype[0] in "iu" else numpy.finfo(dtype)
    specials = [-numpy.nan, -0.0, numpy.inf] if dtype[0] == "f" else []
    for scalar in numpy.array([limits.min, limits.max, 0, 127, *specials], dtype):
        assert encode(scalar) == encode(from_numpy(scalar))


def test_arrays_hash_alike_across_widths_and_nans_and_nothing_else():
    def covered(values, dtype):
        return hashed(encode(numpy.array(values, dtype)))

    assert len({covered([0, 100], dtype) for dtype in ("i1", "u1", "i4", ">i8", "u8")}) == 1
    assert covered([numpy.nan], "f4") == covered([-numpy.nan], "f4")
    unlike = [([1], "i8"), ([[1]], "i8"), ([1], "f8"), ([1], "?"), ([255], "u1"), ([-1], "i1")]
    assert len({covered(*each) for each in unlike}) == len(unlike)


def test_a_reel_of_wide_integers_verifies_with_narrow_ones(reel):
    def counter(dtype):
        def step(self, tick):
            self.seen = numpy.full(2, tick.number, dtype)
            tick.request("ask", self.seen)

        return probe(None, step=step, jobs=[tickreel.Job("ask")])

    with tickreel.record(counter("int64"), reel, executors={"ask": len}) as run:
        for _ in range(3):
            run.step()
            run.wait()
    assert verify(reel, counter("int32")).verdict == "verified"
    assert verify(reel, counter("float32")).verdict == "diverged"


def test_inputs_config_results_and_restore_get_arrays(reel):
    class Tank:
        jobs = [tickreel.Job("half", request=numpy.ndarray, result=numpy.ndarray)]

        def __init__(self, level):
            self.level = level

        def step(self, tick):
            self.level += sum(tick.inputs) + sum(result.value for result in tick.results)
            tick.request("half", self.level)

        def snapshot(self):
            return self.level

        def restore(self, state):
            self.level = state

    tenth = numpy.array([0.1], "float32")
    options = {"config": {"level": tenth}, "executors": {"half": lambda level: level / 2}}
    with tickreel.record(Tank, reel, checkpoint_every=1, **options) as run:
        for _ in range(2):
            run.step([tenth])
            run.wait()
    expected = tenth + tenth + (tenth + (tenth + tenth) / 2)
    state = tickreel.open(reel, programs=[Tank]).state(2)
    assert repr(run.sim.level) == repr(state) == repr(expected)
    assert verify(reel, Tank).verdict == "verified"


def test_a_flipped_byte_gives_a_value_or_a_tickreel_error():
    shared = Plain(grid=numpy.eye(2, dtype=int), names=numpy.array(["a"]))
    data = encode([shared, {shared}, {Cell(1): Move(2)}, Fraction(1, 2), datetime.date.min])
    rng, damaged = random.Random(0), 0
    for _ in range(3000):
        changed = bytearray(data)
        changed[rng.randrange(len(data))] = rng.choice([rng.randrange(256), rng.randrange(11)])
        try:
            tree = decode(bytes(changed))
            show(tree), to_json_form(tree), encode(tree), load(bytes(changed))
        except TickreelError as error:
            damaged += isinstance(error, Damaged)
    assert damaged > 1000


def answered(reel, declared, value):
    program = probe(
        lambda tick: [tick.request("ask"), [(each.value, each.error) for each in tick.results]],
        jobs=[tickreel.Job("ask", result=declared)],
    )
    with tickreel.record(program, reel, executors={"ask": lambda _: value}) as run:
        run.step()
        run.wait()
        [answer] = run.step()[1]
    assert verify(reel, program).verdict == "verified"
    return answer


@pytest.mark.parametrize(
    ("declared", "value", "given"),
    [
        (Model, Model(X=1), {"x": 1, "_secret": 2}),
        (Model, {"X": 1}, {"X": 1}),
        (dict, Model(X=1), {"x": 1, "_secret": 2}),
        (list[Packet] | None, [Packet(1)], [{"x": 1, "type": "Packet"}]),
        (dict[str, Beat], {"a": Beat(1)}, {"a": {"x": 1}}),
        (Plain, Other(x=1), {"x": 1}),
        (Unit, Unit(1), {"x": 1}),
        (Page, Page(address="http://127.0.0.1/a"), {"address": "http://127.0.0.1/a"}),
        (int, numpy.int64(3), 3),
        (dict[str, list[float]], {"a": numpy.ones(1)}, {"a": [1.0]}),
    ],
)
def test_an_executor_may_answer_with_an_object(reel, declared, value, given):
    assert answered(reel, declared, value) == (given, None)


@pytest.mark.parametrize(
    ("declared", "value"),
    [(Model, {"X": "one"}), (Model, Unit(1)), (Packet, Packet("one")), (Other, Plain())],
)
def test_an_object_of_the_wrong_type_fails_its_job(reel, declared, value):
    assert "has the wrong type" in answered(reel, declared, value)[1]


@pytest.mark.parametrize("declared", [deque[int], list[threading.Thread], random.Random | None])
def test_a_type_that_can_never_pass_is_refused_at_once(declared):
    with pytest.raises(tickreel.UsageError, match="no value can pass"):
        tickreel.Job("ask", result=declared)


def test_an_attribute_whose_name_is_not_utf8_is_shown_by_its_escape():
    sounds = type("Sounds", (), {})()
    setattr(sounds, "caf\udce9", 1)
    assert show(decode(encode([sounds]))) == "[Sounds(caf\\udce9=1)]"
