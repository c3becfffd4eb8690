"""What differs between a recording and its replay, and the sentence that says so."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Literal

from tickreel.errors import MARK_IT
from tickreel.programs.dependencies import DependencyTracker
from tickreel.programs.reads import MISSING, engine_that_raised
from tickreel.reel.dependencies import Dependencies
from tickreel.reel.records import Header
from tickreel.reports.reasons import Mismatch
from tickreel.reports.report import NextStep, PackageFacts, Report
from tickreel.sim.crashes import AppCrash
from tickreel.sim.credentials.masks import has_stand_in
from tickreel.sim.engine import Engine
from tickreel.sim.program import Program
from tickreel.sim.values.text import first_few
from tickreel.version import __version__

_MOST_NAMED = 5
_STAND_IN = (
    " The replay got a stand-in for a credential in the config; if the program computes with that "
    "value, let only its executors read it."
)
_UNPINNED = (
    " The hash seed of the captured run was not pinned, so a set of strings may have had another "
    "order; sort such a set, or start the game with PYTHONHASHSEED=0."
)
_RANDOM = "the random module (use tick.random, or set global_random = True in the class)"
_SUSPECTS = (
    "set order, or state that is changed outside step(), which `tickreel doctor` helps to find"
)


class Causes:
    """The likely causes of a divergence.

    It compares what the reel says of its dependencies with what the replay itself has used.
    `recorded` is None for a reel that does not say.
    """

    def __init__(
        self, header: Header, recorded: Dependencies | None, program: Program, report: Report
    ) -> None:
        self._header, self._program = header, program
        self._is_recorded = recorded is not None
        self._recorded = recorded or Dependencies()
        self._replayed = Dependencies()
        self._report = report
        usual = ["clocks", _SUSPECTS] if program.is_seeded_once else ["clocks", _RANDOM, _SUSPECTS]
        self._suspects = [program.suspects] if program.suspects else usual
        self._is_app = program.kind == "app"
        self._is_unpinned = self._is_app and program.has_any_hash_seed(header.config)
        self._tracker = DependencyTracker(program)

    def note_recorded(self, recorded: Dependencies | None) -> None:
        """For a reel that has grown since the replay began."""
        self._recorded = recorded or self._recorded

    def compare(self, engine: Engine | None) -> None:
        """Gives the report its packages and changed files."""
        recorded, report = self._recorded, self._report
        self._replayed = replayed = self._tracker.so_far(engine)
        versions = self._program.packages_in(self._header.config) | recorded.packages
        report.packages = [
            PackageFacts(name, versions.get(name), replayed.packages.get(name))
            for name in sorted(versions | replayed.packages)
        ]
        report.changed_files = self._changed_sources() + _differing(recorded.files, replayed.files)

    def explain(
        self, mismatch: Mismatch, engine: Engine | None, is_of_shape: Callable[[], bool]
    ) -> tuple[str, NextStep | None]:
        """The message without its next step, and that step."""
        if engine is None and mismatch.error is not None:
            engine = engine_that_raised(mismatch.error)
        self.compare(engine)
        step = self._next_step(mismatch, is_of_shape)
        message = f"At tick {mismatch.tick:,}, {mismatch.problem}"
        if step is None or self._changes():
            message += f"; {self._cause(mismatch, step)}"
        message += "."
        if self._is_unpinned and mismatch.reason != "outside" and not self._changes():
            message += _UNPINNED
        return message + _STAND_IN * has_stand_in(self._header.config), step

    def picture(self, tick: int) -> str:
        """For an app of which all but the screen has matched."""
        crash = self._report.crash
        again = f", and its {crash.type} at tick {crash.tick:,} comes again" if crash else ""
        cause = ", and ".join(self._changes()) or "no change was found, so a font may be another"
        return (
            f"At tick {tick:,}, the screen differs; {cause}. Its output, random numbers and values "
            f"match to the end{again}. If only the look has changed, pass ignore_picture=True to "
            "exit_code()."
        )

    def only_surroundings_differ(self, engine: Engine | None) -> bool:
        """Whether the platform or a library is another, and no file of the program has changed."""
        self.compare(engine)
        report = self._report
        if self._same_source is False or report.changed_files:
            return False
        return report.recorded_on != report.replayed_on or any(e.differs for e in report.packages)

    def rounding(self, tick: int, error: float) -> str:
        report = self._report
        sides = [
            (each.name, each.recorded, each.replayed) for each in report.packages if each.differs
        ]
        if report.recorded_on != report.replayed_on:
            sides.insert(0, ("", report.recorded_on, report.replayed_on))
        there, here = (_listed([f"{each[0]} {each[n]}".strip() for each in sides]) for n in (1, 2))
        closely = f"but for an error of at most {error:.2g}" if error else "exactly"
        return (
            f"From tick {tick:,} on, floats differ in their last digits, as they may between "
            f"{there}, where the reel was recorded, and {here}. Every stored state agrees "
            f"{closely}. For an exact check, verify it where it was recorded."
        )

    @property
    def _same_source(self) -> bool | None:
        assert self._report.program is not None
        return self._report.program.same_source

    def _next_step(self, mismatch: Mismatch, is_of_shape: Callable[[], bool]) -> NextStep | None:
        """None unless the code is known to have changed, as a new reel would hide another cause."""
        if mismatch.reason == "outside" or _missing(mismatch.error) or self._files_gone():
            return None
        has_changed = bool(self._changes())
        if (has_changed or self._same_source is None) and is_of_shape():
            return NextStep("update")
        if not has_changed:
            may_be_fixed = mismatch.reason == "crash_gone" and self._same_source is None
            return NextStep("keep") if may_be_fixed else None
        is_cut = mismatch.reason == "baseline" and self._report.first_tick > 0
        if is_cut and isinstance(mismatch.error, KeyError | AttributeError):
            return NextStep("update")  # restore() looks for a field by its new name
        recorded = [(each.job, each.revision, each.payload) for each in mismatch.recorded_requests]
        asked = [(each.job, each.revision, each.payload) for each in mismatch.replayed_requests]
        if mismatch.lacks_answer or any(each not in recorded for each in asked):
            if not self._is_app:
                return NextStep("record")
            invocation = self._program.arguments(self._header.config, 0)["invocation"]
            return NextStep("rerun", has_arguments=bool(invocation.arguments))
        if mismatch.reason == "crash_gone":
            return NextStep("keep")
        if (commit := self._commit_of_source()) is not None:
            return NextStep("compare", commit)
        return None if mismatch.error else NextStep("accept")  # nobody means a new crash

    def _commit_of_source(self) -> str | None:
        recorded, source, changed = self._recorded, self._program.source, self._report.changed_files
        if source is None or not changed or sys.platform == "emscripten":
            return None
        files = {name: recorded.files[name] for name in changed if name in recorded.files}
        # It starts git, which the browser cannot, so it lies among the native modules.
        find = import_module("tickreel.native.recorded_commit").commit_with
        found: str | None = find(
            source.root, recorded.sources | files, changed, self._header.commit
        )
        return found

    def _files_gone(self) -> list[str]:
        files = self._replayed.files
        return [name for name in _differing(self._recorded.files, files) if files[name] == MISSING]

    def _cause(self, mismatch: Mismatch, step: NextStep | None) -> str:
        report, changes = self._report, self._changes()
        is_elsewhere = report.recorded_on != report.replayed_on
        if mismatch.reason == "outside":
            return f"replay stopped that, so {MARK_IT}"
        if missing := _missing(mismatch.error):
            return "; ".join([*changes, _missing_cause(missing)])
        if changes:
            cause = ", and ".join(changes)
            is_plain = step is not None and step.action in ("update", "keep", "compare")
            if (commit := self._header.commit) and not is_plain:
                cause += f" (it was recorded at commit {_printable(commit)})"
            may_be_platform = mismatch.reason != "request" and step != NextStep("update")
            if is_elsewhere and self._same_source is not False and may_be_platform:
                cause += f"; besides, {self._other_platform()}"
            return cause
        if mismatch.reason == "result":
            return "the reel's job records do not fit the program, so record it again"
        if not is_elsewhere:
            return self._nothing_found()
        if unknown := self._unknown():
            return f"{self._other_platform()}; or else look for a change in {unknown}"
        return f"the source is the same, but {self._other_platform()}"

    def _changes(self) -> list[str]:
        changes = []
        if self._same_source is False:
            where = f" in {_listed(names)}" if (names := self._changed_sources()) else ""
            changes.append(f"the program's source has changed{where} since the recording")
        differing_files = _differing(self._recorded.files, self._replayed.files)
        if gone := self._files_gone():
            verb = "is" if len(gone) == 1 else "are"
            changes.append(f"{_listed(gone)}, which the program read, {verb} not here")
        if files := [name for name in differing_files if name not in gone]:
            verb = "has" if len(files) == 1 else "have"
            changes.append(f"{_listed(files)}, which the program uses, {verb} changed")
        versions = [PackageFacts("Tickreel", self._header.tickreel, __version__)]
        if differing := [each for each in (*self._report.packages, *versions) if each.differs]:
            before = _listed([f"{each.name} {each.recorded}" for each in differing])
            now = _listed([f"{each.name} {each.replayed}" for each in differing])
            changes.append(f"the reel was recorded with {before} and this replay has {now}")
        return changes

    def _changed_sources(self) -> list[str]:
        recorded, replayed = self._recorded.sources, self._replayed.sources
        if self._same_source is not False or not recorded:
            return []
        return _differing(recorded, replayed) or sorted(replayed.keys() - recorded.keys())

    def _unknown(self) -> str:
        """What could not be compared, and so may have changed."""
        recorded, replayed = self._recorded, self._replayed
        files = recorded.files.keys() ^ replayed.files
        if self._is_app:  # its replay stops at the divergence, before it reads the later ones
            files = {name for name in files if replayed.files.get(name, MISSING) != MISSING}
        names = [
            *(["the source"] if self._same_source is None else []),
            *sorted(replayed.packages.keys() - recorded.packages.keys()),
            *sorted({*files, *self._tracker.without_checksum}),
        ]
        if self._is_recorded:
            return f"{_listed(names)} (not compared)" if names else ""
        used = f": {_listed(names)}" if names else ""
        return f"packages and files (not compared, as this reel does not list them{used})"

    def _nothing_found(self) -> str:
        recorded, replayed = self._recorded, self._replayed
        compared = [
            *(["the program's own source"] if self._same_source else []),
            *sorted(recorded.files.keys() & replayed.files),
        ]
        compared = [_listed(compared, last=", ")] if compared else []
        versions = _listed(["Python", *sorted(recorded.packages.keys() & replayed.packages)])
        suspects = [f"a change in {unknown}"] if (unknown := self._unknown()) else []
        if self._report.first_tick > 0:
            suspects.append("state that snapshot() or restore() leaves out")
        suspects += self._suspects
        return (
            f"no change was found in {', '.join([*compared, 'the platform'])} or the version of "
            f"{versions}, so look for {', '.join(suspects)}"
        )

    def _other_platform(self) -> str:
        there, here = self._report.recorded_on, self._report.replayed_on
        if self._header.kind == "app" and "emscripten" in str(here):
            return (
                f"the reel was recorded on {there} and this is {here}, which hashes strings "
                "otherwise, so a set of them has another order, and whose math functions differ in "
                "their last digits; sort such sets and use tickreel.math, or replay with --native"
            )
        advice = (
            f"the reel was recorded on {there} and this is {here}, so use tickreel.math for math "
            "functions, **, sum() and numpy's maths, and sort sets before looping over them"
        )
        if ("emscripten" in str(there)) != ("emscripten" in str(here)):
            advice += (
                "; the browser is also 32-bit, so do without sys.maxsize, ranges of 2**31 items "
                "or more and numpy's default integer (`tickreel doctor` names the lines)"
            )
        return advice


def drifted(tick: int, error: float) -> str:
    return (
        f"It begins with rounding: up to tick {tick:,}, every stored state agrees but for an error "
        f"of at most {error:.2g}, and the runs drift apart after that."
    )


def changed_between(one: Dependencies | None, other: Dependencies | None) -> list[str]:
    """The files and packages that two reels both list, and that differ."""
    if one is None or other is None:
        return []
    files = [f"file {name}" for name in _differing(one.files, other.files)]
    packages = [f"version of {name}" for name in _differing(one.packages, other.packages)]
    return [*map(_printable, (packages + files)[:_MOST_NAMED])]


def _differing(recorded: Mapping[str, object], replayed: Mapping[str, object]) -> list[str]:
    return sorted(name for name, summed in replayed.items() if recorded.get(name, summed) != summed)


def _listed(names: Sequence[str], last: str = " and ") -> str:
    return first_few([*map(_printable, names)], _MOST_NAMED, last)


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in name)


def _missing(error: BaseException | None) -> Literal["file", "module"] | None:
    if isinstance(error, FileNotFoundError):
        return "file"
    is_of_app = isinstance(error, AppCrash) and error.type == "ModuleNotFoundError"
    return "module" if is_of_app or isinstance(error, ModuleNotFoundError) else None


def _missing_cause(missing: Literal["file", "module"]) -> str:
    is_file = missing == "file"
    if sys.platform == "emscripten":
        remedy = "pack it with --data" if is_file else "add it with --with, or use --native"
    else:
        remedy = "check its path and the working folder" if is_file else "install it"
    return f"it needs a {missing} that is not here, so {remedy}"
