"""Records the passage: Ada and Ben ride a stone to the far isle and back, and Kit watches."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tickreel.live.run import Run
from tickreel.room import Room
from tickreel.room.bots import Bot, Play
from tickreel.room.setup import RoomSetup, Story, record_room, set_up

WORLD = Path(__file__).with_name("world.json")
TICKS = 840
_STONE = "crystal:middle"


def setup() -> RoomSetup:
    return set_up(WORLD, Room)


def record(path: Path, *, ticks: int | None = None, bots: int | None = None, seed: int = 0) -> None:
    record_room(path, setup(), ticks=ticks or TICKS, bots=bots or 0, seed=seed, story=STORY)


def _is_ben_aboard(view: dict[str, Any]) -> bool:
    seen = view["travelers"].get("ben", {})
    return bool(seen.get("riding") == _STONE and seen["motion"] != "walk")


def _stands(body: str, axis: str, at: float) -> Callable[[dict[str, Any]], bool]:
    return lambda view: bool(view["bodies"].get(body, {}).get(axis) == at)


def _ada(run: Run[Room], ada: Bot) -> Play:
    yield from ada.join()
    yield from ada.use("crystal")
    yield from ada.wait(25)
    yield from ada.walk_to((10, 4))
    yield from ada.wait_until(_is_ben_aboard)
    run.note("chat", "Both aboard? Hold on.", actor="ada")
    yield from ada.wait(40)
    yield from ada.act("interact", target="arch")
    yield from ada.wait(30)
    yield from ada.walk_to((9, 3))
    yield from ada.wait_until(lambda view: "gate" in view["objects"])
    yield from ada.use("pearl")
    yield from ada.act("equip", item="pearl")
    yield from ada.act("jump")
    yield from ada.wait(25)
    yield from ada.walk_to((4, 3))
    yield from ada.wait_until(_is_ben_aboard)
    yield from ada.wait(40)
    yield from ada.act("interact", target="far-arch")
    yield from ada.wait(40)
    yield from ada.walk_to((5, 6))


def _ben(run: Run[Room], ben: Bot) -> Play:
    yield from ben.wait(15)
    yield from ben.join()
    yield from ben.walk_to((5, 6))
    yield from ben.wait_until(lambda view: _STONE in view["bodies"])
    yield from ben.wait(60)
    yield from ben.walk_to((9, 5))
    yield from ben.wait_until(lambda view: view["place"] == "isle")
    yield from ben.wait(40)
    yield from ben.walk_to((8, 3))
    yield from ben.head(0, 1, 32)
    yield from ben.wait(30)
    yield from ben.walk_to((5, 4))
    yield from ben.act("sit")
    yield from ben.wait_until(lambda view: view["place"] == "shore")
    run.note("chat", "I shall swim the rest.", actor="ben")
    yield from ben.wait(40)
    yield from ben.head(-1, 0.4, 62)


def _kit(run: Run[Room], kit: Bot) -> Play:
    yield from kit.wait(30)
    yield from kit.join()
    yield from kit.walk_to((6, 8))
    yield from kit.act("sit")
    yield from kit.wait_until(lambda view: "ada" not in view["travelers"])
    run.note("chat", "They have taken the stone with them!", actor="kit")
    yield from kit.wait_until(_stands("ferry", "x", 7.5))
    yield from kit.walk_to((7, 8))
    yield from kit.wait(80)
    yield from kit.act("interact", target="ferryman")
    yield from kit.wait_until(_stands("ferry", "x", 12.5))
    yield from kit.walk_to((16, 2))
    yield from kit.wait_until(_stands("lift", "z", 1.5))
    yield from kit.wait_until(_stands("lift", "z", 0))
    yield from kit.walk_to((17, 2))
    yield from kit.wait_until(_stands("lift", "z", 1.5))
    yield from kit.use("torch")
    yield from kit.act("equip", item="torch")
    yield from kit.act("sit")


STORY: Story = {"ada": _ada, "ben": _ben, "kit": _kit}
