"""The events that come at set times under a bot, whose time is not the machine's."""

from typing import Any, NamedTuple

from tickreel.outside.surroundings import Surroundings

_MOST_AT_ONCE = 1000


class _Entry(NamedTuple):
    """An event that is due at a time, in microseconds. With 0 `loops` it repeats for ever."""

    due: int
    event: Any
    every: int
    loops: int


class Schedule:
    """Timers and the ends of sounds. `real_types` come from SDL too, and those do not count."""

    def __init__(self, app: Surroundings) -> None:
        self.real_types: set[int] = set()
        self._app = app
        self._entries: dict[object, _Entry] = {}

    def set(self, key: object, event: Any, seconds: float, loops: int = 1) -> None:
        every = round(seconds * 1e6)
        self._entries[key] = _Entry(self._app.waited + every, event, every, loops)

    def cancel(self, key: object) -> None:
        self._entries.pop(key, None)

    def take_due(self) -> list[Any]:
        events: list[Any] = []
        while self._entries and len(events) < _MOST_AT_ONCE:
            key, entry = min(self._entries.items(), key=lambda pair: pair[1].due)
            if entry.due > self._app.waited:
                break
            events.append(entry.event)
            if entry.loops == 1:
                del self._entries[key]
            else:
                loops = max(entry.loops - 1, 0)
                self._entries[key] = entry._replace(due=entry.due + entry.every, loops=loops)
        return events


def schedule_of(app: Surroundings) -> Schedule:
    schedule: Schedule = app.kept[Schedule]
    return schedule
