"""Where executors and timers run. Pyodide has no threads, so a run is handed one of these."""

import asyncio
import sys
import threading
from collections.abc import Callable
from typing import Protocol

from tickreel.live.forks import reset_after_fork

Work = Callable[[], None]


class Timer(Protocol):
    """Work that is scheduled for later."""

    def cancel(self) -> None: ...


class Scheduler(Protocol):
    """The place where a run's executors and timers run."""

    def spawn(self, work: Work) -> threading.Thread | None:
        """Runs a plain executor, and returns its thread if it has one."""

    def later(self, seconds: float, work: Work) -> Timer:
        """Runs a flush or a timeout."""

    def loop(self) -> asyncio.AbstractEventLoop:
        """The loop for async executors when the caller runs none."""


class Threads:
    """A scheduler on daemon threads, so that a hung executor does not keep the process alive."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._inherited_loops: list[asyncio.AbstractEventLoop] = []
        self._lock = threading.Lock()
        reset_after_fork(self)

    def spawn(self, work: Work) -> threading.Thread | None:
        thread = threading.Thread(target=work, name="tickreel-executor", daemon=True)
        thread.start()
        return thread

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

    def _after_fork(self) -> None:
        if self._loop is not None:  # kept, because closing it would close the parent's selector
            self._inherited_loops.append(self._loop)
        self._loop, self._lock = None, threading.Lock()


class BrowserLoop:
    """A scheduler for Pyodide, which has no threads.

    Plain executors run between ticks, and all else on the page's event loop.
    """

    def spawn(self, work: Work) -> None:
        work()

    def later(self, seconds: float, work: Work) -> Timer:
        return self.loop().call_later(seconds, work)

    def loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.get_event_loop()


DEFAULT_SCHEDULER: Scheduler = BrowserLoop() if sys.platform == "emscripten" else Threads()
