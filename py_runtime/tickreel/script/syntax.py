"""The second pass over a script: its shapes, names, grants and size in nodes."""

from typing import Any

from tickreel.script.expressions import OPERATORS
from tickreel.script.grants import HOOKS, Grants
from tickreel.script.limits import FORMAT, MAX_DATA_UNITS, MAX_DEPTH, MAX_LOCALS, MAX_NODES
from tickreel.script.source import TOO_DEEP
from tickreel.sim.authored import Invalid
from tickreel.sim.authored.wording import kind_of, suggest
from tickreel.sim.values.paths import json_path
from tickreel.sim.values.text import quote

ROOTS = ("state", "configuration", "event", "tick")

# The key that names each form, with the other keys that it needs and those that it may have.
Forms = dict[str, tuple[tuple[str, ...], tuple[str, ...]]]
INSTRUCTIONS: Forms = {
    "let": (("value",), ()),
    "if": (("then",), ("else",)),
    "forEach": (("as", "do"), ()),
    "setState": ((), ()),
    "write": (("value",), ()),
    "emit": (("value",), ()),
    "requestJob": (("value",), ("as",)),
    "cancelJob": ((), ()),
}
EXPRESSIONS: Forms = {
    "get": ((), ()),
    "var": ((), ()),
    "op": (("args",), ()),
    "object": ((), ()),
    "array": ((), ()),
    "random": ((), ()),
}


def check_syntax(source: Any, grants: Grants) -> None:
    """Raises `Invalid` unless the plain `source` is a script that keeps to `grants`."""
    if type(source) is not dict:
        shape = 'an object with "format" and "hooks"'
        raise Invalid("", f"a script must be {shape}, not {kind_of(source)}")
    # First, since another format may have other keys.
    version = source.get("format", FORMAT)
    if type(version) is not int or version != FORMAT:
        raise Invalid("format", f"this Tickreel reads scripts of format {FORMAT}; write {FORMAT}")
    _require_keys(source, ("format", "hooks"), (), "")
    _require(dict, source["hooks"], "hooks")
    checker = _Checker(grants)
    for name, instructions in source["hooks"].items():
        checker.hook(name, instructions)


class _Checker:
    """The checker of one script, which counts its nodes and tracks each hook's locals."""

    def __init__(self, grants: Grants) -> None:
        self._grants = grants
        self._nodes = 0
        self._locals: set[str] = set()
        self._uses: list[tuple[str, str]] = []

    def hook(self, name: str, instructions: Any) -> None:
        path = json_path("hooks", name)
        if name not in HOOKS:
            raise Invalid(path, f"unknown hook {quote(name)}; {suggest(name, HOOKS)}")
        if name not in self._grants.hooks:
            advice = suggest("", self._grants.hooks)
            raise Invalid(path, f"this hook would never run here; {advice}")
        self._locals, self._uses = set(), []
        self._block(instructions, path, 1)
        # Only now, since a later turn of a loop may read what is set further down.
        for local, where in self._uses:
            if local not in self._locals:
                advice = suggest(local, self._locals, "set it with let first")
                raise Invalid(where, f"this hook never sets the local {quote(local)}; {advice}")

    def _block(self, instructions: Any, path: str, depth: int) -> None:
        _require(list, instructions, path)
        for index, instruction in enumerate(instructions):
            self._instruction(instruction, f"{path}[{index}]", depth)

    def _instruction(self, node: Any, path: str, depth: int) -> None:
        self._count(path, depth)
        if type(node) is not dict:
            raise Invalid(path, f"an instruction must be an object, not {kind_of(node)}")
        form = _form(node, INSTRUCTIONS, "instruction", path)
        head = f"{path}.{form}"
        if form == "let":
            self._define(node[form], head)
        elif form == "write":
            _require_grant(node[form], self._grants.writes, "write the component", head)
        elif form == "emit":
            _require_grant(node[form], self._grants.events, "emit the event", head)
        elif form == "requestJob":
            _require_grant(node[form], self._grants.jobs, "request the job", head)
        else:
            self._expression(node[form], head, depth + 1)
        if "value" in node:
            self._expression(node["value"], f"{path}.value", depth + 1)
        if "as" in node:
            self._define(node["as"], f"{path}.as")
        for key in ("then", "else", "do"):
            if key in node:
                self._block(node[key], f"{path}.{key}", depth + 1)

    def _expression(self, node: Any, path: str, depth: int) -> None:
        self._count(path, depth)
        if type(node) is not dict:
            _check_literal(node, path)
            return
        form = _form(node, EXPRESSIONS, "expression", path)
        content, head = node[form], f"{path}.{form}"
        if form == "get":
            _check_get(content, self._grants, head)
        elif form == "var":
            _require(str, content, head)
            self._uses.append((content, head))
        elif form == "op":
            _check_operator(content, node["args"], path)
            self._expressions(node["args"], f"{path}.args", depth + 1)
        elif form == "random":
            if content is not True:
                raise Invalid(head, 'must be true; write {"random": true}')
        else:
            _require(list if form == "array" else dict, content, head)
            self._expressions(content, head, depth + 1)

    def _expressions(self, nodes: Any, path: str, depth: int) -> None:
        for key, node in nodes.items() if type(nodes) is dict else enumerate(nodes):
            self._expression(node, json_path(path, key), depth)

    def _define(self, name: Any, path: str) -> None:
        _require(str, name, path)
        if not name:
            raise Invalid(path, "the name is empty; give the local a name")
        self._locals.add(name)
        if len(self._locals) > MAX_LOCALS:
            raise Invalid(path, f"the hook has more than {MAX_LOCALS} locals; use a name again")

    def _count(self, path: str, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise Invalid(path, TOO_DEEP)
        self._nodes += 1
        if self._nodes > MAX_NODES:
            raise Invalid(path, f"the script passes {MAX_NODES} nodes here; shorten it")


def _form(node: dict[str, Any], forms: Forms, noun: str, path: str) -> str:
    named = [key for key in node if key in forms]
    if len(named) > 1:
        both = f"{quote(named[0])} and {quote(named[1])}"
        raise Invalid(path, f"one {noun} cannot be both {both}; split it")
    if not named:
        raise Invalid(path, _no_form(node, forms, noun))
    needed, optional = forms[named[0]]
    _require_keys(node, (named[0], *needed), optional, path)
    return named[0]


def _no_form(node: dict[str, Any], forms: Forms, noun: str) -> str:
    lesser = {key for needed, optional in forms.values() for key in needed + optional}
    strange = [key for key in node if key not in lesser]
    if not strange:
        return f"the key that names this {noun} is missing; {suggest('', forms)}"
    problem = f"unknown {noun} {quote(strange[0])}"
    if forms is EXPRESSIONS:
        problem += ' (an object is written {"object": {...}})'
    return f"{problem}; {suggest(strange[0], forms)}"


def _require_keys(
    node: dict[str, Any], needed: tuple[str, ...], optional: tuple[str, ...], path: str
) -> None:
    known = needed + optional
    for key in node:
        if key not in known:
            advice = suggest(key, [other for other in known if other not in node])
            raise Invalid(json_path(path, key), f"unknown field {quote(key)}; {advice}")
    for key in needed:
        if key not in node:
            raise Invalid(path, f"the field {quote(key)} is missing; add it")


def _require(kind: type, value: object, path: str) -> None:
    if type(value) is not kind:
        raise Invalid(path, f"must be {kind_of(kind())}, not {kind_of(value)}")


def _require_grant(name: Any, granted: tuple[str, ...], action: str, path: str) -> None:
    _require(str, name, path)
    if name not in granted:
        advice = suggest(name, granted, "none is granted here, so remove it")
        raise Invalid(path, f"this script may not {action} {quote(name)}; {advice}")


def _check_literal(value: object, path: str) -> None:
    if type(value) is list:
        raise Invalid(path, 'a bare array is not an expression; write {"array": [...]}')
    if type(value) is str and 1 + len(value) > MAX_DATA_UNITS:
        raise Invalid(path, f"this string is larger than {MAX_DATA_UNITS:,} units; shorten it")


def _check_get(keys: Any, grants: Grants, path: str) -> None:
    if type(keys) is not list or not keys:
        raise Invalid(path, 'must be an array of a root and keys, such as ["state", "count"]')
    _require_grant(keys[0], ROOTS + grants.reads, "read", f"{path}[0]")
    for position, key in enumerate(keys):
        is_index = type(key) is int and key >= 0
        if type(key) is not str and not is_index:
            raise Invalid(f"{path}[{position}]", "a key must be a string, or an index from 0")


def _check_operator(name: Any, arguments: Any, path: str) -> None:
    _require(str, name, f"{path}.op")
    if name not in OPERATORS:
        raise Invalid(f"{path}.op", f"unknown operator {quote(name)}; {suggest(name, OPERATORS)}")
    _require(list, arguments, f"{path}.args")
    count, words = (1, "one argument") if name == "not" else (2, "two arguments")
    if len(arguments) != count:
        raise Invalid(f"{path}.args", f"{name} takes {words}, not {len(arguments)}")
