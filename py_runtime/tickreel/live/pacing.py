"""Lets a sample be recorded at full speed, with answers that still take a few ticks."""

from collections import deque

from tickreel.live.scheduler import Threads, Work

DELAY_TICKS = 9


class PacedScheduler(Threads):
    """A scheduler that answers a fixed number of ticks after a request, so runs repeat."""

    def __init__(self) -> None:
        super().__init__()
        self._now = 0
        self._waiting: deque[tuple[int, Work]] = deque()

    def spawn(self, work: Work) -> None:
        self._waiting.append((self._now + DELAY_TICKS, work))

    def tick(self) -> None:
        self._now += 1
        while self._waiting and self._waiting[0][0] <= self._now:
            self._waiting.popleft()[1]()
