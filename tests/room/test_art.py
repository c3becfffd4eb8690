import struct
import zlib
from itertools import product

import pytest

from tickreel.drawing.scene import Scene
from tickreel.room.art.bodies import BODY_LOOKS, body_art
from tickreel.room.art.figures import traveler_color, traveler_sprite
from tickreel.room.art.objects import LOOKS, glow_sprite, object_sprite
from tickreel.room.art.palette import FINISHES
from tickreel.room.drawing.ground import paint_ground

OPENING = ("door", "gate", "chest", "plate", "portal")


def pixels(sprite, size=16):
    """The colour of each pixel, after checking that the sprite is a whole PNG of this size."""
    signature, rest, chunks = sprite.image[:8], sprite.image[8:], {}
    assert signature == b"\x89PNG\r\n\x1a\n"
    while rest:
        end = 8 + int.from_bytes(rest[:4])
        assert zlib.crc32(rest[4:end]) == int.from_bytes(rest[end : end + 4])
        chunks[rest[4:8]], rest = rest[8:end], rest[end + 4 :]
    assert list(chunks) == [b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND"]
    assert struct.unpack(">II", chunks[b"IHDR"][:8]) == (size, size)
    indexes = bytearray(zlib.decompress(chunks[b"IDAT"]))
    assert len(indexes) == size * (size + 1)
    del indexes[:: size + 1]
    colors = list(struct.iter_unpack("BBB", chunks[b"PLTE"]))
    return tuple((*colors[index], chunks[b"tRNS"][index]) for index in indexes)


def layers(rows):
    scene = Scene()
    paint_ground(scene, rows)
    return scene._parts[0].backdrops.get("main", [])


def sprites(rows):
    return frozenset(sprite for layer in layers(rows) for sprite in layer["palette"] if sprite)


@pytest.mark.parametrize("look", LOOKS)
def test_an_object_shows_its_finish_and_whether_it_is_open(look):
    seen = {
        pixels(object_sprite(look, is_open=is_open, finish=finish))
        for is_open, finish in product((False, True), FINISHES)
    }
    assert len(seen) == len(FINISHES) * (2 if look in OPENING else 1)


def test_a_glow_is_translucent_and_fades_to_nothing():
    glows = {pixels(glow_sprite(finish), 56) for finish in FINISHES}
    assert len(glows) == len(FINISHES)
    for glow in glows:
        assert not any(alpha for *_, alpha in glow[:56])
        assert 0 < max(alpha for *_, alpha in glow) < 255


def test_every_cloak_and_pose_differs():
    steps = 0, 1, 2, "jump", "swim", "sit"
    poses = list(product(range(8), ("down", "up", "left", "right"), steps))
    assert len({pixels(traveler_sprite(*pose)) for pose in poses}) == len(poses)
    assert traveler_sprite(-1, "up", 0) == traveler_sprite(15, "up", 0)
    assert traveler_color(-1) == traveler_color(15) != traveler_color(0)


@pytest.mark.parametrize("look", BODY_LOOKS)
def test_a_body_of_any_size_has_pixels_as_large_as_the_grounds(look):
    sprite, solid = body_art(look, (3, 3))
    assert len(pixels(sprite, 48)) == len(pixels(solid.top, 48))


def test_every_letter_has_its_own_ground():
    grounds = {sprites([letter]) for letter in ".,:_=#HT~^O"}
    assert len(grounds) == 11
    assert all(grounds)


@pytest.mark.parametrize("letter", ",:_=#HT~^O")
def test_ground_is_painted_among_any_neighbours(letter):
    patches = ["".join(cells) for cells in product("." + letter, repeat=9)]
    rows = ["".join(patch[start : start + 3] for patch in patches) for start in (0, 3, 6)]
    found = sprites(rows)
    assert len(found) < 100
    for sprite in found:
        pixels(sprite)


def test_any_four_letters_can_meet():
    patches = ["".join(cells) for cells in product(" .:_=#HT~^O", repeat=4)]
    for sprite in sprites(["".join(patch[y : y + 2] for patch in patches) for y in (0, 2)]):
        pixels(sprite)


def test_spaces_and_short_rows_stay_empty():
    assert layers([]) == layers([""]) == layers(["  "]) == []
    floor = layers([". #", "~"])[0]
    assert (floor["x"], floor["y"]) == (0, 0)
    assert [list(map(bool, row)) for row in floor["rows"]] == [[1, 0, 1], [1, 0, 0]]
