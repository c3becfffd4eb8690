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
    "tickreel check world.json --operator mine.py --json",
)


def run(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A script or a world.")],
    operator: Operator = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Validate a script or a world, without running it."""
    result: dict[str, Any] = {"file": path.name, "kind": None, "valid": False, "errors": []}
    try:
        with running_programs():
            _check(path, operator, result)
        text = f"✓ {path} is a valid {result['kind']}, revision {result['revision']}."
    except Invalid as error:
        facts = {"path": error.path, "line": error.line, "column": error.column}
        result["errors"].append({"message": error.problem, **facts})
        text = f"✗ {path}: {error}"
    result["valid"] = not result["errors"]
    if as_json:
        print_line(json.dumps(result))
    else:
        out.print(plain(text, "green" if result["valid"] else "red"))
    raise typer.Exit(0 if result["valid"] else 1)


def _check(path: Path, operator: str | None, result: dict[str, Any]) -> None:
    from tickreel.behavior.trial import bind_alone
    from tickreel.room.world.reading import open_world, read_document
    from tickreel.samples.rooms import unserved_jobs

    data = read_document(path)
    keys = set(data) if isinstance(data, dict) else set()
    if keys & {"places", "objects"}:
        result["kind"] = "world"
        room = load_operator(operator)
        config = room.config(data)
        for warning in unserved_jobs(config, room.executors) if operator else ():
            warn(warning)
        result["revision"] = open_world(data).revision
    elif "hooks" in keys:
        result["kind"] = "script"
        result["revision"] = bind_alone(data).revision
    else:
        raise Invalid("", 'this is neither a script, which has "hooks", nor a world with "places"')
