"""The bundled programs and samples. Listing them imports none."""

from importlib import import_module
from types import ModuleType

PROGRAMS = {
    "courier": "tickreel.samples.courier.program:Courier",
    "garden": "tickreel.room.samples.garden.operator:Garden",
    "room": "tickreel.room.program:Room",
}

ROOM_SAMPLES = ("garden", "lantern", "sentinel", "passage")
SAMPLES = (*ROOM_SAMPLES, "courier")


def driver_of(sample: str) -> ModuleType:
    """It has `record(path, *, ticks, bots, seed)`, and a room's has `setup()` too."""
    package = "tickreel.room.samples" if sample in ROOM_SAMPLES else "tickreel.samples"
    return import_module(f"{package}.{sample}.driver")
