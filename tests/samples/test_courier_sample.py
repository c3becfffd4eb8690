"""The bundled courier program, from its driver to the page."""

import pytest
from ponds import record
from viewer import Viewer, WorkerViewer, kind_of, texts, watch

import tickreel
from tickreel.samples.courier import driver
from tickreel.samples.courier.program import Courier


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """Long enough for deliveries on both sides of the bridge's closing, at tick 640."""
    path = tmp_path_factory.mktemp("courier") / "town.reel"
    driver.record(path, ticks=900)
    return path


def test_the_bridge_may_close_on_the_tick_that_brings_a_route(reel):
    executors = {"route": driver.find_route}
    with tickreel.record(Courier, reel, executors=executors) as run:
        run.step()
        run.wait()
        run.step([{"bridge": "closed"}])
        run.wait()
        run.step()
        assert not run.sim.bridge_open
        assert all(run.sim.couriers[key].path for key in ("ben", "kit", "noor"))
    seen = watch(reel, Courier)
    assert (seen.conclusion.verdict, seen.conclusion.crashed_at) == ("verified", None)
    assert [(job.outcome, job.ended) for job in seen.outline.calls.entries[:3]] == [("ok", 2)] * 3


@pytest.mark.parametrize(("seed", "couriers", "ticks"), [(1, 1, 700), (2, 9, 200), (3, 64, 25)])
def test_other_seeds_and_crowds_verify_and_are_filmed(reel, seed, couriers, ticks):
    driver.record(reel, ticks=ticks, bots=couriers, seed=seed)
    seen = watch(reel, Courier)
    conclusion = seen.conclusion
    assert (conclusion.verdict, conclusion.ticks_checked) == ("verified", ticks)
    assert (conclusion.warning, conclusion.crashed_at) == (None, None)
    assert "ok" in {job.outcome for job in seen.outline.calls.entries}
    for chunk in seen.chunks:
        assert chunk.problem is None
        assert sum(track.role == "actor" for track in chunk.tracks) == couriers


@pytest.mark.parametrize("couriers", [0, 65])
def test_a_crowd_that_does_not_fit_is_refused_before_recording(reel, couriers):
    with pytest.raises(tickreel.UsageError, match="1 to 64"):
        driver.record(reel, bots=couriers)
    assert not reel.exists()


def test_the_closing_of_the_bridge_is_on_film(town):
    streamed = watch(town, Courier).chunks[1]
    assert [mark.tick for mark in streamed.marks if mark.kind == "bridge"] == [640]
    assert [stage.tick for stage in streamed.stages] == [451, 640]
    bars = [(bar.state, bar.first) for bar in streamed.spans if bar.lane == "Bridge"]
    assert bars == [("open", 451), ("closed", 640)]
    assert Viewer(town, Courier).chunk(1).picture() == streamed.picture()


def test_detour_pay_diverges_in_what_a_courier_earned(town):
    report = tickreel.verify(town, programs=[driver.CourierWithDetourPay], details=True)
    assert report.divergence.tick >= 640
    assert {field.path.split(".")[-1] for field in report.divergence.fields} == {"earned"}


def test_the_worker_shows_a_courier_without_installing_anything(town):
    viewer = WorkerViewer(town, packages=["other.whl"])
    assert viewer.wheels == []
    view = viewer.state(640, actor="ada")
    assert (view.source, texts(view)["bridge_open"]) == ("matched", "False")
    assert [kind_of(panel) for panel in view.panels] == ["table", "graph", "chart", "list"]


def test_the_worker_installs_only_the_program_that_a_reel_names(reel):
    programs = [
        {"name": name, "revision": "1", "wheel": f"{name}.whl", "folder": name, "target": "a.py:A"}
        for name in ("lake", "pond")
    ]
    viewer = WorkerViewer(record(reel, 1), programs=programs, packages=["numpy.whl"])
    assert viewer.wheels == ["numpy.whl", "pond.whl"]
