"""Prepares a student's feedback directory for `nbgrader release_feedback`."""

import secrets
from pathlib import Path

from autograder.course import Course
from autograder.filesystem import write_file_atomically

TIMESTAMP_FILENAME = "timestamp.txt"
SECRET_FILENAME = "submission_secret.txt"


def prepare_feedback_directory(course: Course, assignment_id: str, student_id: str) -> Path:
    """Write the timestamp and secret files, without which `release_feedback` aborts.

    A submission from an LMS has neither. nbgrader reads an empty timestamp as None, and a random
    secret keeps other students from finding the page in the exchange.
    """
    directory = course.get_directory("feedback", assignment_id, student_id)
    submitted = course.get_directory("submitted", assignment_id, student_id)
    timestamp = _read_if_exists(submitted / TIMESTAMP_FILENAME)
    write_file_atomically(directory / TIMESTAMP_FILENAME, timestamp)
    secret = (
        _read_if_exists(submitted / SECRET_FILENAME)
        or _read_if_exists(directory / SECRET_FILENAME)
        or secrets.token_hex(64).encode()
    )
    write_file_atomically(directory / SECRET_FILENAME, secret)
    return directory


def _read_if_exists(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
