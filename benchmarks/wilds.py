"""A large map for the panning benchmark: three layers of 1,000 by 1,000 sprite tiles.

A second place adds 30,000 images to it.
"""

import math
import random
import sys

import tickreel
from tickreel import Sprite, Tile
from tickreel.room.art.picture import png

SIDE, IMAGES, TICKS = 1000, 30_000, 600
PIXELS, VARIANTS = 16, 64
WATER, SAND, GRASS, PLANT, CROWN = range(5)
SHADES = [(50, 110, 190), (215, 195, 140), (90, 160, 80), (200, 220, 120), (30, 95, 55)]


def sheet():
    """A row of variants for each kind. Plants and crowns are discs with nothing around them."""
    dice = random.Random(1)
    colors = bytearray(4)
    for shade in SHADES:
        for light in (0, 10, 20):
            colors += bytes([*(channel + light for channel in shade), 255])

    def pixel(x, y):
        kind = y // PIXELS
        radius = {PLANT: 3, CROWN: 8}.get(kind, PIXELS)
        is_inside = math.hypot(x % PIXELS - 7.5, y % PIXELS - 7.5) < radius
        return 1 + 3 * kind + dice.randrange(3) if is_inside else 0

    width, height = PIXELS * VARIANTS, PIXELS * len(SHADES)
    return png([bytes(pixel(x, y) for x in range(width)) for y in range(height)], bytes(colors))


class Wilds:
    def __init__(self):
        self.x = SIDE / 2

    def step(self, tick):
        self.x += 0.05

    def snapshot(self):
        return {"x": self.x}

    def restore(self, state):
        self.x = state["x"]

    def draw(self, scene):
        scene.group("ground", 1, self.ground)
        scene.actor("walker", self.x, SIDE / 2, place="tiles")

    def ground(self, scene):
        image, dice = sheet(), random.Random(2)
        sprites = [
            Sprite(image, (variant * PIXELS, kind * PIXELS, PIXELS, PIXELS), flip_x=variant % 2)
            for kind in range(len(SHADES))
            for variant in range(VARIANTS)
        ]
        trees = [Tile(sprite, -0.5, -1, 2, 2) for sprite in sprites]
        waves = [math.sin(at / 47) + math.sin(at / 13) / 3 for at in range(SIDE)]
        kinds = [[GRASS if a + b > -0.4 else int(a + b > -0.7) for a in waves] for b in waves]

        def scatter(kind, share):
            shown = range(kind * VARIANTS, (kind + 1) * VARIANTS)
            choices = [*shown, *[None] * round(VARIANTS / share - VARIANTS)]
            return [dice.choices(choices, k=SIDE) for _ in range(SIDE)]

        ground = [[kind * VARIANTS + dice.getrandbits(6) for kind in row] for row in kinds]
        layers = [(ground, sprites), (scatter(PLANT, 1), sprites), (scatter(CROWN, 0.1), trees)]
        for place in ("tiles", "images"):
            scene.place(place)
            for rows, legend in layers:
                scene.tiles(rows, dict(enumerate(legend)))
        for _ in range(IMAGES):
            x, y = dice.uniform(0, SIDE), dice.uniform(0, SIDE)
            scene.image(sprites[SAND * VARIANTS], x, y, 2, 1, rotation=dice.choice([0, 0.5]))


if __name__ == "__main__":
    with tickreel.record(Wilds, sys.argv[1]) as run:
        for _ in range(TICKS):
            run.step()
