"""Reads a roster file: a plain table, or the gradebook of any registered LMS."""

from pathlib import Path

from autograder.errors import InputError
from autograder.lms import roster
from autograder.lms.registry import ADAPTERS, find_gradebook_adapter
from autograder.lms.roster import RosterEntry
from autograder.lms.tables import Row, Table, count_filled_cells, normalize_label, read_table

MAX_HEADER_INDEX = 50


def read_roster_table(path: Path) -> Table:
    table = read_table(path, _find_header_index)
    if table is None:
        raise InputError(
            f"{path} has no column of ids. Give one the header 'id', 'username' or 'email', or "
            "use the LMS's own gradebook or grading worksheet, as CSV or XLSX."
        )
    if not _parse_entries(table):
        raise InputError(f"{path} has no students under its header.")
    return table


def read_roster(path: Path) -> list[RosterEntry]:
    entries: dict[str, RosterEntry] = {}
    for entry in _parse_entries(read_roster_table(path)):
        first = entries.setdefault(entry.primary_key.lower(), entry)
        if normalize_label(first.name) != normalize_label(entry.name):
            raise InputError(
                f"{path} gives the id {entry.primary_key!r} to {first.name!r} and {entry.name!r}."
            )
    return list(entries.values())


def _parse_entries(table: Table) -> list[RosterEntry]:
    if adapter := find_gradebook_adapter(table):
        entries = adapter.parse_gradebook(table)
    else:
        entries = roster.parse_roster_rows(table, roster.find_roster_columns(table))
    return [entry for entry in entries if entry and not roster.is_test_student(entry)]


def _find_header_index(grid: list[Row]) -> int | None:
    labels = {*roster.ID_LABELS, *roster.LMS_USER_ID_LABELS, *roster.EMAIL_LABELS}
    labels.update(label for adapter in ADAPTERS for label in adapter.header_labels)
    indices = [
        index
        for index, row in enumerate(grid[:MAX_HEADER_INDEX])
        if not labels.isdisjoint(map(normalize_label, row))
    ]
    if indices:
        return max(indices, key=lambda index: count_filled_cells(grid[index]))
    candidates = (adapter.find_header_index(grid) for adapter in ADAPTERS)
    return next((index for index in candidates if index is not None), None)
