"""Signs of life during long work, for whoever would otherwise take it for stuck."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic  # bound now, because the doctor replaces time.monotonic

BEAT_SECONDS = 0.15

_listener: ContextVar[Callable[[], None] | None] = ContextVar("tickreel.progress", default=None)


class Interval:
    """A clock that says when something is due again."""

    def __init__(self, seconds: float = BEAT_SECONDS) -> None:
        self._seconds = seconds
        self._next = monotonic() + seconds

    def due(self) -> bool:
        now = monotonic()
        if now < self._next:
            return False
        self._next = now + self._seconds
        return True


def beat() -> None:
    """Says that the work has moved on. Every tick does this, and every frame that is read."""
    if (listener := _listener.get()) is not None:
        listener()


@contextmanager
def listening(callback: Callable[[], None], seconds: float = BEAT_SECONDS) -> Iterator[None]:
    """Calls back while the block's work moves on, at most once in `seconds`."""
    interval = Interval(seconds)
    token = _listener.set(lambda: callback() if interval.due() else None)
    try:
        yield
    finally:
        _listener.reset(token)
