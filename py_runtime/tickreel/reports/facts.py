"""A reel and a report as labelled lines, the same in the terminal, the page and the HTML report."""

import contextlib
import shlex
from collections import Counter

import msgspec
from msgspec import Struct

from tickreel.programs.apps.main_file import Invocation
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import Survey
from tickreel.reports.comparison import Comparison
from tickreel.reports.contrast import SHORT, contrasts
from tickreel.reports.report import Field, Report, TakeFacts
from tickreel.reports.text_diff import DiffLine, with_changed_words
from tickreel.reports.updates import Update
from tickreel.sim.credentials.masks import blank_encoded
from tickreel.sim.values import decode
from tickreel.sim.values.text import counted, show, storable

_VALUE_LENGTH = 2000
_CONFIG_LENGTH = 400
_MOST_UNCHECKED = 12
_SOURCES = {True: "the same as recorded", False: "changed since the recording", None: None}
_STATUSES = {"matches": "match", "differs": "differ", "unchecked": "not checked"}


class Fact(Struct):
    """One labelled line of a report."""

    label: str
    text: str


class FieldView(Struct):
    """One differing field as short texts, or else as a `diff`."""

    path: str
    tick: int
    recorded: str
    replayed: str
    diff: list[DiffLine] | None = None

    def lines(self) -> list[str]:
        heading = f"{self.path} at tick {self.tick:,}"
        if self.diff is not None:
            lines = [f"  {line.sign} {''.join(line.pieces)}" for line in self.diff]
            return [f"{heading} (- recorded, + replayed)", *lines]
        return [heading, f"  recorded  {self.recorded}", f"  replayed  {self.replayed}"]


def reel_facts(reel: ReelFile, found: Survey) -> list[Fact]:
    header, crash = reel.header, found.crash
    failure, unfinished = found.failure, found.unfinished
    jobs = f"{found.requests:,} asked, {len(found.deliveries):,} answered"
    # An app's ticks are as long as its frames or calls.
    rate = "" if header.kind == "app" else f", at a rate of {header.rate:g} ticks a second"
    packages = found.dependencies.packages if found.dependencies else {}
    return _facts(
        *_program_facts(reel),
        ("Seed", show(reel.seed)),
        ("Ticks", f"{found.ticks:,} ({found.first_tick:,} to {found.last_tick:,})"),
        ("Length", clock_time(found.seconds) + rate),
        ("Inputs", f"{found.inputs:,}"),
        ("Jobs", f"{jobs}, {len(found.pending):,} pending"),
        ("Calls", f"{found.calls:,}" if found.calls else None),
        ("Episodes", f"{found.episodes:,}" if found.episodes else None),
        ("Notes", f"{found.notes:,}"),
        ("Checkpoints", f"{found.checkpoints:,}, {found.stored_states:,} with their state"),
        ("Ending", "none: the reel has no seal" if found.seal is None else found.seal.ending),
        ("Crash", f"{crash.type} at tick {crash.tick:,}" if crash else None),
        ("Error", f"{failure.type} after tick {found.last_tick:,}" if failure else None),
        ("Unfinished", f"tick {unfinished.tick:,} had begun" if unfinished else None),
        ("Recorded on", f"{header.python} ({header.platform}), Tickreel {header.tickreel}"),
        ("Source hash", header.source),
        ("Commit", header.commit),
        ("Packages", ", ".join(map(" ".join, packages.items())) or None),
        ("Size", counted(reel.size, "byte")),
    )


def _program_facts(reel: ReelFile) -> list[tuple[str, str | None]]:
    header = reel.header
    config = decode(blank_encoded(header.config))
    if header.kind == "app":
        with contextlib.suppress(msgspec.ValidationError):  # replay calls the reel damaged
            return _app_facts(reel, msgspec.convert(config, Invocation))
    name = f"{header.program}, revision {header.revision}"
    return [("Program", name), ("Config", show(config, _CONFIG_LENGTH))]


def _app_facts(reel: ReelFile, invocation: Invocation) -> list[tuple[str, str | None]]:
    how = ", run as a module" if invocation.as_module else ""
    how += ", recorded with tickreel.capture()" if invocation.captured else ""
    how += ", played by the bot" if invocation.bot else ""
    files = ", ".join(reel.first_contents())
    return [
        ("Program", f"{reel.header.program}, an app{how}"),
        ("Arguments", storable(shlex.join(invocation.arguments), _CONFIG_LENGTH) or "none"),
        ("Files written", storable(files, _CONFIG_LENGTH) or None),
    ]


def report_facts(report: Report) -> list[Fact]:
    program, crash, divergence = report.program, report.crash, report.divergence
    error = report.error
    if program is None:
        return []
    outcomes = Counter(job.outcome.replace("_", " ") for job in report.jobs)
    if report.jobs_pending:
        outcomes["pending"] = report.jobs_pending
    return _facts(
        ("Program", f"{program.name}, revision {program.revision}"),
        ("Source", _SOURCES[program.same_source]),
        ("Divergence", f"tick {divergence.tick:,} ({report.reason})" if divergence else None),
        ("Crash", f"{crash.type} at tick {crash.tick:,}, as recorded" if crash else None),
        ("Error", f"{error.type} after tick {error.tick:,}, not replayed" if error else None),
        ("Ticks checked", f"{report.ticks_checked:,} of {report.ticks:,}"),
        ("Checkpoints checked", f"{report.checkpoints_checked:,}"),
        ("Not checked", unchecked_in_words(report)),
        ("Inputs", f"{report.inputs:,}"),
        ("Jobs", ", ".join(f"{count:,} {name}" for name, count in outcomes.items()) or "none"),
        ("Outside calls", f"{report.outside_calls:,}"),
        ("Recorded on", report.recorded_on),
        ("Replayed on", report.replayed_on),
        ("Hashes at", None if report.hash_tick is None else f"tick {report.hash_tick:,}"),
        ("Recorded hash", report.recorded_hash),
        ("Replayed hash", report.replayed_hash),
    )


def unchecked_in_words(report: Report) -> str | None:
    """The parts of the state that no hash covers. Their paths are details."""
    if not report.unchecked_paths:
        return f"{counted(report.unchecked, 'part')} of the state" if report.unchecked else None
    named = [f"{path} ({why})" for path, why in report.unchecked_paths.items()][:_MOST_UNCHECKED]
    more = report.unchecked - len(named)
    return ", ".join(named) + (f", and {more:,} more" if more > 0 else "")


def disclosure(report: Report) -> str | None:
    """What stands beside a verdict that covers less than the whole state."""
    words = unchecked_in_words(report)
    return words and f"Not checked: {words}."


def summary(report: Report) -> str:
    """What follows the verdict's word on one line."""
    if report.divergence is not None:
        stopped = f" · {counted(report.outside_calls, 'outside call')} stopped"
        how = "only in the last digits, from" if report.reason == "rounding" else "at"
        return f"{how} tick {report.divergence.tick:,}{stopped if report.outside_calls else ''}"
    if report.verdict not in ("verified", "incomplete"):
        return ""
    calls = counted(report.outside_calls, "outside call") if report.outside_calls else None
    parts = [counted(report.ticks_checked, "tick"), calls or "no live calls"]
    if report.takes is not None:
        parts.insert(0, _takes_present(report.takes))
    if report.unchecked:
        parts.append(f"{counted(report.unchecked, 'part')} unchecked")
    if report.jobs_pending:
        parts.append(f"{counted(report.jobs_pending, 'job')} pending")
    if report.crash is not None:
        parts.append(f"{report.crash.type} at tick {report.crash.tick:,}")
    if report.error is not None:
        parts.append(f"{report.error.type} after tick {report.error.tick:,}")
    return " · ".join(parts)


def _takes_present(takes: list[TakeFacts]) -> str:
    present, total = sum(take.status == "present" for take in takes), counted(len(takes), "take")
    return total if present == len(takes) else f"{present:,} of {total}"


def field_views(report: Report | Comparison | Update, *, brief: bool = False) -> list[FieldView]:
    return views_of(report.divergence.fields if report.divergence else None, brief=brief)


def views_of(fields: list[Field] | None, *, brief: bool = False) -> list[FieldView]:
    return [view for field in fields or () for view in _views(field, brief)]


def _views(field: Field, brief: bool) -> list[FieldView]:
    if field.diff:
        return [FieldView(field.path, field.tick, "", "", with_changed_words(field.diff))]
    parts = contrasts(field, SHORT if brief else _VALUE_LENGTH)
    return [FieldView(path, field.tick, recorded, replayed) for path, recorded, replayed in parts]


def stretch_facts(report: Report) -> list[Fact]:
    """Nothing, unless the run diverged."""
    facts = []
    for stretch in report.stretches if report.divergence else ():
        span = f"{stretch.first:,}"
        if stretch.last > stretch.first:
            span += f" to {stretch.last:,}"
        reason = f" ({stretch.reason})" if stretch.reason else ""
        facts.append(Fact(span, _STATUSES[stretch.status] + reason))
    return facts


def comparison_facts(comparison: Comparison) -> list[Fact]:
    firsts = sorted(comparison.firsts.items(), key=lambda first: first[1])
    return [
        Fact("Compared", counted(comparison.ticks_compared, "tick")),
        *(Fact(aspect.capitalize(), f"from tick {tick:,}") for aspect, tick in firsts),
    ]


def traceback_of(report: Report) -> str | None:
    # A screen that differs ends no replay, so the crash may have come again.
    divergence = None if report.reason == "picture" else report.divergence
    holder = divergence or report.crash or report.error
    return holder.traceback if holder else None


def clock_time(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    start = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{start}:{tenths / 10:04.1f}"


def _facts(*pairs: tuple[str, str | None]) -> list[Fact]:
    return [Fact(label, text) for label, text in pairs if text is not None]
