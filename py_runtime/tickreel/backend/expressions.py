"""Python expressions over `state` and `tick`, as the user types them into a watch."""

import ast
import math
from collections.abc import Callable
from typing import Any

from tickreel.backend.lazy_copies import plain_copy
from tickreel.errors import UsageError
from tickreel.sim.values.text import show

Expression = Callable[[Any, int], Any]

FIELD_READER = "__field__"


def compile_expression(text: str, *, fields_are_names: bool = False) -> Expression:
    """A function of a state and its tick, in which `state.x` also reads the key "x".

    With `fields_are_names`, so does a bare `x`.
    """
    try:
        tree = DottedFields().visit(ast.parse(text.strip(), "<watch>", "eval"))
        code = compile(ast.fix_missing_locations(tree), "<watch>", "eval")
    except SyntaxError as error:
        indent = len(text) - len(text.lstrip())
        where = f" at column {indent + error.offset}" if error.offset else ""
        raise UsageError(f"This is not a Python expression: {error.msg}{where}.") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise UsageError(f"This is not a Python expression: {error}.") from None
    names: dict[str, Any] = {"math": math, FIELD_READER: read_field}
    # dict.values(state) and its kin would get past a lazy copy, to the program's own objects.
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    copies_all = "dict" in used and not fields_are_names  # an app's variables may form cycles
    bare = used - {"state", "tick", *names} if fields_are_names else ()
    if fields_are_names:
        names["dict"] = lambda *arguments, **named: dict(*arguments, **named)

    def evaluate(state: Any, tick: int) -> Any:
        names["state"], names["tick"] = plain_copy(state) if copies_all else state, tick
        return eval(code, names | {name: state[name] for name in bare if name in state})

    return evaluate


def unknown_name(error: NameError) -> UsageError:
    name = error.name
    return UsageError(f"{name} is not known here; use state and tick, as in state.{name}.")


class DottedFields(ast.NodeTransformer):
    """A rewriter of expressions, by which `state.x` reads the key "x".

    `x.items` is a field if there is one, and `x.items()` is always the method.
    """

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not isinstance(method := node.func, ast.Attribute):
            return self.generic_visit(node)
        method.value = self.visit(method.value)
        arguments = [self.visit(argument) for argument in node.args]
        keywords = [self.visit(keyword) for keyword in node.keywords]
        return ast.copy_location(ast.Call(method, arguments, keywords), node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        reader = ast.Name(FIELD_READER, ast.Load())
        call = ast.Call(reader, [self.visit(node.value), ast.Constant(node.attr)], [])
        return ast.copy_location(call, node)


def read_field(holder: Any, name: str) -> Any:
    if not isinstance(holder, dict):
        return getattr(holder, name)
    if name in holder:
        return holder[name]
    if name == "get":  # as in max(scores, key=scores.get)
        return getattr(holder, name)
    raise LookupError(f"there is no field {name!r} among {show(list(holder), 120)}")
