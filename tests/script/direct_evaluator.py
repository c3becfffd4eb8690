"""The manual's rules, followed to the letter: every step is counted and every number is a double.

It shares no code with the compiler, so that the compiler's shortcuts have something to match.
"""

import math
import operator

from tickreel.script import Fault

ARITHMETIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "min": min}
ARITHMETIC |= {"div": operator.truediv, "mod": math.fmod, "max": max}


class Stop(Exception):
    """Its arguments are the path, and a word that the fault's message must have."""


def require(holds, path, word=""):
    if not holds:
        raise Stop(path, word)


def is_number(value):
    return type(value) in (int, float)


def number(value, path):
    require(abs(value) <= 1e12, path, "10^12")
    return int(value) if value == int(value) else value


def plain(value, path):
    if isinstance(value, list | tuple | dict):
        require(len(value) <= 64, path, "entries")
    if isinstance(value, dict):
        require(all(type(key) is str for key in value), path, "key")
        return {key: plain(value[key], path) for key in sorted(value)}
    if isinstance(value, list | tuple):
        return [plain(item, path) for item in value]
    require(not isinstance(value, bytes), path, "not JSON")
    return number(value, path) if is_number(value) else value


def units(value):
    if isinstance(value, dict):
        return 1 + sum(units(key) + units(item) for key, item in value.items())
    if isinstance(value, list):
        return 1 + sum(map(units, value))
    return 1 + (len(value) if isinstance(value, str) else 0)


def operate(name, args, path):
    if name in ("not", "and", "or"):
        require(all(type(arg) is bool for arg in args), path, "true or false")
        return {"not": not args[0], "and": all(args), "or": any(args)}[name]
    if name in ("eq", "ne"):
        require(not any(isinstance(arg, list | dict) for arg in args), path, "scalars")
        is_same = args[0] == args[1] and is_number(args[0]) == is_number(args[1])
        return is_same if name == "eq" else not is_same
    require(all(map(is_number, args)), path, "numbers")
    if name not in ARITHMETIC:
        return getattr(operator, name)(*args)
    require(args[1] != 0 or name not in ("div", "mod"), path, "zero")
    result = ARITHMETIC[name](float(args[0]), float(args[1]))
    return number(result, path)


class Evaluator:
    def __init__(self, observations, host):
        self.observations, self.host = observations, host
        self.locals, self.commands = {}, []
        self.steps = self.slots = self.allocated = 0

    def step(self, path):
        self.steps += 1
        require(self.steps <= 1024, path, "steps")

    def block(self, nodes, path):
        for index, node in enumerate(nodes):
            self.instruction(node, f"{path}[{index}]")

    def instruction(self, node, path):
        self.step(path)
        [key] = node.keys() & {"value", "if", "forEach", "setState", "cancelJob"}
        value = self.expression(node[key], f"{path}.{key}")
        if "let" in node:
            self.locals[node["let"]] = value
        elif key == "if":
            require(type(value) is bool, path, "if takes")
            side = "then" if value else "else"
            self.block(node.get(side, []), f"{path}.{side}")
        elif key == "forEach":
            require(type(value) is list, path, "forEach takes")
            for item in value:
                self.step(path)
                self.locals[node["as"]] = item
                self.block(node["do"], f"{path}.do")
        else:
            self.command(node, value, path)

    def command(self, node, value, path):
        [kind] = node.keys() - {"value", "as"}
        require(kind != "cancelJob" or (type(value) is int and value >= 0), path, "cancelJob")
        self.slots += 1
        require(self.slots <= 8, path, "slots")
        if kind != "requestJob":
            self.commands.append((kind, node[kind] if "value" in node else "", value, path))
            return
        try:
            self.locals[node.get("as")] = self.host.request_job(node[kind], value)
        except Fault as fault:
            raise Stop(path, fault.problem) from None

    def expression(self, node, path):
        self.step(path)
        if not isinstance(node, dict):
            return plain(node, path)
        if "random" in node:
            return self.host.random()
        if "var" in node:
            require(node["var"] in self.locals, path, "no value yet")
            return self.locals[node["var"]]
        if "op" in node:
            return operate(node["op"], self.each(node["args"], f"{path}.args"), path)
        value = plain(self.made(node, path), path)
        require(units(value) <= 8192, path, "8,192")
        self.allocated += units(value)
        require(self.allocated <= 65536, path, "65,536")
        return value

    def made(self, node, path):
        if "array" in node:
            return self.each(node["array"], f"{path}.array")
        if "object" in node:
            fields = {}
            for key in sorted(node["object"]):
                step = f'["{key}"]' if " " in key else f".{key}"
                fields[key] = self.expression(node["object"][key], f"{path}.object{step}")
            return fields
        value = self.observations
        for key in node["get"]:
            require(key in value if type(key) is str else key < len(value), path, "there is no")
            value = value[key]
        return value

    def each(self, nodes, path):
        return [self.expression(node, f"{path}[{index}]") for index, node in enumerate(nodes)]
