"""Runs a character's chart, but only on the ticks on which it could decide something new.

The states go by nothing but the context, events and windows. So after a tick that changed none of
those, the character has a routine: it keeps its stride, and only its operators' work is done.
"""

import math
from collections.abc import Mapping
from typing import Any

from tickreel.chart import Routers
from tickreel.chart.runner.skipping import skip_ticks, steady_seconds
from tickreel.drawing.chart_panel import Statechart
from tickreel.room.rules.characters.operators import CharacterOperators
from tickreel.room.state import RoomState
from tickreel.room.state.routines import Routine

_LONGEST_ROUTINE = 1_000  # ticks, over which rounding cannot move a window by half of one
_DEBUGGING = ("history", "trace")
_UNREAD_SLOTS = {"x": None, "y": None}  # by the states


class CharacterChart:
    """A character's host, whose snapshot is a row of the room's state."""

    def __init__(self, room: RoomState, name: str, routers: Routers) -> None:
        self._room = room
        self._name = name
        self._character = room.world.characters[name]
        self._routines = room.routines.by_character
        self._operators = CharacterOperators(room, name)
        self.host = self._operators.host(routers)
        self.host.start()
        self._store()

    def restore(self) -> None:
        self.host.restore(self._room.charts.rows[self._name])
        if not self._room.rules.stores_routines:
            self._routines.drop(self._name)

    def fit_to_edit(self) -> None:
        """A chart that has changed starts again."""
        row = self._room.charts.rows.get(self._name, {})
        if row.get("chart") != self.host.chart.fingerprint:
            self._routines.drop(self._name)
            self.host.stop()
            self.host.start()
            self._store()
        elif not self._character.debug:
            kept = {key: row[key] for key in row if key not in _DEBUGGING}
            self._room.charts.put(self._name, kept)

    def send(self, event: str, value: object) -> None:
        self._end_routine()
        self.host.send(event, value)
        self._store()

    def step(self, dt: float, clock: int, is_watched: bool) -> None:
        """`clock` is that of the routines before this tick."""
        routine = self._routines.rows.get(self._name)
        if (
            routine is not None
            and clock < routine["until"]
            and dt == routine["dt"]
            and not self._character.debug
            and (is_watched or not self._is_idle())
        ):
            self._follow(routine, clock + 1)
        elif is_watched or self.host.lifecycle != "suspended":
            self._decide(dt, clock + 1, is_watched)

    def panel(self) -> Statechart:
        """As if the chart had run on every tick."""
        routine = self._routines.rows.get(self._name)
        if routine is None:
            return self.host.panel()
        try:
            self._catch_up(routine, self._room.routines.clock, {})
            return self.host.panel()
        finally:
            self.host.restore(self._room.charts.rows[self._name])

    def _follow(self, routine: Routine, now: int) -> None:
        context = self._room.charts.rows[self._name]["frame"]["context"]
        slots = self._operators.carry_on(routine["stride"], context, routine["dt"])
        if not slots.items() <= context.items():
            self._routines.drop(self._name)
        elif self._room.rules.stores_routines:
            return
        else:
            self._routines.put(self._name, {**routine, "since": now})
        self._catch_up(routine, now, slots)
        self._store()

    def _decide(self, dt: float, now: int, is_watched: bool) -> None:
        """One that rests where nobody is gets suspended, and then costs nothing."""
        host, before = self.host, self._room.charts.rows[self._name]
        self._end_routine()
        if host.lifecycle == "suspended":
            host.resume()
        host.step(dt)
        if not is_watched and self._is_idle():
            host.suspend()
        after = self._store()
        if self._character.debug or host.lifecycle == "suspended" or not _is_same(before, after):
            return
        ticks = math.ceil(min(steady_seconds(host) / dt, _LONGEST_ROUTINE) - 0.5) - 1
        if ticks > 0:
            routine = Routine(stride=self._operators.stride, dt=dt, since=now, until=now + ticks)
            self._routines.put(self._name, routine)

    def _end_routine(self) -> None:
        if (routine := self._routines.rows.get(self._name)) is not None:
            self._routines.drop(self._name)
            self._catch_up(routine, self._room.routines.clock, {})

    def _catch_up(self, routine: Routine, now: int, slots: Mapping[str, object]) -> None:
        if ticks := now - routine["since"]:
            body = self._room.characters.rows[self._name]
            skip_ticks(self.host, ticks, routine["dt"], {**slots, "x": body["x"], "y": body["y"]})

    def _is_idle(self) -> bool:
        states, combat = self.host.states, self._character.combat
        if combat is not None and combat.respawn is None and states["movement"] == "down":
            return not self._room.characters.rows[self._name]["attackers"]
        return states["movement"] == "rest" and states.get("combat", "ready") == "ready"

    def _store(self) -> dict[str, Any]:
        row = self.host.snapshot()
        self._room.charts.put(self._name, row)
        return row


def _is_same(before: Mapping[str, Any], after: Mapping[str, Any]) -> bool:
    """Whether the states will read on the next tick what they read on the one between these."""
    if "inbox" in before and before["inbox"]["waiting"]:
        return False
    was, now = before["frame"]["context"], after["frame"]["context"]
    return bool(was | _UNREAD_SLOTS == now | _UNREAD_SLOTS)
