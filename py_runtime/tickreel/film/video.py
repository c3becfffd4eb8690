"""Encodes a pygame app's screen. This runs in the app's process, so that no pixels cross a pipe."""

import math
import sys
from fractions import Fraction
from typing import Any, NamedTuple

from tickreel.drawing.png import Pixels, png_of
from tickreel.film.video_budget import Quality, VideoBudget
from tickreel.programs.apps.replaying import ReplayedApp

# As text in a page, a minute takes at most 7 MB, which leaves 3 of 10 for the studio and states.
SENT_BYTES_A_SECOND = 80_000
_BEST = Quality()
_MOST_PIXELS = 1920 * 1200
# The page enlarges such a screen, and with it every flaw.
_FEW_PIXELS = 400 * 300
_QUANTIZER, _FINE_QUANTIZER = 43, 20
# The page decodes a clip from its start to show any frame, so a larger screen has shorter clips.
_PIXELS_A_CLIP = 24 * 640 * 480
_FEWEST_FRAMES, _MOST_FRAMES = 16, 120
_OPTIONS = {"deadline": "realtime", "cpu-used": "8", "lag-in-frames": "0", "tune-content": "screen"}
# As FFmpeg numbers them. studio/screen/clip-cursor.ts names the same colours.
BT709, LIMITED_RANGE = 1, 1


class EncodedFrame(NamedTuple):
    """One frame of VP9. `room` is how many more its clip should take."""

    width: int
    height: int
    data: bytes
    is_key: bool
    room: int


def encode_frame(app: ReplayedApp, starts_clip: bool, seconds: float | None) -> EncodedFrame | None:
    """None for a screen without pixels. One that has changed its size starts a clip too.

    Given the run's time in `seconds`, it keeps within the budget of a video that is to be sent.
    """
    surface = _surface_of(app)
    if 0 in (size := surface.get_size()):
        return None
    encoder: _Encoder | None = app.kept.get(_Encoder)
    budget = None
    if seconds is not None:
        budget = app.kept.setdefault(VideoBudget, VideoBudget(SENT_BYTES_A_SECOND, seconds))
        budget.pass_to(seconds)
    pixels = _pixels_of(surface, "RGBX")
    while True:
        if starts_clip or encoder is None or encoder.size != size:
            quality = budget.start_clip() if budget else _BEST
            encoder = app.kept[_Encoder] = _Encoder(size[0], size[1], quality)
        frame = encoder.encode(pixels)
        if budget is None or budget.spend(len(frame.data)):
            return frame._replace(room=0) if budget and budget.is_clip_spent else frame
        starts_clip = True


def encode_still(app: ReplayedApp) -> bytes | None:
    pixels = screen_pixels(app)
    return pixels and png_of(pixels)


def screen_pixels(app: ReplayedApp) -> Pixels | None:
    surface = _surface_of(app)
    width, height = surface.get_size()
    if not (width and height):
        return None
    return Pixels(width, height, _pixels_of(surface, "RGB"))


def _surface_of(app: ReplayedApp) -> Any:
    from tickreel.outside.pygame.display import screen_of  # it imports pygame

    return screen_of(app).surface


def _pixels_of(surface: Any, layout: str) -> bytes:
    image = sys.modules["pygame"].image
    pixels: bytes = (getattr(image, "tobytes", None) or image.tostring)(surface, layout)
    return pixels


class _Encoder:
    """The encoder of one clip. It keeps a colour for each pixel, which thin text needs."""

    def __init__(self, width: int, height: int, quality: Quality = _BEST) -> None:
        import av  # an extra, which the browser's Python never has
        from av.video.reformatter import VideoReformatter

        self.size = width, height
        shrink = math.ceil(math.sqrt(width * height / _MOST_PIXELS)) * quality.shrink
        context = self._context = av.CodecContext.create("libvpx-vp9", "w")
        context.width, context.height = math.ceil(width / shrink), math.ceil(height / shrink)
        pixels = context.width * context.height
        length = max(_PIXELS_A_CLIP // pixels, _FEWEST_FRAMES) * quality.stretch
        self._length = min(length, _MOST_FRAMES)
        context.pix_fmt, context.time_base = "yuv444p", Fraction(1, 60)
        context.colorspace, context.color_range = BT709, LIMITED_RANGE
        context.bit_rate, context.gop_size, context.thread_count = 0, _MOST_FRAMES + 1, 1
        context.qmin, context.qmax = quality.key_quantizer, 63
        quantizer = _FINE_QUANTIZER if pixels <= _FEW_PIXELS else _QUANTIZER
        context.options = {**_OPTIONS, "crf": str(max(quantizer, quality.quantizer))}
        self._from_bytes = av.VideoFrame.from_bytes
        self._reformatter = VideoReformatter()
        self._count = 0

    def encode(self, pixels: bytes) -> EncodedFrame:
        context = self._context
        frame = self._reformatter.reformat(
            self._from_bytes(pixels, *self.size, format="rgba"),
            context.width,
            context.height,
            "yuv444p",
            dst_colorspace=BT709,
            dst_color_range=LIMITED_RANGE,
            interpolation="AREA",
        )
        frame.pts, self._count = self._count, self._count + 1
        [packet] = context.encode(frame)
        return EncodedFrame(*self.size, bytes(packet), self._count == 1, self._length - self._count)
