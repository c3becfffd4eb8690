"""The files that pygame reads and writes without Python's `open`."""

from typing import Any

from tickreel.outside.files import path_to_read, path_to_write
from tickreel.outside.pygame.patches import replaces
from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import Surroundings


def _with_path(find: Function, position: int, *names: str) -> Function:
    """The path is the argument at that position, or has one of these names."""

    def call(_: Surroundings, real: Function, *arguments: Any, **named: Any) -> Any:
        given = [find(each) if at == position else each for at, each in enumerate(arguments)]
        return real(*given, **named | {name: find(named[name]) for name in names if name in named})

    return call


replaces(
    *("image.load", "image.load_basic", "image.load_extended", "image.load_sized_svg"),
    *("image.load_animation", "mixer.music.load", "mixer.music.queue"),
)(_with_path(path_to_read, 0, "file", "filename"))
replaces("mixer.Sound.__init__", "font.Font.__init__", "_freetype.Font.__init__")(
    _with_path(path_to_read, 1, "file", "filename")
)
replaces("image.save", "image.save_extended")(_with_path(path_to_write, 1, "file", "filename"))
