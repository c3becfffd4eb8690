"""What a host has committed, as identities and numbers. It holds no context and no memory."""

from typing import Literal, NamedTuple

from tickreel.chart.faults import Fault
from tickreel.chart.interpreter.instance import ActorState
from tickreel.chart.runner.lifecycle import HostLifecycle, Lifecycle
from tickreel.chart.state.frame import Frame, LayerFrame
from tickreel.chart.state.history import HistoryEntry
from tickreel.drawing.chart_panel import FrameId


class LayerState(NamedTuple):
    """Where one layer stands. `winner` is the transition that won on the last tick."""

    name: str
    path: tuple[str, ...]
    activation: int
    seconds: float
    progress: float
    winner: str | None


class HistoryState(NamedTuple):
    """A host's history, the current frame first. `cursor` is the depth shown in a preview."""

    mode: Literal["disabled", "ready", "previewing"]
    capacity: int
    frames: tuple[FrameId, ...]
    cursor: int | None


class Inspection(NamedTuple):
    """What `Host.inspect` reports. `frame` is None until the first commit."""

    actor: str
    chart: str
    fingerprint: str
    instance: int
    lifecycle: Lifecycle
    fault: Fault | None
    needs_correction: bool
    diagnostics: tuple[str, ...]
    history: HistoryState
    frame: FrameId | None = None
    time: float = 0.0
    layers: tuple[LayerState, ...] = ()
    claims: tuple[tuple[str, str], ...] = ()
    operation_sequence: int = 0
    event_sequence: int = 0
    dropped: int = 0


def history_of(instance: ActorState | None) -> HistoryState:
    if instance is None or (ring := instance.ring) is None:
        return HistoryState("disabled", 0, (), None)
    frames = tuple(map(_id_of, ring.entries))
    mode: Literal["ready", "previewing"] = "ready" if ring.cursor is None else "previewing"
    return HistoryState(mode, ring.capacity, frames, ring.cursor)


def inspection_of(life: HostLifecycle) -> Inspection:
    latch, instance = life.latch, life.instance
    inspection = Inspection(
        life.id,
        life.chart.name,
        life.chart.fingerprint,
        life.number,
        life.lifecycle,
        latch.fault,
        latch.needs_correction,
        tuple(latch.diagnostics),
        history_of(instance),
    )
    if instance is None:
        return inspection
    frame = instance.frame
    layers = zip(instance.chart.layers, frame.layers, strict=True)
    return inspection._replace(
        frame=_id_of(frame) if frame.revision else None,
        time=frame.time,
        layers=tuple(_layer_state(layer.name, each) for layer, each in layers),
        claims=tuple((slot, holder.operator) for slot, holder in frame.claims.items()),
        operation_sequence=frame.operation_sequence,
        event_sequence=frame.event_sequence,
        dropped=instance.dropped,
    )


def _id_of(frame: Frame | HistoryEntry) -> FrameId:
    return FrameId(frame.tick, frame.revision, frame.epoch, frame.origin)


def _layer_state(name: str, layer: LayerFrame) -> LayerState:
    path = tuple(node.name for node in layer.leaf.path)
    winner = None if layer.winner is None else layer.winner.name
    return LayerState(name, path, layer.activation, layer.seconds, layer.progress, winner)
