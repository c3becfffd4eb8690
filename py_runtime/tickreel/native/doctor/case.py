"""The reel and program under examination, in a form that another process can take up."""

import ast
import inspect
import os
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tickreel.errors import ProgramWarning
from tickreel.native.doctor import own_code
from tickreel.native.process import Environment, default_timeout
from tickreel.programs.finding import find_program
from tickreel.programs.loading import load_programs
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import Header
from tickreel.reel.survey import survey
from tickreel.sim.program import Program


class NotImportable(Exception):
    """The reason why a fresh process cannot have the program."""


@dataclass
class Case:
    """The reel and the program that the doctor examines.

    `last` includes a tick that crashed. `loaded` reaches a fork, but no fresh process.
    """

    path: Path
    header: Header
    first: int
    last: int
    specs: Sequence[str]
    any_revision: bool
    timeout: float = field(default_factory=default_timeout)
    environment: Environment = field(default_factory=Environment.current)
    loaded: Program | None = None
    not_importable: str | None = None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, path: Path, specs: Sequence[str] = (), *, any_revision: bool = False) -> "Case":
        """Checks the whole file first, so that damage is never taken for a program's fault."""
        with ReelFile(path) as reel:
            found = survey(reel)
        first = reel.with_lead_in().baseline.tick
        last = found.last_tick + (found.crash is not None)
        return cls(path.absolute(), reel.header, first, last, specs, any_revision)

    def program(self) -> Program:
        if self.loaded is None:
            os.chdir(self.environment.folder)
            given = load_programs(self.specs, [self.path])
            # Kept for the diagnosis, or each of the doctor's processes would print them.
            with warnings.catch_warnings(record=True, action="always") as warned:
                self.loaded = find_program(self.header, given, any_revision=self.any_revision)
            self.notes = [str(each.message) for each in warned if each.category is ProgramWarning]
        own_code.claim(self.loaded.definition)
        return self.loaded

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "loaded": None}


def spec_of(program: type) -> str:
    """What `--program` would take for this class. Raises NotImportable."""
    module, name = sys.modules.get(program.__module__), program.__name__
    file = getattr(module, "__file__", None)
    if getattr(module, name, None) is not program:
        raise NotImportable(f"{name} is not at the top level of a module")
    if not isinstance(file, str) or not Path(file).is_file():
        raise NotImportable(f"{name} has no source file")
    if _is_running_unguarded(Path(file), vars(module)):
        raise NotImportable(
            f"importing {Path(file).name} would run the script again, as it has no "
            '`if __name__ == "__main__":` around this call'
        )
    if program.__module__ == "__main__" or "." not in program.__module__:
        return f"{Path(file).absolute()}:{name}"
    return f"{program.__module__}:{name}"


def _is_running_unguarded(file: Path, namespace: dict[str, Any]) -> bool:
    """Whether this call comes from a line of the module that an import would run too."""
    frame = inspect.currentframe()
    while frame is not None and not (frame.f_globals is namespace and frame.f_locals is namespace):
        frame = frame.f_back
    if frame is None:
        return False
    tree = own_code.parse(str(file))
    for statement in tree.body if tree else ():
        is_guard = isinstance(statement, ast.If) and "'__main__'" in ast.unparse(statement.test)
        if is_guard and statement.lineno <= frame.f_lineno <= (statement.end_lineno or 0):
            return False
    return True
