"""What the methods of a user's class take, which tells how they are to be called."""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal


def has_snapshot(definition: type) -> bool:
    """One that needs an argument, such as a file's name, is for something else."""
    snapshot = getattr(definition, "snapshot", None)
    return callable(snapshot) and not any(
        map(_is_required, _own_parameters(definition, "snapshot"))
    )


def what_step_takes(definition: type) -> Literal["tick", "dt", "nothing"]:
    first = next(iter(_own_parameters(definition, "step")), None)
    if first is None or first.kind in (first.KEYWORD_ONLY, first.VAR_KEYWORD):
        return "nothing"
    if has_snapshot(definition) or first.name == "tick":
        return "tick"
    if not _is_required(first):
        return "nothing"
    return "dt" if first.name == "dt" else "tick"


def _own_parameters(definition: type, method: str) -> list[inspect.Parameter]:
    """Those after `self`."""
    function = getattr(definition, method)
    found = list(parameters(function).values())
    is_bound = inspect.ismethod(function) or isinstance(
        inspect.getattr_static(definition, method), staticmethod
    )
    has_self = found and found[0].kind != inspect.Parameter.VAR_POSITIONAL
    return found[1:] if has_self and not is_bound else found


def _is_required(parameter: inspect.Parameter) -> bool:
    is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    return parameter.default is parameter.empty and not is_variadic


def init_parameters(definition: Any) -> Mapping[str, inspect.Parameter]:
    if definition.__init__ is object.__init__ and definition.__new__ is object.__new__:
        return {}  # parsing the signature of `object` would be half of a short reel's time
    return parameters(definition)


def parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):  # it is built in
        return {}


def takes_one_argument(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError):
        return False
    return True


def is_setting(parameter: inspect.Parameter) -> bool:
    """Whether it has a default other than None, as in `random=False`."""
    return parameter.default is not parameter.empty and parameter.default is not None


def takes_seed(parameter: inspect.Parameter) -> bool:
    """Not if it is optional and annotated as a generator alone, which the class then makes."""
    words = set(re.findall(r"\w+", str(parameter.annotation)))
    is_generator = words & {"Generator", "RandomState", "Random"} and "int" not in words
    return not is_generator or parameter.default is parameter.empty
