"""nbgrader's student rows."""

from collections.abc import Collection, Iterable

from msgspec.structs import asdict
from nbgrader import api
from sqlalchemy import delete, insert, select, update

from autograder.storage.records import StudentRecord
from autograder.storage.store import Store

_TABLE = api.Student.__table__


def read_students(store: Store, student_id: str | None = None) -> dict[str, StudentRecord]:
    """Return every student by id, or only `student_id`."""
    query = select(*_TABLE.c[StudentRecord.__struct_fields__])
    if student_id is not None:
        query = query.where(_TABLE.c.id == student_id)
    return {row.id: StudentRecord(*row) for row in store.session.execute(query)}


def write_students(
    store: Store, students: Iterable[StudentRecord]
) -> dict[str, StudentRecord | None]:
    """Insert or update `students`. Return the previous row, if any, of each that changed."""
    stored = read_students(store)
    changed = [student for student in students if stored.get(student.id) != student]
    if new_rows := [asdict(student) for student in changed if student.id not in stored]:
        store.session.execute(insert(_TABLE), new_rows)
    if updated_rows := [asdict(student) for student in changed if student.id in stored]:
        store.session.execute(update(api.Student), updated_rows)
    return {student.id: stored.get(student.id) for student in changed}


def delete_students(store: Store, student_ids: Collection[str]) -> None:
    store.session.execute(delete(_TABLE).where(_TABLE.c.id.in_(student_ids)))


def list_students_with_submissions(store: Store) -> set[str]:
    return set(store.session.scalars(select(api.SubmittedAssignment.student_id)))


def create_missing_students(store: Store, student_ids: Collection[str]) -> None:
    missing_ids = set(student_ids).difference(store.session.scalars(select(_TABLE.c.id)))
    if missing_ids:
        store.session.execute(insert(_TABLE), [{"id": each} for each in sorted(missing_ids)])
