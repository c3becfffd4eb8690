"""The room while it is hosted: opening it from the store, its clock, and closing it."""

import asyncio
import secrets
import time
from collections.abc import Collection

from tickreel.errors import UsageError
from tickreel.live.journaling import JournaledRun, Tell
from tickreel.room.host.access import Identities
from tickreel.room.host.archive import TravelerArchive, naming_carriers, require_archiving
from tickreel.room.host.arrivals import Arrivals
from tickreel.room.host.chat import RecentChat
from tickreel.room.host.committer import JournalCommitter
from tickreel.room.host.holdings import Holding, holdings_in
from tickreel.room.host.journal import Journal
from tickreel.room.host.losses import require_confirmed
from tickreel.room.host.messages import RESTARTING, Chat, RoomView, Say
from tickreel.room.host.players import ConnectedPlayers, Player, as_text
from tickreel.room.host.recovery import refuse_losses, resume_point_after, world_to_run
from tickreel.room.host.settings import MAX_RECORDED_CHAT, RATE, HostSettings
from tickreel.room.host.store import RoomDatabase
from tickreel.room.host.takes import Conflict, Takes
from tickreel.room.host.verifier import FOLDER, Verifier
from tickreel.room.setup import RoomSetup, is_bundled
from tickreel.sim.credentials.logs import logger_named

CHECKPOINT_EVERY = 450
_MOST_SECONDS_BEHIND = 0.25
_LAST_COMMIT_SECONDS = 10

logger = logger_named("tickreel.room.host")


class LiveRoom:
    """A hosted room. Making one takes the room over, unless its state does not fit the world."""

    def __init__(self, setup: RoomSetup, settings: HostSettings) -> None:
        (settings.data / FOLDER).mkdir(parents=True, exist_ok=True)
        self.settings = settings
        self._store = store = RoomDatabase(settings)
        self._file_revision, seed = setup.revision, store.prepare().seed
        self.setup = setup = world_to_run(setup, store, replace=settings.replace)
        # A trial first, so that a start that is refused leaves a running host alone.
        self._restored(setup, seed, lambda record: None).close()
        row = store.take_over()
        self.journal = Journal(row.position)
        self.run = self._restored(setup, row.seed, self.journal.add)
        self.takes = Takes(store.takes(), self.run, self.journal, settings)
        self.takes.note_interruptions()
        self._begin_run()
        self._archive = TravelerArchive(self.run.sim, store, self.journal)
        store.commit(self.journal.cut()[0])
        self.committer = JournalCommitter(store, self.journal)
        self.verifier = Verifier(self.takes, self.journal, self.committer, settings, row.fence)
        self.connected = ConnectedPlayers(self.run.sim, self.journal, Identities(row.secret))
        self.connected.feed.film_tick(self.run.sim, self.run.tick)  # a large map takes a while
        self.chat = RecentChat()
        self._arrivals = Arrivals(self.connected, store, self.committer)
        self.is_open = True

    async def play(self, stop: asyncio.Event) -> None:
        """Until `stop` is set. Raises TakenOver, or what the room's step has raised."""
        committer = asyncio.create_task(self.committer.run())
        works = self._clock(), self.verifier.run(), self._arrivals.run(), stop.wait()
        others = [asyncio.create_task(work) for work in works]
        try:
            self.run.ask_again()
            ended, _ = await asyncio.wait([committer, *others], return_when=asyncio.FIRST_COMPLETED)
            self.is_open = False
            for task in others:
                task.cancel()
            if committer not in ended:
                await self._write_last(has_crashed=others[0] in ended)
            for task in ended:
                if isinstance(result := task.result(), SystemExit):
                    raise result
        finally:
            self.is_open = False
            for task in (committer, *others):
                task.cancel()
            for player in self.connected.players.values():
                player.drop(RESTARTING, "The host has stopped.")
            self.run.close()
            self._store.close()

    def tick(self) -> None:
        archiving = self._archive.before_tick(self.run.sim, self.connected.players)
        asked = [*((None, intent) for intent in archiving), *self.connected.gather()]
        receipts = self.run.step([intent for _, intent in asked])
        joins = [intent for _, intent in asked if intent["kind"] == "join"]
        self._archive.after_tick(self.run.sim, joins)  # first, as it may refuse the changes
        self.journal.add_changes(self.run.last_changes)
        self._arrivals.after_tick()
        if self.run.tick % CHECKPOINT_EVERY == 0:
            self.journal.add_checkpoint(self.run.resume_point())
        self.takes.after_tick()
        self.connected.answer(asked, receipts)
        self.connected.show(self.run.tick)

    def apply(self, setup: RoomSetup, base: str, confirmation: str = "") -> None:
        """Goes on with another revision of the world. If this raises, nothing has changed."""
        if self.run.sim.world.revision not in (base, setup.revision):
            raise Conflict("Somebody has applied a newer revision; load that one first.")
        if self.takes.running is not None:
            raise Conflict("A take is being recorded, and has one world; finish it first.")
        require_confirmed(self.run.sim.world, setup, self.holders_of, confirmation)
        with naming_carriers(lambda numbers: self._archive.carriers):
            self.run.reconfigure(setup.config, setup.program, executors=setup.executors)
        self.setup, self.connected.room = setup, self.run.sim
        self._begin_run()

    def holders_of(self, items: Collection[str]) -> list[Holding]:
        """The travelers, present or absent, and the chests that have these items."""
        room = self.run.sim
        held = holdings_in(room.snapshot(), room.world, self._archive.carriers)
        return [each for each in held if each.item in items]

    def say(self, player: Player, said: Say) -> None:
        text, id = said.text, said.id or secrets.token_hex(8)
        if player.place is None or not text.strip():
            return
        if line := self.chat.find(player.traveler, id):
            player.send(line)
        elif self.committer.trouble or not player.chat_rate.take():
            player.send(Chat(None, "Host", "That line was not sent; wait a moment.", id))
        else:
            self._announce()  # nobody's line is recorded before they are told
            self.takes.add_chat(player.traveler, text)
            line = Chat(player.traveler, player.name or "", text, id)
            self.chat.add(line)
            self.connected.tell_all(as_text(line))

    def view(self) -> RoomView:
        room, settings = self.connected.room, self.settings
        return RoomView(
            world=room.world.file.name,
            revision=room.world.revision,
            tick=self.run.tick,
            rate=RATE,
            players=list(room.present.values()),
            jobs_pending=self.run.jobs_pending,
            trouble=self.committer.trouble,
            keep_takes=settings.keep_takes,
            take_bytes=settings.take_bytes,
            chat_cap=MAX_RECORDED_CHAT,
            studio_lacks_operator=not (settings.publish or is_bundled(self.setup.program)),
            takes=[self.takes.view(take) for take in self.takes.all.values()],
        )

    def _begin_run(self) -> None:
        is_applied = self.run.sim.world.revision != self._file_revision
        self.journal.add_header(self.run.header, self._file_revision if is_applied else None)
        self.journal.add_checkpoint(self.run.resume_point())

    def _restored(self, setup: RoomSetup, seed: int, tell: Tell) -> JournaledRun:
        program, config, executors, *_ = setup
        start = resume_point_after(self._store.tail())
        try:
            with naming_carriers(self._store.names_of):
                run = JournaledRun(
                    program, config=config, seed=seed, executors=executors, tell=tell, start=start
                )
            refuse_losses(start, run.sim, self._store, self.settings.take_away)
            require_archiving(run.sim)
        except UsageError as error:
            raise UsageError(
                f"The stored room is unchanged, and cannot go on so. {error}"
            ) from None
        return run

    async def _clock(self) -> SystemExit:
        """Ticks until a step raises. A short delay is made up for, and a long one is not."""
        due = time.monotonic()
        while True:
            if self.committer.trouble is None:
                try:
                    self.tick()
                except SystemExit as exit:  # raised in a task, it would stop the last commit too
                    return exit
            self._announce()
            self.committer.nudge()
            now = time.monotonic()
            due = max(due + 1 / RATE, now - _MOST_SECONDS_BEHIND)
            await asyncio.sleep(max(0, due - now))

    def _announce(self) -> None:
        paused = self.committer.trouble is not None
        self.connected.announce(paused=paused, chat_recorded=self.takes.records_chat)

    async def _write_last(self, *, has_crashed: bool) -> None:
        if has_crashed:
            self.takes.end_with_error()
        elif self.takes.running is not None:
            self.takes.seal("finished", "The host was stopped.")
        else:
            self.journal.add_checkpoint(self.run.resume_point())
        if not await self.committer.is_durable_within(_LAST_COMMIT_SECONDS):
            logger.warning("The last moments could not be saved. None of them was acknowledged.")
