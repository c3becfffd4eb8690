"""Puts the packages that a site's programs need into it, and lists the stand-ins for the rest."""

import re
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tickreel.errors import ProgramWarning
from tickreel.native.packing.cache import store
from tickreel.native.packing.imports import Imports, find_imports
from tickreel.native.packing.installed import InstalledPackages, places_of
from tickreel.native.packing.platform import BUILT_IN, MISSING_STANDARD, STANDARD_THERE
from tickreel.native.packing.resolving import Resolver, Wanted
from tickreel.native.packing.sources import BrowserPackage, PackageSources
from tickreel.native.packing.trial import Trial
from tickreel.outside.missing_modules import MissingModule
from tickreel.sim.program import Program

_IMPORT = re.compile(
    rb"""\b(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+)|import_module\(["'](\w+))"""
)


class PackedPackages(NamedTuple):
    """The packages in a site, and by each program's name those that it needs.

    The browser cannot have the `lacking` ones, perhaps only because this machine `is_offline`.
    """

    packages: Sequence[BrowserPackage] = ()
    lacking: Sequence[str] = ()
    is_offline: bool = False
    needs: dict[str, list[BrowserPackage]] = {}
    stand_ins: dict[str, MissingModule] = {}
    trials: dict[str, Trial] = {}


def pack_packages(
    programs: Sequence[Program],
    reels: Sequence[Path],
    additions: Sequence[str],
    own_files: Collection[tuple[str, Path]],
    folder: Path,
) -> PackedPackages:
    """Writes the wheels into `folder`. `own_files` are packed with the programs, by these names."""
    installed = InstalledPackages()
    imports = find_imports(programs, reels, installed)
    imported = set[str]().union(*(each.modules for each in imports.values()))
    with tempfile.TemporaryDirectory() as scratch:
        sources = PackageSources(installed, imported, Path(scratch))
        resolver = Resolver(sources, additions)
        wanted = [*(each.packages for each in imports.values()), Wanted((), {})]
        needs = dict(zip(imports, resolver.resolve(wanted), strict=False))
        packages = {
            name: _copied(package, folder)
            for name, package in sorted(resolver.chosen.items())
            if package is not None
        }
    lacking = sorted(resolver.chosen.keys() - packages.keys())
    wheels = [wheel for package in packages.values() for wheel in package.wheels]
    code, offered = _contents_of(wheels)
    code += [file.read_bytes() for _, file in own_files if file.suffix == ".py"]
    own = [name.removesuffix(".py").split("/") for name, _ in own_files]
    # Any folder of a program may be on the search path, since the program can add to that.
    _warn_of_loose(imports.values(), offered.union(*own))

    stand_ins = _stand_ins(
        (imported | _named_in(code)) - {each[0] for each in own}, imports.values(), offered
    )
    for package in filter(None, map(installed.named, () if sources.is_offline else lacking)):
        for module in package.modules & stand_ins.keys():
            stand_ins[module].can_be_packed = False
    return PackedPackages(
        list(packages.values()),
        [name for name in lacking if name not in STANDARD_THERE],
        sources.is_offline,
        {program: [packages[name] for name in names] for program, names in needs.items()},
        stand_ins,
        {name: each.trial for name, each in imports.items()},
    )


def _copied(package: BrowserPackage, folder: Path) -> BrowserPackage:
    for wheel in package.wheels:
        store(folder / wheel.name, wheel.read_bytes())
    return package._replace(wheels=[folder / wheel.name for wheel in package.wheels])


def _contents_of(wheels: Iterable[Path]) -> tuple[list[bytes], set[str]]:
    """Their source code, and their top-level modules."""
    code, modules = [], set()
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            for name in archive.namelist():
                modules.add(re.split(r"[/.]", re.sub(r"^[^/]+\.data/\w+/", "", name))[0])
                if name.endswith(".py") and "/tests/" not in name:
                    code.append(archive.read(name))
    return code, modules


def _named_in(code: Iterable[bytes]) -> set[str]:
    """The top-level modules that any line may import. A few too many do no harm."""
    lines = {line for each in code for line in each.splitlines() if b"import" in line}
    listed = {b"".join(found) for line in lines for found in _IMPORT.findall(line)}
    names = (re.match(rb" *(\w*)", part) for each in listed for part in each.split(b","))
    return {name[1].decode() for name in names if name and name[1]}


def _stand_ins(
    modules: set[str], imports: Collection[Imports], offered: set[str]
) -> dict[str, MissingModule]:
    """Only for what can be imported here, so that `try: import` takes the same path there."""
    failed = set[str]().union(*(each.trial.failed for each in imports))
    found = {
        name: MissingModule(can_be_packed=name not in MISSING_STANDARD)
        for name in sorted(modules - failed - {*BUILT_IN, "__main__"})
        if (name in MISSING_STANDARD or name not in sys.stdlib_module_names) and _exists(name)
    }
    for each in imports:
        for name, outline in each.trial.outlines.items():
            top = name.partition(".")[0]
            if top in found and top not in offered:
                found[top].outlines[name] = outline
    return found


def _exists(module: str) -> bool:
    if module.startswith("_sysconfigdata"):  # a part of Python, named after its platform
        return False
    return module in sys.builtin_module_names or bool(places_of(module))


def _warn_of_loose(imports: Iterable[Imports], offered: set[str]) -> None:
    if missing := sorted(set[str]().union(*(each.loose for each in imports)) - offered):
        message = (
            f"Replay imports {', '.join(missing)}, which no installed package holds, so the "
            "browser will not have that; move it into the program's folder, or add it with --data "
            "if it is there."
        )
        warnings.warn(message, ProgramWarning, stacklevel=2)
