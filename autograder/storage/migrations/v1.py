"""Schema version 1, from the five unversioned tables and the JSON files of 0.1.0 and 0.2.0."""

from collections import defaultdict
from typing import Any

from nbgrader import api
from sqlalchemy import MetaData, Table, inspect, select
from sqlalchemy.types import Interval

from autograder.storage import schema
from autograder.storage.assignments import read_assignment
from autograder.storage.import_state import read_import_state
from autograder.storage.migrations.v1_grading import migrate_grading_records
from autograder.storage.migrations.v1_imports import migrate_ledgers
from autograder.storage.migrations.v1_sheets import migrate_register
from autograder.storage.records import ArchivedGrade, CellId, ExportRecord, GradeArchive
from autograder.storage.store import Store
from autograder.storage.submissions import StoredSubmissions

LEGACY_TABLE_NAMES = [
    f"autograder_{name}" for name in ("record", "extension", "retired", "export", "marking")
]


def migrate_unversioned_state(store: Store) -> None:
    session, connection = store.session, store.session.connection()
    existing_names = set(inspect(connection).get_table_names())
    tables = {
        name: Table(name, MetaData(), autoload_with=connection)
        for name in LEGACY_TABLE_NAMES
        if name in existing_names
    }
    if (extension_table := tables.get("autograder_extension")) is not None:
        extension_table.c.extension.type = Interval()  # SQLite declares it as a date.
    rows: dict[str, list[Any]] = defaultdict(list)
    rows.update({name: list(session.execute(select(table))) for name, table in tables.items()})
    assignments = session.execute(select(api.Assignment.id, api.Assignment.name))
    assignment_ids = {row.id: row.name for row in assignments}

    migrate_ledgers(store)
    migrate_grading_records(
        store, {row.submission_id: row.record for row in rows["autograder_record"]}
    )
    for row in rows["autograder_marking"]:
        migrate_register(store, row.assignment, row.register)
    for row in rows["autograder_extension"]:
        if assignment_id := assignment_ids.get(row.assignment_id):
            schema.PENDING_EXTENSIONS.write(session, assignment_id, {row.student_id: row.extension})
    _migrate_retired_grades(store, rows["autograder_retired"], assignment_ids)
    for assignment_id in assignment_ids.values() if tables else ():
        _accept_untimed_submissions(store, assignment_id)
    _migrate_exports(store, rows["autograder_export"])
    for table in tables.values():
        table.drop(connection)


def _accept_untimed_submissions(store: Store, assignment_id: str) -> None:
    """Earlier releases counted a submission without a time as on time, so its score stays final."""
    submissions = StoredSubmissions(store, read_assignment(store, assignment_id))
    uploads = read_import_state(store, assignment_id).uploads
    for student_id, submission in submissions.items():
        is_late = student_id in uploads and uploads[student_id].is_late
        if submissions.assignment.due_date and not (submission.row.timestamp or is_late):
            submission.record.accepted_lateness = 0
    submissions.save()


def _migrate_retired_grades(store: Store, rows: list[Any], assignment_ids: dict[str, str]) -> None:
    archives: dict[str, dict[str, GradeArchive]] = defaultdict(lambda: defaultdict(GradeArchive))
    for row in rows:
        if assignment_id := assignment_ids.get(row.assignment_id):
            cell_id = CellId(row.notebook, row.cell)
            grade = ArchivedGrade(cell_id, row.score, row.extra_credit, row.comment)
            archives[assignment_id][row.student].detached.append(grade)
    for assignment_id, documents in archives.items():
        schema.GRADE_ARCHIVES.write(store.session, assignment_id, documents)


def _migrate_exports(store: Store, rows: list[Any]) -> None:
    records: dict[str, dict[str, ExportRecord]] = defaultdict(dict)
    for row in rows:
        records[row.assignment][row.student] = ExportRecord(row.grades, row.changed)
    for assignment_id, documents in records.items():
        schema.EXPORTS.write(store.session, assignment_id, documents)
