"""The `tickreel` command. Each subcommand has a file of its own."""

import sys
from collections.abc import Sequence
from importlib import import_module
from keyword import iskeyword
from typing import Annotated

import typer

from tickreel.cli.command import Command, CommandGroup
from tickreel.cli.common import examples
from tickreel.cli.terminal import fail, prepare_process, print_line
from tickreel.errors import Diverged, Interrupted, TickreelError
from tickreel.version import __version__

_BY_TOPIC = {
    "Record and replay": "run verify studio info state",
    "Share": "export site",
    "Find a cause": "compare bisect shrink doctor",
    "Edit reels": "update cut",
    "The built-in room": "record check try import-map host",
}
_TOPICS = {name: topic for topic, names in _BY_TOPIC.items() for name in names.split()}
COMMANDS = list(_TOPICS)


def make_app(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        cls=CommandGroup,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=_options,
        epilog=examples(
            "tickreel run game.py",
            "tickreel verify game.reel --program game.py",
            "tickreel studio game.reel --program game.py",
            "tickreel export game.reel --program game.py",
        ),
    )
    for name in commands:
        module = import_module(f"{__name__}.{name.replace('-', '_')}{'_' * iskeyword(name)}")
        app.command(
            name,
            cls=Command,
            epilog=examples(*module.EXAMPLES),
            context_settings=getattr(module, "SETTINGS", None),
            rich_help_panel=_TOPICS[name],
        )(module.run)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print_line(f"tickreel {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Record a Python game, simulation or agent, then replay, check and share it."""


def main() -> None:
    # Importing the other commands would take longer than many a command runs.
    app = make_app([name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS)
    prepare_process()
    try:
        app(prog_name="tickreel")
    except Interrupted as error:
        fail(str(error), label="interrupted")
    except TickreelError as error:
        fail(str(error), code=1 if isinstance(error, Diverged) else 2)
    except OSError as error:
        problem = error.strerror or error
        fail(f"{error.filename}: {problem}." if error.filename else f"{problem}.")
