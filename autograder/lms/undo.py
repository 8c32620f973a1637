"""Reverses the last import of an assignment."""

from dataclasses import dataclass

from autograder.course import Course
from autograder.errors import PreconditionError
from autograder.lms.importer import find_unused_path
from autograder.storage.assignments import read_assignment
from autograder.storage.import_state import (
    get_import_directory,
    read_all_import_states,
    undo_last_import,
)
from autograder.storage.records import ImportRecord
from autograder.storage.store import Store, write_store
from autograder.storage.students import (
    delete_students,
    list_students_with_submissions,
    write_students,
)
from autograder.storage.submission_rows import delete_submissions
from autograder.storage.submitted_files import write_timestamp_text


@dataclass
class UndoSummary:
    source_name: str
    restored: list[str]
    """The students who have their earlier submission again."""
    without_submission: list[str]
    unenrolled: list[str]


def undo_import(course: Course, assignment_id: str) -> UndoSummary:
    """Move the last import's files to imported/NAME/undone/, and restore what it replaced."""
    with write_store(course) as store:
        assignment = read_assignment(store, assignment_id)
        if not (record := undo_last_import(store, assignment_id)):
            raise PreconditionError(f"No import of {assignment_id} is left to undo.")
        _restore_files(store, assignment_id, record)
        restored_ids = [key for key, path in record.previous_directories.items() if path]
        emptied_ids = [key for key, path in record.previous_directories.items() if not path]
        delete_submissions(store, assignment, emptied_ids)
        _remove_empty_directories(store, assignment_id, emptied_ids)
        unenrolled_ids = _restore_students(store, record)
    enrolled_ids = [each for each in emptied_ids if each not in unenrolled_ids]
    return UndoSummary(record.source_name, restored_ids, enrolled_ids, unenrolled_ids)


def _restore_files(store: Store, assignment_id: str, record: ImportRecord) -> None:
    import_directory = get_import_directory(store.course, assignment_id)
    for student_id, text in record.previous_timestamps.items():
        if student_id not in record.previous_directories:
            write_timestamp_text(store, assignment_id, student_id, text)
    for student_id, previous_path in record.previous_directories.items():
        directory = store.course.get_directory("submitted", assignment_id, student_id)
        if directory.exists():
            store.files.move(directory, find_unused_path(import_directory / "undone" / student_id))
        if previous_path:
            store.files.move(import_directory / previous_path, directory)


def _remove_empty_directories(store: Store, assignment_id: str, student_ids: list[str]) -> None:
    for student_id in student_ids:
        for step in ("submitted", "autograded", "feedback"):
            parent = store.course.get_directory(step, assignment_id, student_id).parent
            if parent.is_dir() and not any(parent.iterdir()):
                store.files.remove(parent)


def _restore_students(store: Store, record: ImportRecord) -> list[str]:
    """Delete the students whom only this import refers to, and return their ids."""
    course, previous = store.course, record.previous_students
    write_students(store, filter(None, previous.values()))
    referenced_ids = list_students_with_submissions(store)
    for assignment_id in course.list_assignment_ids("submitted"):
        referenced_ids.update(course.list_student_ids("submitted", assignment_id))
    for state in read_all_import_states(store):
        referenced_ids.update(state.student_ids.values())
    unenrolled_ids = sorted({key for key, row in previous.items() if row is None} - referenced_ids)
    delete_students(store, unenrolled_ids)
    return unenrolled_ids
