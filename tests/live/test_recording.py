"""A run, and what it writes."""

import enum
import random
from collections import namedtuple
from itertools import chain

import pytest
from forgery import NOTES, forged
from games import (
    ByHand,
    Grid,
    Walker,
    failing_at,
    outcome,
    probe,
    record_walk,
    variant,
    verify,
    with_extra,
)

import tickreel
from tickreel import BadValue, UsageError, WriteFailed
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.reel.writer import ReelWriter


def test_ticks_count_from_one_and_step_returns_what_the_program_did():
    run = tickreel.Run(probe(lambda tick: (tick.number, tick.dt, tick.inputs)), rate=4)
    assert (run.tick, run.recording) == (0, False)
    assert run.step() == (1, 0.25, [])
    assert run.step(iter("ab"), dt=2) == (2, 2.0, ["a", "b"])


def test_dt_is_recorded_and_sets_the_timeline(reel):
    program = probe(lambda tick: tick.dt)
    with tickreel.record(program, reel, rate=4) as run:
        for dt in (None, 0, 1.5, None):
            run.step(dt=dt)
    assert list(tickreel.open(reel, programs=[program]).states(1)) == [0.25, 0, 1.5, 0.25]
    with ReelFile(reel) as file:
        assert survey(file).seconds == 2


def test_step_gets_what_replay_will_get(reel):
    def init(self, bag):
        bag.append("changed")

    def look(tick):
        tick.inputs[0].append(len(tick.inputs[0]))
        return tick.inputs.pop(0), type(tick.inputs.pop()).__name__

    program, shared, bag = probe(look, __init__=init), [], []
    with tickreel.record(program, reel, config={"bag": bag}) as run:
        for _ in range(2):
            assert run.step([shared, namedtuple("Key", "code")(1)]) == ([0], "tuple")
    assert shared == bag == []
    assert outcome(verify(reel, program)) == "verified"


@pytest.mark.parametrize(
    "arguments",
    [
        {"inputs": "up"},
        {"inputs": b"up"},
        {"inputs": bytearray(b"up")},
        {"inputs": {"move": 1}},
        {"inputs": 1},
        {"inputs": None},
        {"inputs": [object()]},
        {"dt": -1},
        {"dt": float("nan")},
        {"dt": "1"},
        {"dt": [1]},
    ],
)
def test_a_refused_step_leaves_the_run_as_it_was(reel, arguments):
    with tickreel.record(Walker, reel) as run:
        with pytest.raises((UsageError, BadValue)):
            run.step(**arguments)
        assert run.step([2]) == 2
    assert (outcome(verify(reel)), run.tick) == ("verified", 1)


@pytest.mark.parametrize(
    "options",
    [
        {"program": Walker()},
        {"program": "walker"},
        {"program": dict},
        {"config": [1]},
        {"config": {"size": object()}},
        {"seed": 1.5},
        {"rate": 0},
        {"rate": float("nan")},
        {"checkpoint_every": 0},
        {"detail": "everything"},
        {"program": variant(Walker, snapshot=lambda self: object())},
    ],
)
def test_wrong_settings_are_refused_before_a_file_is_touched(reel, options):
    reel.write_bytes(b"precious")
    with pytest.raises((UsageError, BadValue)):
        tickreel.record(**{"program": Walker, "path": reel, "replace": True, **options})
    assert reel.read_bytes() == b"precious"


def test_a_file_is_replaced_only_when_asked(reel):
    record_walk(reel)
    with pytest.raises(UsageError, match="replace=True"):
        record_walk(reel, ticks=3)
    assert verify(reel).ticks == 25
    record_walk(reel, ticks=3, replace=True)
    assert verify(reel).ticks == 3
    with pytest.raises(WriteFailed, match="Cannot create"):
        record_walk(reel.parent / "no folder" / "run.reel")


def test_the_same_run_gives_the_same_file(tmp_path):
    for name in "ab":
        record_walk(tmp_path / name, seed=-(2**80), scheduler=ByHand())
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert outcome(verify(tmp_path / "a")) == "verified"


def test_no_step_follows_one_that_raised_or_a_close():
    run = tickreel.Run(failing_at(1, KeyError()))
    with pytest.raises(KeyError):
        run.step()
    with pytest.raises(UsageError, match="last step raised"):
        run.step()
    run.close()
    with pytest.raises(UsageError, match="closed"):
        run.step()


def test_a_value_is_refused_on_the_tick_where_it_appears(reel):
    program = probe(lambda tick: {"ghosts": [object() if tick.number == 3 else 0]})
    with pytest.raises(BadValue, match=r"state\.ghosts\[0\] is an object"):
        record_walk(reel, program)
    report = verify(reel, program)
    assert (report.verdict, report.ending, report.ticks) == ("incomplete", "abandoned", 2)


def test_a_state_with_keys_that_are_stored_alike_is_refused(reel):
    keys = enum.Enum("Color", "RED").RED, 1
    with pytest.raises(BadValue, match="two keys"):
        record_walk(reel, probe(lambda tick: dict.fromkeys(keys)))


@pytest.mark.parametrize(
    ("error", "verdict"),
    [
        (KeyError(), "incomplete"),
        (KeyboardInterrupt(), "incomplete"),
        (SystemExit(1), "incomplete"),
        (SystemExit(), "verified"),
    ],
)
def test_an_error_around_the_run_abandons_the_reel(reel, error, verdict):
    with pytest.raises(type(error)), tickreel.record(Walker, reel) as run:
        run.step([1])
        raise error
    report = verify(reel)
    assert (report.verdict, report.ticks_checked) == (verdict, 1)


def test_an_interrupt_in_a_step_is_no_crash_of_the_program(reel):
    with pytest.raises(KeyboardInterrupt):
        record_walk(reel, failing_at(4, KeyboardInterrupt()))
    report = verify(reel)
    assert (report.ending, report.ticks_checked, report.crash) == ("abandoned", 3, None)


def test_state_changed_outside_a_step_diverges(reel):
    with tickreel.record(Walker, reel) as run:
        run.step()
        run.sim.x = 5
        run.step()
    assert outcome(verify(reel)) == ("state", 2)


def test_recording_starts_and_stops_at_any_tick(tmp_path):
    run = tickreel.Run(Walker, checkpoint_every=10)
    for name, first in [("a", 7), ("b", 20)]:
        while run.tick < first:
            run.step([1])
        run.sim.x = 100
        run.start_recording(tmp_path / name)
        with pytest.raises(UsageError, match="already recording"):
            run.start_recording(tmp_path / "other")
        for _ in range(5):
            run.step([1])
        run.stop_recording()
        run.stop_recording()
        report = verify(tmp_path / name)
        assert (report.verdict, report.first_tick, report.ticks) == ("verified", first, 5)
        assert tickreel.open(tmp_path / name, programs=[Walker]).state(first + 2)["x"] == 102

    assert outcome(verify(tmp_path / "a", variant(Walker, restore=None))) == "unsupported"
    forgetful = verify(tmp_path / "a", variant(Walker, restore=lambda self, state: None))
    assert outcome(forgetful) == ("baseline", 7)
    assert "restore() leaves out" in forgetful.message


def test_starting_mid_run_needs_restore(reel):
    run = tickreel.Run(probe(lambda tick: 0))
    run.step()
    with pytest.raises(UsageError, match="add restore"):
        run.start_recording(reel)
    assert not reel.exists()


@pytest.mark.parametrize("stop", ["stop_recording", "close"])
@pytest.mark.parametrize(("base", "verdict"), [(Walker, "verified"), (Grid, "incomplete")])
def test_stopping_inside_a_step_ends_the_reel_with_the_tick_before(reel, stop, base, verdict):
    program = with_extra(base, lambda self, tick: tick.number == 4 and getattr(run, stop)())
    run = tickreel.record(program, reel)
    for _ in range(4):
        run.step([1])
    report = verify(reel)
    assert (report.verdict, report.ticks_checked) == (verdict, 3)
    if stop == "close":
        with pytest.raises(UsageError, match="closed"):
            run.step()
    else:
        run.step()
        assert run.tick == 5


@pytest.mark.parametrize("method", ["step", "start_recording"])
def test_stepping_or_starting_inside_a_step_is_refused(reel, method):
    arguments = [reel] if method == "start_recording" else []
    run = tickreel.Run(probe(lambda tick: getattr(run, method)(*arguments)))
    with pytest.raises(UsageError, match="between steps"):
        run.step()
    assert not reel.exists()


def test_a_signal_handler_may_close_the_run_while_a_tick_is_written(reel, monkeypatch):
    def interrupted(writer, *arguments):
        if writer.last_tick == 2:
            run.close()
        add_tick(writer, *arguments)

    add_tick = ReelWriter.add_tick
    monkeypatch.setattr(ReelWriter, "add_tick", interrupted)
    run = tickreel.record(Walker, reel)
    with pytest.raises(UsageError, match="closed"):
        while True:
            run.step([1])
    report = verify(reel)
    assert (report.verdict, report.ticks) == ("verified", 3)


def test_notes_are_stored_and_never_executed(reel):
    tickreel.Run(Walker).note("chat", "goes nowhere")
    with tickreel.record(Walker, reel) as run:
        run.note("chat", "first")
        run.step([1])
        run.note("chat", "\ud800" + "x" * 200_000, actor=7)
    with forged(reel) as frames:
        first, second = chain(*frames.all(NOTES))
        assert first == [0, "chat", "first", None]
        assert (second[0], len(second[2]), second[3]) == (1, 100_000, "7")
        first[2] = "something else"
    assert outcome(verify(reel)) == "verified"


def draws(seed, look, **attributes):
    run = tickreel.Run(probe(look, **attributes), seed=seed)
    return [run.step() for _ in range(3)]


def test_random_numbers_depend_on_the_seed_the_tick_and_the_stream_alone():
    plain = draws(7, lambda tick: tick.random.random())
    named = draws(7, lambda tick: tick.stream("loot").random())
    others = [*draws(-7, lambda tick: tick.random.random()), *named]
    assert len({*plain, *others}) == 9
    assert draws(7, lambda tick: tick.stream("loot").random() and tick.random.random()) == plain
    assert draws(7, lambda tick: tick.random.random() != tick.random.random()) == [True] * 3


def test_an_init_with_a_random_parameter_gets_a_seeded_generator(reel):
    def init(self, random):
        self.seen = random.random()

    program = probe(lambda tick: 0, __init__=init)
    starts = [tickreel.Run(program, seed=seed).sim.seen for seed in (1, 1, 2)]
    assert starts[0] == starts[1] != starts[2]
    record_walk(reel, program)
    assert outcome(verify(reel, program)) == "verified"


def test_a_program_may_derive_from_a_built_in_class():
    program = type("Table", (dict,), {"step": lambda self, tick: 5, "snapshot": lambda self: 0})
    assert tickreel.Run(program).step() == 5


@pytest.mark.parametrize("seeded", [True, False])
def test_global_random_is_seeded_and_put_back(reel, seeded):
    def init(self):
        self.seen = random.random()

    program = probe(lambda tick: random.random(), __init__=init, global_random=seeded)
    before = random.getstate()
    assert len(set(record_walk(reel, program))) == 26
    assert outcome(verify(reel, program)) == ("verified" if seeded else ("baseline", 0))
    assert (random.getstate() == before) is seeded


def test_with_changes_a_snapshot_is_taken_only_for_checkpoints(reel):
    calls = []
    program = variant(Grid, snapshot=lambda self: calls.append(1) or Grid.snapshot(self))
    with tickreel.record(program, reel, checkpoint_every=10) as run:
        for number in range(25):
            run.step([number % 4, "a"])
    assert len(calls) == 4
    backwards = variant(Grid, changes=lambda self: dict(reversed(self.changed.items())))
    assert outcome(verify(reel, backwards)) == "verified"


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ([], "must return a dict"),
        ({"x": 1}, "path tuple"),
        ({("a", 1): [object()]}, r"state\.a\[1\]\[0\]"),
    ],
)
def test_wrong_changes_are_refused(reel, changes, text):
    with pytest.raises(BadValue, match=text):
        record_walk(reel, variant(Grid, changes=lambda self: changes))
