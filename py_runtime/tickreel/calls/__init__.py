"""What is recorded as a call: HTTP through the usual libraries, and functions marked `recorded`."""

import functools
from importlib import import_module
from types import ModuleType

from tickreel.outside import interception
from tickreel.outside.calls import jitter, locks, waits
from tickreel.outside.on_import import when_imported

# Each library's module, with the file here that wraps it.
_LIBRARIES = {
    "httpx": "httpx",
    "httpx2": "httpx",
    "requests.adapters": "requests",
    "urllib.request": "urllib",
}


@functools.cache
def install() -> None:
    """No library is imported for it, and outside a run each works as it did."""
    waits.install()
    locks.install()  # last, so that its wrappers are outermost and see the real caller
    jitter.install()
    when_imported("multiprocessing.pool", lambda _: interception.install())
    for name in _LIBRARIES:
        when_imported(name, _wrap)


def _wrap(module: ModuleType) -> None:
    import_module(f"{__name__}.{_LIBRARIES[module.__name__]}").wrap(module)
