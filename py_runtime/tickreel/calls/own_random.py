"""Keeps what a recorded function draws from moving the program's generators, as replay skips it."""

import contextlib
import os
import sys
import threading
from collections.abc import Awaitable, Generator, Iterator
from typing import Any

from tickreel.outside.generators import swap_in
from tickreel.outside.random import program_source, seeded

_lock = threading.Lock()
_users = 0
_programs: Any = None


def own_random() -> contextlib.AbstractContextManager[None]:
    return seeded(program_source(), int.from_bytes(os.urandom(16)))


@contextlib.contextmanager
def own_numpy() -> Iterator[None]:
    """numpy has one generator for all threads, so the last function to end puts it back."""
    global _users, _programs
    if "numpy" not in sys.modules:
        yield
        return
    module = sys.modules["numpy"].random
    with _lock:
        if not _users:
            _programs = swap_in(module, module.PCG64(list(os.urandom(16))), {"has_gauss": 0})
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                swap_in(module, *_programs)


class WithOwnNumpy:
    """`own_numpy` for each stretch of a coroutine, since other tasks run in between."""

    def __init__(self, work: Awaitable[Any]) -> None:
        self._steps = work.__await__()

    def __await__(self) -> Generator[Any, Any, Any]:
        go_on, given = self._steps.send, None
        while True:
            try:
                with own_numpy():
                    awaited = go_on(given)
            except StopIteration as end:
                return end.value
            try:
                go_on, given = self._steps.send, (yield awaited)
            except BaseException as error:
                go_on, given = self._steps.throw, error
