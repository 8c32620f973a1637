"""Collects the manually graded answers of an assignment, each with its stored state."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from autograder.errors import PreconditionError
from autograder.grading.rubrics import ManualQuestion, ManualQuestions
from autograder.grading.staleness import StalenessChecker
from autograder.review_reasons import ReviewCode
from autograder.storage.records import AnswerRevision, SheetAnswer, SheetGrade
from autograder.storage.sheet_grades import SheetState
from autograder.storage.store import Store
from autograder.storage.submissions import (
    CommentRow,
    GradeRow,
    StoredSubmission,
    StoredSubmissions,
)
from autograder.storage.submitted_files import read_submitted_files
from autograder.versions.grading_plan import GradingPlans


class Outcome(Enum):
    """What applying the returned grades did to one answer."""

    UNGRADED = auto()
    UNCHANGED = auto()
    APPLIED = auto()
    RESCORED = auto()
    SUBMISSION_REPLACED = auto()
    RUBRIC_MISMATCH = auto()
    CONFLICT = auto()


@dataclass
class ManualGrade:
    """nbgrader's score and comment for one answer: the two inputs that formgrader shows."""

    grade_row: GradeRow
    comment_row: CommentRow

    @property
    def score(self) -> float | None:
        return self.grade_row.manual_score

    @property
    def is_pending(self) -> bool:
        return self.grade_row.needs_manual_grade

    @property
    def comment(self) -> str:
        return self.comment_row.manual_comment or ""

    def set_values(self, score: float, comment: str) -> None:
        self.grade_row.manual_score, self.grade_row.needs_manual_grade = score, False
        self.comment_row.manual_comment = comment or None


@dataclass
class Answer:
    key: str
    """Identifies the student and the question in a sheet."""
    revision_token: str
    """Identifies the submission that is in submitted/ now."""
    stored: SheetAnswer
    question: ManualQuestion
    manual_grade: ManualGrade
    is_stale: bool
    """Whether the submission has changed since it was autograded."""
    is_tracked: bool
    """Whether `autograder grade` graded this submission, and so withheld any earlier score."""
    outcome: Outcome = Outcome.UNGRADED

    @property
    def revision(self) -> AnswerRevision:
        """Assigning to the result has no effect until a grade has been returned for it."""
        return self.stored.revisions.get(self.revision_token) or AnswerRevision()

    @property
    def active_grades(self) -> dict[str, SheetGrade]:
        grades = sorted(self.revision.grades.items())
        return {grader: grade for grader, grade in grades if not grade.is_overruled}

    @property
    def is_waiting(self) -> bool:
        return self.outcome in (Outcome.UNGRADED, Outcome.SUBMISSION_REPLACED)

    @property
    def has_formgrader_score(self) -> bool:
        """Whether the gradebook's score was given or changed outside the sheets."""
        grade, applied = self.manual_grade, self.revision.applied
        is_given = not grade.is_pending and grade.score is not None
        return is_given and (applied is None or applied.score != grade.score)


class AnswerCollector:
    def __init__(
        self, store: Store, plans: GradingPlans, questions: ManualQuestions, state: SheetState
    ) -> None:
        self._course, self._questions, self._state = store.course, questions, state
        self._assignment_id = plans.history.assignment_id
        self._checker = StalenessChecker(store, plans)
        self._keys = {(each.student_id, each.cell_id): key for key, each in state.answers.items()}

    def collect_answers(self, submissions: StoredSubmissions) -> list[Answer]:
        """Return the answers in the order of their keys, which is random. New ones are added to
        the sheet state."""
        if not self._questions.current:
            raise PreconditionError(f"{self._assignment_id} has no manually graded question.")
        if not submissions:
            raise PreconditionError(
                f"No work is graded for {self._assignment_id}. "
                f"Run: autograder grade {self._assignment_id}"
            )
        answers = (answer for each in submissions.values() for answer in self._find_answers(each))
        return sorted(answers, key=lambda answer: answer.key)

    def _find_answers(self, submission: StoredSubmission) -> Iterator[Answer]:
        student_id, record = submission.student_id, submission.record
        submitted = read_submitted_files(self._course, self._assignment_id, student_id)
        change = self._checker.find_change(student_id, record, submitted)
        is_stale = change is ReviewCode.SUBMISSION_CHANGED
        work_digest = submitted.work_digest if is_stale else record.work_digest
        for cell_id, question in self._questions.get_for_version(record.version_number).items():
            grade, key = submission.grades.get(cell_id), self._keys.get((student_id, cell_id))
            if grade is None or cell_id in record.missing_questions:
                continue
            if key is None and not grade.needs_manual_grade:
                continue
            key = key or self._state.compute_token(student_id, "/".join(cell_id))
            yield Answer(
                key,
                self._state.compute_token(key, work_digest or submitted.work_digest),
                self._state.answers.setdefault(key, SheetAnswer(student_id, cell_id)),
                question,
                ManualGrade(grade, submission.comments.get(cell_id) or CommentRow("", None, None)),
                is_stale,
                is_tracked=bool(record.files_digest) and not is_stale,
            )
