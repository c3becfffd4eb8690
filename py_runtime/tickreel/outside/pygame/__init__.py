"""What a game reads from pygame, and its frames.

The modules here import pygame, so this one imports them only after the game has done so.
"""

import sys

from tickreel.errors import PackageMissing
from tickreel.outside.on_import import when_imported
from tickreel.outside.surroundings import on_any_thread


def install() -> None:
    """Called as an app starts, and again as a replay reaches its `capture` block."""
    is_in_use = "pygame" in sys.modules
    when_imported("pygame", lambda _: _start(is_in_use))


def _start(is_in_use: bool) -> None:
    if (app := on_any_thread()) is None:
        return
    try:
        from tickreel.outside.pygame.starting import start
    except ModuleNotFoundError as error:
        # As an ImportError, it would pass for the game's own crash, or for a lack of pygame.
        app.refusal = PackageMissing(
            f"Tickreel needs {error.name} for a pygame app; run `pip install {error.name}`."
        )
        raise app.refusal from None
    start(app, is_in_use=is_in_use)
