"""What the docs of a release showed keeps working: it only gains names and optional parameters."""

import inspect

import pytest
from surface import LIST, RELEASED, surface

import tickreel


def broken(released, current):
    """The released lines that no current line honours."""
    today = dict(map(parse, current))
    return [
        line
        for line, (name, signature) in zip(released, map(parse, released), strict=True)
        if name not in today or not accepts_every_call(today[name], signature)
    ]


def parse(line):
    name, bracket, rest = line.partition("(")
    return name, inspect.signature(eval(f"lambda {rest[:-1]}: None")) if bracket else None


def accepts_every_call(new, old):
    if old is None or new is None:
        return old is None
    unmatched = dict(new.parameters)
    for position, before in enumerate(old.parameters.values()):
        after = counterpart(before, position, new)
        if after is None or (
            before.default is not before.empty and after.default != before.default
        ):
            return False
        del unmatched[after.name]
    return all(
        each.default is not each.empty or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        for each in unmatched.values()
    )


def counterpart(old, position, signature):
    """The parameter that takes the argument of `old`, in each way that it could be passed."""
    for index, new in enumerate(signature.parameters.values()):
        same_place, same_name = index == position, new.name == old.name
        takes_both = new.kind == new.POSITIONAL_OR_KEYWORD
        if {
            old.POSITIONAL_ONLY: same_place and (takes_both or new.kind == old.kind),
            old.POSITIONAL_OR_KEYWORD: same_place and same_name and takes_both,
            old.KEYWORD_ONLY: same_name and (takes_both or new.kind == old.kind),
            old.VAR_POSITIONAL: same_place and new.kind == old.kind,
            old.VAR_KEYWORD: new.kind == old.kind,
        }[old.kind]:
            return new
    return None


def lines(path):
    return path.read_text("utf-8").splitlines()


def test_the_list_is_up_to_date():
    assert surface() == lines(LIST), "run `python tests/frozen/surface.py`"


def test_every_released_line_still_holds():
    assert broken(lines(RELEASED), surface()) == []


def test_a_list_that_is_generated_anew_does_not_hide_a_break(monkeypatch):
    monkeypatch.delattr(tickreel.Replay, "states")
    monkeypatch.setattr(tickreel.Run, "wait", tickreel.Run.note)
    assert broken(lines(RELEASED), surface()) == [
        "tickreel.Replay.states(start=None, stop=None)",
        "tickreel.Run.wait()",
    ]


@pytest.mark.parametrize(
    ("released", "current", "holds"),
    [
        ("f", "g", False),
        ("tickreel cut --to", "tickreel cut --until", False),
        ("f(a)", "f", False),
        ("f(a)", "f(b)", False),
        ("f(a)", "f(a, b)", False),
        ("f(a)", "f(a, *, b)", False),
        ("f(a)", "f(a, /)", False),
        ("f(a)", "f(*, a)", False),
        ("f(a, b)", "f(b, a)", False),
        ("f(a=1)", "f()", False),
        ("f(a=1)", "f(a)", False),
        ("f(a=1)", "f(a=2)", False),
        ("f(a=1)", "f(b=1, a=1)", False),
        ("f(*, a=1)", "f(*, b=1)", False),
        ("f(*a)", "f(a)", False),
        ("f(**a)", "f()", False),
        ("f(a)", "f(a=1)", True),
        ("f(a)", "f(a, b=1, *more, c=2, **rest)", True),
        ("f(a, /)", "f(b)", True),
        ("f(*, a=1)", "f(*, b=1, a=1)", True),
    ],
)
def test_only_additions_and_optional_parameters_are_allowed(released, current, holds):
    assert broken([released], [current, "added"]) == ([] if holds else [released])
