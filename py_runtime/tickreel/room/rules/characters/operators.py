"""A character in the room: what its chart senses, and the operators that act for it."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any, cast

from tickreel.chart import ActorBinding, Adapter, Host, Operator, Projection, Routers, Work
from tickreel.room.rules.characters.states import chart_of
from tickreel.room.rules.characters.walking import facing, is_at, walk_toward
from tickreel.room.rules.movement import LONGEST_TICK, cell_of
from tickreel.room.rules.ragdolls import knock_down
from tickreel.room.rules.reach import REACH
from tickreel.room.rules.sight import distance, sees
from tickreel.room.state import CharacterState, RoomState
from tickreel.room.state.routines import Stride
from tickreel.room.world.format import Cell
from tickreel.room.world.layout import World

_HISTORY, _TRACE = 30, 240
_CLOSE_ENOUGH = 1.1  # it stops here, and strikes whoever is still within REACH


def body_at_home(world: World, name: str) -> CharacterState:
    character = world.characters[name]
    x, y = character.at
    return CharacterState(
        place=world.place_of(name),
        x=float(x),
        y=float(y),
        heading=[0.0, 1.0],
        walking=False,
        route=[],
        goal=None,
        stuck=0.0,
        health=1 if character.combat is None else character.combat.health,
        attackers=[],
    )


class CharacterOperators:
    """One character's operators. They change only its row, and reach travelers by the outbox."""

    def __init__(self, room: RoomState, name: str) -> None:
        self._room = room
        self._name = name
        self._character = room.world.characters[name]
        self._home = room.world.place_of(name)
        self.stride = Stride(toward=None, pace=0)  # that of the chart's last tick

    def host(self, routers: Routers) -> Host:
        character = self._character
        pause = character.pause if character.patrol else None
        chart, bindings = chart_of(pause, bool(character.lines), character.combat)
        operators = [
            Operator("legs", self._walk, sections=["stride"], writes=["arrived", "waypoint"])
        ]
        adapters = (
            [Adapter("greeting", attrgetter("value"), "greetings")] if character.lines else []
        )
        senses = ["x", "y"]
        if character.combat is not None:
            deeds = ["blow", "defeat", "respawn"]
            operators.append(
                Operator("fight", self._fight, sections=["wound", "deed"], emits=deeds)
            )
            adapters.append(Adapter("hit", attrgetter("value"), "hits"))
            senses += ["health", "foe", "in_reach"]
        history, trace = (_HISTORY, _TRACE) if character.debug else (0, 0)
        return Host(
            chart,
            id=self._name,
            bindings=bindings,
            adapters=adapters,
            operators=operators,
            actor=ActorBinding(self._sense, senses),
            restore=self.put_back,
            routers=routers,
            history=history,
            trace=trace,
        )

    def put_back(self, projection: Projection) -> None:
        context, body = projection.context, self._body
        health = context.get("health", body["health"])
        self._update_body(
            {**body, "x": context["x"], "y": context["y"], "route": [], "health": health}
        )

    def carry_on(self, stride: Stride, context: Mapping[str, Any], dt: float) -> dict[str, object]:
        """A tick without wounds or deeds. It gives the slots that the states read."""
        slots = self._take_stride(stride, context, dt)
        if self._character.combat is not None:
            slots |= self._sense_fight(context)
        return slots

    @property
    def _body(self) -> CharacterState:
        return self._room.characters.rows[self._name]

    def _update_body(self, body: CharacterState) -> None:
        if body != self._body:
            self._room.characters.put(self._name, body)

    def _walk(self, work: Work) -> None:
        self.stride = cast(Stride, work.section("stride"))
        for slot, value in self._take_stride(self.stride, work.context, work.dt).items():
            work.write(slot, value)

    def _take_stride(
        self, stride: Stride, context: Mapping[str, Any], dt: float
    ) -> dict[str, object]:
        """Gives the slots that it changes. A rider stands still, and does all else as usual."""
        room, character, toward = self._room, self._character, stride["toward"]
        body = room.characters.rows[self._name]
        if toward is None and not body["walking"] and not body["stuck"]:
            return {"arrived": False}
        body = body.copy()
        body["walking"] = False
        if body["stuck"]:
            body["stuck"] = max(0.0, round(body["stuck"] - dt, 6))
        goal = None
        if toward == "foe":
            goal = self._approach(body, context["foe"])
        elif toward is not None:
            route = character.patrol if toward == "waypoint" else [character.at]
            goal = route[context["waypoint"] % len(route)]
        has_arrived = False
        is_carried = "ride" in body and room.bodies.is_under_way(body["ride"])
        if toward != "foe" and self._is_abroad(body):
            has_arrived = goal is not None
        elif goal is not None and stride["pace"] and not is_carried:
            walk_toward(room, body, goal, character.speed * stride["pace"] * min(dt, LONGEST_TICK))
            has_arrived = toward != "foe" and (bool(body["stuck"]) or is_at(body, goal))
        self._update_body(body)
        if has_arrived and toward == "waypoint":
            return {"arrived": True, "waypoint": (context["waypoint"] + 1) % len(character.patrol)}
        return {"arrived": has_arrived}

    def _is_abroad(self, body: CharacterState) -> bool:
        """Cargo can take it to a place where it has no home and no patrol."""
        return body["place"] != self._home

    def _approach(self, body: CharacterState, foe: str | None) -> Cell | None:
        """Where to walk, or None after turning to a foe who is close enough."""
        pose = self._room.poses.rows.get(foe or "")
        if pose is None or pose["place"] != body["place"]:
            return None
        if not sees(self._room, body, pose, _CLOSE_ENOUGH):
            return cell_of(pose)
        body["heading"] = facing(body, pose["x"], pose["y"])
        return None

    def _fight(self, work: Work) -> None:
        if work.sequence("wound") is None and work.sequence("deed") is None:
            return
        body, deed, foe = self._body.copy(), work.section("deed")["kind"], work.context["foe"]
        victor = None
        for traveler, damage in work.section("wound")["hits"]:
            if 0 < body["health"] <= damage:
                victor = traveler
            body["health"] = max(0, body["health"] - damage)
            body["attackers"] = sorted({*body["attackers"], traveler})
        if deed == "strike" and body["health"]:
            work.emit("blow", foe if self._reaches(foe) else None, to=self._name)
        elif deed == "fall":
            work.emit("defeat", body["attackers"], to=self._name)
            body["attackers"] = []
        elif deed == "revive":
            body = body_at_home(self._room.world, self._name)
            work.emit("respawn", to=self._name)
        self._update_body(body)
        if victor is not None:
            knock_down(self._room, self._name, self._room.poses.rows.get(victor))

    def _sense(self, context: Mapping[str, Any]) -> dict[str, object]:
        body = self._body
        sensed: dict[str, object] = {"x": body["x"], "y": body["y"]}
        if self._character.combat is not None:
            sensed |= self._sense_fight(context)
        return sensed

    def _sense_fight(self, context: Mapping[str, Any]) -> dict[str, object]:
        body = self._body
        foe = self._choose_foe(body, context["foe"]) if body["health"] else None
        in_reach = foe is not None and self._reaches(foe)
        return {"health": body["health"], "foe": foe, "in_reach": in_reach}

    def _choose_foe(self, body: CharacterState, last: str | None) -> str | None:
        """It keeps to its foe, also out of sight. Otherwise it takes the nearest."""
        room, combat, poses = self._room, self._character.combat, self._room.poses.rows
        assert combat is not None
        is_adrift = "ride" in body or self._is_abroad(body)
        home = (body["x"], body["y"]) if is_adrift else self._character.at
        if last in poses and self._may_chase(body, last, home, combat.leash):
            return last
        x, y, sight, attackers = body["x"], body["y"], combat.sight, body["attackers"]
        far = sight + 1
        noticed = []
        for traveler, pose in poses.items():
            is_near = -far < pose["x"] - x < far and -far < pose["y"] - y < far  # a quick look
            is_noticed = traveler in attackers or (
                is_near and sight and sees(room, body, pose, sight)
            )
            if is_noticed and self._may_chase(body, traveler, home, combat.leash):
                noticed.append((distance(body, pose["x"], pose["y"]), traveler))
        return min(noticed)[1] if noticed else None

    def _may_chase(
        self, body: CharacterState, traveler: str, home: tuple[float, float], leash: float
    ) -> bool:
        pose = self._room.poses.rows[traveler]
        is_within = pose["place"] == body["place"] and distance(pose, *home) <= leash
        return is_within and not self._room.has_fallen(traveler)

    def _reaches(self, traveler: str | None) -> bool:
        room = self._room
        if traveler is None or traveler not in room.poses.rows or room.has_fallen(traveler):
            return False
        return sees(room, self._body, room.poses.rows[traveler], REACH)
