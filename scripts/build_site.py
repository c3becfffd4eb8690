"""Builds the studio into the package: Python for the browser, the sample reels, and the pages."""

import hashlib
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "py_runtime"))  # while its wheel is built, it is not installed

from notices import write_notices  # noqa: E402

from tickreel.native.packing.distribution import LOCK_FILE  # noqa: E402
from tickreel.native.packing.index import fetch_wheels  # noqa: E402
from tickreel.native.packing.site import Additions, write_additions  # noqa: E402
from tickreel.samples import SAMPLES, driver_of  # noqa: E402
from tickreel.samples.courier import driver  # noqa: E402

BUILD = ROOT / "build"
PUBLIC = BUILD / "public"
PYODIDE = ROOT / "node_modules" / "pyodide"
BROWSER_PACKAGES = ("msgpack==1.2.4", "msgspec==0.23.0", "micropip==0.11.1")
NATIVE_ONLY = shutil.ignore_patterns(
    "__pycache__",
    "_site",
    "_single",
    "_host",
    LOCK_FILE.name,
    "host",
    "cli",
    "importer",
    "native",
    "__main__.py",
    "pytest_plugin.py",
)


def main() -> None:
    if not PYODIDE.is_dir():
        run("npm", "ci", "--include=dev", "--no-audit", "--no-fund")
    shutil.rmtree(PUBLIC, ignore_errors=True)
    shutil.copytree(ROOT / "static", PUBLIC, ignore=shutil.ignore_patterns("*.html", "host"))
    wheels = browser_wheels()
    folders = {
        "pyodide": publish(pyodide_files(wheels["micropip"])),
        "tickreel": publish(tickreel_files([wheels["msgpack"], wheels["msgspec"]])),
    }
    (BUILD / "runtime.json").write_text(json.dumps(folders))
    write_additions(Additions(), PUBLIC)
    write_notices(ROOT, list(wheels.values()), PUBLIC / "notices.txt")
    for config in ("vite.config.ts", "vite.single.config.ts", "vite.host.config.ts"):
        run("node", "node_modules/vite/bin/vite.js", "build", "-c", config, "--logLevel", "error")


def browser_wheels() -> dict[str, Path]:
    folder = BUILD / "wheels" / "+".join(BROWSER_PACKAGES)
    wheels = sorted(folder.glob("*.whl"))
    if len(wheels) != len(BROWSER_PACKAGES):
        wheels = fetch_wheels(BROWSER_PACKAGES, folder)
    return {wheel.name.partition("-")[0]: wheel for wheel in wheels}


def pyodide_files(micropip: Path) -> Path:
    version = json.loads((PYODIDE / "package.json").read_bytes())["version"]
    stdlib = BUILD / f"stdlib-{version}.zip"
    if not stdlib.exists():
        run("node", "scripts/compile-python.js", "stdlib", PYODIDE / "python_stdlib.zip", stdlib)

    installer = BUILD / f"{micropip.stem}-{version}.gzip"
    if not installer.exists():
        run("node", "scripts/compile-python.js", "packages", micropip, installer)

    folder = empty_folder("pyodide")
    shutil.copy(stdlib, folder / "python_stdlib.zip")
    shutil.copy(installer, folder / "micropip.gzip")
    shutil.copy(PYODIDE / "pyodide.asm.wasm", folder)
    # Many servers do not know that .mjs is JavaScript.
    shutil.copy(PYODIDE / "pyodide.mjs", folder / "pyodide.js")
    shutil.copy(PYODIDE / "pyodide.asm.mjs", folder / "pyodide.asm.js")
    # With no packages listed, nothing can be fetched from Pyodide's own index.
    lock = json.loads((PYODIDE / "pyodide-lock.json").read_bytes())
    (folder / "pyodide-lock.json").write_text(json.dumps({**lock, "packages": {}}))
    LOCK_FILE.write_text(json.dumps({"version": version, "packages": lock["packages"]}))
    return folder


def tickreel_files(dependencies: list[Path]) -> Path:
    packages = empty_folder("packages")
    shutil.copytree(ROOT / "py_runtime" / "tickreel", packages / "tickreel", ignore=NATIVE_ONLY)
    for sample_driver in packages.glob("tickreel/**/samples/*/driver.py"):
        sample_driver.unlink()
    for wheel in dependencies:
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(packages)
    sources = shutil.make_archive(str(packages), "zip", packages)

    folder = empty_folder("tickreel")
    run("node", "scripts/compile-python.js", "packages", sources, folder / "packages.gzip")
    for sample in SAMPLES:
        driver_of(sample).record(folder / f"{sample}.reel")
    diverging = driver.CourierWithDetourPay
    driver.record(folder / "courier-diverged.reel", program=diverging, detail="full")
    return folder


def publish(folder: Path) -> str:
    """Moves a folder into the site under a name from its contents, so no cache can be stale."""
    digest = hashlib.blake2b(digest_size=6)
    for file in sorted(folder.iterdir()):
        digest.update(file.read_bytes())
    name = f"runtime/{folder.name}-{digest.hexdigest()}/"
    shutil.move(folder, PUBLIC / name)
    return name


def empty_folder(name: str) -> Path:
    folder = BUILD / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def run(tool: str, *arguments: str | Path) -> None:
    program = shutil.which(tool)
    if program is None:
        sys.exit(f"Building Tickreel needs Node 20 or later, and {tool} is not on PATH.")
    subprocess.run([program, *arguments], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
