"""Replay of jobs, in reels whose checksums are valid."""

import msgpack
import pytest
from forgery import ANSWER, SEAL, forged
from games import Asker, ByHand, double, outcome, record_asks, variant, verify, with_extra

import tickreel

SCRIPT = {3: [("ask", 21)]}
OPTIONS = {"executors": {"double": double}}


class Deaf(Asker):
    """Its state never shows a result, so only the job records can give a wrong one away."""

    def snapshot(self):
        return {}


def ask_again(self, tick):
    if tick.results and tick.results[0].id == 1:
        tick.request("double", 1)


def without_answer(frames):
    del frames[frames.position(ANSWER)]


def without_delivery(frames):
    frames.events(4)[1].clear()


def late(frames):
    frames.first(ANSWER)["due"] = 6


def stored_late(frames):
    frames.insert(-1, frames.pop(frames.position(ANSWER)))


def delivered_late(frames):
    frames.events(6)[1].append(frames.events(4)[1].pop())


def delivered_twice(frames):
    frames.events(4)[1].append(1)


def answering(**fields):
    return lambda frames: frames.first(ANSWER).update(fields)


def extra(position=None, delivered_on=None, **fields):
    def edit(frames):
        answer = frames.first(ANSWER) | fields
        frames.insert(position or frames.position(ANSWER), (ANSWER, answer))
        if delivered_on:
            frames.events(delivered_on)[1].append(answer["id"])

    return edit


WRONG_RECORDS = {
    "missing": (without_answer, 4),
    "never delivered": (without_delivery, 4),
    "late": (late, 4),
    "stored late": (stored_late, 4),
    "delivered late": (delivered_late, 4),
    "early": (answering(due=3), 4),
    "duplicate": (extra(), 4),
    "duplicate on a later tick": (extra(due=6, delivered_on=6), 6),
    "duplicate after the end": (extra(position=-1, due=13), 12),
    "delivered twice": (delivered_twice, 4),
    "orphaned": (extra(id=9), 4),
    "orphaned and delivered": (extra(id=9, due=7, delivered_on=7), 7),
    "orphaned after the end": (extra(position=-1, id=9, due=13), 12),
    "other payload": (answering(payload_hash=bytes(16)), 4),
    "other job": (answering(job="triple"), 4),
    "other revision": (answering(revision="2"), 4),
    "other type": (answering(value=msgpack.packb("42")), 4),
}


@pytest.mark.parametrize("program", [Asker, Deaf])
@pytest.mark.parametrize("name", WRONG_RECORDS)
def test_a_wrong_job_record_diverges(reel, name, program):
    edit, tick = WRONG_RECORDS[name]
    record_asks(reel, SCRIPT, program)
    with forged(reel):
        pass
    assert outcome(verify(reel, program)) == "verified"
    with forged(reel) as frames:
        edit(frames)
    assert outcome(verify(reel, program)) == ("result", tick)


@pytest.mark.parametrize(
    ("program", "tick"), [(Asker, 4), (with_extra(Asker, ask_again), 4), (Deaf, 10)]
)
def test_a_result_removed_with_its_delivery_is_missing(reel, program, tick):
    record_asks(reel, SCRIPT, program)
    with forged(reel) as frames:
        without_answer(frames)
        without_delivery(frames)
    report = verify(reel, program)
    assert outcome(report) == ("result", tick)
    assert "the result of request 1 is missing" in report.message


def test_another_value_of_the_right_type_shows_in_the_state(reel):
    record_asks(reel, SCRIPT)
    with forged(reel) as frames:
        frames.first(ANSWER)["value"] = msgpack.packb(43)
    assert outcome(verify(reel)) == ("state", 4)


def test_results_are_checked_against_the_installed_type(reel):
    record_asks(reel, SCRIPT)
    stricter = variant(Asker, jobs=[tickreel.Job("double", result=str)])
    assert outcome(verify(reel, stricter)) == ("result", 4)


def test_an_answer_that_no_tick_took_is_kept_and_counted_as_pending(reel):
    record_asks(reel, SCRIPT, ticks=3)
    report = verify(reel)
    assert (report.verdict, report.jobs_pending, report.jobs) == ("verified", 1, [])
    with forged(reel) as frames:
        assert frames.first(ANSWER)["value"] == msgpack.packb(42)


@pytest.mark.parametrize(
    "edit",
    [
        extra(),
        answering(due=1000),
        answering(value=b"\xa0"),
        lambda frames: frames.first(SEAL).update(pending=[]),
        lambda frames: frames.first(SEAL).update(pending=[1, 2]),
    ],
)
def test_what_is_pending_at_the_end_is_checked_too(reel, edit):
    record_asks(reel, SCRIPT, ticks=3)
    with forged(reel) as frames:
        edit(frames)
    assert outcome(verify(reel)) == ("result", 3)


def test_a_crash_gets_its_results_once(reel):
    with pytest.raises(ValueError, match="boom"):
        record_asks(reel, SCRIPT | {4: [("raise", "boom")]})
    assert verify(reel).crash.tick == 4
    with forged(reel) as frames:
        extra(due=5)(frames)
    assert outcome(verify(reel)) == ("result", 3)


def test_replay_leaves_a_real_executor_alone(reel):
    calls = []

    def counting(number):
        calls.append(number)
        return len(calls)

    with tickreel.record(Asker, reel, executors={"double": counting}, checkpoint_every=2) as run:
        for number in range(5):
            run.step([("ask", number)])
            run.wait()
        run.step()
    assert run.executor_calls == 5

    report = verify(reel)
    states = list(tickreel.open(reel, programs=[Asker]).states())
    assert (report.verdict, report.executor_calls) == ("verified", 0)
    assert report.to_dict()["jobs"] == [
        {"job": "double", "outcome": "ok", "tick": tick} for tick in range(2, 7)
    ]
    assert states[-1] == {"results": run.sim.results}
    assert calls == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("cancel", [False, True])
@pytest.mark.parametrize("checkpoint_every", [1, 2, 100])
def test_an_answer_that_arrives_during_a_step(reel, cancel, checkpoint_every):
    clock = ByHand()
    program = with_extra(Asker, lambda self, tick: clock.answer())
    options = {"scheduler": clock, "checkpoint_every": checkpoint_every, **OPTIONS}
    with tickreel.record(program, reel, **options) as run:
        run.step([("ask", 21)])
        run.step([("cancel", 1)] if cancel else [])
        run.step()
    expected = [] if cancel else [(3, 1, "ok", 42)]
    assert run.sim.results == expected
    assert outcome(verify(reel)) == "verified"
    replay = tickreel.open(reel, programs=[Asker])
    assert [replay.state(tick)["results"] for tick in (2, 3)] == [[], expected]


@pytest.mark.parametrize("answered_before", [False, True])
def test_a_reel_can_start_with_jobs_pending(reel, answered_before):
    clock = ByHand()
    with tickreel.Run(Asker, scheduler=clock, **OPTIONS) as run:
        run.step([("ask", 21)])
        run.step()
        if answered_before:
            clock.answer()
        run.start_recording(reel)
        clock.answer()
        run.step([("ask", 1)])
    report = verify(reel)
    assert (report.verdict, report.jobs_pending) == ("verified", 1)
    assert tickreel.open(reel, programs=[Asker]).state(3) == {"results": [(3, 1, "ok", 42)]}
