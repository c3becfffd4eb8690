"""Finds the program that a reel names, among those that the person running Tickreel installed."""

import warnings
from collections.abc import Iterable, Iterator, Sequence

from tickreel.errors import ProgramMissing, ProgramWarning
from tickreel.programs.classes import ProgramLike, describe_all
from tickreel.programs.environments.program import EnvironmentProgram
from tickreel.programs.importing import return_to
from tickreel.programs.loading import loading_for_replay
from tickreel.reel.records import Header
from tickreel.sim.program import Program
from tickreel.sim.values import load

ENTRY_POINT_GROUP = "tickreel.programs"


def find_program(header: Header, programs: Iterable[ProgramLike], *, any_revision: bool) -> Program:
    given = describe_all(programs)
    if header.kind == "app":
        return _app_among(given, header, any_revision=any_revision)
    given = [each for each in given if each.kind != "app"]
    if header.program == EnvironmentProgram.name:
        given = _for_environment(header, given)
    program = _choose(header, given, any_revision=any_revision)
    if len(twins := _twins_of(program, given)) > 1:
        why = ", as it has the recorded source" if _is_recorded(program, header) else ""
        _warn_of(twins, f"only {_origin(program)} runs{why}")
    return_to(program)
    return program


def _app_among(given: list[Program], header: Header, *, any_revision: bool) -> Program:
    """The one with the recorded source, or else the recorded name."""
    apps = [each for each in given if each.kind == "app"]
    named = [each for each in apps if each.name == header.program]
    recorded = [each for each in [*named, *apps] if _is_recorded(each, header)]
    if found := recorded or named or (apps if any_revision and len(apps) == 1 else []):
        return found[0]
    remedy = "pass the app's file in programs=[...]"
    if apps:
        others = ", ".join(dict.fromkeys(repr(each.name) for each in apps))
        remedy = f"you gave {others}, so pass any_revision=True if that is the same app, renamed"
    message = f"The reel is of the app {header.program!r}; {remedy}."
    raise ProgramMissing(message, header.program, header.revision)


def _for_environment(header: Header, given: list[Program]) -> list[Program]:
    """Among several functions, those that build the reel's environment. With none, its recipe."""
    functions = [each for each in dict.fromkeys(given) if isinstance(each, EnvironmentProgram)]
    config = load(header.config, "config")
    if not functions:
        return [EnvironmentProgram.for_recipe(config)]
    if len(functions) > 1:
        functions = [each for each in functions if each.builds(config)] or functions
    return [*functions]


def warn_of_twins(programs: Sequence[Program]) -> None:
    """For programs that are installed before any reel is known."""
    for program in dict.fromkeys(programs):
        twins = _twins_of(program, programs)
        if len(twins) > 1 and program == twins[0] and not isinstance(program, EnvironmentProgram):
            _warn_of(twins, f"a reel runs the one with its source, or else {_origin(program)}")


def _twins_of(program: Program, programs: Sequence[Program]) -> list[Program]:
    key = program.name, program.revision
    return [each for each in dict.fromkeys(programs) if (each.name, each.revision) == key]


def _warn_of(twins: list[Program], outcome: str) -> None:
    message = (
        f"{' and '.join(map(_origin, twins))} are each revision {twins[0].revision!r} of "
        f"{twins[0].name!r}, and {outcome}. To check another, give only that one."
    )
    warnings.warn(message, ProgramWarning, stacklevel=4)


def _origin(program: Program) -> str:
    source, definition = program.source, program.definition
    return f"{definition.__module__ if source is None else source.main}:{definition.__name__}"


def _is_recorded(program: Program, header: Header) -> bool:
    return header.source is not None and program.fingerprint == header.source


def _choose(header: Header, given: list[Program], *, any_revision: bool) -> Program:
    """Prefers a given program to an installed one, and among equals the recorded source."""
    name, revision = header.program, header.revision
    broken: list[str] = []
    namesakes: list[Program] = []
    for candidates in (given, _installed(broken)):
        named = [program for program in candidates if program.name == name]
        exact = [program for program in named if program.revision == revision]
        if len(exact) > 1:
            exact.sort(key=lambda program: program.fingerprint != header.source)
        if exact:
            return exact[0]
        if named and any_revision:
            return named[-1]
        namesakes += named

    if namesakes:
        revisions = ", ".join(sorted({repr(program.revision) for program in namesakes}))
        message = (
            f"The reel needs revision {revision!r} of {name!r} and only {revisions} is installed; "
            "pass that revision in programs=[...], replay under this one with any_revision=True, "
            "or bring the reel to it with tickreel.update()."
        )
    else:
        failed = (
            f" (these installed programs failed to load: {', '.join(broken)})" if broken else ""
        )
        message = f"The program {name!r} is not installed{failed}{_remedy(name, given)}."
    raise ProgramMissing(message, name, revision)


def _remedy(name: str, given: list[Program]) -> str:
    if not given:
        return "; pass its class in programs=[...]"
    others = ", ".join(dict.fromkeys(repr(program.name) for program in given))
    return (
        f", and you gave {others}; pass the reel's own in programs=[...], or, if "
        f"you renamed the class, set name = {name!r} in it to keep its old reels"
    )


def _installed(broken: list[str]) -> Iterator[Program]:
    # Imported here because it is slow in Pyodide, and most reels never get this far.
    from importlib.metadata import entry_points

    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            with loading_for_replay():
                offered = describe_all(entry_point.load())
        except (Exception, SystemExit):
            broken.append(entry_point.name)
        else:
            yield from offered
