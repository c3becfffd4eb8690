from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.common import Data, Packages, Programs, Replace, print_packed
from tickreel.cli.terminal import out, plain
from tickreel.native.packing.site import SiteOptions, write_site

EXAMPLES = (
    "tickreel site public",
    "tickreel site public --program game.py:Game --replace",
    "tickreel site public --program adventure.py",
)


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the files go.")],
    program: Programs = None,
    package: Packages = None,
    data: Data = None,
    replace: Replace = False,
) -> None:
    """Write the studio as static files, for any web server."""
    options = SiteOptions(program or (), package or (), data or ())
    print_packed(*write_site(folder, options, replace=replace))
    out.print(plain(f"Wrote the studio to {folder}."))
    if program:
        out.print("It holds the source of your programs, which anyone who can open it can read.")
