"""Draws a room, through the same Scene as any other program."""

from functools import partial
from typing import Any

from tickreel.behavior.binding import is_parked
from tickreel.room import art
from tickreel.room.state import Pose, RoomState
from tickreel.room.view import appearance_of
from tickreel.room.world.format import Area, Plate, Portal
from tickreel.room.world.layout import as_title
from tickreel.sim.scene import Scene

_GROUP_SIZE = 32
_GLOW_SIZE = 3.5
_STEPS_A_TILE = 2.5
_HAND = {"left": -0.34, "right": 0.34, "up": 0.34, "down": -0.34}


class Picture:
    """Objects are drawn in groups, each again only when one of its members has changed."""

    def __init__(self, room: RoomState) -> None:
        self._room = room
        world = room.world
        names = sorted(world.objects, key=lambda name: (world.objects[name].at[1], name))
        self._groups = [names[at : at + _GROUP_SIZE] for at in range(0, len(names), _GROUP_SIZE)]
        self._versions = [object()] * len(self._groups)
        self._groups_showing = {name: [at // _GROUP_SIZE] for at, name in enumerate(names)}
        for at, name in enumerate(names):
            if isinstance(portal := world.objects[name], Portal):
                for cause in (*portal.requires.active, *portal.requires.occupied):
                    self._groups_showing[cause].append(at // _GROUP_SIZE)

    def note_changes(self) -> None:
        for _, name in self._room.store.changes:
            for group in self._groups_showing.get(name, ()):
                self._versions[group] = object()

    def draw(self, scene: Scene) -> None:
        scene.group("ground", self._room.world.revision, self._draw_ground)
        for number, names in enumerate(self._groups):
            scene.group(number, self._versions[number], partial(self._draw_objects, names))
        for traveler, pose in self._room.poses.in_order():
            version = pose, self._room.travelers.rows[traveler]  # rows are never changed in place
            scene.group(
                ("traveler", traveler), version, partial(self._draw_traveler, traveler, pose)
            )

    def _enter(self, scene: Scene, place: str) -> None:
        world = self._room.world
        rows = world.places[place].tiles
        bounds = (-0.5, -0.5, max(map(len, rows)) - 0.5, len(rows) - 0.5)
        scene.place(
            place, name=as_title(world.place_name(place)), bounds=bounds, background=art.BACKGROUND
        )

    def _draw_ground(self, scene: Scene) -> None:
        world = self._room.world
        for place in dict.fromkeys([world.entry, *world.places]):
            self._enter(scene, place)
            art.paint_ground(scene, world.places[place].tiles)

    def _draw_objects(self, names: list[str], scene: Scene) -> None:
        for name in names:
            shown = appearance_of(self._room, name)
            if not shown.get("taken"):
                self._draw_object(scene, name, shown)
            self._draw_span(scene, name, shown)

    def _draw_object(self, scene: Scene, name: str, shown: dict[str, Any]) -> None:
        world = self._room.world
        each, place, is_open = world.objects[name], world.place_of(name), "open" in shown
        x, y = each.at
        if isinstance(each, Area):
            self._enter(scene, place)
            color = art.FINISHES[each.finishes.active] + ("48" if is_open else "1c")
            scene.rect(x - 0.5, y - 0.5, *each.size, color=color, radius=0.2)
            return
        is_lit = "active" in shown or (is_open and isinstance(each, Plate | Portal))
        finish = each.finishes.active if is_lit else each.finishes.inactive
        if is_lit:
            self._enter(scene, place)
            size = _GLOW_SIZE if "active" in shown else _GLOW_SIZE / 1.5
            scene.image(art.glow_sprite(finish), x - size / 2, y - size / 2, size, size)
        scene.thing(
            name,
            x,
            y,
            name=as_title(world.name_of(name)),
            place=place,
            sprite=art.object_sprite(world.look_of(name), is_open=is_open, finish=finish),
            size=1,
            label=shown.get("label"),
        )

    def _draw_span(self, scene: Scene, name: str, shown: dict[str, Any]) -> None:
        world, binding = self._room.world, self._room.ledger.bindings.rows.get(name)
        if binding is not None and is_parked(binding):
            scene.span("Finish", "parked", actor=name, color="#d64545")
        elif binding is not None and shown.get("active"):
            color = art.FINISHES[world.objects[name].finishes.active]
            scene.span("Finish", "active", actor=name, color=color)

    def _draw_traveler(self, name: str, pose: Pose, scene: Scene) -> None:
        world, traveler = self._room.world, self._room.travelers.rows[name]
        place, x, y = pose["place"], pose["x"], pose["y"]
        across, down = pose["heading"]
        if abs(across) >= abs(down):
            direction, travelled = "right" if across > 0 else "left", x
        else:
            direction, travelled = "down" if down > 0 else "up", y
        step = 1 + int(travelled * _STEPS_A_TILE) % 2 if pose["walking"] else 0
        scene.actor(
            name,
            x,
            y,
            name=traveler["name"],
            place=place,
            sprite=art.traveler_sprite(traveler["number"], direction, step),
            color=art.traveler_color(traveler["number"]),
            size=1,
        )
        scene.span("Place", as_title(world.place_name(place)), actor=name)
        if (item := traveler["equipped"]) is not None:
            sprite = art.object_sprite(world.look_of(item), finish="amber")
            hand = x + _HAND[direction], y + 0.05
            scene.thing(
                item,
                *hand,
                name=as_title(world.name_of(item)),
                place=place,
                sprite=sprite,
                size=0.7,
            )
