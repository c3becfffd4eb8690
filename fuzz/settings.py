"""A project's `pyproject.toml`. It gives programs, or an error that names the file."""

import json
import tomllib
from pathlib import Path
from random import Random
from typing import Any

from fuzz.target import Target
from fuzz.trees import mutated
from tickreel.errors import UsageError
from tickreel.native.settings import FILE_NAME, project_programs

_PROGRAMS = ["game.py:Game", "src\\game.py", "pack.rules:Game", "pack", ":Game"]
_DOCUMENTS = [
    *({"tool": {"tickreel": {"programs": [each]}, "ruff": {"fix": True}}} for each in _PROGRAMS),
    {"project": {"name": "game"}, "tool": {"tickreel": {"programs": "game.py"}}},
    {"tools": {"Tickrel": {"program": "game.py"}}},
]


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(_entries(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_as_toml, value)) + "]"
    return json.dumps(value)


def _entries(table: dict[str, Any]) -> list[str]:
    return [f"{json.dumps(key)} = {_as_toml(item)}" for key, item in table.items()]


def _seeds(scratch: Path) -> list[bytes]:
    for name in (".git/HEAD", "game.py", "src/game.py", "pack/__main__.py", "pack/rules.py"):
        (scratch / name).parent.mkdir(exist_ok=True)
        (scratch / name).touch()
    written = ["\n".join(_entries(each)).encode() for each in _DOCUMENTS]
    return [*written, b"[tool.tickreel]\nprograms = ['game.py:Game'] # the game\n"]


def _mutate(data: bytes, chance: Random) -> bytes | None:
    try:
        document = mutated(tomllib.loads(data.decode()), chance, _DOCUMENTS)
        return "\n".join(_entries(document)).encode() if chance.random() < 0.7 else None
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None


def _check(data: bytes, scratch: Path) -> None:
    (scratch / FILE_NAME).write_bytes(data)
    for folder in (scratch, scratch / "src"):
        try:
            project_programs(folder)
        except UsageError as error:
            assert FILE_NAME in str(error), "the message does not name the file"


SETTINGS = Target(_seeds, _mutate, _check)
