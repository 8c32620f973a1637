"""The notebook parser. It returns plain dicts and skips schema validation, which is slow."""

import json
from pathlib import Path

from autograder.errors import NotebookError
from autograder.notebook.cells import (
    Cell,
    Notebook,
    get_metadata,
    get_typed_field,
    is_code,
    join_text,
)
from autograder.review_reasons import ReviewCode, ReviewReason

MAX_NOTEBOOK_BYTES = 100 * 2**20
TRANSIENT_CELL_METADATA = ("execution", "ExecuteTime", "trusted")


class NotebookParseError(NotebookError):
    """A file is not a readable notebook. `reason` holds the cause as a review reason."""

    def __init__(self, reason: ReviewReason) -> None:
        super().__init__(reason)
        self.reason = reason


def _create_error(code: ReviewCode, filename: str) -> NotebookParseError:
    return NotebookParseError(ReviewReason(code, {"filename": filename}))


def decode_notebook(content: bytes, filename: str = "The notebook") -> Notebook:
    """Return the notebook exactly as saved, after checking only that it has a list of cells."""
    try:
        notebook = json.loads(content)
    except ValueError:
        code = ReviewCode.NOTEBOOK_NOT_JSON if content else ReviewCode.NOTEBOOK_EMPTY
        raise _create_error(code, filename) from None
    except RecursionError:
        raise _create_error(ReviewCode.NOTEBOOK_MALFORMED, filename) from None
    if isinstance(notebook, dict) and isinstance(notebook.get("cells"), list):
        return notebook
    if isinstance(notebook, dict) and "worksheets" in notebook:
        raise _create_error(ReviewCode.NOTEBOOK_FORMAT_UNSUPPORTED, filename)
    raise _create_error(ReviewCode.NOTEBOOK_MALFORMED, filename)


def parse_notebook(content: bytes, filename: str = "The notebook") -> Notebook:
    """Return the notebook with each `source` a string and each `metadata` a dict.

    Raises `NotebookParseError` if the file or any of its cells is malformed.
    """
    notebook = decode_notebook(content, filename)
    if not all(map(_is_well_formed, notebook["cells"])):
        raise _create_error(ReviewCode.NOTEBOOK_MALFORMED, filename)
    notebook["metadata"] = get_metadata(notebook)
    for cell in notebook["cells"]:
        _normalize_cell(cell)
    return notebook


def parse_source_notebook(content: bytes, filename: str) -> Notebook:
    """Parse an instructor's notebook, and remove everything that running it would change."""
    try:
        notebook = parse_notebook(content, filename)
    except NotebookParseError as error:
        if error.reason.code is ReviewCode.NOTEBOOK_FORMAT_UNSUPPORTED:
            raise
        raise NotebookError(
            f"The source {filename} is not a readable notebook. Restore it."
        ) from error
    notebook["metadata"].pop("widgets", None)
    for cell in notebook["cells"]:
        for key in TRANSIENT_CELL_METADATA:
            cell["metadata"].pop(key, None)
        if is_code(cell):
            cell.update(outputs=[], execution_count=None)
    return notebook


def parse_notebook_leniently(content: bytes) -> Notebook:
    """Parse a notebook for display. Never raises: an unreadable or oversized file has no cells.

    Every cell of the result has a list of `outputs`, whatever its type.
    """
    try:
        notebook = decode_notebook(content if len(content) <= MAX_NOTEBOOK_BYTES else b"")
    except NotebookParseError:
        notebook = {"cells": []}
    cells = [cell for cell in notebook["cells"] if isinstance(cell, dict)]
    for cell in cells:
        _normalize_cell(cell)
        outputs = get_typed_field(cell, "outputs", list)
        cell["outputs"] = [output for output in outputs if isinstance(output, dict)]
    return {**notebook, "cells": cells, "metadata": get_metadata(notebook)}


def read_notebook_leniently(path: Path) -> Notebook:
    """Like `parse_notebook_leniently`. A missing file has no cells either."""
    try:
        content = path.read_bytes() if path.stat().st_size <= MAX_NOTEBOOK_BYTES else b""
    except OSError:
        content = b""
    return parse_notebook_leniently(content)


def parse_cells(content: bytes) -> list[Cell]:
    return parse_notebook_leniently(content)["cells"]


def read_cells(path: Path) -> list[Cell]:
    return read_notebook_leniently(path)["cells"]


def _is_well_formed(cell: object) -> bool:
    if not isinstance(cell, dict) or "cell_type" not in cell:
        return False
    source = cell.get("source") or ""
    return isinstance(source, str) or (isinstance(source, list) and set(map(type, source)) == {str})


def _normalize_cell(cell: Cell) -> None:
    cell["cell_type"] = str(cell.get("cell_type"))
    cell["source"] = join_text(cell.get("source") or "")
    cell["metadata"] = get_metadata(cell)
