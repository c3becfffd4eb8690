"""The studio's Statechart panel: what a chart's host tells it, and the page draws."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from msgspec import Struct


class FrameId(Struct, frozen=True):
    """The identity of one committed frame.

    `tick` is the actor's own. `origin` is the revision that a rewind copied.
    """

    tick: int
    revision: int
    epoch: int
    origin: int | None


class StateNode(Struct):
    """One state in the diagram."""

    name: str
    parent: str | None
    initial: bool


class TransitionEdge(Struct):
    """One arrow in the diagram. `terms` are its conditions and windows, in words."""

    source: str
    target: str
    name: str
    priority: int
    terms: list[str]


class LayerView(Struct):
    """One layer's diagram and active path.

    `via` indexes the transition that led to this path; `won`, if it did on the last tick.
    """

    name: str
    states: list[StateNode]
    transitions: list[TransitionEdge]
    path: list[str]
    via: int | None
    won: bool
    seconds: float
    progress: float


class TraceRow(Struct):
    """One line of a host's trace."""

    tick: int
    kind: str
    text: str
    state: str | None
    transition: str | None


class Persisted(Struct):
    """The last state that the reel stores. `depth` is where the ring still has its frame."""

    checkpoint: int
    frame: FrameId | None
    depth: int | None


class StatechartPanel(Struct, tag_field="kind", tag="statechart"):
    """All that the Statechart panel shows of one host.

    `ring` goes back from the current frame, and `cursor` is the depth of a preview.
    """

    title: str
    actor: str
    fingerprint: str
    lifecycle: str
    fault: str | None
    needs_correction: bool
    frame: FrameId | None
    time: float
    time_scale: float
    layers: list[LayerView]
    ring: list[FrameId]
    ring_count: int
    ring_capacity: int
    cursor: int | None
    trace: list[TraceRow]
    bindings: list[tuple[str, str]]
    capacities: list[tuple[str, int]]
    diagnostics: list[str]
    persisted: Persisted | None = None


@dataclass(frozen=True)
class Statechart:
    """The panel that a chart's host returns from `inspect`.

    `find_persisted(tick, state)` looks for the host in the state of a checkpoint.
    """

    view: StatechartPanel
    find_persisted: Callable[[int, Any], Persisted | None]
