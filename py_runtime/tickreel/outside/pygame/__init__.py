"""What a game reads from pygame, and its frames.

The modules here import pygame, so this one imports them only after the game has done so.
"""

import sys

from tickreel.outside.on_import import when_imported
from tickreel.outside.surroundings import on_any_thread


def install() -> None:
    """Called as an app starts, and again as a replay reaches its `capture` block."""
    is_in_use = "pygame" in sys.modules
    when_imported("pygame", lambda _: _start(is_in_use))


def _start(is_in_use: bool) -> None:
    from tickreel.outside.pygame.starting import start

    if (app := on_any_thread()) is not None:
        start(app, is_in_use=is_in_use)
