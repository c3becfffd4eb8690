"""A chart that has nothing to decide is not run, and no traveler can tell."""

import random

import pytest
from rooms import Table, world

import tickreel
from tickreel.room import Room
from tickreel.room.bots import bots_in, next_inputs
from tickreel.room.rules.characters import charts
from tickreel.sim.values import encode

CAST = {
    "guard": {"at": [7, 1], "patrol": [[7, 3], [5, 1]], "combat": {"health": 40, "respawn": 2}},
    "brute": {"at": [6, 5], "combat": {"sight": 2, "leash": 4, "damage": 60, "respawn": None}},
    "cook": {"at": [1, 3], "patrol": [[3, 5], [1, 1]], "pause": 1 / 3, "lines": ["Soup."]},
    "hermit": {"place": "far", "at": [3, 0], "patrol": [[1, 0], [3, 0]], "lines": ["Go."]},
}
OF_ROUTINES = {"charts", "routines", "clocks"}


def crowded(**changed):
    objects = {
        "arch": {"kind": "portal", "at": [1, 2], "to": {"place": "far"}},
        "door": {"kind": "door", "at": [4, 4], "open": True},
    }
    far = {"far": {"tiles": ["...."], "spawn": [0, 0]}}
    return world(objects, characters=CAST | changed, places=far, ability={"cooldown": 0})


def layers_of(run, name):
    view = run.sim.inspect(name)[1].view
    seconds = [round(each.seconds, 6) for each in view.layers]
    return view.frame, round(view.time, 6), seconds, [(each.path, each.via) for each in view.layers]


@pytest.mark.parametrize(("editions", "seed"), [((1, 1), 1), ((2, 2), 2), ((1, 2), 3)])
def test_characters_do_what_they_would_if_their_charts_always_ran(editions, seed, monkeypatch):
    """A released host's room goes from the first edition to the second when it starts again."""
    edition = editions[0]

    def config(data):
        return Room.config(data) | {"rules": edition}

    quick, full = (tickreel.Run(Room, config=config(crowded()), seed=seed) for _ in range(2))
    plays, chance, dt = bots_in(quick.sim, 3, seed=seed), random.Random(seed), None
    edited = crowded(
        cook=CAST["cook"] | {"speed": 5}, guard=CAST["guard"] | {"debug": True, "pause": 2}
    )
    skipped = 0
    for number in range(900):
        if chance.random() < 0.02:
            dt = chance.choice([None, None, 0.07, 1 / 7, 0])
        if number in (200, 500, 600):
            edition = editions[1]
            for run in (quick, full):
                run.reconfigure(config(edited if number == 500 else crowded()))
        inputs = next_inputs(plays)
        quick.step(inputs, dt=dt)
        with monkeypatch.context() as patch:
            patch.setattr(charts, "steady_seconds", lambda host: 0)
            full.step(inputs, dt=dt)
        ours, theirs = quick.sim.snapshot(), full.sim.snapshot()
        skipped += len(quick.sim._state.routines.by_character.rows)
        for table in ours.keys() - (OF_ROUTINES if edition > 1 else set()):
            assert encode(ours[table]) == encode(theirs[table]), (number, table)
        assert quick.marks == full.marks
        if number % 45 == 0:
            for name in CAST:
                assert layers_of(quick, name) == layers_of(full, name)
    assert skipped > 900
    assert not full.sim._state.routines.by_character.rows


def test_resting_characters_change_one_number_between_them():
    table = Table(world(characters={f"c{x}": {"at": [x, 5], "lines": ["Hm."]} for x in (1, 2, 3)}))
    table.idle(5)
    assert table.run.sim.changes().keys() == {("clocks", "routines")}
    assert layers_of(table.run, "c1")[1] == 0.2


def test_a_routine_ends_with_its_character():
    table = Table(world(characters={"cook": {"at": [1, 5]}}))
    table.idle(5)
    assert table.state["routines"].keys() == {"cook"}
    table.edit(world())
    table.idle()
    assert (table.state["routines"], table.run.sim.changes()) == ({}, {})
