"""A tick commits whole or not at all, wherever it fails."""

import pytest
from puppets import fault_of, idle, nothing, started

from tickreel.chart import (
    ActorBinding,
    Adapter,
    Chart,
    Claim,
    Event,
    Faulted,
    Operator,
    Refused,
    Routers,
    Section,
    Slot,
    Source,
    State,
    Transition,
)
from tickreel.sim.values.wire import MAX_DEPTH

BEFORE_OPERATORS = [
    "source",
    "adapter",
    "intent",
    "enter",
    "update",
    "condition",
    "exit",
    "capture",
]
FROM_OPERATORS_ON = ["operator", "actor", "derived", "history", "memory"]
STAGES = BEFORE_OPERATORS + FROM_OPERATORS_ON


class Rig:
    """Each of its ticks goes through every stage, and changes everything that a tick can."""

    def __init__(self):
        self.failing, self.leaked = None, None
        self.published, self.shown = [], []
        routers = Routers()
        routers["main"].subscribe(self.published.append)
        claims = [Claim("hands", "grab")]
        self.host = started(
            self.chart(),
            sources=[Source(lambda context: self.passing("source", 1), "push")],
            adapters=[Adapter("hit", lambda packet: self.passing("adapter", packet.value), "push")],
            operators=[
                Operator("o", self.run, sections=["grab"], writes=["x"], emits=["e"], claims=claims)
            ],
            actor=ActorBinding(lambda context: self.passing("actor", {"y": context["x"]}), ["y"]),
            restore=lambda shown: self.shown.append((shown.reason, shown.context["x"])),
            routers=routers,
            history=2,
            trace=100,
        )

    def chart(self):
        rig = self
        leaves = [State(name, [Transition("go", to, when=["ok"])]) for name, to in ("ab", "ba")]
        chart = Chart(
            "rig",
            [State("root", states=leaves, writes=["grab"])],
            sections={"grab": Section(discrete=True)},
            context={name: Slot() for name in ("hands", "leaf", "x", "y", "double")},
            intents=["push"],
            events=[Event("hit", "push")],
        )
        chart.standard.intent("push")(lambda pushes: self.passing("intent", sum(pushes)))
        chart.condition("ok")(lambda now: self.passing("condition", True))
        chart.captured("leaf")(lambda graph: self.passing("capture", graph.states["main"]))
        chart.derived("double", reads=["x"])(lambda x: self.passing("derived", [x, x]))

        @chart.state("root")
        class Root:
            total = 0

            def update(self, now):
                self.total += now.intents["push"]
                rig.leaked = self
                now.write("grab")

        @chart.state("a", "b")
        class Leaf:
            def enter(self, now):
                rig.passing("enter")

            def update(self, now):
                now.request("go")
                rig.passing("update")

            def exit(self, now):
                rig.passing("exit")

        return chart

    def passing(self, stage, value=None):
        if stage == self.failing:
            raise OSError("injected")
        return value

    def run(self, work):
        work.write("x", work.tick)
        work.emit("e")
        self.passing("operator")
        if self.failing == "memory":
            self.leaked.total = -1
        if self.failing == "history":
            work.write("x", nested(MAX_DEPTH - 1))  # it fits a slot, but not a frame

    def tick(self):
        self.host.send("hit", 10)
        self.host.step(0.5)

    def committed(self):
        state = self.host.snapshot()
        return state["frame"], state["history"], state["inbox"], list(self.published)


def nested(depth):
    return [nested(depth - 1)] if depth else 0


def failed_at(stage, commits=2):
    rig = Rig()
    for _ in range(commits):
        rig.tick()
    rig.host.send("hit", 10)
    rig.failing, before = stage, rig.committed()
    assert fault_of(rig.host.step, 0.5).stage == stage
    return rig, before


@pytest.mark.parametrize("commits", [0, 2])
@pytest.mark.parametrize("stage", STAGES)
def test_a_failure_at_any_stage_leaves_everything_untouched(stage, commits):
    rig, before = failed_at(stage, commits)
    assert rig.committed() == before


def test_a_tick_of_the_rig_changes_everything():
    rig = Rig()
    frame, *rest = rig.committed()
    rig.tick()
    after, history, _, published = rig.committed()
    assert [key for key in frame if frame[key] == after[key]] == ["epoch", "origin"]
    assert (history != rest[0], len(published)) == (True, 1)


@pytest.mark.parametrize("stage", STAGES)
def test_a_failure_at_any_stage_latches_the_fault(stage):
    rig, _ = failed_at(stage)
    rig.failing = None
    with pytest.raises(Refused, match="faulted"):
        rig.host.step(1)
    assert (rig.host.fault.stage, rig.host.lifecycle) == (stage, "running")
    assert not rig.host.send("hit", 1)


@pytest.mark.parametrize("stage", STAGES)
def test_the_trace_of_a_failed_tick_ends_with_cancelled(stage):
    entries = [entry for entry in failed_at(stage)[0].host.trace() if entry.tick == 3]
    assert entries[-1][1:3] == ("cancelled", stage)
    assert not {entry.kind for entry in entries} & {"commit", "path", "sequence", "published"}


@pytest.mark.parametrize("stage", STAGES)
def test_world_correction_is_required_once_an_operator_has_touched_the_world(stage):
    assert failed_at(stage)[0].host.needs_correction == (stage in FROM_OPERATORS_ON)


@pytest.mark.parametrize("stage", FROM_OPERATORS_ON)
def test_a_corrected_host_goes_on_as_if_the_tick_had_not_been_tried(stage):
    rig, _ = failed_at(stage)
    rig.failing = None
    rig.host.correct_world()
    rig.host.step(0.5)
    unharmed = Rig()
    for _ in range(3):
        unharmed.tick()
    assert rig.shown == [("correction", 2)]
    assert rig.committed() == unharmed.committed()


def test_a_fault_that_needs_no_correction_ends_only_with_a_fresh_start():
    host = failed_at("update")[0].host
    with pytest.raises(Refused, match="needs no correction"):
        host.correct_world()
    host.stop()
    host.start()
    assert (host.fault, host.can_step) == (None, True)


def test_an_operator_that_does_not_touch_the_world_needs_no_correction():
    host = started(idle(), operators=[Operator("o", lambda work: 1 / 0, touches_world=False)])
    fault_of(host.step, 1)
    assert not host.needs_correction


def test_correction_needs_a_restore_binding():
    host = started(idle(), operators=[Operator("o", lambda work: 1 / 0)])
    fault_of(host.step, 1)
    with pytest.raises(Refused, match="no restore binding"):
        host.correct_world()


def test_the_error_has_the_text_of_its_cause_and_the_fault_does_not():
    rig = Rig()
    rig.failing = "condition"
    with pytest.raises(Faulted, match="injected") as raised:
        rig.tick()
    assert isinstance(raised.value.__cause__, OSError)
    assert rig.host.fault == ("condition", 'The condition "ok"', "raised OSError")


def test_an_interrupt_cancels_the_tick_and_passes_through():
    def interrupt(work):
        raise KeyboardInterrupt

    host = started(idle(), operators=[Operator("o", interrupt)], restore=nothing)
    with pytest.raises(KeyboardInterrupt):
        host.step(1)
    assert (host.inspect().frame, host.needs_correction) == (None, True)


def test_the_trace_of_a_failed_tick_shows_how_far_it_came():
    kinds = [entry.kind for entry in failed_at("actor", commits=0)[0].host.trace()]
    assert kinds == ["inputs", "candidate", "winner", "section", "ran", "cancelled"]


def test_the_fault_of_another_host_is_reported_as_a_fault_of_the_caller():
    inner = started(idle(), operators=[Operator("inner", lambda work: 1 / 0)])
    outer = started(idle(), operators=[Operator("outer", lambda work: inner.step(1))])
    assert fault_of(outer.step, 1).culprit == 'The operator "outer"'
