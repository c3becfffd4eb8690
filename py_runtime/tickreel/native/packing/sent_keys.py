"""Finds the credentials that a program's calls send, which its source may hold in any shape."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from tickreel.errors import Interrupted, TickreelError
from tickreel.native.packing.trial import silence, specs_and_apps
from tickreel.native.process import Environment, run_in_child
from tickreel.outside.calls.events import Asked
from tickreel.programs.apps.main_file import MainFile
from tickreel.programs.apps.program import AppProgram, RemoteApp
from tickreel.programs.apps.replaying import ReplayedApp
from tickreel.programs.finding import find_program
from tickreel.programs.loading import load_programs
from tickreel.reel.reader import ReelFile
from tickreel.reel.series.layout import lay_out
from tickreel.reel.slices import Location
from tickreel.replay.playback import Playback
from tickreel.sim.program import Program


def keys_in_calls(programs: Sequence[Program], reels: Sequence[Path]) -> set[str]:
    """It replays each reel that has calls up to its last, in a new process."""
    keys = set[str]()
    for location, last in _last_calls(reels) if programs else ():
        with contextlib.suppress(Interrupted):  # the page will tell of a hang or a crash
            work = partial(_replay, *specs_and_apps(programs), location, last)
            keys |= run_in_child(work, Environment.current())
    return keys


def _last_calls(reels: Sequence[Path]) -> Iterator[tuple[Location, int]]:
    for path in reels:
        layout = lay_out(path)
        for location in [path] if layout is None else layout.slices:
            with contextlib.suppress(TickreelError, OSError), ReelFile(location) as reel:
                events = reel.with_lead_in().call_events()
                if ticks := [each.tick for each in events if isinstance(each, Asked)]:
                    yield location, max(ticks)


def _replay(specs: list[str], apps: list[MainFile], location: Location, last: int) -> set[str]:
    silence()
    with contextlib.suppress(Exception, SystemExit), ReelFile(location) as reel:
        programs = [*load_programs(specs, [location]), *map(AppProgram, apps)]
        program = find_program(reel.header, programs, any_revision=True)
        playback = Playback(reel.with_lead_in(), program)
        with contextlib.suppress(Exception, SystemExit):
            while playback.running is not None and playback.tick < last:
                playback.advance()
        if playback.engine is not None and isinstance(app := playback.engine.sim, RemoteApp):
            return set(app.ask(_keys_of_app))
        if playback.guard.calls is not None:
            return set(playback.guard.calls.secrets)
    return set()


def _keys_of_app(app: ReplayedApp) -> list[str]:
    return list(app.calls.secrets)
