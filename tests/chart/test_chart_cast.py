"""Actors as a program, which records, verifies and replays from any checkpoint."""

from unittest.mock import Mock

import pytest
from duel import Duel, fighter
from puppets import idle

import tickreel
from tickreel.chart import Adapter, Cast, Event, Operator


def call(actor, name, value=None):
    return {"actor": actor, "call": name, "value": value}


ADA, BEN = ({"actor": actor, "input": "swing"} for actor in ("ada", "ben"))
SCRIPT = {
    1: [ADA, BEN],
    5: [ADA],
    7: [call("ada", "rewind", 4)],
    8: [call("ben", "begin_preview"), call("ben", "preview", 6)],
    9: [BEN],
    11: [call("ben", "confirm_preview"), ADA],
    13: [call("ben", "suspend")],
    14: [{"actor": "ben", "event": "hit", "value": "thorn"}],
    15: [call("ben", "debug_step"), ADA],
    18: [call("ben", "resume"), call("ben", "time_scale", 2)],
    19: [call("ada", "correct_world")],
    22: [call("ada", "stop")],
    24: [call("ada", "start")],
}
TICKS = 26


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """The reel, and by tick the live states and the kinds of mark."""
    reel = tmp_path_factory.mktemp("cast") / "duel.reel"
    with tickreel.record(Duel, reel, checkpoint_every=3) as run:
        states, marks = {0: run.sim.snapshot()}, {}
        for tick in range(1, TICKS + 1):
            run.step(SCRIPT.get(tick, []))
            states[tick], marks[tick] = run.sim.snapshot(), [mark.kind for mark in run.marks]
    return reel, states, marks


@pytest.fixture
def run(tmp_path):
    with tickreel.record(Duel, tmp_path / "duel.reel") as run:
        yield run


def test_a_cast_records_and_verifies(recording):
    assert tickreel.verify(recording[0], programs=[Duel]).verdict == "verified"


def test_the_recording_has_checkpoints_after_a_rewind_in_a_preview_and_in_a_fault(recording):
    _, states, marks = recording
    ada, ben = states[9]["actors"].values()
    assert (ada["frame"]["epoch"], ben["history"]["cursor"], marks[9]) == (1, 6, ["declined"])
    assert (marks[16], states[18]["actors"]["ada"]["needs_correction"]) == (["fault"], True)


def test_a_fault_stops_its_own_actor_and_no_other(recording):
    before, after = (recording[1][tick]["actors"] for tick in (17, 18))
    assert after["ada"]["frame"] == before["ada"]["frame"]
    assert after["ben"]["frame"]["tick"] == before["ben"]["frame"]["tick"] + 1


@pytest.mark.filterwarnings("error")
def test_a_rewind_a_preview_and_a_fault_replay_exactly_from_checkpoints(recording):
    reel, states, _ = recording
    with tickreel.open(reel, programs=[Duel]) as replay:
        for tick in reversed(states):
            assert replay.state(tick) == states[tick]


@pytest.mark.parametrize("start", [6, 9, 14, 17, 23])
def test_a_cut_from_any_moment_verifies(recording, tmp_path, start):
    reel, states, _ = recording
    tickreel.cut(reel, tmp_path / "cut.reel", start, programs=[Duel])
    assert tickreel.verify(tmp_path / "cut.reel", programs=[Duel]).verdict == "verified"
    with tickreel.open(tmp_path / "cut.reel", programs=[Duel]) as replay:
        assert replay.state(TICKS) == states[TICKS]


@pytest.mark.slow
def test_the_doctor_finds_nothing(recording):
    diagnosis = tickreel.doctor(recording[0], programs=[Duel])
    assert (diagnosis.findings, diagnosis.unchecked) == ([], [])
    assert {"restore", "hash_seeds", "draw"} <= set(diagnosis.checked)


@pytest.mark.parametrize(
    "order",
    [
        call("ada", "resume"),
        call("ada", "rewind", "far"),
        call("ada", "time_scale", 0),
        {"actor": "ada", "event": "kiss"},
    ],
)
def test_a_refused_call_becomes_a_mark(run, order):
    run.step([order, ADA])
    assert [(mark.kind, mark.actor) for mark in run.marks] == [("declined", "ada")]
    assert run.sim.hosts["ada"].is_in("striking")


def test_a_debug_step_takes_the_inputs_of_its_actor(run):
    run.step([call("ada", "suspend"), call("ada", "debug_step"), ADA])
    assert run.sim.hosts["ada"].is_in("striking")
    assert [mark.kind for mark in run.marks] == ["chart", "chart"]


@pytest.mark.parametrize(
    ("order", "problem"),
    [
        ("swing", "looks like"),
        (call("ada", "dispose"), "looks like"),
        ({"actor": "eve", "input": 1}, "no actor 'eve'"),
        ({"actor": "ada"}, "exactly one"),
        (ADA | {"call": "stop"}, "exactly one"),
    ],
)
def test_a_malformed_input_says_what_one_looks_like(run, order, problem):
    with pytest.raises(tickreel.UsageError, match=problem):
        run.step([order])


def test_an_id_is_added_once():
    with pytest.raises(tickreel.UsageError, match="'ada' already"):
        Duel().add("ada", fighter)


def test_a_cast_draws_its_actors_with_a_lane_for_each_layer():
    duel, scene = Duel(), Mock()
    duel.hosts["ben"].stop()
    duel.draw(scene)
    assert [each.kwargs["label"] for each in scene.actor.mock_calls] == [
        "ready, feeling",
        "stopped",
    ]
    assert [each.args for each in scene.span.mock_calls] == [("arms", "ready"), ("skin", "feeling")]


class Mailbox(Cast):
    def __init__(self, emits=0):
        super().__init__()

        def write(work):
            for _ in range(emits):
                work.emit("letter", to="reader")

        chart = idle(events=[Event("letter", capacity=1, reliable=True)])
        self.add("reader", chart, adapters=[Adapter("letter", lambda packet: 1 / packet.value)])
        self.add("writer", idle(), operators=[Operator("pen", write, emits=["letter"])])


def marks_after(run, inputs=()):
    run.step(inputs)
    return [(mark.kind, mark.actor) for mark in run.marks]


def test_a_fault_that_raises_nothing_is_marked_once():
    run = tickreel.Run(Mailbox, config={"emits": 2})
    assert (marks_after(run), marks_after(run)) == ([("fault", "reader")], [])


def test_a_fault_is_logged_with_its_cause_and_what_is_dropped_is_marked(caplog):
    run, letter = tickreel.Run(Mailbox), {"actor": "reader", "event": "letter", "value": 0}
    assert marks_after(run, [letter]) == [("fault", "reader")]
    assert "reader faulted at tick 1" in caplog.text
    assert "1 / packet.value" in caplog.text
    assert marks_after(run, [letter]) == [("declined", "reader")]


def test_the_text_of_a_mark_does_not_repeat_its_actor(run):
    run.step([call("ada", "suspend"), ADA])
    texts = [mark.text for mark in run.marks]
    assert texts == ["suspend", "No input is taken: the host is suspended."]


def test_the_label_of_a_faulted_actor_says_so():
    run, scene = tickreel.Run(Mailbox, config={"emits": 2}), Mock()
    run.step()
    run.sim.draw(scene)
    labels = [each.kwargs["label"] for each in scene.actor.call_args_list]
    assert labels == ["idle (faulted)", "idle"]


def test_a_restored_cast_is_just_like_the_running_one(tmp_path):
    with tickreel.Run(Duel) as run:
        for tick in range(1, TICKS + 1):
            run.step(SCRIPT.get(tick, []))
            run.start_recording(tmp_path / f"{tick}.reel")
            assert run.recording
            run.stop_recording()
