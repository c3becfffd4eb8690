"""Works out each tick's changes for a reel with full detail."""

from typing import Any

from tickreel.errors import TickreelError
from tickreel.reel.records import StoredChange
from tickreel.reel.states import store_changes
from tickreel.sim.changes import changes_between
from tickreel.sim.engine import Engine
from tickreel.sim.values import decode
from tickreel.sim.values.removed import REMOVED


class ChangeLog:
    """The changes of each tick, for a reel with full detail."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._state = REMOVED if engine.has_changes else self._present_state()

    def last_tick(self) -> list[StoredChange] | None:
        """None if the state is past the limits of a reel."""
        if self._engine.has_changes:
            return store_changes(self._engine.last_changes)
        before, self._state = self._state, self._present_state()
        if self._state is REMOVED:
            return None
        return store_changes(changes_between(before, self._state))

    def _present_state(self) -> Any:
        state = self._engine.state()
        try:
            return decode(state)
        except TickreelError:
            return REMOVED
