"""The studio as static files, with the user's programs installed in it."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from tickreel.errors import UsageError
from tickreel.native.folders import own_files
from tickreel.native.packing.imports import warn_of_missing_packages
from tickreel.native.packing.packages import PinnedPackage, fetch_packages
from tickreel.native.packing.publishing import check_file
from tickreel.native.packing.wheels import PACKED_PREFIX, check_data, files_to_pack, pack_program
from tickreel.native.process import run_in_child
from tickreel.native.process.child import without_timeout
from tickreel.programs.catalog import CATALOG_FILE, Catalog
from tickreel.programs.finding import warn_of_twins
from tickreel.programs.loading import load_programs
from tickreel.reel.series import SUFFIX
from tickreel.sim.credentials import Credentials
from tickreel.sim.program import Program

BUILT_SITE = Path(__file__).parents[2] / "_site"
WHEEL_FOLDER = "programs"
_RUNTIME_FOLDER = re.compile(r"(pyodide|tickreel)-[0-9a-f]{12}")


class Additions(NamedTuple):
    """What a site holds beyond the studio and its samples."""

    programs: Sequence[Program] = ()
    packages: Sequence[str] = ()
    data: Sequence[Path] = ()


class SiteOptions(NamedTuple):
    """What `--program`, `--with` and `--data` name."""

    specs: Sequence[str] = ()
    packages: Sequence[str] = ()
    data: Sequence[Path] = ()

    def load(self) -> Additions:
        with contextlib.chdir(Path.cwd()):  # a program may go to another folder
            return Additions(load_programs(self.specs), self.packages, self.data)


class Packed(NamedTuple):
    """The packages that were added, and the names of the user's own files."""

    packages: Sequence[PinnedPackage]
    files: Sequence[str]


def built_site() -> Path:
    if not (BUILT_SITE / "index.html").is_file():
        raise UsageError("The studio has not been built; run `npm run build` in the checkout.")
    return BUILT_SITE


@without_timeout()
def write_additions(additions: Additions, site: Path, *, public: bool = True) -> Packed:
    """Writes the catalog and the wheels that it names into an empty folder.

    It refuses a file with a credential if the site is `public`: not only for this machine's user.
    """
    check_data(additions.data, additions.programs)
    files = [
        pair for each in additions.programs for pair in files_to_pack(each, additions.data).items()
    ]
    folder = site / WHEEL_FOLDER
    folder.mkdir()
    packages = fetch_packages(additions.packages, folder)
    if public:
        _check_additions(files, [folder / each.wheel for each in packages], additions.packages)
    names = [f"{WHEEL_FOLDER}/{package.wheel}" for package in packages]
    _write_catalog(additions.programs, additions.data, names, site)
    warn_of_twins(additions.programs)
    warn_of_missing_packages(additions.programs, additions.data, [site / name for name in names])
    return Packed(packages, sorted({name for name, _ in files}))


def _check_additions(
    files: Sequence[tuple[str, Path]], wheels: Sequence[Path], requirements: Sequence[str]
) -> None:
    credentials = Credentials()
    for name, file in files:
        check_file(file, name, credentials)
    # A package from an index is public already, and many have example keys in their docs.
    named = {Path(each).name for each in requirements}
    for wheel in wheels:
        check_file(wheel, wheel.name, Credentials(shapes=wheel.name in named))


def repack_programs(programs: Sequence[Program], data: Sequence[Path], site: Path) -> None:
    """Replaces the programs of a site that is being served, and keeps its packages."""
    _write_catalog(programs, data, _read_catalog(site).packages, site)


def _write_catalog(
    programs: Sequence[Program], data: Sequence[Path], packages: list[str], site: Path
) -> None:
    packed = [pack_program(each, data, site, WHEEL_FOLDER) for each in dict.fromkeys(programs)]
    draft = site / f"{CATALOG_FILE}.new"
    draft.write_bytes(msgspec.json.encode(Catalog(programs=packed, packages=packages)))
    draft.replace(site / CATALOG_FILE)


def _read_catalog(site: Path) -> Catalog:
    return msgspec.json.decode((site / CATALOG_FILE).read_bytes(), type=Catalog)


def write_site(target: Path, options: SiteOptions, *, replace: bool) -> Packed:
    """Other files in `target`, such as reels to link to, are left as they are."""
    studio = built_site()
    if target.exists() and not target.is_dir():
        raise UsageError(f"{target} is a file; name a folder.")
    for file in sorted(own_files(target)) if target.exists() else ():
        if file.suffix.lower() in (".reel", SUFFIX) and file.is_file():
            check_file(file, str(file), Credentials())

    with tempfile.TemporaryDirectory() as scratch:
        packed = run_in_child(partial(_pack, options, Path(scratch)))  # first, as it may fail
        files = site_files([studio, Path(scratch)])
        taken = [name for name in files if os.path.lexists(target / name)]
        if taken and not replace:
            name = "index.html" if "index.html" in taken else min(taken)
            raise UsageError(f"{target / name} exists; choose another folder or add --replace.")
        target.mkdir(parents=True, exist_ok=True)
        _copy_into(target, files, replace=replace)
    return packed


def _pack(options: SiteOptions, site: Path) -> Packed:
    return write_additions(options.load(), site)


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
    """Each file by its path within the site. A later folder's file wins."""
    return {
        file.relative_to(folder).as_posix(): file
        for folder in folders
        for file in folder.rglob("*")
        if file.is_file()
    }


def _remove_earlier_site(site: Path) -> None:
    """Source and packages that the new site no longer offers must not stay published."""
    try:
        packages = _read_catalog(site).packages
    except (OSError, msgspec.DecodeError):
        packages = []
    for wheel in site.glob(f"{WHEEL_FOLDER}/*.whl"):
        if wheel.name.startswith(PACKED_PREFIX) or f"{WHEEL_FOLDER}/{wheel.name}" in packages:
            wheel.unlink()
    for folder in site.glob("runtime/*"):
        if _RUNTIME_FOLDER.fullmatch(folder.name):
            shutil.rmtree(folder)
