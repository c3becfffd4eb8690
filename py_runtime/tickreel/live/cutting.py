"""Writes a stretch of a reel as a reel of its own."""

import os
from collections.abc import Iterable
from pathlib import Path

from tickreel.errors import Diverged, UsageError
from tickreel.live.retelling import Retelling, Source, open_source
from tickreel.live.scheduler import DEFAULT_SCHEDULER
from tickreel.live.settings import Settings
from tickreel.reel.drafts import check_name, draft_for
from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import check_tick
from tickreel.replay.playback import require_match
from tickreel.replay.programs import checked, find_program
from tickreel.replay.seeking import Seeker
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.simulation import Program, can_restore, refuse_while_loading


def cut(
    reel: str | os.PathLike[str],
    out: str | os.PathLike[str],
    start: int | None = None,
    end: int | None = None,
    *,
    programs: Iterable[Program] = (),
    any_revision: bool = False,
    replace: bool = False,
) -> None:
    """Writes a reel with the states at `start` to `end`. Its ticks keep their numbers.

    A cut up to the end of a crashed run keeps the crash.
    """
    refuse_while_loading()
    target = Path(out).absolute()  # a program may go to another folder
    with open_source(reel) as file, draft_for(target, file.path, replace=replace) as draft:
        source, header = Source(file), file.header
        first, last = _range(source, start, end)
        program = find_program(header, checked(programs), any_revision=any_revision)
        settings = Settings(
            program, header.config, file.seed, header.rate, header.checkpoint_every, header.detail
        )
        baseline = _baseline(file, program, first)
        try:
            retelling = Retelling(source, settings, baseline, draft, DEFAULT_SCHEDULER)
            retelling.run_to(last)
        except Diverged as error:
            if baseline is not file.baseline:
                _blame_restore(file, program, first, error)
            raise
        _seal(retelling)
        check_name(target, replace=replace)
        draft.replace(target)


def _range(source: Source, start: int | None, end: int | None) -> tuple[int, int]:
    found = source.found
    first = found.first_tick if start is None else start
    last = found.last_tick if end is None else end
    check_tick(first, found.first_tick, found.last_tick)
    check_tick(last, found.first_tick, found.last_tick)
    has_crash = found.crash is not None and last == found.last_tick
    if last + has_crash <= first:
        raise UsageError(f"A cut from tick {first:,} to {last:,} has no tick; end it later.")
    return first, last


def _baseline(reel: ReelFile, program: Program, tick: int) -> Checkpoint:
    if tick == reel.baseline.tick:
        return reel.baseline
    if not can_restore(program):
        raise UsageError(
            f"A reel that starts at tick {tick:,} has to be restored; add restore(state) to "
            f"{program.__name__}, or cut from the beginning."
        )
    checkpoint = Seeker(reel, program).seek(tick).playback.checkpoint()
    if checkpoint is None:
        raise Diverged(tick, "crash")
    return checkpoint


def _blame_restore(reel: ReelFile, program: Program, first: int, error: Diverged) -> None:
    """Raises UsageError if the program does reach the tick that it failed after restoring."""
    if error.tick > reel.last_tick:
        return
    Seeker(reel, program).seek(error.tick)
    raise UsageError(
        f"Restored at tick {first:,}, the program stops matching at tick {error.tick:,}, so the "
        "cut would not verify; run `tickreel doctor` to see what snapshot() or restore() misses."
    ) from None


def _seal(retelling: Retelling) -> None:
    recorder, following = retelling.recorder, retelling.next_tick
    try:
        for answer in retelling.waiting:
            recorder.add_answer(answer)
        if following is None or following.crash is None:
            recorder.seal("cut", between_ticks=True)
            return
        retelling.engine.state()  # the final checkpoint, before the crash spoils the program
        require_match(retelling.playback.advance(following))
        recorder.seal("crashed", between_ticks=False, crash=following.crash)
    finally:
        recorder.discard()
