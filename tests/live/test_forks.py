"""A forked child has a copy of each run, and none of its parent's files or threads."""

import os

import pytest
from games import verify
from recording_script import run_script

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")


@pytest.mark.parametrize(
    "child",
    [
        "sys.exit(0)",
        "raise KeyError",
        "[run.step([2]) for _ in range(999)]; run.note('a', 'b'); print(run.recording); sys.exit()",
    ],
)
def test_a_child_leaves_its_parents_reel_alone(reel, child):
    reel.write_bytes(b"old")
    script = f"""
        with tickreel.record(Walker, reel, replace=True) as run:
            for _ in range(2):
                if os.fork() == 0:
                    {child}
                os.wait()
                run.step([1])
    """
    done = run_script(reel, script)
    report = verify(reel)
    assert (done.returncode, report.verdict, report.ticks) == (0, "verified", 2)
    assert "True" not in done.stdout


def test_a_child_gets_no_answer_of_its_parents_and_asks_for_none_again(reel):
    script = """
        import threading
        release = threading.Event()
        def slow(number):
            os.write(1, b"asked ")
            return release.wait() and 2
        with tickreel.record(Asker, reel, executors={"double": slow}) as run:
            run.step([("ask", 1)])
            if child := os.fork():
                os.wait()
                release.set()
            run.wait()
            run.step()
            os.write(1, f"{run.sim.last_results[0].outcome} ".encode())
    """
    assert sorted(run_script(reel, script).stdout.split()) == ["asked", "failed", "ok"]
    assert verify(reel).verdict == "verified"


def test_a_pool_worker_has_a_loop_of_its_own_for_async_executors(reel):
    script = """
        import multiprocessing
        async def later(number):
            return 2 * number
        def play(path):
            with tickreel.record(Asker, path, executors={"double": later}) as run:
                run.step([("ask", 1)])
                run.wait()
                run.step()
        play(reel + "0")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pool.apply_async(play, [reel]).get(20)
        play(reel + "1")
    """
    assert run_script(reel, script).returncode == 0
    assert [job.outcome for job in verify(reel).jobs] == ["ok"]
