"""The graph file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from tickreel.script.limits import MAX_NUMBER

MAX_NODES = 32
MAX_MEMORIES = 12
MAX_TEXT = 200
LIT = "lit"  # the memory that every graph has, and that the finish follows

Type = Literal["number", "boolean", "text"]
Comparison = Literal["eq", "ne", "lt", "le", "gt", "ge"]
Constant = (
    bool
    | Annotated[int, Meta(ge=-MAX_NUMBER, le=MAX_NUMBER)]
    | Annotated[float, Meta(ge=-MAX_NUMBER, le=MAX_NUMBER)]
    | Annotated[str, Meta(max_length=MAX_TEXT)]
)

ZEROS: dict[Type, Constant] = {"number": 0, "boolean": False, "text": ""}
HOOKS = {"spawn": "onSpawn", "touch": "onInteract", "area": "onEvent"}
EVENT_VALUES: dict[str, dict[str, Type]] = {
    "spawn": {},
    "touch": {"actor": "text", "action": "text"},
    "area": {
        "occupied": "boolean",
        "occupants": "number",
        "entered": "number",
        "exited": "number",
        "source": "text",
    },
}


class _GraphPart(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Memory(_GraphPart, frozen=True, kw_only=True):
    type: Type
    default: Constant | None = None

    @property
    def start(self) -> Constant:
        return ZEROS[self.type] if self.default is None else self.default


class MemoryRead(_GraphPart, frozen=True, kw_only=True):
    """A reference to either a memory or a value of the event."""

    memory: str | None = None
    event: str | None = None


Value = Constant | MemoryRead


class _BaseNode(_GraphPart, frozen=True, kw_only=True, tag_field="kind"):
    pass


class _ActionNode(_BaseNode, frozen=True, kw_only=True):
    next: str | None = None


class OnSpawn(_ActionNode, frozen=True, kw_only=True, tag="spawn"):
    pass


class OnTouch(_ActionNode, frozen=True, kw_only=True, tag="touch"):
    pass


class OnArea(_ActionNode, frozen=True, kw_only=True, tag="area"):
    pass


class SetMemory(_ActionNode, frozen=True, kw_only=True, tag="set"):
    memory: str
    value: Value


class AddToMemory(_ActionNode, frozen=True, kw_only=True, tag="add"):
    memory: str
    value: Value


class ToggleMemory(_ActionNode, frozen=True, kw_only=True, tag="toggle"):
    memory: str


class Condition(
    _BaseNode, frozen=True, kw_only=True, tag="if", rename={"otherwise": "else", "comparison": "is"}
):
    left: Value
    comparison: Comparison
    right: Value
    then: str | None = None
    otherwise: str | None = None


class Activate(_ActionNode, frozen=True, kw_only=True, tag="activate"):
    pass


class Deactivate(_ActionNode, frozen=True, kw_only=True, tag="deactivate"):
    pass


class ToggleFinish(_ActionNode, frozen=True, kw_only=True, tag="toggle-finish"):
    pass


class SetFinish(_ActionNode, frozen=True, kw_only=True, tag="set-finish"):
    value: Value


Event = OnSpawn | OnTouch | OnArea
Change = SetMemory | AddToMemory | ToggleMemory
Action = Activate | Deactivate | ToggleFinish | SetFinish
Node = Event | Change | Action | Condition


class GraphFile(_GraphPart, frozen=True, kw_only=True):
    """A whole graph. `layout` has the top left corner of each node, and no effect."""

    format: Literal[1]
    memories: Annotated[dict[str, Memory], Meta(max_length=MAX_MEMORIES)] = {}
    nodes: Annotated[dict[str, Node], Meta(max_length=MAX_NODES)]
    layout: Annotated[dict[str, tuple[float, float]], Meta(max_length=MAX_NODES)] = {}

    @property
    def all_memories(self) -> dict[str, Memory]:
        return {**self.memories, LIT: Memory(type="boolean")}

    @property
    def events(self) -> dict[str, str]:
        """The node of each kind of event that it has."""
        return {kind_of(node): id for id, node in self.nodes.items() if isinstance(node, Event)}

    def order_from(self, start: str) -> list[str]:
        """The nodes that `start` leads to, each after all that lead to it. Ids play no part."""
        finished: list[str] = []
        unvisited = dict(self.nodes)

        def visit(id: str) -> None:
            if id in unvisited:  # an unchecked graph may have circles and unknown targets
                for target in reversed(outputs_of(unvisited.pop(id)).values()):
                    visit(target)
                finished.append(id)

        visit(start)
        return finished[::-1]


def kind_of(node: Node) -> str:
    return str(node.__struct_config__.tag)


def outputs_of(node: Node) -> dict[str, str]:
    """The outputs that are connected, each with its target."""
    if isinstance(node, Condition):
        outputs = {"then": node.then, "else": node.otherwise}
    else:
        outputs = {"next": node.next}
    return {name: target for name, target in outputs.items() if target is not None}


def type_of(constant: Constant) -> Type:
    if isinstance(constant, bool):
        return "boolean"
    return "text" if isinstance(constant, str) else "number"
