import shlex
from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.common import Data, Packages, Programs, Replace, print_packed
from tickreel.cli.terminal import out, plain, spinner
from tickreel.native.packing.site import SiteOptions, write_site
from tickreel.programs.project_programs import ProjectSpec

EXAMPLES = (
    "tickreel site public",
    "tickreel site public --program game.py:Game --replace",
    "tickreel site public --program adventure.py --reels adventure.reel",
    "tickreel site public --program game.py --reels runs",
)


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the files go.")],
    program: Programs = None,
    package: Packages = None,
    data: Data = None,
    reels: Annotated[
        Path | None,
        typer.Option("--reels", metavar="REEL_OR_DIR", help="Publish and list these reels."),
    ] = None,
    replace: Replace = False,
) -> None:
    """Write the studio as static files, for any web server."""
    specs = [str(each) for each in program or ()]  # all of the project's, for reels yet to come
    options = SiteOptions(specs, package or (), data or ())
    with spinner("Writing the site"):
        packed = write_site(folder, options, replace=replace, listed=reels)
    print_packed(packed)
    serve = shlex.join(["python", "-m", "http.server", "-b", "127.0.0.1", "-d", str(folder)])
    out.print(plain(f"Wrote the studio to {folder}. To try it: {serve}"))
    if program and (packed.files or packed.packages):
        named = " from pyproject.toml" * isinstance(program[0], ProjectSpec)
        held = f"It holds the source of your programs{named} ({', '.join(specs)})"
        out.print(plain(f"{held}, which anyone who can open it can read."))
    if reels is not None:
        what = f"the reels from {reels}" if reels.is_dir() else reels
        out.print(plain(f"Anyone who can open it can read {what}."))
