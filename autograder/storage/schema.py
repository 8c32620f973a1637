"""The tables that the grader adds to nbgrader's gradebook. nbgrader ignores them."""

import json
from collections.abc import Collection, Mapping
from datetime import timedelta

import msgspec
from sqlalchemy import Column, Integer, MetaData, String, Table, Text, bindparam, select
from sqlalchemy.orm import Session

from autograder.errors import StorageError
from autograder.storage import records

SCHEMA_VERSION = 1
METADATA = MetaData()

SCHEMA_TABLE = Table(
    "autograder_schema",
    METADATA,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("last_transaction_id", String(32), nullable=False),
)


class DocumentTable[Document]:
    """A table of JSON documents of one type, keyed by assignment id and a second string."""

    def __init__(self, name: str, document_type: type[Document]) -> None:
        self.table = Table(
            name,
            METADATA,
            Column("assignment_id", String(128), primary_key=True),
            Column("document_key", String(255), primary_key=True),
            Column("document", Text, nullable=False),
        )
        self._decoder = msgspec.json.Decoder(document_type)

    def read(
        self, session: Session, assignment_id: str, keys: Collection[str] | None = None
    ) -> dict[str, Document]:
        """Return the assignment's documents in key order, or only those with the given `keys`."""
        texts = self._read_texts(session, assignment_id, keys)
        try:
            return {key: self._decoder.decode(texts[key]) for key in sorted(texts)}
        except msgspec.DecodeError as error:
            raise StorageError(
                f"The gradebook's table {self.table.name} is damaged ({error}). "
                "Restore the gradebook from a backup."
            ) from error

    def write(
        self, session: Session, assignment_id: str, documents: Mapping[str, Document]
    ) -> None:
        """Insert or replace `documents`. Unchanged ones cause no write."""
        if not documents:
            return
        stored = self._read_texts(session, assignment_id, documents)
        texts = {key: encode_document(document) for key, document in documents.items()}
        changed = {key: text for key, text in texts.items() if text != stored.get(key)}
        self.delete(session, assignment_id, changed.keys() & stored.keys())
        if changed:
            rows = [{"document_key": key, "document": text} for key, text in changed.items()]
            session.execute(self.table.insert().values(assignment_id=assignment_id), rows)

    def delete(self, session: Session, assignment_id: str, keys: Collection[str]) -> None:
        if keys:
            statement = self.table.delete().filter_by(
                assignment_id=assignment_id, document_key=bindparam("key")
            )
            session.execute(statement, [{"key": key} for key in keys])

    def list_assignment_ids(self, session: Session) -> list[str]:
        return sorted(session.scalars(select(self.table.c.assignment_id).distinct()))

    def _read_texts(
        self, session: Session, assignment_id: str, keys: Collection[str] | None
    ) -> dict[str, str]:
        columns = self.table.c
        query = select(columns.document_key, columns.document)
        query = query.where(columns.assignment_id == assignment_id)
        if keys is not None and len(keys) <= MAX_QUERY_PARAMETERS:
            query = query.where(columns.document_key.in_(list(keys)))
        return {key: text for key, text in session.execute(query) if keys is None or key in keys}


MAX_QUERY_PARAMETERS = 900
"""A longer list of keys is filtered in Python, since databases limit a query's parameters."""


def encode_document(document: object) -> str:
    """Return deterministic JSON. Lone surrogates from a student's text become "?"."""
    text = json.dumps(msgspec.to_builtins(document), sort_keys=True, ensure_ascii=False)
    return text.encode(errors="replace").decode()


GRADING_RECORDS = DocumentTable("autograder_grading_record", records.GradingRecord)
"""By the id of nbgrader's submission row."""
SCORING_INPUTS = DocumentTable("autograder_scoring_inputs", records.ScoringInputs)
"""By the SHA-256 digest of the document."""
CHANGE_DECISIONS = DocumentTable("autograder_change_decision", records.ChangeDecision)
"""By "GRADE_ID@VERSION_NUMBER"."""
PENDING_EXTENSIONS = DocumentTable("autograder_pending_extension", timedelta)
"""By student id, until the student has a submission row, which is where nbgrader keeps one."""
GRADE_ARCHIVES = DocumentTable("autograder_grade_archive", records.GradeArchive)
"""By student id."""
IMPORTS = DocumentTable("autograder_import", records.ImportRecord)
"""By zero-padded sequence number."""
EXPORTS = DocumentTable("autograder_export_history", records.ExportRecord)
"""By student id."""
SHEET_ANSWERS = DocumentTable("autograder_sheet_answer", records.SheetAnswer)
"""By the token that identifies the answer in a sheet."""
SHEET_SETTINGS = DocumentTable("autograder_sheet_settings", records.SheetSettings)
"""One document for each assignment, with an empty key."""
