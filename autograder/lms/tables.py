"""Reads CSV and XLSX tables, and parses their labels and numbers."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bs4.dammit import UnicodeDammit

from autograder.errors import InputError, SizeLimitError

MAX_BYTES = 50 * 2**20
MAX_CELL_COUNT = 5_000_000

Row = list[str]


@dataclass
class Table:
    header: Row
    rows: list[Row]

    def find_column(self, *labels: str) -> int | None:
        """Return the index of the first of the normalized `labels` that the header has."""
        headers = [normalize_label(cell) for cell in self.header]
        return next((headers.index(label) for label in labels if label in headers), None)


def normalize_label(text: str) -> str:
    return "".join(split_words(text))


def split_words(text: str) -> list[str]:
    """Return the runs of letters and digits, in any script, in lower case."""
    folded = unicodedata.normalize("NFKC", text).lower()
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()


def list_word_sequences(text: str) -> list[str]:
    """Return every substring that consists of consecutive words among the first 12."""
    spans = [match.span() for match in re.finditer(r"[^\s_.-]+", text)][:12]
    return [text[start:end] for i, (start, _) in enumerate(spans) for _, end in spans[i:]]


def count_filled_cells(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def read_table(path: Path, find_header: Callable[[list[Row]], int | None]) -> Table | None:
    """Return the table under the row that `find_header` selects, in a CSV or any XLSX sheet."""
    if path.stat().st_size > MAX_BYTES:
        raise SizeLimitError(f"{path} is larger than {MAX_BYTES >> 20} MB, too large for a roster.")
    for grid in _read_xlsx_grids(path) if zipfile.is_zipfile(path) else _read_csv_grids(path):
        grid = _remove_empty_lines(grid)
        start = find_header(grid)
        if start is not None:
            header = [cell.strip() for cell in grid[start]]
            return Table(header, [row for row in grid[start + 1 :] if row != grid[start]])
    return None


def _read_csv_grids(path: Path) -> list[list[Row]]:
    """Return the file parsed with each common delimiter, the likeliest first."""
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    csv.field_size_limit(MAX_BYTES)
    grids = [
        list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
        for separator in ",;\t|"
    ]
    return sorted(grids, key=lambda grid: -sum(map(len, grid)))


def _read_xlsx_grids(path: Path) -> list[list[Row]]:
    import openpyxl

    sheets: list[list[Row]] = []
    cell_count = 0
    try:
        with zipfile.ZipFile(path) as archive, path.open("rb") as stream:
            if sum(entry.file_size for entry in archive.infolist()) > 4 * MAX_BYTES:
                raise _create_cell_limit_error(path)
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True):
                sheet.reset_dimensions()
                sheets.append([])
                for row in sheet.iter_rows():
                    cell_count += len(row) + 1
                    if cell_count > MAX_CELL_COUNT:
                        raise _create_cell_limit_error(path)
                    sheets[-1].append([_format_cell(c.value, c.number_format) for c in row])
    except (KeyError, ValueError, OSError, SyntaxError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not an Excel workbook. Save it as XLSX or CSV.") from error
    return sheets


def _format_cell(value: object, number_format: str | None) -> str:
    if isinstance(value, int | float) and value % 1 == 0:
        padded = re.fullmatch("0+", number_format or "")
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return "" if value is None else str(value)


def _create_cell_limit_error(path: Path) -> SizeLimitError:
    return SizeLimitError(f"{path} holds too many cells for a roster. Delete its unused rows.")


def _remove_empty_lines(grid: list[Row]) -> list[Row]:
    """Return a rectangular grid without empty rows or columns."""
    rows = [row for row in grid if any(cell.strip() for cell in row)]
    column_indices = sorted({i for row in rows for i, cell in enumerate(row) if cell.strip()})
    if len(rows) * len(column_indices) > MAX_CELL_COUNT:
        return []
    return [[row[i] if i < len(row) else "" for i in column_indices] for row in rows]


def parse_number(text: str) -> float | None:
    """Parse a score whose last point or comma is the decimal separator."""
    normalized = unicodedata.normalize("NFKC", text).strip()
    match = re.fullmatch(r"([-+]?[\d.,]{0,20}?)(?:[.,](\d+))?([eE][-+]?\d\d?)?", normalized)
    if not match or not re.match(r"[-+.,]{0,2}\d", normalized):
        return None
    return float(f"{re.sub('[.,]', '', match[1])}.{match[2] or 0}{match[3] or ''}")
