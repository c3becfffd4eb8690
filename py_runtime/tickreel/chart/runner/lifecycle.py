"""A host's life: starting, stepping, publishing and stopping."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from msgspec.structs import replace

from tickreel.chart.faults import BadBindings, Fault, FaultLatch, Refused
from tickreel.chart.interpreter.instance import ActorState
from tickreel.chart.interpreter.parts import HostParts
from tickreel.chart.interpreter.rewinding import CULPRIT, with_claims_shown
from tickreel.chart.interpreter.transaction import run_tick
from tickreel.chart.interpreter.wiring import Wiring
from tickreel.chart.model.compiled import CompiledChart
from tickreel.chart.model.sealed import SCALARS, seal
from tickreel.chart.model.spec import NAME_PATTERN
from tickreel.chart.state.events import Packet, Routers, opened
from tickreel.errors import UsageError
from tickreel.sim.values.text import quote

Lifecycle = Literal["created", "running", "suspended", "stopped", "disposed"]
_SERIES = (list, tuple)


class HostLifecycle:
    """The workings of a `Host`. `busy` says what is under way, and `number` counts the starts."""

    # A host's snapshot holds or rebuilds these. What is left is its `parts`, which are the user's.
    unchecked = ("chart", "routers", "latch", "instance", "number")

    def __init__(self, id: str, chart: CompiledChart, parts: HostParts, routers: Routers) -> None:
        if not isinstance(id, str) or not re.match(NAME_PATTERN, id):
            raise UsageError(f"An actor's id is text of 1 to 64 characters, not {id!r}.")
        if not isinstance(routers, Routers):
            raise UsageError(f"routers is a {type(routers).__name__}; pass a Routers().")
        self.id = id
        self.chart = chart
        self.parts = parts
        self.routers = routers
        self.lifecycle: Lifecycle = "created"
        self.latch = FaultLatch()
        self.instance: ActorState | None = None
        self.number = 0
        self.time_scale = 1.0
        self.busy: str | None = None
        self._has_joined = False
        self._deferred: list[Callable[[], None]] = []

    def require(self, verb: str, *lifecycles: Lifecycle) -> None:
        if self.busy == "restoring":
            self.latch.trip(Fault("restore", CULPRIT, "called its own host"))
        if self.busy is not None:
            raise Refused(f"The host cannot {verb} while it is {self.busy}.")
        if self.lifecycle not in lifecycles:
            remedy = "; call start() first" if self.lifecycle == "created" else ""
            raise Refused(f"A {self.lifecycle} host cannot {verb}{remedy}.")

    def healthy(self, verb: str, lifecycle: Lifecycle) -> ActorState:
        if self.busy is not None or self.lifecycle != lifecycle:
            self.require(verb, lifecycle)
        if self.latch.fault is not None:
            remedy = "correct the world" if self.latch.needs_correction else "stop and start it"
            raise Refused(f"A faulted host cannot {verb}; {remedy}. {self.latch.fault}.")
        assert self.instance is not None
        return self.instance

    def new_instance(self) -> ActorState:
        """Raises BadBindings. Until `adopt`, nothing has changed."""
        wiring = Wiring(self.chart, self.parts)
        domain = self.chart.domain
        is_taken = domain in self.routers and self.id in self.routers[domain].members
        if self.chart.events and is_taken and not self._has_joined:
            wiring.problems.append(f"Another actor of the domain {domain!r} is called {self.id!r}.")
        if wiring.problems:
            raise BadBindings(self.chart.name, wiring.problems)
        return ActorState(wiring, FaultLatch(), self.parts.history, self.parts.trace)

    def adopt(self, instance: ActorState | None, lifecycle: Lifecycle) -> None:
        if self._has_joined:
            del self.routers[self.chart.domain]._members[self.id]
        self.instance, self.lifecycle = instance, lifecycle
        self._has_joined = instance is not None and instance.inbox is not None
        if instance is not None:
            self.latch = instance.latch
        if self._has_joined:
            self.routers[self.chart.domain]._members[self.id] = self.receive

    def suspend(self) -> None:
        self.require("suspend", "running")
        instance = self.instance
        assert instance is not None
        if instance.is_previewing:
            raise Refused("Confirm or cancel the preview before suspending.")
        self.lifecycle = "suspended"
        self._release_claims(instance)

    def stop(self) -> None:
        if self.busy != "publishing":
            self.require("stop", "running", "suspended")
            self.adopt(None, "stopped")
        elif not self._deferred:
            self._deferred.append(self.stop)

    def dispose(self) -> None:
        if self.busy == "publishing" and self._deferred:
            self._deferred.append(self.close)
        else:
            self.require("be disposed", "created", "stopped")
            self.lifecycle = "disposed"

    def close(self) -> None:
        if self.busy is None:
            self.adopt(None, "disposed")
            return
        if self.busy != "publishing":
            self.latch.trip(Fault("close", "The host", f"was closed while {self.busy}"))
        self._deferred.append(self.close)

    def step(self, dt: float, inputs: Iterable[object], lifecycle: Lifecycle) -> None:
        instance = self.healthy("step", lifecycle)
        if instance.ring and instance.is_previewing:
            raise Refused("Confirm or cancel the preview before stepping.")
        scaled = (dt if type(dt) is float else positive(dt, "dt")) * self.time_scale
        if not (scaled > 0.0 and instance.frame.time + scaled < math.inf):
            positive(dt, "dt")
            positive(scaled, "dt times the time scale")
            raise Refused(f"A tick of {scaled:g} seconds would take the clock to infinity.")
        if type(inputs) not in _SERIES and not _is_series(inputs):
            raise Refused(f"inputs is a list; pass [{inputs!r}] for one input.")
        sealed = []
        for each in inputs:
            sealed.append(each if type(each) in SCALARS else seal(each, "input"))
        self.busy = "ticking"
        try:
            outbox = run_tick(instance, scaled, sealed)
            if outbox:
                self.busy = "publishing"
                self._publish(instance, outbox)
            if lifecycle == "suspended":
                self._release_claims(instance)
        finally:
            self._finish_call()

    def rewinding(self, action: Callable[..., None], instance: ActorState, *args: Any) -> None:
        self.busy = "restoring"
        try:
            action(instance, *args)
        finally:
            self._finish_call()

    def receive(self, packet: Packet, is_new: bool) -> bool:
        instance = self.instance
        if instance is None or instance.inbox is None or not instance.inbox.is_for_us(packet):
            return False
        is_open = self.latch.fault is None and not instance.is_previewing
        is_taken = is_open and instance.inbox.add(packet, is_new, self.latch)
        instance.dropped += not is_taken
        return is_taken

    def _publish(self, instance: ActorState, outbox: list[Packet]) -> None:
        """Every packet of a commit goes out, whatever happens to the earlier ones."""
        frame, router = instance.frame, self.routers[self.chart.domain]
        first = frame.event_sequence - len(outbox) + 1
        for sequence, sent in enumerate(outbox, first):
            event, value, to = sent.event, sent.value, sent.to
            packet = Packet(event, value, to, self.id, self.number, frame.epoch, sequence)
            try:
                errors = router._deliver(opened(packet), is_new=True)
            except Exception as error:
                errors = [error]
                self.latch.trip(Fault("publish", "The router", f"raised {type(error).__name__}"))
            else:
                self.latch.diagnostics.extend(
                    f"A subscriber raised {type(each).__name__} on {quote(event)} #{sequence}."
                    for each in errors
                )
            if instance.trace:
                kind = "unheard" if errors else "published"
                instance.trace.add(frame.tick, kind, event, number=sequence)

    def _release_claims(self, instance: ActorState) -> None:
        kept = {
            (claim.slot, operator.id)
            for operator in instance.wiring.operators
            for claim in operator.claims
            if claim.keep_while_suspended
        }
        held = instance.frame.claims
        claims = {slot: holder for slot, holder in held.items() if (slot, holder.operator) in kept}
        instance.frame = with_claims_shown(instance, replace(instance.frame, claims=claims))

    def _finish_call(self) -> None:
        self.busy = None
        while self._deferred:
            self._deferred.pop(0)()


def _is_series(inputs: object) -> bool:
    return isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes | Mapping)


def positive(number: float, name: str) -> float:
    is_number = isinstance(number, int | float) and not isinstance(number, bool)
    if not is_number or not 0 < number <= sys.float_info.max:
        remedy = "; to pause, suspend" if is_number and number == 0 else ""
        raise Refused(f"{name} must be finite and above 0, not {number!r}{remedy}.")
    return float(number)
