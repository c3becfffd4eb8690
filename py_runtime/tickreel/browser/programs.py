"""The programs that the page can run: those the user added, the site's, and the samples."""

import contextlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from tickreel.errors import ProgramMissing, ProgramRefused, TickreelError, Unsupported
from tickreel.outside.guard import USED_ON_IMPORT
from tickreel.programs.catalog import Catalog, PackedProgram
from tickreel.programs.loading import load_program, programs_defined_in
from tickreel.reel.reader import ReelFile
from tickreel.reel.series.layout import lay_out
from tickreel.samples import PROGRAMS
from tickreel.sim.credentials import blank
from tickreel.sim.program import Program


class SitePrograms:
    """The programs that some reels name. They are imported only when a sound reel needs them."""

    def __init__(self, reels: list[Path], catalog: Catalog, added: list[list[Path]]) -> None:
        self._names = list(dict.fromkeys(name for reel in reels for name in _program_names(reel)))
        self._packed = [program for program in catalog.programs if program.name in self._names]
        self._added = added
        self._loaded: list[Program] | None = None
        wheels = [wheel for name in self._names for wheel in catalog.needs.get(name, ())]
        known = {*catalog.needs, *PROGRAMS}
        if added or not known.issuperset(self._names):
            wheels = catalog.packages
        self.wheels = list(dict.fromkeys([*wheels, *(each.wheel for each in self._packed)]))

    def __iter__(self) -> Iterator[Program]:
        if self._loaded is None:
            self._loaded = [program for name in self._names for program in self._load(name)]
        return iter(self._loaded)

    def _load(self, name: str) -> list[Program]:
        """What was added last stands in for all others of its name."""
        failure = None
        for files in reversed(self._added):
            try:
                if found := _load_added(name, files):
                    return found
            except Unsupported as error:
                failure = failure or error
                if any(_mentions(file, name) for file in _python_files(files)):
                    raise  # or a verdict on another copy would pass for one on this
        found = [_load_packed(program) for program in self._packed if program.name == name]
        if name in PROGRAMS:
            found.append(load_program(PROGRAMS[name]))
        if self._added and not found and name == self._names[0]:
            message = f"No added file has a program called {name!r}; add the one that defines it."
            raise failure or ProgramMissing(message, name, "")
        return found


def _program_names(path: Path) -> Iterator[str]:
    layout = lay_out(path)
    for location in [path] if layout is None else layout.slices:
        # The verification says what is wrong.
        with contextlib.suppress(TickreelError, OSError), ReelFile(location) as reel:
            yield reel.header.program


def _installed(path: str) -> Path:
    return Path(sysconfig.get_path("purelib"), path)


def _load_packed(program: PackedProgram) -> Program:
    folder = _installed(program.folder)
    os.chdir(folder)  # as when it was run from its own folder, so that it finds its data files
    try:
        return load_program(f"{folder}/{program.target}")
    except TickreelError as error:
        remedies = "add that package with --with", "add the file with --data"
        raise _not_loaded(f"The program {program.name!r}", error, *remedies) from None


def _load_added(name: str, files: list[Path]) -> list[Program]:
    """A script that cannot load here, such as one that opens a window, may come with the rules."""
    found: list[Program] = []
    failure = None
    for file in _python_files(files):
        if file not in files and not _mentions(file, name):
            continue  # a wheel may be a large dependency
        os.chdir(file.parent)
        try:
            found += [each for each in programs_defined_in(file) if each.name == name]
        except TickreelError as error:
            remedies = "add its wheel or file too", "add that file together with the program"
            failure = failure or _not_loaded(file.name, error, *remedies)
    if failure is not None and not found:
        raise failure
    # A subclass inherits the name, and is the likelier one to be meant.
    found.reverse()
    return sorted(found, key=lambda each: each.definition.__name__.lower() != name.lower())


def _python_files(files: list[Path]) -> Iterator[Path]:
    for file in files:
        if file.suffix == ".py":
            yield file
        elif file.suffix == ".whl":
            listed = [_installed(name) for name in _names_in(file) if name.endswith(".py")]
            yield from (each for each in listed if each.is_file() and each.stem != "__main__")


def _names_in(wheel: Path) -> list[str]:
    import zipfile  # slow to import, and seldom needed

    try:
        with zipfile.ZipFile(wheel) as archive:
            return archive.namelist()
    except zipfile.BadZipFile:
        raise Unsupported(f"{wheel.name} is not a wheel; build or copy it again.") from None


def _mentions(file: Path, name: str) -> bool:
    source = file.read_bytes()
    return any(text.encode() in source for text in (f"class {name}", f'"{name}"', f"'{name}'"))


def _not_loaded(what: str, error: TickreelError, for_import: str, for_file: str) -> Unsupported:
    print(error)  # for the browser's console; a report must not hold exception text
    cause = error.__context__
    if USED_ON_IMPORT:
        return USED_ON_IMPORT[0]
    if isinstance(cause, ModuleNotFoundError) and cause.name in sys.stdlib_module_names:
        why = (
            f"it imports {cause.name}, which the browser does not have; give it as --program to "
            "`tickreel studio`, which lets it be imported"
        )
    elif isinstance(cause, ModuleNotFoundError):
        why = (
            f"it imports {cause.name}; {for_import}, import it only where the run is recorded, "
            "or replay outside the browser with --native on `tickreel studio` or `tickreel export`"
        )
    elif isinstance(cause, FileNotFoundError):
        why = f"it opens a file that was not packed; {for_file}"
    elif isinstance(cause, SyntaxError):
        why = f"{Path(cause.filename or '').name} has a syntax error on line {cause.lineno}"
    elif isinstance(cause, TickreelError):
        return ProgramRefused(f"{what} does not load in the browser. {blank(str(cause))}")
    else:
        why = f"it raises {type(cause).__name__}; the browser's console has the traceback"
    return Unsupported(f"{what} does not load in the browser: {why}.")
