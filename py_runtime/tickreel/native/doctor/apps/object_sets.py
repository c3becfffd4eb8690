"""Finds the sets of objects among an app's variables, and the lines that take them in order."""

import ast
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tickreel.native.doctor.findings import SourceLine
from tickreel.programs.source import parse_leniently
from tickreel.replay.compare.variable_walk import Variables
from tickreel.sim.changes import Steps
from tickreel.sim.values.nodes import Instance, Shared
from tickreel.sim.values.tagging import ATOMS

_TAKE_IN_ORDER = "list", "tuple", "iter", "enumerate", "zip", "min", "max", "map", "filter"


def sets_of_objects(data: bytes) -> Iterator[Steps]:
    """Their paths up to the last name, so that no key of the app's data is in them."""
    variables = Variables(data)
    waiting = deque[tuple[Steps, Any]](((name,), each) for name, each in variables.top.items())
    while waiting:
        steps, value = waiting.popleft()
        value = value.value if type(value) is Shared else value
        if type(value) is Instance:
            waiting += (((*steps, name), item) for name, item in value.items())
        elif type(value) in (list, tuple, dict, set, frozenset):
            items = value.values() if type(value) is dict else value
            waiting += ((steps, item) for item in items if type(item) not in ATOMS)
            members = map(variables.resolved, value) if type(value) in (set, frozenset) else ()
            if sum(type(each) is Instance and not each.shape.frozen for each in members) > 1:
                yield steps


def line_that_iterates(name: str, files: Iterable[Path]) -> SourceLine | None:
    for file in files:
        nodes = ast.walk(parse_leniently(file.read_bytes()))
        lines = [each.lineno for node in nodes for each in _iterated(node) if _name(each) == name]
        if lines:
            return SourceLine(str(file), min(lines))
    return None


def _iterated(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.For() | ast.comprehension():
            return [node.iter]
        case ast.Call(func=ast.Attribute(attr="pop", value=holder), args=[]):
            return [holder]
        case ast.Call(func=ast.Name(id=function)) if function in _TAKE_IN_ORDER:
            return node.args
    return []


def _name(node: ast.expr) -> str | None:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Subscript(value=holder) | ast.Call(func=ast.Attribute(attr="copy", value=holder)):
            return _name(holder)
    return None
