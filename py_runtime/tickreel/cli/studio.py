import contextlib
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Annotated
from urllib.parse import quote, urlencode

import typer

from tickreel.cli.common import Data, Packages, Programs, additions
from tickreel.cli.terminal import print_line
from tickreel.errors import UsageError
from tickreel.tools.server import listen
from tickreel.tools.site import built_site, write_additions

EXAMPLES = (
    "tickreel studio",
    "tickreel studio run.reel --program game.py:Game",
    "tickreel studio run.reel --program game.py:Game --with networkx --data levels",
)


def run(
    reel: Annotated[Path | None, typer.Argument(metavar="REEL", help="A reel to open.")] = None,
    program: Programs = None,
    package: Packages = None,
    data: Data = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes any free one."),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Serve the studio on this machine."""
    files, query = {}, ""
    if reel is not None:
        if not reel.is_file():
            kind = "folder" if reel.is_dir() else "pipe or device"
            problem = f"is a {kind}, not a reel" if reel.exists() else "does not exist"
            raise UsageError(f"{reel} {problem}.")
        name = reel.name.encode(errors="replace").decode()
        files[f"reels/{name}"] = reel.resolve()
        query = "?" + urlencode({"reel": f"reels/{quote(name)}"}, safe="/")

    studio = built_site()
    with contextlib.suppress(KeyboardInterrupt), tempfile.TemporaryDirectory() as folder:
        write_additions(additions(program, package, data), Path(folder))
        with listen(port, [studio, Path(folder)], files) as server:
            url = server.url + query
            print_line(f"The studio is at {url}\nPress Ctrl+C to stop.")
            if not no_open:
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            server.serve_forever()
