"""The grades that were exported to an LMS."""

from collections import defaultdict

from autograder.storage.records import ExportRecord
from autograder.storage.schema import EXPORTS
from autograder.storage.store import Store


class ExportHistory:
    """Records are read on demand and changed in place. `save` writes them."""

    def __init__(self, store: Store) -> None:
        self._session = store.session
        self._records: dict[str, dict[str, ExportRecord]] = {}

    def get_record(self, assignment_id: str, student_id: str) -> ExportRecord:
        if assignment_id not in self._records:
            stored = EXPORTS.read(self._session, assignment_id)
            self._records[assignment_id] = defaultdict(ExportRecord, stored)
        return self._records[assignment_id][student_id]

    def save(self) -> None:
        for assignment_id, records in self._records.items():
            EXPORTS.write(self._session, assignment_id, records)
