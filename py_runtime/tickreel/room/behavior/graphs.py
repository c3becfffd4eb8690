"""A graph as a behavior, and the package in which a world keeps it beside what it compiles to."""

import json
from functools import partial
from typing import Any

import msgspec

from tickreel.room.behavior.hooks import Behavior, Transaction, revision_of
from tickreel.room.behavior.profiles import GraphPackage
from tickreel.room.behavior.schema import Kind, Schema, StateType
from tickreel.room.behavior.scripted import run_script
from tickreel.room.behavior.tables import FINISH
from tickreel.script import Fault, Grants, Script, compile_script
from tickreel.script.graph import GraphFile, Translation, read_graph, translate
from tickreel.script.graph.format import HOOKS, MAX_TEXT, Memory, Type
from tickreel.sim.authored import Invalid, canonical, content_hash, read_json, within

KIND = "graph-response"

_ADDRESS_BYTES = 12
_MAX_BYTES = 2**18
_GRANTS = Grants(hooks=HOOKS.values(), writes=[FINISH])
_KINDS: dict[Type, Kind] = {"number": "number", "boolean": "boolean", "text": "string"}
_REMEDY = "save the graph in the workshop, or give it to the object as `graph`"


def bind_graph(data: Any) -> Behavior:
    """Raises Invalid with a path within the graph."""
    graph = read_graph(data)
    translation = translate(graph)
    try:
        script = compile_script(translation.source, _GRANTS)
    except Invalid as error:
        cause = error.problem.partition(";")[0]
        problem = f"compiled, {cause}; use fewer nodes or memories, or share fewer between events"
        raise Invalid(translation.path_in_graph(error.path), problem) from None
    state_type = StateType(_fields_of(graph))
    return Behavior(
        kind=KIND,
        revision=revision_of(KIND, script.revision, state_type.fields),
        hooks=script.hooks,
        grants=_GRANTS,
        listens=(),
        configuration={},
        state_type=state_type,
        run=partial(_run, script, translation),
        graph=graph,
    )


def pack(data: Any) -> tuple[str, dict[str, Any]]:
    """The address and the package of a graph."""
    data = read_json(json.dumps(data), max_bytes=_MAX_BYTES)  # a world has 1 for 1.0
    graph = bind_graph(data).graph
    assert graph is not None
    package = {"graph": data, **_compiled_parts(graph)}
    return content_hash(package, _ADDRESS_BYTES), package


def bind_package(address: str, package: GraphPackage) -> Behavior:
    """Raises Invalid with a path within the package."""
    with within("graph"):
        behavior = bind_graph(package.graph)
    assert behavior.graph is not None
    given = msgspec.structs.asdict(package)
    for part, compiled in _compiled_parts(behavior.graph).items():
        if canonical(given[part]) != canonical(compiled):
            raise Invalid(part, f"is not what the graph compiles to; {_REMEDY}")
    if content_hash(given, _ADDRESS_BYTES) != address:
        raise Invalid("", f"its content has changed since it got this address; {_REMEDY}")
    return behavior


def _compiled_parts(graph: GraphFile) -> dict[str, Any]:
    return {"source": translate(graph).source, "state": msgspec.to_builtins(_fields_of(graph))}


def _fields_of(graph: GraphFile) -> dict[str, Schema]:
    return {name: _schema_of(memory) for name, memory in graph.all_memories.items()}


def _schema_of(memory: Memory) -> Schema:
    longest = MAX_TEXT if memory.type == "text" else None
    return Schema(_KINDS[memory.type], max_length=longest, default=memory.start)


def _run(script: Script, translation: Translation, hook: str, transaction: Transaction) -> None:
    try:
        run_script(script, hook, transaction)
    except Fault as fault:
        raise Fault(translation.path_in_graph(fault.path), fault.problem) from None
