"""The bundled programs and samples. Listing them imports none."""

from importlib import import_module
from types import ModuleType

PROGRAMS = {
    "courier": "tickreel.samples.courier.program:Courier",
    "garden": "tickreel.samples.garden.operator:Garden",
    "room": "tickreel.room.program:Room",
}

SAMPLES = ("garden", "lantern", "sentinel", "courier")


def driver_of(sample: str) -> ModuleType:
    """It has `record(path, *, ticks, bots, seed)`, and only runs natively."""
    return import_module(f"tickreel.samples.{sample}.driver")
