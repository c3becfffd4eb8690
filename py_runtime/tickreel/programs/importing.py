"""Imports a program's modules, and keeps them apart from another program's namesakes."""

import contextlib
import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from tickreel.errors import UsageError
from tickreel.programs.source import (
    PACKAGE_FOLDER,
    find_source,
    import_root,
)
from tickreel.sim.program import Program


class _ImportState(NamedTuple):
    """What loading a program left behind, and loading another may change."""

    folder: Path
    search_path: list[str]
    modules: dict[str, ModuleType]


_import_states: dict[Program, _ImportState] = {}


def import_by_name(name: str) -> ModuleType:
    if "" not in sys.path:
        sys.path.append("")  # a console script, unlike `python -m`, does not look here
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name is not None and f"{name}.".startswith(f"{error.name}."):
            raise UsageError("There is no such module; for a file, write game.py:Game.") from None
        raise


def import_file(path: Path) -> ModuleType:
    if not path.is_file() or path.suffix != ".py":
        raise UsageError("There is no such Python file.")
    file = path.resolve()
    root = import_root(file)
    parts = module_parts(file, root)
    # Each file gets its own modules, so that two revisions of game.py can be loaded together.
    for local_file in find_source(file).files:
        _forget_namesake(".".join(module_parts(local_file, root)), local_file)
        drop_stale_bytecode(local_file)
    if file.parent != root:
        sys.path.append(str(file.parent))
    sys.path.insert(0, str(root))
    importlib.invalidate_caches()
    if len(parts) > 1 or file.stem == "__init__":
        return importlib.import_module(".".join(parts))

    name = parts[0]
    if name in sys.modules:
        if _file_of(sys.modules[name]) == file:
            return sys.modules[name]
        name = f"_tickreel_program_{name}"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def remember_imports(program: Program) -> Program:
    _ = program.fingerprint  # now, while its module is the one in sys.modules
    modules = {name: sys.modules[name] for name in _local_modules(program) if name in sys.modules}
    _import_states.pop(program, None)
    _import_states[program] = _ImportState(Path.cwd(), list(sys.path), modules)
    return program


def return_to(program: Program) -> None:
    """Undoes the loading of other programs, so that this one finds its own modules and files."""
    kept = _import_states.get(program)
    if kept is None or program == next(reversed(_import_states)):
        return
    if program.source is not None and program.source.main.is_relative_to(PACKAGE_FOLDER):
        return  # a bundled program has neither, and is also found without being given
    os.chdir(kept.folder)
    sys.path[:] = kept.search_path
    for name, file in _local_modules(program).items():
        _forget_namesake(name, file)
    sys.modules.update(kept.modules)
    _import_states[program] = _import_states.pop(program)  # it is the latest now


def stand_in_for(program: Program) -> str | None:
    """The name of a local module of the program that a differing namesake has kept from loading."""
    for name, own in _local_modules(program).items():
        other = _file_of(sys.modules[name]) if name in sys.modules else None
        if other is None or other == own or own in map(_file_of, list(sys.modules.values())):
            continue
        if not (other.is_file() and own.is_file() and other.read_bytes() == own.read_bytes()):
            return name
    return None


def _local_modules(program: Program) -> dict[str, Path]:
    source = program.source
    if source is None:
        return {}
    return {".".join(module_parts(file, source.root)): file for file in source.files}


def module_parts(file: Path, root: Path) -> tuple[str, ...]:
    parts = file.relative_to(root).with_suffix("").parts
    return parts[:-1] if parts[-1] == "__init__" else parts


def _forget_namesake(name: str, file: Path) -> None:
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or top in ("tickreel", "__main__"):
        return
    if name in sys.modules and _file_of(sys.modules[name]) != file:
        del sys.modules[name]
        # A folder without __init__.py is a module too, and would go on offering the old one.
        package, _, leaf = name.rpartition(".")
        if package in sys.modules and _file_of(sys.modules[package]) is None:
            vars(sys.modules[package]).pop(leaf, None)


def drop_stale_bytecode(file: Path) -> None:
    """Python misses an edit of the same size within the same second, and would run the old code."""
    cache = Path(importlib.util.cache_from_source(str(file)))
    with contextlib.suppress(OSError):
        if cache.stat().st_mtime_ns <= file.stat().st_mtime_ns:
            cache.unlink()


def _file_of(module: ModuleType) -> Path | None:
    file = getattr(module, "__file__", None)
    return None if file is None else Path(file).resolve()
