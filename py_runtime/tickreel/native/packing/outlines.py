"""Notes the names in imported modules, so that their stand-ins have the same ones."""

import math
import pkgutil
import sys
from collections.abc import Collection, Iterable
from types import ModuleType
from typing import Any

from tickreel.outside.missing_modules import ModuleOutline

_LARGEST_INT = 2**53  # the page passes them on as JavaScript's numbers


def outlines_of(names: Iterable[str], failed: Collection[str]) -> dict[str, ModuleOutline]:
    """Of these modules, the packages above them, and the public modules directly within them."""
    wanted = {name.rsplit(".", up)[0] for name in names for up in range(name.count(".") + 1)}
    children: dict[str, set[str]] = {name: set() for name in wanted}
    loaded = {name: each for name, each in [*sys.modules.items()] if type(each) is ModuleType}
    for name in loaded:
        parent, _, leaf = name.rpartition(".")
        children.setdefault(parent, set()).add(leaf)
    wanted |= {f"{name}.{leaf}" for name in wanted for leaf in children[name] if leaf[0] != "_"}
    return {
        name: _outline(name, vars(loaded[name]), children.get(name, set()), failed)
        for name in sorted(wanted & loaded.keys())
    }


def _outline(
    module: str, members: dict[str, Any], loaded: set[str], failed: Collection[str]
) -> ModuleOutline:
    on_disk = {each.name for each in pkgutil.iter_modules(list(members.get("__path__") or ()))}
    submodules = loaded | {name for name in on_disk if f"{module}.{name}" not in failed}
    outline = ModuleOutline(submodules=sorted(submodules), lazy="__getattr__" in members)
    if isinstance(exported := members.get("__all__"), list | tuple):
        outline.exported = list(map(str, exported))
    for name, value in sorted(members.items()):
        if name.startswith("__") and name != "__version__":
            continue
        if _is_constant(name, value):
            outline.constants[name] = value
        elif _is_own_class(module, name, value):
            outline.classes.append(name)
        elif value is not sys.modules.get(f"{module}.{name}"):
            outline.values.append(name)
    return outline


def _is_constant(name: str, value: Any) -> bool:
    """No text but the version, since it might tell of this machine. JSON blurs whole floats."""
    kind = type(value)
    if kind is str or value is None:
        return value is None or name == "__version__"
    if kind is float:
        return name[0].isupper() and math.isfinite(value) and not value.is_integer()
    return name[0].isupper() and kind in (bool, int) and abs(value) < _LARGEST_INT


def _is_own_class(module: str, name: str, value: Any) -> bool:
    """An alias such as `Number = float` or an abstract class has instances from elsewhere."""
    return (
        issubclass(type(value), type)
        and not any("__instancecheck__" in vars(each) for each in type(value).__mro__[:-2])
        and value.__qualname__ == name
        and str(value.__module__).partition(".")[0] == module.partition(".")[0]
    )
