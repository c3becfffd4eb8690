"""Finds the installed packages that the replay of a program imports."""

import contextlib
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tickreel.errors import Interrupted, TickreelError
from tickreel.native.packing.installed import InstalledPackages, places_of
from tickreel.native.packing.needed_files import needed_imports
from tickreel.native.packing.platform import BUILT_IN, MISSING_STANDARD
from tickreel.native.packing.resolving import Wanted
from tickreel.native.packing.trial import START, Trial, run_trial, specs_and_apps
from tickreel.native.process import Environment, run_in_child
from tickreel.programs.source import LIBRARY_FOLDERS, SourceFiles
from tickreel.reel.frames import PREAMBLE_SIZE, Kind
from tickreel.reel.reader import ReelFile
from tickreel.reel.series.layout import lay_out
from tickreel.reel.slices import Location
from tickreel.sim.program import Program


class Imports(NamedTuple):
    """What the programs of one name import. No package holds the `loose` modules."""

    packages: Wanted
    loose: set[str]
    trial: Trial

    @property
    def modules(self) -> set[str]:
        return set().union(*self.trial.imported_by.values())


class _Reel(NamedTuple):
    """A reel, with the packages that it lists."""

    location: Location
    packages: set[str]


def find_imports(
    programs: Sequence[Program], reels: Sequence[Path], installed: InstalledPackages
) -> dict[str, Imports]:
    """By the name of each program that is given, or that a reel with packages names."""
    recorded = _reels_by_program(reels)
    names = [program.name for program in programs]
    names += [name for name, some in recorded.items() if any(each.packages for each in some)]
    sharing: dict[object, list[str]] = defaultdict(list)
    for name in dict.fromkeys(names):
        homes = [_home_of(each.source) for each in programs if each.name == name and each.source]
        sharing[frozenset(homes) or name].append(name)
    found: dict[str, Imports] = {}
    for group in sharing.values():
        given = [each for each in programs if each.name in group]
        theirs = [reel for name in group for reel in recorded[name]]
        found |= dict.fromkeys(group, _imports_of(given, theirs, installed))
    return found


def _home_of(source: SourceFiles) -> Path:
    """The programs of one file or of one installed package import much the same."""
    is_installed = source.root.name in LIBRARY_FOLDERS
    return Path(source.main.relative_to(source.root).parts[0]) if is_installed else source.main


def _imports_of(
    programs: list[Program], reels: list[_Reel], installed: InstalledPackages
) -> Imports:
    sources = [source for program in programs if (source := program.source)]
    own = {name for source in sources for name in _own_modules(source)}
    specs, apps = specs_and_apps(programs)
    named = {name for each in programs for name in _named_imports(each)}
    later = sorted(name for name in named if _is_foreign(name.partition(".")[0], own))
    # A reel is data. Its list only selects among installed packages, and none is imported for it.
    names = {name for reel in reels for name in reel.packages}
    listed = {each.name for each in map(installed.named, names) if each} - {*BUILT_IN}

    trial = Trial({START: {name.partition(".")[0] for name in later}}, set(), {}, False)
    if (
        later
        or listed
        or (apps and reels)
        or any(source.root.name in LIBRARY_FOLDERS for source in sources)
    ):
        with contextlib.suppress(Interrupted):  # the page will tell of a hang or a crash
            work = partial(run_trial, specs, apps, [reel.location for reel in reels], later)
            trial = run_in_child(work, Environment.current())

    imported_by: dict[str, set[str]] = defaultdict(set)
    holders, loose = _holders(trial, own, installed)
    for importer, modules in trial.imported_by.items():
        packages = {name for module in modules for name in holders[module]}
        if importer not in sys.stdlib_module_names:
            for holder in holders[importer] or [START]:
                imported_by[holder] |= packages
    first = imported_by.pop(START, set()) | (set() if trial.is_whole else listed)
    return Imports(Wanted(first, imported_by), loose, trial)


def _named_imports(program: Program) -> set[str]:
    if (source := program.source) is None:
        return set()
    return needed_imports(source, as_main=program.kind == "app")


def _holders(
    trial: Trial, own: set[str], installed: InstalledPackages
) -> tuple[dict[str, list[str]], set[str]]:
    """The packages of each module, and the program's own imports that are in none."""
    holders: dict[str, list[str]] = defaultdict(list)
    for module in set(trial.imported_by).union(*trial.imported_by.values()):
        if _is_foreign(module, own) and module not in MISSING_STANDARD:
            holders[module] = [each.name for each in installed.providing(module)]
    direct = set().union(*(trial.imported_by.get(each, ()) for each in (START, *own)))
    loose = {name for name in direct - MISSING_STANDARD if _is_foreign(name, own)}
    return holders, {name for name in loose if not holders[name]}


def _own_modules(source: SourceFiles) -> Iterator[str]:
    """Those in the program's folder. Any folder in it may be on the search path."""
    if source.root.name not in LIBRARY_FOLDERS:
        for file in source.files:
            yield file.relative_to(source.root).parts[0].removesuffix(".py")
            if file.parent == source.main.parent and places_of(file.stem) == [file]:
                yield file.stem


def _is_foreign(module: str, own: set[str]) -> bool:
    """Whether this Python has it, and the browser does not."""
    if module in own or module in BUILT_IN:
        return False
    if module in sys.stdlib_module_names:
        return module in MISSING_STANDARD
    return bool(places_of(module))


def _reels_by_program(paths: Iterable[Path]) -> dict[str, list[_Reel]]:
    found = defaultdict(list)
    for path in paths:
        layout = lay_out(path)
        for location in [path] if layout is None else layout.slices:
            with contextlib.suppress(TickreelError, OSError), ReelFile(location) as reel:
                found[reel.header.program].append(_Reel(location, _packages_in(reel)))
    return found


def _packages_in(reel: ReelFile) -> set[str]:
    lists: list[object] = [reel.header.dependencies]
    with contextlib.suppress(TickreelError):  # the page will say what is wrong with it
        for head in reel.heads(PREAMBLE_SIZE):
            if head.kind == Kind.DEPENDENCIES:
                lists.append(reel.record(head))
    return {name for each in lists for name in getattr(each, "packages", ())}
