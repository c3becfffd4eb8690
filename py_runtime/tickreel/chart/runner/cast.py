"""Any set of actors, as a program that records and verifies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

from msgspec import UNSET, Struct

from tickreel.chart.faults import Faulted, Refused
from tickreel.chart.model.chart import Chart
from tickreel.chart.runner.host import Host
from tickreel.chart.state.events import Routers
from tickreel.drawing.scene import Scene
from tickreel.errors import UsageError
from tickreel.sim.authored import Invalid, convert
from tickreel.sim.credentials.logs import logger_named
from tickreel.sim.tick import Tick

logger = logger_named("tickreel.chart")

_IN_A_ROW = 6
_SPACING = 4
_Call = Literal[
    "start",
    "suspend",
    "resume",
    "stop",
    "debug_step",
    "time_scale",
    "begin_preview",
    "preview",
    "cancel_preview",
    "confirm_preview",
    "rewind",
    "correct_world",
]


class _CastInput(Struct, forbid_unknown_fields=True):
    """One input of a cast: an actor's input, an event for it, or a call of its host."""

    actor: str
    input: Any = UNSET
    event: str | None = None
    call: _Call | None = None
    value: Any = None


class Cast:
    """A program of several actors. Subclass it, and `add` them in `__init__` in stepping order.

    A subclass whose operators change a world of its own adds that to `snapshot` and `restore`.
    """

    def __init__(self) -> None:
        self.hosts: dict[str, Host] = {}
        self.routers = Routers()

    def add(self, id: str, chart: Chart, **options: Any) -> Host:
        """Starts a host, with the options of `Host`, that shares this cast's routers."""
        if not hasattr(self, "hosts"):
            raise UsageError("Call super().__init__() before adding actors.")
        if id in self.hosts:
            raise UsageError(f"The cast has an actor {id!r} already.")
        host = Host(chart, id=id, routers=self.routers, **options)
        host.start()
        self.hosts[id] = host
        return host

    def step(self, tick: Tick) -> None:
        """Calls and events come first, in order. A fault stops its own actor and no other."""
        orders = [self._order(given) for given in tick.inputs]
        inputs = defaultdict(list)
        for order in orders:
            if order.input is not UNSET:
                inputs[order.actor].append(order.input)
        healthy = {id for id, host in self.hosts.items() if host.fault is None}
        for order in orders:
            if order.input is UNSET:
                with _marking_failures(tick, order.actor, healthy):
                    self._carry_out(order, tick, inputs[order.actor])
        for id, host in self.hosts.items():
            if host.can_step:
                with _marking_failures(tick, id, healthy):
                    host.step(tick.dt, inputs[id])
            elif inputs[id]:
                tick.mark("declined", f"No input is taken: {_why_not_stepping(host)}", actor=id)
        # A lost event faults its receiver, and raises nothing.
        for id, host in self.hosts.items():
            if id in healthy and host.fault is not None:
                _mark_fault(tick, id, Faulted(host.fault))

    def snapshot(self) -> dict[str, Any]:
        return {"actors": {id: host.snapshot() for id, host in self.hosts.items()}}

    def restore(self, state: Mapping[str, Any]) -> None:
        if state["actors"].keys() != self.hosts.keys():
            raise UsageError("The snapshot has other actors; add them before Cast.restore().")
        for id, host in self.hosts.items():
            host.restore(state["actors"][id])

    def draw(self, scene: Scene) -> None:
        """Lines the actors up, each labelled with its states."""
        for number, (id, host) in enumerate(self.hosts.items()):
            row, column = divmod(number, _IN_A_ROW)
            is_started = host.lifecycle in ("running", "suspended")
            label = ", ".join(host.states.values()) if is_started else host.lifecycle
            if is_started and host.fault is not None:
                label += " (faulted)"
            scene.actor(id, column * _SPACING, row * _SPACING, label=label)
            host.draw_lanes(scene)

    def inspect(self, actor: str) -> list[object]:
        return [self.hosts[actor].panel()] if actor in self.hosts else []

    def _order(self, given: object) -> _CastInput:
        try:
            order = convert(given, _CastInput)
        except Invalid as error:
            example = '{"actor": id, "input": value}'
            raise UsageError(f"An input of a cast looks like {example}; here, {error}.") from None
        if order.actor not in self.hosts:
            raise UsageError(f"The cast has no actor {order.actor!r}.")
        if (order.input is not UNSET) + (order.event is not None) + (order.call is not None) != 1:
            raise UsageError('An input of a cast has exactly one of "input", "event" and "call".')
        return order

    def _carry_out(self, order: _CastInput, tick: Tick, inputs: list[object]) -> None:
        host = self.hosts[order.actor]
        if order.event is not None:
            if not host.send(order.event, order.value):
                raise Refused(f"The event {order.event!r} is dropped.")
            return
        if order.call == "time_scale":
            host.time_scale = order.value
        elif order.call == "debug_step":
            host.debug_step(tick.dt, inputs)
            inputs.clear()
        elif order.call in ("preview", "rewind"):
            getattr(host, order.call)(order.value)
        else:
            getattr(host, str(order.call))()
        value = "" if order.value is None else f" {order.value}"
        tick.mark("chart", f"{order.call}{value}", actor=host.id)


@contextmanager
def _marking_failures(tick: Tick, actor: str, healthy: set[str]) -> Iterator[None]:
    """An actor leaves `healthy` once its fault is marked."""
    try:
        yield
    except Refused as error:
        tick.mark("declined", str(error), actor=actor)
    except Faulted as error:
        healthy.discard(actor)
        _mark_fault(tick, actor, error)


def _mark_fault(tick: Tick, actor: str, error: Faulted) -> None:
    """The run goes on, so without the log a bug in a state would pass unseen."""
    tick.mark("fault", str(error), actor=actor)
    logger.warning("%s faulted at tick %d. %s", actor, tick.number, error, exc_info=error.__cause__)


def _why_not_stepping(host: Host) -> str:
    if host.fault is not None:
        return "the host has a fault."
    if host.history.mode == "previewing":
        return "the host is in a preview."
    return f"the host is {host.lifecycle}."
