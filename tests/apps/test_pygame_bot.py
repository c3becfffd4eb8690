from pathlib import Path

import pytest
import shell
from plain_apps import diverged, edit, record, verified, verify
from pygame_games import CATCHER, inputs, played, ticks

from tickreel.programs.apps.pygame_zero import needs_runner

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_aliens_records_and_verifies_unchanged():
    aliens = "pygame.examples.aliens"
    done = shell.run("run", "--bot", "--seed", 2, "--ticks", 60, "-m", aliens)
    assert "Recorded 60 ticks in aliens.reel" in done.stderr
    assert shell.run("verify", "aliens.reel", "--program", aliens).returncode == 0
    assert [path.name for path in Path().iterdir()] == ["aliens.reel"]


def test_a_seed_gives_one_play_with_the_games_own_keys():
    def play():
        record(CATCHER, bot=True, ticks=600, env={"SDL_VIDEODRIVER": "none"})
        return [(tick.inputs, tick.screen) for tick in ticks()]

    assert play() == play()
    keys = [each["key"] for each in inputs() if each["event"] == "KEYDOWN"]
    assert len(ticks()) == 600
    assert sum(map(keys.count, ["left", "right", "j"])) > len(keys) / 2
    assert not {"escape", "q"} & set(keys)
    assert not any("keys" in tick.readings for tick in ticks())


def test_a_crash_comes_again_whatever_the_colours_and_a_rule_is_caught():
    source = CATCHER.replace("    keys =", "    assert len(apples) < 3\n    keys =")
    record(source, bot=True, ticks=5000, code=1)
    assert Path("game.reel").stat().st_size < 8000
    crash = verified().crash
    assert crash.type == "AssertionError"

    edit("navy", "teal")
    report = verify()
    assert (report.verdict, report.reason, report.crash.tick) == ("diverged", "picture", crash.tick)
    assert "AssertionError" in report.message

    edit("event.key == pygame.K_j", "event.key == pygame.K_LEFT")
    diverged()
    assert verify().reason != "picture"


def test_a_bots_time_is_its_own():
    printed = played(
        """
        import asyncio

        async def main():
            pygame.time.set_timer(USEREVENT, 60_000)
            clock, rung = pygame.time.Clock(), 0
            assert clock.tick() > 0
            for _ in range(60):
                clock.tick(1)
                pygame.time.wait(4000)
                await asyncio.sleep(6)
                rung += len(pygame.event.get(USEREVENT))
                pygame.display.update()
            print(rung, pygame.time.get_ticks() // 60_000, round(clock.get_fps(), 2))

        asyncio.run(main())
        """,
        bot=True,
    )
    assert printed == ["10 10 0.1"]


def test_an_app_without_pygame_does_not_import_it():
    assert record("import sys; print('pygame' in sys.modules)", bot=True).stdout == "False\n"


ZERO = (
    "x = 0\ndef update():\n    global x\n    x += keyboard.right\ndef draw():\n    screen.clear()\n"
)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (ZERO, True),
        ("from math import *\n" + ZERO, True),
        ("import pgzrun\n" + ZERO + "pgzrun.go()", False),
        ("screen = make()\n" + ZERO, False),
        ("from shared import *\n" + ZERO + "while True:\n    update()\n    draw()", False),
        ("def draw(:", False),
    ],
)
def test_which_files_need_pygame_zeros_runner(source, expected):
    assert needs_runner(source.encode()) is expected
