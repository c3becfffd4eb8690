"""The film of a pygame app's screen, and its keys and clicks in words."""

import importlib.util
import zlib

import av
import numpy as np
import pygame
import pytest
import shell
from app_reels import record, write

from tickreel.backend.controls import ControlLog, Hold
from tickreel.backend.messages import AskScreen, AskStill, AskVerdict, Conclusion
from tickreel.backend.outline import Outline
from tickreel.backend.studio import StudioBackend
from tickreel.errors import UsageError
from tickreel.film import video
from tickreel.film.screen import ScreenClip, ScreenEnd, ScreenFrame
from tickreel.native.packing.site import SiteOptions
from tickreel.native.server.studio import prepared_studio
from tickreel.programs.loading import load_programs

GAME = """
    import pygame, tickreel

    def show(size, colour):
        screen = pygame.display.set_mode(size)
        screen.fill(colour)
        screen.set_at((1, 1), (0, 0, 0))
        pygame.display.flip()

    pygame.display.init()
    tickreel.tick()                          # 1
    for _ in range(3):
        show((65, 33), (220, 40, 40))        # 2 to 4
    show((65, 33), (30, 60, 200))            # 5
    pygame.display.get_surface().fill("white")
    tickreel.tick()                          # 6
    tickreel.tick()                          # 7
    show((31, 47), (20, 200, 90))            # 8
    show((2600, 1000), (250, 200, 0))        # 9
    raise KeyError("the end")
"""
RED, BLUE, GREEN, YELLOW = (220, 40, 40), (30, 60, 200), (20, 200, 90), (250, 200, 0)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    main = write(tmp_path_factory.mktemp("film") / "game.py", GAME)
    return record(main, options=["--bot"]), main


class Page:
    def __init__(self, reel, main):
        self.heard = []
        programs = load_programs([str(main)], [reel])
        self.backend = StudioBackend(
            reel, programs, lambda *said: self.heard.append(said), any_revision=False
        )

    def ask(self, request, kind=object):
        self.heard.clear()
        self.backend.answer(request)
        return [
            (message, data)
            for message, data in self.heard
            if isinstance(message, kind) and type(message).__name__ != "Progress"
        ]

    def film(self, first, last):
        """The clips, and what ended them. A clip may end early on a slow machine."""
        clips = []
        while first <= last:
            for message, data in self.ask(AskScreen(first, last)):
                if isinstance(message, ScreenEnd):
                    return clips, message
                assert message.first == first
                clips.append((message, data))
                first = message.last + 1
        return clips, None


@pytest.fixture(autouse=True)
def _no_hurry(monkeypatch):
    monkeypatch.setattr("tickreel.backend.screen._CLIP_SECONDS", 1000)


def pictures(clip, data):
    """Each clip gets a decoder of its own, so it must stand alone."""
    decoder, found = av.CodecContext.create("vp9", "r"), {}
    for frame in clip.frames:
        if frame.size:
            [decoded] = decoder.decode(av.Packet(data[: frame.size]))
            found[frame.tick] = decoded.to_ndarray(format="rgb24", src_colorspace="ITU709")
            data = data[frame.size :]
    assert not data
    return found


def edited(game, folder, old, new):
    assert old in GAME
    return Page(game[0], write(folder / "game.py", GAME.replace(old, new)))


def test_the_film_has_each_changed_frame_in_its_colour_and_size(game):
    clips, end = Page(*game).film(0, 9)
    assert end is None
    spans = [(clip.first, clip.last, clip.width, clip.height) for clip, _ in clips]
    assert spans == [(0, 7, 65, 33), (8, 8, 31, 47), (9, 9, 2600, 1000)]
    shown = {tick: each for clip in clips for tick, each in pictures(*clip).items()}
    colours = {2: RED, 5: BLUE, 8: GREEN, 9: YELLOW}
    assert shown.keys() == colours.keys()
    for tick, colour in colours.items():
        assert np.abs(shown[tick][-1, -1].astype(int) - colour).max() <= 4
    assert [each.shape[:2] for each in shown.values()] == [(33, 65)] * 2 + [(47, 31), (500, 1300)]
    assert all(frame.is_recorded for clip, _ in clips for frame in clip.frames)


def test_a_surface_with_a_palette_keeps_its_colours():
    """Newer versions of pygame give no such screen, so the encoder gets it directly."""
    surface = pygame.Surface((17, 9), depth=8)
    surface.set_palette([RED, GREEN])
    surface.fill(1)
    frame = video._Encoder(17, 9).encode(video._pixels_of(surface, "RGBX"))
    clip = ScreenClip(1, 1, None, frames=[ScreenFrame(1, len(frame.data), "", True)])
    assert np.abs(pictures(clip, frame.data)[1].astype(int) - GREEN).max() <= 4


def test_going_back_gives_a_clip_that_stands_alone_or_names_the_held_frame(game):
    page = Page(*game)
    [(held, data)], _ = page.film(6, 7)
    assert (held.held, held.frames, data) == (5, [], b"")
    [clip], _ = page.film(3, 4)
    assert list(pictures(*clip)) == [3]


def test_a_still_has_the_exact_pixels(game):
    page = Page(*game)
    assert page.ask(AskStill(6)) == []
    [(still, png)] = page.ask(AskStill(5))
    rows = zlib.decompress(png[png.index(b"IDAT") + 4 :])
    expected = np.full((33, 65, 3), BLUE, np.uint8)
    expected[1, 1] = 0
    assert rows == b"".join(b"\0" + row.tobytes() for row in expected)
    [(clip, _)], _ = page.film(5, 5)
    assert still.digest == clip.frames[0].digest


def test_frames_that_differ_from_the_recording_say_so(game, tmp_path):
    page = edited(game, tmp_path, "(30, 60, 200)", "(220, 40, 40)")
    [(clip, _)], _ = page.film(0, 7)
    frames = [(each.tick, each.size > 0, each.is_recorded) for each in clip.frames]
    assert frames == [(2, True, True), (5, False, False)]


def test_the_film_ends_where_changed_code_raises(game, tmp_path):
    clips, end = edited(game, tmp_path, '.fill("white")', ".nothing").film(0, 9)
    assert (clips[-1][0].last, end) == (5, ScreenEnd(5))


def test_an_encoder_that_fails_spoils_neither_the_verdict_nor_the_outline(game, tmp_path):
    page = edited(game, tmp_path, "    pygame.display.init()", BREAKS_PYAV)
    _, end = page.film(0, 9)
    assert "cannot be filmed" in end.problem
    said = {type(message): message for message, _ in page.ask(AskVerdict())}
    assert (said[Conclusion].verdict, said[Conclusion].crashed_at) == ("verified", 10)
    assert said[Outline].controls is not None
    assert ScreenClip not in said


BREAKS_PYAV = "    import sys; sys.modules['av'] = None; pygame.display.init()"


def test_without_pyav_the_page_is_told_what_to_install(game, monkeypatch):
    page, real = Page(*game), importlib.util.find_spec
    monkeypatch.setattr(
        "importlib.util.find_spec", lambda name: None if name == "av" else real(name)
    )
    clips, end = page.film(0, 9)
    assert clips == []
    assert "tickreel[pygame]" in end.problem


@pytest.mark.parametrize("has_reel", [True, False])
def test_the_studio_chooses_this_python(game, has_reel):
    reel, options = game[0] if has_reel else None, SiteOptions([str(game[1])])
    with prepared_studio(reel, options, native=False, watch=False) as (content, address, _):
        assert content.native.token in address
    with pytest.raises(UsageError, match="drop --with"):
        prepared_studio(
            reel, options._replace(packages=["x"]), native=False, watch=False
        ).__enter__()


def test_the_reel_tells_of_pygame_if_the_source_does_not(game, tmp_path):
    hidden = GAME.replace(
        "import pygame, tickreel", "import tickreel; pygame = __import__('pygame')"
    )
    main, page = write(tmp_path / "game.py", hidden), tmp_path / "game.html"
    done = shell.run("export", game[0], "-o", page, "--program", main)
    assert "the screen as this Python replayed it" in " ".join(done.stdout.split()), done.stderr


def test_inputs_read_as_words_and_motion_is_no_marker():
    log = ControlLog()
    ticks = {
        1: [{"event": "KEYDOWN", "key": "left"}, {"event": "MOUSEMOTION", "pos": [1, 2]}],
        2: [{"event": "MOUSEMOTION", "pos": [3, 4]}, {"event": "MOUSEMOTION", "pos": [5, 6]}],
        3: [{"event": "MOUSEBUTTONDOWN", "pos": [120, 80], "button": 1}],
        5: [{"event": "KEYUP", "key": "left", "reading": 1}, {"event": "MOUSEWHEEL", "y": -1}],
        6: [{"event": "QUIT"}],
    }
    words = [log.add(tick, inputs) for tick, inputs in ticks.items()]
    assert words == [
        ["left down"],
        [],
        ["click at 120, 80"],
        ["left up", "wheel down"],
        ["window closed"],
    ]
    controls = log.controls(9)
    assert controls.holds == [Hold("left", 1, 4, False), Hold("click", 3, 9, True)]
    assert controls.pointer == [(1, 1, 2), (2, 5, 6), (3, 120, 80)]


@pytest.mark.parametrize(
    "event",
    [
        5,
        {"event": []},
        {"event": "KEYDOWN", "key": {}},
        {"event": "KEYUP", "key": 10**5000},
        {"event": "MOUSEBUTTONDOWN", "button": [], "pos": [1.5, "x"]},
        {"event": "MOUSEBUTTONDOWN", "button": 10**5000, "pos": [10**5000, 1]},
        {"event": "MOUSEBUTTONDOWN", "button": np.zeros(3)},
    ],
    ids=range(7),
)
def test_a_strange_input_still_gets_words(event):
    [words] = ControlLog().add(1, [event])
    assert 0 < len(words) < 500
