"""An app's variables in the snapshot panel, watches, the console and `tickreel.open`."""

import json
from array import array

import pytest
import shell
from app_reels import record, write
from fake_keys import SHAPED

import tickreel
from tickreel.backend.console import Console
from tickreel.backend.inspector import Inspector
from tickreel.backend.last_change import last_change
from tickreel.backend.messages import AskConsole, AskCurve, AskLastChange, AskState
from tickreel.backend.watches import send_curve
from tickreel.programs.classes import described
from tickreel.reel.reader import ReelFile
from tickreel.sim.values import encode

GAME = """
    import logging, os, weakref
    from errno import *
    import tickreel
    import settings
    from settings import SPEED

    score = 0
    API_KEY = "plain words"
    options = {"password": "swordfish", "header": "key " + settings.key()}
    where = [os.path.join(os.path.dirname(__file__), "data"), repr(object())]
    log = logging.getLogger("game")

    class Player:
        lives = 3
        def __init__(self, game):
            self.x, self.game = 0, game
        @property
        def trap(self):
            print("a property was read")
        def __getattr__(self, name):
            print("an attribute was looked up")
            raise AttributeError(name)

    class Game:
        def __init__(self):
            self.player, self.ticks = Player(self), 0

    def waves():
        wave = 0
        while True:
            yield (wave := wave + 1)

    def main():
        global score
        game, spawner, bag = Game(), waves(), [1]
        for turn in range(1, 11):
            dropped = Game.__new__(Game)
            watcher = weakref.ref(dropped)
            game.ticks += 1
            game.player.x += SPEED * (turn <= 4)
            score += 10 * (turn == 6)
            next(spawner)
            tickreel.tick(bag=bag)
            del dropped
            print(watcher() is None)
        fall(game.player.x)

    def fall(depth):
        raise ValueError(depth)

    main()
"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    main = write(tmp_path_factory.mktemp("app") / "game.py", GAME)
    write(main.parent / "settings.py", f"SPEED = 2\ndef key(): return {SHAPED[::-1]!r}[::-1]\n")
    reel = record(main)
    with described(main) as [program], ReelFile(reel) as file:
        yield file, program


def curve(game, expression=None, address=None):
    parts, rows = [], array("d")

    def post(part, data):
        parts.append(part)
        rows.frombytes(data)

    address = address and encode(address).hex()
    send_curve(
        AskCurve(expression, address, False), game[0].path, [game[1]], post, any_revision=False
    )
    points = {int(tick): value for tick, value in zip(rows[::3], rows[1::3], strict=True)}
    return {tick: value for tick, value in points.items() if value == value}, parts[-1]


def test_variables_have_readable_paths_and_no_noise(game):
    with tickreel.open(game[0].path, programs=[game[1]]) as replay:
        state = replay.state(3)
    assert set(state) == {
        "score",
        "API_KEY",
        "options",
        "where",
        "log",
        "main",
        "settings",
        "Player",
    }
    assert state["main"]["game"]["player"]["x"] == 6
    assert state["main"]["spawner"] == {"wave": 3}
    assert (state["settings"], state["Player"]) == ({"SPEED": 2}, {"lives": 3})
    assert (state["log"], state["where"]) == ("<Logger>", ["./data", "<object object>"])


def test_reading_them_on_every_tick_leaves_the_run_as_it_was(game):
    """The app prints if its code is called, or if an object outlives its last name."""
    with tickreel.open(game[0].path, programs=[game[1]]) as replay:
        assert [state.get("score") for state in replay.states()] == [None, *[0] * 5, *[10] * 5]
        assert replay.state(11)["fall"] == {"depth": 8}


def test_the_state_command_prints_them_without_credentials(game):
    done = shell.run("state", game[0].path, "--program", game[1].main.path)
    assert json.loads(done.stdout)["score"] == 10
    for secret in (SHAPED, "swordfish", "plain words", str(game[1].main.path.parent)):
        assert secret not in done.stdout


def test_the_panel_marks_changes_and_claims_no_check(game):
    inspector = Inspector(*game)
    view = inspector.state(AskState(6, {}, "", None))
    score = next(row for row in view.rows if row.path == "score")
    assert (view.source, score.text, score.was) == ("variables", "10", "0")
    assert "no hash" in view.notice
    [found] = inspector.state(AskState(2, {}, "player.x", None)).rows
    assert (found.path, found.text) == ("main.game.player.x", "4")
    assert Inspector(game[0], None).state(AskState(0, {}, "", None)).source == "none"


def test_going_back_in_the_panel_starts_no_new_replay(game, monkeypatch):
    inspector = Inspector(*game)
    assert "raises ValueError" in inspector.state(AskState(11, {}, "", None)).notice
    monkeypatch.setattr("tickreel.backend.kept_variables.Playback", None)
    for tick in (10, 3):
        [found] = inspector.state(AskState(tick, {}, "main.turn", None)).rows
        assert (found.text, found.was) == (str(tick), str(tick - 1))


def test_a_watch_names_variables_as_the_app_does(game):
    assert curve(game, "score + main.game.player.x")[0] == {1: 2, 2: 4, 3: 6, 4: 8, 6: 18}
    assert curve(game, address=("settings", "SPEED"))[0] == {1: 2}
    assert curve(game, "main.turn")[1].gap is None
    assert "ZeroDivisionError" in curve(game, "1 / (10 - score)")[1].gap
    assert "'scor' is not defined" in curve(game, "scor")[1].problem


def test_a_watch_cannot_change_the_run(game):
    assert curve(game, "main.bag.append(2) or len(main.bag)")[0] == {1: 1}
    assert "no field 'trap'" in curve(game, "main.game.player.trap")[1].problem


def test_the_last_change_of_an_object_is_not_that_of_its_owner(game):
    def tick_of(*steps):
        return last_change(AskLastChange(encode(steps).hex(), 10), *game).tick

    assert (tick_of("score"), tick_of("main", "game", "player")) == (6, 4)


def test_the_console_has_the_variables_and_steps_a_copy(game):
    console = Console(*game)

    def run(source):
        return console.run(AskConsole(5, source)).text

    assert run("state.main.game.player.x") == "8"
    assert "no sim" in run("sim") and "no sim" in run("sim.score")
    assert run("step(); state.score") == "True\n10"


def test_the_locals_of_a_waiting_task_are_shown(tmp_path):
    source = """
        import asyncio, tickreel
        async def count():
            for number in range(9):
                await asyncio.sleep(0)
        async def main():
            task = asyncio.create_task(count())
            for _ in range(3):
                await asyncio.sleep(0)
                tickreel.tick()
        asyncio.run(main())
    """
    main = write(tmp_path / "tasks.py", source)
    with tickreel.open(record(main), programs=[main]) as replay:
        assert replay.state(3)["count"] == {"number": 2}


def test_the_main_module_is_found_under_another_name(tmp_path):
    """As Pygame Zero leaves it."""
    source = """
        import os
        __name__, __file__ = "pgzero.builtins", os.__file__
        class Ball:
            def __init__(self):
                self.x = 1
        ball = Ball()
    """
    main = write(tmp_path / "ball.py", source)
    assert tickreel.open(record(main), programs=[main]).state(1) == {"ball": {"x": 1}}


def test_sprites_groups_and_rects_read_as_in_the_game(tmp_path):
    source = """
        import pygame
        from pygame.locals import *
        class Ship(pygame.sprite.Sprite):
            def __init__(self, x):
                super().__init__(fleet)
                self.image, self.rect = pygame.Surface((4, 2)), Rect(x, 0, 4, 2)
        pygame.display.set_mode((20, 20))
        fleet = pygame.sprite.Group()
        Ship(3), Ship(9)
        pygame.display.flip()
    """
    main = write(tmp_path / "ships.py", source)
    reel = record(main, options=["--bot"])
    with described(main) as [program], ReelFile(reel) as file:
        state = tickreel.open(reel, programs=[program]).state(1)
        points, _ = curve((file, program), "len(fleet) * 100 + fleet[1].rect.centerx")
    assert list(state) == ["fleet"]
    assert state["fleet"][0] == {"image": "<Surface 4x2>", "rect": {"x": 3, "y": 0, "w": 4, "h": 2}}
    assert points == {1: 211}
