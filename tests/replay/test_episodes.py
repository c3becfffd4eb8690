"""Episodes, and what else an open reel tells besides its states."""

import pytest
from forgery import TICKS, forged
from games import Asker, Walker, failing_at, record_asks, record_walk, verify, with_extra

import tickreel
from tickreel.reel.reader import ReelFile


def ending_every(period, steps=None):
    def end(self, tick):
        if steps is not None:
            steps.append(tick.number)
        if tick.number % period == 0:
            tick.end_episode(at=tick.number, half=0.5)
            tick.mark("end", f"after {tick.number}", actor=7)

    return with_extra(Walker, end)


def record(reel, program, ticks=45):
    with tickreel.record(program, reel, checkpoint_every=10) as run:
        for number in range(1, ticks + 1):
            run.step([number])


def test_episodes_and_marks_come_from_replay_and_affect_no_hash(reel):
    record(reel, ending_every(20))
    replay = tickreel.open(reel, programs=[ending_every(20)])
    assert [vars(each) for each in replay.episodes()] == [
        {"number": 1, "start": 0, "end": 20, "numbers": {"at": 20, "half": 0.5}},
        {"number": 2, "start": 20, "end": 40, "numbers": {"at": 40, "half": 0.5}},
    ]
    assert replay.marks() == [(20, "end", "after 20", "7"), (40, "end", "after 40", "7")]

    assert verify(reel, ending_every(7)).verdict == "verified"
    other = tickreel.open(reel, programs=[ending_every(7)])
    assert [other.episode(number) for number in range(1, 7)] == other.episodes()
    for number, problem in [(7, "the reel has 6 episodes"), (0, "count from 1")]:
        with pytest.raises(tickreel.UsageError, match=problem):
            other.episode(number)

    changed = with_extra(ending_every(20), lambda self, tick: setattr(self, "luck", -1))
    for ask in (tickreel.Replay.episodes, tickreel.Replay.marks):
        with pytest.raises(tickreel.Diverged):
            ask(tickreel.open(reel, programs=[changed]))


def test_one_episode_is_found_and_cut_without_the_others(reel, tmp_path):
    steps = []
    program = ending_every(5, steps)
    record(reel, program)
    steps.clear()
    assert tickreel.open(reel, programs=[program]).episode(8).numbers["at"] == 40
    assert steps == list(range(31, 41))

    tickreel.cut(reel, tmp_path / "one.reel", episode=8, programs=[program])
    [only] = tickreel.open(tmp_path / "one.reel", programs=[program]).episodes()
    assert (only.number, only.start, only.end) == (1, 35, 40)
    with pytest.raises(tickreel.UsageError, match="either"):
        tickreel.cut(reel, tmp_path / "both.reel", 3, episode=8, programs=[program])


def test_the_ends_of_episodes_are_in_the_tail_and_are_checked(reel):
    with tickreel.record(ending_every(2), reel) as run:
        for _ in range(5):
            run.step()
        with ReelFile(reel) as unsealed:
            assert unsealed.episode_ends() == [2, 4]
    with forged(reel) as frames:
        frames.first(TICKS)["episode_ends"] = [5]
    assert verify(reel, Walker).verdict == "damaged"


def test_a_transaction_takes_back_the_end_of_an_episode(reel):
    def end(self, tick):
        with pytest.raises(KeyError), tick.transaction():
            tick.end_episode(score=1)
            raise KeyError
        if tick.number == 2:
            with pytest.raises(tickreel.BadValue, match="score"):
                tick.end_episode(score="3")
            tick.end_episode(score=2)
            with pytest.raises(tickreel.UsageError, match="already"):
                tick.end_episode()

    program = with_extra(Walker, end)
    record(reel, program, ticks=3)
    [episode] = tickreel.open(reel, programs=[program]).episodes()
    assert (episode.end, episode.numbers) == (2, {"score": 2})


def test_inputs_in_any_order_and_of_the_tick_that_crashed(reel, tmp_path):
    program = failing_at(26, KeyError())
    with pytest.raises(KeyError):
        record(reel, program)
    replay = tickreel.open(reel, programs=[program])
    for tick in (1, 2, 2, 24, 10, 11, 26, 25):
        assert replay.inputs(tick) == [tick]
    record_walk(tmp_path / "whole.reel", ticks=5)
    whole = tickreel.open(tmp_path / "whole.reel", programs=[Walker])
    for opened, tick in [(replay, 0), (replay, 27), (whole, 6)]:
        with pytest.raises(tickreel.UsageError, match="no tick"):
            opened.inputs(tick)


def test_jobs_with_what_became_of_them(reel):
    script = {1: [("ask", 21)], 3: [("ask", 1), ("cancel", 2)], 4: [("ask", 5)]}
    record_asks(reel, script, ticks=4)
    jobs = tickreel.open(reel, programs=[Asker]).jobs()
    assert [
        (job.id, job.asked, job.request, job.ended, job.outcome, job.value) for job in jobs
    ] == [
        (1, 1, 21, 2, "ok", 42),
        (2, 3, 1, 3, "cancelled", None),
        (3, 4, 5, None, "pending", None),
    ]
