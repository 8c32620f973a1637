"""Reads one sheet of an Excel or OpenDocument workbook."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mlstrategy.audit.errors import AuditError, format_list, shorten_text
from mlstrategy.audit.readers import delimited
from mlstrategy.audit.table import Dataset

_XLS_MAGIC = b"\xd0\xcf\x11\xe0"


def is_workbook(prefix: bytes, zip_members: list[str]) -> bool:
    return prefix.startswith(_XLS_MAGIC) or bool(
        {"[Content_Types].xml", "mimetype"} & {*zip_members}
    )


def read_workbook(
    path: Path, temporary_directory: Path, is_known_name: Callable[[str], bool], sheet: str | None
) -> Dataset:
    """Read `sheet`, or by default the sheet whose header has the most known column names."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        names = workbook.sheet_names
        if sheet is not None and sheet not in names:
            raise AuditError(
                f"No sheet is called '{shorten_text(sheet)}'. There are {format_list(names)}."
            )
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in names
            if sheet in (None, name)
        }
    except CalamineError as error:
        raise AuditError(f"This workbook cannot be read: {error}") from None
    headers = {
        name: header
        for name, content in sheets.items()
        if (header := delimited.find_header(_read_records(content), is_known_name))
    }
    if not headers:
        raise AuditError("The file is empty.")
    max_known_count = max(header.rank[0] for header in headers.values())
    candidates = [name for name, header in headers.items() if header.rank[0] == max_known_count]
    if len(candidates) > 1:
        raise AuditError(f"Choose one of the sheets {format_list(candidates)} with --sheet.")
    [name] = candidates
    table = delimited.load_records(_read_records(sheets[name]), headers[name], temporary_directory)
    return Dataset(table, notes=[f"Read the sheet '{shorten_text(name)}'."] * (len(names) > 1))


def _read_records(sheet: Any) -> Iterator[delimited.Record]:
    if sheet.height:
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield number, [_format_cell(cell) for cell in row]


def _format_cell(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
