"""Small pygame games, and ways to play them."""

import textwrap
from pathlib import Path

import plain_apps

from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import Walk

NO_DEVICES = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
# `outside` is SDL's own queue, so what a game puts there comes to it as if from the system.
START = """
import os, sys, time
import pygame
from pygame.locals import *
from tickreel.outside.pygame.patches import REAL

def outside(kind, **attributes):
    if os.environ.get("PLAYED"):
        REAL.get("event.post", pygame.event.post)(pygame.event.Event(kind, attributes))

pygame.init()
screen = pygame.display.set_mode((64, 48))
pygame.event.clear()
"""
CATCHER = """
import random
import pygame
from pygame.event import get
from pygame.key import get_pressed
from pygame.time import Clock

pygame.init()
screen, clock, x, apples = pygame.display.set_mode((160, 120)), Clock(), 80, []
while True:
    for event in get():
        if event.type == pygame.QUIT or getattr(event, "key", 0) == pygame.K_ESCAPE:
            raise SystemExit
        if event.type == pygame.KEYDOWN and event.key == pygame.K_j:
            apples.append(random.randrange(160))
    keys = get_pressed()
    x += (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]) * clock.tick(60) // 8
    screen.fill("navy")
    for apple in [x, *apples]:
        pygame.draw.circle(screen, "red", (apple % 160, 60), 5)
    pygame.display.flip()
"""


def played(source, env=None, start=START, **options):
    """Records it as if a person played, and verifies it. Gives the lines that it printed."""
    env = NO_DEVICES | {"PLAYED": "1", "PYGAME_HIDE_SUPPORT_PROMPT": "1"} | (env or {})
    done = plain_apps.record(start + textwrap.dedent(source), env=env, **options)
    plain_apps.verified()
    return done.stdout.splitlines()


def ticks(reel="game.reel"):
    with ReelFile(Path(reel)) as file:
        return list(Walk(file, 0))


def inputs(reel="game.reel"):
    return [each for tick in ticks(reel) for each in tick.inputs]
