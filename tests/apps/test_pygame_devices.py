import textwrap

import pytest
from plain_apps import diverged, edit, python, verified, write
from pygame_games import NO_DEVICES, inputs, played, ticks

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


# SDL's own virtual joystick, which only the recording has.
ATTACH = """
import ctypes, os, pygame
pygame.init()
if os.environ.get("PLAYED"):
    import tickreel.outside.surroundings as surroundings, contextlib
    app = surroundings.current()
    with app.paused() if app else contextlib.nullcontext():
        import glob
        sdl = ctypes.CDLL(glob.glob(os.path.dirname(pygame.__file__) + "*.libs/libSDL2-2*")[0])
    sdl.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")
    sdl.SDL_JoystickAttachVirtual(1, 6, 12, 1)
    sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
    handle = ctypes.c_void_p(sdl.SDL_JoystickOpen(0))

def move(part, value):
    if os.environ.get("PLAYED"):
        getattr(sdl, "SDL_JoystickSetVirtual" + part)(handle, 0, value)
    pygame.event.pump()

pygame.display.set_mode((64, 48))
"""


def test_a_joystick_and_a_controller_replay_with_none_attached():
    printed = played(
        """
        from pygame._sdl2 import controller
        controller.init()
        stick, pad = pygame.Joystick(pygame.joystick.get_count() - 1), controller.Controller(0)
        print(stick.get_numaxes(), isinstance(stick, pygame.joystick.JoystickType), pad.name)
        for part, value in [("Axis", 0), ("Button", 1), ("Axis", 16384), ("Hat", 1)]:
            move(part, value)
            axis = stick.get_axis(0)
            print(stick.get_button(0), round(axis, 2), stick.get_hat(0), pad.get_axis(0))
            print(axis)
            pygame.display.flip()
        for call in (lambda: pygame.Joystick(3), lambda: stick.get_axis(9)):
            try:
                call()
            except pygame.error:
                print("refused")
        """,
        start=ATTACH,
    )
    assert printed[0].startswith("6 True")
    assert printed[-4] == "True 0.5 (0, 1) 16384"
    assert printed[-2:] == ["refused"] * 2
    assert "JOYBUTTONDOWN" in [each["event"] for each in inputs()]
    assert not any("joystick 0 get_button 0" in tick.readings for tick in ticks())


def test_capture_covers_what_the_game_made_before_the_block():
    source = """
        import tickreel
        from pygame.display import flip
        clock, font = pygame.time.Clock(), pygame.font.Font(None, 12)
        sticks = [pygame.Joystick(n) for n in range(pygame.joystick.get_count())]
        names = [stick.get_name() for stick in sticks]
        pygame.event.post(pygame.event.Event(pygame.USEREVENT, font=font))
        with tickreel.capture("game.reel"):
            print(names, pygame.event.get(pygame.USEREVENT)[0].font is font)
            for pressed in (0, 1, 0):
                move("Button", pressed)
                print(sticks[0].get_button(0), clock.tick(100), clock.get_time())
                flip()
            pygame.event.post(pygame.event.Event(pygame.USEREVENT, late=True))
        print(isinstance(font, pygame.font.Font), pygame.event.get(pygame.USEREVENT)[0].late)
    """
    write(ATTACH + textwrap.dedent(source))
    done = python("game.py", env=NO_DEVICES | {"PLAYED": "1"})
    assert done.stdout.splitlines()[-1] == "True True", done.stderr
    assert verified().ticks == 4
    edit("get_button(0)", "get_button(1)")
    diverged()


def test_times_replay_as_they_were_and_without_waiting():
    printed = played("""
        clock = pygame.time.Clock()
        for _ in range(12):
            took = clock.tick(200), pygame.time.wait(1), pygame.time.delay(1)
            print(took[0], took, pygame.time.get_ticks(), clock.get_fps(), clock.get_rawtime())
            pygame.display.flip()
    """)
    assert sum(int(line.split()[0]) for line in printed) >= 50
    edit("wait(1), pygame.time.delay(1)", "wait(1), pygame.time.delay(1 + 10**7) - 10**7")
    verified()


SOUNDS = """
    if not pygame.mixer.get_init():
        try:
            pygame.mixer.init()
        except pygame.error:
            sys.exit(print("silent"))
    sound = pygame.mixer.Sound(buffer=bytes(20_000))
    pygame.mixer.set_num_channels(1)
    long = pygame.mixer.Sound(buffer=bytes(4_000_000))
    channel = long.play()
    print(sound.play(), channel.get_sound() is long, long.get_num_channels())
    channel.stop()
    channel.set_endevent(USEREVENT)
    channel.play(sound)
    polls = 0
    while pygame.mixer.get_busy():
        polls += pygame.time.wait(5)
    while pygame.event.wait().type != USEREVENT:
        pass
    pygame.mixer.music.load(os.path.dirname(pygame.__file__) + "/examples/data/punch.wav")
    pygame.mixer.music.set_endevent(USEREVENT + 1)
    pygame.mixer.music.play()
    while pygame.event.wait().type != USEREVENT + 1:
        print(polls, pygame.mixer.music.get_pos(), pygame.mixer.music.get_busy())
    print("ended", pygame.mixer.music.get_busy())
"""


@pytest.mark.parametrize("bot", [False, True])
def test_sounds_end_when_they_did(bot):
    printed = played(SOUNDS, bot=bot)
    assert (printed[0], printed[-1]) == ("None True 1", "ended False")


def test_a_machine_without_sound_replays_as_such():
    assert played(SOUNDS, env={"SDL_AUDIODRIVER": "none"}) == ["silent"]
