"""Reports as one readable HTML file that loads nothing and runs nothing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

from tickreel.replay.report import Report
from tickreel.replay.views.facts import field_views, report_facts, summary, traceback_of
from tickreel.sim.values.text import counted

ICONS = {
    "verified": "✓",
    "incomplete": "…",
    "diverged": "≠",
    "damaged": "✗",
    "unsupported": "?",
    "interrupted": "■",
}

_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif;
  font-variant-numeric: tabular-nums; --line: light-dark(#dcdfe4, #33373f);
  color: light-dark(#1b1e24, #e6e8ec); background: light-dark(#fff, #16181d) }
main { max-width: 52rem; margin: 2.5rem auto; padding: 0 1rem }
h1, th, footer { color: light-dark(#596170, #9ba3b2); font-size: .9rem; font-weight: 500 }
h2 { margin: 0; font-size: 1.4rem; overflow-wrap: anywhere }
h3 { margin: 1.5rem 0 .25rem; font-size: 1rem }
section { margin: 1rem 0 3rem }
.verdict { margin: .25rem 0; font-size: 1.1rem }
.verdict b { color: light-dark(#8a5a00, #f0bc5e) }
.verified b { color: light-dark(#12723a, #62d391) }
.diverged b, .damaged b { color: light-dark(#bf2a2a, #ff8c85) }
table { width: 100%; border-collapse: collapse; table-layout: fixed }
th, td { padding: .35rem .75rem .35rem 0; border-bottom: 1px solid var(--line);
  text-align: left; vertical-align: top; overflow-wrap: anywhere }
th[scope=row] { width: min(11rem, 35%) }
pre, .values td { font: .85rem/1.5 ui-monospace, monospace; white-space: pre-wrap;
  overflow-wrap: anywhere }
"""


def html_report(reports: Sequence[Report], *, details: bool) -> str:
    shown = [report if details else report.without_details() for report in reports]
    subject = shown[0].file if len(shown) == 1 else counted(len(shown), "reel")
    privacy = (
        "This report includes details, which may hold values from the run."
        if details
        else "This report holds no state, payload, note or exception text."
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Tickreel report: {escape(subject)}</title>
<style>{_STYLE}</style>
<main>
<h1>Tickreel report</h1>
{"".join(map(_section, shown))}
<footer>{privacy}</footer>
</main>
</html>
"""


def _section(report: Report) -> str:
    word = f"{ICONS[report.verdict]} {report.verdict.capitalize()}"
    parts = [
        _element("h2", report.file),
        f'<p class="verdict {report.verdict}"><b>{word}</b> {escape(summary(report))}</p>',
        _element("p", report.message),
    ]
    if fields := field_views(report):
        rows = [(field.path, f"{field.tick:,}", field.recorded, field.replayed) for field in fields]
        parts.append(_table("Differing fields", ("Field", "Tick", "Recorded", "Replayed"), rows))
    if report.divergence is not None and report.divergence.more_fields:
        parts.append(_element("p", "More fields differ than are listed."))
    if traceback := traceback_of(report):
        parts += [_element("h3", "Traceback"), _element("pre", traceback)]
    if facts := report_facts(report):
        lines = [
            f'<tr><th scope="row">{escape(fact.label)}</th>{_element("td", fact.text)}</tr>'
            for fact in facts
        ]
        parts += [_element("h3", "What was checked"), "<table>", *lines, "</table>"]
    if counts := Counter((job.job, job.outcome) for job in report.jobs):
        totals = [(*key, f"{count:,}") for key, count in sorted(counts.items())]
        parts.append(_table("Job results", ("Job", "Outcome", "Count"), totals))
    return "\n".join(["<section>", *parts, "</section>"])


def _table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [_element("h3", title), '<table class="values">', _row("th", columns)]
    lines += [_row("td", row) for row in rows]
    return "\n".join([*lines, "</table>"])


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(_element(tag, cell) for cell in cells) + "</tr>"


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text)}</{tag}>"
