"""Interprets a column as categories, as pass/fail verdicts or as numbers."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mlstrategy.audit.table import Column

MISSING = -1
MISSING_TEXTS = frozenset({"", "nan", "nat", "na", "n/a", "#n/a", "<na>", "null"})
_TRUE = "1 true t yes y pass passed correct right success ok positive pos wahr vrai verdadero"
_FALSE = "0 -1 false f no n fail failed incorrect wrong failure negative neg falsch faux falso"
BOOLEANS = dict.fromkeys(_TRUE.split(), 1) | dict.fromkeys(_FALSE.split(), 0)
_INTEGER = re.compile(r"(-?\d+)(\.0+(e\+00)?|,00?)")
_ZERO_DECIMAL = re.compile(r"[.,]0")
_COMMA_THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?\s*")
_POINT_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})+(,\d*)?")
_CURRENCY_SYMBOLS = "$€£¥₹"


@dataclass(frozen=True)
class Categories:
    codes: np.ndarray  # each row's index into `names`, or MISSING
    names: list[str]  # as first written
    keys: list[str]  # normalized for comparison

    def recode(self, codes_by_key: Mapping[str, int], default: int = MISSING) -> np.ndarray:
        mapping = [*(codes_by_key.get(key, default) for key in self.keys), MISSING]
        return np.array(mapping)[self.codes]


def parse_categories(
    column: Column, missing: frozenset[str] = MISSING_TEXTS, ignore_case: bool = True
) -> Categories:
    """Ignore surrounding whitespace and a trailing ".0"."""
    codes, texts = column.to_dictionary()
    is_used = np.zeros(len(texts), bool)
    is_used[codes] = True
    used = np.flatnonzero(is_used)
    names = list(map(str.strip, texts if is_used.all() else [texts[i] for i in used.tolist()]))
    if not (all_text := "".join(names)).isascii():
        names = [unicodedata.normalize("NFC", name).replace("\xa0", " ") for name in names]
    if _ZERO_DECIMAL.search(all_text):
        names = [match[1] if (match := _INTEGER.fullmatch(name)) else name for name in names]
    keys = list(map(str.casefold, names)) if ignore_case else names
    mapping = np.zeros(len(texts), int)
    if len(distinct := set(keys)) == len(keys) and not missing & distinct:
        mapping[used] = np.arange(len(used))
        return Categories(mapping[codes], names, keys)
    first_names: dict[str, str] = {}
    for key, name in zip(keys, names, strict=True):
        if key not in missing:
            first_names.setdefault(key, name)
    indices = {key: index for index, key in enumerate(first_names)}
    mapping[used] = [indices.get(key, MISSING) for key in keys]
    return Categories(mapping[codes], list(first_names.values()), list(first_names))


def parse_required_categories(column: Column, ignore_case: bool = True) -> Categories:
    categories = parse_categories(column, ignore_case=ignore_case)
    reject_missing(column, categories.codes == MISSING)
    return categories


def reject_missing(column: Column, is_missing: np.ndarray) -> None:
    if is_missing.any():
        column.reject_rows(is_missing, "is a missing value. Fill it in, or remove the row.")


def contains_verdicts(column: Column) -> bool:
    if column.values.dtype.kind == "f":
        return bool((np.isin(column.values, (-1, 0, 1)) | np.isnan(column.values)).all())
    return set(parse_categories(column).keys) <= BOOLEANS.keys()


def parse_verdicts(column: Column) -> np.ndarray:
    """Return 1 for a pass, 0 for a fail, and MISSING."""
    codes = parse_categories(column).recode(BOOLEANS, default=2)
    if (codes == 2).any():
        problem = "is not a pass or a fail. Write pass/fail, true/false or 1/0."
        column.reject_rows(codes == 2, problem)
    return codes


def coerce_numbers(column: Column) -> np.ndarray:
    """Parse 0.85, 0,85, 85% and $0.85. Any other text becomes NaN."""
    if column.texts is None:
        return column.values.astype(float, copy=False)
    if len(column.texts) > len(column):  # a subset of rows: skip the unused texts
        used, codes = np.unique(column.values, return_inverse=True)
        return parse_number_texts([column.texts[index] for index in used])[codes]
    return parse_number_texts(column.texts)[column.values]


def parse_number_texts(texts: list[str]) -> np.ndarray:
    try:
        return np.array([float(text or "nan") for text in texts])
    except ValueError:
        texts = [text.strip().strip(_CURRENCY_SYMBOLS).strip() for text in texts]
        if any("," in text and _POINT_THOUSANDS.fullmatch(text) for text in texts):
            texts = [t.replace(".", "") if _POINT_THOUSANDS.fullmatch(t) else t for t in texts]
            return np.array([_parse_number(text, decimal_comma=True) for text in texts])
        decimal_comma = not all(_COMMA_THOUSANDS.fullmatch(text) for text in texts if "," in text)
        return np.array([_parse_number(text, decimal_comma) for text in texts])


def parse_numbers(column: Column) -> np.ndarray:
    values = coerce_numbers(column)
    if not np.isfinite(values).all():
        column.reject_rows(~np.isfinite(values), "is not a number.")
    return values


def parse_optional_numbers(column: Column) -> np.ndarray:
    """Return NaN for missing values, and reject any other text."""
    values = coerce_numbers(column)
    is_invalid = np.isinf(values)
    if column.texts is not None:
        is_invalid |= np.isnan(values) & (parse_categories(column).codes != MISSING)
    if is_invalid.any():
        column.reject_rows(is_invalid, "is not a number.")
    return values


def parse_probabilities(column: Column) -> np.ndarray:
    values = parse_numbers(column)
    if (is_outside := (values < 0) | (values > 1)).any():
        column.reject_rows(is_outside, "is not a probability, from 0 to 1.")
    return values


def contains_fractions(column: Column) -> bool:
    """Return whether over a fifth of the first 1,000 rows are non-integer numbers."""
    values = coerce_numbers(column.take_rows(np.arange(min(1000, len(column)))))
    return bool(np.mean(np.isfinite(values) & (values != np.round(values))) > 0.2)


def _parse_number(text: str, decimal_comma: bool) -> float:
    text = "".join(text.split()).replace("\N{MINUS SIGN}", "-")
    if "," in text:
        text = text.replace("." if decimal_comma else ",", "")
    try:
        return float(text.replace(",", ".").replace("%", "e-2"))
    except ValueError:
        return np.nan
