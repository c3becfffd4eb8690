"""Ctrl+C and the other signals that ask an app to end.

Replay cannot deliver one at the same point, so the reel ends there even if the app goes on.
"""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

_ENDING = [getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]

Handler = Callable[[int, FrameType | None], object]


class Interrupts:
    """Calls `stop` ahead of the app's handler. While `is_held`, both wait for `release`."""

    def __init__(self, stop: Callable[[], None]) -> None:
        self.is_held = False
        self._stop = stop
        self._waiting: tuple[int, FrameType | None] | None = None
        self._handlers: dict[int, Handler] = {}
        self._set, self._get = signal.signal, signal.getsignal

    @contextlib.contextmanager
    def noticed(self) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        for number in filter(None, _ENDING):
            if callable(handler := self._get(number)):
                self._install(number, handler)
        vars(signal).update(signal=self._install, getsignal=self._installed)
        try:
            yield
        finally:
            vars(signal).update(signal=self._set, getsignal=self._get)
            for number in self._handlers:
                self._set(number, self._installed(number))

    def release(self) -> None:
        self.is_held = False
        if (waiting := self._waiting) is not None:
            self._waiting = None
            self._handle(*waiting)

    def _install(self, number: int, handler: Any, /) -> Any:
        before, is_noticed = self._installed(number), number in _ENDING and callable(handler)
        self._set(number, self._handle if is_noticed else handler)
        if is_noticed:
            self._handlers[number] = handler
        return before

    def _installed(self, number: int, /) -> Any:
        handler = self._get(number)
        return self._handlers[number] if handler == self._handle else handler

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self.is_held:
            self._waiting = number, frame
        else:
            self._stop()
            self._handlers[number](number, frame)
