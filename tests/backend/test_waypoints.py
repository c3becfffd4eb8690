"""The states that travel with the film, and seeking from them."""

import pytest
from ponds import Pond, leaping_at, like, record
from viewer import Viewer, texts, watch

from tickreel.room import Room
from tickreel.room.setup import record_room, set_up

WORLD = {"format": 1, "name": "Yard", "places": {"yard": {"tiles": ["....."] * 5, "spawn": [2, 2]}}}


def ticks_of(chunk):
    return [waypoint.tick for waypoint in chunk.waypoints]


def counting(steps, program=Pond):
    def step(self, tick):
        steps.append(tick.number)
        program.step(self, tick)

    return like(program, step=step)


def test_a_seek_starts_from_the_waypoint_that_the_page_hands_back(reel):
    chunk = watch(record(reel, 200), Pond).chunks[1]
    assert ticks_of(chunk) == [120, 140, 160, 180]
    steps = []
    viewer = Viewer(reel, counting(steps))
    view = viewer.state(183, waypoint=chunk.waypoints[-1])
    assert (view.source, view.notice, texts(view)) == ("matched", None, {"x": "183"})
    assert steps == [181, 182, 183]
    assert viewer.chunk(1).waypoints == chunk.waypoints


def test_there_is_none_from_the_first_tick_that_differs(reel):
    program = leaping_at(141)
    assert ticks_of(watch(record(reel, 200), program).chunks[1]) == [120]
    assert ticks_of(Viewer(reel, program).chunk(1)) == [120]


def test_a_state_beyond_a_divergence_differs_from_a_waypoint_too(reel):
    program = leaping_at(135)
    [waypoint] = watch(record(reel, 200), program).chunks[1].waypoints
    view = Viewer(reel, program).state(150, waypoint=waypoint)
    assert view.source == "differs"
    assert view == Viewer(reel, program).state(150)


def test_a_waypoint_that_restores_badly_gives_way_to_an_earlier_state(reel):
    forgetful = like(restore=lambda self, state: None)
    waypoint = watch(record(reel, 100), forgetful).chunks[0].waypoints[-1]
    view = Viewer(reel, forgetful).state(90, waypoint=waypoint)
    assert (view.source, texts(view)) == ("matched", {"x": "90"})


@pytest.mark.parametrize(
    "attributes", [{"restore": None}, {"changes": lambda self: {("x",): self.x}}]
)
def test_there_is_none_that_could_not_be_restored_or_that_no_digest_covers(reel, attributes):
    program = like(**attributes)
    assert ticks_of(watch(record(reel, 100, program), program).chunks[0]) == []


@pytest.mark.parametrize(("size", "ticks"), [(40_000, [19, 59, 99]), (300_000, [])])
def test_larger_states_have_fewer(reel, size, ticks):
    program = like(snapshot=lambda self: {"x": self.x, "silt": bytes(size)})
    assert ticks_of(watch(record(reel, 100, program), program).chunks[0]) == ticks


def test_a_room_has_them_although_its_digests_cover_changes(reel):
    record_room(reel, set_up(WORLD, Room), ticks=50, bots=2, seed=1)
    [chunk] = watch(reel, Room).chunks
    assert ticks_of(chunk) == [19, 39]
    view = Viewer(reel, Room).state(45, query="x", waypoint=chunk.waypoints[-1])
    assert view == Viewer(reel, Room).state(45, query="x")
