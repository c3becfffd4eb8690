"""Exports and verifies sealed takes, one at a time, in other processes."""

import asyncio
import contextlib
import copy
import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tickreel.errors import TickreelError, WriteFailed
from tickreel.native.process import Environment, run_in_child
from tickreel.native.process.child import without_timeout
from tickreel.native.verify import VerifyOptions, check_reels
from tickreel.reports.report import Report
from tickreel.room.host.committer import JournalCommitter
from tickreel.room.host.export import export_take
from tickreel.room.host.journal import Journal
from tickreel.room.host.schema import TakeRow
from tickreel.room.host.settings import HostSettings
from tickreel.room.host.store import RoomDatabase
from tickreel.room.host.takes import Takes
from tickreel.sim.values.text import counted, storable

FOLDER = "takes"
_EXPORT = re.compile(r"[0-9a-f]{12}-(\d+)\.reel")
_LONGEST_MESSAGE = 1000


def discard(export: Path) -> None:
    """One that cannot be deleted is no reason to stop the room. The next start tries again."""
    with contextlib.suppress(OSError):
        export.unlink()


@dataclass(repr=False)
class Verifier:
    """The task that turns each sealed take into a verified reel.

    A file's name has its host's fence, so that a replaced host overwrites none of the next one's.
    """

    takes: Takes
    journal: Journal
    committer: JournalCommitter
    settings: HostSettings
    fence: int

    def __post_init__(self) -> None:
        self.folder = self.settings.data / FOLDER
        self._wanted = asyncio.Event()
        self.takes.on_sealed = self._wanted.set

    def file_of(self, take: TakeRow) -> Path | None:
        """An export that has gone is built again from the journal."""
        if take.status != "ready" or take.file is None:
            return None
        if (self.folder / take.file).is_file():
            return self.folder / take.file
        take.status, take.file, take.verdict, take.message = "sealed", None, None, None
        self._wanted.set()
        return None

    async def run(self) -> None:
        self._tidy()
        while True:
            self._wanted.clear()
            sealed = [take for take in self.takes.all.values() if take.status == "sealed"]
            await (self._verify(sealed[0]) if sealed else self._wanted.wait())

    def _tidy(self) -> None:
        wanted = {self.file_of(take) for take in self.takes.all.values()}
        for path in self.folder.iterdir():
            found = _EXPORT.fullmatch(path.name)
            if found and int(found[1]) < self.fence and path not in wanted:
                discard(path)

    async def _verify(self, take: TakeRow) -> None:
        take.status, take.message = "verifying", None
        self.journal.save(take)
        await self.committer.durable()
        path, ended = self.folder / f"{take.id}-{self.fence}.reel", threading.Event()

        def is_cancelled() -> bool:
            return ended.is_set() or take.status != "verifying"

        work = partial(_export_and_verify, self.settings, copy.copy(take), path, is_cancelled)
        try:
            report, size = await asyncio.to_thread(work)
        finally:
            ended.set()
        if take.status != "verifying" or report.verdict == "interrupted":
            discard(path)
        if take.status != "verifying":
            return
        # PostgreSQL would refuse this character at every try, and so pause the room for good.
        take.message = storable(_message_for(take, report), _LONGEST_MESSAGE).replace("\0", "")
        if report.verdict == "interrupted":
            take.status = "interrupted"
        else:
            take.status, take.file, take.size = "ready", path.name, size
            take.verdict = report.verdict
        self.journal.save(take)
        await self.committer.durable()


def _message_for(take: TakeRow, report: Report) -> str:
    """A report's advice on an incomplete reel is for those who record in their own code."""
    if report.verdict != "incomplete":
        return report.message
    if report.ticks == 0:
        return "The take ended before its first tick was saved."
    matched = f"Its {counted(report.ticks, 'tick')} matched."
    if take.recovered:
        return (
            f"The take was recovered, and has every action that was acknowledged. {matched} "
            "The last moments before the host ended may be missing."
        )
    if report.jobs_pending:
        return f"{matched} It lacks the results of {counted(report.jobs_pending, 'pending job')}."
    return f"{matched} The take ended too abruptly to store its last state."


def _export_and_verify(
    settings: HostSettings, take: TakeRow, path: Path, is_cancelled: Callable[[], bool]
) -> tuple[Report, int]:
    try:
        export = partial(_export, settings, take, path)
        run_in_child(export, Environment.current(), is_cancelled)
        options = VerifyOptions(settings.operators, fresh=True)
        [report] = check_reels([path], options, lambda *_: None, is_cancelled)
        return report, path.stat().st_size
    except (TickreelError, OSError) as error:
        problem = str(error)
    finally:
        if is_cancelled():  # nobody waits for this any more, if the host has ended
            discard(path)
    return Report(file=path.name, verdict="interrupted", message=problem), 0


@without_timeout()  # it runs no program, and may wait for the database
def _export(settings: HostSettings, take: TakeRow, path: Path) -> None:
    try:
        path.parent.mkdir(exist_ok=True)
        with contextlib.closing(RoomDatabase(settings)) as store:
            export_take(store, take, path)
        with path.open("rb+") as file:
            os.fsync(file.fileno())  # before the database says that it is there
    except (WriteFailed, OSError) as error:
        cause = os.strerror(error.errno or 0).lower()
        message = f"The reel cannot be written ({cause}). The journal still has the take."
        raise WriteFailed(message, str(path), error.errno) from None
