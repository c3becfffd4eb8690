"""One tick of one actor, in order. Recorded reels depend on this order."""

from collections.abc import Iterable, Mapping
from typing import Any

from tickreel.chart.interpreter.instance import ActorState
from tickreel.chart.interpreter.operators import Operations
from tickreel.chart.interpreter.parts import ActorBinding
from tickreel.chart.interpreter.staging import Staging, later
from tickreel.chart.interpreter.states import GraphView, run_layer
from tickreel.chart.interpreter.wiring import Wiring
from tickreel.chart.model.sealed import Sealed, seal, unseal
from tickreel.chart.model.spec import INPUT
from tickreel.chart.state.events import Lanes, Packet, opened
from tickreel.chart.state.frame import Frame, LayerFrame, memory_of
from tickreel.chart.state.history import entry_of
from tickreel.chart.state.memory import check_memory


def run_tick(instance: ActorState, dt: float, inputs: list[object]) -> list[Packet]:
    """Commits and gives the outbox, or latches a fault and raises. `inputs` are sealed."""
    wiring, latch, before = instance.wiring, instance.latch, instance.frame
    staging = Staging(wiring.chart, latch, before, dt, inputs)
    lanes = instance.inbox.take() if instance.inbox else {}
    operations = None
    try:
        if instance.retained:
            check_memory(instance.retained, latch)
        if wiring.sources or wiring.adapters:
            _collect_intents(staging, wiring, inputs, lanes)
        layers: tuple[LayerFrame, ...] = ()
        for layer in before.layers:
            layers += (run_layer(staging, wiring, layer),)
        context = {**before.context}
        if wiring.captured:
            _capture_graph(staging, wiring, layers, context)
        if wiring.operators:
            check_memory(staging.retained, latch)
            operations = Operations(staging, context, wiring.outbox)
            operations.run(wiring.operators, wiring.claim_slots)
        if wiring.actor:
            _capture_actor(staging, wiring.actor, context)
        if wiring.derived:
            rebuild_derived(staging, wiring, context)
        frame = _next_frame(staging, layers, context, operations)
        entry = None
        if instance.ring:
            staging.begin("history", wiring.chart.name)
            entry = entry_of(wiring.chart, frame)
        check_memory(staging.retained, latch)
        latch.check()
    except BaseException as error:
        _cancel(instance, staging, operations, lanes)
        latch.report(error, staging.stage, staging.culprit)

    # From here on, no code of the project runs and nothing can fail.
    instance.frame, instance.retained = frame, staging.retained
    if instance.ring and entry:
        instance.ring.entries.appendleft(entry)
    if instance.trace:
        instance.trace.add_staged(staging, operations)
        instance.trace.add_commit(staging, frame)
    return operations.outbox if operations else []


def rebuild_derived(staging: Staging, wiring: Wiring, context: dict[str, object]) -> None:
    for _, slot, derive, reads in wiring.derived:
        staging.begin("derived", slot)
        context[slot] = seal(derive(*(unseal(context[name]) for name in reads)), slot)


def _collect_intents(staging: Staging, wiring: Wiring, inputs: list[object], lanes: Lanes) -> None:
    """Raw input comes first, then the sources in the host's order, then events in the chart's."""
    collected: dict[str, list[object]] = {INPUT: inputs}
    if wiring.sources or lanes:
        for intent, contribution in _contributions(staging, wiring, lanes):
            if contribution is not None:
                collected.setdefault(intent, []).append(seal(contribution, intent))
    for name in wiring.chart.intents:
        staging.begin("intent", name)
        reduced = wiring.reducers[name](list(map(unseal, collected.get(name, ()))))
        staging.intents[name] = seal(reduced, name)


def _contributions(staging: Staging, wiring: Wiring, lanes: Lanes) -> Iterable[tuple[str, Any]]:
    for source in wiring.sources:
        staging.begin("source", source.intent)
        yield source.intent, source.sample(Sealed(staging.before.context))
    for adapter in wiring.adapters:
        for packet in lanes.get(adapter.event, ()):
            staging.begin("adapter", adapter.event)
            yield adapter.intent, adapter.adapt(opened(packet))


def _capture_graph(
    staging: Staging, wiring: Wiring, layers: tuple[LayerFrame, ...], context: dict[str, object]
) -> None:
    names = [layer.name for layer in staging.chart.layers]
    for _, slot, capture, _ in wiring.captured:
        staging.begin("capture", slot)
        states = {name: layer.leaf.name for name, layer in zip(names, layers, strict=True)}
        memory = {state: each for layer in layers for state, each in memory_of(layer).items()}
        context[slot] = seal(capture(GraphView(states, memory)), slot)


def _capture_actor(staging: Staging, actor: ActorBinding, context: dict[str, object]) -> None:
    staging.begin("actor", staging.chart.name)
    values = actor.capture(Sealed(staging.before.context))
    if not isinstance(values, (dict, Mapping)) or values.keys() != set(actor.writes):
        problem = f"must give a dict with exactly {', '.join(actor.writes)}"
        staging.latch.fail("actor", staging.culprit, problem)
    for slot in actor.writes:
        context[slot] = seal(values[slot], slot)


def _next_frame(
    staging: Staging,
    layers: tuple[LayerFrame, ...],
    context: dict[str, object],
    operations: Operations | None,
) -> Frame:
    before = staging.before
    return Frame(
        before.tick + 1,
        later(before.time, staging.dt),
        before.revision + 1,
        before.epoch,
        None,
        layers,
        context,
        operations.claims if operations else before.claims,
        operations.sequence if operations else before.operation_sequence,
        before.event_sequence + (len(operations.outbox) if operations else 0),
    )


def _cancel(
    instance: ActorState, staging: Staging, operations: Operations | None, lanes: Lanes
) -> None:
    instance.retained = []
    instance.latch.needs_correction = staging.has_touched_world
    if instance.inbox:
        instance.inbox.put_back(lanes)
    if instance.trace:
        fault = instance.latch.fault
        instance.trace.add_staged(staging, operations)
        instance.trace.add(
            staging.before.tick + 1, "cancelled", fault.stage if fault else staging.stage
        )
