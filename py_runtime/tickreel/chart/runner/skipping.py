"""Moves a host over ticks that would change nothing but its clock and its context.

Only the caller can know that of a chart's code. It holds if the last tick had no input and changed
no slot that a state reads, and if no state or condition goes by the clock or keeps memory.
"""

import math
from collections.abc import Mapping

from tickreel.chart.interpreter.staging import later
from tickreel.chart.model.compiled import ALWAYS
from tickreel.chart.model.sealed import seal
from tickreel.chart.runner.host import Host
from tickreel.chart.state.frame import Frame, LayerFrame


def steady_seconds(host: Host) -> float:
    """How long until a window opens. It is 0 if a state has yet to enter, or waits for progress."""
    seconds = math.inf
    for layer in host._started().frame.layers:
        if len(layer.memory) < len(layer.leaf.path):
            return 0.0
        for edge in layer.leaf.edges.values():
            if edge.progress is not ALWAYS:
                return 0.0
            if edge.seconds[0] > layer.seconds:
                seconds = min(seconds, edge.seconds[0] - layer.seconds)
    return seconds


def skip_ticks(host: Host, ticks: int, dt: float, slots: Mapping[str, object]) -> None:
    """It runs no code, and adds nothing to the history or the trace."""
    instance = host._started()
    before, seconds = instance.frame, ticks * (dt * host.time_scale)
    context = {**before.context}
    for name, value in slots.items():
        context[name] = seal(value, name)
    layers: tuple[LayerFrame, ...] = ()
    for each in before.layers:
        active = later(each.seconds, seconds)
        layers += (
            LayerFrame(each.leaf, each.activation, active, each.progress, each.via, each.memory),
        )
    instance.frame = Frame(
        before.tick + ticks,
        later(before.time, seconds),
        before.revision + ticks,
        before.epoch,
        None,
        layers,
        context,
        before.claims,
        before.operation_sequence,
        before.event_sequence,
    )
