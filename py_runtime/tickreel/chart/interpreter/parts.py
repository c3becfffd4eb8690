"""The parts that connect a host to its world, besides its operators."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tickreel.chart.interpreter.operators import Operator
from tickreel.chart.model.bindings import Bindings
from tickreel.chart.model.spec import INPUT
from tickreel.chart.state.events import Packet


@dataclass(frozen=True)
class Source:
    """A polled input: `sample(context)` gives this tick's contribution to an intent, or None."""

    sample: Callable[[Mapping[str, Any]], object]
    intent: str = INPUT


@dataclass(frozen=True)
class Adapter:
    """An event's reader: `adapt(packet)` gives a contribution to an intent, or None."""

    event: str
    adapt: Callable[[Packet], object]
    intent: str = INPUT


@dataclass(frozen=True)
class ActorBinding:
    """The world's reader: after the operators, `capture(context)` gives the slots it `writes`."""

    capture: Callable[[Mapping[str, Any]], Mapping[str, object]]
    writes: Sequence[str]


class HostParts(NamedTuple):
    """What a host was given, unchecked."""

    bindings: Bindings
    sources: Sequence[Source]
    adapters: Sequence[Adapter]
    operators: Sequence[Operator]
    actor: ActorBinding | None
    restore: Callable[[Any], object] | None
    history: int
    trace: int
    outbox: int
