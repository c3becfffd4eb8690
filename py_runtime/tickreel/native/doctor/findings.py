"""What the doctor says: findings, and the checks that it could not run."""

import json
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from tickreel.reports.report import Report

Kind = Literal[
    "clock",
    "random",
    "uuid",
    "file",
    "thread",
    "socket",
    "subprocess",
    "environment",
    "not_portable",
    "set_order",
    "shared_state",
    "state",
    "restore",
    "changes",
    "draw",
    "snapshot",
    "hang",
    "died",
    "unstable",
    "diverged",
]
Check = Literal[
    "verify",
    "repeat",
    "calls",
    "import",
    "word_size",
    "set_order",
    "hash_seeds",
    "shared_state",
    "snapshot",
    "draw",
    "changes",
    "restore",
    "state",
]


class SourceLine(NamedTuple):
    """A line of the program's source."""

    file: str
    line: int


class Finding(Struct, frozen=True):
    """One fault. `tick` is the first on which it was seen, and 0 stands for `__init__`."""

    kind: Kind
    message: str
    file: str | None = None
    line: int | None = None
    tick: int | None = None

    @classmethod
    def at(
        cls, location: SourceLine | None, kind: Kind, message: str, tick: int | None
    ) -> "Finding":
        file, line = location or (None, None)
        return cls(kind, message, file, line, tick)


class Unchecked(Struct, frozen=True):
    """A check that did not run, or not over the whole reel."""

    check: Check
    reason: str


class Diagnosis(Struct, kw_only=True):
    """The doctor's result for one reel.

    A check of a method that the program lacks is neither `checked` nor `unchecked`.

    `report` is the reel's verification, or None if the program hung or died during it.
    """

    format: int = 1
    file: str
    findings: list[Finding] = []
    checked: list[Check] = []
    unchecked: list[Unchecked] = []
    notes: list[str] = []
    report: Report | None = None

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = msgspec.to_builtins(self)
        return data

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(self.to_dict(), indent=indent)

    @property
    def is_interrupted(self) -> bool:
        return any(finding.kind in ("hang", "died") for finding in self.findings)

    def exit_code(self) -> int:
        if self.is_interrupted:
            return 2
        if self.findings:
            return 1
        return 2 if self.unchecked else 0
