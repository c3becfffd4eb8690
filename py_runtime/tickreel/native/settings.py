"""Reads `[tool.tickreel]` in the `pyproject.toml` of the project that the user works in.

The search starts at the working folder and never at a reel, since a reel must not select code.
"""

import difflib
import os
import stat
import tomllib
from pathlib import Path
from typing import Any

from tickreel.errors import UsageError
from tickreel.programs.loading import is_file_name, split_spec
from tickreel.programs.project_programs import ProjectSpec
from tickreel.programs.source import module_file

FILE_NAME = "pyproject.toml"

_EXAMPLE = 'programs = ["game.py:Game"]'


def project_programs(folder: Path) -> list[str]:
    """The programs of the nearest table, as `--program` would name them in `folder`."""
    for home in (folder, *folder.parents):
        file = home / FILE_NAME
        if _is_usable(file) and (table := _table_in(file)) is not None:
            return [ProjectSpec(_seen_from(folder, file, each)) for each in _programs(file, table)]
        if os.path.lexists(home / ".git"):
            break  # what lies above belongs to another project
    return []


def _is_usable(file: Path) -> bool:
    """Not another user's file in a folder such as /tmp, where anyone may put one."""
    if not os.path.isfile(file):  # noqa: PTH113 - which never raises
        return False
    is_shared = file.parent.stat().st_mode & stat.S_ISVTX
    return not is_shared or file.lstat().st_uid == os.getuid()


def _table_in(file: Path) -> object | None:
    data = file.read_bytes()
    try:
        document = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        if b"tool.tickreel" not in data.replace(b"\0", b""):
            return None  # it is some other tool's to complain of
        if isinstance(error, UnicodeDecodeError):
            raise UsageError(f"{file} is not UTF-8, as TOML must be; save it as UTF-8.") from None
        raise UsageError(f"{file} is not valid TOML: {error}.") from None
    tools = _entries(document.get("tool"))
    if "tickreel" in tools:
        table: object = tools["tickreel"]
        return table
    for prefix, tables in (("tool.", tools), ("tools.", document.get("tools")), ("", document)):
        for name, inner in _entries(tables).items():
            is_alike = difflib.get_close_matches(name.lower(), ["tickreel"], cutoff=0.8)
            if is_alike and {"program", "programs"} & _entries(inner).keys():
                raise UsageError(f"{file} has [{prefix}{name}]; write [tool.tickreel].")
    return None


def _entries(table: object) -> dict[str, Any]:
    return table if isinstance(table, dict) else {}


def _programs(file: Path, table: object) -> list[str]:
    if not isinstance(table, dict):
        raise UsageError(f"In {file}, tool.tickreel must be a table with {_EXAMPLE}.")
    for key in sorted(table.keys() - {"programs"}):
        raise UsageError(
            f"[tool.tickreel] in {file} has no setting {key!r}; its one setting is {_EXAMPLE}."
        )
    programs = table.get("programs", [])
    programs = [programs] if isinstance(programs, str) else programs
    if not isinstance(programs, list) or not all(isinstance(each, str) for each in programs):
        raise UsageError(f"[tool.tickreel] in {file} needs a list of names, as in {_EXAMPLE}.")
    return [each.strip() for each in programs]


def _seen_from(folder: Path, file: Path, spec: str) -> str:
    home = file.parent
    target, class_name = split_spec(spec.replace("\\", "/"))
    place: Path | None = home / target
    if is_file_name(target) or not target:
        if not target or not os.path.exists(home / target):  # noqa: PTH110 - which never raises
            raise UsageError(
                f"[tool.tickreel] in {file} names {spec!r}, and there is no such file; write its "
                "path from that file's folder."
            )
    elif folder == home:
        place = None
    else:  # a module beside the file cannot be imported from further down
        parts = target.split(".")
        choices = [parts, [*parts, "__init__"]]
        choices[:0] = [] if class_name else [[*parts, "__main__"]]
        place = next(filter(None, (module_file(home, each) for each in choices)), None)
    if place is not None and not Path(target).is_absolute():
        target = Path(os.path.relpath(place, folder)).as_posix()
    return f"{target}:{class_name}" if class_name else target
