"""Continues a recorded run live, into a new reel."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from tickreel.editing.rerecorder import Rerecorder, SourceReel, open_source
from tickreel.errors import Diverged, UsageError
from tickreel.live.answers import add_answers, read_answers
from tickreel.live.executors import Executor, check_executors
from tickreel.live.run import Run
from tickreel.live.scheduler import DEFAULT_SCHEDULER, Scheduler
from tickreel.live.settings import RunSettings, checked_settings
from tickreel.outside.calls.earlier import EarlierAnswers
from tickreel.programs.classes import ProgramLike, describe_all
from tickreel.programs.finding import find_program
from tickreel.programs.loading import refuse_while_loading
from tickreel.reel.drafts import check_name, draft_for
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import Detail
from tickreel.reel.ticks import check_tick
from tickreel.replay.seeking import Seeker


def resume(
    reel: str | os.PathLike[str],
    out: str | os.PathLike[str],
    at: int | None = None,
    *,
    programs: Iterable[ProgramLike] = (),
    executors: Mapping[str, Executor] | None = None,
    any_revision: bool = False,
    replace: bool = False,
    checkpoint_every: int | None = None,
    detail: Detail | None = None,
    scheduler: Scheduler = DEFAULT_SCHEDULER,
    answers_from: str | os.PathLike[str] | None = None,
) -> Run[Any]:
    """A run that stands after tick `at`, by default the reel's last, and records to `out`.

    The new reel holds the ticks up to `at` too. Answers that had arrived by then are delivered
    on the next step. Any other request gets its answer from the rest of the reel or from
    `answers_from` if it is there, and has not failed.
    """
    refuse_while_loading()
    target = Path(out).absolute()  # a program may go to another folder
    with open_source(reel) as file, draft_for(target, file.path, replace=replace) as draft:
        source, header = SourceReel(file), file.header
        if header.kind == "app":
            raise UsageError(
                "An app owns its loop, so there is no run to hand over; record it anew with "
                "`tickreel run`, whose --answers-from keeps the paid answers."
            )
        last = source.found.last_tick if at is None else at
        check_tick(last, source.found.first_tick, source.found.last_tick)
        settings = checked_settings(
            find_program(header, describe_all(programs), any_revision=any_revision),
            file.config,
            file.seed,
            header.rate,
            header.checkpoint_every if checkpoint_every is None else checkpoint_every,
            header.detail if detail is None else detail,
        )
        with _pointing_to_answers(file):
            Seeker(file, settings.program).look_ahead(last)
            whole, first = file.with_lead_in(), file.baseline.tick
            rerecorder = Rerecorder(
                whole, whole.baseline, source, settings, first, draft, scheduler, goes_live=True
            )
        try:
            check_executors(executors or {}, rerecorder.engine.jobs)
            with _pointing_to_answers(file):
                rerecorder.run_to(last)
            waiting = [each for each in rerecorder.waiting if each.outcome == "ok"]
            earlier = EarlierAnswers()
            add_answers(earlier, file, after=last, used={each.id for each in waiting})
            read_answers(answers_from, earlier)
            check_name(target, replace=replace)
            with rerecorder.lock:
                rerecorder.recorder.writer.flush()
                rerecorder.recorder.writer.file.move_to(target)
        except BaseException:
            rerecorder.recorder.discard()
            raise
    rerecorder.waiting = waiting
    run = _ResumedRun(rerecorder, settings, executors, scheduler, earlier)
    run._tells_of_answers = answers_from is not None
    return run


@contextmanager
def _pointing_to_answers(reel: ReelFile) -> Iterator[None]:
    """Has a divergence advise reusing the reel's answers, if it has any."""
    try:
        yield
    except Diverged as error:
        if error.reason == "outside" or not any(chain(reel.job_answers(), reel.call_events())):
            raise
        raise Diverged(error.tick, error.reason, resumes=True) from error.__cause__


class _ResumedRun(Run[Any]):
    """A live run that takes over a rerecorder's engine and reel."""

    def __init__(
        self,
        rerecorder: Rerecorder,
        settings: RunSettings,
        executors: Mapping[str, Executor] | None,
        scheduler: Scheduler,
        earlier: EarlierAnswers,
    ) -> None:
        self._earlier = earlier
        self._set_up(executors, scheduler, rerecorder.lock, rerecorder.recorder)
        self._calls = calls = self._new_calls()
        assert calls is not None
        calls.next_id, calls.store = rerecorder.last_call + 1, rerecorder.recorder.add_call_event
        self._go_on_with(rerecorder.engine, settings, rerecorder.waiting)
        for answer in self._pool.ready.values():
            self._record_answer(answer)
        self._ask_unanswered()
