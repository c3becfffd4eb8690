"""Compares two reels by their records. A program is run only to show the differing fields."""

import contextlib
import math
import os
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from tickreel.errors import Damaged, ProgramWarning, TickreelError, Unsupported
from tickreel.programs.classes import ProgramLike, described
from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import RecordedTick, Walk
from tickreel.replay.compare.calls import first_call_difference
from tickreel.replay.compare.side import Side
from tickreel.replay.compare.variables import variable_fields
from tickreel.replay.stored_calls import stored_calls
from tickreel.reports import comparison_verdicts as words
from tickreel.reports.comparison import Aspect, Comparison, refused
from tickreel.reports.fields import divergence_of, request_fields, result_diff, state_fields
from tickreel.reports.report import Field
from tickreel.sim.changes import same
from tickreel.sim.credentials.masks import blank_encoded
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.program import Program
from tickreel.sim.values import decode, encode, load
from tickreel.sim.values.plain import encode_plain
from tickreel.sim.values.removed import REMOVED

_STATES_TRIED = 4


def compare(
    first: str | os.PathLike[str],
    second: str | os.PathLike[str],
    *,
    programs: Iterable[ProgramLike] = (),
    any_revision: bool = False,
    details: bool = False,
) -> Comparison:
    """Finds the first tick where two reels differ. A bad file gives a verdict, never an error.

    `details` adds the fields. For those of the very tick, it replays the reels' programs if it
    finds them.
    """
    paths = Path(first), Path(second)
    with described(programs) as given:
        return compare_reels(*paths, given, any_revision=any_revision, details=details)


def compare_reels(
    first: Path,
    second: Path,
    programs: Iterable[Program],
    *,
    any_revision: bool,
    details: bool = True,
) -> Comparison:
    names = side_names(first, second)
    with contextlib.ExitStack() as stack:
        sides = []
        for name, path in zip(names, (first, second), strict=True):
            try:
                reel = stack.enter_context(ReelFile(path))
                sides.append(Side(reel, programs, any_revision))
            except (Damaged, Unsupported) as error:
                return refused(names, name, error)
        try:
            return _Comparer(sides[0], sides[1], Comparison(sides=names)).run(details)
        except (Damaged, Unsupported) as error:
            return refused(names, " or ".join(names), error)


def warn_of_unused(reels: Iterable[Path], programs: list[Program], *, any_revision: bool) -> None:
    """A comparison needs no program, so nothing else would tell of a wrong one."""
    wanted: set[tuple[str, str]] = set()
    for path in reels:
        with ReelFile(path) as reel:
            wanted.add((reel.header.program, reel.header.revision))
    for name, revision in dict.fromkeys((each.name, each.revision) for each in programs):
        if not any(name == each[0] and (any_revision or revision == each[1]) for each in wanted):
            needed = " and ".join(f"revision {each[1]!r} of {each[0]!r}" for each in sorted(wanted))
            message = f"Revision {revision!r} of {name!r} is not used; the reels are of {needed}."
            warnings.warn(message, ProgramWarning, stacklevel=2)


def side_names(first: Path, second: Path) -> tuple[str, str]:
    if first.name != second.name:
        return first.name, second.name
    return f"first {first.name}", f"second {second.name}"


class _Comparer:
    """The comparison of two reels, tick by tick."""

    def __init__(self, first: Side, second: Side, result: Comparison) -> None:
        self._first, self._second = first, second
        self._result = result
        self._firsts = result.firsts
        self._fields: list[Field] = []
        self._same_digests = first.reel.header.digests == second.reel.header.digests
        # Format 1 hashed no classes or dtypes, so its hashes may differ where the runs do not.
        self._same_format = first.reel.header.format == second.reel.header.format
        self._hashes_differ = self._has_same_calls = self._call_leads = False
        self._of_call: dict[Aspect, str] = {}
        self._are_apps = first.reel.header.kind == second.reel.header.kind == "app"
        self._start = max(first.found.first_tick, second.found.first_tick)

    def run(self, details: bool) -> Comparison:
        first, second, result = self._first, self._second, self._result
        if first.found.first_tick == second.found.first_tick:
            self._compare_checkpoints(first.reel.baseline, second.reel.baseline)
        if self._are_apps and (differing := _differing(_start_fields(first, second, 0))):
            self._note("inputs", 0, differing)
        shares_ticks = self._start <= min(first.found.last_tick, second.found.last_tick)
        walks = [Walk(side.reel, self._start) if shares_ticks else () for side in (first, second)]
        for one, other in zip(*walks, strict=False):
            self._compare_ticks(one, other)
            if one.checkpoints and other.checkpoints:
                self._compare_checkpoints(one.checkpoints[-1], other.checkpoints[-1])
            result.ticks_compared += one.crash is None and other.crash is None
        self._compare_calls()
        self._compare_lengths()
        if self._firsts:
            self._describe_difference(details)
        else:
            words.conclude_no_difference(result, first.reel.header, self._doubt())
        result.message += words.SAME_CALLS * self._has_same_calls
        return result if details else result.without_details()

    def _doubt(self) -> str | None:
        """Why runs in which nothing differs cannot be called equal."""
        for name, side in zip(self._result.sides, (self._first, self._second), strict=True):
            if side.found.seal is None or side.found.seal.ending == "abandoned":
                return words.CUT_SHORT.format(name=name)
        if not self._result.ticks_compared and self._first.found.crash is None:
            return words.NO_TICK
        if self._hashes_differ:
            return words.OTHER_FORMATS
        return None if self._same_digests else words.OTHER_DIGESTS

    def _note(self, aspect: Aspect, tick: int, fields: Iterable[Field] = ()) -> None:
        if not self._same_format and aspect in ("inputs", "results", "requests", "state"):
            fields = [
                field
                for field in fields
                if _differ_plainly(encode(field.recorded), encode(field.replayed))
            ]
            if not fields:
                self._hashes_differ = True
                return
        if aspect not in self._firsts:
            if tick <= min(self._firsts.values(), default=tick):
                self._fields += fields
            self._firsts[aspect] = tick

    def _compare_ticks(self, one: RecordedTick, other: RecordedTick) -> None:
        tick = one.number
        inputs = [
            Field("inputs", tick, one.inputs, other.inputs),
            Field("dt", tick, self._first.dt_of(one), self._second.dt_of(other)),
        ]
        if self._are_apps:
            del inputs[1]  # it is only the studio's pace, which an app never gets
            self._compare_app_ticks(one, other)
        if differing := _differing(inputs):
            self._note("inputs", tick, differing)
        has_answers = "results" not in self._firsts and (one.answers or other.answers)
        if has_answers and (differing := _differing(_result_fields(one, other))):
            self._note("results", tick, differing)
        if one.crash or other.crash:
            raised = [each.crash.type if each.crash else REMOVED for each in (one, other)]
            if differing := _differing([Field("crash", tick, raised[0], raised[1])]):
                self._note("crash", tick, differing)
            elif one.crash and other.crash and one.crash.differs_in(other.crash.checksums):
                self._note("crash", tick)
            return
        if "requests" in self._firsts and _identities(one) != _identities(other):
            return  # only the first is shown, and a diff takes time
        asked = list(request_fields(one.requests, other.requests, tick))
        asked += _differing([Field("cancels", tick, list(one.cancels), list(other.cancels))])
        if asked:
            self._note("requests", tick, asked)  # the digests cover these, so they say no more
        elif self._same_digests and one.digest != other.digest:
            self._note("state", tick)

    def _compare_app_ticks(self, one: RecordedTick, other: RecordedTick) -> None:
        ones, others, tick = one.readings or {}, other.readings or {}, one.number
        if "readings" not in self._firsts and ones != others:
            fields = [
                Field(
                    f"readings of {name}", tick, ones.get(name, REMOVED), others.get(name, REMOVED)
                )
                for name in ones | others
            ]
            self._note("readings", tick, _differing(fields))
        if one.screen != other.screen and not (one.crash or other.crash):
            self._note("picture", tick)

    def _compare_checkpoints(self, one: Checkpoint, other: Checkpoint) -> None:
        if one.hash != other.hash and not self._same_format:
            self._hashes_differ = True
            if one.state and other.state and _differ_plainly(one.state, other.state):
                self._firsts.setdefault("state", one.tick)
        elif one.hash != other.hash:
            only_jobs_differ = one.state is not None and one.state == other.state
            self._note("requests" if only_jobs_differ else "state", one.tick)

    def _compare_calls(self) -> None:
        """A differing call's fields are listed first, since an input may differ long before it."""
        sides = self._first, self._second
        if not any(side.found.calls for side in sides):
            return
        ends = [side.found.last_tick + (side.found.crash is not None) for side in sides]
        is_whole = ends[0] == ends[1] and all(side.found.seal for side in sides)
        first, last = self._start + (self._start > 0), math.inf if is_whole else min(ends)
        ones, others = (stored_calls(side.reel) for side in sides)
        found = first_call_difference(ones, others, first, last, is_app=self._are_apps)
        if found is None:
            self._has_same_calls = is_whole and len(ones) == len(others)
            return
        others_tick = min((t for x, t in self._firsts.items() if x != "readings"), default=math.inf)
        self._call_leads = found.tick <= others_tick
        if found.tick < others_tick:
            self._fields.clear()
        elif self._call_leads:
            self._fields = [x for x in self._fields if not x.path.startswith("readings of ")]
        self._fields[:0] = found.fields
        if found.tick <= self._firsts.get(found.aspect, found.tick):
            self._firsts[found.aspect], self._of_call[found.aspect] = found.tick, found.what

    def _compare_lengths(self) -> None:
        if "crash" in self._firsts:
            return  # that is why one is shorter
        first, second = self._first.found, self._second.found
        ends = [found.last_tick + (found.crash is not None) for found in (first, second)]
        # A later start would always come first, and hide what differs in the ticks that both have.
        if first.first_tick != second.first_tick and not self._firsts:
            self._note("length", min(first.first_tick, second.first_tick))
        elif ends[0] != ends[1]:
            self._note("length", min(ends) + 1)

    def _describe_difference(self, details: bool) -> None:
        result, firsts = self._result, self._firsts
        if "requests" in firsts and firsts["requests"] < firsts.get("state", 2**63):
            self._look_behind_requests(firsts["requests"])
        # On one tick, causes come before their effects.
        order = get_args(Aspect)
        # A client reads the clock for every call, and no two runs agree in that.
        telling = [each for each in firsts if each != "readings" or not self._call_leads]
        reason = min(telling, key=lambda aspect: (firsts[aspect], order.index(aspect)))
        effects = [firsts[aspect] for aspect in firsts if aspect in ("state", "picture")]
        if details and self._are_apps and effects:
            self._fields += self._variable_fields(min(effects))
        elif details and "state" in firsts:
            self._fields += self._state_fields(firsts["state"])
        result.divergence = divergence_of(firsts[reason], self._fields)
        headers = self._first.reel.header, self._second.reel.header
        words.conclude_difference(result, reason, *headers, self._of_call)

    def _look_behind_requests(self, tick: int) -> None:
        states = [side.state_at(tick) for side in (self._first, self._second)]
        if None not in states and states[0] != states[1]:
            self._firsts["state"] = tick

    def _variable_fields(self, tick: int) -> list[Field]:
        """If the program reproduces both runs. Failing that, what their digests cover."""
        one = self._first.variables_at(tick)
        other = None if one is None else self._second.variables_at(tick)
        fields = [] if one is None or other is None else variable_fields(one, other, tick)
        is_unexplained = tick == self._firsts.get("state") and not self._of_call
        return fields or (self._state_fields(tick) if is_unexplained else [])

    def _state_fields(self, tick: int) -> list[Field]:
        """At that tick if both states can be had, or else at the next one where they can."""
        stored = {*self._first.reel.stored_ticks(), *self._second.reel.stored_ticks()}
        later = islice(sorted(each for each in stored if each > tick), _STATES_TRIED)
        for candidate in (tick, *later):
            one = self._first.state_at(candidate)
            other = None if one is None else self._second.state_at(candidate)
            if one is not None and other is not None:
                return state_fields(one, other, candidate)
        return []


def _start_fields(first: Side, second: Side, tick: int) -> Iterator[Field]:
    """What an app is given before its first tick."""
    configs = [decode(blank_encoded(side.reel.header.config)) for side in (first, second)]
    arguments = [each.get("arguments", []) if type(each) is dict else each for each in configs]
    yield Field("arguments", tick, arguments[0], arguments[1])
    yield Field("seed", tick, first.reel.seed, second.reel.seed)
    ones, others = first.reel.first_contents(), second.reel.first_contents()
    for name in sorted(ones.keys() & others.keys()):
        yield Field(f"file {name}", tick, ones[name], others[name])


def _differ_plainly(one: bytes, other: bytes) -> bool:
    """Whether two values are known to differ even in what format 1 holds of them."""
    with contextlib.suppress(TickreelError):
        return encode_plain(load(one)) != encode_plain(load(other))
    return False


def _differing(fields: Iterable[Field]) -> list[Field]:
    return [field for field in fields if not same(field.recorded, field.replayed)]


def _result_fields(one: RecordedTick, other: RecordedTick) -> Iterator[Field]:
    ones, others = _results(one), _results(other)
    answers = [{answer.id: answer for answer in tick.answers} for tick in (one, other)]
    for id in sorted(ones | others):
        values = ones.get(id, REMOVED), others.get(id, REMOVED)
        diff = result_diff(answers[0].get(id), answers[1].get(id))
        yield Field(f"result {id}", one.number, *values, diff=diff)


def _identities(tick: RecordedTick) -> list[object]:
    return [request.identity() for request in tick.requests]


def _results(tick: RecordedTick) -> dict[int, dict[str, Any]]:
    results = {}
    for answer in tick.answers:
        content = (
            {"value": decode(answer.value)} if answer.error is None else {"error": answer.error}
        )
        results[answer.id] = {"job": answer.job, "outcome": answer.outcome, **content}
    return results
