"""Replaces pygame's functions and methods, each named by its path, such as `time.Clock.tick`.

A path that this pygame lacks is passed over. Methods are replaced within their classes, so objects
that were made earlier are covered too.
"""

import functools
import sys
from collections import defaultdict
from collections.abc import Callable
from types import ModuleType
from typing import Any

import pygame

from tickreel.outside.on_import import when_imported
from tickreel.outside.rebinding import Function, LikeBuiltIn, rebind, set_in_class
from tickreel.outside.surroundings import current, on_any_thread

# pygame does not import these itself.
_LATER = "_freetype", "_sdl2.controller", "_sdl2.video"

REAL: dict[str, Any] = {}
# The replacements that also apply on other threads, and between ticks.
ON_ANY_THREAD: set[Function] = set()
_waiting: defaultdict[str, dict[str, Function]] = defaultdict(dict)


def replaces(*paths: str) -> Callable[[Function], Function]:
    """For an app, the function is called with it, the real function, and the call's arguments.

    For a property it is the getter, or with `=` after the path the setter. For `__init__`, it is
    that of a subclass in the class's place.
    """

    def register(function: Function) -> Function:
        for path in paths:
            module = next((each for each in _LATER if path.startswith(f"{each}.")), "")
            _waiting[module][path] = function
        return function

    return register


def find(path: str) -> Any:
    found: Any = pygame
    for name in filter(None, path.split(".")):
        # A module that pygame failed to import has a stand-in, which raises at each use.
        is_there = isinstance(found, ModuleType | type)
        found = getattr(found, name, None) if is_there else None
    return found


def apply(*, is_in_use: bool) -> None:
    """If pygame `is_in_use`, the game may hold its functions under other names."""
    while _waiting:
        module, replacements = _waiting.popitem()
        name = f"pygame.{module}".rstrip(".")
        is_held = is_in_use and name in sys.modules
        when_imported(name, functools.partial(_apply, replacements, is_held))


def _apply(replacements: dict[str, Function], is_held: bool, module: ModuleType) -> None:
    if module is not pygame:  # the import system does this only after the callback
        parent, _, leaf = module.__name__.rpartition(".")
        setattr(sys.modules[parent], leaf, module)
        setattr(pygame, module.__name__.split(".")[1], sys.modules[_top_of(module)])
    functions: dict[int, str] = {}
    for path, replacement in replacements.items():
        owner_path, _, name = path.rpartition(".")
        owner = find(owner_path)
        if name == "__init__" or find(path.removesuffix("=")) is None:
            continue
        if isinstance(owner, type):
            _replace_member(owner, path, replacement)
        else:
            functions[id(find(path))] = path

    def wrapper_for(real: Function) -> Any:
        REAL[path := functions[id(real)]] = real
        return LikeBuiltIn(_wrapper(real, replacements[path]))

    if is_held:
        rebind([find(path) for path in functions.values()], wrapper_for)
        return  # a subclass would disown the objects that the game has made
    wrappers = {key: wrapper_for(find(path)) for key, path in functions.items()}
    for path, replacement in replacements.items():
        if path.endswith(".__init__") and isinstance(kind := find(path[:-9]), type):
            wrappers[id(kind)] = _subclass(kind, replacement)
    rename(wrappers)


def _top_of(module: ModuleType) -> str:
    return ".".join(module.__name__.split(".")[:2])


def rename(replacements: dict[int, Any]) -> None:
    """Within pygame's modules, by the ids of what is replaced."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "pygame" and type(module) is ModuleType:
            held = vars(module)
            held.update({k: replacements[id(v)] for k, v in held.items() if id(v) in replacements})


def _wrapper(real: Function, replacement: Function) -> Function:
    find_app = on_any_thread if replacement in ON_ANY_THREAD else current

    @functools.wraps(real)
    def wrapper(*arguments: Any, **named: Any) -> Any:
        if (app := find_app()) is None:
            return real(*arguments, **named)
        return replacement(app, real, *arguments, **named)

    return wrapper


def _replace_member(kind: type, path: str, replacement: Function) -> None:
    name = path.rpartition(".")[2].removesuffix("=")
    REAL[path] = real = getattr(kind, name)
    member: object
    if callable(real):
        member = _wrapper(real, replacement)
    elif path.endswith("="):
        member = property(real.__get__, _wrapper(real.__set__, replacement))
    else:
        member = property(_wrapper(real.__get__, replacement), real.__set__)
    set_in_class(kind, {name: member})


def _subclass(kind: type, replacement: Function) -> type:
    members = {"__init__": _wrapper(vars(kind)["__init__"], replacement), "__slots__": ()}
    return type(kind.__name__, (kind,), {**members, "__module__": kind.__module__})
