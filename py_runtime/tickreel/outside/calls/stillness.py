"""Tells whether all of a program's other threads are waiting, by looking at their frames.

Nothing is locked for it, so a thread that is never still can delay an answer, and never block it.
"""

import _thread
import contextlib
import gc
import sys
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from time import monotonic, process_time
from types import CodeType, FrameType
from typing import TypeVar
from weakref import WeakSet

from tickreel.outside.callers import is_own_code

# A plain lock shows only by its thread not moving: for long at first, and briefly from then on.
_UNMOVED_SECONDS, _UNMOVED_AGAIN_SECONDS = 0.5, 0.003
# Patience is processor time, so that load changes nothing. The clock may run this much longer.
_MOST_SLOWDOWN = 8
_POLLS = "Selector.select", "Proactor._poll"
_looking = _thread.RLock()

_Item = TypeVar("_Item")
_Place = tuple[CodeType, int]


class ProgramThreads:
    """The threads that run a program's code. `waiting` are those that wait for their turn.

    The `holder` counts as running wherever it stands. `has_left_behind` says that one was running
    the program's code when the program went on.
    """

    def __init__(self, patience: float) -> None:
        """A thread that keeps on running for `patience` seconds is no longer waited for."""
        self.own: int | None = threading.get_ident()
        self.waiting: set[int] = set()
        self.holder: int | None = None
        self.exist = self.has_left_behind = False
        self._patience = patience
        self._threads: WeakSet[threading.Thread] = WeakSet()
        self._pools: WeakSet[ThreadPoolExecutor] = WeakSet()
        self._running_since: dict[int, tuple[float, float]] = {}
        self._last_look = 0.0
        self._seen_at: dict[int, tuple[object, _Place, float]] = {}
        self._waiting_places: set[_Place] = set()

    def add(self, worker: object) -> None:
        """A thread, or a pool of them."""
        if isinstance(worker, ThreadPoolExecutor):
            self._pools.add(worker)
        elif isinstance(worker, threading.Thread):
            self._threads.add(worker)
        self.exist = True

    def others(self) -> set[int]:
        """Those that are alive, but for the one that asks."""
        if not self.exist:
            return set()
        pooled = [thread for pool in _copied(self._pools) for thread in list(pool._threads)]
        alive = (each.ident for each in [*_copied(self._threads), *pooled] if each.is_alive())
        return {each for each in (self.own, *alive) if each is not None} - {threading.get_ident()}

    def are_still(self, seconds: float | None = None) -> bool:
        """With `seconds`, a thread that has been running for that long is not waited for."""
        if not self.exist:
            return True
        if self.holder not in (None, threading.get_ident()):
            return False
        # Twice, as one may wake another that has been looked at, and then wait itself.
        now = monotonic()
        running = self._running(now) or self._running(now)
        since = self._running_since if now - self._last_look < self._patience else {}
        used = busy_seconds() if running else 0
        self._running_since = {each: since.get(each, (now, used)) for each in running}
        self._last_look, longest = now, seconds or self._patience * _MOST_SLOWDOWN
        are_busy = all(
            now - then > longest or used - used_then > self._patience
            for then, used_then in self._running_since.values()
        )
        if are_busy and running and not self.has_left_behind:
            frames = thread_frames()  # a client that prepares its request does no harm
            self.has_left_behind = any(
                is_own_code(frames[each]) for each in frames.keys() & running
            )
        return are_busy

    def is_blocked(self, thread: int) -> bool:
        """Whether it waits for something else than its loop's next event."""
        frames = thread_frames()
        if thread == threading.get_ident() or (frame := frames.get(thread)) is None:
            return False
        is_in_loop = frame.f_code.co_qualname.endswith(_POLLS)
        return not is_in_loop and self._waits(thread, frames, monotonic())

    def moved_on(self) -> None:
        """The thread that asks is not stuck in one piece of work, so it is worth waiting for."""
        self._running_since.pop(threading.get_ident(), None)
        self._seen_at.pop(threading.get_ident(), None)

    def look_anew(self) -> None:
        """After a turn, in which a thread that has long stood at a lock may have got it."""
        self.moved_on()
        known = self._waiting_places
        self._seen_at = {id: seen for id, seen in self._seen_at.items() if seen[1] not in known}

    def _running(self, now: float) -> list[int]:
        others = self.others() - self.waiting
        frames = thread_frames() if others else {}
        return [each for each in others if each in frames and not self._waits(each, frames, now)]

    def _waits(self, thread: int, frames: dict[int, FrameType], now: float) -> bool:
        frame = frames[thread]
        if (known := _is_known_wait(frame, frames)) is not None:
            return known
        place = frame.f_code, frame.f_lasti
        seen = self._seen_at.get(thread)
        progress = id(frame), _processor_time(thread)
        if seen is None or seen[:2] != (progress, place):
            self._seen_at[thread] = progress, place, now
            return False
        if now - seen[2] > _UNMOVED_SECONDS:
            self._waiting_places.add(place)
        return place in self._waiting_places and now - seen[2] > _UNMOVED_AGAIN_SECONDS


def thread_frames() -> dict[int, FrameType]:
    """Python 3.11 can deadlock if the garbage collector runs while it lists the threads."""
    with _looking:
        collects = gc.isenabled()
        gc.disable()
        try:
            return sys._current_frames()
        finally:
            if collects:
                gc.enable()


def busy_seconds() -> float:
    """A clock that moves while threads compute. In the browser, none does while another looks."""
    return 0 if sys.platform == "emscripten" else process_time()


def _is_known_wait(frame: FrameType, frames: dict[int, FrameType]) -> bool | None:
    """False for a thread that has been woken, and has not run yet. None if the frame is no wait."""
    where = frame.f_globals.get("__name__"), frame.f_code.co_qualname
    if where[0] == "tickreel.browser.threads":
        return False
    if where == ("threading", "Condition.wait"):
        names = frame.f_locals
        is_parked = "saved_state" in names and names["waiter"] in list(names["self"]._waiters)
        only_looks = names["timeout"] is not None and names["timeout"] <= 0
        return is_parked and not only_looks and not _starts_thread(frame)
    if where[0] == "threading" and where[1].endswith(("__enter__", "_acquire_restore")):
        return False  # whoever asks may be holding that lock
    if where in (("threading", "Thread._wait_for_tstate_lock"), ("threading", "Thread.join")):
        return frame.f_locals["self"].ident in frames
    if where == ("tickreel.outside.calls.locks", "OrderedLock._wait"):
        return bool(frame.f_locals["self"].depth)
    if where == ("tickreel.outside.calls.locks", "SimpleQueue._wait"):
        names = frame.f_locals
        return bool(names["block"] and not names["self"].untaken)
    if where == ("threading", "_shutdown"):
        return True
    if where == ("concurrent.futures.thread", "_worker"):
        names = frame.f_locals
        is_compiled = not hasattr(names["work_queue"], "untaken")  # its pool is older than any run
        return is_compiled and "work_item" not in names and names["work_queue"].empty()
    if where[1].endswith(_POLLS):
        caller = frame.f_back
        while caller is not None and caller.f_code.co_name != "_run_once":
            caller = caller.f_back
        return caller is None or not caller.f_locals["self"]._ready
    return None


def _starts_thread(frame: FrameType | None) -> bool:
    """A pool does not list its new thread until that has started."""
    for _ in range(4):
        if (frame := frame and frame.f_back) and frame.f_code.co_qualname == "Thread.start":
            return True
    return False


def _processor_time(thread: int) -> int:
    """It tells compiled code that computes from a wait. Only Linux safely shows another's."""
    found = threading._active.get(thread)  # type: ignore[attr-defined]
    if sys.platform == "linux" and found is not None and found.native_id is not None:
        with contextlib.suppress(OSError):
            return time.clock_gettime_ns(~found.native_id << 3 | 6)
    return 0


def _copied(items: Iterable[_Item]) -> list[_Item]:
    """Another thread may be adding to them."""
    while True:
        try:
            return list(items)
        except RuntimeError:
            pass
