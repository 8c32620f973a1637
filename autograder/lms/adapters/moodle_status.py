"""Parses the status and the dates in a Moodle grading worksheet. Only English is understood."""

import re
from collections import Counter
from datetime import datetime

from dateutil import parser

from autograder.lms.roster import LatenessReport, get_cell_text
from autograder.lms.tables import Table

_SECONDS_BY_UNIT = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
_DURATION = re.compile(rf"(\d+) ({'|'.join(_SECONDS_BY_UNIT)})")
_RESOLUTION_SECONDS = {"year": 86400, "day": 3600, "hour": 60, "min": 1, "sec": 1}
"""By a duration's first unit. Moodle prints that unit and the next, and truncates the rest."""


def parse_lateness_reports(table: Table, is_translated: bool) -> list[LatenessReport | None]:
    """Return a report for each row, or None if the row says nothing about lateness."""
    statuses, times, due_dates = (
        [get_cell_text(row, index) for row in table.rows]
        for index in map(table.find_column, ("status", "lastmodifiedsubmission", "duedate"))
    )
    # The column exists only if the assignment has overrides, and then has everyone's date.
    counts = Counter(due_dates)
    default = min(
        counts, key=lambda text: (-counts[text], _parse_time(text) or datetime.max), default=""
    )
    return [
        _parse_report(status, time, due_date, due_date != default, is_translated)
        for status, time, due_date in zip(statuses, times, due_dates, strict=True)
    ]


def _parse_report(
    status: str, time: str, due_date: str, is_override: bool, is_translated: bool
) -> LatenessReport | None:
    extended_until = _parse_extension(status)
    if extended_until is None and is_override:
        extended_until = _format_time(due_date)
    if not status.lower().startswith("submitted"):
        # A translated status without a number reports no duration and no extension.
        is_informative = re.search(r"\d", status) if is_translated else status
        return (
            LatenessReport(extended_until=extended_until, unknown_status=status)
            if is_informative
            else None
        )
    if not re.search(r"(?i)\blate\b", status):
        local_time = _parse_time(time) if extended_until is None else None
        return LatenessReport(0, extended_until=extended_until, local_time=local_time)
    duration = re.search(r"((?:\d+ [a-z]+ )+)late", status.lower())
    if not duration or not (parts := _DURATION.findall(duration[1])):
        return LatenessReport(unknown_status=status)
    seconds = sum(int(count) * _SECONDS_BY_UNIT[unit] for count, unit in parts)
    truncated_seconds = _RESOLUTION_SECONDS[parts[0][1]] - 1
    return LatenessReport(
        seconds, truncated_seconds, extended_until, local_due_date=_parse_time(due_date)
    )


def _parse_extension(status: str) -> str | None:
    """Parse "Extension granted until: Tuesday, 3 March 2026, 12:00 PM"."""
    granted = re.search(r"(?i)extension granted(?: until:? *(.*?\d:\d\d(?: ?[ap]m)?))?", status)
    return _format_time(granted[1] or "") if granted else None


def _format_time(text: str) -> str:
    """Return the time in ISO format, or "" if it is unreadable."""
    return time.isoformat() if (time := _parse_time(text)) else ""


def _parse_time(text: str) -> datetime | None:
    try:
        return parser.parse(text, ignoretz=True) if re.search(r"\d{4}", text) else None
    except ValueError, OverflowError:
        return None
