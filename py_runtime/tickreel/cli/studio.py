import contextlib
import tempfile
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated
from urllib.parse import quote, urlencode

import typer

from tickreel.cli.common import Data, Packages, Programs, additions, check_native
from tickreel.cli.packed import print_packed
from tickreel.cli.terminal import print_line
from tickreel.errors import UsageError
from tickreel.native.packing.site import Additions, built_site, site_files, write_additions
from tickreel.native.server.handler import ServedContent
from tickreel.native.server.native import Native
from tickreel.native.server.saves import SaveWatch
from tickreel.native.server.server import listen
from tickreel.programs.finding import warn_of_twins

EXAMPLES = (
    "tickreel studio",
    "tickreel studio run.reel --program game.py:Game --watch",
    "tickreel studio run.reel --program game.py:Game --with networkx --data levels",
    "tickreel studio run.reel --program model.py:Model --native",
)


def run(
    reel: Annotated[
        Path | None, typer.Argument(metavar="REEL", help="A reel or a series to open.")
    ] = None,
    program: Programs = None,
    package: Packages = None,
    data: Data = None,
    native: Annotated[
        bool, typer.Option("--native", help="Replay in this Python, not in the browser's.")
    ] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Verify again when a program or the reel is saved.")
    ] = False,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes any free one."),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """Serve the studio on this machine."""
    if native:
        check_native(package)
    if watch and not program and reel is None:
        raise UsageError("--watch has nothing to watch; name a reel or add --program.")
    offer, address = ServedContent(site_files([built_site()])), ""
    if reel is not None:
        _check_reel(reel)
        name = reel.name.encode(errors="replace").decode()
        offer.files[f"reels/{name}"] = reel = reel.resolve()
        address = "?" + urlencode({"reel": f"reels/{quote(name)}"}, safe="/")
    added = additions(program, package, [path.absolute() for path in data or ()])

    with (
        contextlib.suppress(KeyboardInterrupt),
        _equipped(offer, added, program or (), native) as site,
    ):
        if watch:
            offer.watch = SaveWatch(program or (), added, reel, site)
            offer.watch.start(lambda: offer.files.update(site_files([site] if site else [])))
        if offer.native is not None:
            address += f"#token={offer.native.token}"
        with listen(port, offer) as server:
            url = server.url + address
            print_line(f"The studio is at {url}\nPress Ctrl+C to stop.")
            if not no_open:
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            server.serve_forever()


@contextlib.contextmanager
def _equipped(
    offer: ServedContent, added: Additions, specs: Sequence[str], native: bool
) -> Iterator[Path | None]:
    """Gives the page a way to run the programs. Yields the folder that they are packed in."""
    with tempfile.TemporaryDirectory() as scratch:
        if native:
            warn_of_twins(added.programs)
            offer.native = Native(specs, Path(scratch))
            with contextlib.closing(offer.native.pythons):
                yield None
        else:
            print_packed(write_additions(added, Path(scratch), public=False))
            offer.files.update(site_files([Path(scratch)]))
            yield Path(scratch)


def _check_reel(reel: Path) -> None:
    if not reel.is_file():
        kind = "folder" if reel.is_dir() else "pipe or device"
        problem = f"is a {kind}, not a reel" if reel.exists() else "does not exist"
        raise UsageError(f"{reel} {problem}.")
