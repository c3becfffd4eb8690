"""The manual's examples do what it says."""

import json
import re
import runpy
from pathlib import Path

from direct_evaluator import Evaluator, units
from generated_scripts import GRANTS
from manual import text_of
from scripting import emit, fault_of, nested, op, refusal_of, source_of, value_of

from tickreel.script import compile_script, limits

MANUAL = text_of("room/scripts.md") + text_of("room/script-limits.md")


def table(*headings):
    start = r"\| " + r" +\| ".join(headings) + r" +\|.*\n.*\n"
    lines = re.search(start + r"((?:\|.*\n)+)", MANUAL)[1].splitlines()
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]


def test_the_counter_runs_from_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, name in [("json", "counter.json"), ("python", "example.py")]:
        [code] = re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)
        Path(name).write_text(code, encoding="utf-8")
    assert runpy.run_path("example.py")["script"].hooks == {"onInteract"}


def test_the_operators_give_what_is_shown():
    for example, result in table("Example", "Gives"):
        if result == "A fault":
            fault_of(emit(json.loads(example)))
        else:
            assert json.dumps(value_of(json.loads(example))) == result


def test_the_limits_are_the_code_s():
    shown = {name: int(most.replace(",", "")) for name, most, *_ in table("Limit", "At most")}
    shown["Source_units"], shown["Data_units"] = shown.pop("Source"), shown.pop("Data")
    assert shown == {name: getattr(limits, f"MAX_{name.upper()}") for name in shown}


def test_the_worked_counts():
    for example, *counts in table("Expression", "Nodes"):
        expression, (nodes, levels, size, allocation) = json.loads(example), map(int, counts)
        direct = Evaluator({}, None)
        value = direct.expression(expression, "")
        assert (direct.steps, units(value), direct.allocated) == (nodes, size, allocation)

        deepest = nested(19 - levels, lambda inner: op("not", inner), expression)
        compile_script(source_of(emit(deepest)), GRANTS)
        assert "20 levels" in refusal_of(source_of(emit(op("not", deepest)))).problem
