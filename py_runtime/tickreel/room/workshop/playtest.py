"""One traveler in a room that runs in the page, and is recorded from its first tick."""

import itertools
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tickreel.errors import UsageError
from tickreel.film.feed import Feed, FeedFrame
from tickreel.live.continuing import ContinuedRun, ResumePoint
from tickreel.live.executors import Executor
from tickreel.programs.classes import ProgramLike
from tickreel.programs.finding import find_program
from tickreel.reel.reader import ReelFile
from tickreel.replay.seeking import Seeker
from tickreel.room import Receipt, Room
from tickreel.room.behavior.runtime import PARKED
from tickreel.room.setup import ECHO, echo
from tickreel.room.views.hud import Ack, Hud
from tickreel.room.workshop.messages import PlayStart, Remark, StepResult

MOST_TICKS_A_STEP = 30
NO_EXECUTOR = "The page has no executor for this job; play on a host that has one."
_REPORTED_MARKS = ("fault", "parked", "dropped")


class Start(NamedTuple):
    program: type[Room]
    config: Mapping[str, Any]
    seed: int
    rate: float = 30
    resume_point: ResumePoint | None = None

    @classmethod
    def in_reel(
        cls, path: Path, programs: Iterable[ProgramLike], tick: int | None = None
    ) -> "Start":
        """At a tick that matches its digest, by default the last."""
        with ReelFile(path) as reel:
            program = find_program(reel.header, programs, any_revision=False)
            if not issubclass(room := program.definition, Room):
                raise UsageError("Only the reel of a room can be played from here.")
            last = reel.last_tick if tick is None else tick
            if not reel.baseline.tick <= last <= reel.last_tick:
                raise UsageError(f"The reel has no tick {last:,}.")
            checkpoint = Seeker(reel, program).seek(last).checkpoint()
            if checkpoint is None:
                raise UsageError("The room crashed on this tick; play from an earlier one.")
            resume_point = ResumePoint(checkpoint, [])
            return cls(room, reel.config, reel.seed, reel.header.rate, resume_point)


class Playtest:
    """A recorded run with one player. Other travelers in the room stay where they stand."""

    def __init__(self, start: Start, feed: Feed, traveler: str | None = None) -> None:
        self._feed = feed
        self._rate = start.rate
        self._unserved: list[str] = []
        jobs = start.config["world"].get("jobs", {})
        self._run = ContinuedRun(
            start.program,
            config=start.config,
            seed=start.seed,
            rate=start.rate,
            executors={job: echo if job == ECHO else self._lacking(job) for job in jobs},
            start=start.resume_point,
        )
        self._room: Room = self._run.sim
        self._traveler = traveler if traveler and traveler in self._room.present else self._own_id()
        self._folder = tempfile.TemporaryDirectory(prefix="tickreel-play-")
        self._path = Path(self._folder.name, "play.reel")
        self._place: str | None = None
        self._hud: Hud | None = None
        self._remarks: list[Remark] = []
        self._run.start_recording(self._path)
        self._run.ask_again()
        self._join()
        self._remark_on_parked()

    def welcome(self) -> PlayStart:
        traveler, room = self._traveler, self._room
        seq = room.hud(traveler).seq
        return PlayStart(traveler, room.present[traveler], room.world.file.name, seq, self._rate)

    def step(self, intents: list[dict[str, Any]], ticks: int) -> StepResult:
        asked = [{**intent, "traveler": self._traveler} for intent in intents]
        asked = [intent for intent in asked if intent.get("kind") not in ("join", "leave")]
        answered = zip(asked, self._tick(asked), strict=True)
        acks = [Ack(intent["seq"], *receipt) for intent, receipt in answered if "seq" in intent]
        for _ in range(min(ticks, MOST_TICKS_A_STEP) - 1):
            self._tick([])
        remarks, self._remarks = self._remarks, []
        return StepResult(self._run.tick, [*acks, *self._updates()], remarks)

    def reel_so_far(self) -> bytes:
        self._run.flush()
        return self._path.read_bytes()

    def finish(self) -> bytes:
        with self._folder:
            self._run.close()
            return self._path.read_bytes()

    def _own_id(self) -> str:
        ids = (f"player-{number}" for number in itertools.count(1))
        return next(id for id in ids if not self._room.world.has(id))

    def _join(self) -> None:
        halts = [
            {"kind": "move", "traveler": each, "dx": 0, "dy": 0} for each in self._room.present
        ]
        *_, receipt = self._tick(
            [*halts, {"kind": "join", "traveler": self._traveler, "name": "Player"}]
        )
        if not receipt.accepted:
            self.finish()
            raise UsageError(f"You cannot join: {receipt.text}.")

    def _remark_on_parked(self) -> None:
        """A behavior that was parked before this run began leaves no mark in it."""
        told = {(remark.object, remark.text) for remark in self._remarks}
        for id in self._room.world.objects:
            health = self._room.health(id)
            if health and health.parked and (id, PARKED.capitalize()) not in told:
                text = f"{PARKED.capitalize()}. Its last fault was at {health.fault_path}"
                self._remarks.append(Remark(self._run.tick, id, text))

    def _tick(self, inputs: list[dict[str, Any]]) -> list[Receipt]:
        receipts: list[Receipt] = self._run.step(inputs)
        tick = self._run.tick
        for kind, text, actor in self._run.marks:
            if kind in _REPORTED_MARKS:
                self._remarks.append(Remark(tick, actor, text))
        while self._unserved:
            text = f"The job {self._unserved.pop(0)!r} fails. {NO_EXECUTOR}"
            self._remarks.append(Remark(tick, None, text))
        return receipts

    def _updates(self) -> list[FeedFrame | Hud]:
        frames = self._feed.film_tick(self._room, self._run.tick)
        hud = self._room.hud(self._traveler)
        updates: list[FeedFrame | Hud] = []
        if hud.place != self._place:
            updates.append(self._feed.whole(hud.place))
        elif hud.place in frames:
            updates.append(frames[hud.place])
        if hud != self._hud:
            updates.append(hud)
        self._place, self._hud = hud.place, hud
        return updates

    def _lacking(self, job: str) -> Executor:
        def fail(request: object) -> None:
            self._unserved.append(job)
            raise LookupError(NO_EXECUTOR)

        return fail
