"""The one place that decides whether a score is final."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from autograder.errors import NotebookError
from autograder.grading.lateness import Lateness
from autograder.grading.results import Status
from autograder.grading.rubrics import ManualQuestions
from autograder.grading.staleness import StalenessChecker
from autograder.review_reasons import ReviewCode, ReviewReason
from autograder.storage.assignments import Assignment
from autograder.storage.import_state import ImportState
from autograder.storage.records import CellId
from autograder.storage.sheet_grades import read_sheet_state
from autograder.storage.store import Store
from autograder.storage.submissions import GradeRow, StoredSubmission
from autograder.versions.grading_plan import GradingPlans


class StatusResolver:
    def __init__(
        self, store: Store, assignment: Assignment, plans: GradingPlans, imports: ImportState
    ) -> None:
        self._course, self._assignment = store.course, assignment
        self._plans, self._imports = plans, imports
        self._checker = StalenessChecker(store, plans)
        self._sheet_state = read_sheet_state(store, assignment.id)
        self._answer_keys: dict[str, list[str]] = defaultdict(list)
        for key, answer in self._sheet_state.answers.items():
            self._answer_keys[answer.student_id].append(key)

    def resolve_status(
        self, student_id: str, submission: StoredSubmission | None, lateness: Lateness
    ) -> tuple[Status, list[ReviewReason]]:
        """Return the first status that applies, with the reasons for it."""
        if submission is None or not (submission.grades or submission.record.files_digest):
            return self._resolve_without_scores(student_id)
        if change := self._checker.find_change(student_id, submission.record):
            return Status.NOT_GRADED, [ReviewReason(change)]
        if submission.record.needs_id_check:
            return Status.NOT_GRADED, [ReviewReason(ReviewCode.GRADING_INTERRUPTED)]
        if reasons := list(self._find_review_reasons(submission, lateness)):
            return Status.NEEDS_REVIEW, reasons
        pending = {c: g for c, g in get_counted_grades(submission).items() if g.needs_manual_grade}
        if cells := [c.grade_id for c, grade in pending.items() if grade.manual_score is not None]:
            reason = self._build_reason(ReviewCode.MANUAL_GRADE_OUTDATED, student_id, cells=cells)
            return Status.NEEDS_MANUAL_GRADE, [reason]
        if self._has_rubric_changed(submission):
            reason = self._build_reason(ReviewCode.RUBRIC_CHANGED, student_id)
            return Status.NEEDS_MANUAL_GRADE, [reason]
        return Status.NEEDS_MANUAL_GRADE if pending else Status.GRADED, []

    def _resolve_without_scores(self, student_id: str) -> tuple[Status, list[ReviewReason]]:
        if self._course.get_directory("submitted", self._assignment.id, student_id).is_dir():
            return Status.NOT_GRADED, []
        if sender := self._imports.unmatched.get(student_id):
            reason = ReviewReason(ReviewCode.UPLOAD_UNMATCHED, {"sender": sender})
            return Status.NOT_GRADED, [reason]
        return Status.NOT_SUBMITTED, []

    def _find_review_reasons(
        self, submission: StoredSubmission, lateness: Lateness
    ) -> Iterator[ReviewReason]:
        student_id, record = submission.student_id, submission.record
        yield from get_open_review_reasons(submission)
        if submission.is_flagged and not record.review_reasons:
            yield ReviewReason(ReviewCode.FLAGGED_IN_FORMGRADER)
        for cell_id, grade in get_counted_grades(submission).items():
            points = self._assignment.points[cell_id]
            if (grade.manual_score or 0) > points:
                values = {"cell": cell_id.grade_id, "score": grade.manual_score, "points": points}
                yield ReviewReason(ReviewCode.MANUAL_SCORE_EXCEEDS_POINTS, values)
        if lateness.is_penalty_uncertain and record.accepted_lateness != lateness.min_seconds:
            yield self._build_reason(lateness.review_code, student_id, **lateness.parameters)
        yield from find_undecided_rubrics(self._plans, submission)

    def _has_rubric_changed(self, submission: StoredSubmission) -> bool:
        """Return whether `autograder marking` would change or withhold a score from a sheet."""
        for key in self._answer_keys.get(submission.student_id, ()):
            revision = self._sheet_state.find_applied_revision(key, submission)
            if not (revision and (applied := revision.applied)):
                continue
            try:
                questions = self._manual_questions.get_for_version(submission.record.version_number)
            except NotebookError:  # That command reports the error.
                return True
            question = questions.get(self._sheet_state.answers[key].cell_id)
            grade = revision.grades[applied.grader]
            if (
                question
                and not grade.is_overruled
                and question.compute_score(grade) != applied.score
            ):
                return True
        return False

    @cached_property
    def _manual_questions(self) -> ManualQuestions:
        return ManualQuestions(self._plans, self._assignment.points)

    def _build_reason(self, code: ReviewCode, student_id: str, **values: object) -> ReviewReason:
        return ReviewReason(
            code, {"assignment": self._assignment.id, "student": student_id, **values}
        )


def get_counted_grades(submission: StoredSubmission) -> dict[CellId, GradeRow]:
    """Return the grades of the questions that the student's version has."""
    missing = submission.record.missing_questions
    return {cell: grade for cell, grade in submission.grades.items() if cell not in missing}


def get_open_review_reasons(submission: StoredSubmission) -> list[ReviewReason]:
    """Return the stored reasons, unless the instructor has closed the review.

    Grading sets formgrader's flag on a submission that needs review. The instructor closes the
    review by clearing the flag or, if tests could not run, by giving every missing score.
    """
    record = submission.record
    is_complete = not any(grade.needs_manual_grade for grade in submission.grades.values())
    is_open = submission.is_flagged and not (record.is_unscored and is_complete)
    return record.review_reasons if is_open else []


def find_undecided_rubrics(
    plans: GradingPlans, submission: StoredSubmission
) -> Iterator[ReviewReason]:
    """Grading compares the results of two undecided tests, but it cannot compare two rubrics."""
    if plan := plans.get_plan(submission.record.version_number):
        for cell_id in plan.undecided_rubrics:
            grade = submission.grades.get(cell_id)
            if grade and grade.auto_score is None:  # A blank answer has an automatic 0.
                yield plan.build_decision_request(cell_id)
