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
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A script, graph, chart or world.")],
    operator: Operator = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print a chart's diagram.")] = False,
) -> None:
    """Validate a script, graph, chart or world, without running it."""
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
    from tickreel.room.world.reading import read_document
    from tickreel.samples.rooms import stage
    from tickreel.script.graph.checks import idle_nodes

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
        staged = stage(data, load_operator(operator))
        result |= {"revision": staged.revision, "warnings": staged.warnings if operator else []}
    elif keys & {"hooks", "nodes"}:
        result["kind"] = "graph" if "nodes" in keys else "script"
        behavior = bind_alone(data)
        result["revision"] = behavior.revision
        for node in idle_nodes(behavior.graph) if behavior.graph else ():
            result["warnings"].append(f"No event leads to the node {node!r}, so it never runs.")
    else:
        kinds = 'a script with "hooks", a graph with "nodes", a chart with "states"'
        raise Invalid("", f'this is not {kinds} or a world with "places"')
