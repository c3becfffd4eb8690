import json
from pathlib import Path
from typing import Annotated, Any

import typer

from tickreel.cli.common import Operator
from tickreel.cli.terminal import out, plain, print_line, running_programs, warn
from tickreel.cli.worlds import load_operator
from tickreel.sim.authored import Invalid

EXAMPLES = (
    "tickreel check lantern.json",
    "tickreel check chart.json --mermaid",
    "tickreel check world.json --operator mine.py --json",
)


def run(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A script, a chart or a world.")],
    operator: Operator = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print a chart's diagram.")] = False,
) -> None:
    """Validate a script, a chart or a world, without running it."""
    result: dict[str, Any] = {"file": path.name, "kind": None, "valid": False}
    result |= {"errors": [], "warnings": []}
    try:
        with running_programs():
            _check(path, operator, mermaid, result)
        text = f"✓ {path} is a valid {result['kind']}, revision {result['revision']}."
    except Invalid as error:
        facts = {"path": error.path, "line": error.line, "column": error.column}
        result["errors"].append({"message": error.problem, **facts})
        text = f"✗ {path}: {error}"
    result["valid"] = not result["errors"]
    for warning in result["warnings"]:
        warn(warning)
    if as_json:
        print_line(json.dumps(result))
    elif "mermaid" in result:
        print_line(result["mermaid"].rstrip())
    else:
        out.print(plain(text, "green" if result["valid"] else "red"))
    raise typer.Exit(0 if result["valid"] else 1)


def _check(path: Path, operator: str | None, mermaid: bool, result: dict[str, Any]) -> None:
    from tickreel.behavior.trial import bind_alone
    from tickreel.chart import Chart
    from tickreel.room.world.reading import open_world, read_document
    from tickreel.samples.rooms import unserved_jobs

    data = read_document(path)
    keys = set(data) if isinstance(data, dict) else set()
    if keys & {"states", "layers"} and not keys & {"places", "hooks"}:
        result["kind"] = "chart"
        chart = Chart.load(path)
        result |= {"revision": chart.fingerprint, "warnings": list(chart.warnings)}
        if mermaid:
            result["mermaid"] = chart.to_mermaid()
    elif mermaid:
        raise Invalid("", 'only a chart, which has "states" or "layers", has a diagram')
    elif keys & {"places", "objects"}:
        result["kind"] = "world"
        room = load_operator(operator)
        config = room.config(data)
        result["warnings"] = unserved_jobs(config, room.executors) if operator else []
        result["revision"] = open_world(data).revision
    elif "hooks" in keys:
        result["kind"] = "script"
        result["revision"] = bind_alone(data).revision
    else:
        kinds = 'a script with "hooks", a chart with "states" or a world with "places"'
        raise Invalid("", f"this is not {kinds}")
