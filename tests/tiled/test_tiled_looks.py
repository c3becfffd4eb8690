"""What a map paints on a scene."""

import pytest
from tiled_maps import FLIP_X, YARD, box, group, objects, png, strokes, tiles, tmj, write

from tickreel.drawing.scene import Scene, paint
from tickreel.drawing.sprites import Sprite
from tickreel.tiled import load

PICTURE = {"type": "imagelayer", "name": "sky", "image": "sheet.png"}


def fills(stroke):
    return [[cell and stroke["palette"][cell - 1] for cell in row] for row in stroke["rows"]]


@pytest.fixture(scope="module")
def yard():
    return strokes(load(YARD / "yard.tmx"))


def test_layers_are_painted_in_order_over_the_background(yard):
    assert [item["kind"] for item in yard] == ["rect", "tiles", "tiles", *["image"] * 4]
    assert (box(yard[0]), yard[0]["color"]) == ((-0.5, -0.5, 8, 6), "#203040")


def test_margin_spacing_and_transparent_colour(yard):
    image = (YARD / "ground.png").read_bytes()
    areas = [(11, 1, 8, 8), (1, 11, 8, 8), (11, 11, 8, 8)]
    expected = [Sprite(image, area, transparent="#ff00ff") for area in areas]
    assert fills(yard[1])[1][:4] == [*expected, 0]


def test_all_eight_flips(yard):
    flips = [(sprite.transpose, sprite.flip_y, sprite.flip_x) for sprite in fills(yard[1])[0]]
    assert flips == [(across, y, x) for across in (0, 1) for y in (0, 1) for x in (0, 1)]


def test_a_tall_part_of_an_image_stands_on_its_cell_with_its_offset_also_when_turned(yard):
    upright, _, turned = fills(yard[1])[5][:3]
    assert upright.sprite.area == (8, 0, 8, 16)
    assert (box(upright), box(turned)) == ((0.25, -1.125, 1, 2), (0.25, -0.125, 2, 1))


def test_offsets_and_opacity_come_from_groups_too(yard):
    hedge, sign = yard[2:4]
    assert (hedge["x"], hedge["y"], hedge["opacity"]) == (0.625, 0.25, 0.5)
    assert (box(sign), sign["opacity"]) == ((5, 2, 2, 2), 0.5)
    assert sign["sprite"].transparent == "#ff00ff"


def test_hidden_layers_are_not_painted_and_bring_no_image(tmp_path):
    loaded = load(tmj(tmp_path, tiles(visible=False), group(PICTURE, visible=False)))
    assert (strokes(loaded), loaded.images) == ([], {})


def test_cells_that_are_not_square(tmp_path):
    loaded = load(tmj(tmp_path, tiles(), tileheight=16, backgroundcolor="#80112233"))
    assert (loaded.aspect, loaded.bounds) == (2, (-0.5, -1, 1.5, 3))
    background, grid = strokes(loaded)
    assert (background["color"], grid["width"], grid["height"]) == ("#11223380", 1, 2)
    assert box(grid["palette"][0]) == (0, 1, 1, 1)


def test_tiles_rendered_at_the_size_of_the_grid(tmp_path):
    def first_fill(**sheet):
        path = tmj(tmp_path, tiles(), tileheight=16, sheet={"tilerendersize": "grid", **sheet})
        return strokes(load(path))[0]["palette"][0]

    assert isinstance(first_fill(), Sprite)
    assert box(first_fill(fillmode="preserve-aspect-fit")) == (0, 0.5, 1, 1)


def test_a_repeated_image_covers_the_map(tmp_path):
    [grid] = strokes(load(tmj(tmp_path, {**PICTURE, "repeatx": True, "offsetx": 8}, width=4)))
    assert (grid["rows"], grid["x"], grid["y"], grid["width"]) == ([[1, 1, 1]], -0.5, 0.5, 2)


def test_a_missing_image_gives_one_warning_and_a_colour_for_each_tile(tmp_path):
    layers = [tiles([1, 1 | FLIP_X, 2, 900]), objects({"gid": 2})]
    loaded = load(tmj(tmp_path, *layers, sheet={"image": "gone.png"}))
    [warning] = loaded.warnings
    assert "map.tmj: the image gone.png is missing" in warning
    grid, patch, note = strokes(loaded)
    assert "An image of this map is missing" in repr(note)
    (first, flipped), (second, _) = fills(grid)
    assert first == flipped != second == patch["color"][:7]
    assert loaded.objects[0].piece.sprite(loaded.images) is None


def test_tiles_lost_from_a_shrunken_image_get_colours(tmp_path):
    path = tmj(tmp_path, tiles(), sheet={"tilecount": 4})
    write(tmp_path / "sheet.png", png(16, 8))
    loaded = load(path)
    assert [type(fill) for fill in strokes(loaded)[0]["palette"]] == [Sprite, Sprite, str, str]
    assert "outside its image" in loaded.warnings[0]


@pytest.mark.parametrize(
    ("layer", "options", "words"),
    [
        (tiles(tintcolor="#ff0000"), {}, "'ground' is shown without its tint"),
        (group(tiles(), parallaxx=2), {}, "without its parallax"),
        (tiles(mode="multiply"), {}, "without its blend mode"),
        (objects({"text": {"text": "Hi"}}), {}, "text in the layer 'things' is not shown"),
        (tiles(), {"sheet": {"tiles": [{"id": 0, "animation": [{}]}]}}, "shown still"),
        (tiles(), {"sheet": {"imagewidth": 32}}, "an image of another width"),
        (tiles(), {"renderorder": "left-up", "tileheight": 4}, "not left-up"),
        ({**PICTURE, "image": "gone.png"}, {}, "the layer 'sky' is left out"),
    ],
)
def test_what_is_not_shown_is_said(tmp_path, layer, options, words):
    [warning] = load(tmj(tmp_path, layer, **options)).warnings
    assert words in warning


def test_a_map_is_painted_once():
    loaded, scene = load(YARD / "yard.tmx"), Scene()
    first, second = paint(scene, loaded.draw), paint(scene, loaded.draw)
    assert first[1].backdrops
    assert second[1] is first[1]
