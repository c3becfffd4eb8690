"""A chart as a Mermaid state diagram, and a transition in words."""

import math
import re
from collections.abc import Iterator

from tickreel.chart.model.compiled import ALWAYS, CompiledChart, Edge, Node

_INDENT = "    "
# Mermaid takes "direction TB" for a statement anywhere in a line, with any kind of space.
_NOT_PLAIN = re.compile(
    r"[^A-Za-z0-9 ,.\u0080-\U0010ffff-]|\u2028|\u2029|(?<=direction)[\s\ufeff]", re.IGNORECASE
)


def as_mermaid(chart: CompiledChart) -> str:
    ids = {node: f"s{number}" for number, node in enumerate(chart.nodes.values())}
    lines = ["stateDiagram-v2"]
    for number, layer in enumerate(chart.layers):
        body = list(_states(layer.roots, layer.initial, ids))
        for node in layer.nodes:
            for edge in node.edges.values():
                label = _text(", ".join([edge.name, *terms_of(edge)]))
                body.append(f"{ids[node]} --> {ids[edge.target]}: {label}")
        if len(chart.layers) > 1:
            body = [f'state "{_text(layer.name)}" as layer{number} {{', *_indented(body), "}"]
        lines += _indented(body)
    return "\n".join(lines) + "\n"


def terms_of(edge: Edge) -> list[str]:
    """Its conditions and windows."""
    terms = [f"if {' and '.join(edge.when)}"] if edge.when else []
    if edge.seconds != ALWAYS:
        terms.append(f"{_span(*edge.seconds)} s")
    if edge.progress != ALWAYS:
        terms.append(f"progress {_span(*edge.progress)}")
    return terms


def _span(start: float, end: float) -> str:
    return f"from {start:g}" if end == math.inf else f"{start:g} to {end:g}"


def _states(nodes: list[Node], initial: Node, ids: dict[Node, str]) -> Iterator[str]:
    for node in nodes:
        declaration = f'state "{_text(node.name)}" as {ids[node]}'
        if node.initial is None:
            yield declaration
        else:
            yield f"{declaration} {{"
            yield from _indented(list(_states(node.children, node.initial, ids)))
            yield "}"
    yield f"[*] --> {ids[initial]}"


def _indented(lines: list[str]) -> list[str]:
    return [_INDENT + line for line in lines]


def _text(name: str) -> str:
    """With Mermaid's entity codes, so that no name becomes syntax."""
    return _NOT_PLAIN.sub(lambda found: f"#{ord(found[0])};", name)
