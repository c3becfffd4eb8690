"""Loads the programs that `--program file.py:Class` and `--program module:Class` name."""

import contextlib
import inspect
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import ModuleType

from tickreel.calls.settings import variables_for
from tickreel.errors import TickreelError, UsageError
from tickreel.outside.guard_scope import PROGRAM_THREADS
from tickreel.outside.stand_ins import is_stand_in
from tickreel.outside.variables import importing_with
from tickreel.programs import mesa
from tickreel.programs.apps.main_file import MainFile, looks_like_app
from tickreel.programs.apps.program import AppProgram
from tickreel.programs.classes import describe
from tickreel.programs.environments.program import makes_environments
from tickreel.programs.importing import (
    drop_stale_bytecode,
    import_by_name,
    import_file,
    module_parts,
    remember_imports,
)
from tickreel.programs.project_programs import ProjectSpec, could_run, has_name, main_file_of
from tickreel.programs.signatures import has_snapshot
from tickreel.programs.source import (
    find_source,
    fingerprint_of_module,
    import_root,
    roots_of,
)
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import Header
from tickreel.reel.slices import Location
from tickreel.sim.crashes import crash_traceback
from tickreel.sim.program import Program

_programs_loading = 0


@contextlib.contextmanager
def loading_for_replay() -> Iterator[None]:
    """Marks the import of a program's module, during which nothing may be recorded."""
    global _programs_loading
    _programs_loading += 1
    earlier = set(threading.enumerate())
    try:
        yield
    finally:
        _programs_loading -= 1
        PROGRAM_THREADS.update(set(threading.enumerate()) - earlier)


def refuse_while_loading() -> None:
    if _programs_loading:
        raise UsageError(
            "This module starts recording as soon as it is imported, which could overwrite the "
            'reel under test; put that code under `if __name__ == "__main__":`.'
        )


def load_programs(specs: Sequence[str], reels: Iterable[Location] = ()) -> list[Program]:
    """Each is looked for from the present folder, whatever the others do as they are imported.

    Where a spec names no class, the `reels` say whether it is an app, or which class is meant.
    """
    folder = Path.cwd()
    headers, variables = _read_reels(reels if specs else ())
    likely, possible = _needed_for(specs, headers)
    programs = _load_all(likely, folder, headers, variables)
    found = {(each.name, each.revision) for each in programs}
    if possible != likely and any((each.program, each.revision) not in found for each in headers):
        others = [spec for spec in possible if spec not in likely]
        programs += _load_all(others, folder, headers, variables)  # a name may be computed
    return programs


def likely_specs(specs: Sequence[str], reel: Location) -> list[str]:
    """Without those of the project's programs that the reel does not seem to be of."""
    likely, possible = _needed_for(specs, _read_reels([reel] if specs else ())[0])
    return likely or possible


def _needed_for(specs: Sequence[str], headers: Sequence[Header]) -> tuple[list[str], list[str]]:
    """Those that the reels are likely to be of, and those that they could be of."""
    likely, possible = [], []
    kinds = {(each.kind, each.program): each for each in headers}.values()
    for spec in specs:
        is_likely = is_possible = True
        if headers and isinstance(spec, ProjectSpec):
            target, class_name = split_spec(spec)
            main = main_file_of(target, is_file=is_file_name(target))
            fitting = [each for each in kinds if could_run(main, class_name, each)]
            is_possible = bool(fitting)
            is_likely = any(has_name(main, class_name, each) for each in fitting)
        likely += [spec] * is_likely
        possible += [spec] * is_possible
    return likely, possible


def _load_all(
    specs: Sequence[str], folder: Path, headers: Sequence[Header], variables: dict[str, str]
) -> list[Program]:
    loaded = {}
    # Modules come first, because a file's folder goes ahead of them on the search path.
    for spec in sorted(
        set(specs), key=lambda spec: (is_file_name(split_spec(spec)[0]), specs.index(spec))
    ):
        os.chdir(folder)
        with importing_with(variables):  # a module may make its client as it is imported
            loaded[spec] = load_program(spec, headers)
    return [loaded[spec] for spec in dict.fromkeys(specs)]


def _read_reels(reels: Iterable[Location]) -> tuple[list[Header], dict[str, str]]:
    """Their headers, and the environment variables of their classes."""
    headers, variables = [], dict[str, str]()
    for location in reels:
        with contextlib.suppress(TickreelError), ReelFile(location) as reel:  # replay will say so
            headers.append(reel.header)
            variables |= variables_of_class(reel)
    return headers, variables


def variables_of_class(reel: ReelFile) -> dict[str, str]:
    """The environment variables that the clients of its class need. An app gets its own later."""
    is_of_class = reel.header.format > 1 and reel.header.kind != "app"
    return variables_for(reel.call_settings()) if is_of_class else {}


def load_program(spec: str, headers: Sequence[Header] = ()) -> Program:
    target, class_name = split_spec(spec)
    if not target:
        raise UsageError("Name the program's file or module, as in game.py:Game.")
    if not class_name and (main := _app_in(target, headers)) is not None:
        return AppProgram(main)
    names = {header.program for header in headers}
    return remember_imports(_choose_class(_import(target), target, class_name, names))


def _app_in(target: str, headers: Sequence[Header]) -> MainFile | None:
    """Importing an app would run it, so this goes by the reels and the source alone."""
    apps = {header.program for header in headers if header.kind == "app"}
    is_for_apps_only = bool(apps) and all(header.kind == "app" for header in headers)
    if (main := main_file_of(target, is_file=is_file_name(target))) is None:
        if is_for_apps_only:
            raise UsageError(f"There is no file or module {target}.")
        return None
    classes = {header.program for header in headers} - apps
    if is_for_apps_only or main.name in apps or looks_like_app(main.path, classes):
        for file in find_source(main.path).files:
            drop_stale_bytecode(file)
        return main
    return None


def locate(spec: str) -> tuple[str, Path | None]:
    """`spec` as it holds from any working folder, and the folder that its imports start from.

    Nothing is imported. The folder is None if there is no such file or module.
    """
    target, class_name = split_spec(spec)
    if is_file_name(target):
        file = Path(target).resolve()
        return (f"{file}:{class_name}", import_root(file)) if file.is_file() else (spec, None)
    return spec, next(iter(roots_of(target)), None)


def fingerprint_without_loading(spec: str) -> str | None:
    """None if there is no such file or module."""
    target = split_spec(spec)[0]
    if not is_file_name(target):
        parts = tuple(target.split("."))
        found = (fingerprint_of_module(root, parts) for root in roots_of(target))
        return next(filter(None, found), None)
    if (root := locate(spec)[1]) is None:
        return None
    return fingerprint_of_module(root, module_parts(Path(target).resolve(), root))


def programs_defined_in(file: Path) -> list[Program]:
    module = _import(str(file))
    classes = [getattr(module, name) for name in _program_names(module)]
    classes += filter(inspect.isfunction, [vars(module).get("make_env")])
    own = [each for each in classes if each.__module__ == module.__name__]
    return [remember_imports(describe(each)) for each in own]


def _import(target: str) -> ModuleType:
    try:
        with loading_for_replay():
            return import_file(Path(target)) if is_file_name(target) else import_by_name(target)
    except TickreelError as error:
        raise UsageError(f"Cannot load {target}. {error}") from None
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        raise UsageError(f"Cannot load {target}:\n{crash_traceback(error)}") from None


def split_spec(spec: str) -> tuple[str, str]:
    target, colon, class_name = spec.rpartition(":")
    is_named = colon and (class_name.isidentifier() or not class_name)
    return (target, class_name) if is_named else (spec, "")


def is_file_name(target: str) -> bool:
    return target.endswith(".py") or len(Path(target).parts) > 1


def _program_names(module: ModuleType) -> list[str]:
    return [
        name
        for name, value in vars(module).items()
        if isinstance(value, type) and not is_stand_in(value) and hasattr(value, "step")
    ]


def _choose_class(module: ModuleType, target: str, class_name: str, names: set[str]) -> Program:
    """`names` are those of the reels' programs."""
    offered = _program_names(module)
    offered = [name for name in offered if _is_called(getattr(module, name), names)] or offered
    # An operator's file also has the Room that its own class is made from.
    offered = [
        name for name in offered if getattr(module, name).__module__ == module.__name__
    ] or offered
    # Agents have a step too.
    for is_likelier in (has_snapshot, mesa.is_model):
        offered = [name for name in offered if is_likelier(getattr(module, name))] or offered
    has_function = inspect.isfunction(vars(module).get("make_env"))
    if has_function and all(makes_environments(getattr(module, name)) for name in offered):
        offered = ["make_env"]
    if not class_name and len(offered) == 1:
        class_name = offered[0]
    if not hasattr(module, class_name):
        problem = (
            f"{target} has no class {class_name}" if class_name else "Name the program's class"
        )
        if not offered:
            raise UsageError(f"{target} has no class with a step() method.")
        choices = " or ".join(f"{target}:{name}" for name in offered)
        raise UsageError(f"{problem}; write {choices}.")
    return describe(getattr(module, class_name))


def _is_called(program: type, names: set[str]) -> bool:
    name = getattr(program, "name", None)
    return (name if isinstance(name, str) else program.__name__) in names
