"""After a divergence, the report says which later ticks match and which do not."""

import json

import pytest
from games import (
    Asker,
    Grid,
    Walker,
    failing_at,
    fields_of,
    nudged_at,
    outcome,
    record_asks,
    record_walk,
    variant,
    verify,
    with_extra,
)

import tickreel
from tickreel.replay import divergence_scan as aftermath


def course(report):
    return ", ".join(f"{each.first}-{each.last} {each.status}" for each in report.stretches)


def jinxed(when, program=Walker):
    """A variant that differs on the ticks that `when` picks, and heals on the next."""
    return with_extra(program, lambda self, tick: when(tick.number) and setattr(self, "luck", -1))


def refuse(self, state):
    raise KeyError("x")


@pytest.mark.parametrize("detail", ["digests", "full"])
@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (Walker, "0-25 matches"),
        (nudged_at(3), "0-2 matches, 3-10 differs, 11-25 matches"),
        (nudged_at(10), "0-9 matches, 10-10 differs, 11-25 matches"),
        (nudged_at(25), "0-24 matches, 25-25 differs"),
        (nudged_at(3, 11), "0-2 matches, 3-20 differs, 21-25 matches"),
        (nudged_at(3, 22), "0-2 matches, 3-10 differs, 11-21 matches, 22-25 differs"),
        (jinxed(lambda number: number == 3), "0-2 matches, 3-3 differs, 4-25 matches"),
        (failing_at(3, KeyError()), "0-2 matches, 3-3 differs, 4-10 unchecked, 11-25 matches"),
        (variant(nudged_at(3), restore=None), "0-2 matches, 3-10 differs, 11-25 unchecked"),
        (variant(nudged_at(3), restore=refuse), "0-2 matches, 3-10 differs, 11-25 unchecked"),
        (variant(nudged_at(3), restore=lambda self, state: None), "0-2 matches, 3-25 differs"),
        (
            variant(jinxed(lambda number: number == 3), restore=None),
            "0-2 matches, 3-3 differs, 4-25 matches",
        ),
        (
            variant(Walker, __init__=lambda self: vars(self).update(size=1000, x=5, luck=0)),
            "0-10 differs, 11-25 matches",
        ),
    ],
)
def test_the_stretches_cover_the_reel(reel, detail, program, expected):
    record_walk(reel, detail=detail)
    report = verify(reel, program)
    assert course(report) == expected
    assert (report.verdict == "verified") == (program is Walker)


def test_the_verdict_and_counts_come_from_the_first_divergence(reel):
    record_walk(reel)
    report = verify(reel, failing_at(22, KeyError(), nudged_at(3)), details=True)
    assert (outcome(report), report.ticks_checked, report.hash_tick) == (("state", 3), 2, 10)
    assert (report.exit_code(allow_incomplete=True), report.divergence.traceback) == (1, None)
    assert [each.reason for each in report.stretches] == [None, "state", None, "crash", None]


@pytest.mark.parametrize(("detail", "ticks"), [("digests", (10, 25)), ("full", (3, 22))])
def test_each_stretch_that_differs_has_its_own_fields_on_request(reel, detail, ticks):
    record_walk(reel, detail=detail)
    report = verify(reel, nudged_at(3, 22), details=True)
    differing = [each for each in report.stretches if each.status == "differs"]
    assert list(map(fields_of, differing)) == [[("x", tick, tick, tick + 100)] for tick in ticks]
    assert json.loads(report.to_json())["stretches"][1]["fields"][0]["path"] == "x"
    assert "fields" not in verify(reel, nudged_at(3, 22)).to_json()


def test_with_changes_only_a_checkpoint_shows_that_a_run_matches_again(reel):
    with tickreel.record(Grid, reel, checkpoint_every=4) as run:
        for cell in "abcdefgh":
            run.step([cell])

    def smudge(self, tick):
        if tick.number == 2:
            self.cells["b"] = self.changed["cells", "b"] = -1

    # The digests of ticks 3 and 4 match, though the smudge is still there.
    assert course(verify(reel, with_extra(Grid, smudge))) == "0-1 matches, 2-4 differs, 5-8 matches"


def test_a_job_that_is_pending_at_the_stored_state_gets_its_result(reel):
    record_asks(reel, {10: [("ask", 4)]})
    chatty = with_extra(Asker, lambda self, tick: tick.number == 3 and self.results.append(0))
    report = verify(reel, chatty)
    assert (course(report), report.executor_calls) == (
        "0-2 matches, 3-10 differs, 11-12 matches",
        0,
    )


def test_other_pending_jobs_are_no_match_even_if_the_state_agrees(reel):
    record_asks(reel, {})
    nosy = with_extra(Asker, lambda self, tick: tick.number == 3 and tick.request("double", 1))
    assert course(verify(reel, nosy)) == "0-2 matches, 3-10 differs, 11-12 matches"


def test_a_flickering_run_does_not_make_an_endless_report(reel, monkeypatch):
    monkeypatch.setattr(aftermath, "MOST_STRETCHES", 4)
    record_walk(reel, ticks=10, detail="full")
    report = verify(reel, jinxed(lambda number: number % 2))
    assert course(report) == "0-0 matches, 1-1 differs, 2-2 matches, 3-10 differs"
