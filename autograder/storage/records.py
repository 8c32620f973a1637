"""The facts that the grader stores, each as one JSON document.

The field names and enum values are the stored format. To rename a field, keep its key with
`msgspec.field(name="old_name")`. Any other change needs a migration.
"""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from autograder.review_reasons import ReviewReason


class CellId(NamedTuple):
    notebook_id: str
    grade_id: str

    def rename_notebook(self, old_id: str, new_id: str) -> CellId:
        return CellId(new_id, self.grade_id) if self.notebook_id == old_id else self


class GradingRecord(Struct):
    """What one submission was graded with, and what grading found apart from its scores."""

    files_digest: str = ""
    """Empty if stock nbgrader graded the submission."""
    work_digest: str = ""
    """Like `files_digest`, but without the timestamp."""
    plan_digest: str = ""
    """Identifies the exact notebooks, files and limits. Empty forces a regrade."""
    scoring_inputs_id: str | None = None
    """Empty if the scores are incomplete. None if only the graded copy shows which tests ran."""
    version_number: int = 0
    missing_questions: list[CellId] = []
    """The graded cells that the student's version does not have."""
    grading_reasons: list[ReviewReason] = []
    identity_reasons: list[ReviewReason] = []
    """From comparing `typed_id` with the rest of the class."""
    release_reasons: list[ReviewReason] = []
    """From a release. A regrade keeps them."""
    notes: list[str] = []
    """Messages for the student."""
    is_unscored: bool = False
    """Whether some tests could not run, so that they need manual grades."""
    typed_id: str = ""
    """The id that the student typed in the notebook."""
    score_depends_on_id: bool = False
    needs_id_check: bool = False
    """Whether `typed_id` has yet to be compared with the class, which is grading's last step."""
    accepted_lateness: float | None = None
    """The seconds of lateness that the instructor accepted, where the true value is unknown."""

    @property
    def review_reasons(self) -> list[ReviewReason]:
        return [*self.grading_reasons, *self.release_reasons, *self.identity_reasons]


class ScoringRun(Struct):
    """The code and data that determine the scores of one run of a submission."""

    cells: list[tuple[str, str, str]]
    """The notebook id, grade id and source of each test and each locked code cell."""
    support_digest: str
    ignored_stderr: str
    review_if_higher: list[CellId] = []
    review_if_different: list[CellId] = []


class ScoringInputs(Struct):
    """Everything that scores depend on, apart from the submission.

    Code is stored as text, not as a digest of its syntax tree, which varies with Python's version.
    """

    runs: list[ScoringRun]
    """The run that gives the scores, followed by any comparison runs."""
    points: list[tuple[CellId, float]]
    missing_questions: list[CellId] = []
    review_if_lost: list[CellId] = []
    review_always: list[CellId] = []


class ChangeDecision(StrEnum):
    """The instructor's answer to how a changed question applies to earlier versions."""

    CORRECTED = "corrected"
    REPLACED = "replaced"


class ArchivedGrade(Struct):
    """The manual score and comment of one cell, while the gradebook does not hold them."""

    cell_id: CellId
    manual_score: float | None = None
    extra_credit: float | None = None
    comment: str | None = None
    confirmed_points: float | None = None
    """The cell's points when archived. None if the score was awaiting confirmation."""


class GradeArchive(Struct):
    """One student's archived grades for one assignment."""

    detached: list[ArchivedGrade] = []
    """Those whose cell or submission was removed from the gradebook."""
    by_work_digest: dict[str, list[ArchivedGrade]] = {}
    """Those of each submission that a later one replaced."""


class StudentRecord(Struct, frozen=True):
    """A row of nbgrader's student table."""

    id: str
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None

    @property
    def name(self) -> str:
        return f"{self.first_name or ''} {self.last_name or ''}".strip()


class UploadRecord(Struct, frozen=True):
    """The upload that is in a student's submitted/ directory, as the LMS described it."""

    digest: str
    lms: str
    order: int | float
    """Greater for a later upload, within one LMS. An id stays an `int`, as it may exceed 2**53."""
    is_late: bool = False
    seconds_late: float | None = None
    """0 if the LMS reported it as on time. None if the LMS gave no duration."""
    due_date: datetime | None = None
    """The assignment's due date when the LMS first reported this lateness."""
    extended_until: str | None = None
    """The LMS's own extension in ISO format, in an unknown zone. Empty if it is unreadable."""
    timestamp_text: str = ""
    """What the import wrote to timestamp.txt."""
    feedback_filename: str = ""
    """The name under which the LMS attaches a returned file to this upload."""
    earlier_digests: tuple[str, ...] = ()
    truncated_seconds: float = 0
    """The most by which the true lateness may exceed `seconds_late`."""
    unknown_status: str = ""
    """The LMS's status, if it does not say whether the upload was on time, as for a draft."""
    local_time: datetime | None = None
    """When the LMS says that an on-time upload was made, in an unknown zone."""


class ImportRecord(Struct):
    """The changes that one import made. In the first four maps, None deletes an entry."""

    source_name: str
    student_ids: dict[str, str | None] = {}
    uploads: dict[str, UploadRecord | None] = {}
    aliases: dict[str, list[str] | None] = {}
    unmatched: dict[str, str | None] = {}
    previous_directories: dict[str, str] = {}
    """By student id, where their previous files were moved. Empty if they had none."""
    previous_timestamps: dict[str, str] = {}
    previous_students: dict[str, StudentRecord | None] = {}
    is_reversible: bool = True
    is_undone: bool = False


class ExportRecord(Struct):
    """The grades that were exported to an LMS for one student and assignment."""

    grades: list[str] = []
    """Oldest first. The LMS may hold any of them, since not every export is uploaded."""
    is_edited_in_lms: bool = False


class SheetGrade(Struct):
    """One grader's assessment of one answer. Its score is derived from the rubric."""

    timestamp_ms: int
    """Unix time, from the grader's clock."""
    points: float
    """The question's points when it was assessed, or when the instructor last confirmed it."""
    item_names: list[str] = []
    adjustment: float = 0
    starts_from_full: bool = False
    comment: str = ""
    is_overruled: bool = False


class AppliedGrade(Struct):
    """What was last written to the gradebook from a sheet."""

    grader: str
    score: float | None
    """None once the score has been withheld."""
    comment: str


class GradeConflict(Struct):
    """The state of an answer when a conflict was reported."""

    timestamps_ms: dict[str, int]
    """By grader."""
    formgrader_score: float | None


class AnswerRevision(Struct):
    """The manual grading of one submission's answer to a question."""

    grades: dict[str, SheetGrade] = {}
    """By grader."""
    applied: AppliedGrade | None = None
    conflict: GradeConflict | None = None


class SheetAnswer(Struct):
    """One student's answer to a manually graded question, across their submissions."""

    student_id: str
    cell_id: CellId
    assigned_grader: str = ""
    revisions: dict[str, AnswerRevision] = {}
    """By the token that identifies the submission in a sheet."""


class SheetSettings(Struct):
    secret: str
    """The salt of the tokens that identify answers in anonymous sheets."""
    graders: list[tuple[CellId, list[str]]] = []
    shows_names: bool = False
    renamed_items: dict[str, str] = {}
    """New rubric item names by old name. Empty for a removed item."""
