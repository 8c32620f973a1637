"""Finds the encoding, delimiter and header of a CSV file, for DuckDB to read."""

import codecs
import csv
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mlstrategy.audit.errors import AuditError, format_list
from mlstrategy.audit.readers import engine
from mlstrategy.audit.table import Table, check_column_count

DELIMITERS = ",;\t|"
HEADER_SEARCH_ROW_COUNT = 30
_SAMPLE_ROW_COUNT = 1000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

Record = tuple[int, list[str]]  # the row number that a spreadsheet shows, and the cells


class Header(NamedTuple):
    rank: tuple[int, int]  # the counts of known names and of non-empty cells
    row_number: int
    cells: list[str]


def read_delimited(
    path: Path, temporary_directory: Path, is_known_name: Callable[[str], bool]
) -> Table:
    path = convert_to_utf8(path, temporary_directory)
    headers = {
        delimiter: header
        for delimiter in DELIMITERS
        if (header := find_header(_read_records(path, delimiter, strict=False), is_known_name))
    }
    if not headers:
        raise AuditError("The file is empty.")
    delimiter = max(headers, key=lambda each: headers[each].rank)
    header = headers[delimiter]
    _check_header(header)
    sample = list(islice(_read_records(path, delimiter, strict=False), 1, _SAMPLE_ROW_COUNT))
    is_regular = header.row_number == 1 and all(len(row) == len(header.cells) for _, row in sample)
    if is_regular and not _has_padded_quotes(path, delimiter):
        with suppress(engine.MalformedFileError):
            get_number = _create_row_locator(path, delimiter, len(header.cells))
            rows = [row for _, row in sample]
            return engine.read_csv(
                path, temporary_directory, delimiter, header.cells, rows, get_number
            )
    return load_records(_read_records(path, delimiter, strict=True), header, temporary_directory)


def convert_to_utf8(path: Path, output_directory: Path) -> Path:
    """Return `path` if it is valid UTF-8, or else a converted copy in `output_directory`."""
    with suppress(UnicodeDecodeError), path.open("rb") as file:
        decoder = codecs.getincrementaldecoder("utf-8")()
        while chunk := file.read(2**16):
            if "\0" in decoder.decode(chunk):  # UTF-16 without a byte order mark
                break
        else:
            decoder.decode(b"", final=True)
            return path
    import charset_normalizer

    match = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None or "\0" in str(match):
        raise AuditError("The file is not in a supported format. Save it as CSV UTF-8.")
    output_path = output_directory / "utf8"
    output_path.write_text(str(match), encoding="utf-8", newline="")
    return output_path


def find_header(records: Iterable[Record], is_known_name: Callable[[str], bool]) -> Header | None:
    """Return the first well-filled row that has a known name, or else the first well-filled row."""
    rows = [
        Header((sum(map(is_known_name, row)), sum(bool(c.strip()) for c in row)), number, row)
        for number, row in islice(records, HEADER_SEARCH_ROW_COUNT)
    ]
    max_cell_count = max((row.rank[1] for row in rows), default=0)
    filled_rows = [row for row in rows if 2 * row.rank[1] > max_cell_count]
    return next((row for row in filled_rows if row.rank[0]), next(iter(filled_rows), None))


def load_records(records: Iterable[Record], header: Header, temporary_directory: Path) -> Table:
    """Rewrite the records below `header` as rectangular CSV, and read that."""
    _check_header(header)
    path, width = temporary_directory / "rectangular.csv", len(header.cells)
    row_numbers = array("q")
    sample_rows: list[list[str]] = []
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(str, range(width)))
        for number, row in islice(records, header.row_number, None):
            if any(map(str.strip, row[width:])):
                raise AuditError(
                    f"Row {number} has {len(row)} cells, and the header has {width}. "
                    "Put quotation marks round a cell that holds the separator."
                )
            if any(row):
                writer.writerow(row if len(row) == width else (row + width * [""])[:width])
                row_numbers.append(number)
                if len(sample_rows) < _SAMPLE_ROW_COUNT:
                    sample_rows.append(row)
    return engine.read_csv(
        path, temporary_directory, ",", header.cells, sample_rows, row_numbers.__getitem__
    )


def _check_header(header: Header) -> None:
    check_column_count(len(header.cells))
    counts = Counter(name.strip() for name in header.cells if name.strip())
    if duplicates := sorted(name for name, count in counts.items() if count > 1):
        raise AuditError(
            f"Row {header.row_number} names more than one column {format_list(duplicates)}."
        )


def _has_padded_quotes(path: Path, delimiter: str) -> bool:
    """Detect `a, "b"`, whose quotation marks DuckDB would keep as part of the cell."""
    with path.open("rb") as file:
        prefix = file.read(2**20)
    return any(f'{delimiter}{padding}"'.encode() in prefix for padding in (" ", "  "))


def _create_row_locator(path: Path, delimiter: str, width: int) -> Callable[[int], int]:
    """Map a record's index to its row number. DuckDB skips empty lines, so this reads the file."""

    def get_row_number(index: int) -> int:
        records = _read_records(path, delimiter, strict=False)
        numbers = (number for number, row in records if row or width == 1)
        return next(islice(numbers, index + 1, None), index + 2)

    return get_row_number


def _read_records(path: Path, delimiter: str, strict: bool) -> Iterator[Record]:
    number = 0
    csv.field_size_limit(max(csv.field_size_limit(), engine.MAX_ROW_BYTES))
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            rows = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
            for number, row in enumerate(rows, 1):
                yield number, row
        except csv.Error as error:
            if strict:
                raise AuditError(
                    f"Row {number + 1} cannot be read ({error}). Look for a stray quotation mark."
                ) from None
