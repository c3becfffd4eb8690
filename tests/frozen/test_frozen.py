"""What users stored and called in a release keeps working. Nothing in format1/ is made anew."""

import json
import shutil
import time
from pathlib import Path

import numpy
import pytest
from keepsakes import THINGS, Attic
from menagerie import KEEPER_KEY, Keeper, Menagerie
from rooms import Table

import tickreel
from tickreel.chart import Bindings, Chart, Host
from tickreel.reel.frames import PREAMBLE_SIZE
from tickreel.reel.reader import ReelFile
from tickreel.room import editions as rules

FROZEN = Path(__file__).with_name("format1")
TICKS = {
    "attic.reel": 40,
    "attic-cut.reel": 15,
    "courier.reel": 300,
    "garden.reel": 1350,
    "lantern.reel": 660,
    "sentinel.reel": 600,
    "passage.reel": 840,
    "world.reel": 450,
}


@pytest.mark.parametrize("name", TICKS)
def test_a_frozen_reel_verifies(name):
    report = tickreel.verify(FROZEN / name, programs=[Attic])
    assert (report.verdict, report.ticks_checked) == ("verified", TICKS[name])


def test_a_frozen_reel_gives_back_its_values_jobs_and_crash():
    report = tickreel.verify(FROZEN / "attic.reel", programs=[Attic])
    assert {job.outcome for job in report.jobs} == {"ok", "failed"}
    assert report.crash.type == "ArithmeticError"
    with tickreel.open(FROZEN / "attic.reel", programs=[Attic]) as reel:
        assert reel.state(33)["things"] == THINGS


def test_a_frozen_reel_without_a_seal_is_incomplete():
    report = tickreel.verify(FROZEN / "attic-killed.reel", programs=[Attic])
    assert (report.verdict, report.ticks_checked) == ("incomplete", 30)


def test_the_frozen_series_verifies_with_its_joins():
    report = tickreel.verify(FROZEN / "evening.series")
    assert report.verdict == "verified"
    assert len(report.joins) == len(report.takes) - 1 > 0


def test_the_frozen_world_plays():
    table = Table(FROZEN / "world.json")
    for _ in range(3):
        table.touch("town.lamp-2")
    assert table.shown("town.gate-3") == {"open": True}


def test_the_frozen_chart_goes_on_from_its_save():
    chart, bindings = Chart.load(FROZEN / "chart.json"), Bindings()
    bindings.condition("cool")(lambda now: True)

    @bindings.state("off", "on")
    class Lamp:
        def update(self, now):
            self.updates += 1
            now.request("flip") if self.updates == 3 else None

    host = Host(chart, bindings=bindings)
    host.start(json.loads((FROZEN / "chart-save.json").read_text()))
    assert (host.state, host.memory("on")) == ("on", {"updates": 2})
    host.step(1)
    assert host.state == "off"


def test_a_new_edition_of_the_rules_leaves_old_reels_verified(tmp_path, monkeypatch):
    first, old = rules.EDITIONS[0], shutil.copy(FROZEN / "lantern.reel", tmp_path)
    faster = first._replace(edition=len(rules.EDITIONS) + 1, walking_speed=6)
    with monkeypatch.context() as patch:
        patch.setattr(rules, "EDITIONS", [*rules.EDITIONS, faster])
        table = Table(FROZEN / "world.json", path=tmp_path / "new.reel")
        _, x, y = table.where()
        table.walk(0, 1, 5)
        table.run.close()
        assert table.where()[1:] == (x, y + 1)
        assert tickreel.verify(old).verdict == "verified"
        assert tickreel.verify(tmp_path / "new.reel").verdict == "verified"
    assert "update Tickreel" in tickreel.verify(tmp_path / "new.reel", details=True).message
    # The same change, made to the edition that the old reel names.
    monkeypatch.setattr(rules, "EDITIONS", [faster._replace(edition=1)])
    assert tickreel.verify(old).verdict == "diverged"


def test_objects_and_arrays_keep_their_old_meaning():
    for name in ("menagerie.reel", "menagerie-cut.reel"):
        assert tickreel.verify(FROZEN / name, programs=[Menagerie]).verdict == "verified"
    state = tickreel.open(FROZEN / "menagerie.reel", programs=[Menagerie]).state(12)
    assert state == {"beast": {"fed": 11}, "pens": [12.0, 12.0], "bowls": {(1,)}}


@pytest.mark.parametrize("name", ["menagerie.reel", "menagerie-cut.reel"])
def test_a_cut_or_resumed_reel_has_the_hashes_of_today(name, tmp_path):
    class Vain(Menagerie):
        name = "Menagerie"

        def step(self, tick):
            super().step(tick)
            self.beast.mood = "vain"

    assert tickreel.verify(FROZEN / name, programs=[Vain]).verdict == "verified"
    cut, resumed = tmp_path / "cut.reel", tmp_path / "resumed.reel"
    tickreel.cut(FROZEN / name, cut, 7, 12, programs=[Menagerie])
    executors = {"feed": lambda beast: 1}
    with tickreel.resume(
        FROZEN / name, resumed, 12, programs=[Menagerie], executors=executors
    ) as run:
        run.wait()
        run.step([numpy.ones(2, "float32")])
        assert (run.sim.beast.fed, run.executor_calls) == (12, 1)
    for path in (cut, resumed):
        assert tickreel.verify(path, programs=[Menagerie]).verdict == "verified"
        assert tickreel.verify(path, programs=[Vain]).verdict == "diverged"


def test_an_old_reel_is_not_turned_into_one_that_diverges(tmp_path):
    class Restless(Menagerie):
        name = "Menagerie"

        def __init__(self):
            super().__init__()
            self.beast.mood = time.perf_counter_ns()

    for write in (tickreel.cut, tickreel.resume):
        with pytest.raises(tickreel.UsageError, match=r"beast\.mood differs from run to run"):
            write(FROZEN / "menagerie.reel", tmp_path / "new.reel", programs=[Restless])
    assert not list(tmp_path.iterdir())


def test_an_old_reel_and_its_cut_are_not_called_different(tmp_path):
    tickreel.cut(FROZEN / "menagerie.reel", tmp_path / "new.reel", programs=[Menagerie])
    found = tickreel.compare(FROZEN / "menagerie.reel", tmp_path / "new.reel")
    assert (found.verdict, "different formats" in found.message) == ("incomplete", True)

    with tickreel.record(
        Menagerie, tmp_path / "other.reel", executors={"feed": lambda beast: 2}
    ) as run:
        for _ in range(14):
            run.step([numpy.ones(2, "float32")])
            run.wait()
    assert (
        tickreel.compare(FROZEN / "menagerie.reel", tmp_path / "other.reel").verdict == "different"
    )


def test_a_credential_in_an_old_reel_stays_out_of_its_cut(tmp_path, monkeypatch):
    monkeypatch.setenv("KEEPER_API_KEY", KEEPER_KEY)
    old, new = FROZEN / "keeper.reel", tmp_path / "new.reel"
    tickreel.cut(old, new, programs=[Keeper])
    assert tickreel.verify(new, programs=[Keeper]).verdict == "verified"

    def holds_key(path):
        with ReelFile(path) as reel:
            return KEEPER_KEY in repr([reel.record(head) for head in reel.heads(PREAMBLE_SIZE)])

    assert (holds_key(old), holds_key(new)) == (True, False)
