"""Moves a learner's work from an earlier version of a lab into the present one."""

import ast
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.errors import AutograderError
from autograder.notebook.cells import SKIP_EXECUTION_TAG, is_solution
from autograder.notebook.student_version import create_student_version
from autograder.notebook.submitted import SubmittedCell, parse_submitted_cells
from mlstrategy_course.assignments.labs import Lab
from mlstrategy_course.checking.copies import OwnCopy

OUR_TEXT = re.compile(r"instructions|text-\d+")


class Carried(NamedTuple):
    notebook: NotebookNode
    new_checks: set[str]
    """The grade ids of the checks on tasks that the learner's copy does not have."""
    retired: list[str]


def carried_over(copy: OwnCopy) -> Carried | None:
    """Today's lab with the copy's answers and own cells in it, or None if the copy is today's."""
    lab, theirs = copy.assignment, parse_submitted_cells(copy.content)
    had = {cell.grade_id.removeprefix("check_") for cell in theirs} - {""}
    if not isinstance(lab, Lab) or not had or had >= lab.tasks.keys():
        return None
    notebook = create_student_version(lab.notebook)
    present = {cell.id: cell for cell in notebook.cells}
    first_code = next(cell.id for cell in notebook.cells if cell.cell_type == "code")
    added: dict[str, list[NotebookNode]] = {first_code: _lost_imports(theirs, notebook)}
    anchor, retired = first_code, []
    for cell in theirs:
        name = cell.grade_id
        if name in present and not name.startswith("given_"):
            anchor = name
            if is_solution(present[name]):
                present[name].source = cell.source
        elif _is_their_work(cell):
            retired += [name] if name else []
            new_cell = new_code_cell if cell.cell_type == "code" else new_markdown_cell
            tags = {"tags": [SKIP_EXECUTION_TAG]} if cell.is_skipped else {}
            added.setdefault(anchor, []).append(new_cell(cell.source, metadata=tags))
    notebook.cells = [each for cell in notebook.cells for each in [cell, *added.get(cell.id, [])]]
    return Carried(notebook, {f"check_{task}" for task in lab.tasks.keys() - had}, retired)


def write_carried_over(copy: OwnCopy, folder: Path) -> Path:
    carried = carried_over(copy)
    if carried is None:
        raise AutograderError(
            f"{copy.path} lacks no task of today's, so there is nothing to carry over."
        )
    path = folder / f"{copy.assignment.name}.ipynb"
    try:
        if folder.exists() and any(folder.iterdir()):
            raise AutograderError(
                f"{folder} is not empty, so nothing was written. Name a new folder."
            )
        copy.assignment.write_source(folder, copy.key)
        nbformat.write(carried.notebook, path)
    except OSError as error:
        raise AutograderError(f"Cannot write in {folder}: {error.strerror}.") from error
    return path


def _is_their_work(cell: SubmittedCell) -> bool:
    if cell.grade_id:
        return not cell.grade_id.startswith(("given_", "check_"))
    return cell.cell_type == "code" or not OUR_TEXT.fullmatch(cell.id)


def _lost_imports(theirs: list[SubmittedCell], notebook: NotebookNode) -> list[NotebookNode]:
    """An answer may rely on an import that the given cells no longer make."""
    text = "\n".join(cell.source for cell in notebook.cells)
    lines = []
    for cell in (cell for cell in theirs if cell.grade_id.startswith("given_")):
        with suppress(SyntaxError):
            body = ast.parse(cell.source).body
            lines += [ast.unparse(s) for s in body if isinstance(s, (ast.Import, ast.ImportFrom))]
    lost = [line for line in lines if line not in text and "labcheck" not in line]
    return [new_code_cell("\n".join(lost))] if lost else []
