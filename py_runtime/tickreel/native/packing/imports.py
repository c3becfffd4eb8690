"""Finds the packages that a packed program cannot load without, and the browser will not have."""

import sys
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from tickreel.errors import ProgramWarning
from tickreel.native.packing.packages import BUILT_IN
from tickreel.native.packing.wheels import files_in
from tickreel.programs.source import SourceFiles, files_imported, first_files, imports_of
from tickreel.sim.program import Program


def warn_of_missing_packages(
    programs: Sequence[Program], data: Sequence[Path], wheels: Sequence[Path]
) -> None:
    offered = {*sys.stdlib_module_names, *BUILT_IN, *_top_names(wheels)}
    modules = [file for file in files_in(data) if file.suffix == ".py"]
    for source in filter(None, (each.source for each in dict.fromkeys(programs))):
        # Any folder of it may be on the search path, since a program can add to that.
        packed = [each for each in (*source.files, *modules) if each.is_relative_to(source.root)]
        local = {
            part for each in packed for part in each.relative_to(source.root).with_suffix("").parts
        }
        if missing := sorted(_imported_on_load(source) - offered - local):
            message = (
                f"{source.main.name} imports {', '.join(missing)}, which the browser will not "
                "have, so it cannot replay there; add each package with --with, or replay in "
                "this Python with --native on `tickreel studio` or `tickreel export`."
            )
            warnings.warn(message, ProgramWarning, stacklevel=2)


def _top_names(wheels: Iterable[Path]) -> Iterator[str]:
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            for name in archive.namelist():
                parts = PurePath(name).parts
                top = parts[2] if parts[0].endswith(".data") and len(parts) > 2 else parts[0]
                yield top.partition(".")[0]


def _imported_on_load(source: SourceFiles) -> set[str]:
    """The first name of each import that is sure to run: none in a function, `if` or `try`."""
    names: dict[Path, list[str]] = {}
    waiting = first_files(source.main)
    for file in waiting:
        if file in source.files and file not in names:
            imports = imports_of(file, nested=False)
            names[file] = [parts[0] for level, parts in imports if not level]
            waiting += files_imported(imports, file, source.main)
    return set().union(*names.values())
