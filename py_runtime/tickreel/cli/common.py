"""The options, checks and output that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tickreel.cli.terminal import err, plain, warn
from tickreel.errors import UsageError
from tickreel.native.settings import project_programs
from tickreel.reel.drafts import check_name, write_whole
from tickreel.sim.values.text import joined

if TYPE_CHECKING:  # slow to import, and few commands pack
    from tickreel.native.export.request import Exported
    from tickreel.native.packing.site import Packed


def _or_the_projects(given: list[str] | None) -> list[str]:
    return given or project_programs(Path.cwd())


Programs = Annotated[
    list[str] | None,
    typer.Option(
        "--program",
        "--operator",
        metavar="PROGRAM",
        help="The file or module that the reel is of, with :Class if that is not clear, or a "
        "room's operator. May be repeated. The default is [tool.tickreel] in pyproject.toml.",
        callback=_or_the_projects,
    ),
]
Operator = Annotated[
    str | None,
    typer.Option(metavar="FILE.py", help="The file with a world's modules and executors."),
]
Packages = Annotated[
    list[str] | None,
    typer.Option(
        "--with",
        metavar="PACKAGE_OR_WHEEL",
        help="A further package for the browser, or a version of one. May be repeated.",
    ),
]
Data = Annotated[
    list[Path] | None,
    typer.Option(
        "--data", metavar="PATH", help="A file or folder that the programs read. May be repeated."
    ),
]
AnyRevision = Annotated[
    bool, typer.Option("--any-revision", help="Replay under the installed revision.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Replace = Annotated[bool, typer.Option("--replace", help="Overwrite what is there.")]
Details = Annotated[bool, typer.Option("--details", help="Put values and tracebacks into reports.")]
ReportFile = Annotated[
    Path | None, typer.Option("--report", metavar="FILE", help="Write a .json or .html report.")
]
Reel = Annotated[Path, typer.Argument(metavar="REEL", help="The .reel file.")]


def examples(*commands: str) -> str:
    keep_lines = "\b"
    return "\n".join([keep_lines, "Examples:", *(f"  {command}" for command in commands)])


def print_packed(packed: "Packed | Exported") -> None:
    packages, files, lacking = packed.packages, packed.files, packed.lacking
    if packages:
        listed = ", ".join(f"{package.name} {package.version}" for package in packages)
        err.print(plain(f"Packed {listed}."))
    for package in packages:
        if package.differs:
            warn(
                f"the browser gets {package.name} {package.version} and this Python has "
                f"{package.installed}; if a reel diverges only there, record with the same version."
            )
    if lacking:
        why = "could not be downloaded now" if packed.is_offline else "has no wheel for the browser"
        outcome = "If the program really uses that, the page shows this Python's replay."
        err.print(plain(f"Left out what {why}: {', '.join(lacking)}. {outcome}"))
    if files:
        err.print(plain(f"Packed your files: {', '.join(files)}"))
    for note in packed.notes:
        err.print(plain(note))


def check_report_file(
    path: Path | None, *, replace: bool, suffixes: tuple[str, ...] = (".json", ".html")
) -> None:
    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        choices = joined(suffixes, " or ")
        raise UsageError(f"--report goes by the file's name; end it in {choices}.")
    check_output(path, replace=replace)


def write_report(path: Path, text: str, *, replace: bool) -> None:
    check_output(path, replace=replace)  # it may have appeared meanwhile
    write_whole(path, text.encode("utf-8", "backslashreplace"), replace=replace)


def check_output(path: Path, *, replace: bool) -> None:
    """Refuses before the work is done, not after."""
    check_name(path, replace=True)
    if os.path.lexists(path) and not replace:
        raise UsageError(f"{path} exists; choose another name or add --replace.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}.")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise UsageError(f"There is no permission to write {path}; choose another place.")
