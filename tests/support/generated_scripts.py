"""Seeded scripts for property tests. Pyodide imports this too, so it needs no pytest.

`generate(seed, grants)` always compiles. Most scripts run to their end, and the rest fault in
every way there is. They expect the state `lit` and `count`, and set states of that shape.
"""

import copy
import random

from tickreel.script import Fault, Grants, compile_script
from tickreel.sim.authored import Invalid

GRANTS = Grants(
    hooks=["onInteract"],
    reads=["Shelf"],
    writes=["MaterialSelection"],
    events=["rang"],
    jobs=["ask"],
)
NUMBERS = [0, 1, 2, 3, 7, -1, -7, 2.0, 0.1, 0.5, -2.5, 1e-7, 5e-324, 999_999, 10**12, -(10**12)]
STRINGS = ["", "active", "inactive", "1", "é🙂"]
KINDS = ["number", "boolean", "string", "array", "object"]
JUNK = [None, True, -1, 1.5, 10**13, "", "add", "\ud800", [], {}, [[]], {"var": "n"}, (), b"", {1}]


def observations():
    """What the scripts read, with the oddities of a job's result in `Shelf`."""
    return {
        "state": {"lit": False, "count": 2},
        "configuration": {"active": "glow", "inactive": "plain"},
        "event": {"actor": "ada"},
        "tick": "18446744073709551615",
        "Shelf": {
            "number": [4.0, -0.0, 1 / 3, 17, -5, 10**12, 10**12 + 1, float("inf")],
            "boolean": [True, False],
            "string": ["tea", "x" * 4_000, "x" * 8_000, b"bytes"],
            "array": [(1, 2.0, 3), list(range(40)), list(range(64)), list(range(65))],
            "object": [{"b": 1.0, "a": [None]}, {"long": "x" * 6_000}, {1: 2}],
        },
    }


class SeededHost:
    """Draws seeded numbers, and takes three jobs at most. `calls` has what it was asked."""

    def __init__(self, seed=0):
        self._chance = random.Random(seed)
        self._jobs = 0
        self.calls = []

    def random(self):
        self.calls.append("random")
        return self._chance.random()

    def request_job(self, job, value):
        self.calls.append([job, value])
        self._jobs += 1
        if self._jobs > 3:
            raise Fault("", "too many jobs")
        return self._jobs


def generate(seed, grants=GRANTS):
    author = _Author(random.Random(seed), grants)
    return {"format": 1, "hooks": {hook: author.hook() for hook in grants.hooks}}


def damage(source, seed):
    """A copy of `source` with one part replaced, removed or added."""
    chance = random.Random(seed)
    damaged = copy.deepcopy(source)
    holder, key = chance.choice(list(_places(damaged)))
    action = chance.choice(["replace", "replace", "remove", "add"])
    if action == "remove":
        del holder[key]
    elif action == "add" and isinstance(holder, dict):
        holder[chance.choice(["value", "as", "if", "get", "else", "x", 1])] = chance.choice(JUNK)
    else:
        holder[key] = chance.choice(JUNK)
    return damaged


def outcome(source, seed):
    """All that compiling and running `source` shows, as text in which 2 and 2.0 differ."""
    host = SeededHost(seed)
    try:
        script = compile_script(source, GRANTS)
        result = [script.revision, script.run("onInteract", observations(), host)]
    except (Invalid, Fault) as error:
        result = [type(error).__name__, error.path, error.problem]
    return ascii([result, host.calls])


def _places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


class _Author:
    def __init__(self, chance, grants):
        self.chance = chance
        self.grants = grants

    def hook(self):
        self.locals = {kind: [] for kind in KINDS}
        self.room = 300 // len(self.grants.hooks)  # nodes; once used up, only leaves follow
        return self.block(3, longest=6)

    def block(self, depth, longest=3):
        length = self.chance.randint(1, longest)
        return [self.instruction(depth) for _ in range(length) if self.room > 0]

    def instruction(self, depth):
        self.room -= 1
        forms = ["let"] * 4 + ["setState"] + ["if", "if", "forEach"] * (depth > 0)
        forms += ["write"] * bool(self.grants.writes) + ["emit"] * bool(self.grants.events)
        forms += ["requestJob", "cancelJob"] * bool(self.grants.jobs)
        form = self.chance.choice(forms)
        if form == "let":
            kind = self.chance.choice(KINDS)
            return {"value": self.expression(kind), "let": self.local(kind)}
        if form == "if":
            branch = {"if": self.expression("boolean"), "then": self.block(depth - 1)}
            return branch | ({"else": self.block(depth - 1)} if self.odds(2) else {})
        if form == "forEach":
            return self.loop(depth)
        return self.command(form)

    def loop(self, depth):
        is_long = self.odds(3)
        items = {"array": list(range(40))} if is_long and self.room > 40 else None
        self.room -= 40 if items else 0
        loop = {"forEach": items or self.expression("array"), "as": self.local("number")}
        if not is_long:
            return loop | {"do": self.block(depth - 1)}
        # Without commands, so that steps or allocation run out before the slots do.
        kinds = [self.chance.choice(KINDS) for _ in range(5)]
        body = [{"value": self.expression(kind), "let": self.local(kind)} for kind in kinds]
        return loop | {"do": body}

    def command(self, form):
        if form == "setState":
            state = {"lit": self.expression("boolean"), "count": self.expression("number")}
            return {form: {"object": state}}
        if form == "write":
            value = {"object": {"variant": self.expression("string")}}
            return {form: self.chance.choice(self.grants.writes), "value": value}
        if form == "cancelJob":
            return {form: self.expression("number") if self.odds(4) else 1}
        value = self.expression(self.chance.choice(KINDS))
        if form == "emit":
            return {form: self.chance.choice(self.grants.events), "value": value}
        request = {form: self.chance.choice(self.grants.jobs), "value": value}
        return request | ({"as": self.local("number")} if self.odds(2) else {})

    def expression(self, kind, depth=3):
        self.room -= 1
        if self.odds(150):
            kind = self.chance.choice(KINDS)
        if depth == 0 or self.room <= 0 or kind == "string" or self.odds(3):
            return self.leaf(kind)
        if kind == "array":
            length = self.chance.randint(0, 3)
            return {"array": [self.expression("number", depth - 1) for _ in range(length)]}
        if kind == "object":
            kinds = {key: self.chance.choice(KINDS) for key in ("z", "a key")}
            return {"object": {key: self.expression(kinds[key], depth - 1) for key in kinds}}
        name, takes = self.operator(kind)
        count = 1 if name == "not" else 2
        return {"op": name, "args": [self.expression(takes, depth - 1) for _ in range(count)]}

    def operator(self, kind):
        if kind == "number":
            return self.chance.choice(["add", "sub", "mul", "div", "mod", "min", "max"]), kind
        name = self.chance.choice(["not", "and", "or", "eq", "ne", "lt", "le", "gt", "ge"])
        if name in ("eq", "ne"):
            return name, self.chance.choice(["number", "boolean", "string"])
        return name, "boolean" if name in ("not", "and", "or") else "number"

    def leaf(self, kind):
        if self.locals[kind] and self.odds(3):
            return {"var": self.chance.choice(self.locals[kind])}
        if "Shelf" in self.grants.reads and self.odds(4):
            return {"get": ["Shelf", kind, self.chance.randrange(9 if self.odds(6) else 2)]}
        choices = {
            "number": [self.chance.choice(NUMBERS), self.chance.randint(1, 9), {"random": True}],
            "boolean": [True, False, {"get": ["state", "lit"]}],
            "string": [*STRINGS, {"get": ["tick"]}, {"get": ["configuration", "active"]}],
            "array": [{"array": []}, {"array": [1, 2]}],
            "object": [{"object": {}}, {"get": ["state"]}, {"get": ["event"]}],
        }
        choices["number"].append({"get": ["state", "count"]})
        return self.chance.choice(choices[kind])

    def local(self, kind):
        name = f"{kind}{self.chance.randrange(3)}"
        self.locals[kind].append(name)
        return name

    def odds(self, one_in):
        return self.chance.randrange(one_in) == 0
