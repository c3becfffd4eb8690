"""A program's asyncio in the browser, which has to run its tasks in the order that CPython did."""

import asyncio
import inspect
import threading
import time
import warnings
from collections.abc import Awaitable
from typing import Any

from tickreel.outside.stand_ins import Origin, use


def use_standard_loop(recorded_on: str) -> None:
    """Pyodide's loop goes by the browser's timers, which no reel holds."""
    asyncio.run, time.sleep = inspect.unwrap(asyncio.run), inspect.unwrap(time.sleep)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        policy: Any = asyncio.DefaultEventLoopPolicy()
        policy._loop_factory = _Loop
        asyncio.set_event_loop_policy(policy)
    asyncio._set_running_loop(None)
    if "3.11." in recorded_on:
        vars(asyncio)["wait_for"] = vars(asyncio.tasks)["wait_for"] = _wait_for_in_a_task


async def _wait_for_in_a_task(fut: Awaitable[Any], timeout: float | None) -> Any:
    """Python 3.11's starts a task, and a reel knows a timer by the task that has set it."""
    if timeout is None:
        return await fut
    task = asyncio.ensure_future(fut)
    try:
        if timeout > 0:
            await asyncio.wait([task], timeout=timeout)
    except asyncio.CancelledError:
        if task.cancel():
            await asyncio.wait([task])
            raise
    if task.cancel():
        await asyncio.wait([task])
        if task.cancelled():
            raise TimeoutError
    return task.result()


class _Selector:
    """It has no sockets, so it only waits for another thread."""

    def __init__(self) -> None:
        self._asleep = threading.Lock()
        self._asleep.acquire()

    def select(self, timeout: float | None) -> list[object]:
        self._asleep.acquire(timeout=-1 if timeout is None else timeout)
        return []

    def wake(self) -> None:
        if self._asleep.locked():
            self._asleep.release()


class _Loop(asyncio.BaseEventLoop):
    """The standard loop without sockets."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = _Selector()
        self._clock_resolution = 1e-9  # the browser's is coarser, and timers would be due early

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:  # type: ignore[override]
        from pyodide.ffi import can_run_sync

        if not can_run_sync():  # without stack switching, there are no threads
            use(Origin("threading.Thread", "class", can_be_packed=False))
        return super().run_in_executor(executor, func, *args)

    def add_signal_handler(self, *_: Any) -> None:  # type: ignore[override]
        """No signal comes in a replay."""

    def remove_signal_handler(self, sig: int) -> bool:
        return True

    def _process_events(self, events: list[object]) -> None:
        """There are none."""

    def _write_to_self(self) -> None:
        self._selector.wake()
