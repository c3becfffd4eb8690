"""Reads the answers of a reel's jobs and calls, for `answers_from`."""

import os
from collections.abc import Collection

from tickreel.errors import Unsupported
from tickreel.outside.calls.earlier import EarlierAnswers
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.sim.calls import key_from_hash, name_of_job

Source = str | os.PathLike[str]


def read_answers(path: Source | None, earlier: EarlierAnswers | None = None) -> EarlierAnswers:
    """Raises Unsupported or Damaged, before anything is paid for."""
    earlier = earlier or EarlierAnswers()
    if path is not None:
        try:
            with ReelFile(path) as reel:
                survey(reel)
                add_answers(earlier, reel)
        except Unsupported as error:
            raise Unsupported(f"{os.fspath(path)}: {error}") from None
    return earlier


def add_answers(
    earlier: EarlierAnswers, reel: ReelFile, after: int = -1, used: Collection[int] = ()
) -> None:
    """Those that came after this tick, but for the jobs whose ids are `used`."""
    answers = [each for each in reel.job_answers() if each.outcome == "ok" and each.due > after]
    for answer in sorted(answers, key=lambda each: each.id):
        if answer.id not in used:
            name = name_of_job(answer.job, answer.revision)
            earlier.add_result(key_from_hash(name, answer.payload_hash), answer.value)
    earlier.add(event for event in reel.call_events() if event.tick > after)
