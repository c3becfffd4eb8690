"""Shows one scene on a small grid, which is painted cell by cell, and on a large one."""

import math

from pictures import png

from tickreel import Sprite, Tile

RED, GREEN, BLUE, KEY, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 0, 255), (255, 255, 0)


def sheet():
    """Four quarters, then a blue square that is too fine for the screen, all amid yellow."""
    upper = [YELLOW, *[RED] * 2, *[GREEN] * 2, YELLOW, *[BLUE] * 256, YELLOW]
    lower = [YELLOW, *[BLUE] * 2, *[KEY] * 2, *upper[5:]]
    rest, edge = [YELLOW] * 5 + upper[5:], [YELLOW] * len(upper)
    return png(edge, upper, upper, lower, lower, *[rest] * 252, edge)


SHEET = sheet()


def quarters(**options):
    return Sprite(SHEET, (1, 1, 4, 4), **options)


LEGEND = {
    "p": quarters(),
    "x": quarters(flip_x=True),
    "y": quarters(flip_y=True),
    "t": quarters(transpose=True, flip_x=True),
    "k": quarters(transparent="#ff00ff"),
    "T": Tile(quarters(), -1, -1, 2, 2),
    "~": Sprite(SHEET, (6, 1, 256, 256)),
}
ROWS = ["pxytk ~", "      T", "~~~~~~~"]


class Mosaic:
    def step(self, tick):
        pass

    def snapshot(self):
        return {}

    def draw(self, scene):
        for place, side in [("small", 8), ("large", 200)]:
            scene.place(place, bounds=(0, 0, 8, 4), background="black")
            padding = [" " * side] * side
            scene.tiles(ROWS + padding, LEGEND, x=0.5, y=0.5)
            scene.tiles(["p"], LEGEND, x=0.5, y=1.5, opacity=0.4)
            for _ in range(side * 10):
                scene.image(quarters(), -50, -50, 1, 1)
            scene.image(quarters(), 1, 1, 1, 1, opacity=0.4)
            scene.image(quarters(), 2, 1, 1, 1, rotation=math.pi / 2)
            scene.thing(
                place, 3.5, 1.5, size=1, sprite=quarters(flip_y=True, transparent="#ff00ff")
            )
