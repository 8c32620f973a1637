"""Partitions rows into named bins: by category, or by quantile."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlstrategy.audit import parsing
from mlstrategy.audit.table import Column

MAX_CATEGORY_COUNT = 200  # text with more distinct values is an ID or free text
MAX_NUMBER_COUNT = 12  # numbers with more distinct values are binned by quantile
QUANTILE_COUNT = 4
_SAMPLE_ROW_COUNT = 5000
_MISSING_NAME = "(blank)"


class Bins(NamedTuple):
    codes: np.ndarray  # each row's index into `names`
    names: list[str]  # the last is for missing values


def _format_bound(value: float) -> str:
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"


def bin_by_quantile(
    values: np.ndarray, bin_count: int, format_value: Callable[[float], str] = _format_bound
) -> Bins:
    is_known = np.isfinite(values)
    ordered = np.sort(values[is_known])
    cuts = np.unique(ordered[np.arange(1, bin_count) * len(ordered) // bin_count])
    starts = np.unique([0, *np.searchsorted(ordered, cuts), len(ordered)])
    bounds = [(ordered[start], ordered[stop - 1]) for start, stop in pairwise(starts)]
    names = [" to ".join(dict.fromkeys(map(format_value, each))) for each in bounds]
    codes = np.zeros(len(values), np.int8)
    for lower_bound, _ in bounds[1:]:  # faster than a binary search, for so few bins
        codes += values >= lower_bound
    codes[~is_known] = len(names)
    return Bins(codes.astype(int), [*names, _MISSING_NAME])


def bin_column(column: Column, rows: np.ndarray, is_requested: bool) -> Bins | None:
    """Return None for high-cardinality text, unless the user requested the column."""
    sample = column.take_rows(rows[:: len(rows) // _SAMPLE_ROW_COUNT + 1])
    names = parsing.parse_categories(sample).names
    is_numeric = column.values.dtype.kind != "M" and len(names) > MAX_NUMBER_COUNT
    if is_numeric and np.isfinite(parsing.parse_number_texts(names)).all():
        return bin_by_quantile(parsing.coerce_numbers(column.take_rows(rows)), QUANTILE_COUNT)
    if len(names) > MAX_CATEGORY_COUNT and not is_requested:
        return None
    # "NA" is not missing here: it may be North America.
    categories = parsing.parse_categories(column.take_rows(rows), frozenset({"", "nan", "<na>"}))
    codes = categories.codes
    codes[codes == parsing.MISSING] = len(categories.names)
    return Bins(codes, [*categories.names, _MISSING_NAME])
