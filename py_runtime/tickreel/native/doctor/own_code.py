"""Tells the program's own code from that of libraries, and finds lines in it."""

import ast
import functools
import inspect
import os
import random
import sys
import sysconfig
import traceback
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType, ModuleType
from typing import Literal, TypeVar

from tickreel.native.doctor.findings import SourceLine
from tickreel.outside.random import MODULE_GENERATOR
from tickreel.programs.reads import is_wrapper
from tickreel.programs.source import LIBRARY_FOLDERS

Owner = Literal["program", "tickreel", "doctor", "standard", "library"]

_DOCTOR = Path(__file__).resolve().parent
_TICKREEL = _DOCTOR.parents[1]
_OUTSIDE = _TICKREEL / "outside"
_STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
_SETTING_UP = ("__init__", "__post_init__", "restore")
# What these do with clocks and files does not come back to the program.
_ONE_WAY = ("logging", "warnings", "traceback", "linecache", "importlib", "_frozen_importlib")

_CLIENTS = {"http", "urllib", "urllib3", "requests", "httpx", "httpx2", "openai", "anthropic"}

_Result = TypeVar("_Result")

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
    path = Path(os.path.realpath(filename))
    if any(_is_within(path, each) for each in _claimed):
        return "program"
    if _is_within(path, _TICKREEL):
        # Like the doctor's probes, the guard's wrappers stand between a call and its caller.
        is_between = _is_within(path, _DOCTOR) or _is_within(path, _OUTSIDE)
        return "doctor" if is_between else "tickreel"
    if LIBRARY_FOLDERS.intersection(path.parts):
        return "library"
    return "standard" if _is_within(path, _STANDARD) else "program"


def _is_within(path: Path, folder: Path) -> bool:
    """As `is_relative_to`, which is too slow for every file that a process has loaded."""
    return path.parts[: len(folder.parts)] == folder.parts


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


def own_frame(frame: FrameType | None) -> FrameType | None:
    """The innermost frame of the program's own code, from `frame` outwards."""
    while frame is not None and not is_own(frame.f_code.co_filename):
        frame = frame.f_back
    return frame


def watched_call(action: Callable[[], _Result]) -> _Result:
    """`blame` looks no further out than this call."""
    return action()


def blame(start: FrameType, *, is_importing: bool) -> tuple[SourceLine, str] | None:
    """The innermost of the program's lines, and the library function that it called, if any.

    During the import it is a line outside any function, since that is where the value is kept.
    """
    blamed, callee = None, ""
    frame: FrameType | None = start
    while frame is not None and frame.f_code is not watched_call.__code__:
        code = frame.f_code
        owner = "doctor" if is_wrapper(frame) else owner_of(code.co_filename)
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if code.co_name == "<module>" and not is_importing:
            return None  # an import within a tick happens once, whatever it does
        if blamed is None and (owner == "tickreel" or package in _ONE_WAY):
            return None
        if owner == "program":
            if blamed is None and not (is_importing and code.co_flags & inspect.CO_OPTIMIZED):
                blamed = location_of_frame(frame), callee
        elif owner != "doctor" and not code.co_filename.startswith("<string"):
            callee = _name_of_frame(frame)
        frame = frame.f_back
    return blamed


def is_within_client(frame: FrameType | None) -> bool:
    """Whether an HTTP client is at work. Its clocks, ids and streams shape no recorded answer."""
    while frame is not None and not is_own(frame.f_code.co_filename):
        if str(frame.f_globals.get("__name__")).partition(".")[0] in _CLIENTS:
            return True
        frame = frame.f_back
    return False


def _name_of_frame(frame: FrameType) -> str:
    name = frame.f_code.co_qualname.removesuffix(".__init__")
    if frame.f_globals is vars(random) and frame.f_locals.get("self") is MODULE_GENERATOR:
        name = frame.f_code.co_name
    return f"{frame.f_globals.get('__name__')}.{name}()"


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
            is_elsewhere = home is not module and all(each.name != home.__name__ for each in scopes)
            is_in_tick = any(map(_runs_in_tick, scopes))
            ranked.append((2 * is_elsewhere + (not is_in_tick), SourceLine(file, line)))
    return min(ranked)[1] if ranked else None


_Scope = ast.ClassDef | ast.FunctionDef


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
