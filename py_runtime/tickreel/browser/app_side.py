"""What runs in an app's own Python in the browser. `apps` is the other end."""

import asyncio
import inspect
import os
import pickle
import sys
import time
import warnings
from typing import Any

from tickreel.browser.imports import LargeImports
from tickreel.browser.turns import Turns
from tickreel.errors import Unsupported
from tickreel.outside.missing_modules import StandInFinder
from tickreel.programs.apps.replaying import Refused, ReplayedApp
from tickreel.sim.progress import listening

_NO_THREADS = (
    "The app starts a thread, and the browser has none; replay it with --native on `tickreel "
    "studio` or `tickreel export`."
)


def replay(turns: Turns) -> None:
    """Serves one replay, for as long as it gets turns."""
    answer = b""

    def send(message: object) -> None:
        nonlocal answer
        answer = pickle.dumps(message)

    def receive() -> Any:
        return pickle.loads(turns.take(answer) or b"")

    def sign_of_life() -> None:
        turns.take(b"")

    launch, stand_ins = receive()
    send(None)
    sys.meta_path[:] = [LargeImports(), *sys.meta_path, StandInFinder(stand_ins)]
    _use_standard_asyncio()
    os.chdir(launch.main.path.parent)  # unless the reel leads to another folder that is here
    with listening(sign_of_life):
        _BrowserApp(launch, receive, send).run()


class _BrowserApp(ReplayedApp):
    """An app whose failure may tell of the browser, and not of its rules."""

    def end(self, error: BaseException | None) -> None:
        if isinstance(error, RuntimeError) and "can't start new thread" in str(error):
            self._stop(Refused(Unsupported(_NO_THREADS)))
        super().end(error)


def _use_standard_asyncio() -> None:
    """Pyodide's loop goes by the browser's timers, which no reel holds."""
    asyncio.run, time.sleep = inspect.unwrap(asyncio.run), inspect.unwrap(time.sleep)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        policy: Any = asyncio.DefaultEventLoopPolicy()
        policy._loop_factory = _Loop
        asyncio.set_event_loop_policy(policy)
    asyncio._set_running_loop(None)


class _Loop(asyncio.BaseEventLoop):
    """The standard loop without sockets. It never waits, since its clock is a recorded reading."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self
        self._clock_resolution = 1e-9  # the browser's is coarser, and timers would be due early

    def select(self, timeout: float | None) -> list[object]:
        return []

    def add_signal_handler(self, *_: Any) -> None:  # type: ignore[override]
        """No signal comes in a replay."""

    def remove_signal_handler(self, sig: int) -> bool:
        return True

    def _process_events(self, events: list[object]) -> None:
        """There are none."""

    def _write_to_self(self) -> None:
        """No other thread could wake it."""
