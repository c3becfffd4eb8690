"""Draws the bodies."""

from functools import partial

from tickreel.room import art
from tickreel.room.state import RoomState
from tickreel.room.world.format import NO_LOOK
from tickreel.room.world.layout import as_title
from tickreel.sim.scene import Scene


def draw_bodies(room: RoomState, scene: Scene) -> None:
    for id in sorted(room.fleet.rows, key=lambda id: (room.fleet.is_crate(id), id)):
        scene.group(("body", id), room.fleet.rows[id], partial(_draw_body, room, id))


def _draw_body(room: RoomState, id: str, scene: Scene) -> None:
    row, plan = room.fleet.rows[id], room.fleet.plans[id]
    spec, aspect = plan.spec, room.world.aspect_of(row["place"])
    if spec.art is not None:
        sprite = spec.art.sprite(room.world.file.images)
    elif plan.look == NO_LOOK:
        return
    else:
        sprite = art.object_sprite(plan.look, finish=spec.finishes.inactive)
    scene.thing(
        id,
        row["x"],
        row["y"] * aspect,
        name=as_title(plan.name),
        place=row["place"],
        sprite=sprite,
        size=(spec.size[0], spec.size[1] * aspect),
        height=row.get("z", 0),
    )
