import json

import pytest
from series_files import member_of, pack, record_takes
from viewer import Viewer, watch

import tickreel


class Tally:
    x = 0

    def step(self, tick):
        self.x += 1

    def snapshot(self):
        return self.x

    def restore(self, state):
        self.x = state


@pytest.fixture
def takes(tmp_path):
    return record_takes(tmp_path, Tally)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "evening.series"


def test_the_page_learns_the_takes_first_and_the_verdict_last(path, takes):
    pack(path, takes[0], (member_of(takes[1], status="removed"), None), takes[2])
    answers = watch(path, Tally)
    assert answers.kinds == ["series-view", "take-verdict", "take-verdict", "conclusion"]
    view = answers.one("series-view")
    assert path.read_bytes()[view.takes[2].start : view.takes[2].stop] == takes[2].read_bytes()
    assert view.flaws.startswith("Take 2 was removed. Take 3 follows take 1 after a gap")
    report = json.loads(answers.conclusion.shareable.json)
    assert report == tickreel.verify(path, programs=[Tally]).to_dict()


def test_a_series_that_cannot_be_read_has_only_a_verdict(path, takes):
    path.write_bytes(pack(path, *takes).read_bytes()[:-30])
    answers = watch(path, Tally)
    assert (answers.kinds, answers.conclusion.verdict) == (["conclusion"], "damaged")


def test_a_cancelled_series_reports_its_takes_as_not_checked(path, takes):
    concluded = Viewer(pack(path, *takes), Tally).interrupt("Cancelled.", 0, 0)
    report = json.loads(concluded.shareable.json)
    assert (report["verdict"], report["message"]) == ("interrupted", "Cancelled.")
    assert [take["report"] for take in report["takes"]] == [None] * 3
