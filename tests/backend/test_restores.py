"""After a divergence, every view goes on from the next stored state, and none sees a write."""

import pytest
from ponds import like, record
from viewer import Viewer, texts

STILL = like(step=lambda self, tick: None)


def setting_at(number):
    return like(step=lambda self, tick: tick.number == number and setattr(self, "x", 9))


def last_change(viewer, before):
    return viewer.last_change(viewer.state(0).rows[0].address, before)


@pytest.fixture(params=[100, 4], ids=["a chunk's end", "within a chunk"])
def viewer(reel, request):
    """The reel's x is always 0. The program sets it at tick 97, and tick 100 stores a state."""
    return Viewer(record(reel, 110, STILL, checkpoint_every=request.param), setting_at(97))


@pytest.mark.parametrize("ticks", [(99, 100, 101), (101, 100, 100, 99)])
def test_the_snapshot_shows_the_programs_own_state_on_the_stored_tick(viewer, ticks):
    shown = {99: ("differs", "9", None), 100: ("differs", "9", None), 101: ("matched", "0", None)}
    for tick in ticks:
        view = viewer.state(tick)
        assert (view.source, view.rows[0].text, view.rows[0].change) == shown[tick]


def test_watch_film_and_console_agree_with_it(viewer):
    assert viewer.curve("state.x").changes == [(0, 0), (97, 9), (101, 0)]
    assert [viewer.console(tick, "sim.x").text[-1] for tick in (100, 101)] == ["9", "0"]
    streamed = viewer.verify().chunks
    for chunks in (streamed, [viewer.chunk(chunk.index) for chunk in streamed]):
        assert [pose for chunk in chunks for pose in chunk.path("duck")] == [
            (0, 0),
            (97, 9),
            (101, 0),
        ]


@pytest.mark.parametrize("before", [100, 101, 102, 110])
def test_the_last_change_passes_over_the_restore(viewer, before):
    assert last_change(viewer, before).tick == 97


@pytest.mark.parametrize("tick", [4, 5, 9])
def test_a_write_on_or_after_a_stored_tick_is_found(reel, tick):
    viewer = Viewer(record(reel, 9, STILL, checkpoint_every=4), setting_at(tick))
    assert (texts(viewer.state(tick)), last_change(viewer, 10).tick) == ({"x": "9"}, tick)


def test_a_value_that_only_a_restore_brought_is_said_to_be_the_reels(reel):
    viewer = Viewer(record(reel, 9, setting_at(2), checkpoint_every=4), STILL)
    found = last_change(viewer, 7)
    assert (found.tick, "a state that the reel stores" in found.problem) == (None, True)
    assert "no earlier change" in last_change(viewer, 4).problem
