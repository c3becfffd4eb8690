"""Wraps a library as soon as it is imported, without importing it for an app that never does."""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from tickreel.outside.surroundings import current

Callback = Callable[[ModuleType], None]


def when_imported(name: str, callback: Callback) -> None:
    """Calls back once, at once if the module is there. What its import reads or prints is not
    the app's doing, so that is not recorded."""
    if (module := sys.modules.get(name)) is not None:
        callback(module)
        return
    _finder.waiting[name].append(callback)
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)


class _Finder(MetaPathFinder):
    """A finder that leaves the finding to the others."""

    def __init__(self) -> None:
        self.waiting: defaultdict[str, list[Callback]] = defaultdict(list)
        self._asking: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.waiting or name in self._asking:
            return None
        self._asking.add(name)
        try:
            spec = find_spec(name)
        finally:
            self._asking.discard(name)
        if spec is not None and spec.loader is not None:
            spec.loader = _Loader(spec, spec.loader)
        return spec


class _Loader(Loader):
    """A module's own loader, followed by the callbacks."""

    def __init__(self, spec: ModuleSpec, real: Loader) -> None:
        self._spec, self._real = spec, real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._real.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._real
        with app.paused() if (app := current()) else nullcontext():
            self._real.exec_module(module)
            for callback in _finder.waiting.pop(self._spec.name, ()):
                callback(sys.modules[self._spec.name])


_finder = _Finder()
