"""Where executors and timers run. Pyodide has no threads, so a run is handed one of these."""

import asyncio
import sys
import threading
from collections.abc import Callable
from typing import Protocol

Work = Callable[[], None]


class Timer(Protocol):
    def cancel(self) -> None: ...


class Scheduler(Protocol):
    def spawn(self, work: Work) -> None:
        """Runs a plain executor."""

    def later(self, seconds: float, work: Work) -> Timer:
        """Runs a flush or a timeout."""

    def loop(self) -> asyncio.AbstractEventLoop:
        """The loop for async executors when the caller runs none."""


class Threads:
    """Daemon threads, so that an executor that hangs does not keep the process alive."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def spawn(self, work: Work) -> None:
        threading.Thread(target=work, name="tickreel-executor", daemon=True).start()

    def later(self, seconds: float, work: Work) -> Timer:
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), work)
        timer.daemon = True
        timer.start()
        return timer

    def loop(self) -> asyncio.AbstractEventLoop:
        # One loop for all jobs, because async clients are bound to the loop that first used them.
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                self.spawn(self._loop.run_forever)
            return self._loop


class BrowserLoop:
    """Plain executors run between ticks, and all else on the page's event loop."""

    def spawn(self, work: Work) -> None:
        work()

    def later(self, seconds: float, work: Work) -> Timer:
        return self.loop().call_later(seconds, work)

    def loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.get_event_loop()


DEFAULT_SCHEDULER: Scheduler = BrowserLoop() if sys.platform == "emscripten" else Threads()
