"""Computes how late each submission is, as far as that is known, and its late penalty."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from autograder.grading.late_policy import (
    SECONDS_PER_DAY,
    SECONDS_PER_HOUR,
    PenaltyFunction,
    load_penalty_function,
)
from autograder.review_reasons import ReviewCode
from autograder.storage.import_state import read_import_state
from autograder.storage.records import UploadRecord
from autograder.storage.store import Store
from autograder.storage.submissions import StoredSubmission, StoredSubmissions
from autograder.storage.submitted_files import read_timestamp_text

MAX_SECONDS_LATE = 3650 * SECONDS_PER_DAY
MAX_UTC_OFFSET_SECONDS = 14 * SECONDS_PER_HOUR


@dataclass
class Lateness:
    """Bounds on the seconds past the student's own deadline. They are equal if it is known."""

    min_seconds: float = 0
    max_seconds: float = 0
    penalties: dict[str, float] = field(default_factory=dict)
    """The points lost at `min_seconds`, by notebook id."""
    is_penalty_uncertain: bool = False
    """Whether another possible lateness has a different penalty."""
    review_code: ReviewCode = ReviewCode.LATENESS_UNKNOWN
    """The reason to report, with `parameters`, if the penalty is uncertain."""
    parameters: dict[str, str] = field(default_factory=dict)

    @property
    def has_no_time_evidence(self) -> bool:
        """Whether nothing shows it to be late or on time. Both bounds are then 0."""
        return self.review_code is not ReviewCode.LATENESS_UNKNOWN


def compute_lateness(store: Store, submissions: StoredSubmissions) -> dict[str, Lateness]:
    """Return the lateness and penalties of each submission that may be late, by student id."""
    candidates = measure_lateness(store, submissions)
    if candidates and (penalty_function := load_penalty_function(store.course)):
        for student_id, lateness in candidates.items():
            _add_penalties(lateness, submissions[student_id], penalty_function)
    items = candidates.items()
    return {key: each for key, each in items if each.max_seconds or each.is_penalty_uncertain}


def measure_lateness(store: Store, submissions: StoredSubmissions) -> dict[str, Lateness]:
    """Return the lateness, without penalties, of each submission not known to be on time."""
    assignment, course = submissions.assignment, store.course
    if not assignment.due_date:
        return {}
    uploads = read_import_state(store, assignment.id).uploads
    candidates = {}
    for student_id, submission in submissions.items():
        upload = uploads.get(student_id)
        # A timestamp that was entered after the import takes precedence over the LMS's report.
        if upload and not (
            has_lateness_report(upload)
            and upload.timestamp_text == read_timestamp_text(course, assignment.id, student_id)
        ):
            upload = None
        lateness = _measure_submission(submission, upload, assignment.due_date)
        if lateness.max_seconds or lateness.has_no_time_evidence:
            candidates[student_id] = lateness
    return candidates


def has_lateness_report(upload: UploadRecord) -> bool:
    return upload.is_late or upload.seconds_late is not None or bool(upload.unknown_status)


def sync_late_penalties(store: Store, submissions: StoredSubmissions) -> dict[str, Lateness]:
    """Copy the penalties to nbgrader's column, which only nbgrader reads, and save."""
    late = compute_lateness(store, submissions)
    for student_id, submission in submissions.items():
        penalties = late.get(student_id, Lateness()).penalties
        for notebook_id, notebook in submission.notebooks.items():
            notebook.late_submission_penalty = penalties.get(notebook_id) or None
    submissions.save()
    return late


def _measure_submission(
    submission: StoredSubmission, upload: UploadRecord | None, due_date: datetime
) -> Lateness:
    """`upload` is None unless it has an LMS's report that still applies."""
    deadline = due_date + (submission.row.extension or timedelta())
    if upload and upload.is_late:
        return _interpret_late_report(upload, due_date, deadline)
    if timestamp := submission.row.timestamp:
        seconds = max(0.0, (timestamp - deadline).total_seconds())
        return Lateness(seconds, seconds)
    if not upload:
        return Lateness(review_code=ReviewCode.SUBMISSION_TIME_MISSING)
    if status := upload.unknown_status:
        return Lateness(review_code=ReviewCode.LMS_STATUS_UNKNOWN, parameters={"status": status})
    local_time = upload.local_time
    if local_time and (local_time - deadline).total_seconds() > MAX_UTC_OFFSET_SECONDS:
        return Lateness(review_code=ReviewCode.LMS_DEADLINE_DIFFERS)
    return Lateness()


def _interpret_late_report(
    upload: UploadRecord, due_date: datetime, deadline: datetime
) -> Lateness:
    seconds = upload.seconds_late
    if seconds and upload.extended_until is not None:
        # The LMS measures from its own extension, whose date it gives without a time zone.
        extended = upload.extended_until
        extra_extension_seconds = (
            (deadline - datetime.fromisoformat(extended)).total_seconds() if extended else 0
        )
        is_same_extension = extra_extension_seconds <= MAX_UTC_OFFSET_SECONDS
        minimum = (
            seconds
            if is_same_extension
            else seconds - extra_extension_seconds - MAX_UTC_OFFSET_SECONDS
        )
        return Lateness(max(0, minimum), seconds + upload.truncated_seconds)
    deadline_offset_seconds = (deadline - (upload.due_date or due_date)).total_seconds()
    if not seconds:
        return Lateness(max(0, 1 - deadline_offset_seconds), MAX_SECONDS_LATE)
    minimum = seconds - deadline_offset_seconds
    return Lateness(max(0, minimum), max(0, minimum + upload.truncated_seconds))


def _add_penalties(
    lateness: Lateness, submission: StoredSubmission, penalty_function: PenaltyFunction
) -> None:
    scores: dict[str, float] = defaultdict(float, dict.fromkeys(submission.notebooks, 0.0))
    for cell_id, grade in submission.grades.items():
        # A manual score can remain on a question that the student's latest version does not have.
        if cell_id not in submission.record.missing_questions:
            scores[cell_id.notebook_id] += grade.score
    max_seconds = MAX_SECONDS_LATE if lateness.has_no_time_evidence else lateness.max_seconds
    for notebook_id, score in scores.items():
        minimum, maximum = (
            min(max(penalty_function(submission.student_id, score, seconds), 0), score)
            if seconds
            else 0
            for seconds in (lateness.min_seconds, max_seconds)
        )
        lateness.penalties[notebook_id] = minimum
        lateness.is_penalty_uncertain |= minimum != maximum
