"""Gives a module that is being imported random numbers of its own.

What a library draws then depends on its version, on what else is installed, and on whether the
process has imported it before. None of that may shift the numbers of the program.
"""

import functools
import random
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from importlib.machinery import ExtensionFileLoader, SourceFileLoader, SourcelessFileLoader
from types import ModuleType
from typing import Any

# From a module's name and file, the block in which it runs, or None to leave it alone.
Isolation = Callable[[str, str], AbstractContextManager[None] | None]
ISOLATION: ContextVar[Isolation | None] = ContextVar("tickreel.isolation", default=None)
_elsewhere: Isolation | None = None


def seed_of_module(seed: int, name: str) -> int:
    """What a module draws may well reach the program, so it follows from the run's seed too."""
    return zlib.crc32(f"{seed:x} {name}".encode())


@contextmanager
def reseeded(generator: Any, seed: int) -> Iterator[None]:
    """Seeds the module `random` or `numpy.random`, and puts its state back afterwards."""
    is_numpy = generator is not random
    before = generator.get_state(legacy=False) if is_numpy else random.getstate()
    generator.seed(seed)
    try:
        yield
    finally:
        (generator.set_state if is_numpy else random.setstate)(before)


@contextmanager
def isolating(isolation: Isolation) -> Iterator[None]:
    token = ISOLATION.set(isolation)
    try:
        yield
    finally:
        ISOLATION.reset(token)


def isolate_on_every_thread(isolation: Isolation) -> None:
    """It counts wherever `ISOLATION` is not set."""
    global _elsewhere
    _elsewhere = isolation
    install()


@functools.cache
def install() -> None:
    for loader in (SourceFileLoader, SourcelessFileLoader, ExtensionFileLoader):
        loader.exec_module = _ExecModule(loader.exec_module)  # type: ignore[method-assign,assignment]


class _ExecModule:
    """A loader's method. Unlike a wrapper, it is in no traceback of a module that is left alone."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def __get__(self, loader: Any, kind: type | None = None) -> Any:
        run, isolation = self._real.__get__(loader, kind), ISOLATION.get() or _elsewhere
        if loader is None or isolation is None or _never_draws(loader.name):
            return run
        if (block := isolation(loader.name, str(loader.path))) is None:
            return run

        def exec_module(module: ModuleType) -> None:
            with block:
                run(module)

        return exec_module


def _never_draws(module: str) -> bool:
    package, _, within = module.partition(".")
    is_part_of_numpy = package == "numpy" and bool(within)  # whose generator may be half made
    return package in sys.stdlib_module_names or package == "tickreel" or is_part_of_numpy
