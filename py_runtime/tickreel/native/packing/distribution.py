"""Gets wheels from Pyodide's own distribution, by the lock file that the studio was built with."""

import functools
import hashlib
import http.client
import io
import os
import urllib.error
import urllib.request
import warnings
import zipfile
from pathlib import Path

import msgspec
from packaging.utils import canonicalize_name

from tickreel.errors import ProgramWarning, UsageError
from tickreel.native.packing.cache import UNREACHABLE_SECONDS, cache_folder, is_younger, store
from tickreel.native.packing.platform import BROWSER_PLATFORM
from tickreel.native.packing.wheels import wheel_bytes

ADDRESS_VARIABLE = "TICKREEL_PYODIDE_URL"
LOCK_FILE = Path(__file__).parents[2] / "_pyodide-lock.json"
_PUBLIC_ADDRESS = "https://cdn.jsdelivr.net/pyodide/v{version}/full/"
_TIMEOUT_SECONDS = 4
_MOST_BYTES = 256 * 2**20


class LockedPackage(msgspec.Struct):
    """One entry of the lock file."""

    version: str
    file_name: str
    sha256: str
    depends: list[str]
    package_type: str


class Lock(msgspec.Struct):
    """Pyodide's lock file, with the version of Pyodide."""

    version: str
    packages: dict[str, LockedPackage]


class PyodideDistribution:
    """The distribution, behind a cache. `is_unreachable` is set once it gave no answer."""

    def __init__(self) -> None:
        self.is_unreachable = False
        self._failed: set[str] = set()

    def entry(self, name: str) -> LockedPackage | None:
        return self._packages.get(canonicalize_name(name))

    def is_library(self, name: str) -> bool:
        entry = self.entry(name)
        return entry is not None and entry.package_type == "shared_library"

    def wheels(self, name: str) -> list[Path] | None:
        """Those of the shared libraries that it needs, and last its own. None if any is missing."""
        entry = self._packages[canonicalize_name(name)]
        found: list[Path] = []
        for library in filter(self.is_library, entry.depends):
            if (wheels := self.wheels(library)) is None:
                return None
            found += wheels
        if (file := self._file(entry)) is None:
            return None
        return [*found, _library_wheel(name, file) if self.is_library(name) else file]

    @functools.cached_property
    def _lock(self) -> Lock:
        if not LOCK_FILE.is_file():
            raise UsageError("The studio has not been built; run `npm run build` in the checkout.")
        return msgspec.json.decode(LOCK_FILE.read_bytes(), type=Lock)

    @functools.cached_property
    def _packages(self) -> dict[str, LockedPackage]:
        return {canonicalize_name(name): entry for name, entry in self._lock.packages.items()}

    def _file(self, entry: LockedPackage) -> Path | None:
        file = cache_folder("pyodide") / entry.file_name
        if file.is_file() and _is_intact(file.read_bytes(), entry):
            return file
        if entry.file_name in self._failed:
            return None
        self._failed.add(entry.file_name)
        if (data := self._download(entry.file_name)) is None:
            return None
        if not _is_intact(data, entry):
            _warn(f"{entry.file_name} does not have the hash in Pyodide's lock file")
            return None
        store(file, data)
        return file

    def _download(self, name: str) -> bytes | None:
        public = _PUBLIC_ADDRESS.format(version=self._lock.version)
        address = (os.environ.get(ADDRESS_VARIABLE) or public).rstrip("/")
        if not address.startswith(("https://", "http://", "file://")):
            raise UsageError(f"{ADDRESS_VARIABLE} must start with https://, http:// or file://.")
        silence = cache_folder("unreachable") / hashlib.sha256(address.encode()).hexdigest()[:12]
        self.is_unreachable |= is_younger(silence, UNREACHABLE_SECONDS)
        if self.is_unreachable:
            return None
        try:
            with urllib.request.urlopen(f"{address}/{name}", timeout=_TIMEOUT_SECONDS) as response:
                data: bytes = response.read(_MOST_BYTES)
                return data
        except urllib.error.HTTPError as error:
            error.close()
            _warn(f"Pyodide's distribution answered {error.code} for {name}")
        except (OSError, http.client.HTTPException, ValueError):
            if address.startswith("file://"):
                _warn(f"Pyodide's distribution has no {name}")
            else:
                self.is_unreachable = True
                silence.touch()
        return None


def _warn(problem: str) -> None:
    message = f"{problem}, so it is left out; check {ADDRESS_VARIABLE} and your proxy."
    warnings.warn(message, ProgramWarning, stacklevel=2)


def _is_intact(data: bytes, entry: LockedPackage) -> bool:
    return hashlib.sha256(data).hexdigest() == entry.sha256


def _library_wheel(name: str, archive: Path) -> Path:
    """Pyodide looks for shared libraries in site-packages too, so they install like a package."""
    project = canonicalize_name(name).replace("-", "_")
    with zipfile.ZipFile(io.BytesIO(data := archive.read_bytes())) as given:
        files = {each: given.read(each) for each in given.namelist() if not each.endswith("/")}
    build, tag = hashlib.sha256(data).hexdigest()[:8], f"py3-none-{BROWSER_PLATFORM}"
    wheel = archive.with_name(f"{project}-1-0{build}-{tag}.whl")
    store(wheel, wheel_bytes(project, files, tag=tag))
    return wheel
