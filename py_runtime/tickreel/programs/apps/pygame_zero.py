"""Pygame Zero games without `import pgzrun`, which the `pgzrun` command would start."""

import ast
import sys
from importlib import import_module
from types import CodeType, ModuleType

from tickreel.programs.source import parse_leniently


def needs_runner(source: bytes) -> bool:
    """Whether it has hooks that it never calls, and uses names that only the runner gives it."""
    if b"def draw" not in source and b"def update" not in source:
        return False
    tree = parse_leniently(source)
    hooks = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    hooks &= {"draw", "update"}
    read: set[str] = set()
    bound: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name)
    is_own_loop = "pgzrun" in bound or (bool(hooks) and hooks <= read)
    return bool(hooks and (read - bound) & {"screen", "Actor"}) and not is_own_loop


def run(code: CodeType, module: ModuleType) -> None:
    runner = import_module("pgzero.runner")
    sys._pgzrun = True  # type: ignore[attr-defined]
    runner.prepare_mod(module)
    exec(code, vars(module))
    runner.run_mod(module)
