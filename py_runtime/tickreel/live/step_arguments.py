"""Checks what a caller gives to `Run.step`."""

from collections.abc import Iterable, Mapping
from typing import Any

from tickreel.errors import UsageError
from tickreel.reel.records import MAX_DT
from tickreel.sim.values.text import show


def as_list(inputs: Iterable[Any]) -> list[Any]:
    if inputs is None:
        raise UsageError("step() takes a list of inputs; for a tick without any, write run.step().")
    # Iterating these would quietly turn one input into its letters, keys or fields.
    is_one_input = isinstance(inputs, str | bytes | bytearray | Mapping) or hasattr(
        inputs, "_fields"
    )
    if is_one_input or not isinstance(inputs, Iterable):
        example = f"run.step([{show(inputs, 40)}])"
        raise UsageError(f"step() takes a list of inputs; for a single one, write {example}.")
    return list(inputs)


def checked_dt(dt: Any) -> float:
    if not hasattr(dt, "__float__") or not 0 <= dt <= MAX_DT:
        raise UsageError(f"dt must be a number of seconds, 0 or more, not {dt!r}.")
    return float(dt)
