"""Submitted notebooks, reduced to the fields that grading uses. Their content is untrusted."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from autograder.notebook.cells import (
    Cell,
    get_grade_id,
    get_typed_field,
    is_skipped,
    join_text,
)
from autograder.notebook.metadata import get_displayed_id
from autograder.notebook.parsing import NotebookParseError, parse_notebook
from autograder.notebook.standalone import strip_setup_code
from autograder.review_reasons import ReviewCode, ReviewReason

MAX_CELL_COUNT = 2_000
MAX_NOTEBOOK_COUNT = 10
SNIFF_BYTES = 2_000


class SubmittedCell(NamedTuple):
    cell_type: str
    source: str
    id: str = ""
    grade_id: str = ""
    is_skipped: bool = False
    attachments: dict[str, dict[str, str]] | None = None
    ran_without_error: bool = False
    """Whether it was saved with an execution count, no error and nothing on stderr."""
    displayed_ids: Sequence[str] = ()
    """The student ids that its saved outputs were displayed for."""
    is_unchanged: bool = False
    """Set by alignment: whether it is a released cell without a role, and is unedited."""


def is_notebook_filename(filename: str) -> bool:
    return ".ipynb" in PurePosixPath(filename).name.casefold()


def looks_like_notebook(filename: str, content: bytes) -> bool:
    return is_notebook_filename(filename) or b'"cell_type"' in content[:SNIFF_BYTES]


def parse_submitted_cells(content: bytes, filename: str = "The notebook") -> list[SubmittedCell]:
    """Return the cells, without the generated setup cell. Raises `NotebookParseError`."""
    cells = parse_notebook(content, filename)["cells"]
    if len(cells) > MAX_CELL_COUNT:
        parameters = {"filename": filename, "limit": MAX_CELL_COUNT}
        raise NotebookParseError(ReviewReason(ReviewCode.TOO_MANY_CELLS, parameters))
    return [submitted for cell in cells if (submitted := _convert_cell(cell))]


def _convert_cell(cell: Cell) -> SubmittedCell | None:
    """Return None for a cell that holds only the generated setup code."""
    source = strip_setup_code(cell["source"])
    if source != cell["source"] and not source.strip():
        return None
    outputs = get_typed_field(cell, "outputs", list)
    return SubmittedCell(
        cell_type=cell["cell_type"] if cell["cell_type"] in ("code", "raw") else "markdown",
        source=source.encode(errors="replace").decode(),
        id=get_typed_field(cell, "id", str) or get_typed_field(cell["metadata"], "id", str),
        grade_id=get_grade_id(cell),
        is_skipped=is_skipped(cell),
        attachments=_get_image_attachments(cell),
        ran_without_error=bool(cell.get("execution_count")) and not any(map(_is_failure, outputs)),
        displayed_ids=[value for value in map(get_displayed_id, outputs) if value is not None],
    )


def _is_failure(output: Any) -> bool:
    is_error = get_typed_field(output, "output_type", str) == "error"
    return is_error or get_typed_field(output, "name", str) == "stderr"


def _get_image_attachments(cell: Cell) -> dict[str, dict[str, str]]:
    return {
        name: {mime: join_text(data) for mime, data in bundle.items() if mime.startswith("image/")}
        for name, bundle in get_typed_field(cell, "attachments", dict).items()
        if isinstance(bundle, dict)
    }


def rank_notebook_filenames(filenames: Iterable[str], notebook_name: str) -> list[str]:
    """Return at most `MAX_NOTEBOOK_COUNT` notebook filenames, with the expected one first."""
    notebooks = (filename for filename in filenames if filename.endswith(".ipynb"))
    ranked = sorted(notebooks, key=lambda name: (name != f"{notebook_name}.ipynb", name))
    return ranked[:MAX_NOTEBOOK_COUNT]


def collect_saved_outputs(notebooks: Iterable[list[Cell]]) -> dict[str, list[Cell]]:
    """Key the outputs by cell source, which survives a renamed file and stripped metadata."""
    outputs_by_source: dict[str, list[Cell]] = {}
    for cells in notebooks:
        for cell in cells:
            if cell["outputs"]:
                outputs_by_source.setdefault(cell["source"].strip(), cell["outputs"])
    return outputs_by_source
