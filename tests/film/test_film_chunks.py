"""The film: how it is cut, and what a chunk holds."""

import pytest
from ponds import Pond, like, raising_at, record
from viewer import Viewer, watch

import tickreel
from tickreel.film.layers import FilmLayer

RED, BLUE = b"the bytes of a red image", b"and of a blue one"


def film(reel, draw, ticks=6):
    seen = watch(record(reel, ticks), like(draw=draw))
    assert (seen.conclusion.verdict, seen.conclusion.warning) == ("verified", None)
    assert [chunk.problem for chunk in seen.chunks if chunk.problem] == []
    return seen.chunks


def cuts(chunks):
    return [(chunk.index, chunk.first, chunk.last) for chunk in chunks]


@pytest.mark.parametrize(
    ("start", "ticks", "spacing", "expected"),
    [
        (0, 0, 100, [(0, 0, 0)]),
        (0, 100, 100, [(0, 0, 100)]),
        (0, 201, 100, [(0, 0, 100), (1, 101, 200), (2, 201, 201)]),
        (130, 100, 100, [(0, 130, 200), (1, 201, 230)]),
        (100, 101, 100, [(0, 100, 200), (1, 201, 201)]),
        (0, 460, 99, [(0, 0, 450), (1, 451, 460)]),
        (0, 460, 2001, [(0, 0, 450), (1, 451, 460)]),
    ],
)
def test_chunks_end_on_sensibly_spaced_checkpoints(reel, start, ticks, spacing, expected):
    viewer = Viewer(record(reel, ticks, start=start, checkpoint_every=spacing), Pond)
    assert cuts(viewer.verify().chunks) == expected
    assert cuts(viewer.chunk(index) for index, _, _ in expected) == expected


def test_the_baseline_is_shown_before_the_first_chunk_is_complete(reel):
    seen = watch(record(reel, 5), Pond)
    early = seen.sent_chunks[0]
    assert (early.complete, early.last, early.path("duck")) == (False, 0, [(0, 0)])
    assert seen.kinds[:2] == ["outline", "program-status"]
    assert seen.kinds[-1] == "conclusion"
    assert seen.one("program-status").draws


def test_a_figure_has_a_pose_only_where_it_moved_and_at_the_start_of_a_chunk(reel):
    def draw(self, scene):
        scene.actor("duck", self.x // 40, 0)
        scene.thing("rock", 7, 0)

    first, second = film(reel, draw, 130)
    assert first.path("duck") == [(0, 0), (40, 1), (80, 2)]
    assert second.path("duck") == [(101, 2), (120, 3)]
    assert (first.path("rock", "thing"), second.path("rock", "thing")) == ([(0, 7)], [(101, 7)])
    assert len(first.orders) == len(first.stages) == 1


def test_a_change_of_look_is_a_pose_and_looks_are_shared(reel):
    def draw(self, scene):
        scene.actor("duck", 0, 0, color="red" if self.x in (2, 3) else "blue")

    [chunk] = film(reel, draw)
    colors = [(pose.tick, pose.look.color) for pose in chunk.poses("duck")]
    assert colors == [(0, "blue"), (2, "red"), (4, "blue")]
    assert len(chunk.looks) == 2


def test_what_draw_leaves_out_is_absent_until_it_returns(reel):
    def draw(self, scene):
        if self.x in (1, 2, 5):
            scene.actor("duck", 3, 0)

    [chunk] = film(reel, draw)
    assert chunk.path("duck") == [(1, 3), (3, None), (5, 3), (6, None)]
    assert (chunk.order_at(2), chunk.order_at(3)) == (["duck"], [])


def test_figures_keep_the_order_of_the_calls(reel):
    def draw(self, scene):
        for name in "ab" if self.x < 3 else "ba":
            scene.actor(name, 0, 0)

    [chunk] = film(reel, draw)
    assert (chunk.order_at(2), chunk.order_at(3)) == (["a", "b"], ["b", "a"])


def test_a_group_is_painted_once_a_version_and_lasts_into_later_chunks(reel):
    painted = []

    def draw(self, scene):
        def paint(scene):
            painted.append(self.x)
            scene.thing("reed", self.x, 0)
            scene.span("Water", "calm")

        scene.group("bank", self.x >= 50, paint)

    first, second = film(reel, draw, 110)
    assert painted == [0, 50]
    assert first.path("reed", "thing") == [(0, 0), (50, 50)]
    assert second.path("reed", "thing") == [(101, 50)]
    assert [(bar.first, bar.last) for bar in first.spans + second.spans] == [(0, 100), (101, 110)]


def test_a_group_that_is_left_out_takes_all_that_it_painted_with_it(reel):
    def bank(scene):
        scene.rect(0, 0, 1, 1)
        scene.group("reeds", 1, lambda scene: scene.thing("reed", 4, 0))

    def draw(self, scene):
        if self.x not in (2, 3):
            scene.group("bank", 1, bank)

    [chunk] = film(reel, draw)
    assert chunk.path("reed", "thing") == [(0, 4), (2, None), (4, 4)]
    assert [(stage.tick, len(stage.places)) for stage in chunk.stages] == [(0, 1), (2, 0), (4, 1)]


def test_a_figure_goes_back_to_its_group_when_a_later_call_stops_covering_it(reel):
    def draw(self, scene):
        scene.group("home", 1, lambda scene: scene.actor("duck", 1, 0))
        if self.x == 2:
            scene.actor("duck", 9, 0)

    [chunk] = film(reel, draw)
    assert chunk.path("duck") == [(0, 1), (2, 9), (3, 1)]


def test_layers_and_images_are_sent_once(reel):
    def draw(self, scene):
        scene.tiles(["##"], {"#": tickreel.Sprite(RED, (0, 0, 8, 8))})
        scene.actor("duck", self.x, 0, sprite=RED if self.x < 150 else BLUE)

    sent = watch(record(reel, 210), like(draw=draw)).sent_chunks
    assert [chunk.image(name) for chunk in sent for name in chunk.images] == [RED, BLUE]
    assert sum(len(chunk.layers) for chunk in sent) == 1
    names = [name for chunk in sent for name in [*chunk.layers, *chunk.images, *chunk.grids]]
    assert sent[-1].assets == sorted(names)


def test_a_group_that_stays_is_encoded_once_whatever_comes_and_goes_around_it(reel, monkeypatch):
    encoded = []

    def spy(painted, name_image):
        encoded.append(painted[0]["kind"])
        return FilmLayer(painted, name_image)

    def draw(self, scene):
        if self.x % 50 < 20:
            scene.image(BLUE, 0, 0, 1, 1)
        scene.group("ground", 1, lambda scene: scene.tiles(["##"], {"#": tickreel.Sprite(RED)}))

    monkeypatch.setattr("tickreel.film.assets.FilmLayer", spy)
    first, _, last = film(reel, draw, 210)
    assert encoded.count("tiles") == 1
    assert last.assets == first.assets


def test_cells_are_not_sent_again_when_the_rest_of_their_layer_changes(reel):
    def draw(self, scene):
        scene.tiles(["#."], {"#": "red"})
        scene.text(self.x // 100, 0, 0)

    sent = watch(record(reel, 210), like(draw=draw)).sent_chunks
    assert sum(len(chunk.layers) for chunk in sent) == 3
    assert sum(len(chunk.grids) for chunk in sent) == 1


def test_an_asset_is_sent_again_after_a_chunk_without_it(reel):
    def draw(self, scene):
        if not 100 < self.x <= 200:
            scene.image(RED, 0, 0, 1, 1)

    first, second, third = film(reel, draw, 210)
    assert second.assets == []
    assert sorted([*third.layers, *third.images]) == third.assets == first.assets
    assert [third.image(name) for name in third.images] == [RED]


def test_equal_states_join_into_one_bar_but_not_across_a_gap(reel):
    def draw(self, scene):
        if self.x != 2:
            scene.span("Mood", "calm" if self.x < 5 else "cross", actor=7, color="red")

    [chunk] = film(reel, draw)
    bars = [(bar.state, bar.first, bar.last) for bar in chunk.spans]
    assert bars == [("calm", 0, 1), ("calm", 3, 4), ("cross", 5, 6)]
    assert {(bar.lane, bar.actor, bar.color) for bar in chunk.spans} == {("Mood", "7", "red")}


class Busy(Pond):
    def step(self, tick):
        super().step(tick)
        if tick.number in (100, 101):
            tick.mark("splash", f"at {tick.number}", actor="duck")

    def draw(self, scene):
        scene.group("bank", self.x // 70, lambda scene: scene.text(str(self.x // 70), 0, 0))
        scene.actor("duck", self.x // 3, 0, sprite=RED, facing=self.x // 9)
        scene.span("Lap", self.x // 30)
        if self.x % 50 < 20:
            scene.thing("fly", 1, 1)


@pytest.mark.parametrize("start", [0, 30, 100])
def test_a_chunk_asked_for_later_equals_the_streamed_one(reel, start):
    streamed = watch(record(reel, 230, Busy, start=start), Busy).chunks
    viewer = Viewer(reel, Busy)
    for index in (2, 0, 1, 1):
        asked = viewer.chunk(index)
        assert asked.picture() == streamed[index].picture()
        assert sorted([*asked.layers, *asked.images]) == asked.assets


@pytest.mark.parametrize("draw", [None, lambda self: 1 / 0], ids=["none", "takes no scene"])
def test_a_program_that_does_not_draw_still_has_its_marks_filmed(reel, draw):
    seen = watch(record(reel, 105), like(Busy, draw=draw))
    assert not seen.one("program-status").draws
    marks = [[(m.tick, m.kind, m.text, m.actor) for m in chunk.marks] for chunk in seen.chunks]
    assert marks == [[(100, "splash", "at 100", "duck")], [(101, "splash", "at 101", "duck")]]
    assert [(chunk.tracks, chunk.problem) for chunk in seen.chunks] == [([], None)] * 2


def test_a_chunk_goes_as_far_as_the_program_does(reel):
    viewer = Viewer(record(reel, 150), raising_at(120, ValueError()))
    assert cuts(viewer.verify().chunks) == [(0, 0, 100), (1, 101, 119)]
    assert cuts([viewer.chunk(1)]) == [(1, 101, 119)]
