"""A room that a release stored opens whole."""

import shutil
from pathlib import Path

import tickreel

FROZEN = Path(__file__).parents[2] / "frozen" / "format1"


def test_the_frozen_database_has_its_traveler_its_counter_and_its_takes(start, folder):
    (folder / "room").mkdir()
    shutil.copy(FROZEN / "room.sqlite", folder / "room")
    host = start(world=[FROZEN / "world.json"])
    ada = host.join("Somebody else", token=(FROZEN / "room-token.txt").read_text().strip())
    assert host.room()["players"] == ["Ada"]
    assert [item["name"] for item in ada.hear("hud")["satchel"]] == ["gem"]
    *sealed, killed = host.room()["takes"]
    assert tickreel.verify(host.download(sealed[0]["id"])).verdict == "verified"
    assert host.recover(killed["id"])["verdict"] == "incomplete"
    take = host.record()
    ada.touch("town.lamp-2")
    host.finish(take)
    with tickreel.open(host.download(take)) as reel:
        assert reel.state(reel.last_tick)["behaviors"]["town.lamp-2"]["state"]["count"] == 3
