"""Updates the gradebook's notebooks and cells from a source, and keeps every manual grade."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from nbgrader import api
from sqlalchemy import delete, update

from autograder.notebook.cells import has_locked_flag, is_task
from autograder.notebook.renames import match_renamed_notebooks
from autograder.notebook.source import SourceCell, SourceNotebook
from autograder.review_reasons import ReviewCode, ReviewReason
from autograder.storage import grade_archive
from autograder.storage.assignments import read_assignment
from autograder.storage.records import CellId
from autograder.storage.sheet_grades import rename_sheet_notebook
from autograder.storage.store import Store
from autograder.storage.submission_rows import create_missing_rows
from autograder.storage.submissions import GRADE_TABLE, StoredSubmissions


def write_source_cells(store: Store, assignment_id: str, sources: Sequence[SourceNotebook]) -> None:
    """Make the assignment's rows describe `sources`."""
    session, assignment = store.session, store.gradebook.find_assignment(assignment_id)
    rows = _rename_notebooks(store, assignment, sources)
    has_new_structure = _archive_removed_cells(store, assignment_id, sources)
    for notebook_id in rows.keys() - {source.name for source in sources}:
        _delete_notebook(store, rows[notebook_id])
    for source in sources:
        if (notebook := rows.get(source.name)) is None:
            session.add(notebook := api.Notebook(name=source.name, assignment=assignment))
        notebook.kernelspec = json.dumps(source.metadata.get("kernelspec", {}))
        session.flush()
        _write_cell_texts(store, notebook, source)
        has_new_structure |= _write_cell_roles(store, notebook, source)
    session.flush()
    session.expire_all()
    if has_new_structure or rows.keys() != {source.name for source in sources}:
        create_missing_rows(store, read_assignment(store, assignment_id))


def _rename_notebooks(
    store: Store, assignment: api.Assignment, sources: Sequence[SourceNotebook]
) -> dict[str, api.Notebook]:
    """Return the existing notebook rows by their new names."""
    rows = {notebook.name: notebook for notebook in assignment.notebooks}
    previous_ids = match_renamed_notebooks(
        {name: [cell.name for cell in row.source_cells] for name, row in rows.items()},
        {source.name: source.grade_ids for source in sources},
    )
    for new_id, old_id in previous_ids.items():
        if new_id != old_id:
            rows[old_id].name = new_id
            grade_archive.rename_archived_notebook(store, assignment.name, old_id, new_id)
            rename_sheet_notebook(store, assignment.name, old_id, new_id)
    store.session.flush()
    return {row.name: row for row in rows.values()}


def _get_models(cell: SourceCell) -> Iterator[Any]:
    """Yield the nbgrader classes that have a row for `cell`."""
    if cell.is_grade:
        yield api.GradeCell
    if is_task(cell.cell):
        yield api.TaskCell
    if cell.is_solution:
        yield api.SolutionCell


def _get_cell_rows(notebook: api.Notebook) -> dict[tuple[Any, str], Any]:
    rows = notebook.grade_cells + notebook.task_cells + notebook.solution_cells
    return {(type(row), row.name): row for row in rows}


def _archive_removed_cells(
    store: Store, assignment_id: str, sources: Sequence[SourceNotebook]
) -> bool:
    """Archive the manual grades of the cells that lose a row. Return whether there are any."""
    expected = {
        (model, CellId(source.name, cell.grade_id or ""))
        for source in sources
        for cell in source.cells
        for model in _get_models(cell)
    }
    existing = {
        (model, CellId(notebook.name, grade_id))
        for notebook in store.gradebook.find_assignment(assignment_id).notebooks
        for model, grade_id in _get_cell_rows(notebook)
    }
    if not (removed := existing - expected):
        return False
    submissions = StoredSubmissions(store, read_assignment(store, assignment_id))
    added = sorted(cell for model, cell in expected - existing if model is not api.SolutionCell)
    detached = grade_archive.detach_grades(
        store,
        submissions,
        {cell_id for model, cell_id in removed if model is not api.SolutionCell},
        {cell_id for model, cell_id in removed if model is not api.GradeCell},
    )
    for student_id, grades in detached.items():
        submission = submissions[student_id]
        for grade in grades:
            # The added cells may be parts of the removed one. Only the instructor can tell.
            successors = [c.grade_id for c in added if c.notebook_id == grade.cell_id.notebook_id]
            if successors and (grade.manual_score is not None or grade.extra_credit):
                score = (grade.manual_score or 0) + (grade.extra_credit or 0)
                parameters = {"score": score, "cell": grade.cell_id.grade_id, "tests": successors}
                reason = ReviewReason(ReviewCode.MANUALLY_GRADED_CELL_REMOVED, parameters)
                if reason not in submission.record.release_reasons:
                    submission.record.release_reasons.append(reason)
                submission.set_flag(True)
    submissions.save()
    return True


def _write_cell_texts(store: Store, notebook: api.Notebook, source: SourceNotebook) -> None:
    rows = {row.name: row for row in notebook.source_cells}
    for cell in source.cells:
        if cell.grade_id:
            if (row := rows.pop(cell.grade_id, None)) is None:
                store.session.add(row := api.SourceCell(name=cell.grade_id, notebook=notebook))
            row.cell_type, row.source = _get_cell_type(cell), cell.cell["source"]
            row.locked = not cell.is_solution and (cell.is_grade or has_locked_flag(cell.cell))
            row.checksum = cell.checksum
    for row in rows.values():
        store.session.delete(row)


def _write_cell_roles(store: Store, notebook: api.Notebook, source: SourceNotebook) -> bool:
    """Return whether a row was added."""
    rows = _get_cell_rows(notebook)
    cells = {(model, cell.grade_id): cell for cell in source.cells for model in _get_models(cell)}
    _delete_cells(store, [row for key, row in rows.items() if key not in cells])
    for (model, grade_id), cell in cells.items():
        row = rows.get((model, grade_id or "")) or model(name=grade_id, notebook_id=notebook.id)
        if model is not api.SolutionCell:
            if row.max_score not in (None, cell.points):
                _require_confirmation(store, row.id)
            row.max_score, row.cell_type = cell.points, _get_cell_type(cell)
        store.session.add(row)
    return not cells.keys() <= rows.keys()


def _require_confirmation(store: Store, cell_row_id: str) -> None:
    """A nonzero manual score that was given out of other points must be confirmed."""
    conditions = GRADE_TABLE.c.cell_id == cell_row_id, GRADE_TABLE.c.manual_score > 0
    store.session.execute(update(GRADE_TABLE).where(*conditions).values(needs_manual_grade=True))


def _get_cell_type(cell: SourceCell) -> str:
    return "code" if cell.is_code else "markdown"


def _delete_cells(store: Store, rows: list[Any]) -> None:
    if not rows:
        return
    for model in (api.Grade, api.Comment):
        condition = model.cell_id.in_([row.id for row in rows])
        store.session.execute(delete(model.__table__).where(condition))
    for row in rows:
        store.session.delete(row)
    store.session.flush()


def _delete_notebook(store: Store, notebook: api.Notebook) -> None:
    _delete_cells(store, list(_get_cell_rows(notebook).values()))
    for model in (api.SubmittedNotebook, api.SourceCell):
        store.session.execute(delete(model.__table__).where(model.notebook_id == notebook.id))
    store.session.execute(delete(api.Notebook.__table__).where(api.Notebook.id == notebook.id))
