"""Slips that would otherwise give a reel that verifies and proves nothing."""

import functools
import subprocess
import sys
from pathlib import Path

import games
import pytest
from games import Asker, Walker, double, outcome, record_asks, record_walk, variant, verify

import tickreel
from tickreel import BadValue, Job, UsageError


async def awaiting(self, *arguments):
    self.x += 1


def yielding(self, *arguments):
    yield


async def streaming(self, *arguments):
    yield


DEFERRED = [(awaiting, "is async"), (yielding, "has a yield"), (streaming, "is async")]


def decorated(method):
    return functools.wraps(method)(lambda *arguments: method(*arguments))


@pytest.mark.parametrize("name", ["step", "snapshot", "restore"])
@pytest.mark.parametrize(("method", "problem"), DEFERRED)
def test_a_method_whose_body_would_not_run_is_refused(reel, name, method, problem):
    program, message = variant(Walker, **{name: method}), rf"Walker\.{name}\(\) {problem}, so"
    with pytest.raises(UsageError, match=message):
        tickreel.record(program, reel)
    assert not reel.exists()
    record_walk(reel)
    with pytest.raises(UsageError, match=message):
        verify(reel, program)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("method", "problem"), DEFERRED)
def test_behind_a_decorator_it_is_refused_on_the_first_step(reel, method, problem):
    program = variant(Walker, step=decorated(method))
    with pytest.raises(UsageError, match=problem):
        record_walk(reel, program)
    assert outcome(verify(reel, program)) == "incomplete"


def test_a_step_may_return_a_generator_or_be_run_by_its_decorator():
    returning = variant(Walker, step=lambda self, tick: (2 * each for each in tick.inputs))
    assert list(tickreel.Run(returning).step([4])) == [8]
    draining = functools.wraps(yielding)(lambda *arguments: list(yielding(*arguments)))
    assert tickreel.Run(variant(Walker, step=draining)).step() == [None]


def test_a_snapshot_that_is_none_is_refused(reel):
    with pytest.raises(BadValue, match=r"state is None; have snapshot\(\) return"):
        tickreel.record(variant(Walker, snapshot=lambda self: None), reel)
    assert not reel.exists()

    fading = variant(Walker, snapshot=lambda self: self.x if self.x < 3 else None)
    with pytest.raises(BadValue, match="state is None"):
        record_walk(reel, fading)
    report = verify(reel, fading)
    assert (report.verdict, report.ticks) == ("incomplete", 2)


def test_a_misspelt_executor_is_refused_before_a_reel_is_written(reel, tmp_path):
    options = {"executors": {"duble": double}}
    message = "executors has 'duble', for which the program declares no job, and lacks 'double'"
    with pytest.raises(UsageError, match=message):
        tickreel.record(Asker, reel, **options)
    assert not reel.exists()
    record_asks(reel, {})
    with pytest.raises(UsageError, match=message):
        tickreel.resume(reel, tmp_path / "more.reel", programs=[Asker], **options)
    assert list(tmp_path.iterdir()) == [reel]


@pytest.mark.parametrize(
    ("jobs", "executors"), [("a", "ab"), ("ab", "a")], ids=["a spare executor", "a job without one"]
)
def test_config_may_declare_fewer_or_more_jobs_than_there_are_executors(jobs, executors):
    def init(self, names):
        self.jobs = [Job(name) for name in names]

    program = variant(Walker, __init__=init, step=lambda self, tick: tick.request("a", 1))
    with tickreel.Run(
        program, config={"names": jobs}, executors=dict.fromkeys(executors, double)
    ) as run:
        run.step()
        assert run.executor_calls == 1


def test_a_run_that_is_never_closed_is_told_how_to_be(reel):
    script = f"import games, tickreel; tickreel.record(games.Walker, {str(reel)!r}).step([1])"
    subprocess.run([sys.executable, "-c", script], cwd=Path(games.__file__).parent, check=True)
    report = verify(reel)
    assert (report.verdict, report.ticks) == ("incomplete", 1)
    assert "in a `with tickreel.record(...)` block, or call run.close()" in report.message


@pytest.mark.parametrize(
    ("inputs", "advice"),
    [(None, "run.step()."), ("up", "run.step(['up'])."), (3, "run.step([3]).")],
)
def test_inputs_that_are_no_list_get_the_call_to_write(inputs, advice):
    with pytest.raises(UsageError) as refused:
        tickreel.Run(Walker).step(inputs)
    assert str(refused.value).endswith(advice)
