"""Tells the program's own code from that of libraries, and finds lines in it."""

import ast
import functools
import inspect
import sys
import sysconfig
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import FrameType, ModuleType
from typing import Literal

from tickreel.native.doctor.findings import SourceLine
from tickreel.programs.source import LIBRARY_FOLDERS

Owner = Literal["program", "tickreel", "doctor", "standard", "library"]

_DOCTOR = Path(__file__).resolve().parent
_TICKREEL = _DOCTOR.parents[1]
_STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
_SETTING_UP = ("__init__", "__post_init__", "restore")

_claimed: set[Path] = {_TICKREEL / "samples", _TICKREEL / "room" / "samples"}


def claim(program: type) -> None:
    """Counts the package that holds `program` as its own code, even if that is installed."""
    file = getattr(sys.modules.get(program.__module__), "__file__", None)
    if file is None:
        return
    path = Path(file).resolve()
    for part in (path, *path.parents):
        if part.parent.name in LIBRARY_FOLDERS and part != _TICKREEL:
            _claimed.add(part)
            owner_of.cache_clear()


@functools.cache
def owner_of(filename: str) -> Owner:
    if filename.startswith("<"):
        # Code that dataclasses and the like generate is "<string>"; the rest was typed in.
        is_typed = filename.startswith(("<stdin", "<ipython-input", "<python-input", "<console"))
        return "program" if is_typed else "standard"
    path = Path(filename).resolve()
    if any(map(path.is_relative_to, _claimed)):
        return "program"
    if path.is_relative_to(_TICKREEL):
        # Like the doctor's probes, the guard's wrappers stand between a call and its caller.
        is_between = path.is_relative_to(_DOCTOR) or path.is_relative_to(_TICKREEL / "outside")
        return "doctor" if is_between else "tickreel"
    if LIBRARY_FOLDERS.intersection(path.parts):
        return "library"
    return "standard" if path.is_relative_to(_STANDARD) else "program"


def is_own(filename: str) -> bool:
    return owner_of(filename) == "program"


def own_modules() -> Iterator[ModuleType]:
    for module in list(sys.modules.values()):
        if issubclass(type(module), ModuleType):
            # Not getattr, which would wake a module that loads lazily.
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str) and is_own(file):
                yield module


def parse(filename: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(Path(filename).read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None


def location_of_frame(frame: FrameType) -> SourceLine:
    return SourceLine(frame.f_code.co_filename, frame.f_lineno)


def location_of_method(program: type, name: str) -> SourceLine | None:
    code = getattr(inspect.unwrap(getattr(program, name)), "__code__", None)
    return None if code is None else SourceLine(code.co_filename, code.co_firstlineno)


def location_of_error(error: BaseException) -> SourceLine | None:
    locations = [
        SourceLine(frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_own(frame.f_code.co_filename)
    ]
    return locations[-1] if locations else None


def line_that_sets(name: str, holder: type | ModuleType) -> SourceLine | None:
    """Where an attribute or global is assigned, preferring a line that runs during a tick."""
    homes = [holder] if isinstance(holder, ModuleType) else holder.__mro__
    ranked: list[tuple[int, SourceLine]] = []
    for home in homes:
        module = home if isinstance(home, ModuleType) else sys.modules.get(home.__module__)
        file = getattr(module, "__file__", None)
        if file is None or not is_own(file) or (tree := parse(file)) is None:
            continue
        for line, scopes in _assignments(tree, name, is_global=home is module):
            is_elsewhere = home is not module and home.__name__ not in _names(scopes)
            is_in_tick = any(map(_runs_in_tick, scopes))
            ranked.append((2 * is_elsewhere + (not is_in_tick), SourceLine(file, line)))
    return min(ranked)[1] if ranked else None


_Scope = ast.ClassDef | ast.FunctionDef


def _names(scopes: tuple[_Scope, ...]) -> list[str]:
    return [scope.name for scope in scopes]


def _runs_in_tick(scope: _Scope) -> bool:
    return isinstance(scope, ast.FunctionDef) and scope.name not in _SETTING_UP


def _assignments(
    parent: ast.AST, name: str, *, is_global: bool, scopes: tuple[_Scope, ...] = ()
) -> Iterator[tuple[int, tuple[_Scope, ...]]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            if node.attr == name and not is_global:
                yield node.lineno, scopes
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            if node.id == name and _binds(name, scopes, is_global=is_global):
                yield node.lineno, scopes
        else:
            inner = (*scopes, node) if isinstance(node, _Scope) else scopes
            yield from _assignments(node, name, is_global=is_global, scopes=inner)


def _binds(name: str, scopes: tuple[_Scope, ...], *, is_global: bool) -> bool:
    """Whether assigning to the bare name here sets the global, or else the class's attribute."""
    if not scopes:
        return is_global
    if not is_global:
        return isinstance(scopes[-1], ast.ClassDef)
    return any(isinstance(node, ast.Global) and name in node.names for node in ast.walk(scopes[-1]))
