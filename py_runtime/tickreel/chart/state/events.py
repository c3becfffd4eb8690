"""Packets, the routers that carry them, and the inbox where they wait for a tick."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tickreel.chart.faults import Fault, FaultLatch
from tickreel.chart.model.sealed import seal, unseal
from tickreel.chart.model.spec import Event
from tickreel.sim.values.text import quote

REMEMBERED_PACKETS = 64


class Packet(NamedTuple):
    """An event on its way. `to` is None in a broadcast; the last four fields expose duplicates."""

    event: str
    value: Any = None
    to: str | None = None
    sender: str | None = None
    instance: int = 0
    epoch: int = 0
    sequence: int = 0


Subscriber = Callable[[Packet], object]
Lanes = dict[str, list[Packet]]


class Router:
    """The carrier of packets between the actors of one domain."""

    def __init__(self) -> None:
        self._members: dict[str, Callable[[Packet, bool], object]] = {}
        self._subscribers: list[Subscriber] = []

    @property
    def members(self) -> tuple[str, ...]:
        return tuple(self._members)

    def subscribe(self, subscriber: Subscriber) -> None:
        """It hears every packet of the domain, after the actors."""
        self._subscribers.append(subscriber)

    def unsubscribe(self, subscriber: Subscriber) -> None:
        self._subscribers.remove(subscriber)

    def publish(self, packet: Packet) -> list[Exception]:
        """Gives what subscribers raised, which stops nobody else from hearing the packet."""
        return self._deliver(packet, is_new=False)

    def _deliver(self, packet: Packet, *, is_new: bool) -> list[Exception]:
        sealed = seal(packet.value, packet.event)
        if packet.to is None:
            hearers = [hear for id, hear in self._members.items() if id != packet.sender]
        else:
            hearers = [self._members[packet.to]] if packet.to in self._members else []
        for hear in hearers:
            hear(packet, is_new)
        errors = []
        for subscriber in list(self._subscribers):
            try:
                subscriber(packet._replace(value=unseal(sealed)))
            except Exception as error:
                errors.append(error)
        return errors


class Routers:
    """A router for each domain, made on first use. Hosts that share this hear each other."""

    def __init__(self) -> None:
        self._routers: dict[str, Router] = {}

    def __getitem__(self, domain: str) -> Router:
        if domain not in self._routers:
            self._routers[domain] = Router()
        return self._routers[domain]

    def __contains__(self, domain: object) -> bool:
        return domain in self._routers

    def __iter__(self) -> Iterator[str]:
        return iter(self._routers)


class Inbox:
    """The packets that wait for a tick, with sealed values, in one lane for each event."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.events = {event.name: event for event in events}
        self.lanes: Lanes = {}
        self._seen: list[list[Any]] = []

    def is_for_us(self, packet: Packet) -> bool:
        event = self.events.get(packet.event)
        return event is not None and (packet.to is not None or event.broadcast)

    def add(self, packet: Packet, is_new: bool, latch: FaultLatch) -> bool:
        """What comes from an outbox is new, even if a namesake of its sender used its number."""
        event = self.events[packet.event]
        identity = [packet.sender, packet.instance, packet.epoch, packet.sequence]
        if not is_new and identity in self._seen:
            return False
        if len(self.lanes.get(event.name, ())) >= event.capacity:
            if event.reliable:
                problem = f"did not fit the inbox, whose capacity for it is {event.capacity}"
                latch.trip(Fault("inbox", f"The reliable event {quote(event.name)}", problem))
            return False
        sealed = packet._replace(value=seal(packet.value, event.name))
        self.lanes.setdefault(event.name, []).append(sealed)
        if packet.sequence:
            self._seen = [*self._seen[1 - REMEMBERED_PACKETS :], identity]
        return True

    def take(self) -> Lanes:
        """What arrives from now on waits for the next tick."""
        lanes, self.lanes = self.lanes, {}
        return lanes

    def put_back(self, lanes: Lanes) -> None:
        for name, packets in self.lanes.items():
            lanes.setdefault(name, []).extend(packets)
        self.lanes = lanes

    def clear(self) -> None:
        self.lanes, self._seen = {}, []

    def snapshot(self) -> dict[str, Any]:
        waiting = []
        for lane in self.lanes.values():
            waiting += [list(opened(packet)) for packet in lane]
        return {"waiting": waiting, "seen": list(map(list, self._seen))}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.lanes, self._seen = {}, [list(identity) for identity in state["seen"]]
        for event, value, *address in state["waiting"]:
            self.lanes.setdefault(event, []).append(Packet(event, seal(value), *address))


def opened(packet: Packet) -> Packet:
    return packet._replace(value=unseal(packet.value))
