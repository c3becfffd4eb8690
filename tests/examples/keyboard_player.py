"""Runs the pygame example without a display, and presses its keys. The browser's tests use it too.

It prints where the basket was on the screen in each frame, as JSON.
"""

import json
import os
import runpy
import sys
from pathlib import Path

os.environ.update(SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")

import pygame

GAME = Path(__file__).parents[2] / "examples" / "pygame_game"
KEYS_AFTER_FRAME = {
    2: (pygame.KEYDOWN, pygame.K_SPACE),
    5: (pygame.KEYDOWN, pygame.K_RIGHT),
    15: (pygame.KEYUP, pygame.K_RIGHT),
    20: (pygame.KEYDOWN, pygame.K_LEFT),
    40: (pygame.KEYUP, pygame.K_LEFT),
    60: (pygame.KEYDOWN, pygame.K_ESCAPE),
}


def main():
    sys.path.insert(0, str(GAME))
    from orchard import WICKER

    flip, seen = pygame.display.flip, []

    def flip_and_press():
        flip()
        basket = pygame.mask.from_threshold(pygame.display.get_surface(), WICKER, (1, 1, 1))
        seen.append(basket.centroid()[0])
        if len(seen) in KEYS_AFTER_FRAME:
            kind, key = KEYS_AFTER_FRAME[len(seen)]
            pygame.event.post(pygame.Event(kind, key=key))

    pygame.display.flip = flip_and_press
    runpy.run_path(str(GAME / "play.py"), run_name="__main__")
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
