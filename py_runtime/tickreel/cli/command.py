"""What every subcommand does alike: its help, and how it ends on Ctrl+C."""

from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

from tickreel.cli.terminal import err

_CANCELLED = 130  # what a shell reports for a process that SIGINT ended


class Command(TyperCommand):
    """A subcommand whose help, unlike Typer's own, shows no Python types such as `<list[Path]>`."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *map(_usage, self._arguments())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = [(each.metavar, each.help) for each in self._arguments()]
        options = [
            (record[0], _help(each))
            for each in self.get_params(ctx)
            if isinstance(each, TyperOption) and (record := each.get_help_record(ctx))
        ]
        for title, rows in (("Arguments", arguments), ("Options", options)):
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            err.print(f"Cancelled before `tickreel {self.name}` had finished.")
            raise typer.Exit(_CANCELLED) from None

    def _arguments(self) -> list[TyperArgument]:
        return [each for each in self.params if isinstance(each, TyperArgument)]


def _usage(argument: TyperArgument) -> str:
    name = f"{argument.metavar}..." if argument.nargs == -1 else str(argument.metavar)
    return name if argument.required else f"[{name}]"


def _help(option: TyperOption) -> str:
    if option.required:
        return f"{option.help} Required."
    if option.is_flag or option.default is None:
        return str(option.help)
    return f"{option.help} The default is {option.default}."
