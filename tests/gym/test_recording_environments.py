"""A recorded run is the run without it, and its reel verifies."""

import copy
import gc
import multiprocessing
import pickle
import random
import signal
import subprocess
import sys
import textwrap
import time
from functools import partial
from pathlib import Path

import gymnasium
import numpy
import pettingzoo
import pytest
import toy_environments as toys
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env
from toy_environments import Drift, play

import tickreel
from tickreel.gym import Record

pytestmark = pytest.mark.filterwarnings("error::tickreel.RestoreWarning")


@pytest.fixture(autouse=True)
def _every_bit():
    with numpy.printoptions(floatmode="unique"):
        yield


def verdict(reel, make=None):
    report = tickreel.verify(reel, programs=[] if make is None else [make])
    return report.verdict if report.verdict == "verified" else report.message


def draw_from_all(env):
    random.gauss(0, 1), numpy.random.randn(), env.np_random.random()


def share(env):
    env.action_space._np_random = env.np_random


def swap(env):
    env.np_random = numpy.random.Generator(numpy.random.Philox(random.getrandbits(9)))


@pytest.mark.parametrize("between", [lambda env: None, draw_from_all, share, swap])
@pytest.mark.parametrize(
    "kind", [Drift, toys.GlobalRandom, toys.GlobalNumpy, toys.SamplesItsSpace, toys.Reseeds]
)
def test_generators_run_as_without_a_recording_and_replay(kind, between, tmp_path):
    def run(wrap):
        random.seed(1), numpy.random.seed(2)
        env = kind()
        env.np_random = numpy.random.default_rng(3)
        env.np_random.random(), env.action_space.seed(4)
        env = wrap(env)
        # One that seeds itself from the system repeats only its first episode.
        log = play(env, 1, 5, between) if kind is toys.Reseeds else play(env, 3, None, between)
        env.close()
        return log, random.getstate(), numpy.random.rand()

    assert run(lambda env: Record(env, tmp_path / "a.reel")) == run(lambda env: env)
    before = random.getstate()
    assert verdict(tmp_path / "a.reel", kind) == "verified"
    assert kind is toys.Reseeds or random.getstate() == before


@pytest.mark.parametrize(
    "kind", [Drift, toys.OwnGenerators, toys.Crowd, toys.Reseeds, toys.GlobalRandom]
)
def test_each_episode_of_an_unseeded_run_replays_by_itself(kind, reel, tmp_path):
    with Record(kind(), reel) as env:
        play(env)
    assert verdict(reel, kind) == "verified"
    tickreel.cut(reel, tmp_path / "cut.reel", episode=3, programs=[kind])
    Drift.steps_taken = 0
    assert verdict(tmp_path / "cut.reel", kind) == "verified"
    assert Drift.steps_taken == 5


def test_the_very_objects_pass_through_and_may_be_changed(reel):
    inner = Drift()
    with Record(inner, reel) as env:
        assert env.reset(options={"shift": numpy.float32(0.1)})[0] is inner.at
        action = numpy.ones(2, numpy.float32)
        observation, *_ = env.step(action)
        assert observation is inner.at
        assert action[0] == numpy.float32(0.1)
        observation[:] = 7
    assert verdict(reel, Drift) == "verified"
    [stored] = tickreel.open(reel, programs=[Drift]).inputs(2)
    assert (stored.dtype, stored.tolist()) == (numpy.float32, [1, 1])


def test_episodes_have_their_figures(reel):
    env = wrappers.RecordEpisodeStatistics(Record(gymnasium.make("CartPole-v1"), reel))
    env.reset()
    play(env, 4)
    env.reset(), env.step(0), env.step(1), env.close()
    assert [each.numbers for each in tickreel.open(reel).episodes()] == [
        *(
            {"length": n, "return": r}
            for n, r in zip(env.length_queue, env.return_queue, strict=True)
        ),
        {"length": 2, "return": 2, "unfinished": 1},
    ]


def test_wrappers_inside_are_made_again(reel):
    env = gymnasium.make("Pendulum-v1", g=3.0, max_episode_steps=6)
    env = wrappers.RecordEpisodeStatistics(wrappers.RescaleAction(env, numpy.float32(0), 1))
    env = wrappers.FrameStackObservation(wrappers.NormalizeObservation(env), 2)
    with Record(wrappers.Autoreset(env), reel) as env:
        env.reset()
        for _ in range(20):
            env.step(env.action_space.sample())
    assert verdict(reel) == "verified"
    assert [each.numbers["length"] for each in tickreel.open(reel).episodes()] == [6, 6, 6]


def test_an_error_that_the_trainer_catches_is_a_tick_like_any_other(reel):
    class Lenient(Drift):
        def step(self, action):
            return super().step(action[:2])

    with Record(Drift(), reel) as env:
        env.reset()
        with pytest.raises(ValueError, match="two numbers"):
            env.step(numpy.ones(3))
        env.step(numpy.ones(2))
    assert verdict(reel, Drift) == "verified"
    assert "At tick 2," in verdict(reel, Lenient)


@pytest.mark.parametrize("is_closed", [True, False])
def test_an_error_that_ends_the_training_is_a_crash_and_tests_its_fix(reel, is_closed):
    class Lenient(Drift):
        def step(self, action):
            return super().step(action[:2])

    script = f"""
        import contextlib, numpy, tickreel.gym, toy_environments
        env = tickreel.gym.Record(toy_environments.Drift(), {str(reel)!r})
        with env if {is_closed} else contextlib.nullcontext():
            env.reset(), env.step(numpy.ones(2)), env.step(numpy.ones(3))
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    done = subprocess.run(command, cwd=Path(toys.__file__).parent, capture_output=True, text=True)
    assert 'File "<string>"' in done.stderr
    assert done.stderr.endswith("ValueError: an action has two numbers\n")
    report = tickreel.verify(reel, programs=[Drift])
    assert (report.verdict, report.crash.tick) == ("verified", 3)
    assert report.exit_code(fail_on_crash=True) == 1
    fixed = tickreel.verify(reel, programs=[Lenient])
    assert (fixed.reason, fixed.exit_code(fail_on_crash=True)) == ("crash_gone", 0)
    assert "tickreel update" in fixed.message


def test_a_last_error_that_the_trainer_has_caught_is_no_crash(reel):
    with Record(Drift(), reel) as env:
        env.reset()
        for _ in range(2):
            with pytest.raises(ValueError, match="two numbers"):
                env.step(numpy.ones(3))
    report = tickreel.verify(reel, programs=[Drift])
    assert (report.verdict, report.crash, report.ticks) == ("verified", None, 3)


def test_a_refused_action_of_any_kind_leaves_the_reel_whole(reel):
    with Record(gymnasium.make("CartPole-v1"), reel) as env:
        env.reset(), env.step(0)
        for action in (7, "left", None, object(), print, numpy.ones(2)):
            with pytest.raises(AssertionError):
                env.step(action)
        env.step(1)
    assert verdict(reel) == "verified"
    assert tickreel.open(reel).episode(1).numbers["length"] == 2


def test_what_a_reel_cannot_hold_ends_the_reel_and_not_the_training(reel, caplog):
    env = Record(Drift(), reel)
    play(env, 1)
    env.reset(options={"report": lambda: None})
    assert len(play(env, 1)) == 6
    env.close()
    assert "has stopped after tick 6" in caplog.text
    assert verdict(reel, Drift) == "verified"


def test_no_reel_is_overwritten_unless_that_is_asked_for(tmp_path, caplog):
    def make(**options):
        return Record(gymnasium.make("CartPole-v1"), tmp_path / "a.reel", **options)

    first, unused = make(replace=True), make()
    play(first, 1)
    others = [make(replace=True), copy.deepcopy(first), pickle.loads(pickle.dumps(first))]
    for env in [*others, first]:
        play(env, 1), env.close()
    play(first, 3)
    assert (first.path.name, unused.path) == ("a-5.reel", None)
    assert "records to a-5.reel" in caplog.text
    del first, env
    gc.collect()
    counts = [len(tickreel.open(reel).episodes()) for reel in sorted(tmp_path.iterdir())]
    assert counts == [1, 1, 1, 3, 2]
    assert {verdict(reel) for reel in tmp_path.iterdir()} == {"verified"}
    with make(replace=True) as env:
        play(env, 1)
    assert len(tickreel.open(tmp_path / "a.reel").episodes()) == 1


@pytest.mark.parametrize("is_terminated", [False, True])
def test_a_worker_that_never_closes_seals_a_reel_of_its_own(is_terminated, reel):
    def work():
        play(env, 2)
        if is_terminated:
            signal.raise_signal(signal.SIGTERM)

    with Record(gymnasium.make("CartPole-v1"), reel) as env:
        play(env, 1)
        worker = multiprocessing.get_context("fork").Process(target=work, daemon=True)
        worker.start(), worker.join()
    assert worker.exitcode == -signal.SIGTERM * is_terminated
    reels = sorted(reel.parent.glob("*.reel"))
    assert [verdict(each) for each in reels] == ["verified"] * 2
    assert [len(tickreel.open(each).episodes()) for each in reels] == [2, 1]


def test_calls_reach_the_file_while_the_trainer_does_something_else(reel):
    with Record(Drift(), reel) as env:
        play(env, 2)
        deadline = time.monotonic() + 30
        while tickreel.open(reel, programs=[Drift]).last_tick < 12:
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_passes_gymnasiums_checker(reel):
    with Record(gymnasium.make("FrozenLake-v1"), reel) as env:
        check_env(env, skip_render_check=True)
    assert {verdict(each) for each in reel.parent.glob("*.reel")} == {"verified"}


def test_an_environment_is_no_program_for_record(reel):
    with pytest.raises(tickreel.UsageError, match=r"gym\.Record"):
        tickreel.record(Drift, reel)


def test_a_vector_is_refused_and_the_way_out_works(reel):
    with pytest.raises(tickreel.UsageError, match="wrap each one"):
        Record(gymnasium.make_vec("CartPole-v1", 2), reel)
    envs = gymnasium.make_vec("CartPole-v1", 2, "sync", wrappers=[partial(Record, path=reel)])
    envs.reset()
    for _ in range(50):
        envs.step(envs.action_space.sample())
    envs.close()
    assert [verdict(each) for each in reel.parent.glob("*.reel")] == ["verified"] * 2


def test_agents_that_take_turns(reel):
    def run(env):
        log = []
        for seed in range(3):
            env.reset()
            for agent in env.agent_iter():
                observation, reward, terminated, truncated, _ = env.last()
                env.action_space(agent).seed(seed + len(log))
                mask = observation["action_mask"]
                env.step(None if terminated or truncated else env.action_space(agent).sample(mask))
                log.append((agent, reward, observation["observation"].tobytes()))
        env.close()
        return log

    make = partial(pettingzoo.make, "aec", "classic/connect_four-v3")
    log = run(Record(make(), reel))
    assert log == run(make())
    assert verdict(reel) == "verified"
    episodes = [each.numbers for each in tickreel.open(reel).episodes()]
    assert sum(each["length"] + 2 for each in episodes) == len(log)
    for agent in ("player_0", "player_1"):
        assert all(abs(each[f"return {agent}"]) == 1 for each in episodes)
        won = sum(reward for name, reward, _ in log if name == agent)
        assert sum(each[f"return {agent}"] for each in episodes) == won


def test_an_observation_that_the_trainer_did_not_ask_for_draws_nothing(reel):
    def make():
        env = pettingzoo.make("aec", "classic/rps-v2").unwrapped
        env.rng = numpy.random.default_rng(1)
        env.observe = lambda agent: env.rng.random()
        return env

    def run(env):
        env.reset()
        log = [(env.last()[0], env.step(1)) for _ in range(4)]
        env.close()
        return log

    assert run(Record(make(), reel)) == run(make())
    assert verdict(reel, make) == "verified"


def test_agents_that_act_at_once(reel):
    env = Record(pettingzoo.make("parallel", "classic/rps-v2", max_cycles=3), reel)
    assert isinstance(env, pettingzoo.ParallelEnv)
    env.reset()
    while env.agents:
        env.step({"player_0": 1, "player_1": numpy.int64(0)})
    env.close()
    assert verdict(reel) == "verified"
    [episode] = tickreel.open(reel).episodes()
    assert episode.numbers == {
        "length": 3,
        "return": 0,
        "return player_0": 3,
        "return player_1": -3,
    }


def test_what_is_not_checked_or_recorded_is_said(reel):
    class Costly(gymnasium.Wrapper):
        def step(self, action):
            return *super().step(action)[:4], {"cost": 1, "lives": 3}

    def make():
        return Costly(gymnasium.make("CartPole-v1"))

    with Record(make(), reel) as env:
        env.reset(seed=0)
        env.step(0)
        with pytest.warns(tickreel.OutsideWarning, match="'gravity' is not recorded"):
            env.set_wrapper_attr("gravity", 1)
    report = tickreel.verify(reel, programs=[make], details=True)
    assert (report.verdict, [*report.unchecked_paths]) == ("verified", ["info.cost"])
