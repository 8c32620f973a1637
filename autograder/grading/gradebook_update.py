"""Applies graded submissions to the gradebook, and keeps manual grades and closed reviews."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from autograder.engine.scoring import ScoredNotebook
from autograder.grading.lateness import sync_late_penalties
from autograder.review_reasons import ReviewReason
from autograder.storage.assignments import Assignment
from autograder.storage.grade_archive import switch_manual_grades
from autograder.storage.records import GradingRecord
from autograder.storage.store import Store
from autograder.storage.submission_rows import read_or_create_submissions
from autograder.storage.submissions import StoredSubmission

NO_RESPONSE_COMMENT = "No response."


@dataclass
class GradedSubmission:
    student_id: str
    timestamp: datetime | None
    record: GradingRecord
    notebooks: dict[str, ScoredNotebook]
    """By notebook id. nbgrader's --notebook option may leave some out."""


def write_graded_submissions(
    store: Store, assignment: Assignment, batch: Sequence[GradedSubmission]
) -> None:
    submissions = read_or_create_submissions(store, assignment, [g.student_id for g in batch])
    new_work_digests = {
        graded.student_id: graded.record.work_digest
        for graded in batch
        if _is_new_work(graded.record, submissions[graded.student_id].record)
    }
    switch_manual_grades(store, submissions, new_work_digests)
    for graded in batch:
        submission = submissions[graded.student_id]
        submission.row.timestamp = graded.timestamp
        _update_record(submission, graded.record, graded.student_id in new_work_digests)
        _update_grades(submission, graded)
    sync_late_penalties(store, submissions)


def update_review_flag(
    submission: StoredSubmission,
    previous_reasons: Sequence[ReviewReason],
    is_new_work: bool = False,
) -> None:
    """Open a review only for a reason that the instructor has not seen. Their own flag stays."""
    reasons = submission.record.review_reasons
    seen_keys = set() if is_new_work else {reason.key for reason in previous_reasons}
    if any(reason.key not in seen_keys for reason in reasons):
        submission.set_flag(True)
    elif previous_reasons and not reasons:
        submission.set_flag(False)


def _is_new_work(record: GradingRecord, previous: GradingRecord) -> bool:
    if previous.work_digest:
        return record.work_digest != previous.work_digest
    return previous.files_digest not in ("", record.files_digest, record.work_digest)


def _update_record(submission: StoredSubmission, record: GradingRecord, is_new_work: bool) -> None:
    previous, submission.record = submission.record, record
    record.identity_reasons = previous.identity_reasons
    if not is_new_work:
        record.release_reasons = previous.release_reasons
        record.accepted_lateness = previous.accepted_lateness
    update_review_flag(submission, previous.review_reasons, is_new_work)


def _update_grades(submission: StoredSubmission, graded: GradedSubmission) -> None:
    for cell_id, grade in submission.grades.items():
        if cell_id in graded.record.missing_questions:
            grade.auto_score = 0
        elif notebook := graded.notebooks.get(cell_id.notebook_id):
            grade.auto_score = notebook.scores.get(cell_id.grade_id)
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
    for cell_id, comment in submission.comments.items():
        if notebook := graded.notebooks.get(cell_id.notebook_id):
            is_unanswered = cell_id.grade_id in notebook.unanswered
            comment.auto_comment = NO_RESPONSE_COMMENT if is_unanswered else None
