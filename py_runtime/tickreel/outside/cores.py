"""The number of cores, which decides how many threads a pool has unless it is told."""

import functools
import os
import sys
from typing import Any

from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import OWN, current


@functools.cache
def install() -> None:
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, _recorded(getattr(os, name)))


def _recorded(real: Function) -> Function:
    @functools.wraps(real)
    def count() -> Any:
        app, caller = current(), sys._getframe(1)
        is_pool = caller.f_globals.get("__name__") == "concurrent.futures.thread"
        if app is None or not (is_pool or app.reader_of(caller) == OWN):
            return real()
        return app.readings.state("cores", real, None) or real()

    return count
