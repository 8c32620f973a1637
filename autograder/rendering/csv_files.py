"""Writes CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Container, Iterable, Sequence

_NUMBER = re.compile(r"\s*[-+]?[\d.,]*\d(?:[eE][-+]?\d\d?)?\s*")


def escape_formula(cell: str) -> str:
    """Add a leading apostrophe if a spreadsheet would evaluate `cell` as a formula."""
    is_formula = re.match(r"\s*[=+@-].|[\t\r]", cell, re.DOTALL) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def encode_csv(rows: Iterable[Sequence[str]], verbatim_columns: Container[int] = ()) -> bytes:
    """Return UTF-8 with the byte-order mark that Excel needs. Formulas are escaped."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            cell if index in verbatim_columns else escape_formula(cell)
            for index, cell in enumerate(row)
        ]
        for row in rows
    )
    return text.getvalue().encode("utf-8-sig")
