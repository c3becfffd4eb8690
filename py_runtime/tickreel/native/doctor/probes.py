"""Recompiles the program's own code so that each call, loop and operator passes through a probe.

No hook of the interpreter shows a call's arguments, an operator's operands or what a loop runs
over. Line numbers stay as they are, and this happens only in the doctor's child processes.
"""

import ast
import builtins
import copy
import functools
import gc
import operator
import sys
import warnings
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType
from typing import Any

from tickreel.native.doctor.own_code import is_own, parse

_PROBES = "__tickreel_probes__"
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
}
_get_code = SourceFileLoader.get_code


class Probes:
    """The probes that change nothing. Each is called straight from the program's frame."""

    def call(self, function: Any) -> Any:
        """What to call in place of `function`."""
        return function

    def loop(self, iterable: Any) -> Any:
        """What to iterate over in place of `iterable`."""
        return iterable

    def operate(self, name: str, left: Any, right: Any) -> Any:
        """The result of an operator, which is named as in `mul` or `imul`."""
        return getattr(operator, f"__{name}__")(left, right)

    def listen(self) -> None:
        setattr(builtins, _PROBES, self)


def probe_imports() -> None:
    """Puts probes into the program's modules that are imported from now on."""

    def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        tree = parse(loader.path) if is_own(loader.path) else None
        return _get_code(loader, fullname) if tree is None else _with_probes(tree, loader.path)

    if not hasattr(builtins, _PROBES):
        Probes().listen()
        SourceFileLoader.get_code = get_code  # type: ignore[assignment]


@functools.cache
def probe_loaded_code() -> frozenset[CodeType]:
    """Puts probes into the program's functions, and gives those whose source it cannot find."""
    probe_imports()
    missed: set[CodeType] = set()
    for function in gc.get_objects():
        if type(function) is not FunctionType:
            continue
        code = function.__code__
        if not is_own(code.co_filename) or _PROBES in code.co_names:
            continue
        probed = _replacements(code.co_filename).get(code)
        if probed is None:
            missed.update(_within(code))
        else:
            function.__code__ = probed
    return frozenset(missed)


@functools.cache
def _replacements(filename: str) -> dict[CodeType, CodeType]:
    """Code objects compare by content, so a function whose file was edited finds none."""
    tree = parse(filename)
    if tree is None:
        return {}
    plain = list(_within(_compile(tree, filename)))
    probed = list(_within(_with_probes(tree, filename)))
    namesakes: dict[tuple[str, int], list[CodeType]] = {}
    for code in probed:
        namesakes.setdefault((code.co_qualname, code.co_firstlineno), []).append(code)
    replacements = {code: code for code in probed}
    for code in plain:
        if waiting := namesakes.get((code.co_qualname, code.co_firstlineno)):
            replacements[code] = waiting.pop(0)
    return replacements


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _within(constant)


def _compile(tree: ast.Module, filename: str) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        return compile(tree, filename, "exec", dont_inherit=True)


def _with_probes(tree: ast.Module, filename: str) -> CodeType:
    return _compile(ast.fix_missing_locations(_ProbeInserter(tree).visit(tree)), filename)


def _probe(name: str, where: ast.expr | ast.stmt, *arguments: ast.expr) -> ast.expr:
    method = ast.Attribute(ast.Name(_PROBES, ast.Load()), name, ast.Load())
    call = ast.copy_location(ast.Call(method, list(arguments), []), where)
    # Python gives a method call the line on which the method's name ends.
    call.end_lineno, call.end_col_offset = where.lineno, where.col_offset
    return call


class _ProbeInserter(ast.NodeTransformer):
    """The rewriter that puts probes into a module's syntax tree."""

    def __init__(self, tree: ast.Module) -> None:
        # These probes slow every trial, and without numpy only ** differs in the browser.
        imports = (node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom))
        has_numpy = "numpy" in sys.modules or any("numpy" in ast.unparse(node) for node in imports)
        self._operators = {ast.Pow: "pow", **(_OPERATORS if has_numpy else {})}

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        return node  # a pattern holds no calls

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self.visit(node.value)  # an annotation may be kept as text
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.func = _probe("call", node, node.func)
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = _probe("loop", node.iter, node.iter)
        return node

    visit_comprehension = visit_For

    def visit_YieldFrom(self, node: ast.YieldFrom) -> ast.AST:
        self.generic_visit(node)
        node.value = _probe("loop", node, node.value)
        return node

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = _probe("loop", node, node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        if all(isinstance(target, ast.Tuple | ast.List) for target in node.targets):
            node.value = _probe("loop", node, node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if name := self._operators.get(type(node.op)):
            return _probe("operate", node, ast.Constant(name), node.left, node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        # The target is evaluated twice below, which a call within it would notice.
        has_call = any(isinstance(part, ast.Call) for part in ast.walk(node.target))
        self.generic_visit(node)
        if isinstance(node.op, ast.Add):  # a list takes a set's members in their order
            node.value = _probe("loop", node, node.value)
        name = self._operators.get(type(node.op))
        if name is None or has_call:
            return node
        left = copy.deepcopy(node.target)
        left.ctx = ast.Load()
        result = _probe("operate", node, ast.Constant(f"i{name}"), left, node.value)
        return ast.copy_location(ast.Assign([node.target], result), node)
