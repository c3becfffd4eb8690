"""Collects the licences of everything that the site bundles."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path

_RULE = "\n\n" + "=" * 79 + "\n"


def write_notices(root: Path, wheels: list[Path], target: Path) -> None:
    sections = [
        (root / "NOTICE").read_text(encoding="utf-8"),
        "Tickreel\n\n" + (root / "LICENSE").read_text(encoding="utf-8"),
        *_npm_notices(root),
        *map(_wheel_notice, wheels),
    ]
    target.write_text(_RULE.join(section.strip() for section in sections) + "\n", encoding="utf-8")


def _npm_notices(root: Path) -> Iterator[str]:
    packages = json.loads((root / "package-lock.json").read_bytes())["packages"]
    for path, package in packages.items():
        name = path.rpartition("node_modules/")[2]
        if not path or package.get("dev") or name.startswith("@types/") or name == "ws":
            continue  # none of these reaches the page
        files = sorted((root / path).glob("[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*"))
        texts = [file.read_text(encoding="utf-8") for file in files]
        yield "\n\n".join([f"{name} {package['version']} ({package['license']})", *texts])


def _wheel_notice(wheel: Path) -> str:
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/licenses/" in name]
        texts = [archive.read(name).decode().strip() for name in names]
    return "\n\n".join([" ".join(wheel.name.split("-")[:2]), *filter(None, texts)])
