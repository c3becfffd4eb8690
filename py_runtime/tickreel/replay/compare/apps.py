"""Compares two runs of an app on one reel: their variables, output, screens and endings."""

from collections.abc import Callable, Iterator
from typing import Any

from tickreel.errors import Interrupted
from tickreel.replay.compare.outcomes import (
    SIDES,
    TickOutcome,
    call_change,
    how_one_raises,
    leaves_calls,
    why_both_end,
)
from tickreel.replay.compare.variables import Found, VariableComparison
from tickreel.reports import comparison_verdicts as words
from tickreel.reports.comparison import Aspect, Comparison
from tickreel.reports.fields import divergence_of, request_fields, state_fields
from tickreel.reports.reasons import Mismatch
from tickreel.reports.report import Field
from tickreel.reports.verdicts import NO_TICK_IN_REEL
from tickreel.sim.credentials import blank
from tickreel.sim.values import decode
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.text import counted, first_few

_FEW = 3
_STOPPING = "crash", "requests"
_MOST_VARIABLES = 5  # of each kind, so that the output and the constants are listed too
_HASHED = {
    "random": "the versions have drawn differently from `random`",
    "values": "the values given to tickreel.tick() differ",
}


class AppComparison:
    """The comparison of two runs. It goes on past a difference, to find the first of each kind."""

    def __init__(self) -> None:
        self.variables = VariableComparison()
        self.result = Comparison(sides=SIDES)
        self._found: dict[Aspect, tuple[int, str, list[Field]]] = {}
        self._lines = _Lines()
        self._printed_apart: int | None = None
        self._strayed: Mismatch | None = None
        self._traceback: str | None = None
        self._doubt: str | None = None
        self._has_screen = self._has_run = False

    def run(
        self, pairs: Iterator[tuple[TickOutcome, TickOutcome]], on_parted: Callable[[], None]
    ) -> Comparison:
        """`on_parted` is called once the variables are no longer needed."""
        try:
            for count, (old, new) in enumerate(pairs):
                if old.raised is None and new.raised is None:
                    self.result.ticks_compared = count
                self._has_run = count > 0
                had_parted = bool(self.variables.parted)
                if not self._add(old, new):
                    break
                if self.variables.parted and not had_parted:
                    on_parted()
        except Interrupted:
            if not self._found and not self.variables.parted:
                raise  # a difference stands, whatever becomes of the app after it
        self._note_output(is_last=True)
        return self._conclude()

    def _add(self, old: TickOutcome, new: TickOutcome) -> bool:
        """Says whether to go on."""
        tick, one, other = old.tick, old.app, new.app
        assert one is not None and other is not None
        self._strayed = self._strayed or old.mismatch
        states: list[Any] = [
            {} if each.state is None else decode(each.state) for each in (old, new)
        ]
        endings: list[Any] = [state.get("ends_at") for state in states]
        if one.defined is not None and other.defined is not None:
            self.variables.walk.defined = one.defined, other.defined
        # Where only one has ended, they stand at different points of the tick.
        is_level = endings[0] == endings[1] or {None, "exit"}.isdisjoint(endings)
        if one.variables is not None and other.variables is not None and is_level:
            self.variables.add(tick, one.variables, other.variables)
        if "output" not in self._found:
            self._lines.add(one.output, other.output)
        if old.raised or new.raised:
            if old.raised and new.raised and one.output != other.output:
                self._printed_apart = self._printed_apart or tick
            self._add_raised(old, new)
            return False
        if self._printed_apart is None and states[0].get("printed") != states[1].get("printed"):
            self._printed_apart = tick
        self._note_output()
        if asked := list(request_fields(old.requests, new.requests, tick)):
            self._note("requests", tick, "the new version makes other calls", asked)
        if old.state != new.state and "state" not in self._found:
            self._add_state(old, new, endings)
        self._has_screen |= one.screen is not None
        if one.screen != other.screen and is_level:
            self._note("picture", tick, "the screen differs")
        is_all_found = self.variables.parted and {"output", "picture"} <= self._found.keys()
        return not is_all_found and "exit" not in endings

    def _add_state(self, old: TickOutcome, new: TickOutcome, endings: list[str]) -> None:
        assert old.state is not None and new.state is not None
        fields = [f for f in state_fields(old.state, new.state, old.tick) if f.path != "printed"]
        if endings[0] != endings[1]:
            what = f"the old version comes to {_END[endings[0]]}, the new to {_END[endings[1]]}"
            self._note("state", old.tick, what)
        elif fields and endings[0] == "exit" and fields[-1].path != "random":
            self._note("state", old.tick, "the exit codes differ", fields[-1:])
        elif fields:
            what = _HASHED.get(fields[-1].path.partition(".")[0], "the digests differ")
            self._note("state", old.tick, what, [f for f in fields if f.path != "random"])

    def _add_raised(self, old: TickOutcome, new: TickOutcome) -> None:
        raised = [REMOVED if each.raised is None else each.raised.type for each in (old, new)]
        if change := call_change(old, new):
            self._note("requests", old.tick, *change)
        elif leaves_calls(old):
            self._doubt = why_both_end(old)
        elif raised[0] != raised[1]:
            error = new.raised or old.raised
            assert error is not None
            self._traceback = error.traceback
            field = Field("crash", old.tick, raised[0], raised[1])
            self._note("crash", old.tick, how_one_raises(old, new), [field])
        elif old.mismatch is None and new.mismatch is not None and new.raised is not None:
            self._traceback = new.raised.traceback
            self._note("crash", old.tick, f"in the new version {new.mismatch.problem}")
        else:
            self._doubt = why_both_end(old)

    def _note_output(self, *, is_last: bool = False) -> None:
        if (tick := self._printed_apart) is None:
            self._lines.forget_finished()
        elif "output" not in self._found:
            if (lines := self._lines.first_unlike(is_last=is_last)) is not None:
                field = Field(f"line {self._lines.number:,} of the output", tick, *lines)
                self._note("output", tick, f"{field.path} differs", [field])
            elif is_last:
                self._note("output", tick, "the same output comes on other ticks")

    def _note(
        self, aspect: Aspect, tick: int, what: str, fields: list[Field] | None = None
    ) -> None:
        self._found.setdefault(aspect, (tick, what, fields or []))

    def _conclude(self) -> Comparison:
        result, variables = self.result, self.variables
        parted = sorted([*variables.parted, *variables.renamed_parted], key=lambda each: each.tick)
        if parted:
            what = f"{parted[0].unlike.path(public=True)} differs"
            sure = variables.parted[:1] if parted[0].unlike.place.is_renamed else []
            for each in sure if sure and sure[0].tick > parted[0].tick else ():
                what += f" ({each.unlike.path(public=True)} follows at tick {each.tick:,})"
            listed = [*parted[:_MOST_VARIABLES], *sure, *parted[_MOST_VARIABLES:]]
            fields = list({each.unlike.path(): each.field() for each in listed}.values())
            self._found = {"variables": (parted[0].tick, what, fields), **self._found}
        # A changed call is what stopped the replay, so it leads what else differs on its tick.
        found = sorted(self._found.items(), key=lambda item: (item[1][0], item[0] != "requests"))
        sentences = [f"At tick {tick:,}, {what}." for _, (tick, what, _) in found]
        result.firsts = {aspect: tick for aspect, (tick, _, _) in found}
        groups = [fields for _, (_, _, fields) in found]
        if constants := variables.constants:
            result.firsts["constants"] = constants[0].tick
            groups.append([each.field() for each in constants])
            sentences.append(_constants_in_words(constants))
        if not result.firsts:
            sentences = [self._conclude_no_difference()]
        else:
            result.verdict, result.reason = "different", next(iter(result.firsts))
            fields = [field for group in groups for field in group[:_MOST_VARIABLES]]
            fields += [field for group in groups for field in group[_MOST_VARIABLES:]]
            result.divergence = divergence_of(result.firsts[result.reason], fields, self._traceback)
            if not found:
                sentences.append(self._doubt or f"Otherwise {self._agreement()}.")
            elif not parted and not constants and self._found.keys().isdisjoint(_STOPPING):
                sentences.append("No variable differs.")
        for side, paths in zip(SIDES, variables.walk.never_compared(), strict=True):
            if paths and not parted:
                sentences.append(f"Only the {side} version has {first_few(paths, _FEW)}.")
        result.message = " ".join(sentences)
        if self._strayed is not None and self._doubt is None:
            result.message += words.OLD_STRAYS.format(tick=self._strayed.tick)
        return result

    def _conclude_no_difference(self) -> str:
        doubt = self._doubt or (None if self._has_run else NO_TICK_IN_REEL)
        if doubt is None:
            return f"{self._agreement().capitalize()}."
        self.result.verdict = "incomplete"
        return doubt

    def _agreement(self) -> str:
        parts = "variables, output and screens" if self._has_screen else "variables and output"
        ticks = counted(self.result.ticks_compared, "tick")
        return f"the two versions have the same {parts} for {ticks}"


_END = {
    **{"frame": "a frame", "input": "input()", "tick": "tickreel.tick()", "exit": "its end"},
    "polling": "no frame",
}


class _Lines:
    """What each run has printed, from line `number` on."""

    def __init__(self) -> None:
        self.number = 1
        self._texts = ["", ""]

    def add(self, *outputs: str) -> None:
        self._texts = [text + more for text, more in zip(self._texts, outputs, strict=True)]

    def forget_finished(self) -> None:
        self.number += self._texts[0].count("\n")
        self._texts = [text.rpartition("\n")[2] for text in self._texts]

    def first_unlike(self, *, is_last: bool) -> tuple[object, object] | None:
        """Before the end, only finished lines count."""
        while True:
            (one, end, rest), (other, other_end, other_rest) = (
                text.partition("\n") for text in self._texts
            )
            if not ((end and other_end) or is_last) or not any(self._texts):
                return None
            if (one, end) != (other, other_end):
                return _line(one, end), _line(other, other_end)
            self.number, self._texts = self.number + 1, [rest, other_rest]


def _line(text: str, end: str) -> object:
    return blank(text) if text or end else REMOVED


def _constants_in_words(constants: list[Found]) -> str:
    names = first_few([each.unlike.path(public=True) for each in constants], _FEW)
    if len(constants) == 1:
        return f"The constant {names} differs from tick {constants[0].tick:,} on."
    return f"The constants {names} differ, the first from tick {constants[0].tick:,} on."
