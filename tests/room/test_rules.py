"""Travelers, walls, doors, items, chests, sensors and portals."""

import json

import pytest
from rooms import COUNT_UP, YARD, Table, prop, script, world

import tickreel
from tickreel.room.rules.presence import MAX_KNOWN
from tickreel.sim.values.wire import MAX_VALUES

GLOW = {"kind": "touch-glow"}
CELLAR = {"cellar": {"tiles": YARD, "spawn": [6, 5], "return_requires": {"carrying": ["key"]}}}
KEY = {"kind": "item", "at": [1, 2], "name": "the key"}


def test_a_traveler_comes_back_as_they_left_under_their_first_name():
    table = Table(world({"key": KEY}), travelers=())
    table.send("join", name="Ada")
    table.touch("key")
    table.walk(1, 0, 10)
    table.send("move", dx=1, dy=0)
    table.send("leave")
    assert table.touch("key") == (False, "they are not in the room")
    assert table.send("join", name="Mallory") == (True, "is back")
    table.idle(5)
    view = table.run.sim.view("ada")
    assert (view["travelers"]["ada"]["name"], view["satchel"]) == ("Ada", ["key"])
    assert table.where() == ("yard", 3.54, 2.0)
    assert table.send("join") == (True, "reconnects")
    assert table.send("join", "key") == (False, "an object has this id")


def test_walking_is_smooth_stops_at_walls_and_slides_along_them():
    table = Table(world())
    table.walk(1, 0, 1)
    assert table.where() == ("yard", 2.14, 2.0)
    table.walk(1, -1, 15)
    _, x, y = table.where()
    assert (x, y) == (pytest.approx(2.14 + 15 * 0.14 / 2**0.5, abs=0.01), 0.8)
    table.send("move", dx=1, dy=0)
    for _ in range(6):
        table.run.step(dt=500)
    assert table.where() == ("yard", 7.2, 0.8)


@pytest.mark.parametrize(
    ("tiles", "at", "reached"),
    [
        (["..."], [1, 0], True),
        (["..."], [2, 0], False),
        (["..", "#."], [1, 1], True),
        ([".#", "#."], [1, 1], False),
    ],
)
def test_reach(tiles, at, reached):
    table = Table(
        world({"lamp": prop(GLOW, at)}, places={"yard": {"tiles": tiles, "spawn": [0, 0]}})
    )
    assert table.touch().accepted == reached
    declined = ("declined", "ada cannot use lamp: it is out of reach")
    assert table.marks == [("interact", "ada touches lamp") if reached else declined]


def test_a_repeated_intent_has_no_second_effect_even_after_a_reconnect_or_a_refusal():
    table = Table(world({"lamp": prop(GLOW), "key": {**KEY, "requires": {"active": ["lamp"]}}}))
    assert not table.send("interact", seq=4, target="key").accepted
    assert table.send("interact", seq=5, target="lamp").accepted
    table.send("leave")
    table.send("join")
    for seq, target in ((5, "lamp"), (4, "key")):
        assert table.send("interact", seq=seq, target=target) == (
            False,
            "this action has been handled already",
        )
        assert table.run.sim.changes() == {}
    assert table.send("interact", "ben", seq=5, target="key").accepted


@pytest.mark.parametrize(
    "given",
    [
        None,
        "interact",
        {"kind": "onJobResult", "traveler": "ada", "target": "lamp"},
        {"kind": "sensor", "traveler": "ada", "target": "plate", "occupied": True},
        {"kind": "interact", "traveler": "ada", "seq": 1, "target": "lamp", "hook": "onJobResult"},
        {"kind": "interact", "traveler": "ada", "target": "lamp"},
        {"kind": "move", "traveler": "ada", "dx": 9, "dy": 0},
        {"kind": "move", "traveler": "ada", "dx": float("nan"), "dy": 0},
        {"kind": "join", "traveler": "eve\n"},
        {"kind": "join", "traveler": "eve", "name": "two\nlines"},
        {(1, 2): b"", "kind": "join"},
        {"kind": "join", "traveler": "eve", "\ud800": 1},
        {"kind": "\ud800"},
        pytest.param({"kind": "stow", "traveler": "ada", "seq": 10**5000}, id="huge seq"),
        pytest.param({"kind": 10**5000}, id="huge kind"),
        pytest.param({"kind": "leave", "traveler": "ada", "x" * 10**5: 1}, id="long key"),
    ],
)
def test_anything_but_an_intent_is_declined_and_changes_nothing(given):
    table = Table(world({"lamp": prop(GLOW), "plate": {"kind": "plate", "at": [6, 1]}}))
    [receipt] = table.run.step([given])
    assert (receipt.accepted, receipt.text.startswith("this is no intent")) == (False, True)
    assert len(receipt.text) < 300
    assert table.run.sim.changes() == {}


def test_a_door_takes_its_key_and_closes_on_nobody():
    door = {"kind": "door", "at": [3, 2], "requires": {"carrying": ["key"]}}
    table = Table(world({"door": door, "key": KEY}))
    assert table.touch("door") == (False, "it takes the key")
    table.walk(1, 0, 7, "ben")
    assert table.where("ben")[1] == 2.2
    table.touch("key")
    assert table.touch("door") == (True, "opens door")
    table.walk(1, 0, 2, "ben")
    assert table.touch("door") == (False, "somebody or something is in the way")
    table.walk(1, 0, 12, "ben")
    assert table.touch("door") == (True, "closes door")


def test_a_gate_follows_its_plate_and_waits_for_the_way_to_clear():
    gate = {"kind": "gate", "at": [3, 2], "opens_when": {"occupied": ["plate"]}}
    table = Table(world({"gate": gate, "plate": {"kind": "plate", "at": [2, 3]}}))
    assert table.touch("gate") == (False, "nobody is on plate")
    table.walk(0, 1, 7)
    table.walk(1, 0, 7, "ben")
    table.walk(0, -1, 7)
    assert (table.shown("plate"), table.shown("gate")) == ({}, {"open": True})
    table.walk(1, 0, 7, "ben")
    assert (table.shown("gate"), table.state["unsettled"]) == ({}, {})


def test_a_long_tick_steps_over_no_plate():
    table = Table(world({"plate": {"kind": "plate", "at": [4, 2]}}), rate=1)
    table.walk(1, 0, 6)
    assert (table.where()[1] > 5, table.state["objects"]) == (True, {"plate": {"occupants": []}})


def test_an_area_notices_whoever_is_within_it():
    table = Table(world({"bed": {"kind": "area", "at": [3, 1], "size": [2, 3]}}))
    seen = []
    for _ in range(3):
        table.walk(1, 0, 7)
        seen.append(table.state["objects"]["bed"]["occupants"])
    assert seen == [["ada"], ["ada"], []]


def test_an_item_is_picked_up_once_equipped_and_stowed():
    table = Table(world({"key": KEY}))
    assert table.act("equip", item="key") == (False, "the satchel holds no such item")
    assert table.touch("key") == (True, "picks up the key")
    assert table.touch("key", "ben") == (False, "it has been taken")
    table.act("equip", item="key")
    assert table.run.sim.view("ben")["travelers"]["ada"]["equipped"] == "key"
    assert [table.act("stow").accepted for _ in range(2)] == [True, False]


def test_a_full_satchel_leaves_the_item_where_it_is():
    table = Table(world({f"gem{number}": KEY for number in range(13)}))
    receipts = [table.touch(f"gem{number}") for number in range(13)]
    assert (receipts[11].accepted, receipts[12]) == (True, (False, "the satchel is full"))
    assert table.touch("gem12", "ben").accepted


def test_a_chest_has_a_capacity_and_belongs_to_whoever_fills_it():
    chest = {"kind": "chest", "at": [3, 2], "capacity": 1, "claimable": True, "holds": {"coin": {}}}
    table = Table(world({"chest": chest, "key": KEY}))
    table.touch("key")
    table.act("equip", item="key")
    assert table.act("deposit", chest="chest", item="key") == (False, "it is full")
    assert table.act("withdraw", "ben", chest="chest", item="coin").accepted
    assert table.act("withdraw", chest="chest", item="coin") == (False, "it holds no such item")
    assert table.act("deposit", chest="chest", item="key").accepted
    assert table.state["travelers"]["ada"]["equipped"] is None
    assert table.act("withdraw", "ben", chest="chest", item="key") == (
        False,
        "it belongs to somebody else",
    )
    assert [table.run.sim.view(name)["chests"] for name in ("ada", "ben")] == [
        {"chest": ["key"]},
        {},
    ]
    table.act("withdraw", chest="chest", item="key")
    assert table.act("deposit", "ben", chest="chest", item="coin").accepted


def test_a_chest_with_an_owner_opens_for_nobody_else():
    table = Table(world({"chest": {"kind": "chest", "at": [3, 2], "owner": "ben"}}))
    assert [table.touch("chest", name).accepted for name in ("ada", "ben")] == [False, True]


@pytest.mark.parametrize(
    "locked",
    [
        KEY,
        {"kind": "speaker", "at": [1, 2], "lines": ["Hello."]},
        {"kind": "portal", "at": [1, 2], "to": {"place": "yard"}},
    ],
    ids=["pickup", "conversation", "gateway"],
)
def test_an_active_finish_unlocks(locked):
    table = Table(world({"lamp": prop(GLOW), "it": {**locked, "requires": {"active": ["lamp"]}}}))
    assert table.touch("it") == (False, "lamp is not active")
    table.touch()
    assert table.touch("it").accepted


def test_a_portal_leads_away_and_the_return_has_requirements():
    hatch, plate = (
        {"kind": "portal", "at": [3, 2], "to": {"place": "cellar"}},
        {"kind": "plate", "at": [2, 2]},
    )
    table = Table(
        world(
            {"hatch": hatch, "plate": plate, "key": {**KEY, "place": "cellar", "at": [7, 5]}},
            places=CELLAR,
        )
    )
    assert table.touch("hatch") == (True, "arrives in cellar")
    assert (table.where(), table.state["objects"]["plate"]) == (
        ("cellar", 6, 5),
        {"occupants": ["ben"]},
    )
    assert table.act("return") == (False, "it takes the key")
    table.touch("key")
    assert (table.act("return").accepted, table.where()) == (True, ("yard", 2, 2))


def test_a_view_holds_nothing_private():
    counting = {"kind": "custom-response", "script": script(onInteract=[COUNT_UP])}
    speaker = {"kind": "speaker", "at": [2, 3], "lines": ["First secret.", "Second secret."]}
    chest = {"kind": "chest", "at": [2, 1], "owner": "ada", "holds": {"secret-coin": {}}}
    table = Table(world({"lamp": prop(counting), "sage": speaker, "chest": chest}))
    before = table.run.sim.view("ben")
    for name in ("lamp", "sage", "sage"):
        table.touch(name)
    table.act("withdraw", chest="chest", item="secret-coin")
    assert table.run.sim.view("ben") == before
    assert "secret" not in json.dumps(before)
    own = table.run.sim.view("ada")
    assert (own["satchel"], own["heard"]["line"]) == (["secret-coin"], "Second secret.")
    with pytest.raises(tickreel.UsageError, match="not in the room"):
        table.run.sim.view("eve")


def test_an_edit_takes_an_item_from_somebody_only_if_it_is_retired():
    table = Table(world({"key": KEY}))
    table.touch("key")
    table.act("equip", item="key")
    with pytest.raises(tickreel.UsageError, match="ada has the item 'key'"):
        table.edit(world())
    table.edit(world(retired=["key"]))
    ada = table.state["travelers"]["ada"]
    assert (ada["satchel"], ada["equipped"]) == ([], None)


def test_an_edit_moves_travelers_out_of_walls_and_loses_no_item():
    chest = {"kind": "chest", "at": [3, 2]}
    table = Table(world({"chest": chest, "key": KEY}))
    table.touch("key")
    table.act("deposit", chest="chest", item="key")
    with pytest.raises(tickreel.UsageError, match="The chest 'chest' holds 'key'"):
        table.edit(world({"key": KEY}))
    with pytest.raises(tickreel.UsageError, match="The chest 'chest' would hold 2 items"):
        table.edit(world({"chest": {**chest, "capacity": 1, "holds": {"coin": {}}}, "key": KEY}))
    moved = {"yard": {"tiles": YARD, "spawn": [6, 1]}}
    objects = {
        "chest": {**chest, "at": [2, 2], "holds": {"coin": {}}},
        "key": KEY,
        "plate": {"kind": "plate", "at": [6, 1]},
    }
    table.edit(world(objects, places=moved))
    assert table.where() == ("yard", 6, 1)
    assert table.state["objects"] == {
        "chest": {"holds": ["key", "coin"], "owner": None},
        "key": {"taken": True},
        "plate": {"occupants": ["ada", "ben"]},
    }


def test_a_room_that_knows_all_the_travelers_that_it_may_can_still_be_stored():
    def values_in(value):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return 1 + (sum(map(values_in, parts)) if isinstance(parts, list) else 0)

    table = Table(world(), travelers=())
    before = values_in(table.state)
    table.run.step([{"kind": kind, "traveler": "ada"} for kind in ("join", "leave")])
    # The rest is for the world's own state, and for what the travelers have heard and won.
    assert (values_in(table.state) - before) * MAX_KNOWN < 0.6 * MAX_VALUES
