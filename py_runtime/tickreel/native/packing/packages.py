"""Chooses the versions of the packages that `--with` names: those installed here, if possible."""

import contextlib
import importlib.metadata
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tickreel.errors import UsageError
from tickreel.native.packing.wheels import fetch_wheels, write_wheel
from tickreel.version import __version__

# The browser already has these, and a second copy would replace them.
BUILT_IN = ("tickreel", "msgpack", "msgspec")


class PinnedPackage(NamedTuple):
    """A package in the version that the browser gets.

    `installed` is the version in this Python, which has most likely recorded the reels.
    """

    name: str
    version: str
    installed: str | None
    wheel: str

    @property
    def differs(self) -> bool:
        return self.installed is not None and _release(self.installed) != _release(self.version)


def fetch_packages(requirements: Sequence[str], folder: Path) -> list[PinnedPackage]:
    """Puts their wheels and those of their dependencies into `folder`."""
    if not requirements:
        return []
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        # A package that depends on Tickreel gets this one, and pip looks for no other.
        stand_in = Path(scratch, f"tickreel-{__version__}-py3-none-any.whl")
        write_wheel(stand_in, "tickreel", {}, __version__)
        found = _closest([str(stand_in), *requirements], Path(scratch))
        for wheel in found.values():
            shutil.copyfile(wheel, folder / wheel.name)
    return list(found)


def _closest(requirements: Sequence[str], scratch: Path) -> dict[PinnedPackage, Path]:
    """pip cannot prefer a version, only insist on it, so each installed one is tried in turn."""
    pins: list[str] = []
    tried: set[str] = set()
    found = _fetch(requirements, pins, scratch)
    while other := next((each for each in found if each.differs and each.name not in tried), None):
        tried.add(other.name)
        pin = f"{other.name}=={_release(str(other.installed))}"
        with contextlib.suppress(UsageError):  # it has no wheel, or a requirement rules it out
            found = _fetch(requirements, [*pins, pin], scratch)
            pins.append(pin)
    return found


def _fetch(
    requirements: Sequence[str], pins: list[str], scratch: Path
) -> dict[PinnedPackage, Path]:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    constraints = folder / "constraints.txt"
    constraints.write_text("\n".join(pins))
    found = {_package(wheel): wheel for wheel in fetch_wheels(requirements, folder, constraints)}
    return {package: wheel for package, wheel in found.items() if package.name not in BUILT_IN}


def _package(wheel: Path) -> PinnedPackage:
    name, version, *_ = wheel.name.split("-")
    try:
        installed = importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        installed = None
    return PinnedPackage(name.lower().replace("_", "-"), version, installed, wheel.name)


def _release(version: str) -> str:
    """2.1, 2.1.0 and 2.1.0+cpu are one release."""
    return re.sub(r"(\.0)+$", "", version.partition("+")[0])
