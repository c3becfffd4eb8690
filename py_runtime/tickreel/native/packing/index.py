"""Gets wheels for the browser from the package index, with pip and the user's settings for it."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from packaging.specifiers import SpecifierSet

from tickreel.errors import UsageError
from tickreel.native.packing.cache import UNREACHABLE_SECONDS, cache_folder, is_younger, store
from tickreel.native.packing.platform import BROWSER_PLATFORM, BROWSER_PYTHON

_ANSWER_SECONDS = 24 * 3600
_PATIENCE = {"PIP_DEFAULT_TIMEOUT": "4", "PIP_RETRIES": "1"}
_PLACES = ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_NO_INDEX", "PIP_FIND_LINKS")


class PackageIndex:
    """The index, behind a cache of its answers. `is_unreachable` is set once it gave none."""

    def __init__(self) -> None:
        self.is_unreachable = False

    def wheel(self, name: str, versions: SpecifierSet) -> Path | None:
        """The newest that fits. An answer is asked for again after a day, unless it is final."""
        places = repr([os.environ.get(each) for each in _PLACES])
        folder = cache_folder("index", _digest(places))
        answer = folder / f"{name}-{_digest(str(versions))}.txt"
        known = folder / answer.read_text() if answer.exists() else None
        wheel = known if known is not None and known.is_file() else None
        is_final = wheel is not None and any(each.operator == "==" for each in versions)
        if is_final or (is_younger(answer, _ANSWER_SECONDS) and known in (wheel, folder)):
            return wheel
        has_no_wheels, silence = folder / f"{name}.none", folder / "unreachable"
        if is_younger(has_no_wheels, _ANSWER_SECONDS):
            return wheel
        self.is_unreachable |= is_younger(silence, UNREACHABLE_SECONDS)
        if self.is_unreachable:
            return wheel

        with tempfile.TemporaryDirectory() as scratch:
            done = _download([f"{name}{versions}"], Path(scratch), _PATIENCE)
            for file in Path(scratch).glob("*.whl"):
                store(folder / file.name, file.read_bytes())
                store(answer, file.name.encode())
                return folder / file.name
        if "Retrying" in done.stderr or "from versions:" not in done.stderr:
            self.is_unreachable = "Retrying" in done.stderr
            if self.is_unreachable:
                silence.touch()
        elif wheel is None:
            store(has_no_wheels if "from versions: none" in done.stderr else answer, b"")
        return wheel


def fetch_wheels(requirements: Sequence[str], folder: Path) -> list[Path]:
    """Downloads or copies the wheels of just these, without any cache."""
    done = _download(requirements, folder, {})
    if done.returncode:
        reasons = re.findall(r"^ERROR: (.*)", done.stderr, re.MULTILINE) or [done.stderr.strip()]
        raise UsageError(
            f"Cannot get the packages for the browser, which needs pure-Python or Pyodide wheels. "
            f"pip says: {reasons[-1]}"
        )
    return sorted(folder.glob("*.whl"))


def _download(
    requirements: Sequence[str], folder: Path, defaults: dict[str, str]
) -> "subprocess.CompletedProcess[str]":
    # With -P, a module in the working folder cannot stand in for one that pip imports.
    # pip would choose dependencies by this machine's markers, so it gets none.
    command = [
        *(sys.executable, "-P", "-m", "pip", "download", "--disable-pip-version-check", "--quiet"),
        *("--no-deps", "--only-binary=:all:", "--python-version", BROWSER_PYTHON),
        *("--platform", BROWSER_PLATFORM, "--dest", str(folder), "--", *requirements),
    ]
    variables = defaults | dict(os.environ)
    return subprocess.run(
        command, env=variables, capture_output=True, text=True, errors="replace", check=False
    )


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()
