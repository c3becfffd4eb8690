"""The options and the output that commands share."""

import contextlib
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from rich.console import Console
from rich.text import Text

from tickreel.errors import UsageError
from tickreel.replay.loading import load_program
from tickreel.replay.views.facts import Fact
from tickreel.sim.simulation import Program
from tickreel.tools.site import Additions

Programs = Annotated[
    list[str] | None,
    typer.Option(
        "--program",
        metavar="FILE.py:CLASS",
        help="A program to use, also as package.module:Class. May be repeated.",
    ),
]
Packages = Annotated[
    list[str] | None,
    typer.Option(
        "--with",
        metavar="PACKAGE_OR_WHEEL",
        help="A dependency that the programs need in the browser. May be repeated.",
    ),
]
Data = Annotated[
    list[Path] | None,
    typer.Option("--data", help="A file or folder that the programs read. May be repeated."),
]
AnyRevision = Annotated[
    bool, typer.Option("--any-revision", help="Replay under the installed revision.")
]
Replace = Annotated[bool, typer.Option("--replace", help="Overwrite what is there.")]
Reel = Annotated[Path, typer.Argument(metavar="REEL", help="The .reel file.")]

out = Console(soft_wrap=True, highlight=False, markup=False, emoji=False)
err = Console(soft_wrap=True, highlight=False, markup=False, emoji=False, stderr=True)

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def examples(*commands: str) -> str:
    keep_lines = "\b"
    return "\n".join([keep_lines, "Examples:", *(f"  {command}" for command in commands)])


def plain(text: str, style: str = "") -> Text:
    """Text from a reel, which must not be able to steer the terminal."""
    return Text(_CONTROL_CHARACTERS.sub(lambda found: repr(found[0])[1:-1], text), style)


def fail(message: str, code: int = 2) -> NoReturn:
    err.print(Text("Error: ", "bold red") + plain(message))
    sys.exit(code)


def print_facts(facts: Iterable[Fact]) -> None:
    for fact in facts:
        out.print(Text.assemble((f"{fact.label:<13}", "dim"), plain(fact.text)))


def load_programs(specs: Sequence[str] | None) -> list[Program]:
    with contextlib.redirect_stdout(sys.stderr):
        return [load_program(spec) for spec in specs or ()]


def additions(
    programs: Sequence[str] | None, packages: Sequence[str] | None, data: Sequence[Path] | None
) -> Additions:
    return Additions(load_programs(programs), packages or (), data or ())


def check_output(path: Path, *, replace: bool) -> None:
    """Refuses before the work is done, not after."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder; name a file.")
    if path.exists() and not replace:
        raise UsageError(f"{path} exists; choose another name or add --replace.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}.")
