"""Graphs for tests: a few by hand, seeded ones, and a direct evaluation of any."""

import operator

THIRD_TOUCH = {
    "format": 1,
    "memories": {"count": {"type": "number"}},
    "nodes": {
        "touch": {"kind": "touch", "next": "add"},
        "add": {"kind": "add", "memory": "count", "value": 1, "next": "enough"},
        "enough": {
            "kind": "if",
            "left": {"memory": "count"},
            "is": "ge",
            "right": 3,
            "then": "on",
            "else": "off",
        },
        "on": {"kind": "activate"},
        "off": {"kind": "deactivate"},
    },
    "layout": {"touch": [0, 0], "add": [200, 0]},
}
_CONSTANTS = {"number": [0, 1, 2, -3, 0.5], "boolean": [True, False], "text": ["", "ada", "plate"]}
_EVENT_VALUES = {
    "touch": {"text": ["actor", "action"]},
    "area": {"boolean": ["occupied"], "number": ["entered", "exited", "occupants"]},
    "spawn": {},
}


def graph(memories=None, **nodes):
    return {"format": 1, "memories": memories or {}, "nodes": nodes}


def generated(random):
    """Nodes lead only to later ones, and have names in another order."""
    types = {f"m{n}": random.choice(list(_CONSTANTS)) for n in range(random.randint(1, 5))}
    memories = {n: {"type": t, "default": random.choice(_CONSTANTS[t])} for n, t in types.items()}
    types["lit"] = "boolean"
    events = random.sample(list(_EVENT_VALUES), random.randint(1, 3))
    ids = [f"n{n}" for n in random.sample(range(100), random.randint(2, 16))]
    reached, nodes = {id: set() for id in ids}, {}

    def connect(node, outputs, later, by):
        for output in outputs:
            if later and random.random() < 0.9:
                node[output] = random.choice(later[:4])
                reached[node[output]] |= by
        return node

    for event in events:
        nodes[event] = connect({"kind": event}, ["next"], ids, {event})
    for number, id in enumerate(ids):
        node = _node(random, types, reached[id])
        outputs = ["then", "else"] if node["kind"] == "if" else ["next"]
        nodes[id] = connect(node, outputs, ids[number + 1 :], reached[id])
    return graph(memories, **nodes)


def _node(random, types, events):
    def value(type):
        choices = [*_CONSTANTS[type], *({"memory": n} for n, t in types.items() if t == type)]
        if len(events) == 1:
            choices += [{"event": name} for name in _EVENT_VALUES[min(events)].get(type, ())] * 2
        return random.choice(choices)

    memory, type = random.choice(list(types.items()))
    order = ["lt", "le", "gt", "ge"] if type == "number" else []
    comparison = random.choice(["eq", "ne", *order])
    condition = {"kind": "if", "left": value(type), "is": comparison, "right": value(type)}
    choices = [
        {"kind": "set", "memory": memory, "value": value(type)},
        {"kind": random.choice(["activate", "deactivate", "toggle-finish"])},
        {"kind": "set-finish", "value": value("boolean")},
        *[condition] * 2,
    ]
    if type == "number":
        choices += [{"kind": "add", "memory": memory, "value": random.choice([1, -2, 0.25])}] * 2
    if type == "boolean":
        choices.append({"kind": "toggle", "memory": memory})
    return dict(random.choice(choices))


def evaluate(graph, memories, kind, event):
    """Walks the graph from one event, and changes `memories`."""

    def read(value):
        if not isinstance(value, dict):
            return value
        return memories[value["memory"]] if "memory" in value else event[value["event"]]

    node = next((each for each in graph["nodes"].values() if each["kind"] == kind), None)
    while node is not None:
        output, name = "next", node.get("memory", "lit")
        if node["kind"] == "if":
            holds = getattr(operator, node["is"])(read(node["left"]), read(node["right"]))
            output = "then" if holds else "else"
        elif node["kind"] in ("set", "set-finish"):
            memories[name] = read(node["value"])
        elif node["kind"] == "add":
            memories[name] += read(node["value"])
        elif node["kind"] in ("toggle", "toggle-finish"):
            memories[name] = not memories[name]
        elif node["kind"] in ("activate", "deactivate"):
            memories[name] = node["kind"] == "activate"
        node = graph["nodes"].get(node.get(output))
