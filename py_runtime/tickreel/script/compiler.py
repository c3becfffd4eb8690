"""From source to a `Script`: check it, then join the closures of its nodes into a plan."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from tickreel.script import expressions, instructions
from tickreel.script.grants import Grants
from tickreel.script.invocation import Command, Invocation, Node, ScriptHost
from tickreel.script.limits import MAX_ALLOCATION, MAX_COMMANDS, MAX_STEPS
from tickreel.script.source import plain_source
from tickreel.script.syntax import check_syntax
from tickreel.sim.authored import content_hash
from tickreel.sim.values.paths import json_path


@dataclass(frozen=True, slots=True)
class Script:
    """A compiled script. It keeps nothing between runs, so objects can share one."""

    revision: str
    hooks: frozenset[str]
    _plans: Mapping[str, Node] = field(repr=False, compare=False)

    def run(
        self, hook: str, observations: Mapping[str, Any], host: ScriptHost, reserved: int = 0
    ) -> list[Command]:
        """The commands that `hook` stages, in order, or a `Fault`. An absent hook stages none.

        The host has taken `reserved` command slots for itself.
        """
        if hook not in self._plans:
            return []
        run = Invocation()
        run.observations = observations
        run.host = host
        run.locals = {}
        run.commands = []
        run.steps = MAX_STEPS
        run.slots = MAX_COMMANDS - reserved
        run.allocation = MAX_ALLOCATION
        self._plans[hook](run)
        return run.commands


def compile_script(source: object, grants: Grants) -> Script:
    """Compiles parsed JSON, or raises `Invalid` with the path of a mistake."""
    plain = plain_source(source)
    check_syntax(plain, grants)
    plans = {
        hook: _Planner(counts_steps=_has_loop(body)).block(body, f"hooks.{hook}")
        for hook, body in plain["hooks"].items()
    }
    revision = content_hash({"grants": asdict(grants), "source": plain}, 16)
    return Script(revision, frozenset(plans), plans)


def _has_loop(block: list[Any]) -> bool:
    return any(
        "forEach" in node or _has_loop(node.get("then", [])) or _has_loop(node.get("else", []))
        for node in block
    )


class _Planner:
    """The compiler of one hook.

    Without a loop each node runs once at most, and a script has fewer nodes than a hook has
    steps. Such a hook counts no steps, which also lets a node take in its literals.
    """

    def __init__(self, *, counts_steps: bool) -> None:
        self._counts_steps = counts_steps

    def block(self, nodes: list[Any], path: str) -> Node:
        planned = []
        for index, node in enumerate(nodes):
            inner = f"{path}[{index}]"
            planned.append(self._counted(self._instruction(node, inner), inner))
        return instructions.block(tuple(planned))

    def _instruction(self, node: dict[str, Any], path: str) -> Node:
        def value(key: str) -> Node:
            return self._value(node[key], f"{path}.{key}")

        def block(key: str) -> Node:
            return self.block(node.get(key, []), f"{path}.{key}")

        if "let" in node:
            return instructions.let(node["let"], value("value"))
        if "if" in node:
            return instructions.branch(value("if"), block("then"), block("else"), path)
        if "forEach" in node:
            return instructions.loop(value("forEach"), node["as"], block("do"), path)
        if "setState" in node:
            return instructions.command("setState", "", value("setState"), path)
        if "cancelJob" in node:
            return instructions.cancel_job(value("cancelJob"), path)
        if "requestJob" in node:
            job = node["requestJob"]
            return instructions.request_job(job, value("value"), node.get("as"), path)
        kind = "write" if "write" in node else "emit"
        return instructions.command(kind, node[kind], value("value"), path)

    def _value(self, node: Any, path: str) -> Node:
        return self._counted(self._shortcut(node, path) or self._expression(node, path), path)

    def _expression(self, node: Any, path: str) -> Node:
        if _is_literal(node):
            return expressions.literal(node)
        if "get" in node:
            return expressions.get(tuple(node["get"]), path)
        if "var" in node:
            return expressions.variable(node["var"], path)
        if "random" in node:
            return expressions.random(path)
        if "array" in node:
            return expressions.array(self._values(node["array"], f"{path}.array"), path)
        if "object" in node:
            fields = tuple(
                (key, self._value(inner, json_path(path, "object", key)))
                for key, inner in node["object"].items()
            )
            return expressions.record(fields, path)
        arguments = self._values(node["args"], f"{path}.args")
        if node["op"] == "not":
            return expressions.negation(arguments[0], path)
        return expressions.operation(node["op"], arguments[0], arguments[1], path)

    def _shortcut(self, node: Any, path: str) -> Node | None:
        """A quicker plan for an expression with literals in it, if there is one."""
        if self._counts_steps or _is_literal(node):
            return None
        if "array" in node and all(map(_is_literal, node["array"])):
            return expressions.constant(node["array"], path)
        if "object" in node and all(map(_is_literal, node["object"].values())):
            return expressions.constant(node["object"], path)
        if "op" in node and expressions.suits_counts(node["op"], node["args"][-1]):
            left = self._value(node["args"][0], f"{path}.args[0]")
            return expressions.operation_with_count(node["op"], left, node["args"][1], path)
        return None

    def _values(self, nodes: list[Any], path: str) -> tuple[Node, ...]:
        return tuple(self._value(node, f"{path}[{index}]") for index, node in enumerate(nodes))

    def _counted(self, node: Node, path: str) -> Node:
        return instructions.counted(node, path) if self._counts_steps else node


def _is_literal(node: object) -> bool:
    return type(node) is not dict
