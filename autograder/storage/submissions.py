"""nbgrader's submission, grade and comment rows as plain objects that can be changed and saved.

nbgrader's own objects run a subquery for each total, which costs more than grading does.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple
from nbgrader import api
from sqlalchemy import Table, bindparam, select

from autograder.storage.assignments import Assignment
from autograder.storage.records import CellId, GradingRecord
from autograder.storage.schema import GRADING_RECORDS, MAX_QUERY_PARAMETERS, PENDING_EXTENSIONS
from autograder.storage.store import Store

SUBMISSION_TABLE = api.SubmittedAssignment.__table__
NOTEBOOK_TABLE = api.SubmittedNotebook.__table__
GRADE_TABLE = api.Grade.__table__
COMMENT_TABLE = api.Comment.__table__


# The fields of these four classes are nbgrader's column names.
class SubmissionRow(Struct):
    id: str
    timestamp: datetime | None
    extension: timedelta | None


class NotebookRow(Struct):
    id: str
    flagged: bool | None
    late_submission_penalty: float | None


class GradeRow(Struct):
    id: str
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_manual_grade: bool

    @property
    def score(self) -> float:
        """The same value as nbgrader's `Grade.score`."""
        base = self.auto_score if self.manual_score is None else self.manual_score
        return 0.0 if base is None else base + (self.extra_credit or 0)


class CommentRow(Struct):
    id: str
    auto_comment: str | None
    manual_comment: str | None


@dataclass(slots=True)
class StoredSubmission:
    student_id: str
    row: SubmissionRow
    record: GradingRecord = field(default_factory=GradingRecord)
    notebooks: dict[str, NotebookRow] = field(default_factory=dict)
    grades: dict[CellId, GradeRow] = field(default_factory=dict)
    comments: dict[CellId, CommentRow] = field(default_factory=dict)

    @property
    def is_flagged(self) -> bool:
        return any(notebook.flagged for notebook in self.notebooks.values())

    def set_flag(self, is_flagged: bool) -> None:
        for notebook in self.notebooks.values():
            notebook.flagged = is_flagged


class StoredSubmissions(Mapping[str, StoredSubmission]):
    """An assignment's submissions by student id, read in a fixed number of queries.

    `save` writes only the columns that changed, so it keeps a concurrent edit in formgrader.
    """

    def __init__(
        self, store: Store, assignment: Assignment, student_ids: Collection[str] | None = None
    ) -> None:
        self.assignment, self._session = assignment, store.session
        self._is_subset = student_ids is not None and len(student_ids) <= MAX_QUERY_PARAMETERS
        self._loaded_rows: list[tuple[Table, Struct, tuple[Any, ...]]] = []
        self._submissions = self._read_submissions(student_ids)
        by_row_id = {submission.row.id: submission for submission in self.values()}
        self._read_children(by_row_id)
        records = GRADING_RECORDS.read(self._session, assignment.id, by_row_id)
        for row_id, record in records.items():
            by_row_id[row_id].record = record
        self._extensions = PENDING_EXTENSIONS.read(self._session, assignment.id, self._submissions)
        for student_id, extension in self._extensions.items():
            self[student_id].row.extension = extension or None

    def __getitem__(self, student_id: str) -> StoredSubmission:
        return self._submissions[student_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._submissions)

    def __len__(self) -> int:
        return len(self._submissions)

    def save(self) -> None:
        """Write the changes in the store's open transaction."""
        updates: dict[tuple[Table, tuple[str, ...]], list[dict[str, Any]]] = defaultdict(list)
        for index, (table, row, stored_values) in enumerate(self._loaded_rows):
            if (values := astuple(row)) != stored_values:
                columns = zip(row.__struct_fields__, values, stored_values, strict=True)
                changes = {name: value for name, value, stored in columns if value != stored}
                updates[table, tuple(changes)].append({"row_id": values[0], **changes})
                self._loaded_rows[index] = table, row, values
        for (table, _), rows in updates.items():
            self._session.execute(table.update().where(table.c.id == bindparam("row_id")), rows)
        records = {submission.row.id: submission.record for submission in self.values()}
        GRADING_RECORDS.write(self._session, self.assignment.id, records)
        PENDING_EXTENSIONS.delete(self._session, self.assignment.id, self._extensions)

    def _read_submissions(self, student_ids: Collection[str] | None) -> dict[str, StoredSubmission]:
        filters: dict[str, Iterable[str]] = {"assignment_id": [self.assignment.row_id]}
        if self._is_subset:
            filters["student_id"] = student_ids or ()
        rows = self._read_rows(SUBMISSION_TABLE, SubmissionRow, ("student_id",), filters)
        return {
            student_id: StoredSubmission(student_id, row)
            for (student_id,), row in sorted(rows, key=lambda pair: pair[0])
            if student_ids is None or student_id in student_ids
        }

    def _read_children(self, by_row_id: dict[str, StoredSubmission]) -> None:
        assignment, owners = self.assignment, {}
        for submission_row_id, notebook_id, notebook in self._read_child_rows(
            NOTEBOOK_TABLE, NotebookRow, "assignment_id", by_row_id, assignment.notebook_row_ids
        ):
            owners[notebook.id] = by_row_id[submission_row_id]
            owners[notebook.id].notebooks[notebook_id] = notebook
        for owner_id, cell_id, grade in self._read_child_rows(
            GRADE_TABLE, GradeRow, "notebook_id", owners, assignment.graded_cell_row_ids
        ):
            owners[owner_id].grades[cell_id] = grade
        for owner_id, cell_id, comment in self._read_child_rows(
            COMMENT_TABLE, CommentRow, "notebook_id", owners, assignment.commented_cell_row_ids
        ):
            owners[owner_id].comments[cell_id] = comment

    def _read_child_rows[Key, Row: Struct](
        self,
        table: Table,
        row_type: type[Row],
        parent_column: str,
        parent_row_ids: Collection[str],
        source_row_ids: Mapping[Key, str],
    ) -> Iterator[tuple[str, Key, Row]]:
        """Yield each row with its parent's row id, and the key of its source notebook or cell."""
        source_column = "notebook_id" if table is NOTEBOOK_TABLE else "cell_id"
        keys = {row_id: key for key, row_id in source_row_ids.items()}
        # Each table's only index starts with the source column, so the query always filters on it.
        filters: dict[str, Iterable[str]] = {source_column: keys}
        if self._is_subset:
            filters[parent_column] = parent_row_ids
        rows = self._read_rows(table, row_type, (parent_column, source_column), filters)
        for (parent_row_id, source_row_id), row in rows:
            if parent_row_id in parent_row_ids:
                yield parent_row_id, keys[source_row_id], row

    def _read_rows[Row: Struct](
        self,
        table: Table,
        row_type: type[Row],
        key_columns: tuple[str, ...],
        filters: Mapping[str, Iterable[str]],
    ) -> Iterator[tuple[tuple[str, ...], Row]]:
        query = select(*table.c[*key_columns, *row_type.__struct_fields__])
        conditions = (table.c[column].in_(list(values)) for column, values in filters.items())
        key_count = len(key_columns)
        for result in self._session.connection().execute(query.where(*conditions)).all():
            values = result[key_count:]
            row = row_type(*values)
            self._loaded_rows.append((table, row, values))
            yield result[:key_count], row


def read_grading_records(store: Store, assignment: Assignment) -> dict[str, GradingRecord]:
    """Return the records by student id, without reading any grades."""
    columns = SUBMISSION_TABLE.c
    query = select(columns.student_id, columns.id).where(columns.assignment_id == assignment.row_id)
    records = GRADING_RECORDS.read(store.session, assignment.id)
    rows = store.session.execute(query)
    return {student_id: records[row_id] for student_id, row_id in rows if row_id in records}


def read_extensions(store: Store, assignment: Assignment) -> dict[str, timedelta]:
    """Return the extensions by student id, whether or not the student has submitted."""
    columns = SUBMISSION_TABLE.c
    query = select(columns.student_id, columns.extension).filter_by(assignment_id=assignment.row_id)
    rows = store.session.execute(query)
    extensions = {student_id: extension for student_id, extension in rows if extension}
    return extensions | PENDING_EXTENSIONS.read(store.session, assignment.id)


def write_extension(
    store: Store, assignment: Assignment, student_id: str, extension: timedelta
) -> None:
    """Store an extension, whether or not the student has submitted."""
    PENDING_EXTENSIONS.write(store.session, assignment.id, {student_id: extension})
    StoredSubmissions(store, assignment, [student_id]).save()
