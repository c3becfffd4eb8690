"""Records the garden. The oracle exists only here, so no replay can ask it."""

from pathlib import Path
from typing import Any

from tickreel.live.run import Run
from tickreel.room import Room
from tickreel.room.bots import Bot, Play
from tickreel.room.samples.garden.operator import Garden
from tickreel.room.setup import RoomSetup, Story, record_room, set_up

WORLD = Path(__file__).with_name("world.json")
TICKS = 1350
_ANSWERS = {"ada": "Look behind the hedge", "ben": "The way back is where you came"}


def ask_oracle(request: dict[str, Any]) -> str:
    return _ANSWERS.get(request["wisher"]) or f"Ask again in {request['wish']} days"


def setup() -> RoomSetup:
    return set_up(WORLD, Garden, {"oracle": ask_oracle})


def record(path: Path, *, ticks: int | None = None, bots: int | None = None, seed: int = 0) -> None:
    record_room(path, setup(), ticks=ticks or TICKS, bots=bots or 0, seed=seed, story=STORY)


def _is_lit(view: dict[str, Any]) -> bool:
    return "lantern" in view["objects"]


def _ada(run: Run[Room], ada: Bot) -> Play:
    yield from ada.join()
    yield from ada.use("torch")
    yield from ada.act("equip", item="torch")
    yield from ada.use("keeper")
    yield from ada.wait(30)
    yield from ada.walk_to((13, 6))
    yield from ada.use("lantern")
    run.note("chat", "Three touches, says the keeper. That was one.", actor="ada")
    yield from ada.wait_until(_is_lit)
    yield from ada.wait(30)
    yield from ada.use("arch")
    yield from ada.use("well")
    yield from ada.wait(50)
    yield from ada.use("gate")
    run.note("chat", "Ben, can you stand on that plate?", actor="ada")
    yield from ada.wait(90)
    yield from ada.wait_until(lambda view: "gate" in view["objects"])
    yield from ada.use("moonflower")
    yield from ada.act("equip", item="moonflower")
    yield from ada.walk_to((16, 9))
    yield from ada.wait(60)
    yield from ada.act("return")
    yield from ada.use("keeper")
    yield from ada.use("chest")
    yield from ada.wait(20)
    yield from ada.act("deposit", chest="chest", item="moonflower")
    yield from ada.act("equip", item="torch")
    yield from ada.walk_to((12, 6))


def _ben(run: Run[Room], ben: Bot) -> Play:
    yield from ben.wait(25)
    yield from ben.join()
    yield from ben.use("arch")  # too early
    yield from ben.wait(15)
    yield from ben.use("lantern")
    yield from ben.wait_until(_is_lit)
    yield from ben.wait(45)
    yield from ben.use("arch")
    yield from ben.walk_to((6, 9))
    yield from ben.wait(20)
    yield from ben.leave()
    yield from ben.wait(170)
    yield from ben.join()
    run.note("chat", "Sorry, I lost the connection. On it.", actor="ben")
    yield from ben.walk_to((6, 11))
    yield from ben.wait(190)
    yield from ben.act("return")  # he has no moonflower
    yield from ben.use("well")
    yield from ben.wait(60)
    yield from ben.use("way-back")
    yield from ben.walk_to((21, 10))
    yield from ben.wait(150)
    yield from ben.use("chest")  # it is Ada's by now
    yield from ben.walk_to((14, 8))


def _kit(run: Run[Room], kit: Bot) -> Play:
    yield from kit.wait(60)
    yield from kit.join()
    yield from kit.walk_to((11, 8))
    yield from kit.wait(95)
    yield from kit.use("lantern")
    yield from kit.wait(40)
    yield from kit.use("store-door")
    yield from kit.use("chest")
    yield from kit.wait(30)
    yield from kit.act("withdraw", chest="chest", item="coin")
    yield from kit.act("equip", item="coin")
    run.note("chat", "I found a coin. I will mind the lantern.", actor="kit")
    yield from kit.walk_to((12, 3))
    yield from kit.wait(240)
    yield from kit.act("stow")
    yield from kit.walk_to((13, 11))
    yield from kit.wait(260)
    yield from kit.walk_to((12, 8))


STORY: Story = {"ada": _ada, "ben": _ben, "kit": _kit}
