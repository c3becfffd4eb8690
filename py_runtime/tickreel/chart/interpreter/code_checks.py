"""Mistakes that can be seen in a bound class or function without running it."""

import inspect
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from tickreel.sim.values.text import counted

_DEFERRED = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)
# Every seek wires its charts anew, and reading signatures would be most of that time.
_passed_calls: WeakKeyDictionary[Any, int] = WeakKeyDictionary()


def why_not_callable(code: Any, count: int) -> str | None:
    """None if a call with so many arguments would run it."""
    is_plain = type(code) in (FunctionType, type)
    if is_plain and _passed_calls.get(code) == count:
        return None
    if not callable(code):
        return f"is a {type(code).__name__}, which cannot be called"
    if any(is_such(code) for is_such in _DEFERRED):
        return "is async or yields, so it would never run"
    if not _takes(code, count):
        return f"must take {counted(count, 'argument')}"
    if is_plain:
        _passed_calls[code] = count
    return None


@lru_cache(maxsize=256)
def mistakes_of(kind: type) -> tuple[str, ...]:
    """What would run without an error, and not as it was meant."""
    mistakes = []
    for name, value in inspect.getmembers_static(kind):
        label, phase = f"{kind.__name__}.{name}", name.removeprefix("on_")
        if name in ("on_enter", "on_exit") and not hasattr(kind, phase):
            mistakes.append(f"{label} would never be called; name it {phase}.")
        is_constant = name.isupper() or name.endswith("_")
        if isinstance(value, list | dict | set | deque) and not is_constant:
            remedy = "set it in __init__, or name a constant in capitals"
            problem = "is shared by all actors, and no tick could take it back"
            mistakes.append(f"{label} {problem}; {remedy}.")
    return tuple(mistakes)


def _takes(code: Callable[..., object], count: int) -> bool:
    try:
        inspect.signature(code).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # a built-in that does not say
        pass
    return True
