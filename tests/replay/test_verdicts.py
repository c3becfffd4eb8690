import itertools
import json
import pickle
import sys

import pytest
from forgery import CHECKPOINT, HEADER, SEAL, TICKS, forged, state_hash
from games import (
    Asker,
    Grid,
    Walker,
    failing_at,
    outcome,
    record_asks,
    record_walk,
    variant,
    verify,
    with_extra,
)

import tickreel
from tickreel import REMOVED
from tickreel.reports.diff import differences


def jumping_at(number):
    return with_extra(
        Walker, lambda self, tick: setattr(self, "x", self.x + (tick.number == number))
    )


def fields_of(report):
    return report.to_dict()["divergence"]["fields"]


def test_the_report_of_a_verified_reel(reel):
    record_asks(reel, {3: [("ask", 21)], 12: [("ask", 1), ("ask", 2)]})
    report = json.loads(verify(reel).to_json())
    assert report.pop("recorded_hash") == report.pop("replayed_hash") is not None
    assert report.pop("recorded_on") == report.pop("replayed_on")
    assert report == {
        "format": 1,
        "file": "run.reel",
        "verdict": "verified",
        "reason": None,
        "message": "The run reproduces exactly: 12 ticks and every checkpoint matched.",
        "warning": None,
        "program": {"name": "asker", "revision": "1", "same_source": True},
        "ticks": 12,
        "ticks_checked": 12,
        "checkpoints_checked": 3,
        "inputs": 3,
        "executor_calls": 0,
        "outside_calls": 0,
        "unchecked": 0,
        "unchecked_paths": None,
        "jobs": [{"job": "double", "outcome": "ok", "tick": 4}],
        "jobs_pending": 2,
        "crash": None,
        "error": None,
        "unfinished_tick": None,
        "hash_tick": 12,
        "divergence": None,
        "stretches": [{"first": 0, "last": 12, "status": "matches"}],
        "first_tick": 0,
        "ending": "finished",
        "packages": [],
        "changed_files": [],
    }


@pytest.mark.parametrize(
    ("verdict", "code", "allowed"),
    [
        ("verified", 0, 0),
        ("incomplete", 1, 0),
        ("diverged", 1, 1),
        ("damaged", 2, 2),
        ("unsupported", 2, 2),
        ("interrupted", 2, 2),
    ],
)
def test_exit_codes(verdict, code, allowed):
    report = tickreel.Report(file="", verdict=verdict, message="")
    assert (report.exit_code(), report.exit_code(allow_incomplete=True)) == (code, allowed)


def test_a_reel_without_a_tick_is_incomplete(reel):
    record_walk(reel, ticks=0)
    report = verify(reel)
    assert (report.verdict, report.ending) == ("incomplete", "finished")
    assert "no tick" in report.message


def test_an_unsealed_reel_can_still_diverge(reel):
    record_walk(reel)
    with forged(reel) as frames:
        del frames[frames.position(SEAL)]
    assert outcome(verify(reel)) == "incomplete"
    assert outcome(verify(reel, jumping_at(25))) == ("state", 25)


@pytest.mark.parametrize(("tick", "stored"), [(1, 10), (10, 10), (11, 20), (21, 25), (25, 25)])
def test_a_divergence_has_its_first_tick_and_the_fields_at_the_next_stored_state(
    reel, tick, stored
):
    record_walk(reel)
    report = verify(reel, jumping_at(tick), details=True)
    assert outcome(report) == ("state", tick)
    assert (report.ticks_checked, report.hash_tick) == (tick - 1, stored)
    assert report.checkpoints_checked == 1 + (tick - 1) // 10
    assert report.recorded_hash != report.replayed_hash
    assert fields_of(report) == [
        {"path": "x", "tick": stored, "recorded": stored, "replayed": stored + 1}
    ]


def test_a_difference_that_heals_is_still_a_divergence(reel):
    record_walk(reel)
    blip = with_extra(Walker, lambda self, tick: tick.number == 3 and setattr(self, "luck", -1))
    report = verify(reel, blip, details=True)
    assert (outcome(report), fields_of(report)) == (("state", 3), [])
    assert "matches again by tick 10" in report.message


def test_every_digest_is_compared(reel):
    record_walk(reel, ticks=12)
    data = reel.read_bytes()
    for tick in range(1, 13):
        reel.write_bytes(data)
        with forged(reel) as frames:
            block = frames.all(TICKS)[tick > 10]
            block["digests"] = bytearray(block["digests"])
            block["digests"][(tick - block["first"]) * 4 + tick % 4] ^= 1
        assert outcome(verify(reel)) == ("state", tick)


@pytest.mark.parametrize(("nth", "tick"), [(0, 10), (1, 20), (2, 25)])
@pytest.mark.parametrize(
    "fields",
    [
        {"state": None, "hash": bytes(32)},
        {"state": b"\x80", "hash": state_hash(b"\x80", [], 1)},
    ],
)
def test_every_checkpoint_is_compared(reel, nth, tick, fields):
    record_walk(reel)
    with forged(reel) as frames:
        frames.all(CHECKPOINT)[nth].update(fields)
    report = verify(reel)
    assert (outcome(report), report.ticks_checked) == (("state", tick), tick - 1)


@pytest.mark.parametrize("fields", [{"seed": b"\x08"}, {"config": b"\x81\xa4size\x05"}])
def test_the_seed_and_config_are_used(reel, fields):
    record_walk(reel)
    with forged(reel) as frames:
        frames.first(HEADER).update(fields)
    assert verify(reel).reason == "state"


def test_another_start_is_a_baseline_divergence(reel):
    record_walk(reel)
    report = verify(reel, variant(Walker, snapshot=lambda self: {"x": 0.0}), details=True)
    assert (outcome(report), report.checkpoints_checked) == (("baseline", 0), 0)
    assert fields_of(report) == [
        {"path": "x", "tick": 0, "recorded": 0, "replayed": 0.0},
        {"path": "luck", "tick": 0, "recorded": 0, "replayed": {"$absent": True}},
    ]


@pytest.mark.parametrize("method", ["__init__", "snapshot"])
@pytest.mark.parametrize("error", [FileNotFoundError(2, "No map"), SystemExit(3)])
def test_a_program_that_cannot_start_is_a_baseline_divergence(reel, method, error):
    def fail(self):
        raise error

    record_walk(reel)
    report = verify(reel, variant(Walker, **{method: fail}), details=True)
    assert outcome(report) == ("baseline", 0)
    assert type(error).__name__ in report.divergence.traceback


def crowd(keys, last=0):
    def snapshot(self):
        order = keys if self.x >= 3 else "ab"
        return [*(dict.fromkeys(order, 1) for _ in range(300)), last if self.x >= 3 else 0]

    return variant(Walker, snapshot=snapshot)


def test_only_key_order_differs(reel):
    record_walk(reel, crowd("ab"))
    report = verify(reel, crowd("ba"), details=True)
    assert outcome(report) == ("order", 3)
    assert (len(fields_of(report)), report.divergence.more_fields) == (200, True)
    assert fields_of(report)[0]["replayed"] == ["b", "a"]

    report = verify(reel, crowd("ba", last=1), details=True)
    assert (outcome(report), fields_of(report)[0]["path"]) == (("state", 3), "[300]")


def test_differences_tell_types_apart_and_find_what_is_gone():
    before = {"a": [1, 2], 1: 0, "n": float("nan"), "t": (1,)}
    after = {"a": [1], True: 0, "n": float("nan"), "t": [1]}
    assert [difference[:3] for difference in differences(before, after)] == [
        (("a", 1), 2, REMOVED),
        ((1,), 0, REMOVED),
        (("t",), (1,), [1]),
        ((True,), REMOVED, 0),
    ]


def test_another_request_gives_both_payloads(reel):
    def asking(value):
        return with_extra(
            Asker, lambda self, tick: tick.number == 5 and tick.request("double", value)
        )

    record_asks(reel, {}, asking(1))
    report = verify(reel, asking(2), details=True)
    assert outcome(report) == ("request", 5)
    field = fields_of(report)[0]
    assert (field["recorded"]["payload"], field["replayed"]["payload"]) == (1, 2)
    assert outcome(verify(reel, Asker)) == ("request", 5)


@pytest.mark.parametrize(
    "program",
    [
        with_extra(Asker, lambda self, tick: tick.number == 3 and tick.request("double", 1)),
        with_extra(Asker, lambda self, tick: tick.cancel(1)),
        variant(Asker, jobs=[tickreel.Job("double", revision="2")]),
    ],
)
def test_one_more_request_a_cancel_or_another_job_revision_diverges(reel, program):
    record_asks(reel, {3: [("ask", 21)]})
    assert outcome(verify(reel, program)) == ("request", 3)


def test_marks_and_actors_never_affect_a_hash(reel):
    def labelled(actor):
        def extra(self, tick):
            tick.request("double", 1, actor=actor)
            tick.mark("hello", actor, actor=actor)

        return with_extra(Asker, extra)

    record_asks(reel, {}, labelled("Ada"))
    assert outcome(verify(reel, labelled("Ben"))) == "verified"


@pytest.mark.parametrize("error", [OSError(5, "disk"), SystemExit(), tickreel.Unsupported("x")])
def test_a_new_exception_is_a_crash_divergence(reel, error):
    record_walk(reel)
    report = verify(reel, failing_at(13, error), details=True)
    assert (outcome(report), report.crash) == (("crash", 13), None)
    assert 'File "games.py"' in report.divergence.traceback


def test_a_snapshot_that_can_no_longer_be_stored_is_a_crash_divergence(reel):
    record_walk(reel)
    program = with_extra(
        Walker, lambda self, tick: tick.number == 4 and setattr(self, "luck", object())
    )
    report = verify(reel, program, details=True)
    assert outcome(report) == ("crash", 4)
    assert "state.luck is an object" in report.divergence.traceback


@pytest.mark.parametrize("tick", [1, 10, 11, 14])
def test_a_recorded_crash_comes_again(reel, tick):
    program = failing_at(tick, KeyError("lost"))
    with pytest.raises(KeyError):
        record_walk(reel, program)
    report = verify(reel, program, details=True)
    assert (report.verdict, report.ending) == ("verified", "crashed")
    assert (report.crash.tick, report.crash.type) == (tick, "KeyError")
    assert report.ticks == report.ticks_checked == tick - 1
    assert (report.exit_code(), report.exit_code(fail_on_crash=True)) == (0, 1)
    assert report.crash.traceback.endswith("raise error\nKeyError: 'lost'")
    assert "engine.py" not in report.crash.traceback

    assert outcome(verify(reel, Walker)) == ("crash_gone", tick)
    assert outcome(verify(reel, failing_at(tick, IndexError()))) == ("crash", tick)
    assert outcome(verify(reel, failing_at(tick + 1, KeyError()))) == ("crash_gone", tick)
    if tick > 1:
        assert outcome(verify(reel, failing_at(1, KeyError()))) == ("crash", 1)


def test_tracebacks_of_causes_and_groups_have_no_folders(reel):
    def fail(self, tick):
        try:
            raise KeyError("inner")
        except KeyError as error:
            inner = error
        raise ExceptionGroup("outer", [inner])

    record_walk(reel)
    text = verify(reel, with_extra(Walker, fail), details=True).divergence.traceback
    assert text.count('File "test_verdicts.py"') == 2


def test_changes_that_miss_a_change_are_caught_at_the_checkpoint(reel):
    record_walk(reel, Grid)
    assert outcome(verify(reel)) == "verified"
    quiet = with_extra(Grid, lambda self, tick: tick.number == 3 and self.cells.update(x=1))
    report = verify(reel, quiet, details=True)
    assert (outcome(report), fields_of(report)[0]["path"]) == (("state", 10), "cells.x")
    assert "changes() missed" in report.message

    loud = with_extra(Grid, lambda self, tick: tick.number == 3 and self.changed.clear())
    assert outcome(verify(reel, loud)) == ("state", 3)
    assert outcome(verify(reel, variant(Grid, changes=None))) == "unsupported"


CLOCK = itertools.count()


class Restless(Walker):
    def step(self, tick):
        self.x = next(CLOCK)


@pytest.mark.parametrize(
    ("header", "same_source", "text"),
    [
        ({"source": "0" * 32}, False, "source has changed"),
        ({"python": "Python 3.99.0"}, True, "the same, but the reel was recorded on Python 3.99.0"),
        ({"platform": "amiga"}, True, "(amiga) and this is"),
        ({}, True, "source, the platform or the version of Python"),
        ({}, True, "(use tick.random, or set global_random = True in the class)"),
        ({"source": None}, None, "look for a change in the source (not compared), clocks"),
    ],
)
def test_the_message_tells_the_causes_apart(reel, header, same_source, text):
    record_walk(reel, Restless)
    with forged(reel) as frames:
        frames.first(HEADER).update(header)
    report = verify(reel, Restless)
    assert (outcome(report), report.program.same_source) == (("state", 1), same_source)
    assert text in report.message


def test_a_report_without_details_holds_nothing_private(reel):
    def private(word, crash=True, ask=None):
        class Private:
            jobs = [tickreel.Job("ask")]

            def __init__(self, key):
                self.state = {"secret key": key}

            def step(self, tick):
                self.state["secret field"] = word
                tick.request("ask", ask or word, actor="secret actor")
                if tick.number == 3 and crash:
                    raise ValueError("secret error")

            def snapshot(self):
                return self.state

        return Private

    options = {"config": {"key": "secret config"}, "executors": {"ask": int}}
    with tickreel.record(private("secret"), reel, **options) as run, pytest.raises(ValueError):
        run.note("chat", "secret note", actor="secret name")
        while True:
            run.step(["secret input"])
            run.wait()

    programs = [
        private("secret"),
        private("secret 2"),
        private("secret 2", ask="secret"),
        variant(private("secret"), snapshot=lambda self: {"secret": sys}),
        failing_at(2, KeyError("secret"), private("secret")),
    ]
    reasons = []
    for program in programs:
        report = verify(reel, program)
        reasons.append(report.reason)
        assert "secret" not in report.to_json()
        assert "secret" in verify(reel, program, details=True).to_json()
    assert reasons == [None, "request", "state", "baseline", "crash"]


def test_details_with_any_value_are_json(reel):
    record_walk(reel)
    odd = {"x": {(1,): b"a", "\ud800": [2**70, float("inf")]}, "luck": 0}
    report = verify(reel, variant(Walker, snapshot=lambda self: odd), details=True)
    [field] = json.loads(report.to_json())["divergence"]["fields"]
    assert field["replayed"] == {
        "$dict": [[[1], {"$bytes": "YQ=="}], ["\ud800", [2**70, {"$float": "inf"}]]]
    }


@pytest.mark.parametrize(
    "error", [tickreel.BadValue("a", "b"), tickreel.Damaged("c", 4), tickreel.Diverged(3, "state")]
)
def test_errors_cross_processes_with_their_facts(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


def test_a_replay_that_runs_out_of_memory_has_not_diverged(tmp_path):
    def exhaust(self, tick):
        raise MemoryError

    with tickreel.record(Walker, tmp_path / "walk.reel") as run:
        run.step()
    report = tickreel.verify(tmp_path / "walk.reel", programs=[with_extra(Walker, exhaust)])
    assert (report.verdict, "out of memory" in report.message) == ("interrupted", True)
