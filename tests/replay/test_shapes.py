"""A changed shape is told from a changed value, and today's value gets its recorded bytes back."""

import enum
import random
from collections import namedtuple
from dataclasses import make_dataclass
from datetime import date

import numpy as np
import pytest

from tickreel.replay.shapes import Ignored, Shapes, learn
from tickreel.sim.values import encode
from tickreel.sim.values.instances import InstanceEncoder


def thing(name, frozen=False, **fields):
    return make_dataclass(name, list(fields), frozen=frozen)(**fields)


def learned(old, new, numbers=(0, 3, 7), encoder=encode):
    return learn((encoder(old(n)), encoder(new(n))) for n in numbers)


Point = namedtuple("Point", "x y")
Way = enum.Enum("Way", "LEFT RIGHT")

REFACTORS = {
    "x is now left": (lambda n: {"x": n, "y": -n}, lambda n: {"left": n, "y": -n}),
    "z is new": (lambda n: {"x": n}, lambda n: {"z": n * n, "x": n}),
    "the state has its fields in another order": (
        lambda n: {"x": n, "y": 1},
        lambda n: {"y": 1, "x": n},
    ),
    "x is now hero.x": (
        lambda n: {"x": n, "y": 2 * n, "t": 1},
        lambda n: {"t": 1, "hero": thing("Hero", x=n, y=2 * n)},
    ),
    "pos.y is now y": (lambda n: {"pos": {"x": n, "y": -n}}, lambda n: {"x": n, "y": -n}),
    "pos[1] is now y": (lambda n: {"pos": (n, -n)}, lambda n: {"x": n, "y": -n}),
    "hp is now hero.hp": (
        lambda n: {"hp": 9 - n, "hero": {"x": n}},
        lambda n: {"hero": {"hp": 9 - n, "x": n}},
    ),
    "hero.hp is now hp": (
        lambda n: {"hero": {"hp": 9 - n, "x": n}},
        lambda n: {"hp": 9 - n, "hero": {"x": n}},
    ),
    "hp is now health": (lambda n: {"hp": n}, lambda n: {"health": n, "max_hp": 7}),
    "cell[0] is now cell.y": (lambda n: {"cell": (n, -n)}, lambda n: {"cell": Point(-n, n)}),
    "ghosts[*] was a dict, and is now a Ghost": (
        lambda n: {"ghosts": [{"x": i, "hp": n} for i in range(n)]},
        lambda n: {"ghosts": [thing("Ghost", health=n, x=i) for i in range(n)]},
    ),
    "pos was a tuple, and is now a Point": (
        lambda n: {"pos": (n, 2 * n)},
        lambda n: {"pos": Point(n, 2 * n)},
    ),
    "the class Ghost is now Spirit": (
        lambda n: {"all": {f"g{i}": thing("Ghost", x=i) for i in range(n)}},
        lambda n: {"spirits": {f"g{i}": thing("Spirit", at=i, age=n) for i in range(n)}},
    ),
    "Cell.x is now Cell.column": (
        lambda n: {thing("Cell", True, x=i, y=n - i): i for i in range(n)},
        lambda n: {thing("Cell", True, column=i, y=n - i): i for i in range(n)},
    ),
    "Cell.z is new": (
        lambda n: {thing("Cell", True, x=i, y=10 + n) for i in range(n)},
        lambda n: {thing("Cell", True, x=i, y=10 + n, z=-1) for i in range(n)},
    ),
    "way was a str, and is now a Way": (
        lambda n: {"way": ["left", "right"][n % 2]},
        lambda n: {"way": list(Way)[n % 2]},
    ),
    "row was a list, and is now an integer array": (
        lambda n: {"row": [n, 1]},
        lambda n: {"row": np.array([n, 1])},
    ),
    "log[*].dmg is now log[*].damage": (
        lambda n: {"log": [{"is": "hit", "dmg": n}, {"is": "step", "by": 1}]},
        lambda n: {"log": [{"is": "hit", "damage": n}, {"is": "step", "by": 1}]},
    ),
}


@pytest.mark.parametrize("words", REFACTORS)
def test_a_refactor_is_named_and_undone_for_a_value_that_was_not_seen(words):
    old, new = REFACTORS[words]
    shapes = learned(old, new)
    assert not shapes.differences
    assert words in shapes.changes
    assert shapes.is_exact
    assert shapes.to_recorded(encode(new(12))) == encode(old(12))
    assert shapes.to_recorded(encode(new(13))) != encode(old(12))


@pytest.mark.parametrize("words", REFACTORS)
def test_a_changed_value_within_a_refactor_differs(words):
    old, new = REFACTORS[words]
    assert learned(old, lambda n: new(n + (n == 7))).differences[0].tick == 2


RULES = {
    "score (now points)": (lambda n: {"score": n}, lambda n: {"points": 2 * n}),
    "y": (lambda n: {"x": n, "y": 1}, lambda n: {"x": n}),
    "x": (lambda n: {"x": n, "y": -n}, lambda n: {"x": -n, "y": n}),
    "x (now at.x)": (lambda n: {"x": n, "y": -n}, lambda n: {"at": {"x": -n, "y": n}}),
    "x (now posX)": (lambda n: {"x": n, "y": -n}, lambda n: {"posX": -n, "posY": n}),
    "hp (now stats.hp)": (lambda n: {"hp": 10}, lambda n: {"stats": {"hp": 12, "armour": 10}}),
    "n": (lambda n: {"n": n}, lambda n: {"n": float(n)}),
    "bag.shield": (
        lambda n: {"bag": {"sword": 1} if n else {}},
        lambda n: {"bag": {"sword": 1, "shield": 1} if n else {}},
    ),
    "bag.sword": (
        lambda n: {"bag": {"sword": 1} if n else {}},
        lambda n: {"bag": {"axe": 1} if n else {}},
    ),
    "bags[0].gem": (
        lambda n: {"bags": [{"coin": n}, {"coin": 1}]},
        lambda n: {"bags": [{"coin": n, "gem": 1}, {"coin": 1}]},
    ),
    "all[1].__class__": (
        lambda n: {"all": [thing("Wolf", x=n), thing("Wolf", x=1)]},
        lambda n: {"all": [thing("Wolf", x=n), thing("Sheep", x=1)]},
    ),
    "row[2]": (lambda n: {"row": [n, 1]}, lambda n: {"row": [n, 1, 0]}),
    "cells[1]": (lambda n: {"cells": {0: n}}, lambda n: {"cells": {0: n, 1: n}}),
    "seen[*]": (lambda n: {"seen": {(n, 1)}}, lambda n: {"seen": {(1, n)}}),
    "way": (lambda n: {"way": Way.LEFT}, lambda n: {"way": Way.RIGHT}),
    "rng": (lambda n: {"rng": random.Random(n)}, lambda n: {"rng": random.Random(n + 1)}),
    "z": (lambda n: {"z": 0.0}, lambda n: {"z": -0.0}),
}


@pytest.mark.parametrize("path", RULES)
def test_what_is_more_than_shape_differs(path):
    assert learned(*RULES[path]).differences[0].path == path


def test_a_key_that_no_pair_has_shown_is_never_dropped():
    shapes = learned(lambda n: {"x": n, "bag": {}}, lambda n: {"at": n, "bag": {}})
    assert shapes.to_recorded(encode({"at": 1, "bag": {"gem": 1}, "won": True})) == encode(
        {"x": 1, "bag": {"gem": 1}, "won": True}
    )


@pytest.mark.parametrize("path", ["ghosts[*].timer", "ghosts.*.timer", "Ghost.timer", "ghosts"])
def test_an_ignored_field_may_differ_or_be_gone(path):
    old = encode({"ghosts": [thing("Ghost", x=1, timer=5)], "n": 1})
    for ghost in thing("Ghost", x=1, timer=6), thing("Ghost", x=1):
        assert Shapes(Ignored([path])).add(0, old, encode({"ghosts": [ghost], "n": 1}))
        assert not Shapes(Ignored([path])).add(0, old, encode({"ghosts": [ghost], "n": 2}))


def world(names, size):
    """A ring of agents that know their model and share its generator, under these names."""
    agents, model, following, rng = names
    kind, agent = type("World", (), {}), type("Agent", (), {})
    sim = kind()
    ring = [agent() for _ in range(size + 1)]
    vars(sim).update({agents: ring, rng: random.Random(size), "best": ring[-1], "set": {*ring[:2]}})
    for index, each in enumerate(ring):
        shared = {model: sim, following: ring[index - 1], "rng": vars(sim)[rng], "id": index}
        vars(each).update(shared)
    return InstanceEncoder(kind, "world").encode(sim)


def test_shared_objects_may_stand_elsewhere_after_a_rename():
    old, new = ("agents", "model", "next", "rng"), ("crowd", "world", "after", "a_rng")
    shapes = learned(lambda n: world(old, n), lambda n: world(new, n), encoder=bytes)
    assert not shapes.differences
    assert "Agent.next is now Agent.after" in shapes.changes
    assert shapes.to_recorded(world(new, 3000)) == world(old, 3000)


def test_a_rename_is_undone_beside_keys_that_are_dates_or_numbers_of_numpy():
    def diary(name, number):
        kind = type("Diary", (), {})
        sim, pages = kind(), {date(2020, 1, 1): number, np.int64(3): 1}
        vars(sim).update({name: number, "pages": pages, "open": pages})
        return InstanceEncoder(kind, "diary").encode(sim)

    shapes = learned(lambda n: diary("x", n), lambda n: diary("left", n), encoder=bytes)
    assert (shapes.differences, shapes.is_exact) == ([], True)
    assert shapes.to_recorded(diary("left", 12)) == diary("x", 12)


def test_a_list_that_is_no_longer_shared_differs():
    def holding(second):
        kind = type("World", (), {})
        sim, items = kind(), [1]
        vars(sim).update(items=items, view=second(items))
        return InstanceEncoder(kind, "world").encode(sim)

    shared, copied = holding(lambda items: items), holding(list)
    [field] = learn([(shared, copied)]).differences
    assert (field.path, field.recorded) == ("view", "the same object as items")
