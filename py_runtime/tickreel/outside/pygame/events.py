"""A game's event queue. It is kept here, so that what the game posts never has to be recorded.

Each pump moves what has come from outside into it. What a person did becomes the tick's inputs,
and the rest, such as timers and the window's news, one reading that also keeps the order.
"""

import contextlib
from collections import deque
from typing import Any

import pygame

from tickreel.outside.pygame import display, event_records
from tickreel.outside.pygame.bot import Bot
from tickreel.outside.pygame.devices import Devices, devices_of
from tickreel.outside.pygame.event_records import INPUT_TYPES, Record
from tickreel.outside.pygame.patches import REAL, replaces
from tickreel.outside.pygame.schedule import Schedule
from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import Surroundings

_LONGEST_QUEUE = 65_535  # as in SDL
# A game that draws nothing while it waits for a key would otherwise have a tick of any length.
_MOST_PUMPS_IN_A_TICK = 1000
_FROM_A_THREAD = (
    "Another thread has posted an event with objects in it. Those are not recorded, so the reel "
    "may not verify."
)


class EventQueue:
    """The events that wait for the game, and the event of each timer by its type."""

    def __init__(self, app: Surroundings) -> None:
        self.waiting: deque[Any] = deque(maxlen=_LONGEST_QUEUE)
        self.timers: dict[int, Any] = {}
        # In replay, those that were posted where the recording could not see it.
        self.unclaimed: deque[Any] = deque(maxlen=1000)
        self._app = app
        self._bot = Bot(app) if app.mode == "bot" else None
        self._others: list[Any] = [0]
        self._pumps = self._frames = self._pumps_in_all = 0

    def pump(self, asks_system: bool = True, wait: int | None = None) -> None:
        """`wait` is the most milliseconds to wait for an event, or 0 for no limit."""
        app = self._app
        self._end_long_tick()
        arrived = self._arrivals(asks_system, wait)
        inputs, others, originals = self._records(arrived)
        # The number tells two equal batches apart, since a state is stored only when it changes.
        batch = [1 - self._others[0], *others] if others else self._others
        batch = app.readings.state("events", lambda: batch, [0])
        others, self._others = ([] if batch is self._others else batch[1:]), batch
        records = list(app.readings.inputs("event", lambda: inputs))
        for position, record in others:
            records.insert(position, record)
        if asks_system:
            devices_of(app).just = {}
            display.follow_sizes(app)
        for record in records:
            self._deliver(record, originals)
            if (text := event_records.text_implied_by(record)) is not None:
                self._deliver(text, originals)
        self._pumps_in_all += 1

    def take(self, types: list[int]) -> list[Any]:
        """Type by type, as pygame does."""
        taken = [
            each for kind in dict.fromkeys(types) for each in self.waiting if each.type == kind
        ]
        if taken:
            self.keep([each for each in self.waiting if each.type not in types])
        return taken

    def keep(self, events: list[Any]) -> None:
        self.waiting = deque(events, maxlen=_LONGEST_QUEUE)

    def _end_long_tick(self) -> None:
        frames = display.screen_of(self._app).frames
        self._pumps, self._frames = (self._pumps + 1 if frames == self._frames else 1), frames
        if self._pumps > _MOST_PUMPS_IN_A_TICK:
            self._pumps = 1
            self._app.end_tick("polling")

    def _arrivals(self, asks_system: bool, wait: int | None) -> list[Any]:
        if self._app.mode == "play" and wait is not None:
            first = REAL["event.wait"](wait)
            return [first] * (first.type != pygame.NOEVENT) + list(REAL["event.get"](pump=False))
        arrived: list[Any] = REAL["event.get"](pump=asks_system)
        if self._bot is not None:
            return self._bot.events(arrived, wait)
        if self._app.mode == "replay":
            self.unclaimed += [each for each in arrived if each.type >= pygame.USEREVENT]
            return []
        return arrived

    def _records(self, arrived: list[Any]) -> tuple[list[Record], list[Any], list[Any]]:
        """The inputs, the others with their positions, and the events that no record can hold."""
        if not arrived:
            return [], [], []
        records, originals = [], []
        windows = display.screen_of(self._app).windows
        for event in arrived:
            timer = self.timers.get(event.type)
            if timer is not None and (event.dict is timer.dict or not (event.dict or timer.dict)):
                records.append({"timer": event_records.type_name(event.type)})
                continue
            records.append(record := event_records.record_of(event, windows))
            if "without" in record:
                originals.append(event)
                if timer is None and self._pumps_in_all:  # else it is from before `capture`
                    self._app.say_once(_FROM_A_THREAD)
        inputs, others = [], []
        for position, record in enumerate(event_records.without_implied_text(records)):
            if "event" in record and event_records.type_of(record) in INPUT_TYPES:
                inputs.append(record)
            else:
                others.append([position, record])
        return inputs, others, originals

    def _deliver(self, record: Record, originals: list[Any]) -> None:
        if "timer" in record:
            kind = event_records.type_of({"event": record["timer"]})
            event = self._from_timer(kind) or pygame.event.Event(kind)
        else:
            event = event_records.event_of(record, display.screen_of(self._app).windows)
        if "without" in record:
            event = originals.pop(0) if originals else self._claim(event.type) or event
        elif event.type in INPUT_TYPES:
            devices_of(self._app).follow(event.type, event.dict)
        if event.type != pygame.NOEVENT and not pygame.event.get_blocked(event.type):
            self.waiting.append(event)

    def _from_timer(self, kind: int) -> Any:
        timer = self.timers.get(kind)
        return timer and pygame.event.Event(kind, timer.dict or {})

    def _claim(self, kind: int) -> Any:
        for index, event in enumerate(self.unclaimed):
            if event.type == kind and not event_records.can_hold(tuple(event.dict.values())):
                del self.unclaimed[index]
                return event
        return self._from_timer(kind)

    def hand_back(self) -> None:
        """For a game that goes on after its recording."""
        with contextlib.suppress(pygame.error):
            while self.waiting:
                REAL["event.post"](self.waiting.popleft())


def start(app: Surroundings) -> None:
    earlier: EventQueue | None = app.kept.get(EventQueue)
    app.kept[Devices], app.kept[Schedule] = Devices(), Schedule(app)
    app.kept[EventQueue] = queue = EventQueue(app)
    app.at_end.append(queue.hand_back)
    if earlier is not None:
        queue.timers = earlier.timers
        queue.unclaimed += earlier.waiting


def queue_of(app: Surroundings) -> EventQueue:
    queue: EventQueue = app.kept[EventQueue]
    return queue


def _pumped(app: Surroundings, asks_system: object) -> EventQueue:
    queue = queue_of(app)
    queue.pump(bool(asks_system))
    return queue


def _types(given: Any) -> list[int]:
    pygame.event.get_blocked(given)  # raises for what is neither a type nor a sequence of them
    return [given] if isinstance(given, int) else list(given)


@replaces("event.pump")
def _pump(app: Surroundings, _: Function) -> None:
    queue_of(app).pump()


@replaces("event.get")
def _get(
    app: Surroundings, real: Function, eventtype: Any = None, pump: Any = True, exclude: Any = None
) -> Any:
    if eventtype is not None and exclude is not None:
        return real(eventtype, False, exclude)  # which raises
    queue = _pumped(app, pump)
    if eventtype is not None:
        return queue.take(_types(eventtype))
    left = [] if exclude is None else queue.take(_types(exclude))
    taken = list(queue.waiting)
    queue.keep(left)
    return taken


@replaces("event.clear")
def _clear(app: Surroundings, real: Function, eventtype: Any = None, pump: Any = True) -> None:
    _get(app, real, eventtype, pump)


@replaces("event.poll")
def _poll(app: Surroundings, _: Function) -> Any:
    waiting = _pumped(app, True).waiting
    return waiting.popleft() if waiting else pygame.event.Event(pygame.NOEVENT)


@replaces("event.wait")
def _wait(app: Surroundings, _: Function, timeout: int = 0) -> Any:
    queue = queue_of(app)
    queue.pump(wait=None if queue.waiting or timeout < 0 else timeout)
    while not queue.waiting and not timeout:
        app.end_tick("polling")
        queue.pump(wait=0)
    return queue.waiting.popleft() if queue.waiting else pygame.event.Event(pygame.NOEVENT)


@replaces("event.peek")
def _peek(app: Surroundings, real: Function, eventtype: Any = None, pump: Any = True) -> Any:
    waiting = _pumped(app, pump).waiting
    if eventtype is not None:
        types = _types(eventtype)
        return any(each.type in types for each in waiting)
    if isinstance(real(pump=False), bool):  # as newer versions of pygame-ce answer
        return bool(waiting)
    return waiting[0] if waiting else pygame.event.Event(pygame.NOEVENT)


@replaces("event.post")
def _post(app: Surroundings, real: Function, event: Any) -> Any:
    if not isinstance(event, pygame.event.EventType):
        return real(event)  # which raises
    if pygame.event.get_blocked(event.type):
        return False
    queue_of(app).waiting.append(pygame.event.Event(event.type, event.dict))
    return True


@replaces("event.set_blocked")
def _set_blocked(app: Surroundings, real: Function, *arguments: Any, **named: Any) -> None:
    real(*arguments, **named)
    queue = queue_of(app)
    queue.keep([each for each in queue.waiting if not pygame.event.get_blocked(each.type)])


@replaces("quit", "display.quit")
def _quit(app: Surroundings, real: Function) -> None:
    real()
    queue_of(app).keep([])
    app.kept[Devices] = Devices()
    display.screen_of(app).forget_windows()
    if real is REAL["quit"]:
        app.kept[Schedule] = Schedule(app)
