"""Finds the program that a reel names, among those that the person running Tickreel installed."""

from collections.abc import Iterable, Iterator

from tickreel.errors import ProgramMissing
from tickreel.reel.records import Header
from tickreel.replay.loading import return_to
from tickreel.sim.simulation import (
    Program,
    check_program,
    loading_for_replay,
    name_of,
    revision_of,
)
from tickreel.sim.source import fingerprint

ENTRY_POINT_GROUP = "tickreel.programs"


def find_program(header: Header, programs: Iterable[Program], *, any_revision: bool) -> Program:
    program = _choose(header, programs, any_revision=any_revision)
    return_to(program)
    return program


def _choose(header: Header, programs: Iterable[Program], *, any_revision: bool) -> Program:
    """Prefers a given program to an installed one, and among equals the recorded source."""
    name, revision = header.program, header.revision
    broken: list[str] = []
    namesakes: list[Program] = []
    given = list(programs)
    for candidates in (given, _installed(broken)):
        named = [program for program in candidates if name_of(program) == name]
        exact = [program for program in named if revision_of(program) == revision]
        if len(exact) > 1:
            exact.sort(key=lambda program: fingerprint(program) != header.source)
        if exact:
            return exact[0]
        if named and any_revision:
            return named[-1]
        namesakes += named

    if namesakes:
        revisions = ", ".join(sorted({repr(revision_of(program)) for program in namesakes}))
        message = (
            f"The reel needs revision {revision!r} of {name!r} and only {revisions} is installed; "
            "add that revision with --program, or replay under this one with --any-revision."
        )
    else:
        failed = (
            f" (these installed programs failed to load: {', '.join(broken)})" if broken else ""
        )
        message = f"The program {name!r} is not installed{failed}{_remedy(name, given)}."
    raise ProgramMissing(message, name, revision)


def _remedy(name: str, given: list[Program]) -> str:
    if not given:
        return "; add it with --program FILE.py:CLASS, or with programs=[...] in Python"
    others = ", ".join(dict.fromkeys(repr(name_of(program)) for program in given))
    return (
        f", and you gave {others}; give the reel's own with --program or programs=[...], or, if "
        f"you renamed the class, set name = {name!r} in it to keep its old reels"
    )


def checked(programs: Iterable[Program] | Program) -> list[Program]:
    listed = list(programs) if isinstance(programs, Iterable) else [programs]
    for program in listed:
        check_program(program)
    return listed


def _installed(broken: list[str]) -> Iterator[Program]:
    # Imported here because it is slow in Pyodide, and most reels never get this far.
    from importlib.metadata import entry_points

    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            with loading_for_replay():
                offered = checked(entry_point.load())
        except (Exception, SystemExit):
            broken.append(entry_point.name)
        else:
            yield from offered
