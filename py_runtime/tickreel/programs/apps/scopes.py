"""Finds where a paused app keeps its variables: in its modules, its classes and its frames."""

import ast
import enum
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, Literal, NamedTuple

from tickreel.programs.apps.replaying import ReplayedApp
from tickreel.programs.source import parse_leniently

# Pygame Zero puts the names of this module into the game's, without an import.
_IMPLIED = "pgzero.builtins"
_OF_LIBRARIES = frozenset(["_abc_impl", "_is_protocol", "_fields", "_field_defaults"])
_MISSING = object()


class Scope(NamedTuple):
    """A module, a class or a call. `imported` are the names that belong to another module."""

    kind: Literal["module", "class", "locals"]
    names: Mapping[str, Any]
    imported: frozenset[str] = frozenset()

    def variables(self) -> dict[str, Any]:
        """Without definitions. A name that chooses a function, as in `scene = menu`, is kept."""
        imported = self.imported
        return {
            name: value
            for name, value in list(self.names.items())
            if name not in imported and _is_variable(name, value)
        }


class Scopes:
    """The scopes of one run. Nothing here calls the app's code."""

    def __init__(self, app: ReplayedApp) -> None:
        self._app = app
        self._loaded: object = None
        self._modules: dict[str, dict[str, Any]] = {}
        self._own_files: dict[str, bool] = {}
        self._imported: dict[str, tuple[int, frozenset[str]]] = {}

    def top_level(self) -> dict[str, Any]:
        """The main file's globals, and a Scope for each call, other module and class."""
        modules = self.own_modules()
        main = modules.get("__main__", {})
        found = self._module(main).variables()
        for frame in self._frames():
            scope = Scope("locals", locals_of(frame))
            found[_free(frame.f_code.co_name, "_call", found)] = scope
        for name, names in modules.items():
            if names is not main:
                scope = self._module(names)
                scope = scope._replace(names=names | self._classes(names))
                found[_free(name.rpartition(".")[2], "_module", found)] = scope
        # An object stands where it is met first, which should be in a variable and not in a class.
        for name, scope in self._classes(main).items():
            found[_free(name, "_class", found)] = scope
        return found

    def own_modules(self) -> dict[str, dict[str, Any]]:
        # The main module takes the place of another, so the count alone may stay the same.
        if (loaded := (len(sys.modules), sys.modules["__main__"])) != self._loaded:
            self._loaded, self._modules = loaded, {}
            own = {
                id(module): (name, vars(module))
                for name, module in sorted(sys.modules.items(), reverse=True)
                if type(module) is ModuleType and self._is_own(vars(module))
            }
            self._modules = dict(sorted(own.values(), key=lambda pair: pair[0]))
        return self._modules

    def defines(self, kind: type) -> bool:
        modules = self.own_modules()
        return kind.__module__ in (*modules, modules.get("__main__", {}).get("__name__"))

    def runs(self, frame: FrameType) -> bool:
        """Whether it is a call of one of the app's named functions."""
        code = frame.f_code
        is_function = code.co_flags & inspect.CO_OPTIMIZED and code.co_name.isidentifier()
        return bool(is_function) and self._is_own(frame.f_globals)

    def _is_main(self, names: Mapping[str, Any]) -> bool:
        """Pygame Zero overwrites the main module's name and file with its own."""
        return "__file__" in names and names is getattr(sys.modules["__main__"], "__dict__", None)

    def _is_own(self, names: Mapping[str, Any]) -> bool:
        file = names.get("__file__")
        if self._is_main(names) or type(file) is not str or not file.endswith((".py", ".pyw")):
            return self._is_main(names)
        if file not in self._own_files:
            is_ours = str(names.get("__name__")).partition(".")[0] == "tickreel"
            self._own_files[file] = not is_ours and self._app.is_own_file(file)
        return self._own_files[file]

    def _module(self, names: dict[str, Any]) -> Scope:
        file = str(self._app.main.path) if self._is_main(names) else names.get("__file__", "")
        if file and self._imported.get(file, (0,))[0] != len(names):
            self._imported[file] = len(names), _imported_names(names, Path(file))
        return Scope("module", names, self._imported.get(file, (0, frozenset[str]()))[1])

    def _classes(self, names: Mapping[str, Any]) -> dict[str, Scope]:
        return {
            name: Scope("class", vars(value), _OF_LIBRARIES)
            for name, value in list(names.items())
            if issubclass(type(value), type)
            and (value.__module__, value.__name__) == (names.get("__name__"), name)
            and not issubclass(value, enum.Enum | tuple)
        }

    def _frames(self) -> list[FrameType]:
        """From the outermost inwards, and then those of the tasks that wait."""
        app = self._app
        if app.raised is not None:
            frames = [frame for frame, _ in traceback.walk_tb(app.raised.__traceback__)]
        else:
            frames, frame = [], app.paused_in
            while frame is not None:
                frames.insert(0, frame)
                frame = frame.f_back
        return list(filter(self.runs, dict.fromkeys([*frames, *_frames_of_tasks()])))


def locals_of(frame: FrameType) -> dict[str, Any]:
    names = frame.f_locals
    copy = dict(names)
    # Before Python 3.13 the frame keeps this dict, and with it objects that the app has dropped.
    # With one more reference, the app itself holds the dict, from locals().
    if type(names) is dict and sys.getrefcount(names) <= 3:
        names.clear()
    return copy


def _frames_of_tasks() -> Iterator[FrameType]:
    asyncio = sys.modules.get("asyncio")
    if asyncio is None or (loop := asyncio._get_running_loop()) is None:
        return
    tasks = sorted(asyncio.all_tasks(loop), key=lambda t: (len(t.get_name()), t.get_name()))
    for task in tasks:
        waiting = task.get_coro()
        while inspect.iscoroutine(waiting) and waiting.cr_frame is not None:
            yield waiting.cr_frame
            waiting = waiting.cr_await


def _free(name: str, suffix: str, taken: Mapping[str, Any]) -> str:
    """A second call of `walk` is `walk_2`, and a module beside a global `game` is `game_module`."""
    other = taken.get(name, _MISSING)
    if other is not _MISSING and not (suffix == "_call" and type(other) is Scope):
        name += suffix
    free, number = name, 1
    while free in taken:
        free = f"{name}_{(number := number + 1)}"
    return free


def _is_variable(name: object, value: object) -> bool:
    if type(name) is not str or name.startswith("__"):
        return False
    kind = type(value)
    if kind in (int, float, str, bool, list, dict, tuple, Scope):
        return True
    if issubclass(kind, ModuleType) or kind.__module__ in ("typing", "__future__", "functools"):
        return False
    if kind.__name__ in ("function", "method") or issubclass(kind, type):
        return value.__name__ not in (name, "<lambda>", "wrapper")  # type: ignore[attr-defined]
    # Such as a property or a slot, and a built-in function or an alias of a type.
    return not hasattr(kind, "__get__") and kind.__name__ not in _CODE


_CODE = "builtin_function_or_method", "GenericAlias", "UnionType"


def _imported_names(names: Mapping[str, Any], file: Path) -> frozenset[str]:
    """Those that a `from` has brought, that are still the other module's, and never assigned."""
    try:
        nodes = list(ast.walk(parse_leniently(file.read_bytes())))
    except OSError:
        return frozenset()
    sources: list[tuple[str, dict[str, str] | None]] = [(_IMPLIED, None)]
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and (not node.level or names.get("__package__")):
            relative = "." * node.level + (node.module or "")
            listed = {alias.asname or alias.name: alias.name for alias in node.names}
            try:
                module = importlib.util.resolve_name(relative, names.get("__package__"))
            except ImportError:
                continue
            sources.append((module, None if "*" in listed else listed))
    imported = set()
    for module, origins in sources:
        theirs = getattr(sys.modules.get(module), "__dict__", {})
        for name in list(names) if origins is None else origins:
            origin = name if origins is None else origins[name]
            if theirs is not names and names.get(name) is theirs.get(origin, _MISSING):
                imported.add(name)
    stores = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    return frozenset(imported - {node.id for node in stores})
