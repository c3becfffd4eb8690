"""What every subcommand does alike: its help, its arguments, and how it ends on Ctrl+C."""

import shlex
from collections import defaultdict
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from tickreel.cli.terminal import err
from tickreel.errors import UsageError
from tickreel.programs.loading import split_spec

_CANCELLED = 130  # what a shell reports for a process that SIGINT ended


class CommandGroup(TyperGroup):
    """The `tickreel` command, whose help lists the subcommands by topic, each with a sentence."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        topics = defaultdict(list)
        for name, command in self.commands.items():
            assert isinstance(command, Command)
            summary = str(command.help).partition(". ")[0].removesuffix(".")
            topics[command.rich_help_panel].append((f"{name:<10}", f"{summary}."))
        for topic, rows in topics.items():
            with formatter.section(topic):
                formatter.write_dl(rows)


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

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if any("--program" in each.opts for each in self.params):
            given, extra, _ = self.make_parser(ctx).parse_args([*args])
            for value in [*(given.get(str(each.name)) for each in self._arguments()), *extra]:
                for word in value if isinstance(value, tuple) else [value]:
                    _refuse_program(word)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            err.print(f"Cancelled before `tickreel {self.name}` had finished.")
            raise typer.Exit(_CANCELLED) from None

    def _arguments(self) -> list[TyperArgument]:
        return [each for each in self.params if isinstance(each, TyperArgument)]


def _refuse_program(word: object) -> None:
    """A newcomer may name the program beside the reel, or in its place."""
    if isinstance(word, str) and split_spec(word)[0].endswith(".py"):
        raise UsageError(f"{word} is a program, not a reel; write --program {shlex.quote(word)}.")


def _usage(argument: TyperArgument) -> str:
    name = f"{argument.metavar}..." if argument.nargs == -1 else str(argument.metavar)
    return name if argument.required else f"[{name}]"


def _help(option: TyperOption) -> str:
    if option.required:
        return f"{option.help} Required."
    if option.is_flag or option.default is None:
        return str(option.help)
    return f"{option.help} The default is {option.default}."
