"""Commits the journal in groups, on a thread, so that no tick waits for the database."""

import asyncio
import contextlib
import queue
import threading
import time
from concurrent.futures import Future

from tickreel.room.host.database import DatabaseFailed
from tickreel.room.host.journal import Journal
from tickreel.room.host.store import Batch, RoomDatabase
from tickreel.sim.credentials.logs import logger_named

IDLE_SECONDS = 0.5
RETRY_SECONDS = 0.5
SLOW_SECONDS = 2.0

logger = logger_named("tickreel.room.host")


class JournalCommitter:
    """The journal's writer. While it has `trouble` the room pauses, so that little piles up."""

    def __init__(self, store: RoomDatabase, journal: Journal) -> None:
        self._store = store
        self._journal = journal
        self._handed_over = queue.SimpleQueue[tuple[Batch, Future[None]] | None]()
        self._wanted = asyncio.Event()
        self._ended = asyncio.Event()
        self._failure: str | None = None
        self._began: float | None = None

    @property
    def trouble(self) -> str | None:
        is_slow = self._began is not None and time.monotonic() - self._began > SLOW_SECONDS
        return self._failure or ("The database does not answer." if is_slow else None)

    def nudge(self) -> None:
        if self._journal.is_urgent:
            self._wanted.set()

    async def durable(self) -> None:
        """Returns when all that has happened so far is committed."""
        done = asyncio.Event()
        self._journal.once_durable(done.set)
        self.nudge()
        await done.wait()

    async def is_durable_within(self, seconds: float) -> bool:
        """It gives up at once if `run` ends."""
        written = asyncio.create_task(self.durable())
        ended = asyncio.create_task(self._ended.wait())
        try:
            done, _ = await asyncio.wait(
                [written, ended], timeout=seconds, return_when=asyncio.FIRST_COMPLETED
            )
        finally:
            written.cancel()
            ended.cancel()
        return written in done

    async def run(self) -> None:
        """Ends only by raising TakenOver, or by being cancelled."""
        # A daemon, so that a database that hangs cannot keep the process from ending.
        threading.Thread(target=self._write, name="tickreel-journal", daemon=True).start()
        try:
            while True:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(IDLE_SECONDS):
                        await self._wanted.wait()
                self._wanted.clear()
                batch, waiting = self._journal.cut()
                await self._commit(batch)
                for then in waiting:
                    then()
        finally:
            self._handed_over.put(None)
            self._ended.set()

    async def _commit(self, batch: Batch) -> None:
        self._began = time.monotonic()
        while True:
            committed = Future[None]()
            self._handed_over.put((batch, committed))
            try:
                await asyncio.wrap_future(committed)
                break
            except DatabaseFailed as error:
                if self._failure is None:
                    logger.warning("%s The room is paused.", error)
                self._failure = str(error)
            await asyncio.sleep(RETRY_SECONDS)
        if self._failure is not None:
            logger.warning("The database is back, and the room goes on.")
        self._failure = self._began = None

    def _write(self) -> None:
        for batch, committed in iter(self._handed_over.get, None):
            if committed.set_running_or_notify_cancel():
                try:
                    self._store.commit(batch)
                except Exception as error:
                    committed.set_exception(error)
                else:
                    committed.set_result(None)
