"""`tickreel verify --report x.xml`."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from shell import GAME, refusal, run


def outcomes(*arguments):
    done = run("verify", *arguments, *GAME, "--workers", 2, "--report", "junit.xml")
    [suite] = ElementTree.parse("junit.xml").getroot()
    faults = {case.get("name"): [(each.tag, each.get("type")) for each in case] for case in suite}
    counts = [int(suite.get(name)) for name in ("tests", "failures", "errors")]
    return done.returncode, counts, faults


def test_each_reel_is_a_test_case(record, damage):
    record("all/bad.reel", trouble="cheat")
    damage(record("all/damaged.reel"))
    record("all/dies.reel", trouble="leave")
    record("all/old/bad.reel")
    assert outcomes("all") == (
        2,
        [4, 1, 2],
        {
            "all/bad.reel": [("failure", "diverged")],
            "all/damaged.reel": [("error", "damaged")],
            "all/dies.reel": [("error", "interrupted")],
            "all/old/bad.reel": [],
        },
    )


@pytest.mark.parametrize(
    ("flags", "half", "crash"),
    [
        ([], [("failure", "incomplete")], []),
        (["--allow-incomplete", "--fail-on-crash"], [], [("failure", "crash")]),
    ],
)
def test_a_case_fails_where_the_exit_code_would(record, flags, half, crash):
    reels = record("half.reel", abandon=True), record("crash.reel", crash=True)
    assert outcomes(*reels, *flags) == (1, [2, 1, 0], {"half.reel": half, "crash.reel": crash})


@pytest.mark.parametrize("details", [False, True])
def test_any_text_stays_text_and_values_need_details(record, details):
    record('all/"<a>&\x1b.reel', trouble="rewrite", word="]]><private/>")
    record("all/caf\udce9.reel", crash=True, word="\0secret")
    _, _, faults = outcomes("all", "--fail-on-crash", *["--details"] * details)
    assert list(faults) == [r'all/"<a>&\x1b.reel', r"all/caf\udce9.reel"]
    text = "".join(ElementTree.parse("junit.xml").getroot().itertext())
    assert "tick 7 (state)" in text
    assert ("]]><private/>" in text) == ("secret" in text) == details


def test_a_comparison_is_no_junit_report(record):
    done = run("compare", record("a.reel"), "a.reel", *GAME, "--report", "junit.xml")
    assert refusal(done).endswith("end it in .json or .html.")
    assert not Path("junit.xml").exists()
