"""Where the browser's copy of one package comes from."""

import email
import hashlib
import tempfile
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename
from packaging.version import Version

from tickreel.errors import UsageError
from tickreel.native.packing.cache import store
from tickreel.native.packing.distribution import PyodideDistribution
from tickreel.native.packing.index import PackageIndex, fetch_wheels
from tickreel.native.packing.installed import InstalledPackage, InstalledPackages
from tickreel.native.packing.wheels import wheel_bytes


class BrowserPackage(NamedTuple):
    """A package in the version that the browser gets.

    `installed` is the version in this Python, which has most likely recorded the reels. `wheels`
    end with its own. It `is_copy` if it was made of the installed files, and `is_public` if it is
    known to be on an index.
    """

    name: str
    version: str
    installed: str | None
    wheels: Sequence[Path]
    requires: Sequence[str]
    is_copy: bool = False
    is_public: bool = True

    @property
    def differs(self) -> bool:
        return self.installed is not None and _release(self.installed) != _release(self.version)


class PackageSources:
    """The installed files, the index and Pyodide's distribution.

    `imported` are the top-level modules that replay imports. New wheels go into `scratch`.
    """

    def __init__(self, installed: InstalledPackages, imported: Collection[str], scratch: Path):
        self.installed = installed
        self._imported = imported
        self._scratch = scratch
        self._index = PackageIndex()
        self._distribution = PyodideDistribution()
        self._chosen: dict[tuple[str, SpecifierSet], BrowserPackage | None] = {}

    @property
    def is_offline(self) -> bool:
        return self._index.is_unreachable or self._distribution.is_unreachable

    def choose(self, name: str, versions: SpecifierSet) -> BrowserPackage | None:
        """The installed version if it fits and can be had, or else another that fits."""
        if (name, versions) not in self._chosen:
            attempts = (attempt() for attempt in self._attempts(name, versions))
            self._chosen[name, versions] = next(filter(None, attempts), None)
        return self._chosen[name, versions]

    def given_wheel(self, place: str) -> BrowserPackage:
        """One that `--with` names by its file or address."""
        if "://" not in place and not Path(place).is_file():
            raise UsageError(f"There is no wheel {place}.")
        [wheel] = fetch_wheels([place], Path(tempfile.mkdtemp(dir=self._scratch)))
        return self._from_wheels([wheel])._replace(is_public=False)

    def _attempts(
        self, name: str, versions: SpecifierSet
    ) -> Iterator[Callable[[], BrowserPackage | None]]:
        here = self.installed.named(name)
        if here is not None and versions.contains(here.version, prereleases=True):
            yield partial(self._copy_of, here)
            if here.is_local and not versions:
                return  # a package of its name elsewhere may be a stranger's
            yield partial(self._from_index, name, SpecifierSet(f"=={here.version.public}"))
            yield partial(self._from_distribution, name, SpecifierSet(f"=={here.version.public}"))
        yield partial(self._from_index, name, versions)
        yield partial(self._from_distribution, name, versions)

    def _copy_of(self, package: InstalledPackage) -> BrowserPackage | None:
        if (listed := package.pure_files(self._imported)) is None:
            return None
        project, version = package.name.replace("-", "_"), package.version
        files = {name: file.read_bytes() for name, file in sorted(listed.items())}
        data = wheel_bytes(project, files, version.public)
        # An editable package changes within a version, and no cache may serve the old one.
        build = hashlib.blake2b(data, digest_size=4).hexdigest()
        wheel = self._scratch / f"{project}-{version.public}-0{build}-py3-none-any.whl"
        store(wheel, data)
        facts = package.name, version.public, str(version), [wheel], package.requires
        return BrowserPackage(*facts, is_copy=True, is_public=not package.is_local)

    def _from_index(self, name: str, versions: SpecifierSet) -> BrowserPackage | None:
        wheel = self._index.wheel(name, versions)
        return None if wheel is None else self._from_wheels([wheel])

    def _from_distribution(self, name: str, versions: SpecifierSet) -> BrowserPackage | None:
        distribution = self._distribution
        entry = distribution.entry(name)
        if entry is None or distribution.is_library(name):
            return None
        if not versions.contains(entry.version, prereleases=True):
            return None
        if (wheels := distribution.wheels(name)) is None:
            return None
        requires = [each for each in entry.depends if not distribution.is_library(each)]
        return self._from_wheels(wheels)._replace(requires=requires)

    def _from_wheels(self, wheels: list[Path]) -> BrowserPackage:
        name, version, *_ = parse_wheel_filename(wheels[-1].name)
        with zipfile.ZipFile(wheels[-1]) as archive:
            listed = [each for each in archive.namelist() if each.endswith(".dist-info/METADATA")]
            metadata = email.message_from_bytes(archive.read(min(listed, key=len)))
        here = self.installed.named(name)
        requires = metadata.get_all("Requires-Dist") or []
        return BrowserPackage(
            name, str(version), str(here.version) if here else None, wheels, requires
        )


def _release(version: str) -> Version:
    """2.1, 2.1.0 and 2.1.0+cpu are one release."""
    return Version(Version(version).public)
