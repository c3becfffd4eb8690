import json

import pytest
from running import ROOT, filmed, output_of

import tickreel


@pytest.fixture
def rules(example):
    return example("pygame_game", "orchard")


def test_keys_move_the_basket_and_replay_shows_what_the_screen_did(tmp_path, rules):
    on_screen = json.loads(output_of(tmp_path, ROOT / "tests/examples/keyboard_player.py"))
    reel = tmp_path / "orchard.reel"
    report = tickreel.verify(reel, programs=[rules.Orchard])
    assert (report.verdict, report.ticks, report.inputs) == ("verified", 60, 4)

    with tickreel.open(reel, programs=[rules.Orchard]) as replay:
        basket = [state["basket"] for state in replay.states()]
    assert basket[0] == basket[5] < basket[15] == basket[20] > basket[40] == basket[60]
    assert on_screen == pytest.approx([x * 40 for x in basket[1:]], abs=2)

    [chunk] = filmed(reel, rules.Orchard)
    assert chunk.path("basket")[-1] == (40, basket[40])


@pytest.mark.parametrize(("offset", "caught"), [(1, 1), (2, 0)])
def test_an_apple_is_caught_only_over_the_basket(rules, offset, caught):
    with tickreel.Run(rules.Orchard) as run:
        run.sim.apples = {0: (run.sim.basket + offset, rules.BASKET_Y - 0.1)}
        run.step(dt=0.1)
    assert (run.sim.caught, 0 in run.sim.apples) == (caught, False)


@pytest.mark.filterwarnings("error::tickreel.RestoreWarning")
def test_the_game_restores_with_a_key_held(tmp_path, rules):
    with tickreel.record(rules.Orchard, tmp_path / "a.reel", checkpoint_every=10) as run:
        run.step([("left", True)])
        for _ in range(14):
            run.step()
    with tickreel.open(tmp_path / "a.reel", programs=[rules.Orchard]) as replay:
        assert replay.state(14)["basket"] == pytest.approx(8 - 14 / 3)
