"""Steps a program through a reel's ticks, and compares what it does with what was recorded."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tickreel.errors import Damaged, Diverged, OutsideCall, ProgramRefused, Unsupported
from tickreel.outside.guard import Guard
from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import RecordedTick, entries_after
from tickreel.replay.change_trail import ChangeTrail
from tickreel.reports.report import Reason
from tickreel.sim.crashes import crash_type
from tickreel.sim.credentials import blank
from tickreel.sim.engine import Engine
from tickreel.sim.hashes import Checkpoint, tick_digest
from tickreel.sim.jobs import Answer, Request, Result
from tickreel.sim.program import Program
from tickreel.sim.values.encoding import encoder_of
from tickreel.sim.values.loading import load_tree


@dataclass
class Mismatch:
    """`problem` finishes the sentence "At tick N, ..." without any value from the run."""

    tick: int
    reason: Reason
    problem: str
    error: BaseException | None = None
    recorded_requests: Sequence[Request] = ()
    replayed_requests: Sequence[Request] = ()
    at_checkpoint: bool = False


class Playback:
    """A program started from a checkpoint. `engine` is None if it could not be constructed.

    It keeps stepping after a mismatch, as best it can, until the program raises. A baseline with a
    lead-in is reached by running that.
    """

    def __init__(
        self,
        reel: ReelFile,
        program: Program,
        start: Checkpoint,
    ) -> None:
        self.engine: Engine | None = None
        self.raised: BaseException | None = None
        self.guard = Guard(program.definition)
        self.from_changes = reel.header.digests == "changes"
        self._trail: ChangeTrail | None = None
        self._lead_in_mismatch: Mismatch | None = None
        if start is reel.baseline and reel.has_lead_in:
            whole = reel.with_lead_in()
            self._build(reel, program, whole.baseline)
            self._lead_in(whole, start.tick)
        else:
            self._build(reel, program, start)

    def _build(self, reel: ReelFile, program: Program, start: Checkpoint) -> None:
        if start.tick > 0 and not program.can_restore:
            raise Unsupported(
                f"The reel starts at tick {start.tick:,}; add restore(state) to the program."
            )
        header, encoder = reel.header, encoder_of(reel.header.format)
        try:
            engine = Engine(
                program,
                config=header.config,
                seed=reel.seed,
                rate=header.rate,
                encoder=encoder,
                guard=self.guard,
            )
            if start.tick > 0:
                engine.restore(start)
        except Unsupported as error:
            raise ProgramRefused(blank(str(error))) from error
        except (Damaged, KeyboardInterrupt, MemoryError):
            raise
        except BaseException as error:
            self.raised = error
            return
        if self.from_changes and not engine.has_changes:
            raise Unsupported("The reel's digests cover changes(); add it to the program again.")
        self.engine = engine

    def _lead_in(self, whole: ReelFile, last: int) -> None:
        mismatch = self.compare(whole.baseline, "baseline")
        for entry in entries_after(whole, whole.baseline.tick):
            if self.engine is None or self.raised is not None or self.engine.number == last:
                break
            if isinstance(entry, RecordedTick):
                found = self.advance(entry)
                mismatch = mismatch or found
        self._lead_in_mismatch = mismatch

    def checkpoint(self) -> Checkpoint | None:
        """The program's own checkpoint now, or None if it has raised."""
        return None if self.engine is None or self.state() is None else self.engine.checkpoint()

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

    def compare(self, recorded: Checkpoint, reason: Reason = "state") -> Mismatch | None:
        if (early := self._lead_in_mismatch) is not None:
            self._lead_in_mismatch = None
            problem = f"the lead-in has stopped matching: at tick {early.tick:,}, {early.problem}"
            reason = "outside" if early.reason == "outside" else reason
            return Mismatch(recorded.tick, reason, problem, early.error)
        replayed = self.checkpoint()
        if replayed is None:
            if reason == "baseline":
                return self._raised_at(recorded.tick, reason, "starting the program")
            return self._raised_at(recorded.tick, "crash", "snapshot()")
        if replayed.hash == recorded.hash:
            if self.from_changes and replayed.state is not None:
                self._trail = ChangeTrail(recorded.tick, replayed.state)
            return None
        if reason == "baseline":
            problem = "the program starts from another state"
        elif self.from_changes:
            problem = "the checkpoint differs, so changes() missed a change on this tick or before"
        else:
            problem = "the checkpoint differs"
        return Mismatch(recorded.tick, reason, problem, at_checkpoint=True)

    def require_covered(self) -> None:
        """Raises UsageError if the state holds what no checkpoint or digest has covered."""
        if self._trail is not None and self.engine is not None:
            self._trail.require_covered(self.engine.number, self.engine.state())

    def advance(self, tick: RecordedTick) -> Mismatch | None:
        """Runs one tick. If a recorded crash comes again, that is no mismatch and sets `raised`."""
        engine = self.engine
        assert engine is not None
        results: Sequence[Result] = ()
        wrong_result = None
        if tick.answers or tick.delivered:
            results, wrong_result = self._results(tick)
        inputs = load_tree(tick.inputs, "inputs") if tick.inputs else []
        try:
            engine.step(inputs, results, tick.dt)
            covered = b"" if tick.crash else engine.covered(self.from_changes)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.raised = error
            return wrong_result or self._compare_crash(tick, error)

        if wrong_result is not None:
            return wrong_result
        if tick.crash is not None:
            problem = f"the recorded {tick.crash.type} is no longer raised"
            return Mismatch(tick.number, "crash_gone", problem)
        if (engine.requests or engine.cancels or tick.requests or tick.cancels) and (
            wrong_request := self._compare_requests(tick, engine)
        ):
            return wrong_request
        if tick_digest(covered, engine.requests, engine.cancels) != tick.digest:
            return Mismatch(tick.number, "state", "the state differs")
        if self._trail is not None:
            self._trail.add(len(engine.last_changes), covered)
        return None

    def finish(self) -> Mismatch | None:
        """Looks for an outside call by a thread that outlived the last step."""
        assert self.engine is not None
        try:
            self.guard.finish()
        except OutsideCall as error:
            self.raised = error
            return self._raised_at(self.engine.number, "outside", "step()")
        return None

    def fits(self, answers: Sequence[Answer]) -> bool:
        """Whether each answer belongs to a pending request of its own."""
        assert self.engine is not None
        distinct = len({answer.id for answer in answers}) == len(answers)
        return distinct and all(map(self.engine.result_for, answers))

    def _results(self, tick: RecordedTick) -> tuple[list[Result], Mismatch | None]:
        assert self.engine is not None
        results: dict[int, Result] = {}
        problems = []
        for answer in tick.answers:
            result = self.engine.result_for(answer)
            if answer.id in results:
                problems.append(f"request {answer.id} has two recorded results")
            elif result is None:
                problems.append(self._why_unfit(answer))
            else:
                results[answer.id] = result
            if answer.due != tick.number:
                problems.append(f"the result of request {answer.id} is recorded out of its time")
        if list(results) != list(tick.delivered):
            problems.append(_why_undelivered(results.keys(), tick.delivered))
        mismatch = Mismatch(tick.number, "result", problems[0]) if problems else None
        return list(results.values()), mismatch

    def _why_unfit(self, answer: Answer) -> str:
        assert self.engine is not None
        request = self.engine.pending.get(answer.id)
        if request is None:
            return f"a result is recorded for request {answer.id}, which is not pending"
        if not answer.is_for(request):
            return f"the result of request {answer.id} is for another job, revision or payload"
        return f"the result of request {answer.id} does not fit job {answer.job!r} as declared"

    def _compare_requests(self, tick: RecordedTick, engine: Engine) -> Mismatch | None:
        recorded = [request.identity() for request in tick.requests]
        if recorded != [request.identity() for request in engine.requests]:
            problem = "the program makes other requests"
            return Mismatch(tick.number, "request", problem, None, tick.requests, engine.requests)
        if list(tick.cancels) != list(engine.cancels):
            return Mismatch(tick.number, "request", "the program cancels other requests")
        return None

    def _compare_crash(self, tick: RecordedTick, error: BaseException) -> Mismatch | None:
        assert self.engine is not None
        step_returned = self.engine.number == tick.number
        if step_returned:
            return self._raised_at(tick.number, "crash", "snapshot()")
        if tick.crash is not None and tick.crash.type == crash_type(error):
            return None
        return self._raised_at(tick.number, "crash", "step()")

    def _raised_at(self, tick: int, reason: Reason, where: str) -> Mismatch:
        assert self.raised is not None
        if isinstance(self.raised, MemoryError):
            raise self.raised  # it tells of this machine, and not of the program's rules
        if isinstance(self.raised, OutsideCall):
            return Mismatch(tick, "outside", f"the program {self.raised.problem}", self.raised)
        return Mismatch(tick, reason, f"{where} raises {crash_type(self.raised)}", self.raised)


def require_match(mismatch: Mismatch | None) -> None:
    if mismatch is not None:
        raise Diverged(mismatch.tick, mismatch.reason, mismatch.error) from mismatch.error


def _why_undelivered(answered: Collection[int], delivered: Sequence[int]) -> str:
    odd = set(answered) ^ set(delivered)
    if not odd:
        return "results are delivered twice or out of order"
    state = "is not delivered in time" if min(odd) in answered else "is missing"
    return f"the result of request {min(odd)} {state}"
