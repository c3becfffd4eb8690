"""How the town is drawn. Its colours are see-through, so they suit a light and a dark page."""

from itertools import cycle
from typing import Any

from tickreel.drawing.scene import Scene
from tickreel.panels import Chart, Graph, List, Table
from tickreel.samples.courier.rider import Rider
from tickreel.samples.courier.town import ADDRESSES, BRIDGE, DEPOT, DEPOT_GATE, SHELF_SLOTS, TOWN

WOOD, PARCEL, BARRIER = "#b08a5a80", "#c98f45", "#e0443e"
GROUND = {"#": "#8790a34d", ",": "#4fae6b45", "~": "#3d94e066", "=": WOOD, "x": WOOD}
RIDER_COLORS = ("#3f7fe8", "#e2703a", "#a45fd8", "#149e8c", "#d6508f", "#8a9420")
DOING_COLORS = {
    "waiting": "#8790a3",
    "loading": "#c98f45",
    "asking": "#a45fd8",
    "delivering": "#3f7fe8",
    "handing over": "#2fa35c",
    "returning": "#5fb0c4",
}
ROUND = (
    ("waiting", "loading"),
    ("loading", "asking"),
    ("asking", "delivering"),
    ("delivering", "handing over"),
    ("handing over", "returning"),
    ("returning", "waiting"),
)


def draw(
    scene: Scene, couriers: dict[str, Rider], shelf: list[dict[str, Any]], bridge_open: bool
) -> None:
    scene.group("backdrop", 1, _backdrops)
    scene.group("barriers", bridge_open, lambda scene: _barriers(scene, bridge_open))
    for slot, parcel in enumerate(shelf[:SHELF_SLOTS], start=1):
        name = f"Parcel {parcel['number']}"
        scene.thing(name, slot, 1, name=name, place="depot", color=PARCEL, size=0.5)
    bridge_color = DOING_COLORS["waiting"] if bridge_open else BARRIER
    scene.span("Bridge", "open" if bridge_open else "closed", color=bridge_color)

    for (key, rider), color in zip(couriers.items(), cycle(RIDER_COLORS)):
        x, y, place = rider.x, rider.y, rider.place
        scene.actor(key, x, y, name=rider.name, place=place, color=color, facing=rider.facing)
        scene.span("Doing", rider.doing, actor=key, color=DOING_COLORS[rider.doing])
        if rider.parcel is not None:
            name = f"Parcel {rider.parcel['number']}"
            scene.thing(name, x + 0.35, y + 0.35, name=name, place=place, color=PARCEL, size=0.4)


def panels(rider: Rider) -> list[object]:
    cargo = "nothing" if rider.parcel is None else f"a parcel for the {rider.parcel['to']}"
    return [
        Table("Today", {"Carries": cargo, "Delivered": len(rider.trips), "Earned": rider.earned}),
        Graph("Round", ROUND, active=[rider.doing]),
        Chart("Ticks a delivery", {"ticks": rider.trips}, x=range(1, len(rider.trips) + 1)),
        List("Next cells", rider.path[:4]),
    ]


def _backdrops(scene: Scene) -> None:
    scene.place("town", name="Town")
    scene.tiles(TOWN, GROUND)
    for name, (x, y) in {**ADDRESSES, "Depot": DEPOT_GATE}.items():
        scene.rect(x - 0.3, y - 0.3, 0.6, 0.6, color="#c98f4580", radius=0.15)
        is_on_avenue = TOWN[y][x - 1] != "."
        label_x, label_y = (x - 1.5, y) if is_on_avenue else (x, y - 1)
        scene.text(name, label_x, label_y)
    scene.place("depot", name="Depot")
    scene.tiles(DEPOT, {"#": GROUND["#"], ",": WOOD})


def _barriers(scene: Scene, bridge_open: bool) -> None:
    if bridge_open:
        return
    scene.place("town", name="Town")
    (west, y), _, (east, _) = BRIDGE
    for x in (west - 0.4, east + 0.4):
        scene.wall(x, y - 0.45, x, y + 0.45, color=BARRIER, thickness=0.22)
