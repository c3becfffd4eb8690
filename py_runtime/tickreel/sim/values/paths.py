"""Paths into a value, as people read them: `ghosts[2].pos`."""

from collections.abc import Iterable

from tickreel.sim.values.text import show


def format_path(steps: Iterable[object], root: str = "") -> str:
    path = root
    for step in steps:
        if isinstance(step, str) and step.isidentifier():
            path += f".{step}" if path else step
        else:
            path += f"[{show(step)}]"
    return path
