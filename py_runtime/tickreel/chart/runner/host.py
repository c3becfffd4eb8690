"""One actor, running one chart."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Self

from tickreel.chart.faults import Fault, Refused
from tickreel.chart.interpreter import rewinding
from tickreel.chart.interpreter.instance import ActorState
from tickreel.chart.interpreter.operators import Operator
from tickreel.chart.interpreter.parts import ActorBinding, Adapter, HostParts, Source
from tickreel.chart.interpreter.rewinding import Projection
from tickreel.chart.interpreter.trace import TraceEntry
from tickreel.chart.model.bindings import Bindings
from tickreel.chart.model.chart import Chart
from tickreel.chart.model.sealed import Sealed
from tickreel.chart.runner import storage
from tickreel.chart.runner.inspection import HistoryState, Inspection, history_of, inspection_of
from tickreel.chart.runner.lifecycle import HostLifecycle, Lifecycle, positive
from tickreel.chart.runner.panel import panel_of
from tickreel.chart.state.events import Packet, Routers
from tickreel.chart.state.frame import memory_of
from tickreel.drawing.chart_panel import Statechart
from tickreel.drawing.scene import Scene
from tickreel.errors import UsageError
from tickreel.sim.authored.wording import suggest


class Host:
    """One actor. A call that it cannot take raises Refused, and one that fails raises Faulted.

    As a context manager, it starts unless it has started, and closes.
    """

    def __init__(
        self,
        chart: Chart,
        *,
        id: str | None = None,
        bindings: Bindings | None = None,
        sources: Sequence[Source] = (),
        adapters: Sequence[Adapter] = (),
        operators: Sequence[Operator] = (),
        actor: ActorBinding | None = None,
        restore: Callable[[Projection], object] | None = None,
        routers: Routers | None = None,
        time_scale: float = 1.0,
        history: int = 0,
        trace: int = 0,
        outbox: int = 16,
    ) -> None:
        if not isinstance(chart, Chart):
            raise UsageError(f"A host runs a Chart, not a {type(chart).__name__}.")
        bound = chart.standard if bindings is None else bindings
        parts = HostParts(
            bound, sources, adapters, operators, actor, restore, history, trace, outbox
        )
        self._chart = chart
        routers = Routers() if routers is None else routers
        self._life = HostLifecycle(
            chart.name if id is None else id, chart._compiled, parts, routers
        )
        self.time_scale = time_scale

    # Lifecycle

    def start(self, saved: Mapping[str, Any] | None = None) -> None:
        """Begins afresh, or from what `save()` gave. It calls no binding, but checks them all."""
        life = self._life
        life.require("start", "created", "stopped")
        instance = life.new_instance()
        if saved is not None:
            storage.load(instance, saved)
        life.number += 1
        life.adopt(instance, "running")

    def step(self, dt: float, inputs: Iterable[object] = ()) -> None:
        """Runs one tick of `dt` seconds, times the time scale."""
        self._life.step(dt, inputs, "running")

    def debug_step(self, dt: float, inputs: Iterable[object] = ()) -> None:
        """Runs one ordinary tick of a suspended host, which stays suspended."""
        self._life.step(dt, inputs, "suspended")

    def suspend(self) -> None:
        self._life.suspend()

    def resume(self) -> None:
        self._life.healthy("resume", "suspended")
        self._life.lifecycle = "running"

    def stop(self) -> None:
        """Discards all that the actor has. No state exits."""
        self._life.stop()

    def dispose(self) -> None:
        """Ends a created or stopped host for good."""
        self._life.dispose()

    def close(self) -> None:
        """Stops and disposes, and is never refused. A tick that is under way is cancelled."""
        self._life.close()

    def __enter__(self) -> Self:
        if self._life.instance is None:
            self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        states = f" in {', '.join(self.states.values())}" if self._life.instance else ""
        return f"<Host {self.id}, {self.lifecycle}{states}>"

    @property
    def time_scale(self) -> float:
        return self._life.time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self._life.require("change its time scale", "created", "running", "suspended", "stopped")
        self._life.time_scale = positive(scale, "time_scale")

    # Events

    def send(self, event: str, value: object = None) -> bool:
        """Puts an event of the actor's own into its inbox, and says whether it was taken."""
        if all(declared.name != event for declared in self._life.chart.events):
            raise Refused(f"The chart {self._chart.name!r} declares no event {event!r}.")
        return self._life.receive(Packet(event, value, to=self.id), is_new=True)

    # History

    def begin_preview(self) -> None:
        """Ticks wait, the inbox is emptied, and further events are dropped."""
        rewinding.begin_preview(self._life.healthy("begin a preview", "running"))

    def preview(self, depth: int) -> None:
        """Shows the world the frame `depth` commits ago. Nothing is committed."""
        self._life.rewinding(rewinding.preview, self._life.healthy("preview", "running"), depth)

    def cancel_preview(self) -> None:
        self._life.rewinding(rewinding.cancel_preview, self._life.healthy("cancel", "running"))

    def confirm_preview(self) -> None:
        """Goes on from the frame on show, in a new epoch. Later frames are gone."""
        self._life.rewinding(rewinding.confirm_preview, self._life.healthy("confirm", "running"))

    def rewind(self, depth: int) -> None:
        """Begins, previews and confirms."""
        self._life.rewinding(rewinding.rewind, self._life.healthy("rewind", "running"), depth)

    def correct_world(self) -> None:
        """Has the restore binding put the last commit into the world, and clears the fault."""
        self._life.require("correct the world", "running", "suspended")
        self._life.rewinding(rewinding.correct_world, self._started())

    # Reading what is committed

    @property
    def id(self) -> str:
        return self._life.id

    @property
    def chart(self) -> Chart:
        return self._chart

    @property
    def lifecycle(self) -> Lifecycle:
        return self._life.lifecycle

    @property
    def fault(self) -> Fault | None:
        return self._life.latch.fault

    @property
    def needs_correction(self) -> bool:
        return self._life.latch.needs_correction

    @property
    def can_step(self) -> bool:
        life = self._life
        is_ready = life.lifecycle == "running" and life.busy is None and life.latch.fault is None
        return is_ready and not self._started().is_previewing

    @property
    def states(self) -> dict[str, str]:
        """The leaf of each layer."""
        layers = zip(self._life.chart.layers, self._started().frame.layers, strict=True)
        return {layer.name: each.leaf.name for layer, each in layers}

    @property
    def state(self) -> str:
        """The leaf of a chart with one layer."""
        first, *others = self._started().frame.layers
        if others:
            raise UsageError("This chart has several layers; use host.states[layer].")
        return first.leaf.name

    def is_in(self, state: str) -> bool:
        """Whether the state is on an active path."""
        self._require_known("state", state, self._life.chart.nodes)
        node = self._life.chart.nodes[state]
        return node in self._started().frame.layers[node.rank[0]].leaf.path

    def memory(self, state: str) -> dict[str, Any] | None:
        """A copy of a state's attributes, or None if it has not entered."""
        if not self.is_in(state):
            return None
        layer = self._started().frame.layers[self._life.chart.nodes[state].rank[0]]
        return memory_of(layer).get(state)

    @property
    def context(self) -> Mapping[str, Any]:
        """It stays as it is when later ticks commit."""
        return Sealed(self._started().frame.context)

    @property
    def history(self) -> HistoryState:
        return history_of(self._life.instance)

    def trace(self, *, state: str | None = None, transition: str | None = None) -> list[TraceEntry]:
        """The oldest first. With filters, only the entries that name that state or transition."""
        instance, nodes = self._life.instance, self._life.chart.nodes
        if state is not None:
            self._require_known("state", state, nodes)
        if transition is not None:
            transitions = {name for node in nodes.values() for name in node.edges}
            self._require_known("transition", transition, transitions)
        rows = instance.trace.rows if instance and instance.trace else ()
        entries = [TraceEntry(*row) for row in rows]
        return [
            entry
            for entry in entries
            if state in (None, entry.state) and transition in (None, entry.transition)
        ]

    def inspect(self) -> Inspection:
        if self._life.instance and self._life.instance.is_previewing:
            raise Refused("The host cannot be inspected during a preview; see host.history.")
        return self._inspection()

    # Storing and showing

    def save(self) -> dict[str, Any]:
        """Plain data that outlasts the process: paths, memory, clock and the slots to `save`."""
        self._require_idle("be saved")
        return storage.save(self._started())

    def snapshot(self) -> dict[str, Any]:
        """Everything, with the inbox and the ring, for a program's own `snapshot`."""
        self._require_idle("give a snapshot")
        return storage.snapshot(self._life)

    def restore(self, state: Mapping[str, Any]) -> None:
        """Takes back a snapshot. It calls no binding."""
        self._require_idle("be restored")
        storage.restore(self._life, state)

    def panel(self) -> Statechart:
        """For a program's `inspect` to return."""
        return panel_of(self._life, self._inspection())

    def draw_lanes(self, scene: Scene) -> None:
        """Gives the timeline a lane of states for each layer."""
        if self._life.instance is not None:
            for layer, state in self.states.items():
                scene.span(layer, state, actor=self.id)

    def _inspection(self) -> Inspection:
        self._require_idle("be inspected")
        return inspection_of(self._life)

    def _require_known(self, noun: str, name: str, known: Collection[str]) -> None:
        if name not in known:
            remedy = suggest(str(name), known, "it has none")
            raise UsageError(f"The chart {self._chart.name!r} has no {noun} {name!r}; {remedy}")

    def _require_idle(self, verb: str) -> None:
        self._life.require(verb, self._life.lifecycle)

    def _started(self) -> ActorState:
        if self._life.instance is None:
            remedy = (
                "read it before it closes" if self.lifecycle == "disposed" else "start it first"
            )
            raise Refused(f"A {self.lifecycle} host has no state; {remedy}.")
        return self._life.instance
