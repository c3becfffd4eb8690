"""What a rerun has not yet used of a reel's calls."""

from collections import defaultdict, deque
from collections.abc import Iterable

from tickreel.outside.calls.events import Answered, Arrived, Asked, Event
from tickreel.outside.calls.turns import Call

# The modules that have a recorded function, by the name of its calls.
MODULES_BY_FUNCTION: defaultdict[str, set[str | None]] = defaultdict(set)


def share_a_module(one: str, other: str) -> bool:
    """Whether one module has both functions, so that neither is the other under a new name."""
    return not MODULES_BY_FUNCTION.get(one, set()).isdisjoint(MODULES_BY_FUNCTION.get(other, ()))


class UnusedCalls:
    """Each recorded call serves once. `replies` has those that are still to be given, by id."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.replies: dict[int, deque[Answered]] = {}
        self._places: dict[int, deque[int]] = {}
        self._asked: dict[int, Asked] = {}
        self._equal: defaultdict[bytes, dict[int, Asked]] = defaultdict(dict)
        self._arrived: dict[int, Arrived] = {}
        for place, event in enumerate(events):
            if isinstance(event, Asked):
                if event.id not in self._asked:
                    self._asked[event.id] = self._equal[event.key][event.id] = event
                    self.replies[event.id], self._places[event.id] = deque(), deque()
            elif isinstance(event, Arrived):
                self._arrived[event.id] = event
            elif isinstance(event, Answered) and event.id in self._asked:
                self._arrived.pop(event.id, None)
                if event.outcome != "closed":
                    self.replies[event.id].append(event)
                    self._places[event.id].append(place)
        self.has_any = bool(self._asked)

    def is_left(self, event: Event) -> bool:
        if isinstance(event, Asked):
            return event.id in self._equal[event.key]
        return not isinstance(event, Answered) or bool(self.replies.get(event.id))

    def equal_to(self, call: Call) -> Asked | None:
        """The first with an answer that the same caller made, or else the nearest to that."""
        equal = self._equal.get(call.key, {}).values()
        for asked in equal:
            if asked.caller == call.caller and self.replies[asked.id]:
                return asked
        return min(equal, key=lambda each: not self.replies[each.id], default=None)

    def take(self, id: int) -> list[Arrived]:
        """Returns an answer that was paid for and never had its turn, for the new reel to keep."""
        if (asked := self._asked.pop(id, None)) is not None:
            del self._equal[asked.key][id]
        return [self._arrived.pop(id)] if id in self._arrived else []

    def next_replies(self, ids: Iterable[int | None]) -> list[Answered]:
        """Of those calls, in the recorded order."""
        found = [replies for id in ids if id is not None and (replies := self.replies.get(id))]
        found.sort(key=lambda replies: self._places[replies[0].id][-len(replies)])
        return [replies[0] for replies in found]
