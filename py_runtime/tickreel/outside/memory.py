"""Keeps what the process has freed out of a program's state, where `numpy.empty` would put it."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_swapping = threading.Lock()


@contextmanager
def cleared_arrays() -> Iterator[None]:
    """Has `numpy.empty` and `empty_like` give zeros, which they always may."""
    numpy: Any = sys.modules.get("numpy")
    # numba knows these functions by their identity.
    if numpy is None or "numba" in sys.modules or not _swapping.acquire(blocking=False):
        yield
        return
    real = numpy.empty, numpy.empty_like

    def clearing(make: Callable[..., Any]) -> Callable[..., Any]:
        def cleared(*arguments: Any, **options: Any) -> Any:
            array = make(*arguments, **options)
            if type(array) is numpy.ndarray and not array.dtype.hasobject:
                array[...] = numpy.zeros((), array.dtype)
            return array

        return cleared

    numpy.empty, numpy.empty_like = map(clearing, real)
    try:
        yield
    finally:
        numpy.empty, numpy.empty_like = real
        _swapping.release()
