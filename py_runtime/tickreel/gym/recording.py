"""When a wrapper begins and ends a reel, and under which name."""

import itertools
import multiprocessing.util
import os
from pathlib import Path
from typing import Any

from tickreel.errors import UsageError
from tickreel.gym.calls import CallRecorder
from tickreel.programs.environments.interfaces import Interface, call
from tickreel.programs.environments.program import WRAPPED
from tickreel.sim.credentials.logs import logger_named

logger = logger_named("tickreel")


class Recording:
    """The reels of one wrapper. A `reset` begins one if none is open.

    A copy, a pickle or a fork starts without a reel, and never replaces a file.
    """

    def __init__(
        self, env: Any, interface: Interface, path: str | os.PathLike[str], *, replace: bool
    ) -> None:
        self.path: Path | None = None
        self._interface, self._wanted, self._replaces = interface, Path(path).absolute(), replace
        self._calls: CallRecorder | None = None
        self._may_warn = True
        self._is_off = (wrapped := WRAPPED.get()) is not None
        if wrapped is not None:
            wrapped.append(env)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"path": None, "_calls": None, "_replaces": False, "_may_warn": False}

    def reset(self, env: Any, arguments: dict[str, Any]) -> Any:
        if self._calls is not None and self._calls.run.is_inherited:
            self._calls = None
        if self._calls is None and not self._is_off:
            self._begin(env)
        return self.call(env, "reset", arguments)

    def call(self, env: Any, method: str, argument: Any) -> Any:
        calls = self._calls
        if calls is not None and calls.run.is_open:
            return calls.call(method, argument)
        returned = call(env, method, argument)
        if self._may_warn and not self._is_off:
            self._may_warn = False
            logger.warning(f"Steps before the first reset() do not get into {self._wanted}.")
        return returned

    def close(self) -> None:
        self._calls, calls = None, self._calls
        if calls is not None:
            calls.run.close()

    def _begin(self, env: Any) -> None:
        calls, wanted = CallRecorder(env, self._interface), self._wanted
        numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
        for path in itertools.chain([wanted], numbered):
            replace, self._replaces = self._replaces, False
            try:
                if replace or not path.is_file():
                    calls.run.begin(path, replace=replace)
                    break
            except UsageError:
                if not path.is_file():  # otherwise another wrapper was first
                    raise
        if path != wanted:
            logger.warning(f"{wanted} exists, so this environment records to {path.name}.")
        self.path, self._calls, self._may_warn = path, calls, False
        # Unlike atexit, this also runs as a worker process ends.
        multiprocessing.util.Finalize(self, calls.run.close, exitpriority=0)
