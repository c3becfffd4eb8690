"""The jobs of a reel, as it holds them. No program runs for this."""

from dataclasses import dataclass
from typing import Any, Literal

from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import Walk
from tickreel.sim.jobs import Outcome, Request
from tickreel.sim.values import load


@dataclass
class RecordedJob:
    """One request. `ended` is the tick that got its result or cancelled it."""

    id: int
    job: str
    actor: str | None
    asked: int
    request: Any
    ended: int | None = None
    outcome: Outcome | Literal["cancelled", "pending"] = "pending"
    value: Any = None
    error: str | None = None
    seconds: float | None = None


def recorded_jobs(reel: ReelFile) -> list[RecordedJob]:
    jobs = {request.id: _asked(request) for request in reel.baseline.pending}
    for tick in Walk(reel, reel.baseline.tick):
        for answer in tick.answers:
            if answer.id in tick.delivered and (job := jobs.get(answer.id)):
                job.ended, job.outcome, job.seconds = tick.number, answer.outcome, answer.seconds
                job.value, job.error = load(answer.value, "result"), answer.error
        jobs |= {request.id: _asked(request) for request in tick.requests}
        for job in filter(None, map(jobs.get, tick.cancels)):
            job.ended, job.outcome = tick.number, "cancelled"
    return list(jobs.values())


def _asked(request: Request) -> RecordedJob:
    value = load(request.payload, "request")
    return RecordedJob(request.id, request.job, request.actor, request.tick, value)
