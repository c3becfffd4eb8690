"""A state's attributes, as they are kept between its callbacks."""

from collections.abc import Iterable
from typing import Any

from tickreel.chart.faults import FaultLatch
from tickreel.chart.model.sealed import SCALARS
from tickreel.errors import BadValue
from tickreel.sim.values import decode
from tickreel.sim.values.plain import encode_plain
from tickreel.sim.values.text import quote

Attributes = dict[str, Any]
# Scalars cannot change in place, so a copy of their dict is as safe as their encoding, and quicker.
Memory = Attributes | bytes
# A callback's `self` that other code may still hold, the memory that it left, and its state's name.
RetainedState = tuple[object, Memory, str]

NO_MEMORY: Memory = {}


def remember(attributes: Attributes) -> Memory:
    """Raises BadValue for what a reel cannot hold."""
    for name in attributes:
        value = attributes[name]
        # A NaN has to come back as the one NaN that a reel stores.
        if type(value) not in SCALARS or value != value or type(name) is not str:
            return encode_plain(attributes, "self")
    return attributes.copy()


def recall(memory: Memory) -> Attributes:
    """A copy that shares nothing mutable with the memory."""
    return decode(memory) if isinstance(memory, bytes) else memory.copy()


def check_memory(retained: Iterable[RetainedState], latch: FaultLatch) -> None:
    """Faults if one has changed since its callback. The very same scalars need no encoding."""
    for holder, memory, state in retained:
        attributes = holder.__dict__
        if not attributes and not memory:
            continue
        if type(memory) is dict and len(attributes) == len(memory):
            for name in memory:
                if name not in attributes or attributes[name] is not memory[name]:
                    break
            else:
                continue
        if not _is_stored_alike(attributes, memory):
            problem = "had its memory changed after its callback had returned"
            latch.fail("memory", f"The state {quote(state)}", problem)


def _is_stored_alike(attributes: Attributes, memory: Memory) -> bool:
    try:
        stored = memory if isinstance(memory, bytes) else encode_plain(memory)
        return encode_plain(attributes) == stored
    except BadValue:
        return False
