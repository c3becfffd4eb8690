"""Finds the very lines that change something, by looking at it after every line."""

import sys
from collections.abc import Callable
from time import monotonic
from types import FrameType
from typing import Any

from tickreel.native.doctor.findings import SourceLine
from tickreel.native.doctor.own_code import is_own, location_of_frame

_SECONDS = 5.0


def lines_that_change(action: Callable[[], object], look: Callable[[], object]) -> list[SourceLine]:
    """In the order in which they ran. It stops looking after a few seconds."""
    found: list[SourceLine] = []
    location: SourceLine | None = None
    seen = look()
    deadline = monotonic() + _SECONDS

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal location, seen
        if not is_own(frame.f_code.co_filename) or monotonic() > deadline:
            return None
        try:
            now = look()
        except Exception:  # between two lines, the state need not make sense
            now = seen
        if now != seen and location is not None:
            found.append(location)
        seen = now
        location = _own_location(frame.f_back if event == "return" else frame)
        return trace

    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(None)
    return found


def _own_location(frame: FrameType | None) -> SourceLine | None:
    while frame is not None and not is_own(frame.f_code.co_filename):
        frame = frame.f_back
    return None if frame is None else location_of_frame(frame)
