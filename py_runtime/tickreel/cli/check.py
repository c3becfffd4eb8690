import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.common import Operator
from tickreel.cli.terminal import out, plain, print_line, warn
from tickreel.cli.worlds import load_operator
from tickreel.native.process import run_in_child

EXAMPLES = (
    "tickreel check lantern.json",
    "tickreel check chart.json --mermaid",
    "tickreel check world.json --operator mine.py --json",
)


def run(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A script, graph, chart or world.")],
    operator: Operator = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print a chart's diagram.")] = False,
) -> None:
    """Validate a script, graph, chart or world, without running it."""
    from tickreel.room.validation import validate

    found = run_in_child(partial(validate, path, partial(load_operator, operator), mermaid=mermaid))
    for warning in found.warnings:
        warn(warning)
    if as_json:
        print_line(json.dumps(found.to_dict()))
    elif found.mermaid is not None:
        print_line(found.mermaid.rstrip())
    elif found.error is None:
        out.print(plain(f"✓ {path} is a valid {found.kind}, revision {found.revision}.", "green"))
    else:
        out.print(plain(f"✗ {path}: {found.error}", "red"))
    raise typer.Exit(0 if found.error is None else 1)
