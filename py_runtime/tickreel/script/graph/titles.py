"""What a node does, in a few words."""

from tickreel.script.graph.format import (
    AddToMemory,
    Condition,
    MemoryRead,
    Node,
    SetFinish,
    SetMemory,
    ToggleMemory,
    Value,
    kind_of,
)
from tickreel.sim.authored import canonical

SIGNS = {"eq": "=", "ne": "≠", "lt": "<", "le": "≤", "gt": ">", "ge": "≥"}
NAMES = {
    "touch": "On touch",
    "spawn": "On spawn",
    "area": "On area",
    "set": "Set memory",
    "add": "Add to memory",
    "toggle": "Toggle memory",
    "if": "Condition",
    "activate": "Activate",
    "deactivate": "Deactivate",
    "toggle-finish": "Toggle finish",
    "set-finish": "Set finish",
}


def title_of(node: Node) -> str:
    match node:
        case SetMemory():
            return f"Set {node.memory} to {_words(node.value)}"
        case AddToMemory():
            return f"Add {_words(node.value)} to {node.memory}"
        case ToggleMemory():
            return f"Toggle {node.memory}"
        case Condition():
            return f"If {_words(node.left)} {SIGNS[node.comparison]} {_words(node.right)}"
        case SetFinish():
            return f"Active if {_words(node.value)}"
    return NAMES[kind_of(node)]


def _words(value: Value) -> str:
    if not isinstance(value, MemoryRead):
        return canonical(value)
    return value.memory or f"event.{value.event}"
