"""Writes a stretch of a reel as a reel of its own."""

import os
from collections.abc import Iterable
from pathlib import Path

from tickreel.editing.rerecorder import (
    Rerecorder,
    SourceReel,
    hidden_crash,
    open_source,
    settings_like,
)
from tickreel.errors import Diverged, UsageError
from tickreel.live.restoring import require_complete_restore
from tickreel.live.scheduler import DEFAULT_SCHEDULER
from tickreel.live.settings import RunSettings
from tickreel.programs.classes import ProgramLike, described
from tickreel.programs.finding import find_program
from tickreel.programs.loading import refuse_while_loading
from tickreel.programs.shared_state import SharedState
from tickreel.reel.drafts import draft_for, publish
from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import check_tick
from tickreel.replay.episodes import find_episode
from tickreel.replay.playback import Playback
from tickreel.replay.seeking import Seeker
from tickreel.sim.engine import Engine
from tickreel.sim.hashes import Checkpoint


def cut(
    reel: str | os.PathLike[str],
    out: str | os.PathLike[str],
    start: int | None = None,
    end: int | None = None,
    *,
    episode: int | None = None,
    programs: Iterable[ProgramLike] = (),
    any_revision: bool = False,
    replace: bool = False,
) -> None:
    """Writes a reel with the states at `start` to `end`. Its ticks keep their numbers.

    `episode` stands for the start and end of that episode.
    A cut up to the end of a crashed run keeps the crash. Unless `restore` can be relied on, it also
    keeps the inputs and results before `start`, as a lead-in.
    """
    refuse_while_loading()
    if episode is not None and (start, end) != (None, None):
        raise UsageError("An episode has its own start and end; give either it or the ticks.")
    target = Path(out).absolute()  # a program may go to another folder
    with (
        described(programs) as given,
        open_source(reel) as file,
        draft_for(target, file.path, replace=replace) as draft,
    ):
        source, header = SourceReel(file), file.header
        first, last = _range(source, start, end)
        program = find_program(header, given, any_revision=any_revision)
        if episode is not None:
            found = find_episode(file, Seeker(file, program), episode)
            first, last = found.start, found.end
        settings = settings_like(file, program)
        for tick in (first, last):
            Seeker(file, program).look_ahead(tick)
        _Cutter(source, settings, first, last).write(draft)
        publish(draft, target, replace=replace)


def _range(source: SourceReel, start: int | None, end: int | None) -> tuple[int, int]:
    found = source.found
    first = found.first_tick if start is None else start
    last = found.last_tick if end is None else end
    check_tick(first, found.first_tick, found.last_tick)
    check_tick(last, found.first_tick, found.last_tick)
    has_crash = found.crash is not None and last == found.last_tick
    if last + has_crash <= first:
        raise UsageError(f"A cut from tick {first:,} to {last:,} has no tick; end it later.")
    return first, last


class _Cutter:
    """The writer of one cut, which decides whether it needs a lead-in."""

    def __init__(self, source: SourceReel, settings: RunSettings, first: int, last: int) -> None:
        self._reel = source.reel.with_lead_in()
        self._source = source
        self._settings = settings
        self._first, self._last = first, last
        self._is_restorable = False
        self._shared = SharedState(settings.program)

    def write(self, path: Path) -> None:
        if self._settings.program.restores_between_episodes and self._write_from_episode(path):
            return
        try:
            self._write(self._reel, self._reel.baseline, path)
        except Diverged as error:
            if (start := self._start_after(error.tick)) is None:
                raise
            path.unlink(missing_ok=True)
            self._write(self._reel, start, path)
        if self._is_restorable:
            self._drop_lead_in(path)

    def _write_from_episode(self, path: Path) -> bool:
        """Starts where the first tick's episode does, and says whether every tick has matched."""
        reel = self._source.reel
        ends = [tick for tick in reel.episode_ends() if tick <= self._first]
        if not ends:
            return False
        try:
            start = Seeker(reel, self._settings.program).seek(ends[-1]).checkpoint()
            if start is not None:
                self._write(reel, start, path)
        except Diverged:
            path.unlink(missing_ok=True)
            return False
        return start is not None

    def _write(self, reel: ReelFile, start: Checkpoint, path: Path) -> None:
        def try_restoring() -> None:
            self._is_restorable = start.tick < self._first and self._restores(rerecorder.engine)

        rerecorder = Rerecorder(
            reel, start, self._source, self._settings, self._first, path, DEFAULT_SCHEDULER
        )
        rerecorder.run_to(self._last, try_restoring)
        _seal(rerecorder)

    def _restores(self, running: Engine) -> bool:
        """Whether a restored instance is just like the running one."""
        # A second instance would share what the run has changed in a module or class.
        if not self._settings.program.can_restore or self._shared.changed():
            return False
        try:
            require_complete_restore(running, self._settings, "A cut")
        except MemoryError:
            raise
        except Exception:
            return False
        return True

    def _start_after(self, divergence: int) -> Checkpoint | None:
        """A stored state between a divergence and the cut, if `restore` can be relied on there."""
        ticks = [tick for tick in self._reel.stored_ticks() if divergence <= tick <= self._first]
        if not ticks or not self._settings.program.can_restore:
            return None
        playback = Playback(self._reel, self._settings.program)
        while playback.running is not None and playback.tick < ticks[-1]:
            playback.advance()
        is_reliable = playback.running is not None and self._restores(playback.running)
        return self._reel.stored_state(ticks[-1]) if is_reliable else None

    def _drop_lead_in(self, path: Path) -> None:
        """Writes the cut again from a restored instance, and keeps that if every tick matches."""
        shorter = path.with_name(f"{path.name}.restored")
        with ReelFile(path) as reel:
            if reel.baseline.state is None:
                return
            try:
                self._write(reel, reel.stored_state(self._first), shorter)
            except Diverged:
                return
        shorter.replace(path)


def _seal(rerecorder: Rerecorder) -> None:
    recorder, following = rerecorder.recorder, rerecorder.playback.walk.upcoming
    try:
        for answer in rerecorder.waiting:
            recorder.add_answer(answer)
        if following is None or following.crash is None:
            recorder.seal("cut", between_ticks=True)
            return
        rerecorder.engine.state()  # the final checkpoint, before the crash spoils the program
        rerecorder.playback.advance()
        rerecorder.playback.require_match()
        rerecorder.copy_calls(following.number)
        crash = hidden_crash(following.crash, rerecorder.engine.mask)
        recorder.seal("crashed", between_ticks=False, crash=crash)
    finally:
        recorder.discard()
