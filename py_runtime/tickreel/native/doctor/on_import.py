"""Watches the program's modules as they are imported, for values that its ticks go on to use."""

import ast
from collections.abc import Set

from tickreel.native.doctor.calls import CallFindings, CallWatcher
from tickreel.native.doctor.case import Case
from tickreel.native.doctor.findings import Finding, SourceLine
from tickreel.native.doctor.own_code import parse
from tickreel.native.doctor.probes import probe_imports


def watch_import(case: Case) -> CallFindings:
    """Needs a process without the program."""
    probe_imports()
    watcher = CallWatcher(is_importing=True)
    watcher.watch(0, case.program, building=True)
    return watcher.watched


def reaching_ticks(watched: CallFindings, used_names: Set[str]) -> list[Finding]:
    """A table of sines that only `draw` reads, or a start time for a log, is no fault."""
    found = []
    for (location, kind), finding in watched.findings.items():
        if used_names & _names_written_at(location):
            message = f"On import, {finding.message}".replace(", This ", ", this ")
            found.append(Finding.at(location, kind, message, None))
    return found


def _names_written_at(location: SourceLine) -> set[str]:
    tree = parse(location.file)
    if tree is None:
        return set()
    around = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt) and node.lineno <= location.line <= (node.end_lineno or 0)
    ]
    statement = around[-1] if around else tree
    mentioned = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    # A statement that assigns no name, such as random.shuffle(DECK), may change any that it has.
    return _assigned(statement) or mentioned & _assigned(tree)


def _assigned(parent: ast.AST) -> set[str]:
    names = (node for node in ast.walk(parent) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
