"""The counter rule as a script and in panzi-json-logic, side by side.

Run `python benchmarks/scripts.py`. It exits with 1 if the target is missed.

The rule is `(count + 1) % 3 == 0 ? active : inactive`. The script runs through `Script.run`, with
its budgets, and stages a write of the finish. JsonLogic returns the bare word.
"""

import sys
import time
from importlib.metadata import version

from json_logic import jsonLogic

from tickreel.script import Grants, compile_script

COUNTS, ROUNDS, TARGET = 3_000, 100, 3
JSON_LOGIC = {"if": [{"==": [{"%": [{"+": [{"var": "count"}, 1]}, 3]}, 0]}, "active", "inactive"]}


def op(name, *args):
    return {"op": name, "args": list(args)}


def finish(variant):
    return [{"write": "MaterialSelection", "value": {"object": {"variant": variant}}}]


def counter_script():
    third = op("eq", op("mod", op("add", {"get": ["state", "count"]}, 1), 3), 0)
    rule = {"if": third, "then": finish("active"), "else": finish("inactive")}
    grants = Grants(hooks=["onInteract"], writes=["MaterialSelection"])
    return compile_script({"format": 1, "hooks": {"onInteract": [rule]}}, grants)


def time_script(script, sights):
    start = time.process_time()
    for observations in sights:
        script.run("onInteract", observations, None)
    return time.process_time() - start


def time_json_logic(states):
    start = time.process_time()
    for state in states:
        jsonLogic(JSON_LOGIC, state)
    return time.process_time() - start


def main():
    script = counter_script()
    states = [{"count": count, "lit": False} for count in range(COUNTS)]
    sights = [{"state": state, "configuration": {}, "event": None, "tick": "1"} for state in states]
    for observations in sights:
        [(_, _, value, _)] = script.run("onInteract", observations, None)
        assert value["variant"] == jsonLogic(JSON_LOGIC, observations["state"])

    rounds = [(time_script(script, sights), time_json_logic(states)) for _ in range(ROUNDS)]
    ours, theirs = (min(times) / COUNTS for times in zip(*rounds, strict=True))
    peer = f"panzi-json-logic {version('panzi-json-logic')}"
    print(f"\nThe counter rule, the least of {ROUNDS} runs each, in turn")
    for name, seconds in [("Script.run", ours), (peer, theirs)]:
        print(f"{name:24} {seconds * 1e6:5.2f} µs {1 / seconds:12,.0f} a second")
    is_met = theirs >= TARGET * ours
    outcome = "Met" if is_met else "MISSED"
    print(f"{theirs / ours:.2f} times as fast. Target: at least {TARGET}. {outcome}.")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
