"""`tickreel.resume` goes on live from a reel, and pays for no answer twice."""

import asyncio
import shutil

import pytest
from games import (
    Asker,
    ByHand,
    Walker,
    double,
    failing_at,
    fields_of,
    nudged_at,
    outcome,
    record_walk,
    variant,
    verify,
)

import tickreel


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.reel"


def resume_asks(reel, out, at=None, program=Asker):
    """Runs two more ticks with an executor that triples. Gives its calls, and all the results."""
    calls, clock = [], ByHand()
    executors = {"double": lambda number: calls.append(number) or 3 * number}
    options = {"programs": [program], "executors": executors, "scheduler": clock}
    with tickreel.resume(reel, out, at, **options) as run:
        run.step()
        clock.answer()
        run.step()
    assert (outcome(verify(out, program)), run.executor_calls) == ("verified", len(calls))
    return calls, [(tick, value) for tick, _, _, value in run.sim.results]


def asking(path, clock, program=Asker):
    return tickreel.record(program, path, executors={"double": double}, scheduler=clock)


@pytest.mark.parametrize("at", [0, 1, 10, 13, 25, None])
def test_a_run_that_is_resumed_equals_one_that_never_stopped(reel, out, tmp_path, at):
    forgetful = variant(Walker, restore=None)
    states = record_walk(reel, config={"size": 9}, rate=5)
    before = reel.read_bytes()
    with tickreel.resume(reel, out, at, programs=[forgetful]) as run:
        assert run.sim.snapshot() == states[25 if at is None else at]
        while run.tick < 30:
            run.step([1])
    record_walk(tmp_path / "whole.reel", ticks=30, config={"size": 9}, rate=5)
    assert tickreel.compare(out, tmp_path / "whole.reel").verdict == "equal"
    assert (outcome(verify(out)), reel.read_bytes()) == ("verified", before)


def test_a_branch_parts_from_its_source_after_that_tick(reel, out):
    record_walk(reel)
    with tickreel.resume(reel, out, 13, programs=[Walker]) as run:
        run.step([5])
    assert tickreel.compare(reel, out).firsts["inputs"] == 14


def test_a_cut_is_resumed_with_other_settings(reel, out, tmp_path):
    record_walk(reel)
    tickreel.cut(reel, tmp_path / "cut.reel", 13, 17, programs=[Walker])
    options = {"programs": [Walker], "detail": "full", "checkpoint_every": 4}
    with tickreel.resume(tmp_path / "cut.reel", out, **options) as run:
        run.step([1])
    report = verify(out)
    assert (report.first_tick, report.ticks, report.checkpoints_checked) == (13, 5, 3)
    assert fields_of(verify(out, nudged_at(15), details=True).divergence) == [("x", 15, 15, 115)]


@pytest.mark.parametrize(
    ("at", "calls", "results"),
    [
        (1, [], [(2, 20)]),
        (2, [], [(3, 20)]),
        (3, [], [(3, 20)]),
        (4, [], [(3, 20)]),
        (5, [12], [(3, 20), (7, 36)]),
    ],
)
def test_only_a_job_without_an_answer_is_asked_again(reel, out, at, calls, results):
    clock = ByHand()
    with asking(reel, clock) as run:
        run.step([("ask", 10)])
        run.step()
        clock.answer()
        run.step()
        run.step([("ask", 11), ("cancel", 2)])
        run.step([("ask", 12)])
    assert resume_asks(reel, out, at) == (calls, results)


def test_a_killed_run_keeps_the_answer_that_it_had_paid_for(reel, out, tmp_path):
    clock = ByHand()
    with asking(tmp_path / "live.reel", clock) as run:
        run.step([("ask", 10), ("ask", 11)])
        clock.spawned.pop(0)()
        shutil.copy(tmp_path / "live.reel", reel)  # all that a kill would leave now
    reel.write_bytes(reel.read_bytes() + b"\x03\x00\x00")
    assert (verify(reel).verdict, verify(reel).ticks) == ("incomplete", 1)
    assert resume_asks(reel, out) == ([11], [(2, 20), (3, 33)])


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
def test_a_mended_program_gets_the_answers_of_the_tick_that_raised(reel, out, error):
    clock = ByHand()

    def step(self, tick):
        if tick.number == 2:
            clock.answer()  # the second answer arrives during the fatal tick
            raise error
        Asker.step(self, tick)

    with pytest.raises(error), asking(reel, clock, variant(Asker, step=step)) as run:
        run.step([("ask", 10), ("ask", 11)])
        clock.spawned.pop(0)()
        run.step()
    assert resume_asks(reel, out) == ([], [(2, 20), (2, 22)])


def test_a_waiting_answer_survives_a_resumed_run_that_takes_no_step(reel, out, tmp_path):
    clock = ByHand()
    with asking(reel, clock) as run:
        run.step([("ask", 10)])
        clock.answer()
    tickreel.resume(reel, tmp_path / "idle.reel", programs=[Asker]).close()
    assert outcome(verify(tmp_path / "idle.reel")) == "verified"
    assert resume_asks(tmp_path / "idle.reel", out) == ([], [(2, 20)])


def test_an_async_executor_is_asked_again_on_the_callers_loop(reel, out):
    with asking(reel, ByHand()) as run:
        run.step([("ask", 10)])

    async def go_on():
        loop = asyncio.get_running_loop()

        async def answer(number):
            return int(asyncio.get_running_loop() is loop)

        with tickreel.resume(reel, out, programs=[Asker], executors={"double": answer}) as run:
            await run.wait_async()
            run.step()
        return run.sim.results

    assert asyncio.run(go_on()) == [(2, 1, "ok", 1)]


def test_the_earlier_ticks_are_in_the_file_before_the_first_new_step(reel, out):
    record_walk(reel)
    with tickreel.resume(reel, out, 23, programs=[Walker], scheduler=ByHand()):
        assert (verify(out).verdict, verify(out).ticks) == ("incomplete", 23)


def test_a_program_may_differ_after_the_tick_that_it_resumes_at(reel, out):
    record_walk(reel)
    with tickreel.resume(reel, out, 12, programs=[nudged_at(13)]) as run:
        run.step([1])
    assert (outcome(verify(out, nudged_at(13))), outcome(verify(out))) == (
        "verified",
        ("state", 13),
    )


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"at": 26}, tickreel.UsageError, "no tick 26"),
        ({"at": "3"}, tickreel.UsageError, "no tick '3'"),
        ({"at": 13, "programs": [nudged_at(13)]}, tickreel.Diverged, "tick 13"),
        ({"programs": [nudged_at(3)]}, tickreel.Diverged, "tick 3"),
        ({"programs": [failing_at(3, KeyError())]}, tickreel.Diverged, "crash"),
        ({"programs": [variant(Walker, revision="2")]}, tickreel.Unsupported, "revision"),
        ({"executors": {"double": 2}}, tickreel.UsageError, "not a function"),
        ({"detail": "all"}, tickreel.UsageError, "detail"),
    ],
)
def test_a_resume_that_fails_writes_nothing(reel, out, options, error, text):
    record_walk(reel)
    with pytest.raises(error, match=text):
        tickreel.resume(reel, out, **{"programs": [Walker], **options})
    assert list(out.parent.iterdir()) == [reel]
