"""What the page and the reports show of a program without `snapshot`."""

import numpy
import pytest
from viewer import Viewer, texts

import tickreel
from tickreel.reports.html_report import html_report
from tickreel.reports.junit import JunitCase, junit_report


class Fish:
    def __init__(self, pond):
        self.pond, self.size, self.on_bite = pond, 1, print


class Pond:
    def __init__(self):
        self.fish, self.heat = [Fish(self), Fish(self)], numpy.zeros((40, 50), "float32")
        self.names = (name for name in "ab")
        self.time = 0

    def step(self):
        self.time += 1
        self.heat[3, :5] += numpy.float32(0.1) * numpy.arange(5, dtype="float32")
        self.fish[1].size += self.time == 2


@pytest.fixture
def viewer(reel):
    with tickreel.record(Pond, reel) as run:
        for _ in range(4):
            run.step()
    return Viewer(reel, Pond)


def test_what_is_unchecked_stands_wherever_the_verdict_does(reel, viewer):
    conclusion = viewer.verify().conclusion
    assert (conclusion.verdict, conclusion.unchecked) == (
        "verified",
        "Not checked: names (a generator).",
    )
    report = tickreel.verify(reel, programs=[Pond])
    for text in (html_report([report], details=False), junit_report([JunitCase(reel, report, 0)])):
        assert "1 part of the state" in text


def test_a_large_array_is_summed_up_and_opens_to_its_cells(viewer):
    shown = texts(viewer.state(1, shown=dict.fromkeys(["heat", "heat[3]", "fish", "fish[0]"], 50)))
    assert shown["heat"] == (
        "<float32 array 40x50, 0.0 to 0.4, mean 0.0005> · 4 cells changed, most by 0.4 at [3][4]"
    )
    assert (shown["heat[3][1]"], shown["fish[0].pond"]) == ("0.1", "<same as state>")
    assert [row.path for row in viewer.state(1, query="heat").rows] == ["heat"]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("(state.heat > 0).sum()", 4),
        ("state.heat[3, 1] > 0.25", "True"),
        ("state.heat[:2]", "<float32 array 2x50, all 0.0>"),
        ("sum(fish.size for fish in state.fish[0].pond.fish)", 3),
    ],
)
def test_a_watch_reads_objects_and_arrays(viewer, expression, value):
    assert viewer.curve(expression).changes[-1][1] == value


def test_a_watch_cannot_write_to_an_array(viewer):
    assert "read-only" in viewer.curve("state.heat.fill(1)").gap


def test_a_cell_is_pinned_and_an_objects_last_change_is_its_own(viewer):
    rows = {
        row.path: row for row in viewer.state(4, shown={"heat": 5, "heat[3]": 5, "fish": 5}).rows
    }
    assert len(viewer.curve(address=rows["heat[3][1]"].address).changes) == 5
    assert viewer.last_change(rows["fish[1]"].address, 5).tick == 2
