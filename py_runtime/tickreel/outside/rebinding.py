"""Replaces a function under every name that it has, such as after `from os import system`."""

import contextlib
import gc
import sys
from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any

Function = Callable[..., Any]


class LikeBuiltIn(staticmethod):  # type: ignore[type-arg]
    """A built-in function's replacement. It becomes no method, and is pickled by its name."""

    def __reduce__(self) -> str:
        return self.__name__


def rebind(originals: list[Function], replacement_for: Callable[[Function], Function]) -> bool:
    """Covers globals, attributes, closures and default arguments. Says whether that was all.

    A running function's local variables are neither replaced nor noticed.
    """
    holders = [holder for holder in gc.get_referrers(*originals) if holder is not originals]
    if gc.get_freeze_count():  # the collector does not look into what was frozen
        modules = [each for each in list(sys.modules.values()) if type(each) is ModuleType]
        holders += map(vars, modules)
    # Made only now, so that they are not among the holders.
    replacements = {id(original): replacement_for(original) for original in originals}

    tuples = {id(holder) for holder in holders if type(holder) is tuple}
    owned = tuple(filter(_may_have_owner, holders))
    for owner in gc.get_referrers(*owned) if owned else ():  # it would walk all objects for none
        if issubclass(type(owner), type):
            _rebind_class(owner, replacements)
        elif type(owner) is FunctionType and id(defaults := owner.__defaults__) in tuples:
            tuples.remove(id(defaults))
            owner.__defaults__ = tuple(replacements.get(id(each), each) for each in defaults or ())
    done = [_rebind_holder(each, replacements) for each in holders if type(each) is not tuple]
    return all(done) and not tuples


def set_in_class(kind: type, members: dict[str, Any]) -> None:
    """Like `setattr`, which a built-in class refuses."""
    import ctypes

    [attributes] = gc.get_referents(vars(kind))
    attributes.update(members)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))


def _may_have_owner(holder: object) -> bool:
    """Whether it may be a function's defaults or a class's attributes."""
    return type(holder) is tuple or (type(holder) is dict and "__module__" in holder)


def _rebind_class(owner: type, replacements: dict[int, Function]) -> None:
    for name, value in list(vars(owner).items()):
        if id(value) in replacements:
            # A built-in function does not become a method, so neither may its replacement.
            type.__setattr__(owner, name, staticmethod(replacements[id(value)]))


def _rebind_holder(holder: Any, replacements: dict[int, Function]) -> bool:
    if type(holder) is CellType:
        holder.cell_contents = replacements.get(id(holder.cell_contents), holder.cell_contents)
        return True
    if type(holder) is not dict:
        with contextlib.suppress(AttributeError):
            _rebind_holder(object.__getattribute__(holder, "__dict__"), replacements)
        return not any(id(each) in replacements for each in gc.get_referents(holder))
    for name, value in holder.copy().items():
        if id(value) in replacements:
            holder[name] = replacements[id(value)]
    return True
