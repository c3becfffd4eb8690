"""What the commands for scripts and worlds share. The room is imported only when one runs."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tickreel.errors import UsageError
from tickreel.programs.loading import load_program
from tickreel.sim.authored import Invalid

if TYPE_CHECKING:
    from tickreel.room import Room


def load_operator(spec: str | None) -> "type[Room]":
    from tickreel.room import Room

    if spec is None:
        return Room
    with contextlib.chdir(Path.cwd()):
        operator = load_program(spec).definition
    if operator is Room or not issubclass(operator, Room):
        raise UsageError(f"{spec} is no operator; it needs a subclass of tickreel.room.Room.")
    return operator


@contextlib.contextmanager
def naming(file: Path) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise UsageError(f"{file}: {error}") from None
