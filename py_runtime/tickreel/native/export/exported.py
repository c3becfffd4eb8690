"""What an export says of the file that it wrote."""

from collections.abc import Sequence
from typing import NamedTuple

from tickreel.native.packing.packages import PinnedPackage
from tickreel.reel.survey import Survey


class Exported(NamedTuple):
    """`contents` reads like "1,200 rows". `warning` is set if the reel is not a whole run."""

    contents: str
    warning: str | None
    packages: Sequence[PinnedPackage] = ()
    files: Sequence[str] = ()


def warning_if_incomplete(found: Survey) -> str | None:
    if found.seal is not None and found.seal.ending != "abandoned":
        return None
    problem = "has no seal" if found.seal is None else "was abandoned"
    return f"The reel {problem}, so the run may have gone on after tick {found.last_tick:,}."
