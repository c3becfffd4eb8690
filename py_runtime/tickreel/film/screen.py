"""The film of an app's screen, as the page gets it."""

from msgspec import Struct

from tickreel.messages import Message


class ScreenFrame(Struct, array_like=True):
    """A picture that the screen shows from `tick` on. It takes `size` of its clip's bytes.

    It `is_recorded` if the reel has the same `digest` for the ticks that show it. If that changes
    and the picture does not, a frame of no bytes follows.
    """

    tick: int
    size: int
    digest: str
    is_recorded: bool


class ScreenClip(Message):
    """The screen from tick `first` to `last`, as VP9 that starts with a key frame.

    Ticks before its first frame show that of the tick `held`, if there was one. `width` and
    `height` are the screen's, and the video of a very large one has fewer pixels.
    """

    first: int
    last: int
    held: int | None
    width: int = 0
    height: int = 0
    frames: list[ScreenFrame] = []


class ScreenEnd(Message):
    """No tick after `last` can be filmed: the app has raised, or there is a `problem`."""

    last: int
    problem: str | None = None


class ScreenStill(Message):
    """The exact pixels of the frame with this digest. Its bytes are a PNG."""

    digest: str
