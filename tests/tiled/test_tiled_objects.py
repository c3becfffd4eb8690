import math

import pytest
from tiled_maps import YARD, box, objects, properties, strokes, tmj, write

from tickreel.tiled import load


def only(folder, fields, **options):
    [item] = load(tmj(folder, objects(fields), **options)).objects
    return item


def test_every_shape_has_its_outline_in_cells():
    rectangle, ellipse, point, polygon, polyline, text = load(YARD / "yard.tmx").objects[3:]
    assert rectangle.outline == [(0.5, 0.5), (2.5, 0.5), (2.5, 1.5), (0.5, 1.5)]
    assert ellipse.outline[::4] == [(2.5, 1), (1.5, 1.5), (0.5, 1), (1.5, 0.5)]
    assert point.outline == [(0, 0)]
    assert polygon.outline == [(0, 0), (1, 0), (0, 1)]
    assert polyline.outline == [(0, 0), (1, -1)]
    shapes = [item.shape for item in (rectangle, ellipse, point, polygon, polyline, text)]
    assert shapes == ["rectangle", "ellipse", "point", "polygon", "polyline", "text"]
    assert (text.visible, text.layer_name, text.piece) == (False, "notes", None)


def test_rotation_is_about_the_position_and_in_pixels(tmp_path):
    item = only(tmp_path, {"x": 8, "width": 16, "height": 8, "rotation": 90}, tileheight=16)
    assert item.outline == [(0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5)]


@pytest.mark.parametrize(
    ("alignment", "corner"),
    [("unspecified", (0.5, -0.5)), ("topleft", (0.5, 0.5)), ("bottom", (-0.5, -0.5))],
)
def test_a_tile_object_is_aligned_and_stretched(tmp_path, alignment, corner):
    fields = {"gid": 1, "x": 8, "y": 8, "width": 16, "height": 8}
    item = only(tmp_path, fields, sheet={"objectalignment": alignment})
    assert (item.shape, item.outline[0], box(item.piece)) == ("tile", corner, (*corner, 2, 1))


def test_a_tile_object_turns_about_its_anchor(tmp_path):
    piece = only(tmp_path, {"gid": 1, "x": 8, "y": 8, "rotation": 90}).piece
    assert (box(piece), piece.rotation) == ((0.5, 0.5, 1, 1), math.pi / 2)


def test_a_tile_offset_grows_with_the_object(tmp_path):
    fields = {"gid": 1, "y": 8, "width": 16, "height": 8}
    item = only(tmp_path, fields, sheet={"tileoffset": {"x": 4, "y": 2}})
    assert item.outline[0] == box(item.piece)[:2] == (0.5, -0.25)


def test_an_object_takes_from_its_template_and_that_from_its_tile():
    crate, _, big = load(YARD / "yard.tmx").objects[:3]
    assert (crate.name, crate.kind) == ("crate", "chest")
    assert crate.properties == {"holds": "apple", "weight": 1}
    assert (big.name, big.piece.width, big.piece.area) == ("big", 2, crate.piece.area)


def test_a_template_numbers_tiles_by_its_own_tileset(tmp_path):
    tileset = {"firstgid": 7, "source": str(YARD / "ground.tsx")}
    shared = {"gid": 8, "type": "door", "properties": properties(holds="key", weight="2")}
    write(tmp_path / "door.tj", {"type": "template", "tileset": tileset, "object": shared})
    item = only(tmp_path, {"template": "door.tj", "properties": properties(weight="3")})
    assert (item.kind, item.properties) == ("door", {"holds": "key", "weight": "3"})
    assert item.piece.area == (11, 1, 8, 8)


def test_an_instance_overrides_the_class_and_corners_of_its_template(tmp_path):
    shared = {"class": "wall", "polygon": [{"x": 0, "y": 0}], "visible": False}
    write(tmp_path / "wall.tj", {"object": shared})
    plain = only(tmp_path, {"template": "wall.tj"})
    assert (plain.kind, plain.shape, plain.visible) == ("wall", "polygon", False)
    own = {"type": "plate", "polygon": [{"x": 4, "y": 4}], "visible": True}
    changed = only(tmp_path, {"template": "wall.tj", **own})
    assert (changed.kind, changed.outline, changed.visible) == ("plate", [(0, 0)], True)


def test_missing_repeated_and_named_ids_become_new_numbers(tmp_path):
    layer = objects({}, {"id": 4}, {"id": "Alex"}, {"id": 4}, {"id": 2})
    assert [item.id for item in load(tmj(tmp_path, layer)).objects] == [5, 4, 6, 7, 2]


@pytest.mark.parametrize(("order", "tops"), [("topdown", [-0.5, 0.5]), ("index", [0.5, -0.5])])
def test_draw_order(tmp_path, order, tops):
    listed = [{"gid": 1, "y": 16}, {"gid": 2, "y": 8}, {"gid": 3, "visible": False}]
    drawn = strokes(load(tmj(tmp_path, objects(*listed, draworder=order, opacity=0.5))))
    assert [(item["top"], item["opacity"]) for item in drawn] == [(top, 0.5) for top in tops]


def test_a_backdrop_without_some_objects(tmp_path):
    loaded = load(tmj(tmp_path, objects({"id": 1, "gid": 1}, {"id": 2, "gid": 2})))
    assert loaded.backdrop(without=[1]).layers[0].pieces == (loaded.objects[1].piece,)
    assert loaded.backdrop(without=[1, 2]).layers == ()
