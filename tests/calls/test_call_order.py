"""The real clients below a class's `step`, with calls under way at once."""

import asyncio
import contextlib
import functools
import os
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import pytest
from model_server import ModelServer

import tickreel

NAMES = [
    "plain",
    "pool_map",
    "older_pool",
    "pool_as_completed",
    "pool_wait",
    "pool_timeouts",
    "polling",
    "semaphore",
    "lock",
    "queues",
    "loop_on_a_thread",
    "gather",
    "task_group",
    "timeouts",
    "first_wins",
    "async_locks",
    "to_thread",
    "blocking_the_loop",
]


@pytest.fixture
def ways(monkeypatch):
    """Imported late, since the clients take seconds."""
    monkeypatch.syspath_prepend(Path(__file__).with_name("agents"))
    return import_module("ways")


@pytest.fixture
def serving(monkeypatch):
    """After its block, there is neither a server nor a key."""

    @contextlib.contextmanager
    def serving(delay=0.005):
        with ModelServer(delay) as server, monkeypatch.context() as patch:
            for name, value in server.variables.items():
                patch.setenv(name, value)
            yield server

    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    return serving


@contextlib.contextmanager
def switching_often():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        yield
    finally:
        sys.setswitchinterval(before)


def program_for(ways, *steps, topic="Well?", swallows=False):
    class Talker:
        def __init__(self):
            self.talk = ways.Talk(ways.openai.OpenAI(), ways.anthropic.Anthropic(), topic)

        def step(self):
            for each in steps:
                with contextlib.suppress(BaseException if swallows else ()):
                    each(self.talk)

        def snapshot(self):
            return [] if swallows else self.talk.log

    return Talker


def record(program, reel, ticks=1, **options):
    with tickreel.record(program, reel, **options) as run:
        for _ in range(ticks):
            run.step()
    return run


def verdict_of(reel, program):
    report = tickreel.verify(reel, programs=[program])
    return report.verdict if report.verdict != "diverged" else report.reason


@pytest.mark.parametrize("name", NAMES)
def test_calls_replay_in_the_recorded_order(ways, serving, reel, name):
    program = program_for(ways, ways.WAYS[name])
    with serving() as server:
        run = record(program, reel)
    assert len(run.sim.talk.log) >= 3
    assert server.requests
    with switching_often():
        assert verdict_of(reel, program) == "verified"


@pytest.mark.parametrize("name", ["plain", "pool_map", "gather"])
def test_other_calls_diverge_though_the_program_swallows_everything(
    ways, serving, reel, name, monkeypatch
):
    monkeypatch.setattr("tickreel.outside.calls.replayed._STUCK_SECONDS", 0.2)
    way, program = ways.WAYS[name], functools.partial(program_for, ways, swallows=True)
    with serving(0.001):
        record(program(way), reel)
    assert verdict_of(reel, program(way)) == "verified"
    for changed in (program(way, topic="So?"), program(way, way), program()):
        assert verdict_of(reel, changed) == "request"


def test_a_stream_arrives_bit_by_bit_while_recording(reel):
    made = []

    @tickreel.recorded
    def words():
        for number in range(3):
            made.append(number)
            yield number

    class Reader:
        def step(self):
            self.made_so_far = [len(made) for _ in words()]

    assert record(Reader, reel).sim.made_so_far == [1, 2, 3]


@tickreel.recorded
def draw(who=None):
    time.sleep(os.urandom(1)[0] / 100_000)
    return os.urandom(4).hex()


class Background:
    """Its calls end whenever they like, and no step waits for them."""

    unchecked = ("pool",)
    last = None

    def __init__(self):
        self.pool, self.heard = ThreadPoolExecutor(2), []

    def step(self, tick):
        self.heard.append(tick.number)
        if tick.number % 5 == 1 or tick.number == self.last:
            self.pool.submit(lambda: self.heard.append(draw()))


def test_an_answer_for_a_background_thread_comes_between_the_same_steps(reel):
    with tickreel.record(Background, reel) as run:
        while run.tick < 23 or run.tick % 5 != 3:
            run.step()
            time.sleep(0.001)
    assert any(isinstance(each, str) for each in run.sim.heard)
    with switching_often():
        assert verdict_of(reel, Background) == "verified"
    added = type("Background", (Background,), {"last": run.tick})
    assert verdict_of(reel, added) == "request"


def test_a_computing_thread_does_not_keep_an_answer_back(reel, monkeypatch):
    monkeypatch.setattr("tickreel.outside.calls.live._PATIENCE_SECONDS", 0.02)
    monkeypatch.setattr("tickreel.outside.calls.replayed._PATIENCE_SECONDS", 0.02)

    class Spinning:
        def step(self):
            heard = []

            def spin():
                while len(heard) < 3:
                    sum(range(100))

            (thread := threading.Thread(target=spin)).start()
            heard.extend(draw() for _ in range(3))
            thread.join()
            self.heard = heard

    record(Spinning, reel)
    assert verdict_of(reel, Spinning) == "verified"


@pytest.mark.parametrize("on_thread", [False, True])
def test_a_loop_that_tries_again_after_any_exception_is_stopped(reel, on_thread, monkeypatch):
    monkeypatch.setattr("tickreel.outside.calls.replayed._STUCK_SECONDS", 0.05)

    class Stubborn:
        question = "a"

        def insist(self):
            while True:
                try:
                    with threading.Lock():
                        return draw(self.question)
                except BaseException:
                    continue

        def step(self):
            with ThreadPoolExecutor(1) as pool:
                pool.submit(self.insist).result() if on_thread else self.insist()

    record(Stubborn, reel)
    Stubborn.question, tracer = "b", sys.gettrace()
    assert verdict_of(reel, Stubborn) == "request"
    assert sys.gettrace() is tracer


def test_a_changed_call_in_a_task_that_nobody_awaits_ends_the_loop(reel):
    class Workers:
        question = "a"

        async def main(self):
            async def work():
                await asyncio.to_thread(draw, self.question)
                done.set()

            done = asyncio.Event()
            task = asyncio.create_task(work())
            await done.wait()
            await task

        def step(self):
            asyncio.run(self.main())

    record(Workers, reel)
    Workers.question = "b"
    assert verdict_of(reel, Workers) == "request"


class Asker:
    def __init__(self):
        self.heard = [draw("first")]

    def step(self):
        self.heard = [*self.heard[-2:], draw(self.heard[-1])]


class RestoredAsker(Asker):
    def snapshot(self):
        return self.heard

    def restore(self, state):
        self.heard = state


@pytest.mark.parametrize("program", [Asker, RestoredAsker])
def test_calls_in_the_constructor_and_in_steps_survive_seeking_and_cutting(program, reel):
    with tickreel.record(program, reel, checkpoint_every=4) as run:
        heard = [run.sim.heard]
        for _ in range(12):
            run.step()
            heard.append(run.sim.heard)
    with tickreel.open(reel, programs=[program]) as replay:
        for tick in (11, 2, 9, 0, 5):
            state = replay.state(tick)
            assert (state["heard"] if program is Asker else state) == heard[tick]
    tickreel.cut(reel, part := reel.with_name("part.reel"), 5, 10, programs=[program])
    assert verdict_of(part, program) == "verified"
    with tickreel.resume(part, more := reel.with_name("more.reel"), 7, programs=[program]) as run:
        for _ in range(5):
            run.step()
    assert (run.answers_reused, run.answers_paid) == (3, 2)
    assert verdict_of(more, program) == "verified"


def test_a_retry_draws_nothing_from_the_programs_generator(ways, serving, reel):
    def step(talk):
        talk.ask(0, "FLAKY")
        talk.log.append(random.random())

    program = program_for(ways, step)
    with serving(0) as server:
        first = record(program, reel).sim.talk.log
        again = record(program, reel.with_name("again.reel"), answers_from=reel).sim.talk.log
    assert (again, len(server.requests)) == (first, 2)


def test_a_short_market_pays_only_from_the_changed_day_on(ways, serving, reel):
    source = Path(ways.__file__).with_name("market.py").read_text().replace("= 60", "= 5")

    def market(source):
        return program_for(ways, lambda talk: talk.log.append(_chats_of(source)))

    changed = source.replace('What now?"', 'What now?" + "!" * (day == 4)')
    again = reel.with_name("again.reel")
    with serving(0.001) as server:
        record(market(source), reel)
        record(market(source), again, answers_from=reel)
        assert len(server.requests) == 15
        record(market(changed), again, answers_from=reel, replace=True)
        assert len(server.requests) == 15 + 6
    assert verdict_of(reel, market(source)) == verdict_of(again, market(changed)) == "verified"
    assert verdict_of(reel, market(changed)) == "request"


def _chats_of(source):
    exec(source, names := {"__name__": "market"})
    return names["chats"]
