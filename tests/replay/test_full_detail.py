"""With detail="full", a divergence names the fields of its own tick."""

import forgery
import pytest
from games import (
    Asker,
    Grid,
    Walker,
    fields_of,
    nudged_at,
    outcome,
    probe,
    record_asks,
    record_walk,
    verify,
    with_extra,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import tickreel
from tickreel import REMOVED
from tickreel.reel.reader import ReelFile
from tickreel.reel.states import StoredStates
from tickreel.sim.values import encode, wire

Echo = probe(lambda tick: tick.inputs[0])

# Few values, so that consecutive states share keys; Python takes several of them for equal.
KEYS = st.sampled_from([0, 1, 1.0, True, -0.0, float("nan"), "a", "b", (1,), (1.0,), None])
STATES = st.recursive(
    KEYS | st.sets(st.integers(0, 2)),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(KEYS, inner, max_size=3)
        | st.tuples(inner, inner)
    ),
    max_leaves=8,
)


def record_inputs(path, program, inputs, **options):
    with tickreel.record(program, path, detail="full", **options) as run:
        for each in inputs:
            run.step([each])


@pytest.mark.parametrize("tick", [1, 10, 11, 13, 25])
def test_the_fields_are_those_of_the_very_tick(reel, tick):
    record_walk(reel, detail="full")
    assert outcome(verify(reel)) == "verified"
    report = verify(reel, nudged_at(tick), details=True)
    assert outcome(report) == ("state", tick)
    assert fields_of(report.divergence) == [("x", tick, tick, tick + 100)]


def test_only_full_detail_shows_a_difference_that_heals(reel):
    def jinx(self, tick):
        if tick.number == 13:
            self.luck = -1

    for detail, paths in [("digests", []), ("full", ["luck"])]:
        record_walk(reel, detail=detail, replace=True)
        report = verify(reel, with_extra(Walker, jinx), details=True)
        assert [field.path for field in report.divergence.fields] == paths


def test_a_reel_without_a_seal_has_fields_after_its_last_checkpoint(reel):
    record_walk(reel, detail="full")
    with forgery.forged(reel) as frames:
        del frames[-2:]
    assert outcome(verify(reel)) == "incomplete"
    assert fields_of(verify(reel, nudged_at(23), details=True).divergence) == [("x", 23, 23, 123)]


def test_a_reel_that_starts_mid_run_has_detail_from_its_first_tick(reel):
    with tickreel.Run(Walker, detail="full") as run:
        run.step([5])
        run.start_recording(reel)
        run.step([1])
        run.step([1])
    assert fields_of(verify(reel, nudged_at(2), details=True).divergence) == [("x", 2, 6, 106)]


def test_answers_between_ticks_do_not_lose_the_detail(reel):
    def meddle(self, tick):
        if tick.number == 6:
            self.results.pop()

    record_asks(reel, {2: [("ask", 4)], 4: [("ask", 5)]}, detail="full")
    report = verify(reel, with_extra(Asker, meddle), details=True)
    assert fields_of(report.divergence) == [("results[1]", 6, (5, 2, "ok", 10), REMOVED)]


def test_another_order_of_keys_is_told_on_its_tick(reel):
    record_inputs(reel, Echo, [{"a": 1, "b": 2}] * 3)
    flipping = probe(lambda tick: dict(sorted(tick.inputs[0].items(), reverse=tick.number == 2)))
    report = verify(reel, flipping, details=True)
    assert outcome(report) == ("order", 2)
    assert fields_of(report.divergence) == [("state", 2, ["a", "b"], ["b", "a"])]


def wrong_value(self):
    self.cells["b"] = self.changed["cells", "b"] = -1


def extra_cell(self):
    self.cells["z"] = self.changed["cells", "z"] = 0


def no_cell(self):
    del self.cells["b"], self.changed["cells", "b"]


@pytest.mark.parametrize(
    ("fault", "field"),
    [
        (wrong_value, ("cells.b", 2, 2, -1)),
        (extra_cell, ("cells.z", 2, REMOVED, 0)),
        (no_cell, ("cells.b", 2, 2, REMOVED)),
    ],
)
def test_with_changes_the_fields_are_those_of_the_very_tick(reel, fault, field):
    record_inputs(reel, Grid, "abcab")
    assert outcome(verify(reel)) == "verified"
    faulty = with_extra(Grid, lambda self, tick: tick.number == 2 and fault(self))
    assert fields_of(verify(reel, faulty, details=True).divergence) == [field]


def test_what_changes_always_left_out_is_not_blamed(reel):
    def count(self, tick):
        self.cells["clock"] = tick.number

    quiet = with_extra(Grid, count)
    record_inputs(reel, quiet, "abcab")
    faulty = with_extra(quiet, lambda self, tick: tick.number == 2 and wrong_value(self))
    assert fields_of(verify(reel, faulty, details=True).divergence) == [("cells.b", 2, 2, -1)]


def test_a_new_change_that_changes_leaves_out_shows_at_the_checkpoint(reel):
    record_inputs(reel, Grid, "abcde", checkpoint_every=4)
    sly = with_extra(Grid, lambda self, tick: tick.number == 2 and self.cells.update(a=-1))
    report = verify(reel, sly, details=True)
    assert outcome(report) == ("state", 4)
    assert fields_of(report.divergence) == [("cells.a", 4, 1, -1)]


@settings(max_examples=60)
@given(st.lists(STATES, min_size=2, max_size=6))
def test_the_reel_alone_gives_every_state(tmp_path_factory, states):
    reel = tmp_path_factory.mktemp("full") / "run.reel"
    record_inputs(reel, Echo, states, checkpoint_every=4)
    with ReelFile(reel) as file:
        stored = StoredStates(file)
        for tick in [*range(1, len(states) + 1), 1]:
            assert stored.at(tick) == encode(states[tick - 1])


@pytest.mark.parametrize(
    "change",
    [
        [encode(("x",)), encode(99)],
        [encode(("no", "such", "path")), encode(1)],
        [encode(()), None],
        [encode(["x"]), encode(13)],
        [b"\xc1", b"\xc1"],
    ],
)
def test_wrong_changes_cost_the_detail_and_never_decide_a_verdict(reel, change):
    record_walk(reel, detail="full")
    with forgery.forged(reel) as frames:
        first, ticks = [block for block in frames.all(forgery.CHANGES) if block[0] <= 13][-1]
        ticks[13 - first] = [change]
    assert outcome(verify(reel)) == "verified"
    report = verify(reel, nudged_at(13), details=True)
    assert (outcome(report), fields_of(report.divergence)) == (("state", 13), [("x", 20, 20, 120)])


def test_changes_for_ticks_that_have_not_run_are_damage(reel):
    record_walk(reel, detail="full")
    with forgery.forged(reel) as frames:
        frames.all(forgery.CHANGES)[-1][1].append([])
    assert outcome(verify(reel)) == "damaged"


def test_a_tick_with_too_many_changes_is_recorded_without_them(reel, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(wire, "MAX_VALUE_BYTES", 1000)
        record_inputs(reel, Echo, [[], list(range(50)), [1], [2], [3], [4]], checkpoint_every=4)
    with ReelFile(reel) as file:
        assert [tick for tick in range(7) if StoredStates(file).at(tick) is None] == [2, 3]
    assert outcome(verify(reel, Echo)) == "verified"
