"""Paths into a value, as people read them: `ghosts[2].pos`."""

from collections.abc import Iterable

from tickreel.sim.values.text import show

MOST_STEPS_SHOWN = 8


def format_path(steps: Iterable[object], root: str = "") -> str:
    path = root
    for step in steps:
        if isinstance(step, str) and step.isidentifier():
            path += f".{step}" if path else step
        else:
            path += f"[{show(step)}]"
    return path


def refusal_of(value: object, root: str, *, in_key: bool) -> str:
    """The words after the path of a value that a reel cannot hold."""
    name = type(value).__name__
    named = f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"
    if in_key:
        return f"has a key or member that is or holds {named}; use a tuple, string or number"
    if root == "state":
        return f"is {named}; leave it out of snapshot(), or return its contents as a tuple or dict"
    return f"is {named}; use a tuple or dict instead"
