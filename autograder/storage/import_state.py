"""The log of an assignment's imports, and the state that results from replaying it."""

from dataclasses import dataclass, field, fields
from pathlib import Path

from autograder.course import Course
from autograder.storage.records import ImportRecord, UploadRecord
from autograder.storage.schema import IMPORTS
from autograder.storage.store import Store

IMPORT_DIRECTORY = "imported"


@dataclass
class ImportState:
    student_ids: dict[str, str] = field(default_factory=dict)
    """By the LMS's name for the sender, such as "moodle:123"."""
    uploads: dict[str, UploadRecord] = field(default_factory=dict)
    """By student id."""
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """By student id, their other ids in a roster."""
    unmatched: dict[str, str] = field(default_factory=dict)
    """By student id, the label of an ambiguous sender who may be them."""

    def get_student_ids(self, lms: str) -> dict[str, str]:
        """Return student ids by the id that `lms` gives each sender."""
        prefix = f"{lms}:"
        items = self.student_ids.items()
        return {key.removeprefix(prefix): each for key, each in items if key.startswith(prefix)}


STATE_FIELDS = [each.name for each in fields(ImportState)]


def get_import_directory(course: Course, assignment_id: str) -> Path:
    """Return the directory for replaced, undone and unmatched uploads."""
    return course.root / IMPORT_DIRECTORY / assignment_id


def format_import_key(index: int) -> str:
    return f"{index:06}"


def read_import_state(store: Store, assignment_id: str) -> ImportState:
    """Replay the imports that have not been undone."""
    state = ImportState()
    for record in IMPORTS.read(store.session, assignment_id).values():
        for name in STATE_FIELDS if not record.is_undone else ():
            merged = getattr(state, name) | getattr(record, name)
            setattr(state, name, {key: value for key, value in merged.items() if value is not None})
    return state


def read_all_import_states(store: Store) -> list[ImportState]:
    return [read_import_state(store, each) for each in IMPORTS.list_assignment_ids(store.session)]


def append_import(
    store: Store, assignment_id: str, record: ImportRecord, new_state: ImportState
) -> None:
    """Complete `record` with the changes that lead to `new_state`, and log it if it has any."""
    old_state = read_import_state(store, assignment_id)
    for name in STATE_FIELDS:
        old, new = getattr(old_state, name), getattr(new_state, name)
        changes = {key: new.get(key) for key in old | new if old.get(key) != new.get(key)}
        setattr(record, name, changes)
    if record != ImportRecord(record.source_name):
        key = format_import_key(len(IMPORTS.read(store.session, assignment_id)))
        IMPORTS.write(store.session, assignment_id, {key: record})


def undo_last_import(store: Store, assignment_id: str) -> ImportRecord | None:
    """Mark the last import as undone, and return it. The caller restores its files and students."""
    for key, record in reversed(IMPORTS.read(store.session, assignment_id).items()):
        if record.is_reversible and not record.is_undone:
            record.is_undone = True
            IMPORTS.write(store.session, assignment_id, {key: record})
            return record
    return None
