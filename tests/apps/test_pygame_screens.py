import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import pygame
import pytest
from plain_apps import edit, finish, notices, record, start, tree, verified, verify, write
from pygame_games import NO_DEVICES, START, inputs, played, ticks

from tickreel.outside.pygame.pixels import digest


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def painted(surface):
    surface.fill("blue")
    surface.fill("red", (1, 1, 4, 2))
    return surface


def test_a_digest_covers_the_colours_and_nothing_else():
    size = 333, 400  # more than one strip, and rows that need padding
    paletted = pygame.Surface(size, depth=8)
    paletted.set_palette([(0, 0, 0), (255, 0, 0), (0, 0, 255)])
    surfaces = [
        *(pygame.Surface(size, depth=depth) for depth in (32, 24)),
        pygame.Surface(size, pygame.SRCALPHA),
        pygame.Surface(size, 0, 32, (0xFF, 0xFF00, 0xFF0000, 0)),
        pygame.Surface((400, 400), depth=32).subsurface((0, 0, *size)),
        paletted,
    ]
    [usual] = {digest(painted(each)) for each in surfaces}
    first = surfaces[0]
    first.get_buffer().write(b"\x7f", 3)
    with pygame.PixelArray(first):
        assert digest(first) == usual
    assert not first.get_locked()
    for place in [(0, 0), (332, 399), (100, 150)]:
        for colour in [(1, 0, 255), (0, 1, 255), (0, 0, 254)]:
            painted(first).set_at(place, colour)
            assert digest(first) != usual
    paletted.set_palette_at(1, (0, 255, 0))
    assert digest(paletted) != usual
    assert digest(pygame.Surface((2, 3))) != digest(pygame.Surface((3, 2)))


@pytest.fixture
def x_display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        assert not os.environ.get("TICKREEL_TEST_POSTGRES"), "`.ci/run` installs both"
        pytest.skip("needs Xvfb and xdotool")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "500x300x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield {"DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()


# It says what it waits for, so that no step of the test depends on the machine's speed.
IN_A_WINDOW = """
    import os, sys, pygame
    os.environ["SDL_VIDEODRIVER"] = "x11"
    pygame.init()
    print(pygame.display.get_driver(), pygame.display.Info().current_w)
    screen, clock = pygame.display.set_mode((200, 100), pygame.RESIZABLE), pygame.time.Clock()
    print(pygame.display.get_wm_info()["window"], file=sys.stderr, flush=True)
    ghost = pygame.Surface((30, 30), pygame.SRCALPHA)
    ghost.fill((200, 100, 0, 128))
    x = 0

    def until(name, is_done):
        global x
        print(name, flush=True)
        while not is_done(events := pygame.event.get()):
            x += pygame.key.get_pressed()[pygame.K_RIGHT] * clock.tick(60) / 10
            screen.fill("navy")
            screen.blits([(ghost, (x, 9)), (ghost, pygame.mouse.get_pos())])
            pygame.display.flip()
        return events

    until("shown", lambda _: pygame.time.get_ticks() > 0)
    until("point", lambda _: pygame.mouse.get_pos() == (50, 40))
    until("hold", lambda _: x > 5)
    until("let go", lambda _: not pygame.key.get_pressed()[pygame.K_RIGHT])
    until("type", lambda events: any(each.type == pygame.TEXTINPUT for each in events))
    until("click", lambda _: pygame.mouse.get_pressed()[0])
    until("resize", lambda _: screen.get_size() == (260, 120))
    screen.fill("red")
    pygame.display.flip()
    screen = pygame.display.set_mode((0, 0), pygame.NOFRAME)
    screen.fill("green")
    pygame.display.flip()
    print(screen.get_size())
"""


@pytest.mark.slow
def test_a_game_in_a_real_window_replays_without_one(x_display, monkeypatch):
    def xdotool(*arguments):
        command, env = ["xdotool", *map(str, arguments)], os.environ | x_display
        return subprocess.check_output(command, env=env, text=True, timeout=30)

    write(IN_A_WINDOW)
    game = start(env=x_display | {"SDL_AUDIODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"})
    try:
        assert [game.stdout.readline() for _ in range(2)] == ["x11 500\n", "shown\n"]
        window = next(line for line in game.stderr if line.strip().isdigit())
        steps = {
            "point": f"windowfocus --sync {window} mousemove --window {window} 50 40",
            "hold": "keydown Right",
            "let go": "keyup Right",
            "type": "key j",
            "click": "mousedown 1",
            "resize": f"mouseup 1 windowsize {window} 260 120",
        }
        for name, step in steps.items():
            assert game.stdout.readline() == f"{name}\n"
            xdotool(*step.split())
        assert game.stdout.readline() == "(500, 300)\n"
    except BaseException:
        game.kill()
        raise
    assert finish(game).returncode == 0

    monkeypatch.delenv("DISPLAY", raising=False)
    assert verified().unchecked == 0
    for each in [("KEYDOWN", "right"), ("KEYUP", "right"), ("KEYDOWN", "j")]:
        assert dict(zip(("event", "key"), each, strict=True)) in inputs()
    assert {"event": "MOUSEBUTTONDOWN", "pos": [50, 40], "button": 1} in inputs()
    assert not any({"keys", "mouse buttons"} & tick.readings.keys() for tick in ticks())


@pytest.mark.slow
def test_a_size_that_the_game_chose_is_not_taken_from_the_reel():
    played("pygame.display.set_mode((9, 9), RESIZABLE); pygame.event.get(); pygame.display.flip()")
    edit("(9, 9)", "(9, 8)")
    assert verify().reason == "picture"


@pytest.mark.slow
def test_each_window_has_its_frames():
    played("""
        windows = [pygame.Window(size=(20, 10), fullscreen=False) for _ in range(2)]
        for window, colour in zip(windows, ["red", "blue"]):
            window.get_surface().fill(colour)
            print(window.position, window.focused, isinstance(window, pygame.window.Window))
            window.flip()
        window.destroy()
        pygame.event.get()
    """)
    assert len({tick.screen for tick in ticks()} - {None}) == 2
    edit("blue", "green")
    assert verify().reason == "picture"


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        "pygame.display.set_mode((9, 9), OPENGL); pygame.display.flip(); pygame.display.flip()",
        "from pygame._sdl2.video import *; Renderer(Window()).present()",
    ],
)
def test_a_screen_on_the_graphics_card_is_never_claimed(source):
    done = record(START + source, bot=True)
    assert ["neither checked nor shown" in line for line in notices(done)] == [True]
    report = verified()
    assert list(report.unchecked_paths) == ["screen"]
    assert {tick.screen for tick in ticks()} == {None}


@pytest.mark.slow
def test_pygames_own_reads_are_named_and_its_writes_stay_in_the_overlay():
    pygame.image.save(painted(pygame.Surface((8, 8))), "hero.png")
    source = """
        screen.blit(pygame.image.load("hero.png"), (0, 0))
        pygame.font.Font("freesansbold.ttf", 9)  # which pygame finds among its own files
        pygame.image.save(screen, "shot.png")
        print(pygame.image.load("shot.png").get_at((0, 0)))
    """
    record(START + textwrap.dedent(source), env=NO_DEVICES)
    Path("shot.png").write_text("a person's own")
    before = tree()
    verified()
    assert tree() == before
    pygame.image.save(pygame.Surface((8, 8)), "hero.png")
    assert verify().changed_files == ["hero.png"]
