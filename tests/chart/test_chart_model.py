"""Random calls on a host, against a model of it that shares no code with the library."""

from dataclasses import dataclass, replace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tickreel.chart import (
    Adapter,
    Chart,
    Event,
    Faulted,
    Host,
    Operator,
    Refused,
    Slot,
    State,
    Transition,
)
from tickreel.sim.values import decode, encode

CAPACITY, LANE = 4, 2
HIT = Event("hit", capacity=LANE)
OTHER = {"a": "b", "b": "a"}
MOVES = {
    "start": {"created": "running", "stopped": "running"},
    "suspend": {"running": "suspended"},
    "resume": {"suspended": "running"},
    "stop": {"running": "stopped", "suspended": "stopped"},
}


@dataclass(frozen=True)
class Moment:
    leaf: str = "a"
    seconds: float = 0
    time: float = 0
    hits: int = 0
    x: int = 0


class Model:
    """`past` ends with the present. Each method gives the error that the host owes, if any."""

    def __init__(self):
        self.lifecycle, self.world, self.scale = "created", 0, 1
        self.begin_afresh()

    def begin_afresh(self):
        self.now, self.past, self.cursor, self.is_shown = Moment(), [], None, False
        self.revision = self.epoch = self.inbox = 0
        self.is_faulted = self.is_dirty = False

    def is_healthy(self, lifecycle="running"):
        return self.lifecycle == lifecycle and not self.is_faulted

    def move(self, call):
        if self.lifecycle not in MOVES[call] or (call == "resume" and self.is_faulted):
            return Refused
        if call == "suspend" and self.cursor is not None:
            return Refused
        self.lifecycle = MOVES[call][self.lifecycle]
        if call == "start":
            self.begin_afresh()
        return None

    def step(self, lifecycle, dt, wants_to_go, failing):
        if not self.is_healthy(lifecycle) or self.cursor is not None:
            return Refused
        now, dt = self.now, dt * self.scale
        goes = wants_to_go and now.seconds < 2 and now.seconds + dt >= 1
        if failing == "update" or (failing == "exit" and goes):
            self.is_faulted = True
            return Faulted
        self.world = now.x + 1
        if failing in ("operator", "derived"):
            self.is_faulted = self.is_dirty = True
            return Faulted
        now = Moment(now.leaf, now.seconds + dt, now.time + dt, now.hits + self.inbox, now.x + 1)
        self.commit(replace(now, leaf=OTHER[now.leaf], seconds=0) if goes else now)
        self.inbox = 0
        return None

    def commit(self, moment):
        self.now, self.past = moment, [*self.past, moment][-CAPACITY:]
        self.revision += 1

    def send(self):
        is_open = self.is_healthy() or self.is_healthy("suspended")
        is_taken = is_open and self.cursor is None and self.inbox < LANE
        self.inbox += is_taken
        return is_taken

    def begin_preview(self):
        if not self.is_healthy() or self.cursor is not None or len(self.past) < 2:
            return Refused
        self.cursor, self.is_shown, self.inbox = 0, False, 0
        return None

    def show(self, moment, fails):
        self.world = moment.x
        self.is_faulted = self.is_dirty = fails
        return Faulted if fails else None

    def preview(self, depth, fails):
        if not self.is_healthy() or self.cursor is None or depth >= len(self.past):
            return Refused
        if not fails:
            self.cursor, self.is_shown = depth, True
        return self.show(self.past[-1 - depth], fails)

    def cancel_preview(self, fails):
        if not self.is_healthy() or self.cursor is None:
            return Refused
        if self.is_shown and self.show(self.now, fails):
            return Faulted
        self.cursor = None
        return None

    def confirm_preview(self, fails):
        if not self.is_healthy() or not self.cursor:
            return Refused
        if self.show(self.past[-1 - self.cursor], fails):
            return Faulted
        del self.past[-self.cursor :]
        self.commit(self.past[-1])
        self.cursor, self.epoch = None, self.epoch + 1
        return None

    def rewind(self, depth, fails):
        if not 0 < depth < len(self.past):
            return Refused
        return self.begin_preview() or self.preview(depth, fails) or self.confirm_preview(fails)

    def correct_world(self, fails):
        if self.lifecycle not in ("running", "suspended") or not self.is_dirty:
            return Refused
        if not fails:
            self.cursor = None
        return self.show(self.now, fails)


class Actor:
    def __init__(self):
        self.world, self.failing = 0, None
        self.chart = self.declare()
        self.host = self.new_host()

    def declare(self):
        actor = self
        leaves = [State(x, [Transition("go", OTHER[x], seconds=(1, 2))]) for x in OTHER]
        context = {"x": Slot(0), "double": Slot(0, rewind=False)}
        chart = Chart("c", [State("root", states=leaves)], context=context, events=[HIT])
        chart.derived("double", reads=["x"])(lambda x: self.passing("derived") or 2 * x)

        @chart.state("root")
        class Root:
            def __init__(self):
                self.hits = 0

            def update(self, now):
                self.hits += now.inputs.count("hit")

        @chart.state(*OTHER)
        class Leaf:
            def update(self, now):
                actor.passing("update")
                if "go" in now.inputs:
                    now.request("go")

            def exit(self, now):
                actor.passing("exit")

        return chart

    def new_host(self):
        return Host(
            self.chart,
            operators=[Operator("walk", self.walk, writes=["x"])],
            adapters=[Adapter("hit", lambda packet: "hit")],
            restore=self.put_back,
            history=CAPACITY,
            trace=8,
        )

    def passing(self, stage):
        if stage == self.failing:
            raise OSError("injected")

    def walk(self, work):
        self.world = work.context["x"] + 1
        work.write("x", self.world)
        self.passing("operator")

    def put_back(self, projection):
        self.world = projection.context["x"]
        self.passing("restore")


STAGES = st.sampled_from(["update", "exit", "operator", "derived"])
SECONDS = st.sampled_from([0.5, 1, 3])
DEPTHS = st.integers(0, CAPACITY)
SELDOM = st.sampled_from([False, False, False, True])


class HostAgainstModel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.actor, self.model = Actor(), Model()

    def expect(self, error, call, *arguments, failing=None):
        self.actor.failing, host = failing, self.actor.host
        if error is None:
            getattr(host, call)(*arguments)
            return
        before = host.snapshot()
        with pytest.raises(error):
            getattr(host, call)(*arguments)
        assert error is Faulted or host.snapshot() == before

    def restoring(self, call, *arguments, fails):
        error = getattr(self.model, call)(*arguments, fails)
        self.expect(error, call, *arguments, failing="restore" if fails else None)

    @initialize(ticks=DEPTHS)
    def start(self, ticks):
        self.move("start")
        for _ in range(ticks):
            self.tick(1, True)

    @rule(call=st.sampled_from(sorted(MOVES)))
    def move(self, call):
        self.expect(self.model.move(call), call)

    @precondition(lambda self: not self.model.is_healthy() and not self.model.is_dirty)
    @rule(ticks=DEPTHS)
    def restart(self, ticks):
        self.move("stop")
        self.start(ticks)

    @rule(dt=SECONDS, go=st.booleans())
    def tick(self, dt, go):
        self.failing_tick(dt, go, None)

    @rule(dt=SECONDS, go=st.booleans(), stage=STAGES)
    def failing_tick(self, dt, go, stage):
        error = self.model.step("running", dt, go, stage)
        self.expect(error, "step", dt, ["go"] * go, failing=stage)

    @rule(dt=SECONDS, stage=st.none() | STAGES)
    def debug_step(self, dt, stage):
        error = self.model.step("suspended", dt, True, stage)
        self.expect(error, "debug_step", dt, ["go"], failing=stage)

    @rule(scale=st.sampled_from([0.5, 1, 2]))
    def scale_time(self, scale):
        self.model.scale = self.actor.host.time_scale = scale

    @rule()
    def send(self):
        assert self.actor.host.send("hit") == self.model.send()

    @rule(depths=st.lists(DEPTHS, max_size=2), fails=SELDOM)
    def preview(self, depths, fails):
        self.expect(self.model.begin_preview(), "begin_preview")
        for depth in depths:
            self.restoring("preview", depth, fails=fails)

    @rule(call=st.sampled_from(["cancel_preview", "confirm_preview"]), fails=SELDOM)
    def end_preview(self, call, fails):
        self.restoring(call, fails=fails)

    @rule(depth=DEPTHS, fails=SELDOM)
    def rewind(self, depth, fails):
        self.restoring("rewind", depth, fails=fails)

    @rule(fails=SELDOM)
    def correct_world(self, fails):
        self.restoring("correct_world", fails=fails)

    @rule()
    def move_into_a_fresh_host(self):
        stored = encode(self.actor.host.snapshot())
        self.actor.host = self.actor.new_host()
        self.actor.host.restore(decode(stored))
        assert encode(self.actor.host.snapshot()) == stored

    @invariant()
    def agrees(self):
        host, model = self.actor.host, self.model
        assert (host.lifecycle, self.actor.world) == (model.lifecycle, model.world)
        assert (host.fault is not None, host.needs_correction) == (model.is_faulted, model.is_dirty)
        if model.lifecycle == "stopped":
            return
        frame, hits = host.snapshot()["frame"], (host.memory("root") or {"hits": 0})["hits"]
        seconds, x = frame["layers"]["main"]["seconds"], host.context["x"]
        assert Moment(host.state, seconds, frame["time"], hits, x) == model.now
        assert (frame["revision"], frame["epoch"]) == (model.revision, model.epoch)
        assert [each.tick for each in host.history.frames] == [m.x for m in model.past[::-1]]
        assert (host.history.cursor, host.context["double"]) == (model.cursor, 2 * x)


TestHostAgainstModel = HostAgainstModel.TestCase
TestHostAgainstModel.settings = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, stateful_step_count=40
)
