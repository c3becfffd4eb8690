"""The ring, previews and rewinds."""

import pytest
from puppets import ask, fault_of, idle, nothing, puppets, started, toggle, write

from tickreel.chart import (
    Adapter,
    BadBindings,
    Chart,
    Claim,
    Event,
    Operator,
    Refused,
    Section,
    Slot,
    State,
    Transition,
)


class Walker:
    """A host whose `x` is its tick. `shown` has what the restore binding was given."""

    def __init__(self, ticks=4, history=8):
        self.log, self.shown = [], []
        self.restore, self.derive = nothing, lambda x: 2 * x
        context = {"x": Slot(0), "noise": Slot("quiet", rewind=False), "double": Slot(0, False)}
        chart = toggle(self.log, context=context, events=[Event("hit")])
        chart.derived("double", reads=["x"])(lambda x: self.derive(x))
        self.host = started(
            chart,
            operators=[Operator("walk", self.walk, writes=["x", "noise"])],
            adapters=[Adapter("hit", self.log.append)],
            restore=self.show,
            history=history,
            trace=100,
        )
        for _ in range(ticks):
            self.host.step(1)

    def walk(self, work):
        self.log.append("walk")
        work.write("x", work.tick)
        work.write("noise", "loud")

    def show(self, projection):
        self.shown.append((projection.reason, projection.context["x"]))
        return self.restore(projection)

    def ring(self):
        return [(each.tick, each.revision, each.epoch) for each in self.host.history.frames]


def test_the_capacity_of_the_ring_is_0_or_2_and_more():
    with pytest.raises(BadBindings, match="use 0, or 2 and more"):
        Walker(history=1)
    assert Walker(history=0).host.history == ("disabled", 0, (), None)
    assert Walker(history=2).host.history[:2] == ("ready", 2)


def test_the_ring_counts_the_current_frame_and_overwrites_the_oldest():
    assert [Walker(ticks, history=2).ring() for ticks in (0, 1, 3)] == [
        [],
        [(1, 1, 0)],
        [(3, 3, 0), (2, 2, 0)],
    ]


@pytest.mark.parametrize(("ticks", "history", "why"), [(3, 0, "no history"), (1, 2, "no earlier")])
def test_begin_needs_an_earlier_frame(ticks, history, why):
    with pytest.raises(Refused, match=why):
        Walker(ticks, history).host.begin_preview()


def test_preview_shows_the_world_a_frame_and_commits_nothing():
    walker = Walker()
    walker.host.begin_preview()
    for depth in (0, 3):
        walker.host.preview(depth)
    assert walker.shown == [("preview", 4), ("preview", 1)]
    assert (walker.host.context["x"], walker.host.history.cursor) == (4, 3)


def test_preview_runs_no_logic():
    walker = Walker()
    before = list(walker.log), walker.host.trace()
    walker.host.rewind(2)
    assert (walker.log, walker.host.trace()) == before


def test_preview_drops_input():
    walker = Walker()
    walker.host.send("hit", "waiting")
    walker.host.begin_preview()
    assert not walker.host.send("hit", "late")
    with pytest.raises(Refused, match="preview"):
        walker.host.step(1, [ask("a", "go")])
    walker.host.cancel_preview()
    walker.log.clear()
    walker.host.step(1)
    assert (walker.log, walker.host.inspect().dropped) == (["update a", "walk"], 1)


@pytest.mark.parametrize("call", ["begin_preview", "suspend", "inspect", "confirm_preview"])
def test_a_preview_that_has_just_begun_refuses(call):
    host = Walker().host
    host.begin_preview()
    with pytest.raises(Refused, match=r"[Pp]review"):
        getattr(host, call)()


@pytest.mark.parametrize(("depths", "shown"), [([], []), ([2], [("preview", 2), ("cancel", 4)])])
def test_cancel_puts_the_present_back_if_anything_was_shown(depths, shown):
    walker = Walker()
    before = walker.host.snapshot()
    walker.host.begin_preview()
    for depth in depths:
        walker.host.preview(depth)
    walker.host.cancel_preview()
    assert (walker.shown, walker.host.snapshot()) == (shown, before)


def test_confirm_starts_a_new_epoch_and_discards_the_future():
    walker = Walker()
    walker.host.rewind(2)
    assert walker.shown == [("preview", 2), ("confirm", 2)]
    assert walker.host.inspect().frame.origin == 2
    walker.host.step(1)
    assert walker.ring() == [(3, 6, 1), (2, 5, 1), (2, 2, 0), (1, 1, 0)]
    walker.host.rewind(3)
    assert walker.ring() == [(1, 7, 2), (1, 1, 0)]


def test_confirm_brings_back_path_memory_clock_and_claims_but_no_sequence_number():
    states = [State("a", [Transition("go", "b")], writes=["grab"]), State("b")]
    chart = Chart("c", states, sections={"grab": Section({}, True)}, context={"hands": Slot()})
    parts = {"sections": ["grab"], "emits": ["e"], "claims": [Claim("hands", "grab")]}
    operator = Operator("o", lambda work: work.emit("e"), **parts)
    host = started(puppets(chart), operators=[operator], history=2, restore=nothing)
    host.step(1, [write("a", "grab")])
    host.step(1, [write("a", "grab"), ask("a", "go")])
    host.rewind(1)
    seen = host.inspect()
    assert (host.memory("a"), seen.time, host.context["hands"]) == ({"updates": 1}, 1, "o")
    assert (seen.claims, seen.operation_sequence, seen.event_sequence) == ((("hands", "o"),), 2, 2)


def test_a_rewind_resets_slots_that_do_not_rewind_and_rebuilds_derived_ones():
    host = Walker().host
    host.rewind(1)
    assert dict(host.context) == {"x": 3, "noise": "quiet", "double": 6}


@pytest.mark.parametrize("depth", [0, -1, 4, 1.0, True, None])
def test_a_rewind_to_no_frame_changes_nothing(depth):
    host = Walker().host
    host.send("hit")
    before = host.snapshot()
    with pytest.raises(Refused, match="from 1 to 3"):
        host.rewind(depth)
    assert host.snapshot() == before


def test_a_rewind_that_cannot_be_prepared_changes_nothing():
    walker = Walker()
    walker.host.send("hit")
    walker.derive, before = lambda x: 1 / 0, walker.host.snapshot()
    with pytest.raises(Refused, match='"double" raised ZeroDivisionError'):
        walker.host.rewind(1)
    assert (walker.host.snapshot(), walker.shown) == (before, [])


def test_a_preview_that_cannot_be_prepared_needs_correction_if_another_is_on_show():
    walker = Walker()
    walker.host.begin_preview()
    walker.host.preview(1)
    walker.derive = lambda x: 1 / 0
    assert fault_of(walker.host.preview, 2).stage == "derived"
    assert (walker.host.needs_correction, walker.host.history.cursor) == (True, 1)


@pytest.mark.parametrize("call", [["preview", 2], ["cancel_preview"], ["confirm_preview"]])
@pytest.mark.parametrize("failure", ["raises", "refuses", "calls its host"])
def test_correct_mends_a_restore_binding_that_failed(failure, call):
    walker = Walker()
    host, before = walker.host, walker.host.snapshot()["frame"]

    def call_host(_):
        with pytest.raises(Refused):
            host.stop()

    host.begin_preview()
    host.preview(1)
    failures = {"raises": lambda _: 1 / 0, "refuses": lambda _: False, "calls its host": call_host}
    walker.restore = failures[failure]
    fault = fault_of(getattr(host, call[0]), *call[1:])
    fault_of(host.correct_world)
    assert (host.fault, host.needs_correction, host.history.cursor) == (fault, True, 1)
    walker.restore = nothing
    host.correct_world()
    assert (walker.shown[-1], host.snapshot()["frame"]) == (("correction", 4), before)
    assert (host.can_step, host.needs_correction, len(walker.ring())) == (True, False, 4)


def test_a_projection_lasts_for_its_call():
    kept = []
    host = started(idle(), history=2, restore=lambda it: kept.append((it, it.tick, it.states)))
    host.step(1)
    host.step(1)
    host.rewind(1)
    assert kept[0][1:] == (1, {"main": "idle"})
    with pytest.raises(Refused, match="only while"):
        kept[0][0].context  # noqa: B018


def test_checkpoints_include_the_ring_and_the_preview():
    walker, twin = Walker(), Walker(ticks=0)
    walker.host.begin_preview()
    walker.host.preview(2)
    twin.host.restore(walker.host.snapshot())
    assert twin.shown == []
    for each in (walker, twin):
        each.host.confirm_preview()
    assert twin.host.snapshot() == walker.host.snapshot()


def test_depth_0_is_the_present_with_its_slots_that_do_not_rewind():
    walker, noises = Walker(), []
    walker.restore = lambda projection: noises.append(projection.context["noise"])
    walker.host.begin_preview()
    walker.host.preview(1)
    walker.host.preview(0)
    assert noises == ["quiet", "loud"]
