import contextlib
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.common import Data, Packages, Programs, print_packed
from tickreel.cli.terminal import print_line, spinner
from tickreel.native.packing.site import SiteOptions
from tickreel.native.server.server import listen
from tickreel.native.server.studio import prepared_studio

EXAMPLES = (
    "tickreel studio",
    "tickreel studio game.reel --program game.py",
    "tickreel studio runs/ --program game.py",
    "tickreel studio run.reel --program game.py:Game --with networkx==3.4 --data levels",
    "tickreel studio run.reel --program model.py:Model --native",
)


def run(
    reel: Annotated[
        Path | None,
        typer.Argument(metavar="REEL_OR_DIR", help="A reel, a series or a folder of them."),
    ] = None,
    program: Programs = None,
    package: Packages = None,
    data: Data = None,
    native: Annotated[bool, typer.Option("--native", help="Always replay in this Python.")] = False,
    watch: Annotated[
        bool,
        typer.Option(
            "--watch/--no-watch", help="Verify again when a program or the reel is saved."
        ),
    ] = True,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes any free one."),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Serve the studio on this machine."""
    options = SiteOptions(program or (), package or (), [path.absolute() for path in data or ()])
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        with spinner("Preparing the studio"):
            prepared = prepared_studio(reel, options, native=native, watch=watch)
            content, address, packed = stack.enter_context(prepared)
        print_packed(packed)
        with listen(port, content) as server:
            url = server.url + address
            print_line(f"The studio is at {url}\nPress Ctrl+C to stop.")
            if not no_open:
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            server.serve_forever()
