"""What the compiler refuses, and what makes a revision."""

from collections import OrderedDict

import pytest
from generated_scripts import GRANTS
from scripting import HOOK, emit, get, let, op, refusal_of, source_of

from tickreel.errors import UsageError
from tickreel.script import Grants, compile_script


@pytest.mark.parametrize(
    ("source", "start"),
    [
        ([], 'a script must be an object with "format" and "hooks", not an array'),
        ({"hooks": {}}, 'the field "format" is missing'),
        ({"format": 2, "rules": []}, "format: this Tickreel reads scripts of format 1"),
        ({"format": True, "hooks": {}}, "format: "),
        ({"format": 1, "hook": {}}, 'hook: unknown field "hook"; did you mean "hooks"?'),
        ({"format": 1, "hooks": {}, "grants": {}}, 'grants: unknown field "grants"; remove it'),
        ({"format": 1, "hooks": []}, "hooks: must be an object, not an array"),
        ({"format": 1, "hooks": {"onInteract": {}}}, f"{HOOK}: must be an array"),
        (
            {"format": 1, "hooks": {"ontick": []}},
            'hooks.ontick: unknown hook "ontick"; did you mean "onTick"?',
        ),
        (
            {"format": 1, "hooks": {"onTick": []}},
            'hooks.onTick: this hook would never run here; use "onInteract"',
        ),
    ],
)
def test_a_wrong_outline(source, start):
    assert str(refusal_of(source)).startswith(start)


@pytest.mark.parametrize(
    ("instruction", "path", "words"),
    [
        ("stop", "", "must be an object, not a string"),
        ({}, "", "the key that names this instruction is missing"),
        ({"foreach": 1, "as": "x", "do": []}, "", 'did you mean "forEach"?'),
        ({"let": "x", "setState": 1}, "", 'both "let" and "setState"'),
        ({"let": "x"}, "", '"value" is missing'),
        ({"if": True, "then": [], "els": []}, ".els", 'did you mean "else"?'),
        ({"if": True, "then": [], "else": None}, ".else", "must be an array, not null"),
        (let(1, ""), ".let", "empty"),
        (let(1, 7), ".let", "must be a string"),
        ({"write": "Shelf", "value": 1}, ".write", 'may not write the component "Shelf"'),
        ({"emit": "ring", "value": 1}, ".emit", 'did you mean "rang"?'),
        ({"emit": {"var": "x"}, "value": 1}, ".emit", "must be a string"),
        ({"requestJob": "fetch", "value": 1}, ".requestJob", 'may not request the job "fetch"'),
        (emit([1]), ".value", 'write {"array": [...]}'),
        ({"setState": {"lit": True}}, ".setState", 'an object is written {"object": {...}}'),
        (emit(get()), ".value.get", "a root and keys"),
        (emit({"get": "state"}), ".value.get", "a root and keys"),
        (emit(get("MaterialSelection")), ".value.get[0]", "may not read"),
        (emit(get("state", -1)), ".value.get[1]", "an index from 0"),
        (emit(get("state", True)), ".value.get[1]", "an index from 0"),
        (let({"var": "cuont"}, "count"), ".value.var", 'did you mean "count"?'),
        (emit(op("pow", 1, 2)), ".value.op", 'unknown operator "pow"'),
        (emit(op("not", True, True)), ".value.args", "not takes one argument, not 2"),
        (emit(op("add", 1)), ".value.args", "add takes two arguments, not 1"),
        (emit({"random": 1}), ".value.random", "must be true"),
        (emit({"object": []}), ".value.object", "must be an object"),
        (emit({"object": {"a b": []}}), '.value.object["a b"]', "bare array"),
        (emit(print), ".value", "is not JSON data"),
        (emit({"array": (1,)}), ".value.array", "a Python tuple is not JSON data"),
        (OrderedDict(setState=1), "", "is not JSON data"),
        (emit({"object": {1: 1}}), ".value.object", "a number as a key"),
        (emit(float("nan")), ".value", "not finite"),
        (emit("\udc00"), ".value", "surrogate"),
    ],
)
def test_a_wrong_instruction_even_where_it_would_not_run(instruction, path, words):
    refusal = refusal_of(source_of({"if": False, "then": [instruction]}))
    assert refusal.path == f"{HOOK}[0].then[0]{path}"
    assert words in refusal.problem


def test_a_cycle():
    branch = {"if": True, "then": []}
    branch["then"].append(branch)
    assert str(refusal_of(source_of(branch))).startswith(f"{HOOK}[0].then[0]: this contains itself")


def test_a_local_belongs_to_its_hook():
    source = {"format": 1, "hooks": {"onEvent": [let(1)], "onTick": [let({"var": "x"}, "y")]}}
    assert refusal_of(source, Grants(hooks=source["hooks"])).path == "hooks.onTick[0].value.var"


def revision(source, **grants):
    return compile_script(source, Grants(hooks=["onInteract"], **grants)).revision


def test_a_revision_ignores_key_order_and_how_a_number_is_written():
    turned = {"hooks": {"onInteract": [{"value": 2.0, "let": "x"}]}, "format": 1.0}
    assert revision(turned, jobs=["b", "a", "b"]) == revision(source_of(let(2)), jobs={"a", "b"})


def test_a_revision_covers_source_and_each_grant():
    revisions = [revision(source_of(let(value))) for value in (1, True, "1", 1.5)]
    for field in ("reads", "writes", "events", "jobs"):
        revisions.append(revision(source_of(let(1)), **{field: ["a"]}))
    revisions.append(compile_script(source_of(let(1)), Grants(["onInteract", "onTick"])).revision)
    assert len(set(revisions)) == 9


def test_a_revision_never_changes():
    assert (
        compile_script(source_of(emit("é"), emit(0.1)), GRANTS).revision
        == "29c63c2e2b8a4123e13c6982b74b2b2b"
    )


@pytest.mark.parametrize("grants", [{"hooks": ["onTouch"]}, {"reads": "Shelf"}, {"jobs": [1]}])
def test_wrong_grants(grants):
    with pytest.raises(UsageError, match="grant"):
        Grants(**grants)
