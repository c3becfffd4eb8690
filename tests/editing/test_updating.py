"""`tickreel.update` writes a reel anew after a refactor, and never after a changed rule."""

import dataclasses

import pytest
from games import (
    Asker,
    Grid,
    Walker,
    cut_short,
    failing_at,
    fields_of,
    outcome,
    record_asks,
    record_walk,
    variant,
    verify,
    with_extra,
)

import tickreel
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey


@dataclasses.dataclass
class Hero:
    at: int


def restore_renamed(self, state):
    self.x, self.luck = state["position"], state["luck"]


SNAPSHOTS = {
    "x is now position": lambda self: {"position": self.x, "luck": self.luck},
    "twice is new": lambda self: {"x": self.x, "twice": 2 * self.x, "luck": self.luck},
    "the state has its fields in another order": lambda self: {"luck": self.luck, "x": self.x},
    "x is now hero.at": lambda self: {"hero": Hero(self.x), "luck": self.luck},
}
Renamed = variant(Walker, snapshot=SNAPSHOTS["x is now position"], restore=restore_renamed)


def nudged(program, *moves):
    def nudge(self, tick):
        self.x += dict(moves).get(tick.number, 0)

    return with_extra(program, nudge)


def update(reel, program, **options):
    """Also checks that nothing but the reel is left, and that a refusal leaves it as it was."""
    before = reel.read_bytes()
    found = tickreel.update(reel, programs=[program], **options)
    assert (reel.read_bytes() != before) == (found.outcome in ("updated", "accepted"))
    assert not list(reel.parent.glob(".*"))
    return found


@pytest.mark.parametrize("words", SNAPSHOTS)
def test_a_refactor_passes_and_the_new_reel_catches_a_changed_rule(reel, words):
    record_walk(reel)
    today = variant(Walker, snapshot=SNAPSHOTS[words])
    assert verify(reel, today).verdict == "diverged"
    found = update(reel, today)
    assert (found.outcome, found.changes) == ("updated", [words])
    assert (found.compared.ticks, found.compared.skipped, found.compared.stored_states) == (
        25,
        0,
        4,
    )
    assert verify(reel, today).verdict == "verified"
    assert verify(reel, nudged(today, (13, 1))).divergence.tick == 13
    assert update(reel, today).outcome == "current"


@pytest.mark.parametrize("words", SNAPSHOTS)
def test_a_rule_that_changed_within_a_refactor_is_refused_at_its_tick(reel, words):
    record_walk(reel)
    today = variant(Walker, snapshot=SNAPSHOTS[words])
    found = update(reel, nudged(today, (13, 1)))
    assert (found.outcome, found.exit_code(), found.divergence.tick) == ("different", 1, 13)
    [field] = found.divergence.fields
    assert (field.path[0], field.tick, field.recorded, field.replayed) == ("x", 20, 20, 21)
    # No stored state shows this one.
    found = update(reel, nudged(today, (13, 1), (15, -1)))
    assert (found.outcome, found.divergence.tick) == ("different", 13)


def test_full_detail_gives_the_fields_of_the_very_tick(reel):
    record_walk(reel, detail="full")
    [field] = update(reel, nudged(Renamed, (13, 1), (15, -1))).divergence.fields
    assert (field.path, field.tick) == ("x (now position)", 13)


def test_fields_that_agree_in_every_stored_state_are_told_apart_by_the_digests(reel):
    def naming(one, other):
        return variant(Walker, snapshot=lambda self: {one: self.x % 5, other: -(self.x % 5)})

    record_walk(reel, naming("a", "b"))
    today = variant(Walker, snapshot=lambda self: {"c": -(self.x % 5), "d": self.x % 5})
    assert update(reel, today).changes[:2] == ["a is now d", "b is now c"]


def test_a_value_that_no_stored_state_holds_is_not_taken_on_trust(reel):
    def sparking(name):
        return variant(Walker, snapshot=lambda self: {"sparks": [{name: 1}] * (self.x % 5)})

    record_walk(reel, sparking("heat"))
    found = update(reel, sparking("warmth"))
    assert (found.outcome, found.divergence.tick) == ("different", 1)
    assert "sparks[*]" in found.message
    found = update(reel, sparking("warmth"), ignore=["sparks"])
    assert (found.outcome, found.compared.ticks, found.compared.skipped) == ("updated", 5, 20)
    assert found.message == "The run is the same wherever it could be compared."


def test_a_field_that_is_gone_has_to_be_ignored(reel):
    record_walk(reel)
    today = variant(Walker, snapshot=lambda self: {"x": self.x})
    assert "--ignore" in update(reel, today).message
    assert update(reel, today, ignore=["x"]).outcome == "different"
    assert update(reel, nudged(today, (3, 1)), ignore=["luck"]).outcome == "different"
    found = update(reel, today, ignore=["luck", "lukc"])
    assert (found.outcome, found.compared.ignored) == ("updated", ["luck"])
    assert "lukc" in found.message


def test_accept_takes_new_behaviour_and_keeps_inputs_that_an_early_end_would_lose(reel):
    record_walk(reel)
    found = update(reel, today := nudged(Walker, (13, 1)), accept=True)
    assert (found.outcome, found.divergence.tick, found.kept) == ("accepted", 13, None)
    assert verify(reel, today).verdict == "verified"

    before = reel.read_bytes()
    found = update(reel, failing := failing_at(5, KeyError(), today), accept=True)
    assert found.ending == "The run now ends with KeyError at tick 5, and it ended at tick 25."
    assert reel.with_name(found.kept).read_bytes() == before
    assert verify(reel, failing).crash.tick == 5


def test_a_program_of_another_name_has_to_give_the_same_run(reel):
    record_walk(reel)
    other = variant(Walker, name="hiker", revision="2")
    assert update(reel, nudged(other, (3, 1)), accept=True).outcome == "different"
    assert update(reel, other).changes == ["the program walker is now hiker"]
    assert verify(reel, other).verdict == "verified"


def test_a_crash_stays_in_the_reel_until_its_end_is_accepted(reel):
    with pytest.raises(KeyError):
        record_walk(reel, failing_at(14, KeyError()))
    assert update(reel, failing_at(14, ValueError(), Renamed)).outcome == "different"
    assert update(reel, Walker).outcome == "current"
    assert update(reel, Renamed).outcome == "updated"
    assert outcome(verify(reel, Renamed)) == ("crash_gone", 14)
    assert verify(reel, failing_at(14, KeyError(), Renamed)).crash.tick == 14
    assert "at tick 14 with no crash" in update(reel, Renamed, accept=True).ending
    assert verify(reel, Renamed).ticks_checked == 14


class Shopper:
    name, order = "shopper", staticmethod(lambda count: {"count": count, "item": "tea"})
    jobs = [tickreel.Job("double")]

    def __init__(self):
        self.got = []

    def step(self, tick):
        self.got += [(tick.number, result.value) for result in tick.results]
        for count in tick.inputs:
            tick.request("double", self.order(count))

    def snapshot(self):
        return self.got


def test_a_request_may_change_shape_and_one_without_an_answer_stops_it(reel):
    record_asks(reel, {2: [1], 5: [2, 3], 12: [4]}, Shopper, executor=lambda order: order["count"])

    def ordering(order):
        return variant(Shopper, order=staticmethod(order))

    for accept in False, True:
        found = update(reel, ordering(lambda n: {"item": "tea", "n": n * n}), accept=accept)
        assert (found.outcome, found.exit_code(), found.divergence.tick) == ("unanswered", 1, 5)
        assert fields_of(found.divergence)
    today = ordering(lambda count: {"item": "tea", "n": count, "gift": False})
    found = update(reel, today)
    assert "in the requests of job double, count is now n" in found.changes
    assert "The answers are the recorded ones" in found.message
    report = verify(reel, today)
    assert (report.verdict, len(report.jobs), report.jobs_pending) == ("verified", 3, 1)


def test_a_request_that_is_no_longer_made_differs(reel):
    record_asks(reel, {12: [("ask", 1)]})
    found = update(reel, variant(Asker, step=lambda self, tick: None))
    assert (found.outcome, found.divergence.tick) == ("different", 12)


def test_changes_are_compared_under_their_recorded_paths(reel):
    with tickreel.record(Grid, reel, checkpoint_every=10) as run:
        for cell in 1, 2, 1, 3, 3, 4:
            run.step([cell])
    today = variant(
        Grid,
        snapshot=lambda self: {"tiles": self.cells},
        changes=lambda self: {("tiles", path[1]): new for path, new in self.changed.items()},
    )

    def flicker(self, tick):
        if tick.number == 4:
            self.changed["cells", 3] = self.cells[3] = 0

    assert update(reel, with_extra(today, flicker)).divergence.tick == 4
    assert update(reel, today).compared.ticks == 6


@pytest.mark.parametrize("program", [Walker, variant(Walker, restore=None)])
def test_a_cut_is_updated_with_its_notes(reel, program):
    whole = reel.with_name("whole.reel")
    with tickreel.record(program, whole) as run:
        for number in range(30):
            run.step([1])
            run.note("chat", f"line {number}")
    tickreel.cut(whole, reel, 12, 20, programs=[program])
    assert update(reel, nudged(Renamed, (15, 1))).divergence.tick == 15
    assert update(reel, Renamed).outcome == "updated"
    with ReelFile(reel) as file:
        found = survey(file)
    assert (found.first_tick, found.last_tick, found.notes) == (12, 20, 9)


def test_an_incomplete_reel_stays_incomplete(reel):
    record_walk(reel)
    cut_short(reel)
    assert update(reel, Renamed).outcome == "updated"
    assert verify(reel, Renamed).verdict == "incomplete"


def test_a_program_that_raises_or_does_not_repeat_itself_leaves_the_reel(reel):
    record_walk(reel)
    raising = variant(Walker, snapshot=lambda self: 1 / (3 - self.x) and Walker.snapshot(self))
    assert "At tick 3, snapshot() raises ZeroDivisionError" in update(reel, raising).message
    counter = iter(range(10**6))
    unsteady = variant(Walker, snapshot=lambda self: Walker.snapshot(self) | {"n": next(counter)})
    assert "would not verify" in update(reel, unsteady).message


def test_a_bad_file_gives_an_outcome(reel):
    assert tickreel.update(reel).outcome == "unsupported"
    record_walk(reel)
    data = bytearray(reel.read_bytes())
    data[len(data) // 2] ^= 1
    reel.write_bytes(data)
    assert update(reel, Walker).outcome == "damaged"


@pytest.mark.parametrize("wrong_tick", [None, 1, 3, 4, 5])
def test_ticks_that_have_no_room_to_wait_are_still_compared(reel, monkeypatch, wrong_tick):
    """The renamed field is in no stored state before the last."""

    def late(name, wrong_tick=None):
        class Late:
            def __init__(self):
                self.ghosts = []

            def step(self, tick):
                self.ghosts = [{name: tick.number + 100 * (tick.number == wrong_tick)}]

        return Late

    monkeypatch.setattr("tickreel.editing.updating.states._MOST_WAITING", 1)
    with tickreel.record(late("x"), reel) as run:
        for _ in range(6):
            run.step()
    found = update(reel, late("place", wrong_tick))
    if wrong_tick is None:
        assert (found.outcome, found.compared.ticks, found.compared.skipped) == ("updated", 6, 0)
    else:
        assert (found.outcome, found.divergence.tick) == ("different", wrong_tick)
