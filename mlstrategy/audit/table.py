"""Named columns, independent of the input format, and errors that identify one cell."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NoReturn

import numpy as np

from mlstrategy.audit.errors import AuditError, shorten_text

MAX_COLUMN_COUNT = 2000


@dataclass(frozen=True)
class Column:
    """Numbers or datetimes in `values`; or, for text, indices into the dictionary `texts`."""

    name: str
    values: np.ndarray
    texts: list[str] | None = None
    get_row_number: Callable[[int], int] = int  # from a row index to its number in the source

    def __len__(self) -> int:
        return len(self.values)

    def take_rows(self, indices: np.ndarray) -> "Column":
        return replace(
            self,
            values=self.values[indices],
            get_row_number=lambda index: self.get_row_number(int(indices[index])),
        )

    def get_text(self, index: int) -> str:
        value = self.values[index]
        if self.texts is not None:
            return self.texts[value]
        return "" if value != value else str(value).removesuffix(".0")

    def to_dictionary(self) -> tuple[np.ndarray, list[str]]:
        """Return each row's index into a list of the distinct values, as text."""
        if self.texts is not None:
            return self.values, self.texts
        distinct, codes = np.unique(self.values, return_inverse=True)
        return codes, distinct.astype(str).tolist()

    def reject_rows(self, mask: np.ndarray, problem: str) -> NoReturn:
        """Raise an `AuditError` that names the first row in `mask`."""
        index, other_count = int(mask.argmax()), int(mask.sum()) - 1
        cell = shorten_text(self.get_text(index))
        raise AuditError(
            f"Column '{shorten_text(self.name)}', row {self.get_row_number(index)}: "
            + (f"'{cell}' " if cell else "the empty cell ")
            + problem
            + (f" Rows like it: {other_count:,} more." if other_count else "")
        )


Table = dict[str, Column]


@dataclass
class Dataset:
    """A table, with the roles that its format defines and notes on how it was read."""

    table: Table
    roles: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    fingerprints: list[str] | None = None  # per row; equal in two runs for the same sample


def encode_texts(texts: list[str]) -> tuple[np.ndarray, list[str]]:
    """Dictionary-encode `texts`, in order of first appearance."""
    indices: dict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(indices.__getitem__, texts), np.int32, len(texts)), list(indices)


def convert_to_array(name: str, values: Any) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError:
        raise AuditError(f"'{shorten_text(name)}' has rows of different lengths.") from None
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def create_column(name: str, values: Any, first_row: int = 0) -> Column:
    array = convert_to_array(name, values)
    if array.ndim != 1:
        raise AuditError(
            f"'{shorten_text(name)}' has the shape {array.shape}, and is not one column."
        )
    if array.dtype.kind in "biufM":
        return Column(name, array, None, first_row.__add__)
    cells = (array.astype(str) if array.dtype.kind in "Sm" else array).tolist()
    codes, texts = encode_texts(["" if cell is None else str(cell) for cell in cells])
    return Column(name, codes, texts, first_row.__add__)


def create_table(columns: Mapping[str, Any], first_row: int = 0) -> Table:
    return {name: create_column(name, values, first_row) for name, values in columns.items()}


def check_column_count(column_count: int) -> None:
    if column_count > MAX_COLUMN_COUNT:
        raise AuditError(
            f"The file has {column_count:,} columns, and the limit is {MAX_COLUMN_COUNT:,}."
        )


def check_row_counts(table: Table) -> None:
    names = {len(column): name for name, column in table.items()}
    if len(names) > 1:
        sizes = ", ".join(f"'{shorten_text(name)}' has {size:,}" for size, name in names.items())
        raise AuditError(f"The columns differ in length: {sizes}.")
    if not any(names):
        raise AuditError("The table has no rows.")
