"""The tagged JSON form of a value. What JSON has appears as itself, and tuples as arrays."""

import base64
import math
from typing import Any

from tickreel.sim.values.nodes import Instance, Reference, Shared, Standard, unwrap
from tickreel.sim.values.text import MAX_DECIMAL_BITS, in_order


def to_json_form(value: Any) -> Any:
    if isinstance(value, Shared):
        return {"$id": value.label, "$value": to_json_form(value.value)}
    value = unwrap(value)
    if isinstance(value, Instance | Reference | Standard):
        return _node_form(value)
    if isinstance(value, dict):
        return _dict_form(value)
    if isinstance(value, list | tuple):
        return [to_json_form(item) for item in value]
    if isinstance(value, set | frozenset):
        return {f"${type(value).__name__}": to_json_form(in_order(value))}
    if isinstance(value, bytes):
        return {"$bytes": base64.b64encode(value).decode()}
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": repr(value)}
    if isinstance(value, int) and value.bit_length() > MAX_DECIMAL_BITS:
        return {"$int": hex(value)}
    return value


_TAGS = frozenset(["$set", "$frozenset", "$bytes", "$float", "$int", "$dict", "$absent", "$ref"])


def _node_form(node: Instance | Reference | Standard) -> dict[str, Any]:
    if isinstance(node, Reference):
        return {"$ref": node.label}
    if isinstance(node, Standard):
        return {"$class": node.class_name, "$value": to_json_form(node.value)}
    label = {} if node.label is None else {"$id": node.label}
    attributes = {name: to_json_form(item) for name, item in node.items()}
    return {"$class": node.class_name, **label, **attributes}


def _dict_form(value: dict[Any, Any]) -> dict[str, Any]:
    looks_tagged = (
        "$class" in value
        or ("$id" in value and "$value" in value)
        or (len(value) == 1 and next(iter(value)) in _TAGS)
    )
    if looks_tagged or not all(isinstance(key, str) for key in value):
        return {"$dict": [to_json_form(pair) for pair in value.items()]}
    return {key: to_json_form(item) for key, item in value.items()}
