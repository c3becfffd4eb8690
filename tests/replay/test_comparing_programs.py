"""`tickreel.compare_programs`: two versions of a program on one reel."""

import importlib.util
import sys

import pytest
from games import (
    Asker,
    Grid,
    Walker,
    failing_at,
    fields_of,
    nudged_at,
    record_asks,
    record_walk,
    variant,
    with_extra,
)

import tickreel
from tickreel import REMOVED


def compare(reel, new, old=Walker):
    return tickreel.compare_programs(reel, new, against=old, details=True)


def parting(found):
    assert (found.verdict, found.exit_code()) == ("different", 1)
    return found.reason, found.divergence.tick


def record_grid(path):
    with tickreel.record(Grid, path) as run:
        for cell in "abcde":
            run.step([cell])


def test_a_version_with_another_name_and_revision_may_be_equal(reel):
    record_asks(reel, {3: [("ask", 4)]})
    found = compare(reel, variant(Asker, name="renamed", revision="2"), Asker)
    assert (found.verdict, found.ticks_compared, found.exit_code()) == ("equal", 12, 0)
    assert "stops matching" not in found.message


@pytest.mark.parametrize("tick", [1, 7, 8, 13, 25])
def test_the_fields_are_exact_whatever_the_detail(reel, tick):
    record_walk(reel)
    found = compare(reel, nudged_at(tick))
    assert parting(found) == ("state", tick)
    assert fields_of(found.divergence) == [("x", tick, tick, tick + 100)]
    assert tickreel.compare_programs(reel, nudged_at(tick), Walker).divergence.fields is None


def test_a_change_that_changes_leaves_out_is_found_on_its_tick(reel):
    record_grid(reel)
    sly = with_extra(Grid, lambda self, tick: tick.number == 2 and self.cells.update(a=-1))
    assert fields_of(compare(reel, sly, Grid).divergence) == [("cells.a", 2, 1, -1)]


@pytest.mark.parametrize(
    ("extra", "path"),
    [
        (lambda tick: tick.request("double", 5), "request 2"),
        (lambda tick: tick.cancel(1), "cancels"),
    ],
)
def test_other_requests_differ(reel, extra, path):
    record_asks(reel, {3: [("ask", 4)]})
    found = compare(
        reel, with_extra(Asker, lambda _, tick: tick.number == 3 and extra(tick)), Asker
    )
    assert (parting(found), found.divergence.fields[0].path) == (("requests", 3), path)


def test_a_new_crash_has_its_traceback_only_on_request(reel):
    record_walk(reel)
    new = failing_at(5, KeyError("secret"))
    found = compare(reel, new)
    assert fields_of(found.divergence) == [("crash", 5, REMOVED, "KeyError")]
    assert "secret" in found.divergence.traceback
    assert "secret" not in tickreel.compare_programs(reel, new, Walker).to_json()


def test_a_version_that_cannot_start_differs_at_the_baseline(reel):
    record_walk(reel)
    assert parting(compare(reel, variant(Walker, __init__=lambda self: 1 / 0))) == ("crash", 0)


def test_a_recorded_crash_must_come_in_both(reel):
    crashing = failing_at(5, KeyError())
    with pytest.raises(KeyError):
        record_walk(reel, crashing)
    same = compare(reel, variant(crashing), crashing)
    assert (same.verdict, same.ticks_compared) == ("equal", 4)
    mended = compare(reel, Walker, crashing)
    assert (parting(mended), "no longer raises KeyError" in mended.message) == (("crash", 5), True)


def test_versions_that_both_stop_early_are_not_equal(reel):
    record_walk(reel)
    found = compare(reel, failing_at(5, KeyError()), failing_at(5, KeyError()))
    assert (found.verdict, found.exit_code()) == ("incomplete", 1)


def test_versions_whose_snapshots_both_raise_are_not_equal(reel):
    record_grid(reel)
    broken = variant(Grid, snapshot=lambda self: {"cells": self.cells} if not self.cells else 1 / 0)
    assert compare(reel, variant(broken), broken).verdict == "incomplete"


def test_a_version_that_refuses_a_result_is_not_equal(reel):
    deaf = variant(Asker, snapshot=lambda self: {})
    record_asks(reel, {3: [("ask", 4)]}, deaf)
    picky = variant(deaf, jobs=[tickreel.Job("double", request=int, result=str)])
    assert parting(compare(reel, picky, deaf)) == ("results", 4)


def test_a_version_whose_changes_fail_the_reel_is_not_equal(reel):
    record_grid(reel)
    found = compare(reel, variant(Grid, changes=lambda self: {}), Grid)
    assert (parting(found), "changes()" in found.message) == (("state", 1), True)


def test_equal_versions_say_if_they_both_fail_the_reel(reel):
    record_walk(reel)
    found = compare(reel, nudged_at(13), nudged_at(13))
    assert (found.verdict, "stops matching the reel at tick 13" in found.message) == ("equal", True)


def test_equal_versions_say_if_they_both_fail_only_a_checkpoint(reel):
    record_grid(reel)
    sly = with_extra(Grid, lambda self, tick: self.cells.update(z=0))
    assert "stops matching the reel at tick 5" in compare(reel, variant(sly), sly).message


def test_a_reel_without_a_tick_shows_no_equality(reel):
    record_walk(reel, ticks=0)
    assert compare(reel, nudged_at(1)).verdict == "incomplete"


@pytest.mark.parametrize(("speed", "verdict"), [(1, "equal"), (2, "incomplete")])
def test_versions_that_share_a_module_of_which_each_has_its_own(reel, monkeypatch, speed, verdict):
    programs = []
    monkeypatch.syspath_prepend(reel.parent / "old")
    for name, its_speed in [("old", 1), ("new", speed)]:
        file = reel.parent / name / f"{name}_game.py"
        file.parent.mkdir()
        file.with_name("pace.py").write_text(f"SPEED = {its_speed}")
        file.write_text(
            "import pace\nclass Game:\n    def step(self, tick): pass\n"
            "    def snapshot(self): return pace.SPEED"
        )
        importlib.invalidate_caches()
        spec = importlib.util.spec_from_file_location(file.stem, file)
        monkeypatch.setitem(sys.modules, file.stem, importlib.util.module_from_spec(spec))
        spec.loader.exec_module(sys.modules[file.stem])
        programs.append(sys.modules[file.stem].Game)
    record_walk(reel)
    found = compare(reel, programs[1], programs[0])
    del sys.modules["pace"]
    assert found.verdict == verdict
    assert ("the new one got another copy of its module pace" in found.message) == (speed == 2)


def test_mistakes_are_told(reel):
    missing = compare(reel, Walker)
    assert (missing.exit_code(), missing.message.startswith("run.reel: ")) == (2, True)
    with pytest.raises(tickreel.UsageError, match="class"):
        compare(reel, Walker())
