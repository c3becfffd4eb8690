"""Characters, and the health, ability and keepsakes of travelers."""

import random

import pytest
from rooms import Table, world

import tickreel
from tickreel.room import Invalid, Room
from tickreel.room.bots import bots_in, next_inputs
from tickreel.room.rules.characters.routes import find_route
from tickreel.room.samples.sentinel import driver as sentinel
from tickreel.room.setup import plays_of

FAR = {"far": {"tiles": ["...."], "spawn": [0, 0]}}
PORTAL = {"arch": {"kind": "portal", "at": [1, 2], "to": {"place": "far"}}}


def guarded(at=(3, 2), objects=None, ability=None, character=None, **combat):
    """By default the guard stands next to the travelers, and does them no harm."""
    guard = {"at": at, "keepsake": "badge", "combat": {"damage": 0, **combat}, **(character or {})}
    return world(
        objects,
        characters={"guard": guard},
        keepsakes={"badge": {}},
        ability=ability or {},
        places=FAR,
    )


def guard(table):
    return table.run.sim.view("ada")["characters"]["guard"]


def vitals(table, traveler="ada"):
    return table.state["vitals"][traveler]


def texts(table, ticks):
    heard = []
    for _ in range(ticks):
        table.idle()
        heard += [text for _, text in table.marks]
    return heard


def states_over(table, layer, ticks):
    seen = []
    for _ in range(ticks):
        state = guard(table)["states"][layer]
        seen += [] if seen[-1:] == [state] else [state]
        table.idle()
    return seen


def test_a_patrol_visits_its_tiles_in_turn_and_rests_at_each():
    table = Table(world(characters={"guard": {"at": [7, 1], "patrol": [[7, 3], [5, 1]]}}))
    rests = []
    for _ in range(260):
        table.idle()
        seen = guard(table)
        if seen["states"]["movement"] == "rest" and rests[-1:] != [(seen["x"], seen["y"])]:
            rests.append((seen["x"], seen["y"]))
    assert rests == [(7, 1), (7, 3), (5, 1), (7, 3)]


def test_a_pursuer_goes_around_a_wall_and_never_into_it():
    table = Table(guarded(at=(1, 3)), travelers=["ada"])
    for dx, dy, ticks in ((1, 0, 14), (0, 1, 24), (-1, 0, 22)):
        table.walk(dx, dy, ticks)
    assert table.where()[2] > 4.5
    for _ in range(120):
        table.idle()
        seen = guard(table)
        assert not table.run.sim.is_blocked("yard", round(seen["x"]), round(seen["y"]))
    assert seen["y"] == 5
    assert abs(seen["x"] - table.where()[1]) <= 1.5


@pytest.mark.parametrize(("between", "state"), [("#", "rest"), ("~", "pursue"), (".", "pursue")])
def test_a_wall_hides_and_water_does_not(between, state):
    data = guarded(at=(2, 0))
    data["places"] = {"yard": {"tiles": [f".{between}."], "spawn": [0, 0]}}
    table = Table(data)
    table.idle(5)
    assert guard(table)["states"]["movement"] == state


def test_an_attack_winds_up_strikes_once_and_recovers():
    table = Table(guarded(damage=30), travelers=["ada"])
    assert states_over(table, "combat", 56) == [
        *("ready", "wind up", "attack", "recover"),
        *("ready", "wind up"),
    ]
    assert vitals(table)["health"] == 70


def test_a_traveler_who_steps_away_is_missed_since_the_windup_stops_the_pursuit():
    table = Table(guarded(at=(1, 2), damage=30), travelers=["ada"])
    table.idle(2)
    table.send("move", dx=1, dy=0)
    assert texts(table, 19) == ["Guard misses"]
    assert (guard(table)["x"], vitals(table)["health"]) == (1, 100)


def test_past_its_leash_it_goes_home():
    table = Table(guarded(at=(1, 1), leash=4), travelers=["ada"])
    table.send("move", dx=1, dy=0)
    assert states_over(table, "movement", 150)[-1] == "rest"
    assert (guard(table)["x"], guard(table)["y"]) == (1, 1)


def test_the_fallen_can_only_return_which_restores_them():
    data = guarded(damage=100)
    data["places"]["yard"]["return_requires"] = {"keepsakes": ["badge"]}
    table = Table(data, travelers=["ada"])
    assert table.act("return") == (False, "it takes badge")
    assert "ada falls" in texts(table, 30)
    lying_at = table.where()
    table.walk(1, 0, 5)
    assert table.where() == lying_at
    assert not table.act("ability").accepted
    table.send("leave")
    table.send("join")
    assert vitals(table)["health"] == 0
    assert table.act("return").accepted
    assert vitals(table)["health"] == 100


def test_the_ability_costs_channels_hits_and_cools_down():
    table = Table(guarded())
    assert table.act("ability").accepted
    assert vitals(table)["energy"] == 75
    assert table.act("ability") == (False, "they are channelling already")
    table.idle(21)
    assert guard(table)["health"] == 100
    table.idle()
    assert guard(table)["health"] == 80
    table.idle(44)
    assert table.act("ability") == (False, "it is cooling down")
    assert table.act("ability").accepted


def test_the_ability_needs_energy_and_range():
    table = Table(guarded(at=(7, 2), sight=0, ability={"cost": 60, "cooldown": 0}))
    table.act("ability")
    assert texts(table, 25) == ["ada hits nothing with a pulse of light"]
    assert table.act("ability") == (False, "it takes 60 energy")
    table.idle(120)
    assert table.act("ability").accepted


@pytest.mark.parametrize("travel", ["portal", "return", "leave"])
def test_travel_cancels_a_channel(travel):
    table = Table(guarded(objects=PORTAL))
    table.act("ability")
    {
        "portal": lambda: table.touch("arch"),
        "return": lambda: table.act("return"),
        "leave": lambda: table.send("leave"),
    }[travel]()
    assert ("cancelled", "ada loses hold of a pulse of light") in table.marks
    table.send("join")
    table.idle(30)
    assert table.state["characters"]["guard"]["health"] == 100
    assert vitals(table)["cooldown"] > 0


def test_a_keepsake_goes_once_to_each_attacker_and_the_defeated_respawns():
    table = Table(guarded(health=40, respawn=1, ability={"cooldown": 0}), travelers="abc")
    for expected in (["a earns badge", "b earns badge"], []):
        table.act("ability", "a")
        table.act("ability", "b")
        told = texts(table, 62)
        assert [text for text in told if "earns" in text] == expected
        assert [text for text in told if "defeated" in text or "again" in text] == [
            "Guard is defeated",
            "Guard stands again",
        ]
    kept = [row["keepsakes"] for row in table.state["travelers"].values()]
    assert kept == [["badge"], ["badge"], []]


def test_without_respawn_it_stays_down():
    table = Table(guarded(health=20, respawn=None))
    table.act("ability")
    table.idle(200)
    assert guard(table)["states"] == {"movement": "down", "combat": "defeated"}


def test_talking_stops_a_patrol_and_hearing_all_earns_the_keepsake():
    talker = {"at": [3, 2], "patrol": [[7, 2]], "lines": ["One.", "Two."], "keepsake": "badge"}
    table = Table(world(characters={"guard": talker}, keepsakes={"badge": {}}))
    assert table.touch("guard") == (True, "hears guard: “One.”")
    table.idle(60)
    assert (guard(table)["states"], guard(table)["x"]) == ({"movement": "converse"}, 3)
    assert table.run.sim.view("ada")["keepsakes"] == []
    table.touch("guard")
    assert table.run.sim.view("ada")["keepsakes"] == ["badge"]
    assert table.run.sim.view("ada")["heard"] == {"speaker": "guard", "line": "Two."}
    table.idle(200)
    assert table.touch("guard") == (False, "it is out of reach")


def test_it_does_not_talk_while_it_fights():
    table = Table(guarded(character={"lines": ["Halt."]}))
    table.idle(3)
    assert table.touch("guard") == (False, "it is in no state to talk")


def test_no_door_closes_on_a_character():
    door = {"door": {"kind": "door", "at": [4, 2], "open": True}}
    data = world(door, characters={"guard": {"at": [5, 2], "patrol": [[1, 2]], "pause": 0}})
    table = Table(data)
    table.walk(1, 0, 7)
    table.idle(5)
    assert table.touch("door") == (False, "somebody or something is in the way")


def test_where_nobody_is_a_character_changes_nothing():
    table = Table(guarded(objects=PORTAL, sight=0, character={"patrol": [[6, 1], [3, 2]]}))
    for traveler in ("ada", "ben"):
        table.touch("arch", traveler)
    assert table.state["charts"]["guard"]["lifecycle"] == "suspended"
    table.idle()
    assert table.run.sim.changes() == {}
    table.act("return")
    assert "patrol" in states_over(table, "movement", 60)


def test_only_a_debugged_character_keeps_a_history_and_an_edit_keeps_its_chart_running():
    table, debugged = Table(guarded()), guarded()
    debugged["characters"]["guard"]["debug"] = True
    table.edit(debugged)
    table.idle(40)
    before = table.state["charts"]["guard"]
    table.edit(guarded())
    table.idle()
    after = table.state["charts"]["guard"]
    assert len(before["history"]["entries"]) == 30
    assert not after.keys() & {"history", "trace"}
    assert after["frame"]["tick"] > before["frame"]["tick"]


def test_an_edit_keeps_wounds_and_keepsakes():
    table = Table(guarded())
    table.act("ability")
    table.idle(30)
    table.edit(guarded(windup=2, health=200))
    table.idle(5)
    assert (guard(table)["health"], guard(table)["states"]["combat"]) == (80, "wind up")
    table.edit(guarded(health=10))
    table.act("ability", "ben")
    table.idle(30)
    table.edit(world())
    table.idle()
    assert table.state["characters"] == table.state["charts"] == {}
    assert table.run.sim.view("ada")["keepsakes"] == ["badge"]


@pytest.mark.parametrize(
    ("character", "path"),
    [
        ({"at": [0, 0]}, "at"),
        ({"patrol": [[1, 1], [0, 4]]}, "patrol[1]"),
        ({"look": "dragon"}, "look"),
        ({"place": "nowhere"}, "place"),
        ({"keepsake": "medal"}, "keepsake"),
        ({"combat": None}, "keepsake"),
        ({"speed": 0}, "speed"),
    ],
)
def test_a_mistake_in_a_character_has_its_path(character, path):
    with pytest.raises(Invalid) as refusal:
        Room.config(guarded(character=character))
    assert refusal.value.path == f"characters.guard.{path}"


def test_a_route_is_as_short_as_any_and_cuts_no_corner():
    chance = random.Random(6)
    for _ in range(40):
        free = {(x, y) for x in range(9) for y in range(9) if chance.random() < 0.75} | {(0, 0)}

        def cost_of(a, b, free=free):
            assert {b, (a[0], b[1]), (b[0], a[1])} <= free
            return 7 if a[0] != b[0] and a[1] != b[1] else 5

        best = {(0, 0): 0}
        for _ in range(40):
            for (x, y), cost in list(best.items()):
                for b in ((x + u, y + v) for u in (-1, 0, 1) for v in (-1, 0, 1) if u or v):
                    if {b, (x, b[1]), (b[0], y)} <= free:
                        best[b] = min(best.get(b, 999), cost + cost_of((x, y), b))
        goal = max(best)
        route = [(0, 0), *find_route((0, 0), goal, lambda *cell, free=free: cell not in free)]
        assert (route[-1], sum(map(cost_of, route, route[1:]))) == (goal, best[goal])


def test_a_restore_at_any_tick_goes_on_alike():
    config = Room.config(sentinel.WORLD)
    live, restored = (tickreel.Run(Room, config=config) for _ in range(2))
    plays = [*plays_of(sentinel.STORY, live), *bots_in(live.sim, 3, seed=1)]
    for number in range(800):
        if number % 7 == 0:
            restored.sim.restore(live.sim.snapshot())
        inputs = next_inputs(plays)
        live.step(inputs)
        restored.step(inputs)
        assert restored.sim.changes() == live.sim.changes()


@pytest.mark.slow
def test_the_sentinel_is_fought_verifies_and_is_healthy(tmp_path):
    path = tmp_path / "sentinel.reel"
    sentinel.record(path)
    assert tickreel.verify(path).verdict == "verified"
    last = tickreel.open(path).state(sentinel.TICKS)
    assert "ragdoll" in tickreel.open(path).state(630)["characters"]["guardian"]
    assert last["travelers"]["ada"]["keepsakes"] == ["blessing", "heart"]
    assert last["travelers"]["ben"]["keepsakes"] == ["heart"]
    assert last["travelers"]["ada"]["equipped"] == "star"
    assert not tickreel.doctor(path).findings
