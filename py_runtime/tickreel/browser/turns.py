"""Lets two Pythons in one worker take turns, by switching stacks."""

from collections.abc import Callable, Generator
from typing import Any


class Turns:
    """One Python's end. JavaScript calls `deliver` with each message that the other has posted.

    `run_sync` takes it for a future. A real one would need Pyodide's event loop, which costs a
    timer for each turn, and which an app's Python does not have.
    """

    _asyncio_future_blocking = False  # how asyncio knows a future

    def __init__(self) -> None:
        from pyodide.ffi import create_proxy, run_sync, to_js

        self.post: Callable[[Any], None] = lambda message: None
        self.deliver = create_proxy(self._deliver)
        self._wait, self._to_js = run_sync, to_js
        self._message: bytes | None = None
        self._wake: Callable[[Turns], None] | None = None

    def take(self, message: bytes) -> bytes | None:
        """Posts the message, and waits for the next. That is None if the other Python has ended."""
        self._message = message
        self._wait(self)
        return self._message

    def _deliver(self, message: Any = None) -> None:
        self._message = None if message is None else message.to_bytes()
        wake, self._wake = self._wake, None
        if wake is not None:
            wake(self)

    def add_done_callback(self, wake: "Callable[[Turns], None]") -> None:
        """Called once this stack is suspended, so that no answer can come too early."""
        self._wake = wake
        self.post(self._to_js(self._message))

    def result(self) -> None:
        """`take` has the message."""

    def __await__(self) -> Generator[None]:
        raise TypeError("only run_sync can wait for a turn")
