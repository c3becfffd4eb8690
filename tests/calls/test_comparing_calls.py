"""The first prompt or answer that differs, between two reels, two versions, or reel and replay."""

import json
import subprocess
import sys

import pytest
from chatting import CannedServer, chat, completion, said, stream

import tickreel
from tickreel.cli.verdicts import print_comparison, print_report
from tickreel.reports.html_report import html_comparison, html_report
from tickreel.reports.text_diff import diff_of, with_changed_words


@pytest.fixture(scope="module")
def server():
    with CannedServer() as running:
        yield running


@pytest.fixture
def compare(server, tmp_path):
    def both(one, other):
        reels = [server.record(tmp_path / name, *side) for name, side in (("a", one), ("b", other))]
        return tickreel.compare(*reels, details=True)

    return both


def days(price="ten", count=3):
    lines = [said("system", "Trade."), said("user", "Day 1")]
    lines += [said("user", f"Day 2\nWheat costs <b>{price}</b>.\nWell?"), said("user", "Day 3")]
    return [chat(*lines[: number + 2]) for number in range(count)]


def echo(request):
    return completion(f"About {request['messages'][-1]['content']}")


PRICE_DIFF = [" Day 2", "-Wheat costs <b>ten</b>.", "+Wheat costs <b>six</b>.", " Well?"]


def test_a_changed_prompt_is_a_diff_of_its_message(compare, capsys):
    found = compare((days(), echo), (days("six"), echo))
    assert (found.verdict, found.reason, found.divergence.tick) == ("different", "requests", 2)
    assert found.message.startswith("At tick 2, the request of call 2 differs")
    [field] = found.to_dict()["divergence"]["fields"]
    assert (field["path"], field["diff"]) == ("call 2: message 3 (user)", PRICE_DIFF)
    print_comparison(found, details=False)
    assert "    + Wheat costs <b>six</b>.\n" in capsys.readouterr().out
    assert "&lt;b&gt;<mark>six</mark>&lt;/b&gt;" in html_comparison(found, details=True)
    assert "Wheat" not in html_comparison(found, details=False) + found.without_details().to_json()


def streamed(*words):
    return stream(*({"id": word, "choices": [{"delta": {"content": word}}]} for word in words))


def test_an_answer_differs_by_its_text_though_no_state_does(compare):
    first = [completion("Hi", id="1", created=1), streamed("Buy ", "it"), streamed("Buy ", "now")]
    second = [completion("Hi", id="2", created=2), streamed("Buy it"), streamed("Sell ", "now")]
    found = compare((days(), first), (days(), second))
    [field] = found.divergence.fields
    assert (found.reason, field.tick, field.diff) == ("results", 3, ["-Buy now", "+Sell now"])


def test_ids_and_times_of_answers_are_no_difference(compare):
    found = compare(*((days(), lambda _, n=n: completion("Hi", id=n, created=n)) for n in (1, 2)))
    assert found.verdict == "equal"
    assert "ids, times and headers aside" in found.message


def tool_chat(id):
    call = {"id": id, "function": {"name": "look", "arguments": "{}"}}
    return chat(said("assistant", None, tool_calls=[call]), said("tool", "Sky", tool_call_id=id))


def cited(source):
    return streamed("Hi") + stream({"citations": [source]})


ONE = chat(said("user", "One"))
HI = [completion("Hi")]
PICTURES = [chat(said("user", [{"type": "image", "source": {"data": x * 8}}])) for x in "AB"]


@pytest.mark.parametrize(
    ("one", "other", "path"),
    [
        (([ONE], HI), ([{**ONE, "model": "large"}], HI), "request.json.model"),
        (([ONE], HI), ([{**ONE, "system": "Obey."}], HI), "system prompt"),
        (([ONE], HI), ([chat(said("assistant", "One"))], HI), "message 1 (user, then assistant)"),
        (([ONE], HI), ([ONE], [(500, {})]), "error"),
        (([ONE], HI), ([ONE], [completion("Hi", citations=["a"])]), "answer.citations"),
        (([ONE], [cited("a")]), ([ONE], [cited("b")]), "answer.citations[0]"),
        (([1], [{"id": 1}]), ([1], [{"id": 2}]), "answer.id"),
        (([1], [(200, {})]), ([1], [(201, {})]), "status"),
        (
            ([tool_chat("a")], HI),
            ([tool_chat("b")], HI),
            "request.json.messages[0].tool_calls[0].id",
        ),
        ((PICTURES[:1], HI), (PICTURES[1:], HI), "request.json.messages[0].content[0].source.data"),
    ],
)
def test_reels_whose_calls_differ_are_never_equal(compare, one, other, path):
    found = compare(one, other)
    assert (found.verdict, found.divergence.fields[0].path) == ("different", f"call 1: {path}")


def test_a_text_is_shown_rather_than_an_earlier_id(compare):
    found = compare(([tool_chat("a")], HI), ([tool_chat("b")], [completion("Ho")]))
    assert found.divergence.fields[0].diff == ["-Hi", "+Ho"]


def test_concurrent_calls_go_together_in_any_order(compare):
    asks = {word: chat(said("user", word)) for word in ("ant", "bee", "cat", "cow")}
    one = [(asks["ant"], asks["bee"], asks["cat"])]
    found = compare((one, echo), ([(asks["cow"], asks["bee"], asks["ant"])], echo))
    assert [field.diff for field in found.divergence.fields] == [["-cat", "+cow"]]


def test_a_call_that_only_one_run_makes_is_shown(compare):
    found = compare(([(ONE,)], echo), ([(ONE, chat(said("user", "Two")))], echo))
    assert "only the second run makes call" in found.message
    assert found.divergence.fields[0].diff == ["+message 1 (user):", "+Two"]


def test_a_shorter_reel_differs_in_length(compare):
    assert compare((days(), echo), (days(count=2), echo)).firsts == {"length": 3}


def test_a_replay_shows_the_message_that_changed_and_shares_none_of_it(server, reel, capsys):
    server.record(reel, days(), echo)
    report = tickreel.verify(reel, programs=[server.poster(days("six"))], details=True)
    assert (report.verdict, report.reason) == ("diverged", "request")
    [field] = report.divergence.fields
    assert (field.path, field.diff) == ("call 2: message 3 (user)", PRICE_DIFF)
    print_report(reel, report)
    assert "    - Wheat costs <b>ten</b>.\n" in capsys.readouterr().out
    assert "Wheat" not in html_report([report], details=False) + report.without_details().to_json()


@pytest.mark.parametrize(
    ("old", "new", "diff"),
    [("ten", "six", "-ten +six"), ("six", "ten", "-six +ten"), ("two", "six", "-two +six")],
)
def test_two_versions_show_their_own_prompts(server, reel, old, new, diff):
    server.record(reel, days(), echo)
    versions = server.poster(days(new)), server.poster(days(old))
    found = tickreel.compare_programs(reel, *versions, details=True)
    assert (found.verdict, found.reason, found.divergence.tick) == ("different", "requests", 2)
    lines = with_changed_words(found.divergence.fields[0].diff)[1:3]
    assert " ".join(line.sign + line.pieces[1] for line in lines) == diff


def test_versions_that_both_leave_the_reel_are_not_equal(server, reel):
    server.record(reel, days(), echo)
    found = tickreel.compare_programs(reel, *[server.poster(days("six"))] * 2)
    assert (found.verdict, "record the run again" in found.message) == ("incomplete", True)


APP = """import time, tickreel

@tickreel.recorded
def ask(messages):
    return "Fine."

for day in range(3):
    time.time()
    print(ask([{"role": "user", "content": f"Day {day}: {'%s' if day else 'rest'}"}]))
"""


def test_the_command_compares_apps_by_their_prompts_and_not_their_clocks(tmp_path):
    def command(*arguments):
        given = [sys.executable, "-m", "tickreel", *arguments]
        return subprocess.run(given, cwd=tmp_path, capture_output=True, text=True).stdout

    for name, word in (("old", "buy"), ("new", "sell")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "app.py").write_text(APP % word)
        command("run", "--seed", "1", "-o", f"{name}.reel", f"{name}/app.py")
    for rest in (["new.reel"], ["--program", "new/app.py", "--against", "old/app.py"]):
        found = json.loads(command("compare", "old.reel", *rest, "--json", "--details"))
        diff = found["divergence"]["fields"][0]["diff"]
        assert (found["reason"], diff) == ("requests", ["-Day 1: buy", "+Day 1: sell"])


def test_jobs_get_a_diff_too(tmp_path):
    def record(name, request, answer):
        class Asker:
            jobs = (tickreel.Job("ask"),)

            def step(self, tick):
                tick.request("ask", request if tick.number > 1 else "Ready?")

            def snapshot(self):
                return 0

        with tickreel.record(Asker, tmp_path / name, executors={"ask": lambda _: answer}) as run:
            for _ in range(2):
                run.step()
                run.wait()
        return tmp_path / name

    reels = record("a", days()[1], "I buy it"), record("b", days("six")[1], "I sell it")
    result, request = tickreel.compare(*reels, details=True).divergence.fields
    assert result.diff == ["@answer", "-I buy it", "+I sell it"]
    assert request.diff == ["@message 3 (user)", *PRICE_DIFF]


def test_a_diff_shows_a_change_deep_within_a_long_text():
    start = "same\n" * 5000 + "word " * 5000
    diff = diff_of(start + "old end", start + "new end")
    assert diff[:3] == ["@4,998 equal lines", " same", " same"]
    assert [(line[:2], line[-7:], len(line) < 200) for line in diff[3:]] == [
        ("-…", "old end", True),
        ("+…", "new end", True),
    ]
