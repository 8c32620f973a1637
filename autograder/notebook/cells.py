"""Cell roles and tags, with one predicate for each, as in `nbgrader.utils`.

The accessors accept any cell: missing or malformed metadata reads as empty.
"""

import re
from collections.abc import Mapping
from typing import Any

Cell = dict[str, Any]
Notebook = dict[str, Any]
Node = Mapping[str, Any]
"""A notebook, a cell or an output: a JSON object that may have metadata."""

ROLES = ("grade", "solution", "locked", "task")
SHOW_ONLY_TAG = "show-only"
SKIP_EXECUTION_TAG = "skip-execution"
REDRAWN_TAG = "redrawn"
"""Marks a cell whose outputs were regenerated without running student code or tests."""

_GRADE_ID = re.compile(r"[a-zA-Z0-9_-]+")


def get_typed_field(node: object, key: str, expected_type: type) -> Any:
    """Return `node[key]` if it is an `expected_type`, or else that type's empty value."""
    value = node.get(key) if isinstance(node, dict) else None
    return value if isinstance(value, expected_type) else expected_type()


def get_metadata(node: Node) -> dict[str, Any]:
    return get_typed_field(node, "metadata", dict)


def join_text(text: object) -> str:
    """Join nbformat's multiline text, which is either a string or a list of lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text)


def normalize_whitespace(text: str) -> str:
    return " ".join(text.split())


def get_nonblank_lines(cell: Node) -> set[str]:
    return {line.strip() for line in cell["source"].splitlines()} - {""}


def get_nbgrader_metadata(cell: Node) -> dict[str, Any]:
    return get_typed_field(get_metadata(cell), "nbgrader", dict)


def update_nbgrader_metadata(cell: Cell, **fields: Any) -> None:
    """Replace the nbgrader dict rather than mutate it, since copies of a cell may share it."""
    cell["metadata"]["nbgrader"] = {**get_nbgrader_metadata(cell), **fields}


def remove_invalid_nbgrader_metadata(cell: Node) -> None:
    """Remove the nbgrader metadata unless it is a dict whose grade id fits nbgrader's schema."""
    metadata = get_metadata(cell)
    fields = metadata.get("nbgrader", {})
    if not isinstance(fields, dict) or not _GRADE_ID.fullmatch(str(fields.get("grade_id", "none"))):
        del metadata["nbgrader"]


def copy_as_ungraded(cell: Cell) -> Cell:
    """Return a copy of `cell` that has no points. It is locked unless it is a solution cell."""
    copy = {**cell, "metadata": dict(cell["metadata"])}
    update_nbgrader_metadata(copy, grade=False, task=False, locked=not is_solution(cell))
    get_nbgrader_metadata(copy).pop("points", None)
    return copy


def get_grade_id(cell: Node) -> str:
    """Return the cell's grade id, or an empty string. A cell without a role may still have one."""
    grade_id = get_nbgrader_metadata(cell).get("grade_id")
    return "" if grade_id is None else str(grade_id)


def get_points(cell: Node) -> float:
    return float(get_nbgrader_metadata(cell).get("points") or 0)


def is_code(cell: Node) -> bool:
    return cell["cell_type"] == "code"


def has_role(cell: Node) -> bool:
    return any(map(get_nbgrader_metadata(cell).get, ROLES))


def is_grade(cell: Node) -> bool:
    """Return whether `cell` is a test or a manually graded answer."""
    return bool(get_nbgrader_metadata(cell).get("grade"))


def is_solution(cell: Node) -> bool:
    """Return whether the student writes an answer in `cell`."""
    return bool(get_nbgrader_metadata(cell).get("solution"))


def is_task(cell: Node) -> bool:
    return bool(get_nbgrader_metadata(cell).get("task"))


def has_locked_flag(cell: Node) -> bool:
    return bool(get_nbgrader_metadata(cell).get("locked"))


def is_locked(cell: Node) -> bool:
    """Return whether grading restores `cell` from the source notebook."""
    return has_role(cell) and not is_solution(cell)


def is_graded(cell: Node) -> bool:
    """Return whether `cell` has points, either autograded or manually graded."""
    return is_grade(cell) or is_task(cell)


def is_test(cell: Node) -> bool:
    return is_grade(cell) and not is_solution(cell) and is_code(cell)


def get_tags(cell: Node) -> list[str]:
    return get_typed_field(get_metadata(cell), "tags", list)


def add_tag(cell: Cell, tag: str) -> None:
    cell["metadata"]["tags"] = [*get_tags(cell), tag]


def is_show_only(cell: Node) -> bool:
    return SHOW_ONLY_TAG in get_tags(cell)


def is_skipped(cell: Node) -> bool:
    return SKIP_EXECUTION_TAG in get_tags(cell)


def is_redrawn(cell: Node) -> bool:
    return REDRAWN_TAG in get_tags(cell)


def create_cell_metadata(grade_id: str, **fields: object) -> dict[str, Any]:
    """`fields` are nbgrader's, such as `grade` and `points`. Only a solution cell is unlocked."""
    locked = not fields.get("solution")
    defaults = {"grade": False, "solution": False, "task": False, "locked": locked}
    return {"nbgrader": {"grade_id": grade_id, "schema_version": 3, **defaults, **fields}}
