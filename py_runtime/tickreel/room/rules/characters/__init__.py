"""All the characters of a room."""

from tickreel.chart import Packet, Routers
from tickreel.room.physics.footing import (
    LOST_BELOW,
    PERSON,
    alighted,
    may_rise_or_fall,
    motion_of,
    settled,
)
from tickreel.room.rules import vitals
from tickreel.room.rules.characters.charts import CharacterChart
from tickreel.room.rules.characters.operators import body_at_home
from tickreel.room.rules.characters.walking import facing
from tickreel.room.rules.movement import fits
from tickreel.room.rules.ragdolls import knock_down
from tickreel.room.rules.reach import REACH
from tickreel.room.rules.sight import sees
from tickreel.room.state import Declined, RoomState
from tickreel.room.world.layout import as_title
from tickreel.sim.tick import Tick

_CALM = ("rest", "patrol", "converse")


class Characters:
    """The charts of a room's characters, and what they do to the room."""

    def __init__(self, room: RoomState) -> None:
        self._room = room
        self._events: list[Packet] = []
        routers = Routers()
        routers["main"].subscribe(self._events.append)
        self.charts = {name: CharacterChart(room, name, routers) for name in room.world.characters}
        for name in self.charts:
            room.characters.put(name, alighted(room, name, body_at_home(room.world, name)))

    def restore(self) -> None:
        for chart in self.charts.values():
            chart.restore()

    def fit_to_edit(self) -> None:
        """A character keeps its wounds and its place."""
        room = self._room
        for name in sorted(room.characters.rows.keys() - self.charts.keys()):
            for table in (room.characters, room.charts, room.routines.by_character):
                table.drop(name)
        for name, chart in self.charts.items():
            fresh, body = body_at_home(room.world, name), room.characters.rows.get(name)
            if body is not None:
                fights = room.world.characters[name].combat is not None
                ride = room.bodies.rows.get(body.get("ride", ""))  # cargo may have taken it away
                belongs = body["place"] in (fresh["place"], ride and ride["place"])
                stays = belongs and fits(room, body)
                health = min(body["health"], fresh["health"]) if fights else fresh["health"]
                fresh = {**(body if stays else fresh), "health": health}
            room.characters.put(name, alighted(room, name, fresh))
            chart.fit_to_edit()

    def greet(self, traveler: str, name: str) -> None:
        """Raises Declined if the character will not talk."""
        room, chart = self._room, self.charts[name]
        body, pose = room.characters.rows[name], room.poses.rows[traveler]
        if not sees(room, body, pose, REACH):
            raise Declined("it is out of reach")
        if not room.world.lines_of(name):
            raise Declined("it has nothing to say")
        if chart.host.states["movement"] not in _CALM:
            raise Declined("it is in no state to talk")
        room.characters.put(name, {**body, "heading": facing(body, pose["x"], pose["y"])})
        chart.send("greeting", traveler)

    def release_ability(self, tick: Tick, traveler: str) -> None:
        room, ability = self._room, self._room.world.file.ability
        struck = [
            name
            for name, body in room.characters.in_order()
            if room.world.characters[name].combat is not None
            and body["health"]
            and self.charts[name].host.is_in("alive")
            and sees(room, room.poses.rows[traveler], body, ability.range)
        ]
        for name in struck:
            self.charts[name].send("hit", [traveler, ability.damage])
        names = " and ".join(map(room.world.name_of, struck)) or "nothing"
        vitals.tell(room, tick, "ability", traveler, f"hits {names} with {ability.name}")

    def settle(self, tick: Tick, seconds: float) -> None:
        """One that has fallen into a pit, or into water that it cannot swim, is at home again."""
        room = self._room
        for name, body in room.characters.in_order():
            if not may_rise_or_fall(room, body):
                continue
            now = settled(room, name, body, PERSON, seconds)
            is_lost = now.get("z", 0) < LOST_BELOW
            is_wet = motion_of(now) == "swim" and "ragdoll" not in now  # a ragdoll floats
            if (is_lost or is_wet) and self._bring_home(name):
                title = as_title(room.world.name_of(name))
                where = "the water" if is_wet else "a pit"
                tick.mark("fall", f"{title} falls into {where}", actor=name)
            elif not is_lost and now is not body:
                room.characters.put(name, now)

    def _bring_home(self, name: str) -> bool:
        """It does not if its home is on a platform that is away."""
        room = self._room
        home = alighted(room, name, body_at_home(room.world, name))
        if motion_of(home) in ("jump", "swim"):
            return False
        room.characters.put(name, {**home, "health": room.characters.rows[name]["health"]})
        return True

    def step(self, tick: Tick) -> None:
        if not self.charts or not tick.dt:
            return
        room, dt = self._room, tick.dt
        clock, bodies = room.routines.clock, room.characters.rows
        watched = {pose["place"] for pose in room.poses.rows.values()}
        for name, chart in self.charts.items():
            chart.step(dt, clock, bodies[name]["place"] in watched)
            while self._events:
                self._apply_event(tick, name, self._events.pop(0))
        room.routines.count_tick()

    def _apply_event(self, tick: Tick, name: str, deed: Packet) -> None:
        room, character = self._room, self._room.world.characters[name]
        title = as_title(room.world.name_of(name))
        if deed.event == "respawn":
            tick.mark("respawn", f"{title} stands again", actor=name)
        elif deed.event == "defeat":
            tick.mark("defeat", f"{title} is defeated", actor=name)
            for traveler in deed.value:
                vitals.award(room, tick, traveler, character.keepsake)
        elif deed.value is None or character.combat is None:
            tick.mark("attack", f"{title} misses", actor=name)
        else:
            victim = room.travelers.rows[deed.value]["name"]
            tick.mark("attack", f"{title} strikes {victim}", actor=name)
            vitals.wound(room, tick, deed.value, character.combat.damage)
            if room.has_fallen(deed.value):
                knock_down(room, deed.value, room.characters.rows[name])
