"""Tells whether all of a program's other threads are waiting, by looking at their frames.

Nothing is locked for it, so a thread that is never still can delay an answer, and never block it.
"""

import sys
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from types import CodeType, FrameType
from typing import TypeVar
from weakref import WeakSet

# A plain lock shows only by its thread not moving: for long at first, and briefly from then on.
_UNMOVED_SECONDS, _UNMOVED_AGAIN_SECONDS = 0.5, 0.003

_Item = TypeVar("_Item")
_Place = tuple[CodeType, int]


class ProgramThreads:
    """The threads that run a program's code. `waiting` are those that wait for their turn."""

    def __init__(self, patience: float) -> None:
        """A thread that keeps on running for `patience` seconds is no longer waited for."""
        self.own: int | None = threading.get_ident()
        self.waiting: set[int] = set()
        self.exist = False
        self._patience = patience
        self._threads: WeakSet[threading.Thread] = WeakSet()
        self._pools: WeakSet[ThreadPoolExecutor] = WeakSet()
        self._running_since: dict[int, float] = {}
        self._last_look = 0.0
        self._busy: set[int] = set()
        self._seen_at: dict[int, tuple[int, _Place, float]] = {}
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

    def are_still(self) -> bool:
        if not self.exist:
            return True
        frames, now = sys._current_frames(), monotonic()
        running = {
            each
            for each in self.others() - self.waiting
            if each in frames and not self._waits(each, frames, now)
        }
        since = self._running_since if now - self._last_look < self._patience else {}
        self._running_since, self._last_look = {each: since.get(each, now) for each in running}, now
        self._busy &= running
        self._busy |= {each for each in running if now - self._running_since[each] > self._patience}
        return running <= self._busy

    def moved_on(self) -> None:
        """The thread that asks has had its turn, so it is worth waiting for again."""
        self._running_since.pop(threading.get_ident(), None)
        self._seen_at.pop(threading.get_ident(), None)
        self._busy.discard(threading.get_ident())

    def _waits(self, thread: int, frames: dict[int, FrameType], now: float) -> bool:
        frame = frames[thread]
        if (known := _is_known_wait(frame, frames)) is not None:
            return known
        place = frame.f_code, frame.f_lasti
        seen = self._seen_at.get(thread)
        if seen is None or seen[:2] != (id(frame), place):
            self._seen_at[thread] = id(frame), place, now
            return False
        if now - seen[2] > _UNMOVED_SECONDS:
            self._waiting_places.add(place)
        return place in self._waiting_places and now - seen[2] > _UNMOVED_AGAIN_SECONDS


def _is_known_wait(frame: FrameType, frames: dict[int, FrameType]) -> bool | None:
    """False for a thread that has been woken, and has not run yet. None if the frame is no wait."""
    where = frame.f_globals.get("__name__"), frame.f_code.co_qualname
    if where == ("threading", "Condition.wait"):
        names = frame.f_locals
        return "saved_state" in names and names["waiter"] in list(names["self"]._waiters)
    if where in (("threading", "Thread._wait_for_tstate_lock"), ("threading", "Thread.join")):
        return frame.f_locals["self"].ident in frames
    if where == ("concurrent.futures.thread", "_worker"):
        names = frame.f_locals
        return "work_item" not in names and names["work_queue"].empty()
    if where[1].endswith(("Selector.select", "Proactor._poll")):
        caller = frame.f_back
        while caller is not None and caller.f_code.co_name != "_run_once":
            caller = caller.f_back
        return caller is None or not caller.f_locals["self"]._ready
    return None


def _copied(items: Iterable[_Item]) -> list[_Item]:
    """Another thread may be adding to them."""
    while True:
        try:
            return list(items)
        except RuntimeError:
            pass
