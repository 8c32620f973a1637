"""Creates and deletes the rows of submissions. formgrader requires a row for every cell."""

from collections.abc import Collection

from nbgrader.api import new_uuid
from sqlalchemy import Table, select

from autograder.storage import grade_archive
from autograder.storage.assignments import Assignment
from autograder.storage.schema import GRADING_RECORDS, PENDING_EXTENSIONS
from autograder.storage.store import Store
from autograder.storage.students import create_missing_students
from autograder.storage.submissions import (
    COMMENT_TABLE,
    GRADE_TABLE,
    NOTEBOOK_TABLE,
    SUBMISSION_TABLE,
    StoredSubmissions,
)


def read_or_create_submissions(
    store: Store, assignment: Assignment, student_ids: Collection[str]
) -> StoredSubmissions:
    """Return the submissions of `student_ids`, after creating any rows that are missing."""
    columns = SUBMISSION_TABLE.c
    query = select(columns.student_id).where(columns.assignment_id == assignment.row_id)
    if new_ids := sorted(set(student_ids).difference(store.session.scalars(query))):
        create_missing_students(store, new_ids)
        rows = [{"assignment_id": assignment.row_id, "student_id": each} for each in new_ids]
        store.session.execute(SUBMISSION_TABLE.insert(), rows)
    return create_missing_rows(store, assignment, student_ids)


def create_missing_rows(
    store: Store, assignment: Assignment, student_ids: Collection[str] | None = None
) -> StoredSubmissions:
    """Give each submission a row for every notebook and cell, and restore its archived grades."""
    submissions = StoredSubmissions(store, assignment, student_ids)
    rows: dict[Table, list[dict[str, str]]] = {
        table: [] for table in (NOTEBOOK_TABLE, GRADE_TABLE, COMMENT_TABLE)
    }
    for submission in submissions.values():
        row_ids = {name: notebook.id for name, notebook in submission.notebooks.items()}
        for name, source_row_id in assignment.notebook_row_ids.items():
            if name not in row_ids:
                row_ids[name] = new_uuid()
                parents = {"assignment_id": submission.row.id, "notebook_id": source_row_id}
                rows[NOTEBOOK_TABLE].append({"id": row_ids[name], **parents})
        for table, cell_row_ids, existing in (
            (GRADE_TABLE, assignment.graded_cell_row_ids, submission.grades),
            (COMMENT_TABLE, assignment.commented_cell_row_ids, submission.comments),
        ):
            rows[table] += [
                {"notebook_id": row_ids[cell_id.notebook_id], "cell_id": cell_row_id}
                for cell_id, cell_row_id in cell_row_ids.items()
                if cell_id not in existing
            ]
    if not any(rows.values()):
        return submissions
    for table, new_rows in rows.items():
        if new_rows:
            store.session.execute(table.insert(), new_rows)
    submissions = StoredSubmissions(store, assignment, student_ids)
    grade_archive.restore_detached_grades(store, submissions)
    return submissions


def delete_submissions(store: Store, assignment: Assignment, student_ids: Collection[str]) -> None:
    """Delete the rows, graded copies and feedback. Manual grades and extensions are kept."""
    session = store.session
    submissions = StoredSubmissions(store, assignment, student_ids)
    grade_archive.detach_grades(
        store, submissions, assignment.graded_cell_row_ids, assignment.commented_cell_row_ids
    )
    for student_id, submission in submissions.items():
        if extension := submission.row.extension:
            PENDING_EXTENSIONS.write(session, assignment.id, {student_id: extension})
        GRADING_RECORDS.delete(session, assignment.id, [submission.row.id])
        row_ids = [notebook.id for notebook in submission.notebooks.values()]
        for table in (GRADE_TABLE, COMMENT_TABLE):
            session.execute(table.delete().where(table.c.notebook_id.in_(row_ids)))
        session.execute(NOTEBOOK_TABLE.delete().filter_by(assignment_id=submission.row.id))
        session.execute(SUBMISSION_TABLE.delete().filter_by(id=submission.row.id))
    for student_id in student_ids:
        store.files.remove(store.course.get_directory("autograded", assignment.id, student_id))
        store.files.remove(store.course.get_directory("feedback", assignment.id, student_id))
