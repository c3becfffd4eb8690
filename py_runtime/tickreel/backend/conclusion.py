"""A report as the page shows it."""

from msgspec.structs import replace

from tickreel.backend.messages import Conclusion, Download, StretchView
from tickreel.reports.advice import worded_for
from tickreel.reports.facts import (
    disclosure,
    field_views,
    report_facts,
    summary,
    traceback_of,
    views_of,
)
from tickreel.reports.html_report import html_report
from tickreel.reports.next_step import message_on_page
from tickreel.reports.report import Report, Stretch


def conclusion(report: Report, warning: str | None = None) -> Conclusion:
    divergence = report.divergence
    message, warning = message_on_page(report), warning or report.warning
    report = replace(report, message=worded_for("command", report.message))  # for its downloads
    return Conclusion(
        verdict=report.verdict,
        reason=report.reason,
        summary=summary(report),
        unchecked=disclosure(report),
        message=worded_for("page", message),
        recipient_message=worded_for("recipient", message),
        ticks_checked=report.ticks_checked,
        diverged_at=divergence.tick if divergence else None,
        crashed_at=report.crash.tick if report.crash else None,
        error_after=report.error.tick if report.error else None,
        fields=field_views(report),
        more_fields=divergence is not None and divergence.more_fields,
        traceback=traceback_of(report),
        stretches=stretch_views(report.stretches),
        checked_on=report.replayed_on,
        facts=report_facts(report),
        warning=warning,
        recipient_warning=warning and worded_for("recipient", warning),
        program_missing=False,
        other_revision=False,
        shareable=_download(report.without_details(), details=False),
        detailed=_download(report, details=True),
    )


def stretch_views(stretches: list[Stretch]) -> list[StretchView]:
    return [
        StretchView(each.first, each.last, each.status, each.reason, views_of(each.fields))
        for each in stretches
    ]


def _download(report: Report, *, details: bool) -> Download:
    return Download(report.to_json(indent=2) + "\n", html_report([report], details=details))
