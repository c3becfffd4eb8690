"""Long values are shown from where they differ."""

import json
from html import unescape

import pytest
from ponds import Caller, like, record, record_states
from viewer import WorkerViewer, watch

import tickreel
from tickreel.reports.facts import views_of
from tickreel.reports.report import Field

START = "once upon a time " * 500


def prompting(word):
    messages = [{"content": "Be brief."}, {"content": f"{START}a {word} came"}]
    return like(Caller, step=lambda self, tick: tick.request("call", {"messages": messages}))


def shown(recorded, replayed, **options):
    views = views_of([Field("x", 1, recorded, replayed, **options)], brief=True)
    return [(view.path, view.recorded, view.replayed) for view in views]


def test_a_changed_prompt_has_its_path_and_word_and_the_json_keeps_all(reel):
    conclusion = watch(record(reel, 1, prompting("wolf")), prompting("bear")).conclusion
    [field] = conclusion.fields
    assert field.path == "request 1: payload.messages[1].content"
    assert (field.recorded, field.replayed) == (
        f"…'{START[-38:]}a wolf came'",
        f"…'{START[-38:]}a bear came'",
    )
    assert field.replayed in unescape(conclusion.detailed.html)
    [whole] = json.loads(conclusion.detailed.json)["divergence"]["fields"]
    assert whole["recorded"]["payload"]["messages"][1]["content"] == f"{START}a wolf came"


def test_a_comparison_narrows_inputs_and_states_alike(reel, tmp_path):
    other = record_states(tmp_path / "other.reel", {"tale": START + "bear"})
    view = WorkerViewer(record_states(reel, {"tale": START + "wolf"}), other=other).comparison()
    assert [(each.path, each.recorded) for each in view.fields] == [
        ("inputs[0].tale", f"…'{START[-40:]}wolf'"),
        ("tale", f"…'{START[-40:]}wolf'"),
    ]


@pytest.mark.parametrize("at", [0, 40, 41, 199, 4095, 4096, 4097, 9000])
def test_the_window_starts_shortly_before_the_difference(at):
    [(_, one, other)] = shown("a" * at + "X" + "z" * 500, "a" * at + "Y" + "z" * 500)
    lead = min(at, 40)
    assert one == ("…" if at > 40 else "") + repr("a" * lead + "X" + "z" * (199 - lead)) + "…"
    assert other == one.replace("X", "Y")


@pytest.mark.parametrize(
    ("one", "other", "ends"),
    [
        (START, START + "more", ("time '", "time more'")),
        (b"a" * 900 + b"1", b"a" * 900 + b"2", ("aa1'", "aa2'")),
        ({*range(300)}, {*range(301)}, ("299}", "299, 300}")),
        (10**400, 10**400 + 1, ("000", "001")),
    ],
    ids=["longer text", "bytes", "set", "int"],
)
def test_any_long_value_shows_its_difference(one, other, ends):
    [(_, *texts)] = shown(one, other)
    assert [text[0] for text in texts] == ["…", "…"]
    assert list(map(str.endswith, texts, ends)) == [True, True]


def test_a_long_order_of_keys_stays_one_field():
    [(path, one, other)] = shown([*range(99), "a", "b"], [*range(99), "b", "a"], only_order=True)
    assert (path, one[-9:], other[-9:]) == ("x (order of keys)", "'a', 'b']", "'b', 'a']")


def test_a_long_value_against_none_at_all_is_shown_from_its_start():
    assert shown(START, tickreel.REMOVED) == [("x", f"'{START[:198]}…", "(absent)")]


def test_many_differing_parts_are_cut_off_with_a_note():
    paths = [path for path, *_ in shown([0] * 100, [1] * 100)]
    assert paths == [*(f"x[{index}]" for index in range(9)), "x[9] (and more after it)"]
