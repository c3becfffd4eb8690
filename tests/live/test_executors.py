"""Jobs in a live run."""

import asyncio
import threading
from dataclasses import dataclass

import pytest
from forgery import ANSWER, Frames
from games import Asker, ByHand, double, outcome, variant, verify, with_extra

import tickreel
from tickreel import Job, Result, UsageError
from tickreel.live.scheduler import BrowserLoop


def asking(**options):
    return variant(Asker, jobs=[Job("double", **{"request": int, "result": int, **options})])


def start(executor, program=Asker, **options):
    return tickreel.Run(program, executors={"double": executor}, **options)


def ask(run, *numbers):
    run.step([("ask", number) for number in numbers])


def next_results(run):
    run.step()
    return run.sim.last_results


def result_of(executor, program=Asker):
    with start(executor, program) as run:
        ask(run, 21)
        run.wait()
        [result] = next_results(run)
    return result


async def double_later(number):
    await asyncio.sleep(0)
    return 2 * number


class AsyncCallable:
    async def __call__(self, number):
        return await double_later(number)


@pytest.mark.parametrize(
    "executor", [double, double_later, AsyncCallable(), lambda number: double_later(number)]
)
def test_plain_and_async_executors_answer(executor):
    assert result_of(executor) == Result(1, "double", "ok", 42)


def test_an_async_executor_uses_the_callers_loop():
    loops = []

    async def executor(number):
        loops.append(asyncio.get_running_loop())
        return await double_later(number)

    async def play():
        with start(executor) as run:
            await run.wait_async()
            ask(run, 21)
            with pytest.raises(UsageError, match="wait_async"):
                run.wait()
            await run.wait_async()
            assert loops == [asyncio.get_running_loop()]
            return next_results(run)

    assert asyncio.run(play()) == [Result(1, "double", "ok", 42)]


@pytest.mark.parametrize("executor", [double, double_later])
@pytest.mark.parametrize("options", [{}, {"scheduler": BrowserLoop()}])
def test_wait_async_with_and_without_threads(reel, executor, options):
    async def play():
        with start(executor, asking(concurrency=2), **options) as run:
            run.start_recording(reel)
            ask(run, *range(20))
            await run.wait_async()
            return [result.value for result in next_results(run)]

    assert asyncio.run(play()) == list(range(0, 40, 2))
    assert outcome(verify(reel)) == "verified"


def test_an_executor_starts_after_its_tick_and_never_blocks_one():
    clock, started_in_step = ByHand(), []
    program = with_extra(Asker, lambda self, tick: started_in_step.extend(clock.spawned))
    ask(start(double, program, scheduler=clock), 1)
    assert (started_in_step, len(clock.spawned)) == ([], 1)

    release = threading.Event()
    with start(lambda number: release.wait(10) and 5) as run:
        ask(run, 1)
        assert (next_results(run), run.jobs_pending) == ([], 1)
        release.set()
        run.wait()
        assert (next_results(run)[0].value, run.jobs_pending) == (5, 0)


def test_ids_count_up_and_results_come_in_their_order():
    clock = ByHand()
    run = start(double, scheduler=clock)
    ask(run, 10, 20)
    ask(run, 30)
    clock.spawned.reverse()
    clock.answer()
    assert [(result.id, result.value) for result in next_results(run)] == [
        (1, 20),
        (2, 40),
        (3, 60),
    ]


def test_concurrency_queues_and_a_timeout_runs_from_the_start():
    clock, timers_seen = ByHand(), []

    def executor(number):
        timers_seen.append([timer.seconds for timer in clock.timers if not timer.cancelled])
        if number == 1:
            clock.ring()
        return number

    run = start(executor, asking(concurrency=2, timeout=60), scheduler=clock)
    ask(run, 1, 2, 3, 4, 5)
    assert (len(clock.spawned), clock.timers) == (2, [])
    clock.answer()
    assert timers_seen == [[60]] * 5
    assert [(result.outcome, result.value) for result in next_results(run)] == [
        ("timed_out", None),
        *(("ok", number) for number in range(2, 6)),
    ]


def test_executors_that_hang_time_out():
    release, stopped = threading.Event(), threading.Event()

    async def sleeping(number):
        try:
            await asyncio.sleep(60)
        finally:
            stopped.set()

    for executor in (lambda number: release.wait(10), sleeping):
        assert result_of(executor, asking(timeout=0.02)) == Result(1, "double", "timed_out")
    release.set()
    assert stopped.wait(10)


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("error", "text"),
    [
        (OSError("no route"), "OSError: no route"),
        (SystemExit(), "SystemExit"),
        (KeyboardInterrupt(), "KeyboardInterrupt"),
        (ValueError("x" * 5000), "ValueError: " + "x" * 987 + "…"),
        (ValueError("\ud800"), "ValueError: \\ud800"),
        (Unprintable(), "Unprintable"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_executor_that_raises_fails_with_a_bounded_text(error, text, is_async):
    def plain(number):
        raise error

    async def awaited(number):
        raise error

    program = asking(timeout=3)
    assert result_of(awaited if is_async else plain, program) == Result(
        1, "double", "failed", error=text
    )


@pytest.mark.parametrize("answer", ["42", 42.0, True, None, object()])
def test_a_mistyped_answer_fails_and_is_logged(answer, caplog):
    result = result_of(lambda number: answer)
    assert (result.outcome, result.value) == ("failed", None)
    assert result.error.startswith("result ")
    assert result.error in caplog.text


def test_a_checked_result_is_not_converted():
    value = result_of(lambda number: (1, 2.5), asking(result=list[float])).value
    assert repr(value) == "(1, 2.5)"


@dataclass
class Share:
    parts: int

    def __post_init__(self):
        self.size = 1 / self.parts


def test_a_dataclass_type_checks_its_plain_counterpart():
    program = asking(result=Share)
    assert result_of(lambda number: Share(4), program).value == {"parts": 4}
    assert "wrong type" in result_of(lambda number: {"parts": 0}, program).error


def test_every_outcome_replays(reel):
    clock = ByHand()
    program = asking(timeout=60)
    with start(
        lambda number: 1 // number if number < 2 else clock.ring(), program, scheduler=clock
    ) as run:
        run.start_recording(reel)
        ask(run, 0, 1, 2)
        clock.answer()
        run.step()
    report = verify(reel, program)
    assert report.verdict == "verified"
    assert [job.outcome for job in report.jobs] == ["failed", "ok", "timed_out"]


def test_a_job_without_an_executor_fails():
    run = tickreel.Run(Asker)
    ask(run, 1)
    assert next_results(run)[0].error == "No executor was given for job 'double'."


def test_a_cancelled_jobs_answer_is_dropped(reel):
    clock, calls = ByHand(), []
    with start(calls.append, asking(result=None, concurrency=1), scheduler=clock) as run:
        run.start_recording(reel)
        run.step([("ask", 1), ("ask", 2), ("ask", 3), ("ask", 4), ("cancel", 4)])
        run.step([("cancel", 1), ("cancel", 2), ("cancel", 99), ("cancel", None)])
        clock.answer()
        assert [result.id for result in next_results(run)] == [3]
    assert calls == [1, 3]
    assert outcome(verify(reel, asking(result=None))) == "verified"


def test_cancelling_what_is_no_id_is_a_crash_of_that_step(reel):
    with start(double, scheduler=ByHand()) as run, pytest.raises(TypeError):
        run.start_recording(reel)
        run.step([("ask", 1), ("cancel", [1])])
    report = verify(reel)
    assert (report.verdict, report.crash.tick) == ("verified", 1)


@pytest.mark.parametrize("stop", [lambda run: run.step([("cancel", 1)]), tickreel.Run.close])
def test_cancelling_or_closing_stops_an_async_executor(stop):
    started, stopped = threading.Event(), threading.Event()

    async def sleeping(number):
        started.set()
        try:
            await asyncio.sleep(60)
        finally:
            stopped.set()

    run = start(sleeping)
    ask(run, 1)
    assert started.wait(10)
    stop(run)
    run.wait()
    assert stopped.wait(10)


def test_a_signal_handler_may_close_the_run_while_executors_start():
    clock = ByHand()
    run = start(double, scheduler=clock)
    clock.spawn = lambda work: run.close()
    ask(run, 1, 2)
    with pytest.raises(UsageError, match="closed"):
        run.step()


def test_a_transaction_takes_back_requests_cancels_and_marks(reel):
    def try_and_fail(self, tick):
        with tick.transaction():
            kept = tick.request("double", 1)
            tick.mark("kept", "yes")
            with pytest.raises(KeyError), tick.transaction():
                tick.request("double", 2)
                tick.cancel(kept)
                tick.mark("undone", "no")
                raise KeyError
        self.ids = kept, tick.request("double", 3)

    clock = ByHand()
    run = start(double, with_extra(Asker, try_and_fail), scheduler=clock)
    run.step()
    assert run.sim.ids == (1, 2)
    assert [mark.kind for mark in run._engine.marks] == ["kept"]
    clock.answer()
    assert [result.value for result in next_results(run)] == [2, 6]


def test_a_step_that_raises_starts_no_executor():
    clock = ByHand()
    run = start(double, scheduler=clock)
    with pytest.raises(ValueError, match="boom"):
        run.step([("ask", 1), ("raise", "boom")])
    assert (clock.spawned, run.executor_calls) == ([], 0)


def test_an_answer_is_written_when_it_arrives(reel):
    with start(double) as run:
        run.start_recording(reel)
        ask(run, 21)
        run.wait()
        assert Frames.read(reel).first(ANSWER)["value"] == bytes([42])
        assert verify(reel).ticks_checked == 1


def test_answers_that_race_with_ticks_and_cancels_replay(reel):
    with start(double, checkpoint_every=7) as run:
        run.start_recording(reel)
        for number in range(1, 600):
            run.step([("ask", number), ("cancel", number - number % 3)])
    assert outcome(verify(reel)) == "verified"
    assert tickreel.open(reel, programs=[Asker]).state(599) == run.sim.snapshot()


def test_wrong_requests_are_refused():
    with pytest.raises(tickreel.BadValue, match="request of job 'double' has the wrong type"):
        ask(start(double), "1")
    with pytest.raises(UsageError, match="not declared"):
        ask(start(double, variant(Asker, jobs=[])), 1)
    run = start(double, with_extra(Asker, lambda self, tick: setattr(self, "tick", tick)))
    run.step()
    with pytest.raises(UsageError, match="Tick 1 is over"):
        run.sim.tick.request("double", 1)


@pytest.mark.parametrize(
    "declare",
    [
        lambda: Job(""),
        lambda: Job("a", timeout=0),
        lambda: Job("a", timeout="5"),
        lambda: Job("a", concurrency=0),
        lambda: Job("a", concurrency=None),
        lambda: Job("a", result=list[int] | tuple[int]),
        lambda: start(double, variant(Asker, jobs=[Job("a"), Job("a")])),
        lambda: start("not a function"),
    ],
)
def test_wrong_declarations_are_refused(declare):
    with pytest.raises(UsageError):
        declare()


def test_config_can_declare_jobs(reel):
    def init(self, job):
        Asker.__init__(self)
        self.jobs = [Job(job)]

    program = variant(Asker, __init__=init, jobs=[])
    with start(double, program, config={"job": "double"}) as run:
        run.start_recording(reel)
        ask(run, "ab")
        run.wait()
        assert next_results(run)[0].value == "abab"
    assert outcome(verify(reel, program)) == "verified"


def test_ctrl_c_in_an_executor_on_the_main_thread_reaches_the_caller():
    def interrupted(number):
        raise KeyboardInterrupt

    with start(interrupted, scheduler=BrowserLoop()) as run, pytest.raises(KeyboardInterrupt):
        ask(run, 21)
