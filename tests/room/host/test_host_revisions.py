"""Applying a revision of the world to a running room."""

import json

from rooms import FAIL, script
from tavern import world


def edited(**objects):
    data = world()
    data["objects"] |= objects
    return data


def lamp(**behavior):
    return {"kind": "prop", "at": [2, 3], "behavior": {"kind": "custom-response", **behavior}}


def apply(host, data, base=None):
    return host.ask("PUT", f"world?base={base or host.room()['revision']}", **data)


def test_players_stay_and_keep_their_counter_and_a_fault_is_reported_without_state(start):
    host = start()
    ada, ben = host.join("Ada"), host.join("Ben")
    ada.touch("bell")
    assert apply(host, edited(lamp=lamp(script=script(onInteract=[FAIL])))).status_code == 200
    ben.touch("bell")
    ada.sees("Rung 2")
    for _ in range(3):
        ben.act("interact", target="lamp")
    health = host.do("GET", "behaviors/lamp")
    assert (health["faults"], health["parked"]) == (3, True)
    assert health["fault_path"] == "hooks.onInteract[0].value"
    assert "private" not in json.dumps(host.do("GET", "behaviors/bell"))
    assert host.ask("GET", "behaviors/gem").status_code == 404
    take = host.record()
    host.pass_ticks(2)
    host.finish(take)
    assert host.settled(take)["verdict"] == "verified"


def test_a_refused_revision_changes_nothing(start):
    host = start()
    host.join().touch("gem")
    first = host.room()["revision"]
    live = apply(host, edited(lamp=lamp())).json()["revision"]
    without_gem = edited()
    del without_gem["objects"]["gem"]
    refusals = [
        (apply(host, edited(), base=first), 409, "newer revision"),
        (apply(host, without_gem), 400, "Ada has the item 'gem'"),
        (apply(host, edited(lamp=lamp(script={}))), 400, "objects.lamp.behavior.script"),
        (apply(host, edited(lamp=lamp(kind="module", module="own"))), 400, "'own'"),
    ]
    host.record()
    refusals.append((apply(host, edited()), 409, "finish it first"))
    for response, status, words in refusals:
        assert response.status_code == status
        assert words in response.json()["problem"]
    assert host.room()["revision"] == live
    assert "lamp" in host.do("GET", "world")["objects"]


def test_an_applied_revision_outlasts_a_kill_until_the_file_changes(start, refusal, folder):
    host = start()
    live = apply(host, edited(lamp=lamp())).json()["revision"]
    host.kill()
    host = start()
    assert host.room()["revision"] == live
    host.stop()
    (folder / "world.json").write_text(json.dumps({**edited(lamp=lamp()), "name": "The inn"}))
    assert "--replace" in refusal()
    assert start("--replace").room()["world"] == "The inn"


def test_a_world_with_far_too_many_values_is_refused_before_they_are_checked(start):
    answer = apply(start(), edited(lamp=lamp(script=[0] * 70_000)))
    assert (answer.is_client_error, "more than 65,536 values" in answer.text) == (True, True)
