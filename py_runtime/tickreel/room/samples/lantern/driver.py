"""Records the lantern court. The catalog exists only here, so no replay can ask it."""

from pathlib import Path
from typing import Any

from tickreel.live.run import Run
from tickreel.room import Room
from tickreel.room.bots import Bot, Play
from tickreel.room.setup import RoomSetup, Story, record_room, set_up

WORLD = Path(__file__).with_name("world.json")
TICKS = 660
_SKY = [
    ("The Heron", 7, "It stands on one leg above the pond, and sets before dawn."),
    ("The Ladle", 5, "It tips in autumn, which is said to bring the rain."),
    ("The Two Lamps", 2, "Travelers who see both at once will meet again."),
]


def look_up(request: dict[str, int]) -> dict[str, Any]:
    name, stars, story = _SKY[request["number"] % len(_SKY)]
    return {"name": name, "stars": stars, "story": story}


def setup() -> RoomSetup:
    return set_up(WORLD, Room, {"catalog": look_up})


def record(path: Path, *, ticks: int | None = None, bots: int | None = None, seed: int = 0) -> None:
    record_room(path, setup(), ticks=ticks or TICKS, bots=bots or 0, seed=seed, story=STORY)


def _ada(run: Run[Room], ada: Bot) -> Play:
    yield from ada.join()
    yield from ada.use("sign")
    yield from ada.use("door")  # too early
    run.note("chat", "It is locked. Try the lantern!", actor="ada")
    yield from ada.wait(20)
    yield from ada.walk_to((11, 7))
    yield from ada.use("lantern")
    yield from ada.wait_until(lambda view: "lantern" in view["objects"])
    yield from ada.wait(25)
    yield from ada.use("door")
    yield from ada.use("telescope")
    yield from ada.wait(70)
    run.note("chat", "Come and look, it is the Heron.", actor="ada")
    yield from ada.use("atlas")
    yield from ada.act("equip", item="atlas")


def _ben(run: Run[Room], ben: Bot) -> Play:
    yield from ben.wait(25)
    yield from ben.join()
    yield from ben.use("crystal")
    yield from ben.wait(30)
    yield from ben.walk_to((8, 7))
    yield from ben.use("lantern")
    yield from ben.wait(110)
    run.note("chat", "That makes two. One more.", actor="ben")
    yield from ben.use("lantern")
    yield from ben.wait(190)
    yield from ben.use("telescope")
    yield from ben.walk_to((19, 3))


STORY: Story = {"ada": _ada, "ben": _ben}
