"""A second reel in the page."""

import json

from ponds import Echo, Pond, record, record_states
from viewer import WorkerViewer, facts

import tickreel


def compare(reel, other):
    return WorkerViewer(reel, other=other).comparison()


def test_equal_reels(reel, tmp_path):
    view = compare(record(reel, 5), record(tmp_path / "other.reel", 5, Pond))
    assert (view.verdict, view.differs_at, view.fields) == ("equal", None, [])
    assert facts(view) == {"Compared": "5 ticks"}


def test_the_page_shows_values_and_downloads_them_only_on_request(reel, tmp_path):
    other = record_states(tmp_path / "<b>.reel", 1, "<secret>")
    view = compare(record_states(reel, 1, 2), other)
    assert (view.verdict, view.differs_at) == ("different", 2)
    assert [(each.path, each.recorded, each.replayed) for each in view.fields] == [
        ("inputs", "[2]", "['<secret>']"),
        ("state", "2", "'<secret>'"),
    ]
    assert facts(view) == {"Compared": "2 ticks", "Inputs": "from tick 2", "State": "from tick 2"}
    assert "secret" not in view.shareable.json + view.shareable.html + view.message
    assert ("&lt;secret&gt;" in view.detailed.html, "<b>.reel" in view.detailed.html) == (
        True,
        False,
    )
    expected = tickreel.compare(reel, other, programs=[Echo], details=True)
    assert json.loads(view.detailed.json) == expected.to_dict()


def test_a_second_file_that_is_no_reel_is_named(reel, tmp_path):
    (tmp_path / "notes.txt").write_text("Monday")
    view = compare(record(reel, 5), tmp_path / "notes.txt")
    assert (view.verdict, view.message[:29]) == ("unsupported", "notes.txt: This is not a reel")
    assert "notes.txt" in view.shareable.html
