"""Absent travelers, whom the host keeps in its database and not in the room's state."""

import contextlib
import json
import random
import shutil
import sqlite3
import threading
import time
from pathlib import Path

import pytest
import tavern
from hosts import eventually, opened_store, stored_state, verify
from websockets.exceptions import WebSocketException

import tickreel
from tickreel.live.journaling import JournaledRun
from tickreel.room import Room
from tickreel.room.host.access import Identities
from tickreel.room.host.journal import Journal
from tickreel.room.host.messages import REFUSED
from tickreel.room.host.recovery import resume_point_after
from tickreel.room.host.schema import JournalEntry, pack

FROZEN = Path(__file__).parents[2] / "frozen" / "format1"

# As one could be written for the first release, whose inputs had neither kind nor field.
DOORMAN = """
    def step(self, tick):
        for each in tick.inputs:
            if each["kind"] == "join":
                each.pop("record", None)
            elif each["kind"] == "archive":
                assert self.allows_archiving
        return super().step(tick)
"""


@pytest.fixture
def start(start):
    """With early commits, so that nobody waits long to be archived."""
    patches = {"committer.IDLE_SECONDS": 0.02}
    return lambda *arguments, **how: start(*arguments, **{"patches": patches, **how})


def add_to_operator(folder, text):
    with (folder / "tavern.py").open("a") as operator:
        operator.write(text)


def stored_record(folder, traveler, database=None):
    with opened_store(folder, database) as store:
        [row] = store.travelers([traveler])
    return row.record and json.loads(row.record)["traveler"]


def leave(guest, folder, database=None):
    guest.close()
    eventually(lambda: stored_record(folder, guest.traveler, database))


def satchel_of(guest):
    return [item["id"] for item in guest.knows("hud")["satchel"]]


def test_a_take_has_nothing_of_the_absent_and_verifies_their_return(start, folder):
    host = start()
    ada, ben = host.join("Adalind"), host.join("Benedikt")
    ada.touch("gem")
    assert ben.act("withdraw", chest="chest", item="deed")["accepted"]
    assert ben.act("deposit", chest="chest", item="deed")["accepted"]
    leave(ada, folder)
    leave(ben, folder)
    take = host.record()
    host.pass_ticks(2)
    while_empty = host.room()["tick"]
    ada = host.join(token=ada.token)
    assert (ada.welcome["name"], ada.seq, satchel_of(ada)) == ("Adalind", 1, ["gem"])
    assert not ada.act("withdraw", chest="chest", item="deed")["accepted"]
    leave(ada, folder)
    host.finish(take)
    path = host.download(take)
    assert verify(path).verdict == "verified"
    with tickreel.open(path, programs=[tavern.Tavern]) as reel:
        state = reel.state(while_empty)
    assert state["objects"]["chest"].pop("owner") == ben.traveler
    for private in ("Adalind", "Benedikt", ada.traveler, ben.traveler):
        assert private not in repr(state)


def test_an_edit_names_an_absent_holder_and_can_retire_their_item(start, refusal, folder):
    host = start()
    ada = host.join()
    ada.touch("gem")
    leave(ada, folder)
    ben = host.join("Ben")
    assert ben.act("withdraw", chest="chest", item="deed")["accepted"]
    assert ben.act("deposit", chest="chest", item="deed")["accepted"]
    host.kill()
    world = tavern.world()
    del world["objects"]["gem"]
    (folder / "world.json").write_text(json.dumps(world))
    assert "Ada has the item 'gem'" in refusal()

    (folder / "world.json").write_text(json.dumps(tavern.world()))
    host = start()
    path = f"world?base={host.room()['revision']}"
    assert "Ada" in host.ask("PUT", path, **world).text
    host.kill()
    del world["objects"]["chest"]
    (folder / "world.json").write_text(json.dumps({**world, "retired": ["deed", "gem"]}))
    both = "--take-away deed --take-away gem"
    message = refusal("--take-away", "deed")
    assert "take 'deed' from the chest 'chest', 'gem' from Ada;" in message and both in message
    assert satchel_of(start(*both.split()).join(token=ada.token)) == []


def test_an_operators_own_step_never_costs_a_traveler_their_things(start, refusal, folder):
    add_to_operator(folder, DOORMAN)
    host = start()
    assert "absent travelers stay in the state" in host.output
    ada = host.join()
    ada.touch("gem")
    ada.close()
    eventually(lambda: host.room()["players"] == [])
    host.pass_ticks(2)
    assert satchel_of(host.join(token=ada.token)) == ["gem"]
    host.kill()

    add_to_operator(folder, "    allows_archiving = True\n")
    host = start()
    eventually(lambda: stored_record(folder, ada.traveler))
    host.connect().send("hello", token=ada.token)
    assert (host.exit_code(), "dropped the record" in host.output) == (2, True)

    add_to_operator(folder, "    allows_archiving = False\n")
    assert "the operator's own step could lose" in refusal()
    shutil.copy(tavern.__file__, folder)
    assert satchel_of(start().join(token=ada.token)) == ["gem"]


def test_an_operators_own_snapshot_keeps_the_absent_of_a_released_database(start, folder):
    (folder / "room").mkdir()
    shutil.copy(FROZEN / "room.sqlite", folder / "room")
    before, _ = add_absent_travelers(folder, ["t-1"])
    add_to_operator(folder, "\n    def snapshot(self):\n        return super().snapshot()\n")
    host = start(world=[FROZEN / "world.json", "--operator", "tavern.py:Tavern"])
    assert host.join("Twin").welcome["name"] == "Twin 2"
    host.kill()
    assert stored_state(folder)["travelers"]["t-1"] == before["travelers"]["t-1"]


def test_a_player_can_send_no_record_and_a_damaged_one_stops_only_its_traveler(start, folder):
    host = start()
    ada = host.join()
    leave(ada, folder)
    for kind, fields in [("join", {"record": {}}), ("archive", {})]:
        guest = host.join("Ben")
        guest.send(kind, **fields)
        assert guest.closing() == REFUSED
    guest = host.connect()
    guest.send("hello", record={})
    assert guest.closing() == REFUSED

    with contextlib.closing(sqlite3.connect(folder / "room/room.sqlite")) as database, database:
        database.execute("UPDATE tickreel_travelers SET record = '{' WHERE id = ?", [ada.traveler])
    guest = host.connect()
    guest.send("hello", token=ada.token)
    assert guest.closing() == REFUSED
    host.join("Kit").touch("bell")


def test_a_keepsake_reaches_one_who_was_archived_during_the_fight(start, folder):
    world = tavern.world()
    world["ability"] = {"damage": 10, "channel": 0.1, "range": 5}
    world["keepsakes"] = {"tail": {"name": "a tail"}}
    combat = {"health": 20, "damage": 1}
    world["characters"] = {"rat": {"at": [2, 3], "combat": combat, "keepsake": "tail"}}
    (folder / "world.json").write_text(json.dumps(world))
    host = start()
    ada = host.join()
    assert ada.act("ability")["accepted"]
    host.pass_ticks(10)
    leave(ada, folder)
    assert stored_record(folder, ada.traveler)["keepsakes"] == []
    assert host.join("Ben").act("ability")["accepted"]
    eventually(lambda: stored_record(folder, ada.traveler)["keepsakes"] == ["tail"], pause=0.1)
    host.kill()
    assert ada.traveler not in repr(stored_state(folder))
    assert start().join(token=ada.token).knows("hud")["keepsakes"] == ["a tail"]


@pytest.mark.parametrize(("kind", "kills"), [("sqlite", 6), ("postgres", 3)])
def test_a_kill_leaves_each_traveler_in_exactly_one_place(kind, kills, start, folder, request):
    database = request.getfixturevalue("postgres") if kind == "postgres" else None
    # Nearly every tick is then a commit of its own.
    how = {"database": database, "patches": {"committer.IDLE_SECONDS": 0.005}}
    moments, host = random.Random(kills), start(**how)
    guests = [host.join(name) for name in ("Ada", "Ben", "Kit")]
    guests[0].touch("gem")
    acknowledged = {guest.traveler: guest.seq for guest in guests}

    def come_and_go(host, token, pause):
        with contextlib.suppress(WebSocketException, OSError):
            while True:
                guest = host.join(token=token)
                guest.act("stow")
                acknowledged[guest.traveler] = guest.seq
                guest.close()
                time.sleep(pause)

    for _ in range(kills):
        threads = [
            threading.Thread(target=come_and_go, args=[host, guest.token, pause])
            for guest, pause in zip(guests, (0.1, 0.05, 0.2), strict=True)
        ]
        for thread in threads:
            thread.start()
        time.sleep(moments.uniform(0.1, 0.35))
        host.kill()
        for thread in threads:
            thread.join()
        state, satchels = stored_state(folder, database), []
        for traveler, seq in acknowledged.items():
            places = [state["travelers"].get(traveler), stored_record(folder, traveler, database)]
            [row] = filter(None, places)
            assert seq <= row["seq"]
            satchels.append(row["satchel"])
        assert satchels == [["gem"], [], []]
        assert ("gem" in state["carried_off"]) != (guests[0].traveler in state["travelers"])
        assert state["archived"].get("travelers", 0) + len(state["travelers"]) == 3
        host = start(**how)
    assert satchel_of(host.join(token=guests[0].token)) == ["gem"]


def test_a_released_database_with_many_absent_travelers_moves_whole(start, folder):
    (folder / "room").mkdir()
    shutil.copy(FROZEN / "room.sqlite", folder / "room")
    crowd = [f"t-{number:012x}" for number in range(1200)]
    before, secret = add_absent_travelers(folder, crowd)
    host = start(world=[FROZEN / "world.json"])
    first, second = (host.join(token=Identities(secret).token_of(id)) for id in crowd[:2])
    assert (first.welcome["name"], second.welcome["name"]) == ("Twin", "Twin 2")
    assert "so you are “Twin 2”" in second.welcome["notice"]
    host.kill()
    assert sorted(stored_state(folder)["travelers"]) == crowd[:2]
    with opened_store(folder) as store:
        records = {row.id: json.loads(row.record) for row in store.travelers(crowd[2:])}
    assert records == {
        id: {"traveler": before["travelers"][id], "vitals": before["vitals"][id]}
        for id in crowd[2:]
    }


def add_absent_travelers(folder, ids):
    """By the first edition of the rules, and leaving the database's schema as it is."""
    with opened_store(folder) as store:
        tail = store.tail()
    config = {**Room.config(FROZEN / "world.json"), "rules": 1}
    with contextlib.closing(sqlite3.connect(folder / "room/room.sqlite")) as database, database:
        seed, secret = database.execute("SELECT seed, secret FROM tickreel_room").fetchone()
        settings = {
            "config": config,
            "seed": seed,
            "executors": {},
            "start": resume_point_after(tail),
        }
        with JournaledRun(Room, tell=Journal(0).add, **settings) as run:
            visits = [{"kind": "join", "name": "Twin"}, {"kind": "leave"}]
            run.step([{**intent, "traveler": id} for id in ids for intent in visits])
            entry = JournalEntry(tail[-1].position + 1, "checkpoint", pack(run.resume_point()))
            database.execute("INSERT INTO tickreel_journal VALUES (?, ?, ?)", entry)
            database.execute("UPDATE tickreel_room SET position = ?", [entry.position])
            return run.sim.snapshot(), secret
