"""`tickreel.compare`: where two reels part, and when they may be called equal."""

import contextlib
import json

import pytest
from games import (
    Asker,
    Grid,
    Walker,
    cut_short,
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

ASK = {3: [("ask", 4)]}


@pytest.fixture
def one(tmp_path):
    return tmp_path / "one.reel"


@pytest.fixture
def other(tmp_path):
    return tmp_path / "other.reel"


@pytest.fixture
def compare(one, other):
    """Compares both ways round, which must not matter."""

    def compare_both(*programs):
        found = tickreel.compare(one, other, programs=programs, details=True)
        back = tickreel.compare(other, one, programs=programs)
        assert (back.verdict, back.reason, back.firsts) == (
            found.verdict,
            found.reason,
            found.firsts,
        )
        return found

    return compare_both


def parting(found):
    assert (found.verdict, found.exit_code()) == ("different", 1)
    return found.reason, found.divergence.tick


def record_steps(path, inputs, program=Walker, dt=None, **options):
    with (
        contextlib.suppress(KeyError, ValueError),
        tickreel.record(program, path, **options) as run,
    ):
        for each in inputs:
            run.step([each], dt)


def test_the_same_run_is_equal_however_it_was_stored(one, other, compare):
    record_asks(one, ASK)
    record_asks(other, ASK, checkpoint_every=7, detail="full")
    found = compare()
    assert (found.verdict, found.ticks_compared, found.exit_code()) == ("equal", 12, 0)
    assert (found.reason, found.divergence, found.firsts) == (None, None, {})


@pytest.mark.parametrize("odd", [2, 1.0, True])
def test_other_inputs_come_before_the_state_that_they_change(one, other, compare, odd):
    record_steps(one, [1, 1, 1, 1])
    record_steps(other, [1, 1, odd, 1])
    found = compare(Walker)
    assert parting(found) == ("inputs", 3)
    assert fields_of(found.divergence)[0] == ("inputs", 3, [1], [odd])
    assert ("states stay the same" in found.message) == (odd is True)


@pytest.mark.parametrize("options", [{"dt": 0.5}, {"rate": 2}])
def test_the_length_of_a_tick_is_an_input(one, other, compare, options):
    record_steps(one, [1], rate=4)
    record_steps(other, [1], **options)
    assert fields_of(compare().divergence) == [("dt", 1, 0.25, 0.5)]


@pytest.mark.parametrize(
    ("executor", "result"),
    [
        (lambda number: 9, {"outcome": "ok", "value": 9}),
        (lambda number: {}[number], {"outcome": "failed", "error": "KeyError: 4"}),
    ],
)
def test_another_result_differs_even_if_the_state_ignores_it(one, other, compare, executor, result):
    deaf = variant(Asker, snapshot=lambda self: {})
    record_asks(one, ASK, deaf)
    record_asks(other, ASK, deaf, executor=executor)
    found = compare()
    assert (parting(found), found.firsts) == (("results", 4), {"results": 4})
    assert found.divergence.fields[0].replayed == {"job": "double", **result}


def test_other_requests_are_not_taken_for_another_state(one, other, compare):
    record_asks(one, {}, ticks=3)
    nosy = with_extra(Asker, lambda self, tick: tick.number == 3 and tick.request("double", 1))
    record_asks(other, {}, nosy, ticks=3)
    found = compare()
    assert (parting(found), found.firsts) == (("requests", 3), {"requests": 3})
    assert found.divergence.fields[0].recorded is REMOVED


@pytest.mark.parametrize(
    ("detail", "programs", "tick"),
    [("digests", (), 20), ("digests", (Walker,), 20), ("full", (), 13)],
)
def test_the_fields_of_a_state_are_as_near_as_they_can_be_had(
    one, other, compare, detail, programs, tick
):
    record_walk(one, detail=detail)
    record_walk(other, nudged_at(13), detail=detail)
    found = compare(*programs)
    assert parting(found) == ("state", 13)
    assert fields_of(found.divergence) == [("x", tick, tick, tick + 100)]


def test_with_both_programs_the_fields_are_those_of_the_very_tick(one, other, compare):
    second = variant(nudged_at(13), revision="2")
    record_walk(one)
    record_walk(other, second)
    found = compare(Walker, second)
    assert fields_of(found.divergence) == [("x", 13, 13, 113)]
    assert "but the revision differs" in found.message


def test_another_seed_is_named_as_the_cause(one, other, compare):
    record_walk(one)
    record_walk(other, seed=8)
    assert (parting(compare()), "the seed differs" in compare().message) == (("state", 1), True)


def test_several_causes_are_listed(one, other, compare):
    record_walk(one)
    record_walk(other, variant(Walker, revision="2"), seed=8)
    assert compare().message.endswith("but the revision and seed differ.")


def test_reels_of_different_programs_are_called_that_first(one, other, compare):
    record_walk(one)
    record_steps(other, "abc", Grid)
    assert compare().message == (
        "These are reels of different programs, 'walker' and 'grid'. At tick 0, the state differs."
    )


@pytest.mark.parametrize("program", [Grid, variant(Grid, changes=None)])
def test_equal_reels_claim_the_same_state_only_if_they_hash_it(one, other, compare, program):
    record_steps(one, "abc", program)
    record_steps(other, "abc", program)
    found = compare()
    claims = "and state for 3 ticks" in found.message, "changes() leaves out" in found.message
    assert (found.verdict, claims) == ("equal", (program is not Grid, program is Grid))


def test_another_baseline_differs_at_tick_0(one, other, compare):
    record_walk(one)
    record_walk(
        other, variant(Walker, __init__=lambda self: vars(self).update(size=9, x=5, luck=0))
    )
    assert fields_of(compare().divergence) == [("x", 0, 0, 5)]


def test_a_shorter_reel_is_not_equal(one, other, compare):
    record_walk(one)
    record_walk(other, ticks=24)
    assert (parting(compare()), compare().ticks_compared) == (("length", 25), 24)


@pytest.mark.parametrize("end", [25, 20])
def test_a_cut_parts_from_its_source_where_it_lacks_the_first_tick(one, other, compare, end):
    record_walk(one)
    tickreel.cut(one, other, 13, end, programs=[Walker])
    assert (parting(compare()), compare().ticks_compared) == (("length", 0), end - 13)


def test_a_later_start_does_not_hide_what_differs_in_the_shared_ticks(one, other, compare):
    record_walk(one)
    record_walk(other.with_name("whole.reel"), nudged_at(17))
    tickreel.cut(other.with_name("whole.reel"), other, 13, programs=[nudged_at(17)])
    assert parting(compare()) == ("state", 17)


@pytest.mark.parametrize(
    ("second", "field"),
    [
        (Walker, ("crash", 3, "KeyError", REMOVED)),
        (failing_at(3, ValueError()), ("crash", 3, "KeyError", "ValueError")),
        (failing_at(4, KeyError()), ("crash", 3, "KeyError", REMOVED)),
    ],
)
def test_a_crash_must_be_on_both_sides(one, other, compare, second, field):
    record_steps(one, [1] * 5, failing_at(3, KeyError()))
    record_steps(other, [1] * 5, second)
    assert (parting(compare()), fields_of(compare().divergence)) == (("crash", 3), [field])


def test_the_same_crash_is_equal_only_with_the_same_inputs(one, other, compare):
    record_steps(one, [1, 1, 1], failing_at(3, KeyError()))
    record_steps(other, [1, 1, 1], failing_at(3, KeyError()))
    assert compare().verdict == "equal"
    record_steps(other, [1, 1, 2], failing_at(3, KeyError()), replace=True)
    assert parting(compare()) == ("inputs", 3)


def test_inputs_that_crash_one_run_are_not_said_to_change_nothing(one, other, compare):
    record_steps(one, [("cancel", 1)], Asker)
    record_steps(other, [("raise", 1)], Asker)
    assert parting(compare()) == ("inputs", 1)
    assert "stay the same" not in compare().message


def test_a_change_that_changes_leaves_out_is_found_at_the_checkpoint(one, other, compare):
    record_steps(one, "abc", Grid)
    record_steps(other, "abc", with_extra(Grid, lambda self, tick: self.cells.update(z=0)))
    assert fields_of(compare().divergence) == [("cells.z", 3, REMOVED, 0)]


def test_digests_of_two_kinds_cannot_show_that_every_tick_is_equal(one, other, compare):
    def flicker(self, tick):
        self.cells["a"] = -1 if tick.number == 2 else 1

    record_steps(one, "abc", Grid)
    record_steps(other, "abc", variant(with_extra(Grid, flicker), changes=None))
    assert (compare().verdict, compare().exit_code()) == ("incomplete", 1)
    assert "changes()" in compare().message


def abandon(path):
    with tickreel.record(Walker, path, seed=7, replace=True) as run:
        for _ in range(25):
            run.step([1])
        run.stop_recording(abandon=True)


@pytest.mark.parametrize("spoil", [cut_short, abandon])
def test_a_reel_that_is_not_whole_is_never_equal(one, other, compare, spoil):
    record_walk(one)
    record_walk(other)
    spoil(other)
    assert (compare().verdict, compare().ticks_compared) == ("incomplete", 25)
    assert "other.reel" in compare().message
    record_walk(one, nudged_at(13), replace=True)
    assert parting(compare()) == ("state", 13)


def test_reels_without_a_tick_are_not_equal(one, other, compare):
    record_walk(one, ticks=0)
    record_walk(other, ticks=0)
    assert compare().verdict == "incomplete"


def test_a_file_that_cannot_be_read_is_named(one, other, compare):
    record_walk(one)
    assert (compare().verdict, compare().exit_code()) == ("unsupported", 2)
    other.write_bytes(one.read_bytes()[:-10] + bytes(10))
    assert (compare().verdict, compare().exit_code()) == ("damaged", 2)
    assert compare().message.startswith("other.reel: ")


def test_values_are_given_only_on_request(one, other):
    record_steps(one, ["secret"], Grid)
    record_steps(other, [(1, b"a")], Grid)
    shared = tickreel.compare(one, other).to_json()
    assert ("secret" in shared, json.loads(shared)["divergence"]) == (False, {"tick": 1})
    detailed = json.loads(tickreel.compare(one, other, details=True).to_json())
    assert detailed["divergence"]["fields"][0]["replayed"] == [[1, {"$bytes": "YQ=="}]]


def test_without_details_no_program_runs(one, other):
    started = []
    record_walk(one)
    record_walk(other, nudged_at(13))
    spy = with_extra(Walker, lambda self, tick: started.append(tick.number))
    assert parting(tickreel.compare(one, other, programs=[spy])) == ("state", 13)
    assert started == []
