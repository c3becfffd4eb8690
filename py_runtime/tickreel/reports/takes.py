"""The takes and joins of a series as text, for the terminal, the page and the HTML report."""

from msgspec import Struct

from tickreel.reel.series import Presence
from tickreel.reel.series.joins import TakeJoin
from tickreel.reel.series.layout import Layout, Take
from tickreel.reports.facts import Fact, summary
from tickreel.reports.report import Report, TakeFacts


class TakeView(Struct):
    """A take as the page lists it. Its bytes run from `start` to `stop`; `join` leads into it."""

    number: int
    name: str
    status: Presence
    recovered: bool
    ticks: str
    file: str | None
    start: int
    stop: int
    join: TakeJoin | None


def take_views(layout: Layout) -> list[TakeView]:
    leading_to = {join.after: join for join in layout.joins}
    return [
        TakeView(
            number=take.number,
            name=take.member.name,
            status=take.member.status,
            recovered=take.member.recovered,
            ticks=_ticks(take),
            file=take.member.file,
            start=0 if take.slice is None else take.slice.start,
            stop=0 if take.slice is None else take.slice.start + take.slice.size,
            join=leading_to.get(take.number),
        )
        for take in layout.takes
    ]


def joins_summary(joins: list[TakeJoin]) -> str:
    holding = sum(join.status == "holds" for join in joins)
    if len(joins) == 1:
        return "The join holds" if holding else "The join does not hold"
    verb = "holds" if holding == 1 else "hold"
    return f"{holding:,} of {len(joins):,} joins {verb}" if joins else ""


def layout_facts(layout: Layout) -> list[Fact]:
    """What the file holds. The manifest's ticks are shown only for a take that has no reel."""
    facts = [Fact("Series", layout.name)]
    for view in take_views(layout):
        if view.join is not None:
            facts.append(Fact("Join", view.join.message))
        where = view.file or view.status
        facts.append(Fact(f"Take {view.number:,}", f"{_title(view)}: {view.ticks}, {where}"))
    return facts


def series_facts(report: Report) -> list[Fact]:
    """What became of each take and join. Nothing, unless the report is on a series."""
    leading_to = {join.after: join for join in report.joins or ()}
    facts = []
    for take in report.takes or ():
        if (join := leading_to.get(take.number)) is not None:
            facts.append(Fact("Join", join.message))
        facts.append(Fact(f"Take {take.number:,}", f"{_title(take)}: {_outcome(take)}"))
    return facts


def _ticks(take: Take) -> str:
    first, last = take.span
    return f"ticks {first:,} to {last:,}"


def _title(take: TakeView | TakeFacts) -> str:
    return f"{take.name} (recovered)" if take.recovered else take.name


def _outcome(take: TakeFacts) -> str:
    if take.report is None:
        return "not checked" if take.status == "present" else take.status
    if take.report.verdict == "diverged":
        return f"diverged {summary(take.report)}"
    return take.report.verdict
