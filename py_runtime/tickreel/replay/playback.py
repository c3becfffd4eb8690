"""Steps a program through a reel's ticks, and compares what it does with what was recorded."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NoReturn

from tickreel.calls import install as install_calls
from tickreel.calls.settings import variables_for
from tickreel.errors import (
    Damaged,
    Diverged,
    Interrupted,
    ModuleUnavailable,
    OtherCall,
    OutsideCall,
    PackageMissing,
    ProgramRefused,
    Unsupported,
)
from tickreel.outside.calls.events import Event
from tickreel.outside.calls.replayed import ReplayedCalls
from tickreel.outside.guard import Guard
from tickreel.outside.stand_ins import blamed_for
from tickreel.outside.variables import show_variables
from tickreel.programs.crash_line import crash_checksums
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import Crash, Seal
from tickreel.reel.ticks import RecordedTick, Walk
from tickreel.replay.calls import mismatch_of
from tickreel.replay.change_trail import ChangeTrail
from tickreel.replay.job_checks import compare_requests, results_of
from tickreel.reports.reasons import Mismatch, MismatchKind
from tickreel.sim.crashes import crash_type
from tickreel.sim.credentials import blank
from tickreel.sim.engine import Engine
from tickreel.sim.hashes import Checkpoint, tick_digest
from tickreel.sim.jobs import Answer, Result
from tickreel.sim.program import Program
from tickreel.sim.values.encoding import encoder_of
from tickreel.sim.values.loading import load_tree
from tickreel.sim.values.packing import Encoder

_MOST_OTHER_SCREENS = 500


class Playback:
    """A program on its way through a reel, from a checkpoint that is by default the baseline.

    `mismatch` is the first since then. It keeps stepping after one, as best it can, until the
    program raises. `engine` is None if the program could not be built. An app's screen that
    differs is no mismatch: `other_screens` has the first and last tick of each such stretch.
    """

    def __init__(
        self,
        reel: ReelFile,
        program: Program,
        start: Checkpoint | None = None,
        walk: Walk | None = None,
        *,
        engine: Engine | None = None,
        goes_live: bool = False,
        encoder: Encoder | None = None,
        calls: Callable[[Callable[[OtherCall], NoReturn]], ReplayedCalls] | None = None,
    ) -> None:
        """An `engine` stands at `start` already. The `encoder` is by default the reel's own.

        One that `goes_live` takes no address from the reel, as its client would send a key there.
        `calls` makes what answers a class's calls, in place of a strict replay of them.
        """
        start = start or reel.baseline
        self.engine = engine
        self.raised: BaseException | None = None
        self.mismatch: Mismatch | None = None
        self.other_screens: list[list[int]] = []
        self.guard = Guard(program.definition) if engine is None else engine.guard
        self._reel = reel
        self._encoder = encoder or encoder_of(reel.header.format)
        self._calls: ReplayedCalls | None = None
        self._variables: dict[str, str] = {}
        self._files_given: int | None = None
        self._gets_later_files = reel.is_growing and program.kind == "app"
        if reel.header.format > 1 or calls:  # before that, no call was recorded
            self._variables = {} if goes_live else variables_for(reel.call_settings())
            if program.kind != "app":
                install_calls()
                self.guard.calls = self._calls = (calls or ReplayedCalls)(self.guard.stop_for)
                self._calls.secrets |= engine.mask.of_calls if engine else {}
                show_variables(self._calls, self._variables)
        self.from_changes = reel.header.digests == "changes"
        self._trail: ChangeTrail | None = None
        if start is reel.baseline and reel.has_lead_in:
            self._lead_in(reel.with_lead_in(), program, start.tick)
        elif engine is None:
            self._build(reel, program, start)
        self.other_screens.clear()  # a lead-in's are not shown
        self.start = self.tick = start.tick
        self.walk = walk or Walk(reel, start.tick)
        for checkpoint in (start, *(self.walk.opening if start is reel.baseline else ())):
            self.compare(checkpoint, is_start=True)

    @property
    def running(self) -> Engine | None:
        """The engine at `tick`, or None if the program has raised."""
        return self.engine if self.raised is None else None

    @property
    def is_sound(self) -> bool:
        return self.mismatch is None and self.running is not None

    def advance(self) -> RecordedTick:
        """Runs the next tick, and compares the checkpoints that stand at it."""
        tick = next(self.walk, None)
        if tick is None:
            raise Damaged("its seal counts more ticks than it holds")
        self.run(tick)
        for checkpoint in tick.checkpoints:
            self.compare(checkpoint)
        return tick

    def require_match(self) -> None:
        if (mismatch := self.mismatch) is not None:
            if isinstance(mismatch.error, ModuleUnavailable):
                raise mismatch.error
            raise Diverged(mismatch.tick, mismatch.reason, mismatch.error) from mismatch.error

    def _build(self, reel: ReelFile, program: Program, start: Checkpoint) -> None:
        if start.tick > 0 and not (program.can_restore or program.restores_between_episodes):
            raise Unsupported(
                f"The reel starts at tick {start.tick:,}; add restore(state) to the program."
            )
        header = reel.header
        try:
            first_calls = list(reel.call_events(only_start=True)) if self._calls else []
            with self._calling(first_calls):
                engine = Engine(
                    program,
                    config=header.config,
                    seed=reel.seed,
                    rate=header.rate,
                    encoder=self._encoder,
                    guard=self.guard,
                )
                if start.tick > 0:
                    engine.restore(start)
                if self._calls is not None:
                    self._calls.end_tick()
        except (ModuleUnavailable, PackageMissing):
            raise
        except Unsupported as error:
            raise ProgramRefused(blank(str(error))) from error
        except (Damaged, KeyboardInterrupt, MemoryError):
            raise
        except BaseException as error:
            self.raised = error
            return
        if self.from_changes and not engine.has_changes:
            raise Unsupported("The reel's digests cover changes(); add it to the program again.")
        if program.kind == "app":
            self._give_files(engine, reel)
        self.engine, engine.first_calls = engine, first_calls

    def _give_files(self, engine: Engine, reel: ReelFile) -> None:
        files = reel.first_contents()
        if self._files_given != len(files):
            self._files_given = len(files)
            engine.program.prepare(engine.sim, dict(files), self._variables)

    @contextmanager
    def _calling(self, events: Sequence[Event]) -> Iterator[None]:
        """For a class, which has to make these calls within the block, and no others."""
        if (calls := self._calls) is None:
            yield
            return
        calls.start_tick(events)
        yield
        if calls.failure is not None:
            raise calls.failure

    def step(
        self, engine: Engine, tick: RecordedTick, inputs: list[Any], results: Sequence[Result]
    ) -> None:
        """Gives the program a tick's causes, and compares nothing but its calls."""
        engine.readings, engine.call_events = tick.readings, tick.calls
        if self._calls is None or tick.calls:
            with self._calling(tick.calls):
                engine.step(inputs, results, tick.dt)
            return
        self._calls.start_tick(())  # the same, and quicker
        engine.step(inputs, results, tick.dt)
        if self._calls.failure is not None:
            raise self._calls.failure

    def _lead_in(self, whole: ReelFile, program: Program, last: int) -> None:
        self._build(whole, program, whole.baseline)
        self.tick, self.walk = whole.baseline.tick, Walk(whole, whole.baseline.tick)
        self.compare(whole.baseline, is_start=True)
        while self.running is not None and self.tick < last:
            self.advance()
        if (early := self.mismatch) is not None:
            self.mismatch = MismatchKind.LEAD_IN.at(
                last, early.error, early=early.tick, problem=early.problem
            )
            self.mismatch.reason = "outside" if early.reason == "outside" else "baseline"

    def checkpoint(self, *, hash_only: bool = False) -> Checkpoint | None:
        """The program's own checkpoint now, or None if it has raised."""
        if self.engine is None or self.state() is None:
            return None
        return self.engine.checkpoint(hash_only=hash_only)

    def state(self) -> bytes | None:
        """The program's encoded snapshot now, or None if it has raised."""
        if self.engine is None or self.raised is not None:
            return None
        try:
            return self.engine.state()
        except (KeyboardInterrupt, MemoryError):
            raise
        except BaseException as error:
            self.raised = error
            return None

    def shown(self) -> bytes | None:
        """As `state`, but for an app its variables, which it has after a crash too."""
        engine = self.engine
        if engine is None or engine.program.kind != "app":
            return self.state()
        return engine.shown()

    def compare(self, recorded: Checkpoint, *, is_start: bool = False) -> Mismatch | None:
        replayed = self.checkpoint(hash_only=True)
        if replayed is None:
            problem = MismatchKind.CANNOT_START if is_start else MismatchKind.SNAPSHOT_RAISES
            return self._keep(self._raised_at(recorded.tick, problem))
        if replayed.hash == recorded.hash:
            if self.from_changes and (state := self.state()) is not None:
                self._trail = ChangeTrail(recorded.tick, state)
            return None
        differs = MismatchKind.MISSED_CHANGE if self.from_changes else MismatchKind.CHECKPOINT
        mismatch = (MismatchKind.OTHER_START if is_start else differs).at(recorded.tick)
        return self._keep(replace(mismatch, at_checkpoint=True))

    def require_covered(self) -> None:
        """Raises UsageError if the state holds what no checkpoint or digest has covered."""
        if self._trail is not None and self.engine is not None:
            self._trail.require_covered(self.engine.number, self.engine.state())

    def run(self, tick: RecordedTick) -> Mismatch | None:
        """Runs one tick. If a recorded crash comes again, that is no mismatch and sets `raised`."""
        self.tick = tick.number
        if self._gets_later_files and self.engine is not None:
            self._give_files(self.engine, self._reel)
        mismatch = self._run(tick)
        return None if mismatch is None else self._keep(mismatch)

    def _keep(self, mismatch: Mismatch | None) -> Mismatch | None:
        self.mismatch = self.mismatch or mismatch
        return mismatch

    def _run(self, tick: RecordedTick) -> Mismatch | None:
        engine = self.engine
        assert engine is not None
        results: Sequence[Result] = ()
        wrong_result = None
        if tick.answers or tick.delivered:
            results, wrong_result = results_of(engine, tick)
        inputs = load_tree(tick.inputs, "inputs") if tick.inputs else []
        try:
            self.step(engine, tick, inputs, results)
            covered = engine.covered(self.from_changes)
        except BaseException as error:
            if is_no_crash(error, engine.program):
                raise
            self.raised = error
            return wrong_result or self._compare_crash(tick, error)

        if wrong_result is not None:
            return wrong_result
        if tick.crash is not None:
            return MismatchKind.CRASH_GONE.at(tick.number, type=tick.crash.type)
        if (engine.requests or engine.cancels or tick.requests or tick.cancels) and (
            wrong_request := compare_requests(engine, tick)
        ):
            return wrong_request
        if tick_digest(covered, engine.requests, engine.cancels) != tick.digest:
            is_app = engine.program.kind == "app"
            return (MismatchKind.APP if is_app else MismatchKind.STATE).at(tick.number)
        if self._trail is not None:
            self._trail.add(len(engine.last_changes), covered)
        if tick.readings is not None and engine.program.screen(engine.sim) != tick.screen:
            self._note_other_screen(tick.number)
        return None

    def _note_other_screen(self, tick: int) -> None:
        stretches = self.other_screens
        if stretches and (stretches[-1][1] == tick - 1 or len(stretches) == _MOST_OTHER_SCREENS):
            stretches[-1][1] = tick
        else:
            stretches.append([tick, tick])

    def finish(self, seal: Seal | None, crash: Crash | None) -> Mismatch | None:
        """Checks the jobs that are left after the last tick, and threads that outlived it."""
        engine, left = self.engine, self.walk.undelivered
        assert engine is not None
        # An answer arrives after the last tick, or during one that never finished.
        in_time = all(1 <= answer.due - engine.number <= 2 for answer in left)
        unused = set(crash.delivered if crash else ()).isdisjoint(answer.id for answer in left)
        if not (in_time and unused and self.fits(left)):
            return MismatchKind.UNUSABLE_RESULT.at(engine.number)
        if seal is not None and seal.pending != sorted(engine.pending):
            return MismatchKind.OTHER_PENDING.at(engine.number)
        try:
            self.guard.finish()
        except (OutsideCall, OtherCall) as error:
            self.raised = error
            return self._raised_at(engine.number, MismatchKind.STEP_RAISES)
        return None

    def fits(self, answers: Sequence[Answer]) -> bool:
        """Whether each answer belongs to a pending request of its own."""
        assert self.engine is not None
        distinct = len({answer.id for answer in answers}) == len(answers)
        return distinct and all(map(self.engine.result_for, answers))

    def _compare_crash(self, tick: RecordedTick, error: BaseException) -> Mismatch | None:
        assert self.engine is not None
        if isinstance(error, OtherCall):
            if tick.crash is not None and error.is_past_reel:  # the crash has ended the recording
                gone = MismatchKind.CRASH_GONE_SO_FAR.at(tick.number, type=tick.crash.type)
                return replace(gone, lacks_answer=True)
            return mismatch_of(self._reel, tick.number, error)
        if self.engine.number == tick.number:  # the step itself has returned
            return self._raised_at(tick.number, MismatchKind.SNAPSHOT_RAISES)
        is_app = self.engine.program.kind == "app"
        if tick.crash is not None and tick.crash.type == crash_type(error):
            part = tick.crash.differs_in(crash_checksums(error, self.engine.program))
            if part is None:
                return None
            elsewhere = MismatchKind.APP_OTHER_LINE if is_app else MismatchKind.OTHER_LINE
            return self._raised_at(
                tick.number, MismatchKind.BEFORE_CRASH if part == "state" else elsewhere
            )
        return self._raised_at(
            tick.number, MismatchKind.APP_RAISES if is_app else MismatchKind.STEP_RAISES
        )

    def _raised_at(self, tick: int, problem: MismatchKind) -> Mismatch:
        error = self.raised
        assert error is not None
        if isinstance(error, MemoryError | PackageMissing):
            raise error  # it tells of this machine, and not of the program's rules
        if isinstance(error, OtherCall):
            return mismatch_of(self._reel, tick, error)
        error = blamed_for(error) or error
        if isinstance(error, OutsideCall):
            return MismatchKind.OUTSIDE.at(tick, error, does=error.problem)
        return problem.at(tick, error, type=crash_type(error))


def is_no_crash(error: BaseException, program: Program) -> bool:
    """Whatever an app itself raises arrives as an AppCrash."""
    is_ours = program.kind == "app" and isinstance(error, Interrupted | Unsupported | Damaged)
    return is_ours or isinstance(error, KeyboardInterrupt)
