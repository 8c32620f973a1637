"""Parses a column of dates, times or plain numbers into sortable values."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property

import numpy as np

from mlstrategy.audit.parsing import parse_numbers
from mlstrategy.audit.table import Column

EPOCH = datetime(1970, 1, 1)
_EPOCH_UTC = EPOCH.replace(tzinfo=UTC)
_NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?(e[-+]?\d+)?\s*", re.I)
_YEAR_LAST = re.compile(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d(\d\d)?\b")
_CLOCK = re.compile(r"(?<!\d)(?=\d\d?:\d\d)")


@dataclass(frozen=True)
class Times:
    values: np.ndarray  # seconds since 1970, if they are dates
    are_dates: bool

    @cached_property
    def _format(self) -> str:
        return "%Y-%m-%d %H:%M" if np.ptp(self.values) < 7 * 86_400 else "%Y-%m-%d"

    def format_value(self, value: float) -> str:
        if not self.are_dates:
            return f"{value:.10g}"
        return (EPOCH + timedelta(seconds=value)).strftime(self._format)


def parse_times(column: Column, day_first: bool | None) -> Times:
    if column.values.dtype.kind == "M":
        seconds = (column.values - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    elif column.texts is None or _NUMBER.fullmatch(column.get_text(0)):
        return Times(parse_numbers(column), are_dates=False)
    else:
        used, codes = np.unique(column.values, return_inverse=True)
        texts = [column.texts[index] for index in used.tolist()]
        try:
            seconds = np.array(
                [_convert_to_seconds(datetime.fromisoformat(text)) for text in texts]
            )[codes]
        except ValueError:
            seconds = _parse_localized_dates(column, codes, texts, day_first)
    if np.isnan(seconds).any():
        column.reject_rows(np.isnan(seconds), "is not a date. Write dates as 2027-01-31.")
    return Times(seconds, are_dates=True)


def _convert_to_seconds(moment: datetime) -> float:
    return (moment - (_EPOCH_UTC if moment.tzinfo else EPOCH)).total_seconds()


def _parse_localized_dates(
    column: Column, codes: np.ndarray, texts: list[str], day_first: bool | None
) -> np.ndarray:
    from dateutil import parser

    # The parser is slow, and days and clock times each repeat far more than the two together.
    days, clocks = zip(*[(*_CLOCK.split(text, 1), "0:00")[:2] for text in texts], strict=True)
    pairs = {day: (int(m[1]), int(m[2])) for day in set(days) if (m := _YEAR_LAST.match(day))}

    def select_rows(selected_days: set[str]) -> np.ndarray:
        return np.array([day in selected_days for day in days])[codes]

    unambiguous_days = {
        first: {day for day, pair in pairs.items() if pair[0 if first else 1] > 12}
        for first in (True, False)
    }
    if day_first is None:
        if pairs and not any(unambiguous_days.values()):
            advice = "could have the day or the month first. Give --day-first or --month-first."
            column.reject_rows(select_rows(set(pairs)), advice)
        day_first = len(unambiguous_days[True]) > len(unambiguous_days[False])
    if conflicts := unambiguous_days[not day_first]:
        order = "day" if day_first else "month"
        column.reject_rows(select_rows(conflicts), f"is not a date with the {order} first.")

    @cache
    def parse_part(text: str) -> float:
        try:
            first = day_first and text in pairs
            return _convert_to_seconds(
                parser.parse(text.rstrip("T ,"), default=EPOCH, dayfirst=first)
            )
        except (ValueError, OverflowError):
            return np.nan

    return np.array([parse_part(d) + parse_part(c) for d, c in zip(days, clocks, strict=True)])[
        codes
    ]
