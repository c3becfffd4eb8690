"""`tick.call`, and paying only once: `answers_from` and `resume`."""

import asyncio
import itertools
import os
import threading

import pytest
from model_server import ModelServer

import tickreel


class Counter:
    """An executor whose answers all differ. It fails once for each question in `failing`."""

    def __init__(self, *failing):
        self.asked, self._failing = [], list(failing)

    def __call__(self, question):
        self.asked.append(question)
        if question in self._failing:
            self._failing.remove(question)
            raise LookupError("no luck")
        return f"{question} {os.urandom(4).hex()}"


class Caller:
    jobs = [tickreel.Job("ask", request=str, result=str)]

    def __init__(self):
        self.heard = []

    def step(self, tick):
        for question in tick.inputs:
            try:
                self.heard.append(tick.call("ask", question, actor="Ada"))
            except tickreel.CallFailed as error:
                self.heard.append([error.outcome, error.error])


class Requester(Caller):
    def step(self, tick):
        self.heard += [each.value or [each.outcome, each.error] for each in tick.results]
        for question in tick.inputs:
            tick.request("ask", question)


def play(run, questions):
    with run:
        for question in questions:
            run.step([question])
            run.wait()
        run.step()
    return run


def record(program, reel, questions, ask, **options):
    return play(tickreel.record(program, reel, executors={"ask": ask}, **options), questions)


def is_verified(reel, program):
    return tickreel.verify(reel, programs=[program]).verdict == "verified"


async def shout(question):
    await asyncio.sleep(0)
    return question.upper()


@pytest.mark.parametrize("ask", [str.upper, shout])
def test_a_call_returns_its_value_at_once_even_on_a_running_loop(reel, ask):
    async def main():
        return record(Caller, reel, "ab", ask)

    run = asyncio.run(main())
    assert (run.sim.heard, run.executor_calls) == (["A", "B"], 2)
    with tickreel.open(reel, programs=[Caller]) as replay:
        assert [replay.state(tick)["heard"] for tick in (2, 1)] == [["A", "B"], ["A"]]
    report = tickreel.verify(reel, programs=[Caller])
    assert (report.verdict, report.executor_calls) == ("verified", 0)


def test_a_call_that_fails_or_times_out_does_so_in_replay(reel):
    class Hasty(Caller):
        jobs = [tickreel.Job("ask", timeout=0.01)]

    never = threading.Event()
    run = record(Hasty, reel, "a", lambda _: never.wait(60))
    never.set()
    assert run.sim.heard == [["timed_out", None]]
    assert is_verified(reel, Hasty)
    run = record(Caller, reel, "a", Counter("a"), replace=True)
    assert run.sim.heard == [["failed", "LookupError: no luck"]]
    assert is_verified(reel, Caller)


def test_a_changed_call_says_how_to_keep_the_answers(reel):
    class Other(Caller):
        name = "Caller"

        def step(self, tick):
            tick.call("ask", "something else")

    record(Caller, reel, "a", Counter())
    assert tickreel.verify(reel, programs=[Other]).reason == "request"
    with pytest.raises(tickreel.Diverged, match="answers_from"):
        tickreel.resume(reel, reel.with_name("more.reel"), programs=[Other])


@pytest.mark.parametrize(("old", "new"), [*itertools.product([Caller, Requester], repeat=2)])
def test_a_rerun_pays_only_for_what_is_new_or_has_failed(reel, old, new, caplog):
    first = record(old, reel, "aabf", Counter("f")).sim.heard
    again, ask = reel.with_name("again.reel"), Counter()
    run = record(new, again, "bnaafa", ask, answers_from=reel)
    assert ask.asked == ["n", "f", "a"]
    assert [run.sim.heard[index] for index in (2, 3, 0)] == first[:3]
    assert (run.answers_reused, run.answers_paid, run.executor_calls) == (3, 3, 3)
    assert "3 answers were reused, and 3 paid for." in caplog.text
    reel.unlink()
    assert is_verified(again, new)


def test_an_answer_of_another_revision_or_type_is_not_reused(reel):
    record(Caller, reel, "a", Counter())
    for job, base in itertools.product(
        [tickreel.Job("ask", revision="2"), tickreel.Job("ask", result=int)], [Caller, Requester]
    ):
        program = type("Changed", (base,), {"jobs": [job]})
        run = record(program, reel.with_name("b.reel"), "a", len, answers_from=reel, replace=True)
        assert (run.sim.heard, run.answers_reused, run.answers_paid) == ([1], 0, 1)


@pytest.mark.parametrize("program", [Caller, Requester])
def test_resume_uses_its_own_reel_and_another(reel, program):
    first = record(program, reel, "abc", Counter()).sim.heard
    [other] = record(program, spare := reel.with_name("spare.reel"), "d", Counter()).sim.heard
    more, ask = reel.with_name("more.reel"), Counter()
    options = {"programs": [program], "executors": {"ask": ask}, "answers_from": spare}
    run = play(tickreel.resume(reel, more, 1, **options), "cdba")
    assert run.sim.heard[:4] == [first[0], first[2], other, first[1]]
    assert ask.asked == ["a"]
    assert is_verified(more, program)


class Strict(Caller):
    def step(self, tick):
        self.heard += [tick.call("ask", question) for question in tick.inputs]


class StrictRequester(Requester):
    def step(self, tick):
        super().step(tick)
        if any(each.error for each in tick.results):
            raise tickreel.CallFailed("ask", "failed", "")


@pytest.mark.parametrize(("program", "inputs"), [(Strict, ["a", "f"]), (StrictRequester, [])])
def test_resume_asks_again_for_the_failure_that_crashed_the_run(reel, program, inputs):
    run = tickreel.record(program, reel, executors={"ask": Counter("f")})
    with pytest.raises(tickreel.CallFailed), run:
        run.step(["a", "f"])
        run.wait()
        run.step()
    more, ask = reel.with_name("more.reel"), Counter()
    with tickreel.resume(reel, more, programs=[program], executors={"ask": ask}) as run:
        run.wait()
        run.step(inputs)
    assert (ask.asked, [each[0] for each in run.sim.heard]) == (["f"], ["a", "f"])
    assert is_verified(more, program)


def test_resume_takes_no_address_from_the_reel(reel, monkeypatch):
    class Client:
        unchecked = ("address",)

        def __init__(self):
            self.address = os.environ.get("MODEL_BASE_URL")

        def step(self, tick):
            import httpx

            for _ in tick.inputs:
                httpx.post(self.address, json={"model": "m", "messages": [{}]})

    with ModelServer(0) as server:
        monkeypatch.setenv("MODEL_BASE_URL", server.url)
        play(tickreel.record(Client, reel), "a")
    monkeypatch.delenv("MODEL_BASE_URL")
    assert is_verified(reel, Client)
    with tickreel.resume(reel, reel.with_name("more.reel"), 0, programs=[Client]) as run:
        assert run.sim.address is None


def test_a_late_reel_does_not_pay_again_for_the_constructors_call(reel):
    ask = Counter()

    @tickreel.recorded
    def motto():
        return ask("motto")

    class Late:
        def __init__(self):
            self.motto = motto()

        def step(self):
            pass

        def snapshot(self):
            return 0

        def restore(self, state):
            pass

    with tickreel.Run(Late) as run:
        run.step()
        run.start_recording(reel)
        run.step()
    assert ask.asked == ["motto"]
    assert is_verified(reel, Late)


def test_an_answer_that_waits_for_its_turn_is_in_the_file(tmp_path):
    asked, reel, killed = [], tmp_path / "run.reel", tmp_path / "killed.reel"

    @tickreel.recorded
    async def ask(question):
        asked.append(question)
        return "an answer"

    class Busy:
        async def work(self):
            task = asyncio.create_task(ask("why"))
            for _ in range(10):  # the loop is never idle, so the answer has to wait
                await asyncio.sleep(0)
            if not killed.exists():
                assert (asked, task.done()) == (["why"], False)
                killed.write_bytes(reel.read_bytes())
            self.heard = await task

        def step(self):
            asyncio.run(self.work())

    with tickreel.record(Busy, reel) as run:
        run.step()
    with tickreel.record(Busy, tmp_path / "again.reel", answers_from=killed) as run:
        run.step()
    assert (run.sim.heard, asked, run.answers_reused) == ("an answer", ["why"], 1)
