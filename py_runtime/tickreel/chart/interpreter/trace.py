"""A bounded record of what happened, by name and number only."""

from collections import deque
from typing import Any, NamedTuple

from tickreel.chart.interpreter.operators import Operations
from tickreel.chart.interpreter.staging import Staging
from tickreel.chart.state.frame import Frame


class TraceEntry(NamedTuple):
    """One event of a trace. By `kind`, `name` is a layer, section, operator, event or stage.

    `number` is a revision or a sequence number. The inputs of the first tick have none.
    """

    tick: int
    kind: str
    name: str | None = None
    state: str | None = None
    transition: str | None = None
    number: int | None = None


class Trace:
    """A host's latest trace entries, as lists, which a snapshot encodes faster than tuples."""

    def __init__(self, capacity: int) -> None:
        self.rows: deque[list[Any]] = deque(maxlen=capacity)

    def add(
        self,
        tick: int,
        kind: str,
        name: str | None = None,
        state: str | None = None,
        transition: str | None = None,
        number: int | None = None,
    ) -> None:
        self.rows.append([tick, kind, name, state, transition, number])

    def add_staged(self, staging: Staging, operations: Operations | None) -> None:
        tick, layers = staging.before.tick + 1, staging.chart.layers
        self.add(tick, "inputs", number=staging.before.revision or None)
        for kind, edges in (("candidate", staging.candidates), ("winner", staging.winners)):
            for edge in edges:
                self.add(tick, kind, layers[edge.source.rank[0]].name, edge.source.name, edge.name)
        if operations is not None:
            for name, operation in sorted(operations.sections.items()):
                self.add(tick, "section", name, operation.state)
            for outcome, operator in operations.outcomes:
                self.add(tick, outcome, operator)

    def add_commit(self, staging: Staging, frame: Frame) -> None:
        self.add(frame.tick, "commit", number=frame.revision)
        for layer, each in zip(staging.chart.layers, frame.layers, strict=True):
            self.add(frame.tick, "path", layer.name, each.leaf.name)
        if frame.event_sequence > staging.before.event_sequence:
            self.add(frame.tick, "sequence", number=frame.event_sequence)
