"""The studio as static files, with the user's programs installed in it."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from tickreel.errors import UsageError
from tickreel.replay.catalog import CATALOG_FILE, Catalog
from tickreel.sim.simulation import Program
from tickreel.tools.wheels import check_data, fetch_wheels, is_built_in, pack_program

BUILT_SITE = Path(__file__).parents[1] / "_site"
WHEEL_FOLDER = "programs"


class Additions(NamedTuple):
    """What a site holds beyond the studio and its samples."""

    programs: Sequence[Program] = ()
    packages: Sequence[str] = ()
    data: Sequence[Path] = ()


def built_site() -> Path:
    if not (BUILT_SITE / "index.html").is_file():
        raise UsageError("The studio has not been built; run `npm run build` in the checkout.")
    return BUILT_SITE


def write_additions(additions: Additions, site: Path) -> None:
    """Writes the catalog and the wheels that it names into an empty folder."""
    check_data(additions.data, additions.programs)
    folder = site / WHEEL_FOLDER
    folder.mkdir()
    catalog = Catalog()
    for wheel in fetch_wheels(additions.packages, folder) if additions.packages else ():
        if is_built_in(wheel):
            wheel.unlink()
        else:
            catalog.packages.append(f"{WHEEL_FOLDER}/{wheel.name}")
    for program in additions.programs:
        catalog.programs.append(pack_program(program, additions.data, site, WHEEL_FOLDER))
    (site / CATALOG_FILE).write_bytes(msgspec.json.encode(catalog))


def write_site(target: Path, additions: Additions, *, replace: bool) -> None:
    """Other files in `target`, such as reels to link to, are left as they are."""
    studio = built_site()
    if target.exists() and not target.is_dir():
        raise UsageError(f"{target} is a file; name a folder.")
    taken = [entry.name for entry in studio.iterdir() if (target / entry.name).exists()]
    if taken and not replace:
        raise UsageError(f"{target / min(taken)} exists; choose another folder or add --replace.")

    with tempfile.TemporaryDirectory() as scratch:
        write_additions(additions, Path(scratch))  # first, because it may fail
        _remove_packed_wheels(target)
        for folder in (studio, Path(scratch)):
            _copy_files(folder, target)


def _remove_packed_wheels(site: Path) -> None:
    """Source that the new site no longer offers must not stay published."""
    for wheel in site.glob(f"{WHEEL_FOLDER}/tickreel_program_*.whl"):
        wheel.unlink()


def _copy_files(source: Path, target: Path) -> None:
    # Not copytree, which would hand the private mode of a temporary folder on to the site.
    for file in source.rglob("*"):
        if file.is_file():
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
