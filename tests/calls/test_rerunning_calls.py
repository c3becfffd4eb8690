"""Calls under other code or other inputs: each new reel has to verify, with no server."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import plain_apps
import pytest
from chatting import CannedServer, chat, completion, said
from model_server import ModelServer
from test_agent_apps import GAMES, MODEL, NO_WINDOW
from test_call_order import program_for, record, serving, ways  # noqa: F401

import tickreel
from tickreel.editing.rerecorder import SourceReel
from tickreel.editing.rerun import Rerun, recorded_ticks
from tickreel.errors import Unanswered
from tickreel.programs.apps.main_file import MainFile
from tickreel.programs.apps.program import AppProgram
from tickreel.programs.classes import describe_all
from tickreel.reel.reader import ReelFile
from tickreel.replay.stored_calls import stored_calls
from tickreel.sim.hashes import tick_digest
from tickreel.sim.values import decode, encode


class Outcome(NamedTuple):
    state: object
    unlike: list
    run: Rerun


def anything(name, recorded, today):
    return True


def rerun(path, program, keep=lambda tick: True, **options):
    """`unlike` has the ticks whose calls did not match."""
    out = path.with_name("out.reel")
    out.unlink(missing_ok=True)
    with (
        ReelFile(path) as reel,
        Rerun(SourceReel(reel), *describe_all([program]), out, **options) as run,
    ):
        unlike = [0] if run.calls.fields() else []
        for tick in filter(keep, recorded_ticks(reel)):
            if not run.is_over:
                run.step(tick)
                unlike += [run.engine.number] if run.calls.fields() else []
        assert run.crash is None, run.crash.traceback
        run.seal()
        state = decode(run.engine.state())
    report = tickreel.verify(out, programs=[program])
    assert report.verdict == "verified", report.message
    return Outcome(state, unlike, run)


@tickreel.recorded
def draw(what):
    return os.urandom(4).hex()


@tickreel.recorded
def guess(what):
    return os.urandom(4).hex()


@tickreel.recorded
def spell(what):
    yield from (os.urandom(2).hex() for _ in range(3))


@tickreel.recorded
async def think(what):
    await asyncio.sleep(os.urandom(1)[0] / 100_000)
    return os.urandom(4).hex()


def one_by_one(questions, function=draw):
    return {each: function(each) for each in questions}


def streamed(questions):
    return {each: list(spell(each)) for each in questions}


def on_threads(questions):
    with ThreadPoolExecutor(3) as pool:
        return dict(zip(questions, pool.map(draw, questions), strict=True))


def gathered(questions):
    async def main():
        return await asyncio.gather(*(asyncio.wait_for(think(each), 60) for each in questions))

    return dict(zip(questions, asyncio.run(main()), strict=True))


def within_time_limits(questions):
    async def main():
        return {each: await asyncio.wait_for(think(each), 60) for each in questions}

    return asyncio.run(main())


def asking(*plan, way=one_by_one):
    """The first questions are those of `__init__`, and the rest of a tick each."""

    class Asker:
        def __init__(self):
            self.heard = way(plan[0])

        def step(self, tick):
            self.heard |= way(plan[tick.number])

        def snapshot(self):
            return self.heard

    return Asker


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr("tickreel.outside.calls.replayed._STUCK_SECONDS", 0.3)


@pytest.mark.parametrize("way", [one_by_one, streamed, on_threads, gathered, within_time_limits])
def test_a_call_gets_its_answer_on_any_tick_and_in_any_order(reel, way):
    heard = record(asking("a", "bc", "", "de", way=way), reel, 3).sim.heard
    assert rerun(reel, asking("a", "bc", "", "de", way=way))[:2] == (heard, [])
    assert rerun(reel, asking("e", "", "dab", "c", way=way))[:2] == (heard, [0, 1, 2, 3])
    assert rerun(reel, asking("a", "cb", "", "de", way=way)).state == heard
    fewer = rerun(reel, asking("a", "c", "", "de", way=way))
    assert fewer[:2] == ({each: heard[each] for each in "acde"}, [1])
    for plan in (["a", "bc", "x", "de"], ["a", "bc", "", "dea"]):
        with pytest.raises(Unanswered, match="no answer for this call of the function"):
            rerun(reel, asking(*plan, way=way))


def test_calls_in_another_order_do_not_match(reel):
    record(asking("", "ab"), reel)
    [field] = rerun(reel, asking("", "ba")).run.calls.fields()
    assert (field.recorded, field.replayed) == ([1, 2], [2, 1])


def test_a_call_without_an_answer_has_its_fields_also_in_the_constructor(reel):
    record(asking("a", ""), reel)
    with pytest.raises(Unanswered, match=r"At tick 0, .* function draw") as raised:
        rerun(reel, asking("b", ""))
    assert [(each.recorded, each.replayed) for each in raised.value.fields] == [("a", "b")]


def test_a_function_is_never_run_for_a_reel_without_calls(reel):
    record(asking("", ""), reel)
    with pytest.raises(Unanswered):
        rerun(reel, asking("", "a"), is_alike=anything)


def test_a_renamed_function_is_reported_but_another_one_is_no_new_name(reel):
    heard = record(asking("a", "b"), reel).sim.heard

    def pick(topic):
        raise AssertionError("it must not run")

    pick.__module__, pick.__qualname__ = "moved", "pick"
    renamed = asking("a", "b", way=lambda each: one_by_one(each, tickreel.recorded(pick)))
    state, unlike, run = rerun(reel, renamed, is_alike=anything)
    assert (state, unlike, run.calls.renamed) == (heard, [], {"function draw": "function pick"})
    with ReelFile(reel.with_name("out.reel")) as new:
        assert [decode(each.request()) for each in stored_calls(new)] == [
            {"topic": "a"},
            {"topic": "b"},
        ]
    with pytest.raises(Unanswered):
        rerun(reel, renamed, is_alike=lambda *_: False)
    with pytest.raises(Unanswered):
        other = asking("a", "b", way=lambda each: one_by_one(each, guess))
        rerun(reel, other, is_alike=anything)


def test_a_request_to_another_address_or_with_a_new_prompt_is_never_alike(reel):
    with CannedServer() as server:
        server.record(reel, [chat(said("user", "Hi"))], [completion("Hello")])
    changed = [chat(said("user", "Hi"), seed=1)]
    assert rerun(reel, server.poster(changed), is_alike=anything).unlike == []
    with pytest.raises(Unanswered, match=r"POST request to http://127\.0\.0\.1:\d+/other"):
        rerun(reel, server.poster(changed, "/other"), is_alike=anything)
    with pytest.raises(Unanswered):
        rerun(reel, server.poster([chat(said("user", "Hi"), system="Lie.")]), is_alike=anything)


def test_a_crash_shrinks_to_the_inputs_whose_answers_it_needs(reel):
    class Collector:
        def __init__(self):
            self.heard = {}

        def step(self, tick):
            self.heard |= streamed(tick.inputs)
            assert not {"c", "q"} <= self.heard.keys()

    with pytest.raises(AssertionError), tickreel.record(Collector, reel) as run:
        for letter in "abcdefghijklmnopq":
            run.step([letter])
    tickreel.shrink(reel, out := reel.with_name("small.reel"), programs=[Collector])
    report = tickreel.verify(out, programs=[Collector])
    assert (report.verdict, report.crash.tick) == ("verified", 2)
    with ReelFile(out) as small:
        assert [decode(each.request())["what"] for each in stored_calls(small)] == ["c", "q"]


@pytest.mark.parametrize("name", ["plain", "queues", "gather"])
def test_like_requests_of_real_clients_keep_their_turns(ways, serving, reel, name):  # noqa: F811
    with serving():
        log = record(program_for(ways, ways.WAYS[name]), reel).sim.talk.log
    changed = program_for(ways, ways.WAYS[name], topic="So?")
    assert rerun(reel, changed, is_alike=anything)[:2] == (decode(encode(log)), [])


@pytest.mark.parametrize("name", ["loop_on_a_thread"])
def test_real_clients_get_their_answers_on_another_tick(ways, serving, reel, name):  # noqa: F811
    class Late(program_for(ways, ways.WAYS[name])):
        when = 2

        def step(self, tick):
            if tick.number == self.when:
                super().step()

    with serving():
        record(Late, reel, 2)
    Late.when = 1
    assert rerun(reel, Late).unlike == [1, 2]


def rerun_app(keep=lambda tick: True, **options):
    """The ticks whose calls or digests were not the recorded ones."""
    program, unlike = AppProgram(MainFile.find("game.py", is_module=False)), []
    out = Path("out.reel")
    out.unlink(missing_ok=True)
    with ReelFile("game.reel") as reel, Rerun(SourceReel(reel), program, out, **options) as run:
        for tick in filter(keep, recorded_ticks(reel)):
            if not run.is_over:
                run.step(tick)
                state = run.engine.sim.last._replace(calls=run.calls.checksum).state()
                if run.calls.fields() or tick_digest(encode(state), (), ()) != tick.digest:
                    unlike.append(tick.number)
        assert run.crash is None, run.crash.traceback
        run.seal()
    plain_apps.verified("out.reel")
    return unlike


@pytest.mark.parametrize("game", GAMES)
def test_a_game_keeps_its_answers_with_like_requests_and_without_some_frames(
    game, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    plain_apps.write(MODEL, "model.py")
    with ModelServer() as server:
        plain_apps.record(GAMES[game], env=server.variables | NO_WINDOW)
    assert rerun_app(keep=lambda tick: tick.number % 2) != []
    plain_apps.edit('"model": "m"', '"model": "m", "seed": 1', "model.py")
    assert rerun_app(is_alike=anything) == []
    with pytest.raises(Unanswered, match="POST request"):
        rerun_app(is_alike=lambda *_: False)
