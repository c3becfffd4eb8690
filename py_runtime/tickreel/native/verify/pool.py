"""What checks reels, whether on this machine or on a cluster."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from tickreel.reel.slices import Slice
from tickreel.reports.report import Report


class VerifyOptions(NamedTuple):
    """The options for verifying a batch of reels.

    Without `workers`, it is one reel at a time here, and on a cluster as many as that can take.
    `fresh` is for a caller that has run a program, whose modules a child must not inherit.
    """

    programs: Sequence[str] = ()
    any_revision: bool = False
    workers: int | None = None
    timeout: float | None = None
    fresh: bool = False
    scheduler: str | None = None


class Check(Protocol):
    """One reel under way. `report` holds what is known so far."""

    report: Report

    @property
    def fraction(self) -> float: ...

    def poll(self) -> Report | None: ...

    def stop(self) -> None: ...


AnyCheck = TypeVar("AnyCheck", bound=Check)


class VerifierPool(Protocol[AnyCheck]):
    """The processes or workers that verify reels."""

    def has_room(self, running: Collection[AnyCheck]) -> bool: ...

    def start(self, path: Path | Slice) -> AnyCheck: ...

    def wait(self, running: Collection[AnyCheck]) -> None:
        """Waits until one of them has news, and no longer than a moment."""

    def close(self) -> None: ...


def unread(path: Path | Slice) -> Report:
    return Report(file=path.name, verdict="interrupted", message="")


def empty_folder(path: Path) -> Report:
    message = "There is no .reel file in this folder, and no series; check its name."
    return Report(file=path.name, verdict="unsupported", message=message)
