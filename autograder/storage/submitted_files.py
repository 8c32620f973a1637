"""A student's directory in `submitted/`, and its graded copy in `autograded/`."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from autograder.config import get_config_value
from autograder.course import Course
from autograder.engine.plan import compute_files_digest
from autograder.engine.processes.scratch import write_files
from autograder.errors import InputError, SizeLimitError
from autograder.filesystem import SUBMISSION_LIMITS, Files, read_directory, set_permissions
from autograder.review_reasons import ReviewCode, ReviewReason
from autograder.storage.store import Store
from autograder.timestamps import parse_time, to_naive_utc

TIMESTAMP_FILENAME = "timestamp.txt"
SECRET_FILENAME = "submission_secret.txt"
NBGRADER_FILENAMES = (TIMESTAMP_FILENAME, SECRET_FILENAME)
UNREADABLE_DIGEST = "unreadable"


@dataclass
class SubmittedFiles:
    student_id: str
    files: Files
    timestamp: datetime | None = None
    read_error: ReviewReason | None = None
    timestamp_error: ReviewReason | None = None

    @cached_property
    def digest(self) -> str:
        return UNREADABLE_DIGEST if self.read_error else compute_files_digest(self.files)

    @cached_property
    def work_digest(self) -> str:
        """The same for the same files, whenever they were submitted."""
        if self.files.keys().isdisjoint(NBGRADER_FILENAMES) and not self.read_error:
            return self.digest
        work = {path: data for path, data in self.files.items() if path not in NBGRADER_FILENAMES}
        return compute_files_digest(work)


def read_submitted_files(course: Course, assignment_id: str, student_id: str) -> SubmittedFiles:
    directory = course.get_directory("submitted", assignment_id, student_id)
    submitted = SubmittedFiles(student_id, {})
    try:
        submitted.files = read_directory(directory, course.coursedir.ignore, SUBMISSION_LIMITS)
    except (SizeLimitError, OSError) as error:
        submitted.read_error = ReviewReason(ReviewCode.SUBMISSION_UNREADABLE, {"error": str(error)})
    try:
        submitted.timestamp = _parse_timestamp(course, submitted.files.get(TIMESTAMP_FILENAME, b""))
    except (InputError, OverflowError) as error:
        parameters = {"error": str(error)}
        submitted.timestamp_error = ReviewReason(ReviewCode.TIMESTAMP_UNREADABLE, parameters)
    return submitted


def _parse_timestamp(course: Course, content: bytes) -> datetime | None:
    if not (text := content[:200].decode("utf-8-sig", "replace").strip()):
        return None
    zone = get_config_value(course.config, "timezone", "UTC", "Exchange")
    return to_naive_utc(parse_time(text, UTC, zone if "/" in zone else ""))


def get_timestamp_path(course: Course, assignment_id: str, student_id: str) -> Path:
    return course.get_directory("submitted", assignment_id, student_id) / TIMESTAMP_FILENAME


def read_timestamp_text(course: Course, assignment_id: str, student_id: str) -> str:
    path = get_timestamp_path(course, assignment_id, student_id)
    return path.read_text(errors="replace") if path.is_file() else ""


def write_timestamp_text(store: Store, assignment_id: str, student_id: str, text: str) -> None:
    """Replace the student's timestamp.txt, or remove it if `text` is empty."""
    path = get_timestamp_path(store.course, assignment_id, student_id)
    store.files.write(path, text.encode()) if text else store.files.remove(path)


def write_graded_copy(store: Store, assignment_id: str, student_id: str, files: Files) -> None:
    course = store.course
    write_files(staged := store.files.get_staging_path(), files)
    set_permissions(staged, course.get_file_mode("Autograde", 444), course.coursedir.groupshared)
    store.files.replace(staged, course.get_directory("autograded", assignment_id, student_id))
