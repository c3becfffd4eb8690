"""Compares a tick's results, requests and cancels with the recorded ones."""

from tickreel.reel.ticks import RecordedTick
from tickreel.reports.reasons import Mismatch, MismatchKind
from tickreel.sim.engine import Engine
from tickreel.sim.jobs import Answer, Result


def results_of(engine: Engine, tick: RecordedTick) -> tuple[list[Result], Mismatch | None]:
    results: dict[int, Result] = {}
    problems: list[tuple[MismatchKind, int, str]] = []
    for answer in tick.answers:
        result = engine.result_for(answer)
        if answer.id in results:
            problems.append((MismatchKind.TWO_RESULTS, answer.id, answer.job))
        elif result is None:
            problems.append((_why_unfit(engine, answer), answer.id, answer.job))
        else:
            results[answer.id] = result
        if answer.due != tick.number:
            problems.append((MismatchKind.UNTIMELY, answer.id, answer.job))
    if odd := results.keys() ^ set(tick.delivered):
        problem = MismatchKind.UNDELIVERED if min(odd) in results else MismatchKind.MISSING_RESULT
        problems.append((problem, min(odd), ""))
    elif list(results) != list(tick.delivered):
        problems.append((MismatchKind.DISORDERED, 0, ""))
    mismatches = (problem.at(tick.number, id=id, job=job) for problem, id, job in problems)
    return list(results.values()), next(mismatches, None)


def _why_unfit(engine: Engine, answer: Answer) -> MismatchKind:
    request = engine.pending.get(answer.id)
    if request is None:
        return MismatchKind.NOT_PENDING
    return MismatchKind.WRONG_TYPE if answer.is_for(request) else MismatchKind.OTHER_REQUEST


def compare_requests(engine: Engine, tick: RecordedTick) -> Mismatch | None:
    recorded = [request.identity() for request in tick.requests]
    if recorded != [request.identity() for request in engine.requests]:
        mismatch = MismatchKind.REQUESTS.at(tick.number)
        mismatch.recorded_requests, mismatch.replayed_requests = tick.requests, engine.requests
        return mismatch
    if list(tick.cancels) != list(engine.cancels):
        return MismatchKind.CANCELS.at(tick.number)
    return None
