"""A program's own picture on each tick: a pygame app's screen, or the image that `draw` paints."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tickreel.drawing.png import Pixels, png_of
from tickreel.drawing.scene import Scene
from tickreel.drawing.sprites import Sprite
from tickreel.errors import ModuleUnavailable, UsageError
from tickreel.film.video import screen_pixels
from tickreel.native.export.drawing import checked_picture
from tickreel.native.export.request import ExportRequest, warning_if_incomplete
from tickreel.reel.survey import survey
from tickreel.replay.playback import Playback
from tickreel.sim.engine import Engine

_USE_THE_STUDIO = 'for a video of its map, press "Download video" in tickreel studio'
_NO_SCREEN = "The app shows no pygame frame {when}, so there is no picture; export to .html."
_NO_IMAGE = "The program renders no picture of its own with scene.image() {when}; {advice}."

# Bytes are those of an image file.
Image = Pixels | bytes


class Frame(NamedTuple):
    """What a tick shows, from `seconds` into the range. `image` is None if it shows nothing."""

    tick: int
    seconds: float
    image: Image | None


class Frames:
    """The frames of the ticks that were asked for, from the first that has a picture.

    Only one is held at a time. `warning` and `end` are known once all have been read.
    """

    def __init__(self, request: ExportRequest, *, is_still: bool = False) -> None:
        self._reel, self._program = request.reel, request.program()
        self._survey = survey(self._reel)
        self._first, self._last = _range_of(request, self._survey.last_tick, is_still=is_still)
        self._source = _Screen() if self._reel.header.kind == "app" else _Drawing()
        self.warning: str | None = None
        self.end = 0.0

    def __iter__(self) -> Iterator[Frame]:
        playback, usual_dt = Playback(self._reel, self._program), 1 / self._reel.header.rate
        frame, seconds, dt = None, 0.0, usual_dt
        while (engine := playback.running) is not None:
            is_wanted = playback.tick >= self._first
            image = self._source.look(playback, engine, is_wanted=is_wanted)
            if is_wanted and (frame or image):
                seconds += dt if frame else 0
                yield (frame := Frame(playback.tick, seconds, image))
            if playback.tick >= self._last:
                break
            given = playback.advance().dt
            dt = usual_dt if given is None else given
        if playback.mismatch and isinstance(playback.mismatch.error, ModuleUnavailable):
            raise playback.mismatch.error
        if frame is None:
            raise UsageError(self._why_none(playback))
        self.end = seconds + (dt or usual_dt)
        self.warning = " ".join(filter(None, self._warnings(playback, frame))) or None

    def _why_none(self, playback: Playback) -> str:
        if playback.raised is not None:
            return (
                f"The replay raises at tick {playback.tick:,}, before there is a picture to "
                "export; choose earlier ticks, or verify the reel to see why."
            )
        if self._first == self._last:
            return self._source.why_none(f"at tick {self._last:,}")
        return self._source.why_none(f"in ticks {self._first:,} to {self._last:,}")

    def _warnings(self, playback: Playback, last: Frame) -> Iterator[str | None]:
        if (mismatch := playback.mismatch) is not None:
            yield (
                f"The replay differs from the reel at tick {mismatch.tick:,}, so from there on the "
                "file shows what today's code does, and not what was recorded."
            )
        if last.tick < self._last:
            yield f"The replay raises after tick {last.tick:,}, so the file ends there."
        yield from self._source.warnings.values()
        if self._last == self._survey.last_tick:
            yield warning_if_incomplete(self._survey)


def _range_of(request: ExportRequest, last_tick: int, *, is_still: bool) -> tuple[int, int]:
    options, first_tick = request.options, request.reel.baseline.tick
    start, end = (options.tick, options.tick) if is_still else (options.start, options.end)
    last = last_tick if end is None else end
    first = start if start is not None else last if is_still else first_tick
    for tick in (first, last):
        if type(tick) is not int or not first_tick <= tick <= last_tick:
            raise UsageError(
                f"The reel has no tick {tick!r}; choose one from {first_tick:,} to {last_tick:,}."
            )
    if first > last:
        raise UsageError(f"The range from tick {first:,} to {last:,} is empty; swap its ends.")
    return first, last


class _Screen:
    """An app's screen. A tick that is no frame shows the frame before it."""

    def __init__(self) -> None:
        self.warnings: dict[str, str] = {}
        self._held: tuple[bytes, Pixels | None] | None = None
        self._held_tick = 0

    def look(self, playback: Playback, engine: Engine, *, is_wanted: bool) -> Image | None:
        digest = engine.program.screen(engine.sim)
        if digest is not None and not (self._held and self._held[0] == digest):
            upcoming = playback.walk.upcoming
            is_needed = is_wanted or upcoming is None or upcoming.screen is None
            self._held = (digest, engine.sim.ask(screen_pixels)) if is_needed else None
        self._held_tick = self._held_tick if digest is None else playback.tick
        others = playback.other_screens
        if is_wanted and others and others[-1][1] >= self._held_tick:
            self.warnings.setdefault(
                "other",
                f"The screen differs from the recorded one at tick {playback.tick:,}, so the file "
                "shows what today's code draws.",
            )
        return self._held[1] if self._held else None

    def why_none(self, when: str) -> str:
        return _NO_SCREEN.format(when=when)


class _Rendered(Sprite):
    """An image that the program gave as pixels, unlike a piece of art from a file."""


class _RenderingScene(Scene):
    """A scene that tells rendered images from others."""

    def _sprite_of(self, pixels: Pixels) -> Sprite:
        return _Rendered(png_of(pixels))


class _Drawing:
    """The largest image that `draw` renders, or an image file that is all that it paints."""

    def __init__(self) -> None:
        self.warnings: dict[str, str] = {}
        self._scene = _RenderingScene()
        self._has_shown = False
        self._excuse: str | None = None

    def look(self, playback: Playback, engine: Engine, *, is_wanted: bool) -> Image | None:
        if not is_wanted:
            return None
        if engine.draw is None:
            raise UsageError(self.why_none("in a draw()"))
        strokes, count = self._painted(engine)
        images = [
            each
            for each in strokes
            if isinstance(sprite := each.get("sprite"), _Rendered)
            or (count == 1 and sprite and sprite == Sprite(sprite.image))
        ]
        if not images:
            # This is how an environment says why it does not render.
            texts = (str(each.get("text")) for each in strokes)
            self._excuse = next((text for text in texts if text.startswith("No picture:")), None)
            if self._has_shown:
                gap = f"Ticks without an image are black, first tick {engine.number:,}."
                self.warnings.setdefault("gap", gap)
            return None
        if count > 1:
            self.warnings["rest"] = (
                f"The file has only the largest image that the program paints; {_USE_THE_STUDIO}."
            )
        self._has_shown = True
        largest: Sprite = max(images, key=lambda each: abs(each["width"] * each["height"]))[
            "sprite"
        ]
        return largest.image

    def why_none(self, when: str) -> str:
        return self._excuse or _NO_IMAGE.format(when=when, advice=_USE_THE_STUDIO)

    def _painted(self, engine: Engine) -> tuple[list[dict[str, Any]], int]:
        """The strokes of the backdrop, and their number together with the figures."""
        parts = checked_picture(engine, self._scene)
        strokes = [each for part in parts for some in part.backdrops.values() for each in some]
        return strokes, len(strokes) + sum(len(part.figures) for part in parts)
