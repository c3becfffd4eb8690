"""Names each task and each piece of work on a thread by who started it, and in what order.

Such a name is the same in every run, though the threads are not.
"""

import asyncio
import threading
import zlib
from collections import Counter
from typing import Any
from weakref import WeakKeyDictionary

# Of one caller between two answers, or a loop around a lock or a clock would fill the reel.
MOST_NOTES = 2000


class Caller:
    """One task, one piece of work on a thread, or the program's own thread."""

    def __init__(self, name: int = 0) -> None:
        self.name = name
        self.has_called = self.has_started = False
        self.notes_left = MOST_NOTES
        self.kept: dict[object, Any] = {}  # for wrappers, each under a key of its own
        self._counts: Counter[str] = Counter()

    def next_note(self, kind: str) -> int | None:
        """The name for a lock that it takes or a clock that it reads, unless those are too many."""
        self.notes_left -= 1
        return self.next_name(kind) if self.notes_left >= 0 else None

    def next_name(self, kind: str) -> int:
        """For the next thing of this kind that it starts."""
        self.has_started = True
        self._counts[kind] += 1
        return zlib.crc32(f"{self.name} {kind} {self._counts[kind]}".encode())


class Callers:
    """The callers on one thread. It is no subclass of `local`, which the browser replaces."""

    def __init__(self) -> None:
        self._local = threading.local()

    @property
    def of_thread(self) -> Caller:
        if (caller := getattr(self._local, "caller", None)) is None:
            caller = self._local.caller = Caller()
        return caller

    @of_thread.setter
    def of_thread(self, caller: Caller) -> None:
        self._local.caller = caller

    @property
    def of_tasks(self) -> WeakKeyDictionary[object, Caller]:
        if (tasks := getattr(self._local, "tasks", None)) is None:
            tasks = self._local.tasks = WeakKeyDictionary[object, Caller]()
        return tasks

    @property
    def current(self) -> Caller:
        loop = asyncio._get_running_loop()
        task = None if loop is None else asyncio.current_task(loop)
        return self.of_thread if task is None else self.of_tasks.get(task, self.of_thread)
