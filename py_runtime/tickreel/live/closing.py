"""How a run and its reel end: by closing, by a crash, or at a reel's limits."""

import contextlib
import sys
import threading
from collections.abc import Sequence
from types import TracebackType
from typing import Self

from tickreel.errors import WriteFailed
from tickreel.live.endings import failure_of, is_crash, is_polite_stop
from tickreel.live.executors import ExecutorPool
from tickreel.live.recorder import Recorder
from tickreel.programs.crash_line import crash_checksums
from tickreel.reel.records import Crash, Ending
from tickreel.sim.crashes import crash_traceback, crash_type
from tickreel.sim.credentials.logs import logger_named
from tickreel.sim.engine import Engine
from tickreel.sim.jobs import Request
from tickreel.sim.tick import MAX_LABEL, MAX_TEXT, actor_label
from tickreel.sim.values.text import counted, storable

CLOSING_SECONDS = 10.0  # how long a reel that ends with its run waits for running executors
CLOSED = "The run is closed; start a new one."

logger = logger_named("tickreel")


class ClosableRun:
    """The part of a `Run` that holds its reel open. `_refusal` says why it cannot step now."""

    _engine: Engine
    _tells_of_answers: bool

    def __init__(
        self, pool: ExecutorPool, lock: "threading.RLock", recorder: Recorder | None
    ) -> None:
        self._pool, self._lock, self._recorder = pool, lock, recorder
        self._refusal: str | None = None
        self._earlier_error = sys.exception()
        self._patience = CLOSING_SECONDS

    def note(self, kind: str, text: str, actor: object = None) -> None:
        """Stores an observation, such as chat, that is shown and never executed."""
        if (recorder := self._recorder) is not None:
            kind, text = storable(kind, MAX_LABEL), storable(text, MAX_TEXT)
            recorder.add_note(kind, text, actor_label(actor))

    def stop_recording(self, *, abandon: bool = False) -> None:
        """Seals the reel, if there is one. The run and its pending jobs go on.

        Called during a step, it ends the reel with the tick before.
        """
        if abandon:
            self._seal("abandoned", error=self._error_at_hand())
        else:
            self._seal("finished")

    def close(self) -> None:
        """Records the answers of running executors, and seals the reel, as leaving `with` does."""
        self._close(self._error_at_hand())

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            if error is not None:
                self._end_with(error)
        finally:
            self._close(None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        """Leaves the caller's loop free for the executors that run on it."""
        try:
            if self._recorder is not None:
                await self._pool.drain_async(self._patience)
        finally:
            self._patience = 0
            self.__exit__(kind, error, traceback)

    def _close(self, error: BaseException | None) -> None:
        try:
            self._seal_after_answers("finished", error=error)
        finally:
            if self._refusal is not CLOSED and (
                self._tells_of_answers or self._pool.earlier.reused
            ):
                logger.warning(self._pool.earlier.summary)
            self._refusal = CLOSED
            self._pool.close()

    def _error_at_hand(self) -> BaseException | None:
        """The exception for which a `finally` or `except` block is ending the recording."""
        error = sys.exception()
        return error if isinstance(error, Exception) and error is not self._earlier_error else None

    def _record_crash(
        self, error: BaseException, inputs: bytes, dt: float | None, delivered: Sequence[int]
    ) -> None:
        if self._recorder is None:
            return
        if not is_crash(error):
            self._end_with(error)
            return
        crash = self._crash_of(error, inputs, dt, delivered)
        with contextlib.suppress(Exception):  # a second error would only hide the first
            self._seal_after_answers("crashed", crash)

    def _crash_of(
        self, error: BaseException, inputs: bytes, dt: float | None, delivered: Sequence[int]
    ) -> Crash:
        engine, details = self._engine, (crash_type(error), crash_traceback(error))
        checksums = crash_checksums(error, engine.program)
        return Crash(engine.number + 1, inputs, dt, list(delivered), *details, checksums=checksums)

    def _end_with(self, error: BaseException) -> None:
        """Seals the reel for an exception that is no crash of the program."""
        with contextlib.suppress(Exception):
            if is_polite_stop(error):
                self._seal_after_answers("exited")
            else:
                self._seal_after_answers("abandoned", error=error)

    def _cut(self, recorder: Recorder) -> WriteFailed:
        self._seal("cut")
        path = recorder.writer.file.path
        message = f"{path} has reached the limits of a reel and is sealed; start a new recording."
        return WriteFailed(message, str(path))

    def _seal(
        self, ending: Ending, crash: Crash | None = None, error: BaseException | None = None
    ) -> None:
        with self._lock:
            recorder, self._recorder = self._recorder, None
            if recorder is not None:
                failure = None if error is None else failure_of(error)
                between_ticks = self._refusal is None
                recorder.seal(ending, between_ticks=between_ticks, crash=crash, failure=failure)

    def _seal_after_answers(
        self, ending: Ending, crash: Crash | None = None, error: BaseException | None = None
    ) -> None:
        """For a run that cannot go on. Ctrl-C ends the wait, and still seals the reel."""
        recorder = self._recorder
        if recorder is None or recorder.is_writing:
            self._seal(ending, crash, error)
            return
        try:
            self._pool.drain(self._patience)
        finally:
            with self._lock:
                if given_up := self._pool.running():
                    text = _given_up(given_up)
                    logger.warning(text)
                    self.note("tickreel", text)
                self._seal(ending, crash, error)


def _given_up(requests: Sequence[Request]) -> str:
    listed = ", ".join(f"{request.id} ({request.job})" for request in requests[:10])
    return (
        f"The run ended without the answers of {counted(len(requests), 'running executor')}, for "
        f"request {listed}{', ...' * (len(requests) > 10)}. To keep such answers, call run.wait() "
        "before closing, or `await run.wait_async()` on an event loop."
    )
