"""The wrappers that record PettingZoo environments."""

import os
from pathlib import Path
from typing import Any, ClassVar

from pettingzoo.utils import BaseParallelWrapper, BaseWrapper

from tickreel.gym.recording import Recording
from tickreel.programs.environments.interfaces import Interface


class _Recorded:
    """What the wrappers of both interfaces do."""

    _interface: ClassVar[Interface]

    def __init__(self, env: Any, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        self.env = env
        self._recording = Recording(env, self._interface, path, replace=replace)

    @property
    def path(self) -> Path | None:
        return self._recording.path

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        return self._recording.reset(self.env, {"seed": seed, "options": options})

    def close(self) -> None:
        try:
            self._recording.close()
        finally:
            self.env.close()


class RecordAEC(_Recorded, BaseWrapper):  # type: ignore[misc]
    """`Record` for agents that take turns."""

    _interface = "aec"

    def step(self, action: Any) -> None:
        self._recording.call(self.env, "step", action)


class RecordParallel(_Recorded, BaseParallelWrapper):  # type: ignore[misc]
    """`Record` for agents that act at once."""

    _interface = "parallel"

    def step(self, actions: Any) -> Any:
        return self._recording.call(self.env, "step", actions)
