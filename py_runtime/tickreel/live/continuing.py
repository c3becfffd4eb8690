"""A run that goes on from where another stood, even under another config."""

from collections.abc import Mapping
from typing import Any

import msgspec

from tickreel.live.executors import Executor
from tickreel.live.run import Run
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.jobs import Answer


class ResumePoint(msgspec.Struct, frozen=True, array_like=True):
    """A checkpoint with its state, and the answers that wait for the next tick."""

    checkpoint: Checkpoint
    waiting: list[Answer]


class ContinuedRun(Run[Any]):
    """A run that starts from a resume point. It asks for no job before `ask_again`."""

    def __init__(
        self,
        program: type[Any],
        *,
        config: Mapping[str, Any],
        seed: int,
        executors: Mapping[str, Executor],
        start: ResumePoint | None,
        rate: float = 30,
    ) -> None:
        super().__init__(program, config=config, seed=seed, rate=rate, executors=executors)
        if start is not None and start.checkpoint.tick > 0:
            self._engine.restore(start.checkpoint)
            self._go_on_with(self._engine, self._settings, start.waiting)

    def ask_again(self) -> None:
        """For the pending jobs that have no answer."""
        self._ask_unanswered()

    def flush(self) -> None:
        """Has the reel's file hold every tick so far."""
        with self._lock:
            if self._recorder is not None:
                self._recorder.writer.flush()
