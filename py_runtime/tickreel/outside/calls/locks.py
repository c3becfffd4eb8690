"""Has the waits of a program's threads for each other take part in the order of its calls.

So replay gives a lock or a queue's item to the same thread, and a wait times out as it did.
It covers the program's own code. A library's waits differ from run to run anyway.
"""

import concurrent.futures
import functools
import queue
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, Self

from tickreel.outside.callers import is_own_code
from tickreel.outside.calls.turns import Calls
from tickreel.outside.calls.waits import current_calls, ordering_calls
from tickreel.outside.rebinding import Function

_Note = Callable[[], None]
_taking = threading.local()


def install() -> None:
    future = concurrent.futures.Future
    for owner, name, wrapper_for in (
        (threading.Semaphore, "acquire", _acquire),
        (threading.Semaphore, "__enter__", _acquire),
        (threading.Event, "wait", _timed(lambda event, is_set: is_set)),
        (threading.Thread, "join", _timed(lambda thread, _: not thread.is_alive())),
        (future, "result", _of_future),
        (future, "exception", _of_future),
        (concurrent.futures, "wait", _wait_for_futures),
        (queue.Queue, "get", _get),
        *((kind, "_get", _take) for kind in (queue.Queue, queue.LifoQueue, queue.PriorityQueue)),
    ):
        real = getattr(owner, name)
        setattr(owner, name, functools.wraps(real)(wrapper_for(real)))
    vars(queue)["SimpleQueue"] = SimpleQueue
    for name in ("Lock", "RLock"):
        setattr(
            threading, name, _LockFactory(name, (), {"make": staticmethod(vars(threading)[name])})
        )


class _LockFactory(type):
    """Stands for `threading.Lock`, which is a function or a class by Python's version."""

    make: Any

    def __call__(cls) -> Any:
        is_programs = current_calls() is not None and is_own_code(sys._getframe(1))
        return OrderedLock(cls.make()) if is_programs else cls.make()

    def __instancecheck__(cls, lock: object) -> bool:
        return type(lock._real if type(lock) is OrderedLock else lock) is type(cls.make())


class OrderedLock:
    """A lock that threads get in the recorded order. `depth` is 0 while it is free."""

    __module__ = "threading"  # so that a state leaves it out, like any lock

    def __init__(self, real: Any) -> None:
        self._real, self.depth = real, 0

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_real"), name)

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if (found := _name_for("lock", sys._getframe(1))) is None:
            return self._acquire(blocking, timeout)
        calls, name = found
        got = calls.wait_for_thread(name, lambda _: self._acquire(blocking, timeout))
        return self._acquire(blocking, timeout) if got is None else got

    __enter__ = acquire

    def release(self) -> None:
        self.depth = max(self.depth - 1, 0)
        self._real.release()

    def __exit__(self, *_: object) -> None:
        self.release()

    def _acquire(self, blocking: bool, timeout: float) -> bool:
        got = self._real.acquire(False) or self._wait(blocking, timeout)
        self.depth += got
        return bool(got)

    def _wait(self, blocking: bool, timeout: float) -> bool:
        return bool(self._real.acquire(blocking, timeout))


OrderedLock.__name__ = "lock"


def _name_for(kind: str, frame: FrameType) -> tuple[Calls, int] | None:
    if (calls := ordering_calls()) is None or not calls.threads.exist:
        return None
    if not is_own_code(frame) and frame.f_code is not threading.Timer.run.__code__:
        return None
    name = calls.callers.current.next_note(kind)
    return None if name is None else (calls, name)


def _acquire(real: Function) -> Function:
    def acquire(self: object, blocking: bool = True, timeout: float | None = None) -> Any:
        if (found := _name_for("semaphore", sys._getframe(1))) is None:
            return real(self, blocking, timeout)
        got = found[0].wait_for_thread(found[1], lambda _: real(self, blocking, timeout))
        return real(self, blocking, timeout) if got is None else got

    return acquire


def _limit(frame: FrameType, timeout: float | None, wait: Callable[[], object]) -> float | None:
    """Does a wait that has a time limit in its turn. Returns the limit that is left for it."""
    if timeout is None or (found := _name_for("limit", frame)) is None:
        return timeout
    return timeout if found[0].wait_for_thread(found[1], lambda _: bool(wait())) is None else 0


def _timed(has_succeeded: Callable[[Any, Any], object]) -> Callable[[Function], Function]:
    def wrapper_for(real: Function) -> Function:
        def wait(self: object, timeout: float | None = None) -> Any:
            if timeout is None or (found := _name_for("limit", sys._getframe(1))) is None:
                return real(self, timeout)
            results = []

            def attempt(_: _Note) -> bool:
                results.append(real(self, timeout))
                return bool(has_succeeded(self, results[0]))

            got = found[0].wait_for_thread(found[1], attempt)
            return results[0] if got else real(self, timeout if got is None else 0)

        return wait

    return wrapper_for


def _of_future(real: Function) -> Function:
    def result(future: "concurrent.futures.Future[Any]", timeout: float | None = None) -> Any:
        def wait() -> bool:
            with future._condition:
                return future._condition.wait_for(future.done, timeout)

        return real(future, _limit(sys._getframe(1), timeout, wait))

    return result


def _wait_for_futures(real: Function) -> Function:
    def wait(fs: Any, timeout: float | None = None, return_when: str = "ALL_COMPLETED") -> Any:
        fs = list(fs)

        def attempt() -> bool:
            done, others = real(fs, timeout, return_when)
            return not others or (bool(done) and return_when == "FIRST_COMPLETED")

        return real(fs, _limit(sys._getframe(1), timeout, attempt), return_when)

    return wait


def _get(real: Function) -> Function:
    def get(self: object, block: bool = True, timeout: float | None = None) -> Any:
        caller, calls = sys._getframe(1), ordering_calls()
        # A game looks into its queue in every frame, and has it to itself.
        if calls is None or (calls.threads.own == threading.get_ident() and timeout is None):
            return real(self, block, timeout)
        if caller.f_code is queue.Queue.get_nowait.__code__ and caller.f_back:
            caller = caller.f_back
        if (found := _name_for("item", caller)) is None:
            return real(self, block, timeout)
        items = []

        def attempt(note: _Note) -> bool:
            _taking.note = note
            try:
                items.append(real(self, block, timeout))
            except queue.Empty:
                return False
            finally:
                _taking.note = None
            return True

        got = calls.wait_for_thread(found[1], attempt)
        if got is None:
            return real(self, block, timeout)
        return items[0] if got else real(self, False)

    return get


def _take(real: Function) -> Function:
    """It runs with the queue locked, so no other thread's note comes in between."""

    def take(self: object) -> Any:
        if (note := getattr(_taking, "note", None)) is not None:
            note()
        return real(self)

    return take


# The compiled one would stop all of the browser's threads as it waits.
_SimpleQueue: Any = vars(queue)["_PySimpleQueue" if sys.platform == "emscripten" else "SimpleQueue"]


class SimpleQueue(_SimpleQueue):  # type: ignore[misc]
    """A queue whose waiting thread shows in its frame, which one in compiled code does not.

    An item is in `untaken` until its taker has left `_wait`.
    """

    __module__ = "queue"

    untaken: list[None]

    def __new__(cls, *arguments: Any, **named: Any) -> Self:
        made: Self = super().__new__(cls)
        made.untaken = []
        return made

    def put(self, item: Any, block: bool = True, timeout: float | None = None) -> None:
        self.untaken.append(None)
        super().put(item)

    def put_nowait(self, item: Any) -> None:
        SimpleQueue.put(self, item)

    def get_nowait(self) -> Any:
        return self._take(False)

    def _take(self, block: bool, timeout: float | None = None) -> Any:
        item = self._wait(block, timeout)
        self.untaken.pop()
        return item

    def _wait(self, block: bool, timeout: float | None) -> Any:
        return super().get(block, timeout)

    get = _get(_take)
