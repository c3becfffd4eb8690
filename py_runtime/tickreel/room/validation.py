"""Tells a script, a graph, a chart and a world apart, and checks each without running it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tickreel.chart import Chart
from tickreel.room import Room
from tickreel.room.behavior.trial import bind_alone
from tickreel.room.setup import set_up
from tickreel.room.world.reading import read_document
from tickreel.script.graph.checks import idle_nodes
from tickreel.sim.authored import Invalid

LoadOperator = Callable[[], type[Room]]


@dataclass
class Validation:
    """What checking a file found. Only a valid file has a `revision`."""

    file: str
    kind: str | None = None
    error: Invalid | None = None
    warnings: list[str] = field(default_factory=list)
    revision: str | None = None
    mermaid: str | None = None

    def to_dict(self) -> dict[str, Any]:
        data = {
            "file": self.file,
            "kind": self.kind,
            "valid": self.error is None,
            "errors": [] if self.error is None else [_facts_of(self.error)],
            "warnings": self.warnings,
        }
        optional = {"revision": self.revision, "mermaid": self.mermaid}
        return data | {key: value for key, value in optional.items() if value is not None}


def validate(path: Path, load_operator: LoadOperator, *, mermaid: bool) -> Validation:
    """The operator is loaded only for a world."""
    found = Validation(path.name)
    try:
        _check(path, load_operator, mermaid, found)
    except Invalid as error:
        found.error = error
    return found


def _check(path: Path, load_operator: LoadOperator, mermaid: bool, found: Validation) -> None:
    data = read_document(path)
    keys = set(data) if isinstance(data, dict) else set()
    if keys & {"states", "layers"} and not keys & {"places", "hooks"}:
        found.kind = "chart"
        chart = Chart.load(path)
        found.revision, found.warnings = chart.fingerprint, list(chart.warnings)
        found.mermaid = chart.to_mermaid() if mermaid else None
    elif mermaid:
        raise Invalid("", 'only a chart, which has "states" or "layers", has a diagram')
    elif keys & {"places", "objects"}:
        found.kind = "world"
        setup = set_up(data, load_operator())
        found.revision = setup.revision
        found.warnings = [] if setup.operator is Room else setup.warnings
    elif keys & {"hooks", "nodes"}:
        found.kind = "graph" if "nodes" in keys else "script"
        behavior = bind_alone(data)
        found.revision = behavior.revision
        for node in idle_nodes(behavior.graph) if behavior.graph else ():
            found.warnings.append(f"No event leads to the node {node!r}, so it never runs.")
    else:
        kinds = 'a script with "hooks", a graph with "nodes", a chart with "states"'
        raise Invalid("", f'this is not {kinds} or a world with "places"')


def _facts_of(error: Invalid) -> dict[str, Any]:
    return {
        "message": error.problem,
        "path": error.path,
        "line": error.line,
        "column": error.column,
    }
