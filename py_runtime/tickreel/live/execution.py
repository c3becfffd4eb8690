"""Calls one executor, and turns what it returns or raises into an answer."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from tickreel.errors import BadValue
from tickreel.sim.credentials.logs import logger_named
from tickreel.sim.jobs import Job, encode_payload

logger = logger_named("tickreel")


class Execution(NamedTuple):
    """An executor at work. It runs within `executing`, and ends in `succeed` or `fail`."""

    job: Job
    executing: Callable[[], AbstractContextManager[None]]
    succeed: Callable[[bytes], None]
    fail: Callable[[str], None]

    def run(self, ask: Callable[[], Any], submit: Callable[[Callable[[], Any]], None]) -> None:
        """A plain function that returns an awaitable has it handed to `submit`."""
        try:
            with self.executing():
                value = ask()
        except BaseException as error:
            self._raised(error)
            return
        if inspect.isawaitable(value):
            submit(lambda: value)
        else:
            self._returned(value)

    async def run_async(self, ask: Callable[[], Awaitable[Any]]) -> None:
        try:
            with self.executing():
                value = await ask()
        except (asyncio.CancelledError, GeneratorExit):
            raise
        except BaseException as error:
            self._raised(error)
        else:
            self._returned(value)

    def _returned(self, value: object) -> None:
        try:
            encoded = encode_payload(self.job, "result", value)
        except Exception as error:
            logger.warning("An answer was refused: %s", error)
            self.fail(str(error) if isinstance(error, BadValue) else _describe(error))
        else:
            self.succeed(encoded)

    def _raised(self, error: BaseException) -> None:
        logger.info("The executor of job %r raised", self.job.name, exc_info=error)
        self.fail(_describe(error))
        # Ctrl-C is the caller's to handle. On another thread it would only stop that thread.
        on_main = threading.current_thread() is threading.main_thread()
        if isinstance(error, KeyboardInterrupt) and on_main:
            raise error


def _describe(error: BaseException) -> str:
    try:
        text = str(error)
    except Exception:  # a call must be answered, or else wait() never returns
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__
