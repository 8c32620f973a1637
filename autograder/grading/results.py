"""Each student's score and status on an assignment. These are derived on reading, never stored."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from autograder.review_reasons import ReviewReason
from autograder.storage.records import CellId
from autograder.storage.submissions import GradeRow


class Status(StrEnum):
    """The values appear in exports. Only `GRADED` is final."""

    GRADED = "graded"
    NEEDS_MANUAL_GRADE = "awaiting manual marks"
    NEEDS_REVIEW = "needs review"
    NOT_GRADED = "not graded yet"
    NOT_SUBMITTED = "not submitted"


SCORED_STATUSES = (Status.GRADED, Status.NEEDS_MANUAL_GRADE, Status.NEEDS_REVIEW)


@dataclass
class StudentResult:
    student_id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    status: Status = Status.NOT_SUBMITTED
    reasons: list[ReviewReason] = field(default_factory=list)
    """Why the score is not final."""
    submitted_at: datetime | None = None
    is_late: bool = False
    grades: dict[CellId, GradeRow] = field(default_factory=dict)
    comments: dict[CellId, str] = field(default_factory=dict)
    late_penalties: dict[str, float] = field(default_factory=dict)
    """By notebook id."""
    notes: list[str] = field(default_factory=list)
    """Messages for the student."""
    version_number: int | None = None
    max_score: float = 0
    """The points of the questions in the student's version."""
    missing_questions: set[CellId] = field(default_factory=set)
    """The questions that the student's version does not have. They are not in `grades`."""
    replaced_questions: dict[CellId, int] = field(default_factory=dict)
    """The questions that are graded as an earlier version had them, with its number."""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def raw_score(self) -> float:
        return sum(grade.score for grade in self.grades.values())

    @property
    def late_penalty(self) -> float:
        return sum(self.late_penalties.values())

    @property
    def score(self) -> float:
        return max(0.0, self.raw_score - self.late_penalty)

    def scale_score(self, points: float) -> float:
        """Return the score out of `points` instead of `max_score`."""
        return self.score * points / self.max_score if self.max_score else self.score

    def describe_reasons(self) -> str:
        return " ".join(map(str, self.reasons))


@dataclass
class AssignmentResults:
    assignment_id: str
    notebook_ids: list[str]
    points: dict[CellId, float]
    students: dict[str, StudentResult]

    @property
    def max_score(self) -> float:
        return sum(self.points.values())

    def filter_by_status(self, *statuses: Status) -> list[StudentResult]:
        return [result for result in self.students.values() if result.status in statuses]
