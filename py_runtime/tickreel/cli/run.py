import contextlib
import secrets
import sys
from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.common import Replace, check_output
from tickreel.editing.rerecorder import open_source
from tickreel.errors import TickreelError, UsageError
from tickreel.live.apps import free_name
from tickreel.native.apps.recording import RunOptions, record_in_child, record_in_place
from tickreel.native.server.beside_app import StudioBesideApp, serve_when_recording
from tickreel.programs.apps.main_file import MainFile, way_to_working_folder
from tickreel.reel.archives import is_reel_name
from tickreel.reel.limits import MAX_TICKS

EXAMPLES = (
    "tickreel run game.py --level 3",
    "tickreel run --studio game.py",
    "tickreel run -o a.reel --ticks 600 --bot -m pygame.examples.aliens",
)
BOT_TICKS = 10_000  # a bot never quits
# All that follows the app is the app's.
SETTINGS = {"allow_interspersed_args": False}
_STUDIO_BOOT = f"import sys; from {__name__} import serve_studio; serve_studio(*sys.argv[1:])"


def run(
    app: Annotated[str, typer.Argument(metavar="APP", help="A Python file, or with -m a module.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="ARGUMENT", help="What the app gets.")
    ] = None,
    as_module: Annotated[bool, typer.Option("-m", help="Run a module, as python -m does.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="REEL", help="The new reel, if not APP.reel."),
    ] = None,
    replace: Replace = False,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Of all randomness. By default, a new one.")
    ] = None,
    ticks: Annotated[
        int | None, typer.Option(min=1, max=MAX_TICKS, metavar="N", help="End the app then.")
    ] = None,
    bot: Annotated[
        bool, typer.Option("--bot", help="Play at random, with no window and no waiting.")
    ] = False,
    answers_from: Annotated[
        Path | None,
        typer.Option(metavar="REEL", help="Reuse this reel's answers to calls, and its seed."),
    ] = None,
    studio: Annotated[bool, typer.Option("--studio", help="Follow the run in the studio.")] = False,
) -> None:
    """Run an app as Python would, and record it. The exit code is the app's."""
    if not as_module and is_reel_name(app):
        raise UsageError(f"{app} is a reel, not an app; replay it with `tickreel studio`.")
    main = MainFile.find(app, is_module=as_module)
    if output is None:
        output = Path(f"{main.name}.reel")
        output = output if replace else free_name(output)
    check_output(output, replace=replace)
    if seed is None and answers_from is not None:
        with open_source(answers_from) as earlier:
            seed = earlier.seed  # or whatever the app draws would change its requests
    options = RunOptions(
        target=app,
        as_module=as_module,
        folder=way_to_working_folder(main),
        output=str(output),
        replace=replace,
        seed=secrets.randbits(63) if seed is None else seed,
        ticks=ticks or (BOT_TICKS if bot else None),
        bot=bot,
        answers_from=None if answers_from is None else str(answers_from),
    )
    if not studio:
        record_in_place(options, arguments or [])
    with contextlib.closing(StudioBesideApp(_STUDIO_BOOT, output, app)) as beside:
        code = record_in_child(options, arguments or [])
        beside.stay()
    raise typer.Exit(code)


def serve_studio(reel: str, app: str) -> None:
    """Where the studio's process starts."""
    from tickreel.cli import studio as studio_command  # slow, and most runs have no studio

    try:
        serve_when_recording(Path(reel), lambda: studio_command.run(Path(reel), program=[app]))
    except TickreelError as error:
        sys.exit(f"The studio does not open. {error}")
