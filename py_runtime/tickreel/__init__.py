"""Record a Python game or simulation into a reel, then verify it and ask for any state."""

from tickreel import math, panels
from tickreel.errors import (
    BadValue,
    Damaged,
    Diverged,
    RestoreWarning,
    TickreelError,
    Unsupported,
    UsageError,
    WriteFailed,
)
from tickreel.live.run import Run, record
from tickreel.replay.report import Report
from tickreel.replay.seeking import Replay
from tickreel.replay.seeking import open as open
from tickreel.replay.verification import verify
from tickreel.sim.jobs import Job, Result
from tickreel.sim.scene import Scene, Sprite
from tickreel.sim.simulation import REMOVED, Simulation
from tickreel.sim.tick import Tick
from tickreel.version import __version__

__all__ = [
    "REMOVED",
    "BadValue",
    "Damaged",
    "Diverged",
    "Job",
    "Replay",
    "Report",
    "RestoreWarning",
    "Result",
    "Run",
    "Scene",
    "Simulation",
    "Sprite",
    "Tick",
    "TickreelError",
    "Unsupported",
    "UsageError",
    "WriteFailed",
    "__version__",
    "math",
    "open",
    "panels",
    "record",
    "verify",
]
