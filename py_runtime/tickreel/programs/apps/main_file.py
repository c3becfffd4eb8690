"""Finds an app's main file, and runs it as `__main__`."""

import ast
import builtins
import contextlib
import importlib
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Collection
from pathlib import Path
from types import ModuleType
from typing import Annotated, NamedTuple

import msgspec

from tickreel.errors import UsageError
from tickreel.programs.apps import pygame_zero
from tickreel.programs.source import import_root, module_file, parse_leniently, roots_of


class MainFile(NamedTuple):
    """An app's main file, and the folder from which `python -m` would import it."""

    path: Path
    root: Path

    @classmethod
    def find(cls, target: str, *, is_module: bool) -> "MainFile":
        """Nothing is imported."""
        if not is_module:
            path = Path(target).resolve()
            path = path / "__main__.py" if path.is_dir() else path
            if not path.is_file():
                raise UsageError(f"There is no file {target}; for a module, write -m {target}.")
            return cls(path, import_root(path))
        for root in roots_of(target):
            for parts in ([*target.split("."), "__main__"], target.split(".")):
                if (found := module_file(root, parts)) is not None:
                    return cls(found, root)
        raise UsageError(f"There is no module {target} that can be run.")

    @property
    def name(self) -> str:
        """What a reel calls the app."""
        return self.path.parent.name if self.path.stem == "__main__" else self.path.stem

    @property
    def module(self) -> str:
        return ".".join(self.path.relative_to(self.root).with_suffix("").parts)


class Invocation(msgspec.Struct, frozen=True, omit_defaults=True):
    """How an app was started, which is its reel's config.

    `folder` leads from the main file's folder to the working one, if one holds the other.
    """

    arguments: list[str] = []
    as_module: bool = False
    folder: Annotated[str, msgspec.Meta(pattern=r"^[^\0]*$", max_length=250)] | None = "."
    hash_seed: Annotated[int, msgspec.Meta(ge=0, lt=2**32)] | None = 0
    captured: bool = False
    block: int = 0  # which of the app's `capture` blocks, in the order of their first use
    bot: bool = False


def looks_like_app(file: Path, classes: Collection[str]) -> bool:
    """Whether it starts something, and offers neither a `step` nor one of these classes."""
    if pygame_zero.needs_runner(source := file.read_bytes()):
        return True
    tree = parse_leniently(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.alias) and (
            node.name in classes or node.name in ("step", "make_env")
        ):
            return False
    has_subclass = any(isinstance(node, ast.ClassDef) and node.bases for node in tree.body)
    has_loop = any(isinstance(node, ast.While) for node in ast.walk(tree))
    starts = [
        node
        for node in tree.body
        if isinstance(node, ast.While | ast.For | ast.If | ast.With | ast.Try)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call))
    ]
    return bool(starts) and (has_loop or not has_subclass)


def way_to_working_folder(main: MainFile) -> str | None:
    here, there = main.path.parent, Path.cwd()
    if there.is_relative_to(here) or here.is_relative_to(there):
        return Path(os.path.relpath(there, here)).as_posix()
    return None


def working_folder(main: MainFile, way: str | None) -> Path | None:
    """Where a replay runs. A reel can lead only straight up or down from the app's folder."""
    here = main.path.parent
    there = (here / (way or ".")).resolve()
    is_in_line = there.is_relative_to(here) or here.is_relative_to(there)
    return there if way is not None and is_in_line and there.is_dir() else None


def run_as_main(main: MainFile, invocation: Invocation, started_as: str | None = None) -> None:
    """Does what `python FILE` or `python -m MODULE` would, and leaves no bytecode behind."""
    module = ModuleType("__main__")
    loader = importlib.machinery.SourceFileLoader("__main__", str(main.path))
    vars(module).update(__file__=str(main.path), __loader__=loader, __builtins__=builtins)
    first = Path.cwd() if invocation.as_module else main.path.parent
    sys.path.insert(0, str(first))
    sys.argv[:] = [started_as or str(main.path), *invocation.arguments]
    sys.dont_write_bytecode = True
    sys.modules["__main__"] = module
    _forget_namesakes(first)
    if invocation.as_module:
        if str(main.root) not in sys.path:
            sys.path.insert(1, str(main.root))
        module.__spec__ = importlib.util.spec_from_file_location(main.module, main.path)
        module.__package__ = main.module.rpartition(".")[0]
        if module.__package__:
            importlib.import_module(module.__package__)
    code = compile(source := main.path.read_bytes(), str(main.path), "exec", dont_inherit=True)
    if pygame_zero.needs_runner(source):
        pygame_zero.run(code, module)
    else:
        exec(code, vars(module))


def _forget_namesakes(folder: Path) -> None:
    """A game's own `platform.py` must win over the module that only Tickreel has imported."""
    names = set[str]()
    with contextlib.suppress(OSError):
        names = {entry.name.removesuffix(".py") for entry in folder.iterdir()}
    for name in names & sys.modules.keys():
        spec = getattr(sys.modules[name], "__spec__", None)
        if "." in name or name == "tickreel" or spec is None or not spec.has_location:
            continue
        own = module_file(folder, [name]) or folder / name / "__init__.py"
        if own.is_file() and own != Path(spec.origin):
            del sys.modules[name]
