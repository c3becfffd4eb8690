"""Answers that have been paid for already, for a live run to use again."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable

from tickreel.outside.calls.events import Answered, Asked, Event

# The replies to one call, each with its place among all those of its reel.
Replies = deque[tuple[int, Answered]]
# Whether a stored result can serve, as by still having the type that is asked for.
Fits = Callable[[bytes], bool] | None


class EarlierAnswers:
    """Whole, successful answers. Each is given once. `paid` counts the requests that had none."""

    def __init__(self) -> None:
        self.reused = self.paid = 0
        self._by_key: defaultdict[bytes, list[tuple[int, Replies]]] = defaultdict(list)

    def add(self, events: Iterable[Event]) -> None:
        calls: dict[int, tuple[Asked, Replies]] = {}
        for place, event in enumerate(events):
            if isinstance(event, Asked):
                calls[event.id] = event, deque()
            elif isinstance(event, Answered) and event.id in calls:
                calls[event.id][1].append((place, event))
        for asked, replies in calls.values():
            if replies and replies[-1][1].outcome in ("ok", "closed"):
                self._by_key[asked.key].append((asked.caller, replies))

    def add_result(self, key: bytes, value: bytes) -> None:
        self._by_key[key].append((0, deque([(0, Answered(0, 0, "ok", value, 0))])))

    def take(self, key: bytes, caller: int = 0, fits: Fits = None) -> Replies | None:
        """Of equal requests, the first that the same caller made, or else the first."""
        if equal := self._by_key.get(key):
            index = next((index for index, each in enumerate(equal) if each[0] == caller), 0)
            replies = equal.pop(index)[1]
            if fits is None or fits(replies[0][1].value):
                self.reused += 1
                return replies
        self.paid += 1
        return None

    @property
    def summary(self) -> str:
        answers = "answer was" if self.reused == 1 else "answers were"
        return f"{self.reused:,} {answers} reused, and {self.paid:,} paid for."
