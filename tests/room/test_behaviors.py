"""Hooks as transactions, faults, events, jobs and edits."""

import json

import pytest
from rooms import COUNT_UP, FAIL, LIGHT, Table, fields, get, op, prop, script, set_count, world

import tickreel
from tickreel.room import Invalid, Room
from tickreel.sim.authored import canonical

JOBS = {
    "ask": {
        "request": {"type": "integer"},
        "result": {"type": "object", "fields": {"n": {"type": "integer"}}},
    }
}
ASK = {"requestJob": "ask", "value": 20, "as": "id"}
TAKE_ANSWER = [set_count(get("event", "value", "n"))]
EXECUTORS = {"ask": lambda number: {"n": number + 1}}


def custom(*instructions, **rest):
    return {"kind": "custom-response", "script": script(onInteract=list(instructions)), **rest}


def asking(*instructions, answer=TAKE_ANSWER, **rest):
    hooks = script(onInteract=list(instructions))
    if any("requestJob" in each for each in instructions):
        hooks["hooks"]["onJobResult"] = answer
    return {"kind": "async-response", "jobs": ["ask"], "script": hooks, **rest}


def lamp(behavior, **others):
    return world({"lamp": prop(behavior), **others}, jobs=JOBS)


def test_two_travelers_share_a_counter_that_glows_every_third_touch():
    table, glowing = Table(lamp({"kind": "custom-response"})), []
    for traveler in ("ada", "ben", "ada", "ben"):
        assert table.touch(traveler=traveler).accepted
        glowing.append("active" in table.shown("lamp"))
    assert glowing == [False, False, True, False]
    assert table.binding()["state"] == {"count": 4, "lit": False}


def test_touch_glow_toggles():
    table = Table(lamp({"kind": "touch-glow"}))
    assert [table.touch().accepted and table.shown("lamp") for _ in range(2)] == [
        {"active": True},
        {},
    ]


@pytest.mark.parametrize(
    ("ending", "path"),
    [
        (FAIL, "hooks.onInteract[5].value"),
        (set_count(1_000_001), "hooks.onInteract[5]"),
        (set_count(True), "hooks.onInteract[5]"),
        ({"setState": fields(count=1)}, "hooks.onInteract[5]"),
        ({"write": "MaterialSelection", "value": fields(variant="gold")}, "hooks.onInteract[5]"),
        ({"requestJob": "ask", "value": "twenty"}, "hooks.onInteract[5]"),
    ],
)
def test_a_hook_commits_everything_or_nothing(ending, path):
    draw, emit = {"let": "r", "value": {"random": True}}, {"emit": "ring", "value": 1}
    doings = [COUNT_UP, LIGHT, draw, emit, ASK]
    sound = Table(lamp(asking(*doings, emits=["ring"])), executors=EXECUTORS)
    sound.touch()
    assert (sound.binding()["draws"], sound.run.executor_calls) == (1, 1)
    assert all(sound.state[name] for name in ("components", "events", "requests"))

    table = Table(lamp(asking(*doings, ending, emits=["ring"])), executors=EXECUTORS)
    before = table.state
    assert table.touch() == (False, "its response failed")
    assert (table.run.executor_calls, table.run.jobs_pending) == (0, 0)
    after, binding = table.state, dict(table.binding())
    assert binding.pop("fault")["path"].startswith(path)
    assert binding == {**before["behaviors"]["lamp"], "faults": 1}
    assert [after[name] for name in ("components", "events", "requests")] == [{}, {}, {}]


def test_random_draws_go_on_where_they_were_and_differ_by_object_and_seed():
    roll = custom({"setState": fields(r={"random": True})})
    roll.update(kind="async-response", state={"r": {"type": "number"}})
    rolls = []
    for seed in (1, 1, 2):
        table = Table(lamp(roll, other=prop(roll, (2, 3))), seed=seed)
        for name in ("lamp", "lamp", "other"):
            table.touch(name)
            rolls.append(table.binding(name)["state"]["r"])
    assert rolls[:3] == rolls[3:6]
    assert len(set(rolls)) == 6
    assert all(0 <= each < 1 for each in rolls)


def test_three_faults_park_until_its_own_source_or_configuration_changes():
    picky = custom({"if": op("eq", get("event", "actor"), "ben"), "then": [FAIL]}, COUNT_UP)
    table = Table(lamp(picky))
    outcomes = [table.touch(traveler=name).accepted for name in ("ben", "ben", "ada", "ben")]
    assert outcomes == [False, False, True, False]
    assert [kind for kind, _ in table.marks] == ["fault", "parked", "declined"]
    assert not table.touch().accepted

    table.edit(lamp(picky, other=prop(custom(COUNT_UP), (5, 2))))
    assert not table.touch().accepted
    assert table.binding()["faults"] == 3
    table.edit(lamp({**picky, "configuration": {"note": 1}}))
    assert table.touch().accepted
    assert (table.binding()["state"]["count"], "faults" in table.binding()) == (2, False)


def test_an_edit_keeps_the_state_and_another_kind_starts_fresh():
    table = Table(lamp(custom(COUNT_UP, LIGHT)))
    table.touch()
    table.edit(lamp(custom(set_count(op("add", get("state", "count"), 10)))))
    table.touch()
    assert (table.binding()["state"]["count"], table.shown("lamp")) == (11, {"active": True})
    table.edit(lamp({"kind": "touch-glow"}))
    assert (table.binding()["state"]["count"], table.shown("lamp")) == (0, {})


def test_a_state_that_no_longer_fits_is_refused_by_name_and_nothing_is_lost():
    table = Table(lamp(asking(set_count(9))))
    table.touch()
    narrow = {"count": {"type": "integer", "max": 5}, "lit": {"type": "boolean"}}
    with pytest.raises(tickreel.UsageError, match=r"'lamp' does not fit.*count"):
        table.edit(lamp(asking(set_count(1), state=narrow)))
    assert table.touch().accepted
    assert table.binding()["state"]["count"] == 9


@pytest.mark.parametrize(
    ("edited", "count"),
    [
        (lamp(asking(ASK), other=prop(custom(), (5, 2))), 21),
        (lamp(asking(ASK, LIGHT)), 0),
        (world(jobs=JOBS), None),
        (world(), None),
    ],
    ids=["another object", "its script", "removed", "its job too"],
)
def test_a_result_reaches_only_the_binding_that_asked(edited, count, tmp_path):
    table = Table(lamp(asking(ASK)), executors=EXECUTORS)
    table.touch()
    table.run.wait()
    table.edit(edited)
    table.run.start_recording(tmp_path / "a.reel")
    table.idle()
    assert table.state["behaviors"].get("lamp", {"state": {}})["state"].get("count") == count
    assert any(kind == "dropped" for kind, _ in table.marks) == (count != 21 and "jobs" in edited)
    table.run.close()
    assert (table.run.executor_calls, table.state["requests"]) == (1, {})
    assert tickreel.verify(tmp_path / "a.reel", programs=[Room]).verdict == "verified"


def test_a_result_event_has_the_id_outcome_and_a_bounded_error():
    keep = [{"setState": fields(event=get("event"), id=get("state", "id"))}]
    note_id = {"setState": fields(event=None, id={"var": "id"})}
    behavior = asking(ASK, note_id, answer=keep, state={"event": {}, "id": {"type": "integer"}})
    table = Table(lamp(behavior), executors={"ask": lambda _: {"n": "x" * 5000}})
    table.touch()
    table.idle()
    event, request = table.binding()["state"].values()
    assert (event["requestId"], event["job"], event["outcome"]) == (request, "ask", "failed")
    assert (event["value"], 0 < len(event["error"]) <= 200) == (None, True)


@pytest.mark.parametrize("answer", ["x" * 9000, [0] * 65, 1_700_000_000_000])
def test_a_result_past_the_data_limits_fails_its_job_and_not_the_hook(answer):
    keep = [{"setState": fields(outcome=get("event", "outcome"))}]
    behavior = asking(ASK, answer=keep, state={"outcome": {}})
    table = Table(
        world({"lamp": prop(behavior)}, jobs={"ask": {}}), executors={"ask": lambda _: answer}
    )
    table.touch()
    table.idle()
    assert (table.binding()["state"], "faults" in table.binding()) == ({"outcome": "failed"}, False)


def test_a_script_cancels_only_its_own_requests():
    thief = prop(asking({"cancelJob": 1}), (2, 3))
    table = Table(
        lamp(
            asking(ASK),
            thief=thief,
            quitter=prop(asking(ASK, {"cancelJob": {"var": "id"}}), (1, 2)),
        ),
        executors=EXECUTORS,
    )
    touches = [
        {"kind": "interact", "traveler": "ada", "seq": seq, "target": name}
        for seq, name in enumerate(("lamp", "thief", "quitter"), 1)
    ]
    table.run.step(touches)
    table.idle()
    counts = [table.binding(name)["state"]["count"] for name in ("lamp", "quitter")]
    assert (counts, table.run.executor_calls) == ([21, 0], 1)


def test_spawn_runs_once_ticks_always_and_events_on_the_next_tick():
    bell = {
        "kind": "async-response",
        "emits": ["ring"],
        "script": script(onSpawn=[COUNT_UP], onInteract=[{"emit": "ring", "value": 7}]),
    }
    ear = {
        "kind": "async-response",
        "listens": ["ring"],
        "script": script(onEvent=[set_count(get("event", "value"))]),
    }
    clock = {
        "kind": "async-response",
        "state": {"at": {"type": "string"}},
        "script": script(onTick=[{"setState": fields(at=get("tick"))}]),
    }
    table = Table(lamp(bell, ear=prop(ear, (6, 1)), clock=prop(clock, (7, 1))))
    table.touch()
    assert table.binding("ear")["state"]["count"] == 0
    table.idle()
    assert [table.binding(name)["state"]["count"] for name in ("lamp", "ear")] == [1, 7]
    assert table.binding("clock")["state"] == {"at": "3"}


def sensed(*instructions):
    behavior = {"kind": "sensor-response"}
    if instructions:
        behavior["script"] = script(onEvent=list(instructions))
    return lamp(behavior, plate={"kind": "plate", "at": [2, 3], "notifies": ["lamp"]})


def test_a_sensor_response_follows_occupancy():
    table = Table(sensed())
    table.walk(0, 1, 7)
    table.walk(0, 1, 7, "ben")
    assert table.binding()["state"] == {"count": 2, "lit": True}
    table.walk(0, -1, 7)
    assert table.binding()["cursor"] == {"plate": ["ben"]}
    table.send("leave", "ben")
    assert (table.binding()["state"], table.shown("lamp")) == ({"count": 2, "lit": False}, {})


def test_everybody_leaves_a_plate_that_an_edit_removes():
    table = Table(sensed())
    table.walk(0, 1, 7)
    edited = sensed()
    edited["objects"]["other"] = {**edited["objects"].pop("plate"), "at": [6, 1]}
    table.edit(edited)
    table.idle()
    assert (table.shown("lamp"), table.binding()["cursor"], table.state["unsettled"]) == (
        {},
        {},
        {},
    )


@pytest.mark.parametrize(("commands", "faults"), [(7, 0), (8, 3)])
def test_the_cursor_takes_one_command_slot_and_stays_put_on_a_fault(commands, faults):
    table = Table(sensed(*[LIGHT] * commands))
    table.walk(0, 1, 9)
    assert table.binding().get("faults", 0) == faults
    assert table.binding().get("cursor") == (None if faults else {"plate": ["ada"]})
    table.edit(sensed(set_count(get("event", "entered"))))
    table.idle()
    assert table.binding()["state"]["count"] == (1 if faults else 0)  # it is told exactly once


@pytest.mark.parametrize(
    ("behavior", "path"),
    [
        (
            {"kind": "custom-response", "script": script(onInteract=[], onTick=[])},
            "script.hooks.onTick",
        ),
        ({"kind": "custom-response", "script": script()}, "script.hooks"),
        ({"kind": "sensor-response", "script": script(onInteract=[])}, "script.hooks.onInteract"),
        ({"kind": "sensor-response"}, ""),
        (custom(ASK), "script.hooks.onInteract[0]"),
        (custom({"write": "Label", "value": None}), "script.hooks.onInteract[0]"),
        (asking({"emit": "ring", "value": 1}), "script.hooks.onInteract[0]"),
        (asking(script=script(onJobResult=[])), "script.hooks.onJobResult"),
        (asking(script=script()), "script.hooks"),
        (asking(jobs=["tell"]), "jobs[0]"),
        (asking(emits=["sensor"]), "emits"),
        (asking(state={"n": {"type": "integer", "min": 1, "default": 0}}), "state"),
        (asking(state={"n": {"type": "string", "min": 1}}), "state.n.min"),
    ],
)
def test_what_is_not_granted_or_would_never_run_is_refused(behavior, path):
    with pytest.raises(Invalid) as caught:
        Room.config(lamp(behavior))
    assert caught.value.path.startswith(f"objects.lamp.behavior.{path}".rstrip("."))


def test_the_authored_source_limit():
    def padded(length):
        spare = length - len(canonical(script(onInteract=[{"let": "x", "value": ""}])))
        return lamp(custom({"let": "x", "value": "é" * spare}))

    Room.config(json.loads(json.dumps(padded(3072), indent=8)))
    with pytest.raises(Invalid, match="3,073 characters without white space; the limit is 3,072"):
        Room.config(padded(3073))


def test_the_authored_configuration_limit():
    def padded(length):
        configuration = {"active": "active", "inactive": "inactive", "x": ""}
        spare = length - len(
            canonical({"configuration": configuration, "script": script(onInteract=[])})
        )
        return lamp(custom(configuration={"x": "x" * spare}))

    Room.config(padded(4096))
    with pytest.raises(Invalid, match="4,097 characters together with the script"):
        Room.config(padded(4097))


def test_a_checkpoint_with_a_pending_request_reaches_the_same_hash_without_executors(tmp_path):
    calls, whole, part = [], tmp_path / "whole.reel", tmp_path / "part.reel"
    executors = {"ask": lambda number: calls.append(number) or {"n": 42}}
    table = Table(lamp(asking(ASK)), path=whole, executors=executors, checkpoint_every=2)
    table.touch()
    assert (table.run.tick, table.run.jobs_pending) == (2, 1)
    table.idle(5)
    table.run.close()

    tickreel.cut(whole, part, 2, None, programs=[Room])
    full, restored = (tickreel.verify(reel, programs=[Room]) for reel in (whole, part))
    assert (restored.verdict, restored.first_tick, restored.executor_calls) == ("verified", 2, 0)
    assert restored.replayed_hash == full.recorded_hash
    assert (calls, table.binding()["state"]["count"]) == ([20], 42)
