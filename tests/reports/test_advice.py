import ast
import re
from pathlib import Path
from typing import get_args

import pytest

import tickreel
from tickreel.backend.conclusion import conclusion
from tickreel.reel.records import RECOVERED
from tickreel.reports import advice
from tickreel.reports.advice import split_code, worded_for
from tickreel.reports.html_report import html_report
from tickreel.reports.next_step import with_next_step
from tickreel.reports.reasons import Reason
from tickreel.reports.report import Action, NextStep, Report, Verdict

PACKAGE = Path(tickreel.__file__).parent
SOURCES = "reports", "replay", "reel", "programs", "browser", "backend", "room/installation.py"
FOR_PYTHON = re.compile(r"programs=|any_revision=|ignore_picture=")
FOR_A_TERMINAL = re.compile(r"`(tickreel|git|python|zip|with) |(?<![\w-])--[a-z]")


class Tally:
    x = 0

    def step(self):
        self.x += 1


def texts_in(file):
    """Its strings without docstrings, with X for each value that is filled in."""
    nodes = list(ast.walk(ast.parse(file.read_bytes())))
    inner = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            inner.update(node.values)
            yield "".join(
                each.value if isinstance(each, ast.Constant) else "X" for each in node.values
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in inner:
            yield node.value


@pytest.fixture(scope="module")
def sentences():
    places = [PACKAGE / each for each in (*SOURCES, "errors.py")]
    files = [file for place in places for file in [*place.rglob("*.py"), place] if file.is_file()]
    texts = (text for file in files if file.name != "advice.py" for text in texts_in(file))
    return [text for text in texts if text.count(" ") > 2 and "\n" not in text]


def test_every_sentence_fits_every_reader(sentences):
    assert sum(bool(FOR_PYTHON.search(each)) for each in sentences) >= 7
    for sentence in sentences:
        message = f"It failed; {sentence}"
        for reader in get_args(advice.Reader):
            worded = worded_for(reader, message)
            assert not FOR_PYTHON.search(worded), worded
            assert "`" not in "".join(split_code(worded)), worded
        assert not FOR_A_TERMINAL.search(worded_for("recipient", message)), message


def test_every_phrase_is_still_in_a_message(sentences):
    text = " so ".join(["", *sentences])  # a remedy may be joined to its cause
    lost = [each.python for each in advice._PHRASES if each.python.lstrip("; ") not in text]
    assert lost == []


@pytest.mark.parametrize("verdict", get_args(Verdict))
def test_no_next_step_sends_a_recipient_to_a_terminal(verdict):
    for reason in get_args(Reason):
        for action in get_args(Action):
            report = Report(file="a.reel", verdict=verdict, reason=reason, message="It differs.")
            report.next_step = NextStep(action)
            report.message = with_next_step(report)
            message = conclusion(report).recipient_message
            assert message.startswith("It differs.")
            assert "tickreel" not in message


def test_a_missing_program_has_advice_for_each_reader(reel):
    with tickreel.record(Tally, reel) as run:
        run.step()
    report, opening = tickreel.verify(reel), "The program 'Tally' is not installed"
    assert report.message == f"{opening}; pass its class in programs=[...]."
    assert "--program FILE.py:CLASS, or once in pyproject" in worded_for("command", report.message)
    assert conclusion(report).message == f"{opening}."


def test_a_recovered_take_says_so(reel):
    with tickreel.record(Tally, reel) as run:
        run.step()
        run.note("host", RECOVERED)
    whole = reel.read_bytes()
    reel.write_bytes(whole[: int.from_bytes(whole[-8:], "big")])  # up to the seal
    assert "recovered after its host stopped" in tickreel.verify(reel, programs=[Tally]).message


def test_code_shows_as_code_and_a_users_text_as_text():
    opening = "The program '<b>`tickreel x`; --y' is other, and a`b` differs"
    message = f"{opening}; run `tickreel update` with --accept."
    page = html_report([Report(file="a", verdict="diverged", message=message)], details=False)
    assert re.findall("<code>(.*?)</code>", page) == ["tickreel update", "--accept"]
    assert "&lt;b&gt;`tickreel x`" in page
    assert worded_for("recipient", message) == f"{opening}. Tell whoever sent it."
