"""Says why a program is not reproducible. `docs/reference/doctor.md` lists the checks."""

import os
from collections.abc import Iterable
from pathlib import Path

from tickreel.native.doctor.case import Case, NotImportable, spec_of
from tickreel.native.doctor.examination import examine
from tickreel.native.doctor.findings import Diagnosis, Finding, Unchecked
from tickreel.programs.classes import ProgramLike, describe_all
from tickreel.programs.finding import find_program

__all__ = ["Case", "Diagnosis", "Finding", "Unchecked", "doctor", "examine"]


def doctor(
    path: str | os.PathLike[str],
    *,
    programs: Iterable[ProgramLike] = (),
    any_revision: bool = False,
) -> Diagnosis:
    """Replays a reel in several ways, in child processes, to find what makes it unreproducible.

    Raises Damaged or Unsupported if the reel cannot be replayed at all.
    """
    given = describe_all(programs)
    case = Case.of(Path(path), any_revision=any_revision)
    program = find_program(case.header, given, any_revision=any_revision)
    if program.kind == "app":
        case.loaded = program
    elif program in given:
        try:
            case.specs = [spec_of(program.definition)]
        except NotImportable as error:
            case.loaded, case.not_importable = program, str(error)
    return examine(case)
