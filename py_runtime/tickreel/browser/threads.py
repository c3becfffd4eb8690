"""Threads for the browser, which has none. Each has a stack, and runs until it has to wait.

That is one of the orders that real threads could take, and a replay of calls asks for no other.
Computing takes no time here: a time limit runs out only while all threads are waiting.
"""

import _thread
import _threading_local
import asyncio
import concurrent.futures.thread
import contextlib
import functools
import itertools
import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from types import FrameType, ModuleType
from typing import Any

# Even a wait of no time takes this long, so that a thread that polls lets others' limits run out.
_SHORTEST_WAIT = 1e-5
_MOST_DEFAULT_WORKERS = 32
_real_sleep = time.sleep


class _Stack:
    """One thread's stack. `run_sync` takes it for a future, which ends when it may go on."""

    _asyncio_future_blocking = False  # how asyncio knows a future

    def __init__(self, ident: int) -> None:
        self.ident = ident
        self.frame: FrameType | None = None
        self.go_on: Callable[[], object] = lambda: None

    def add_done_callback(self, wake: "Callable[[_Stack], None]") -> None:
        """Called once this stack is suspended."""
        self.go_on = functools.partial(wake, self)
        _scheduler.running.go_on()

    def result(self) -> None:
        """It has none."""

    def __await__(self) -> Generator[None]:
        raise TypeError("only run_sync can wait for a thread's turn")


class _Scheduler:
    """Decides which thread runs. Each of the others is ready, or waits."""

    def __init__(self) -> None:
        self.running = first = _Stack(_thread.get_ident())
        self._alive = {first.ident: first}
        self._idents = itertools.count(first.ident + 1)
        self._ready: deque[_Stack] = deque()
        self._limits: dict[_Stack, float] = {}
        self._now = 0.0

    def start(self, function: Callable[[], object]) -> int:
        import js
        from pyodide.ffi import create_proxy

        def run() -> None:
            try:
                function()
            finally:
                del self._alive[stack.ident]
                proxy.destroy()
                self._choose().go_on()

        stack, proxy = _Stack(next(self._idents)), create_proxy(run)
        stack.go_on = lambda: js.queueMicrotask(proxy.callPromising.bind(proxy))
        self._alive[stack.ident] = stack
        self._ready.append(stack)
        return stack.ident

    def wait(self, seconds: float | None) -> None:
        """Until `wake` is called for this thread, or the time has passed."""
        from pyodide.ffi import run_sync

        stack = self.running
        if seconds is not None:
            self._limits[stack] = self._now + max(seconds, _SHORTEST_WAIT)
        if self._choose() is not stack:
            stack.frame = sys._getframe()
            with _out_of_event_loop():
                run_sync(stack)
            stack.frame = None

    def wake(self, stack: _Stack) -> None:
        self._limits.pop(stack, None)
        self._ready.append(stack)

    def frames(self) -> dict[int, FrameType]:
        """As real locks have no frames, only a thread that is ready to run shows in this module."""
        frames = {}
        for ident, stack in self._alive.items():
            frame = sys._getframe() if stack is self.running else stack.frame
            while frame is not None and stack not in self._ready and _is_of_lock(frame):
                frame = frame.f_back
            if frame is not None:
                frames[ident] = frame
        return frames

    def _choose(self) -> _Stack:
        while not (self._ready or self._limits):
            _real_sleep(1)  # a deadlock, which the page ends like any other hang
        if not self._ready:
            first = min(self._limits, key=self._limits.__getitem__)
            seconds, self._now = self._limits[first] - self._now, self._limits[first]
            if seconds > 2 * _SHORTEST_WAIT:
                _real_sleep(seconds)
            self.wake(first)
        self.running = self._ready.popleft()
        return self.running


_scheduler = _Scheduler()


@contextlib.contextmanager
def _out_of_event_loop() -> Iterator[None]:
    """Pyodide takes all stacks for tasks of one loop, and would pass this one on to the next."""
    loop: Any = asyncio._get_running_loop()
    task = loop and asyncio.current_task(loop)
    if task:
        asyncio._leave_task(loop, task)
    asyncio._set_running_loop(None)
    yield
    asyncio._set_running_loop(loop)
    if task:
        asyncio._enter_task(loop, task)


class Lock:
    """`threading.Lock`. It goes to the thread that has waited longest."""

    __module__, __qualname__ = "_thread", "lock"  # so that a state leaves it out, like a real one
    __slots__ = ("__weakref__", "_is_locked", "_waiting")

    def __init__(self) -> None:
        self._is_locked = False
        self._waiting: list[_Stack] = []

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if not self._is_locked:
            self._is_locked = True
            return True
        if not blocking:
            return False
        self._waiting.append(stack := _scheduler.running)
        _scheduler.wait(None if timeout < 0 else timeout)
        if is_late := stack in self._waiting:
            self._waiting.remove(stack)
        return not is_late

    def release(self) -> None:
        if not self._is_locked:
            raise RuntimeError("release unlocked lock")
        if self._waiting:
            _scheduler.wake(self._waiting.pop(0))
        else:
            self._is_locked = False

    def locked(self) -> bool:
        return self._is_locked

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self.release()


class _Handle:
    """What `threading` knows a running thread by."""

    def __init__(self) -> None:
        self.ident = 0
        self._running = Lock()

    def start(self, function: Callable[[], object]) -> None:
        def run() -> None:
            try:
                function()
            finally:
                self._running.release()

        self._running.acquire()
        self.ident = _scheduler.start(run)

    def is_done(self) -> bool:
        return bool(self.ident) and not self._running.locked()

    def join(self, timeout: float | None = None) -> None:
        if self._running.acquire(timeout=-1 if timeout is None else timeout):
            self._running.release()


def get_ident() -> int:
    return _scheduler.running.ident


def _sleep(seconds: float, /) -> None:
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    _scheduler.wait(seconds)


def _is_of_lock(frame: FrameType) -> bool:
    return frame.f_globals is globals() or frame.f_code.co_qualname.startswith("_RLock.")


@functools.cache
def install() -> None:
    """Comes before the program's own imports. `_thread` stays as it is, for Python's importer."""
    global _real_sleep
    _real_sleep, time.sleep = time.sleep, _sleep  # type: ignore[assignment]
    for module in [each for each in sys.modules.values() if type(each) is ModuleType]:
        if module is not _thread and vars(module).get("get_ident") is _thread.get_ident:
            vars(module)["get_ident"] = get_ident
        if module.__name__.startswith("tickreel."):
            shared = [name for name, value in vars(module).items() if type(value) is _thread._local]
            vars(module).update({name: _threading_local.local() for name in shared})
    vars(threading).update(
        Lock=Lock,
        _allocate_lock=Lock,
        _CRLock=None,
        _ThreadHandle=_Handle,
        _start_joinable_thread=lambda function, handle, daemon: handle.start(function),
        _set_name=None,
        local=_threading_local.local,  # all stacks would share the real one
    )
    policy: Any = asyncio.events._get_event_loop_policy()  # type: ignore[attr-defined]
    policy._local = type("Local", (_threading_local.local,), {"_loop": None})()
    vars(queue)["SimpleQueue"] = vars(queue)["_PySimpleQueue"]
    vars(concurrent.futures.thread)["_global_shutdown_lock"] = Lock()
    # A pool with fewer workers than the recording had would not ask all that is answered next.
    pool: Any = concurrent.futures.thread.ThreadPoolExecutor.__init__
    pool.__defaults__ = (_MOST_DEFAULT_WORKERS, *pool.__defaults__[1:])
    vars(sys)["_current_frames"] = _scheduler.frames
