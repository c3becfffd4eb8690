"""Packs a user's program as a wheel, and fetches the wheels of its dependencies for Pyodide."""

import base64
import hashlib
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tickreel.errors import UsageError
from tickreel.replay.catalog import PackedProgram
from tickreel.sim.simulation import Program, name_of, revision_of
from tickreel.sim.source import source_of

BROWSER_PYTHON = "3.14"
BROWSER_PLATFORM = "pyemscripten_2026_0_wasm32"
# The browser already has these, and a second copy would replace them.
_BUILT_IN = ("tickreel-", "msgpack-", "msgspec-")
_ZIP_DATE = (2020, 1, 1, 0, 0, 0)


def pack_program(program: Program, data: Sequence[Path], site: Path, into: str) -> PackedProgram:
    """Each program gets a folder of its own, so that two revisions of game.py can be installed."""
    source = source_of(program)
    if source is None or "." in program.__qualname__:
        raise UsageError(
            f"{program.__name__} cannot be packed: it must be a top-level class in a .py file."
        )
    local_data = [file for file in _files_in(data) if file.is_relative_to(source.root)]
    files = {
        file.relative_to(source.root).as_posix(): file.read_bytes()
        for file in sorted({*source.files, *local_data})
    }
    digest = hashlib.blake2b(repr(files).encode(), digest_size=8).hexdigest()
    project, folder = f"tickreel_program_{digest}", f"tickreel_programs/{digest}"
    wheel = f"{into}/{project}-1-py3-none-any.whl"
    write_wheel(site / wheel, project, {f"{folder}/{name}": files[name] for name in files})
    target = f"{source.main.relative_to(source.root).as_posix()}:{program.__name__}"
    return PackedProgram(name_of(program), revision_of(program), wheel, folder, target)


def check_data(data: Sequence[Path], programs: Sequence[Program]) -> None:
    roots = [source.root for program in programs if (source := source_of(program))]
    for path in data:
        if not path.exists():
            raise UsageError(f"There is no file or folder {path}.")
        if not any(path.resolve().is_relative_to(root) for root in roots):
            raise UsageError(f"{path} is not in the folder of a --program; move it there.")


def write_wheel(path: Path, project: str, files: Mapping[str, bytes]) -> None:
    info = f"{project}-1.dist-info"
    contents = {
        **files,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {project}\nVersion: 1\n".encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = [f'"{name}",sha256={_checksum(data)},{len(data)}\n' for name, data in contents.items()]
    contents[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in contents.items():
            wheel.writestr(zipfile.ZipInfo(name, _ZIP_DATE), data, zipfile.ZIP_DEFLATED)


def fetch_wheels(requirements: Sequence[str], folder: Path) -> list[Path]:
    """Downloads each package or copies each wheel, with its dependencies, as Pyodide needs them."""
    for requirement in requirements:
        if (
            requirement.endswith(".whl")
            and "://" not in requirement
            and not Path(requirement).is_file()
        ):
            raise UsageError(f"There is no wheel {requirement}.")
    command = [
        *(sys.executable, "-m", "pip", "download", "--disable-pip-version-check", "--quiet"),
        *("--only-binary=:all:", "--python-version", BROWSER_PYTHON),
        *("--platform", BROWSER_PLATFORM, "--dest", str(folder), "--", *requirements),
    ]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        reasons = re.findall(r"^ERROR: (.*)", done.stderr, re.MULTILINE) or [done.stderr.strip()]
        raise UsageError(
            f"Cannot get {', '.join(requirements)} for the browser, which needs pure-Python or "
            f"Pyodide wheels. pip says: {reasons[-1]}"
        )
    return sorted(folder.glob("*.whl"))


def is_built_in(wheel: Path) -> bool:
    return wheel.name.lower().startswith(_BUILT_IN)


def _files_in(paths: Sequence[Path]) -> Iterator[Path]:
    for path in map(Path.resolve, paths):
        if path.is_file():
            yield path
            continue
        for file in path.rglob("*"):
            parts = file.relative_to(path).parts
            if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
                yield file


def _checksum(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
