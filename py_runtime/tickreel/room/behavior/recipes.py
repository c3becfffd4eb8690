"""The scripts that the profiles start from."""

from typing import Any


def _show(lit: Any, count: Any) -> list[Any]:
    variant = {"object": {"variant": {"get": ["configuration", "active"]}}}
    other = {"object": {"variant": {"get": ["configuration", "inactive"]}}}
    return [
        {"let": "lit", "value": lit},
        {"setState": {"object": {"lit": {"var": "lit"}, "count": count}}},
        {
            "if": {"var": "lit"},
            "then": [{"write": "MaterialSelection", "value": variant}],
            "else": [{"write": "MaterialSelection", "value": other}],
        },
    ]


def _op(name: str, *args: Any) -> dict[str, Any]:
    return {"op": name, "args": list(args)}


def _counted(added: Any) -> dict[str, Any]:
    # It wraps at a multiple of three below the limit of `count`, so it never faults.
    return _op("mod", _op("add", {"get": ["state", "count"]}, added), 999_999)


TOGGLE = {
    "format": 1,
    "hooks": {"onInteract": _show(_op("not", {"get": ["state", "lit"]}), _counted(1))},
}
EVERY_THIRD_TOUCH = {
    "format": 1,
    "hooks": {
        "onInteract": [
            {"let": "count", "value": _counted(1)},
            *_show(_op("eq", _op("mod", {"var": "count"}, 3), 0), {"var": "count"}),
        ]
    },
}
FOLLOW_OCCUPANCY = {
    "format": 1,
    "hooks": {
        "onEvent": _show({"get": ["event", "occupied"]}, _counted({"get": ["event", "entered"]}))
    },
}
ASK_AND_SHOW = {
    "format": 1,
    "hooks": {
        "onInteract": [
            {"requestJob": "echo", "value": {"get": ["event", "actor"]}},
            {"write": "Label", "value": {"object": {"text": "Asking…"}}},
        ],
        "onJobResult": [
            *_show(_op("eq", {"get": ["event", "outcome"]}, "ok"), _counted(1)),
            {"write": "Label", "value": {"object": {"text": {"get": ["event", "outcome"]}}}},
        ],
    },
}
TOGGLING_GRAPH = {
    "format": 1,
    "memories": {},
    "nodes": {"touch": {"kind": "touch", "next": "finish"}, "finish": {"kind": "toggle-finish"}},
    "layout": {"touch": [0, 0], "finish": [260, 0]},
}
