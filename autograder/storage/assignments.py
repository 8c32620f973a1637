"""nbgrader's assignment rows: due dates, notebooks and cells."""

from dataclasses import dataclass
from datetime import datetime

from nbgrader import api
from sqlalchemy import select, update

from autograder.errors import NotFoundError
from autograder.storage.records import CellId
from autograder.storage.store import Store


@dataclass(frozen=True)
class Assignment:
    """An assignment as the gradebook has it. Each `*_row_ids` maps to nbgrader's primary keys."""

    id: str
    row_id: str
    due_date: datetime | None
    points: dict[CellId, float]
    notebook_row_ids: dict[str, str]
    graded_cell_row_ids: dict[CellId, str]
    commented_cell_row_ids: dict[CellId, str]


def list_assignment_ids(store: Store) -> list[str]:
    """Return the ids in nbgrader's order: by due date, then by name."""
    query = select(api.Assignment.name).order_by(api.Assignment.duedate, api.Assignment.name)
    return list(store.session.scalars(query))


def read_assignment(store: Store, assignment_id: str) -> Assignment:
    """Raises `NotFoundError`, which lists the existing ids, if there is no such assignment."""
    query = select(api.Assignment.id, api.Assignment.duedate)
    row = store.session.execute(query.where(api.Assignment.name == assignment_id)).first()
    if row is None:
        existing = ", ".join(sorted(list_assignment_ids(store))) or "none"
        raise NotFoundError(
            f"The gradebook has no assignment {assignment_id!r} (it has: {existing}). "
            f"Check the name, or run: autograder release {assignment_id}"
        )
    notebooks = select(api.Notebook.name, api.Notebook.id).filter_by(assignment_id=row.id)
    rows = store.session.execute(notebooks.order_by(api.Notebook.name))
    notebook_row_ids = {notebook.name: notebook.id for notebook in rows}
    assignment = Assignment(assignment_id, row.id, row.duedate, {}, notebook_row_ids, {}, {})
    _add_cells(store, assignment)
    return assignment


def _add_cells(store: Store, assignment: Assignment) -> None:
    notebook_ids = {row_id: name for name, row_id in assignment.notebook_row_ids.items()}
    for model in (api.GradeCell, api.TaskCell):
        query = select(model.id, model.notebook_id, model.name, model.max_score)
        for row in store.session.execute(query.where(model.notebook_id.in_(notebook_ids))):
            cell_id = CellId(notebook_ids[row.notebook_id], row.name)
            assignment.graded_cell_row_ids[cell_id] = row.id
            assignment.points[cell_id] = row.max_score
    for model in (api.SolutionCell, api.TaskCell):
        query = select(model.id, model.notebook_id, model.name)
        for row in store.session.execute(query.where(model.notebook_id.in_(notebook_ids))):
            cell_id = CellId(notebook_ids[row.notebook_id], row.name)
            assignment.commented_cell_row_ids[cell_id] = row.id


def create_assignment(store: Store, assignment_id: str) -> None:
    store.session.add(api.Assignment(name=assignment_id, course_id=store.gradebook.course_id))
    store.session.flush()


def write_due_date(store: Store, assignment: Assignment, due_date: datetime | None) -> None:
    statement = update(api.Assignment.__table__).filter_by(id=assignment.row_id)
    store.session.execute(statement.values(duedate=due_date))


def count_submissions(store: Store, assignment_id: str) -> int:
    query = select(api.Assignment.num_submissions).where(api.Assignment.name == assignment_id)
    return store.session.scalar(query) or 0


def has_submissions(store: Store, assignment_id: str) -> bool:
    """Return whether there is any submission, graded or only in submitted/."""
    submitters = store.course.list_student_ids("submitted", assignment_id)
    return bool(submitters or count_submissions(store, assignment_id))


def read_source_cell_texts(store: Store, assignment_id: str) -> dict[str, dict[str, str]]:
    """Return the text of each cell as nbgrader last generated it, by notebook id and grade id."""
    texts: dict[str, dict[str, str]] = {}
    for notebook_id, grade_id, source in store.session.execute(
        select(api.Notebook.name, api.SourceCell.name, api.SourceCell.source)
        .join(api.SourceCell, api.SourceCell.notebook_id == api.Notebook.id)
        .join(api.Assignment, api.Assignment.id == api.Notebook.assignment_id)
        .where(api.Assignment.name == assignment_id)
    ):
        texts.setdefault(notebook_id, {})[grade_id] = source
    return texts
