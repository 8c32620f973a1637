"""Records due dates, extensions and submission times. Late penalties are derived from them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.course import Course
from autograder.errors import NotFoundError, PreconditionError
from autograder.grading.lateness import (
    Lateness,
    compute_lateness,
    measure_lateness,
    sync_late_penalties,
)
from autograder.review_reasons import ReviewCode
from autograder.storage.assignments import read_assignment, write_due_date
from autograder.storage.store import read_store, write_store
from autograder.storage.students import read_students
from autograder.storage.submissions import StoredSubmissions, write_extension
from autograder.storage.submitted_files import write_timestamp_text
from autograder.timestamps import EXAMPLE_TIME, format_timestamp, to_naive_utc


@dataclass
class DueDate:
    time: datetime | None
    """In UTC, without a time zone, as nbgrader stores it."""
    late_submissions: dict[str, Lateness]


@dataclass
class Extension:
    deadline: datetime
    lateness: Lateness | None
    """None if the student has no graded submission."""


def read_due_date(course: Course, assignment_id: str) -> DueDate:
    with read_store(course) as store:
        assignment = read_assignment(store, assignment_id)
        late = compute_lateness(store, StoredSubmissions(store, assignment))
        return DueDate(assignment.due_date, late)


def set_due_date(course: Course, assignment_id: str, time: datetime | None) -> DueDate:
    """Set the due date to the aware datetime `time`, or remove it."""
    due_date = to_naive_utc(time) if time else None
    with write_store(course) as store:
        write_due_date(store, read_assignment(store, assignment_id), due_date)
        submissions = StoredSubmissions(store, read_assignment(store, assignment_id))
        return DueDate(due_date, sync_late_penalties(store, submissions))


def grant_extension(
    course: Course, assignment_id: str, student_id: str, duration: timedelta
) -> Extension:
    """Set the student's deadline to `duration` after the due date, before or after they submit."""
    with write_store(course) as store:
        assignment = read_assignment(store, assignment_id)
        if assignment.due_date is None:
            raise PreconditionError(
                f"{assignment_id} has no due date. "
                f"Set one: autograder due {assignment_id} {EXAMPLE_TIME}"
            )
        submitters = course.list_student_ids("submitted", assignment_id)
        if not read_students(store, student_id) and student_id not in submitters:
            raise NotFoundError(
                f"There is no student {student_id!r}. Check the id, or enrol them: "
                f"nbgrader db student add {student_id}"
            )
        write_extension(store, assignment, student_id, duration)
        submissions = StoredSubmissions(store, assignment, [student_id])
        lateness = sync_late_penalties(store, submissions).get(student_id, Lateness())
        return Extension(assignment.due_date + duration, lateness if submissions else None)


def accept_untimed_submissions(course: Course, assignment_id: str) -> list[str]:
    """Count each graded submission that has no time as on time, and return their student ids."""
    with write_store(course) as store:
        submissions = StoredSubmissions(store, read_assignment(store, assignment_id))
        student_ids = [
            student_id
            for student_id, lateness in measure_lateness(store, submissions).items()
            if lateness.review_code is ReviewCode.SUBMISSION_TIME_MISSING
        ]
        for student_id in student_ids:
            submissions[student_id].record.accepted_lateness = 0
        submissions.save()
        return sorted(student_ids)


def set_submission_time(
    course: Course, assignment_id: str, student_ids: Collection[str], time: datetime
) -> None:
    """Record when the students submitted. It takes effect when they are next graded."""
    with write_store(course) as store:
        submitters = course.list_student_ids("submitted", assignment_id)
        if absent_ids := sorted(set(student_ids).difference(submitters)):
            raise NotFoundError(
                f"{absent_ids[0]!r} has submitted nothing for {assignment_id}. Check the id."
            )
        timestamp = format_timestamp(to_naive_utc(time))
        for student_id in student_ids:
            write_timestamp_text(store, assignment_id, student_id, timestamp)
