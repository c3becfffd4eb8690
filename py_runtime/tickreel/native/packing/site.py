"""The studio as static files, with the user's programs installed in it."""

import contextlib
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from tickreel.errors import UsageError
from tickreel.native.folders import own_files
from tickreel.native.packing.app_files import app_files
from tickreel.native.packing.cache import store
from tickreel.native.packing.library import with_library
from tickreel.native.packing.packages import pack_packages
from tickreel.native.packing.publishing import check_file
from tickreel.native.packing.sent_keys import keys_in_calls
from tickreel.native.packing.site_films import FILM_FOLDER, publish_films, reels_of
from tickreel.native.packing.site_library import SiteLibrary, published_files
from tickreel.native.packing.sources import BrowserPackage
from tickreel.native.packing.wheels import (
    PACKED_PREFIX,
    check_data,
    files_to_pack,
    pack_program,
    target_of,
    why_not_packed,
)
from tickreel.native.process import run_in_child
from tickreel.native.process.child import without_timeout
from tickreel.programs.catalog import CATALOG_FILE, Catalog, PackedProgram
from tickreel.programs.finding import warn_of_twins
from tickreel.programs.loading import load_programs
from tickreel.programs.source import LIBRARY_FOLDERS
from tickreel.reel.archives import holds_reels
from tickreel.sim.credentials import Credentials
from tickreel.sim.program import Program

BUILT_SITE = Path(__file__).parents[2] / "_site"
WHEEL_FOLDER = "programs"
_RUNTIME_FOLDER = re.compile(r"(pyodide|tickreel)-[0-9a-f]{12}")


class Additions(NamedTuple):
    """What a site holds beyond the studio and its samples. It gets the packages of `reels`."""

    programs: Sequence[Program] = ()
    packages: Sequence[str] = ()
    data: Sequence[Path] = ()
    reels: Sequence[Path] = ()


class SiteOptions(NamedTuple):
    """What `--program`, `--with` and `--data` name."""

    specs: Sequence[str] = ()
    packages: Sequence[str] = ()
    data: Sequence[Path] = ()

    def load(self, reels: Sequence[Path] = ()) -> Additions:
        with contextlib.chdir(Path.cwd()):  # a program may go to another folder
            return Additions(load_programs(self.specs, reels), self.packages, self.data, reels)


class Packed(NamedTuple):
    """The packages that were added, and the names of the user's own files.

    The `lacking` packages have stand-ins, perhaps only because this machine `is_offline`.
    `notes` tell the user what the browser will not be able to show by itself.
    """

    packages: Sequence[BrowserPackage] = ()
    files: Sequence[str] = ()
    lacking: Sequence[str] = ()
    is_offline: bool = False
    notes: Sequence[str] = ()

    @property
    def uses_packages(self) -> bool:
        return bool(self.packages or self.lacking)


def built_site() -> Path:
    if not (BUILT_SITE / "index.html").is_file():
        raise UsageError("The studio has not been built; run `npm run build` in the checkout.")
    return BUILT_SITE


@without_timeout()
def write_additions(
    additions: Additions,
    site: Path,
    *,
    public: bool = True,
    sent_keys: Collection[str] | None = None,
) -> Packed:
    """Writes the catalog and the wheels that it names. The site may be being served.

    It refuses a file with a credential if the site is `public`: not only for this machine's user.
    A caller that has the `sent_keys` of the reels' calls saves the replays that find them.
    """
    check_data(additions.data, additions.programs)
    programs = list(dict.fromkeys(additions.programs))
    files = {each: files_to_pack(each, additions.data) for each in programs}
    folder = site / WHEEL_FOLDER
    folder.mkdir(exist_ok=True)
    paths = {pair for named in files.values() for pair in named.items()}
    found = pack_packages(programs, additions.reels, additions.packages, paths, folder)
    used = {each: app_files(each, found.trials[each.name]) for each in programs}
    data = {each: [*additions.data, *used[each].files] for each in programs}
    files = {each: files_to_pack(each, data[each]) for each in programs}
    packed = {each: _within_package(each, additions.data, found.packages) for each in programs}
    own = [pair for each in programs if not packed[each] for pair in files[each].items()]
    if public:
        sent = keys_in_calls(programs, additions.reels) if sent_keys is None else sent_keys
        # A state from before the first call may hold one.
        reels = [(reel.name, reel) for reel in additions.reels if sent]
        _check_additions([*own, *reels], found.packages, sent)
    catalog = Catalog(
        [
            packed[each] or pack_program(each, data[each], site, WHEEL_FOLDER, used[each].top)
            for each in programs
        ],
        _wheels_of(found.packages),
        {name: _wheels_of(packages) for name, packages in found.needs.items()},
        found.stand_ins,
    )
    store(site / CATALOG_FILE, msgspec.json.encode(catalog))
    warn_of_twins(additions.programs)
    return Packed(
        found.packages, sorted({name for name, _ in own}), found.lacking, found.is_offline
    )


def _wheels_of(packages: Sequence[BrowserPackage]) -> list[str]:
    names = (f"{WHEEL_FOLDER}/{wheel.name}" for package in packages for wheel in package.wheels)
    return list(dict.fromkeys(names))


def _within_package(
    program: Program, data: Sequence[Path], packages: Sequence[BrowserPackage]
) -> PackedProgram | None:
    """A program in an installed package runs from that package's wheel, beside its data files."""
    source, target = program.source, target_of(program)
    if source is None or source.root.name not in LIBRARY_FOLDERS:
        return None
    if any(path.resolve().is_relative_to(source.root) for path in data):
        return None
    for package in (each for each in packages if each.is_copy):
        with zipfile.ZipFile(package.wheels[-1]) as wheel:
            if target.partition(":")[0] in wheel.namelist():
                [name] = _wheels_of([package])
                return PackedProgram(program.name, program.revision, name, "", target)
    return None


def _check_additions(
    files: Sequence[tuple[str, Path]], packages: Sequence[BrowserPackage], sent: Collection[str]
) -> None:
    credentials = Credentials(sent=sent)
    for name, file in files:
        check_file(file, name, credentials)
    # A package from an index is public already, and many have example keys in their docs.
    for package in packages:
        for wheel in package.wheels:
            check_file(
                wheel, wheel.name, Credentials(shapes=False) if package.is_public else credentials
            )


def _read_catalog(site: Path) -> Catalog:
    return msgspec.json.decode((site / CATALOG_FILE).read_bytes(), type=Catalog)


def write_site(
    target: Path, options: SiteOptions, *, replace: bool, listed: Path | None = None
) -> Packed:
    """The first page lists the reel or the folder of reels that is `listed`.

    Other files in `target`, such as reels to link to, are left as they are.
    """
    studio = built_site()
    if target.exists() and not target.is_dir():
        raise UsageError(f"{target} is a file; name a folder.")
    library = None if listed is None else SiteLibrary(listed, target)
    if not replace:
        _refuse_taken(target, [*site_files([studio]), *(library.paths if library else ())])
    present = sorted({*own_files(target)} - published_files(target)) if target.exists() else []
    reels = [file for file in present if holds_reels(file) and file.is_file()]
    for reel in reels:
        check_file(reel, str(reel), Credentials())

    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch)
        if library is not None:
            library.copy_into(draft)
            reels += library.copies.values()
        pack = partial(_pack, options, [reel.absolute() for reel in reels], draft)
        packed = run_in_child(pack)  # first, as it may fail
        if library is not None:
            library.write_listing(draft, options.specs, _read_catalog(draft).films)
            with_library(studio / "index.html", draft)
            packed = packed._replace(notes=[*packed.notes, *library.notes])
        files = site_files([studio, draft])
        if not replace:
            _refuse_taken(target, files)
        target.mkdir(parents=True, exist_ok=True)
        _copy_into(target, files, replace=replace)
    return packed


def _refuse_taken(target: Path, names: Iterable[str]) -> None:
    if taken := [name for name in names if os.path.lexists(target / name)]:
        name = "index.html" if "index.html" in taken else min(taken)
        raise UsageError(f"{target / name} exists; choose another folder or add --replace.")


def _pack(options: SiteOptions, reels: Sequence[Path], site: Path) -> Packed:
    additions = options.load(reels)
    programs, unpacked = additions.programs, {}
    for program in programs:
        own_reels = reels_of(program, reels)
        if why := why_not_packed(program, own_reels):
            if not own_reels:
                raise UsageError(f"{why} To publish films of it, name its reels with --reels.")
            unpacked[program] = f"{why} The site shows its reels as this Python checked them."
    in_browser = [each for each in programs if each not in unpacked]
    filmed_only = {reel for each in unpacked for reel in reels_of(each, reels)}
    replayed = [reel for reel in reels if reel not in filmed_only]
    sent = keys_in_calls(programs, reels)
    additions = additions._replace(programs=in_browser, reels=replayed)
    packed = write_additions(additions, site, sent_keys=sent)
    notes = publish_films(
        reels, programs, site, sent, unpacked=unpacked, uses_packages=packed.uses_packages
    )
    return packed._replace(notes=[*unpacked.values(), *notes])


def _copy_into(site: Path, files: dict[str, Path], *, replace: bool) -> None:
    """The earlier site goes only once the disk has room for all of the new one."""
    with tempfile.TemporaryDirectory(dir=site, prefix=".draft-") as folder:
        drafts = {
            name: shutil.copyfile(file, Path(folder, str(number)))
            for number, (name, file) in enumerate(files.items())
        }
        if replace:
            _remove_earlier_site(site)
        for name, draft in drafts.items():
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(site / name)


def site_files(folders: Sequence[Path]) -> dict[str, Path]:
    """Each file by its path within the site. A later folder's file wins.

    pip compiles the console's Python file as it installs, and the result names this machine's path.
    """
    return {
        file.relative_to(folder).as_posix(): file
        for folder in folders
        for file in folder.rglob("*")
        if file.is_file() and file.parent.name != "__pycache__"
    }


def _remove_earlier_site(site: Path) -> None:
    """Source, packages, reels and films that the new site lacks must not stay published."""
    try:
        catalog = _read_catalog(site)
    except (OSError, msgspec.DecodeError):
        catalog = Catalog()
    packages = catalog.packages
    for wheel in site.glob(f"{WHEEL_FOLDER}/*.whl"):
        if wheel.name.startswith(PACKED_PREFIX) or f"{WHEEL_FOLDER}/{wheel.name}" in packages:
            wheel.unlink()
    for file in published_files(site):
        file.unlink(missing_ok=True)
    for name in catalog.films:
        if name.isalnum():
            (site / FILM_FOLDER / f"{name}.film").unlink(missing_ok=True)
    for folder in site.glob("runtime/*"):
        if _RUNTIME_FOLDER.fullmatch(folder.name):
            shutil.rmtree(folder)
