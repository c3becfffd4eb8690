"""Describes a host for the studio's Statechart panel."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from tickreel.chart.interpreter.trace import TraceEntry
from tickreel.chart.interpreter.wiring import Wiring
from tickreel.chart.model.compiled import CompiledLayer
from tickreel.chart.model.mermaid import terms_of
from tickreel.chart.runner.inspection import Inspection
from tickreel.chart.runner.lifecycle import HostLifecycle
from tickreel.chart.state.frame import LayerFrame
from tickreel.drawing.chart_panel import (
    FrameId,
    LayerView,
    Persisted,
    Statechart,
    StatechartPanel,
    StateNode,
    TraceRow,
    TransitionEdge,
)

MAX_ROWS = 500
_SENTENCES = {
    "inputs": "after revision {number}",
    "candidate": "{name}: {transition}, from {state}",
    "winner": "{name}: {transition}, from {state}",
    "section": "{name}, by {state}",
    "commit": "revision {number}",
    "path": "{name}: {state}",
    "sequence": "events up to #{number}",
    "published": "{name} #{number}",
    "unheard": "{name} #{number}",
    "cancelled": "at {name}",
}


def panel_of(life: HostLifecycle, seen: Inspection) -> Statechart:
    chart, parts, instance = life.chart, life.parts, life.instance
    frames = instance.frame.layers if instance else [None] * len(chart.layers)
    trace = list(instance.trace.rows) if instance and instance.trace else []
    lanes = {f"Inbox of {event.name}": event.capacity for event in chart.events}
    capacities = {"History": parts.history, "Trace": parts.trace, "Outbox": parts.outbox, **lanes}
    dropped = [f"Packets dropped: {seen.dropped:,}"] if seen.dropped else []
    view = StatechartPanel(
        title=chart.name,
        actor=seen.actor,
        fingerprint=chart.fingerprint,
        lifecycle=seen.lifecycle,
        fault=None if seen.fault is None else str(seen.fault),
        needs_correction=seen.needs_correction,
        frame=seen.frame,
        time=seen.time,
        time_scale=life.time_scale,
        layers=[_layer(*pair) for pair in zip(chart.layers, frames, strict=True)],
        ring=list(seen.history.frames[:MAX_ROWS]),
        ring_count=len(seen.history.frames),
        ring_capacity=seen.history.capacity,
        cursor=seen.history.cursor,
        trace=[_trace_row(TraceEntry(*row)) for row in trace[-MAX_ROWS:]],
        bindings=list(_bindings(instance.wiring)) if instance else [],
        capacities=[(name, size) for name, size in capacities.items() if type(size) is int],
        diagnostics=[*seen.diagnostics, *dropped, *chart.warnings],
    )
    return Statechart(view, partial(_persisted, seen))


def _layer(layer: CompiledLayer, frame: LayerFrame | None) -> LayerView:
    nodes = layer.nodes
    edges = [edge for node in nodes for edge in node.edges.values()]
    initials = {layer.initial, *(node.initial for node in nodes)}
    parents = {child: node.name for node in nodes for child in node.children}
    states = [StateNode(node.name, parents.get(node), node in initials) for node in nodes]
    transitions = [
        TransitionEdge(edge.source.name, edge.target.name, edge.name, edge.priority, terms_of(edge))
        for edge in edges
    ]
    if frame is None:
        return LayerView(layer.name, states, transitions, [], None, False, 0.0, 0.0)
    return LayerView(
        layer.name,
        states,
        transitions,
        path=[node.name for node in frame.leaf.path],
        via=None if frame.via is None else edges.index(frame.via),
        won=frame.winner is not None,
        seconds=frame.seconds,
        progress=frame.progress,
    )


def _trace_row(entry: TraceEntry) -> TraceRow:
    text = _SENTENCES.get(entry.kind, "{name}").format(**entry._asdict())
    if entry.kind == "inputs" and entry.number is None:
        text = "before any commit"
    return TraceRow(entry.tick, entry.kind, text, entry.state, entry.transition)


def _bindings(wiring: Wiring) -> Iterator[tuple[str, str]]:
    classes = dict.fromkeys(logic.kind.__name__ for logic in wiring.logic.values())
    roles = {
        "States": list(classes),
        "Conditions": list(wiring.conditions),
        "Sources": [f"{_name(each.sample)} to {each.intent}" for each in wiring.sources],
        "Adapters": [f"{each.event} to {each.intent}" for each in wiring.adapters],
        "Operators": [each.id for each in wiring.operators],
        "Claims": wiring.claim_slots,
        "Actor slots": list(wiring.actor.writes) if wiring.actor else [],
        "Captured slots": [each.name for each in wiring.captured],
        "Derived slots": [each.name for each in wiring.derived],
        "Restore": [_name(wiring.restore)] if wiring.restore else [],
    }
    return ((role, ", ".join(names)) for role, names in roles.items() if names)


def _name(code: object) -> str:
    return str(getattr(code, "__name__", type(code).__name__))


def _persisted(seen: Inspection, checkpoint: int, state: Any) -> Persisted | None:
    """A program may keep its hosts' snapshots anywhere in its own."""
    waiting = [state]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list | tuple):
            waiting += value
        elif not isinstance(value, dict):
            continue
        elif value.get("chart") == seen.fingerprint and value.get("actor") == seen.actor:
            return _persisted_in(seen, checkpoint, value)
        else:
            waiting += value.values()
    return None


def _persisted_in(seen: Inspection, checkpoint: int, host: dict[str, Any]) -> Persisted:
    stored = host.get("frame")
    if not stored or not stored["revision"]:
        return Persisted(checkpoint, None, None)
    frame = FrameId(stored["tick"], stored["revision"], stored["epoch"], stored["origin"])
    is_kept = host.get("instance") == seen.instance and frame in seen.history.frames
    return Persisted(checkpoint, frame, seen.history.frames.index(frame) if is_kept else None)
