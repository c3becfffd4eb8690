"""The wrapper that records a Gymnasium environment."""

import os
import sys
import warnings
from pathlib import Path
from typing import Any

import gymnasium

from tickreel.errors import OutsideWarning, UsageError
from tickreel.gym.recording import Recording

_VECTOR = (
    "Record takes one environment, and this is a vector of them; wrap each one, as in "
    'gymnasium.make_vec(id, 4, "sync", wrappers=[lambda env: Record(env, "run.reel")]), and each '
    "gets a reel of its own."
)
_NOT_RECORDED = (
    "Setting {!r} is not recorded, so the reel will diverge if the environment depends on it; pass "
    "the value in the options of reset() instead."
)


class Record(gymnasium.Wrapper[Any, Any, Any, Any]):
    """A wrapper that records an environment into a reel, and changes nothing that it does.

    The reel begins at the first `reset`. If `path` exists, it is NAME-2.reel, unless `replace` is
    set. For a PettingZoo environment, this gives a wrapper of that library.
    """

    def __new__(cls, env: Any = None, *arguments: Any, **options: Any) -> Any:
        zoo = sys.modules.get("pettingzoo")
        if zoo is None or not isinstance(env, zoo.AECEnv | zoo.ParallelEnv):
            return super().__new__(cls)
        from tickreel.gym.multiagent import RecordAEC, RecordParallel

        kind = RecordAEC if isinstance(env, zoo.AECEnv) else RecordParallel
        return kind(env, *arguments, **options)

    def __init__(self, env: Any, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        if not isinstance(env, gymnasium.Env):
            raise UsageError(
                _VECTOR
                if hasattr(env, "num_envs")
                else f"Record takes a Gymnasium or PettingZoo environment, not a "
                f"{type(env).__name__}; pass one, such as gymnasium.make(id) returns."
            )
        super().__init__(env)
        self._recording = Recording(env, "gymnasium", path, replace=replace)

    @property
    def path(self) -> Path | None:
        """The latest reel's file, or None before the first `reset`."""
        return self._recording.path

    @property
    def spec(self) -> Any:  # type: ignore[override]
        """That of the environment within, so that what is made from it records nothing."""
        return self.env.spec

    def reset(self, **kwargs: Any) -> Any:
        return self._recording.reset(self.env, kwargs)

    def step(self, action: Any) -> Any:
        return self._recording.call(self.env, "step", action)

    def set_wrapper_attr(self, name: str, value: Any, **options: Any) -> Any:
        if self.env.has_wrapper_attr(name) and self.path is not None:
            warnings.warn(_NOT_RECORDED.format(name), OutsideWarning, stacklevel=2)
        return super().set_wrapper_attr(name, value, **options)

    def close(self) -> None:
        """Seals the reel, and closes the environment."""
        try:
            self._recording.close()
        finally:
            self.env.close()
