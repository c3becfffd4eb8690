"""A host as plain data: whole for a checkpoint, or its durable part for a saved game."""

from collections.abc import Mapping
from typing import Any

from tickreel.chart.compiled import Compiled
from tickreel.chart.faults import Fault, Latch
from tickreel.chart.frame import frame_as_data, frame_from_data
from tickreel.chart.instance import Instance
from tickreel.chart.lifecycle import Life
from tickreel.chart.rewinding import with_claims_shown
from tickreel.errors import UsageError

_MALFORMED = (LookupError, TypeError, AttributeError)


def snapshot(life: Life) -> dict[str, Any]:
    latch = life.latch
    return {
        "chart": life.chart.fingerprint,
        "actor": life.id,
        "instance": life.number,
        "lifecycle": life.lifecycle,
        "time_scale": life.time_scale,
        "fault": None if latch.fault is None else list(latch.fault),
        "needs_correction": latch.needs_correction,
        "diagnostics": list(latch.diagnostics),
        **(life.instance.snapshot() if life.instance else {}),
    }


def restore(life: Life, state: Mapping[str, Any]) -> None:
    _require_same_chart(life.chart, state)
    instance = life.new_instance() if "frame" in state else None
    if instance is not None:
        instance.restore(state)
    latch = instance.latch if instance else Latch()
    latch.fault = None if state["fault"] is None else Fault(*state["fault"])
    latch.needs_correction = state["needs_correction"]
    latch.diagnostics.extend(state["diagnostics"])
    life.latch, life.number, life.time_scale = latch, state["instance"], state["time_scale"]
    life.adopt(instance, state["lifecycle"])


def save(instance: Instance) -> dict[str, Any]:
    """Claims end with their instance, so none is saved."""
    frame = with_claims_shown(instance, instance.frame._replace(claims={}))
    data = frame_as_data(instance.chart, frame, "save")
    return {"format": 1, "chart": instance.chart.fingerprint, "frame": data}


def load(instance: Instance, saved: Mapping[str, Any]) -> None:
    _require_same_chart(instance.chart, saved)
    try:
        instance.frame = frame_from_data(instance.chart, saved["frame"])
    except _MALFORMED:
        raise UsageError("This is not what host.save() gave; a part of it is missing.") from None


def _require_same_chart(chart: Compiled, stored: object) -> None:
    if not isinstance(stored, Mapping) or "chart" not in stored:
        raise UsageError("This is not what a host has stored.")
    if stored["chart"] != chart.fingerprint:
        raise UsageError(
            f"This was stored with the chart {stored['chart']}, and {chart.name!r} is now "
            f"{chart.fingerprint}; keep the older declaration to open it."
        )
