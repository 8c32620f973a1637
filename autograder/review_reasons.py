"""Why a score is not final: stable codes, their parameters, and their messages.

The values of `ReviewCode` and the parameter names are stored, so they must not change.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class ReviewCode(StrEnum):
    # Reading a notebook file
    NOTEBOOK_EMPTY = "notebook_empty"
    NOTEBOOK_NOT_JSON = "notebook_not_json"
    NOTEBOOK_MALFORMED = "notebook_malformed"
    NOTEBOOK_FORMAT_UNSUPPORTED = "notebook_format_unsupported"
    TOO_MANY_CELLS = "too_many_cells"

    # Selecting the notebook to grade
    NOTEBOOK_MISSING = "notebook_missing"
    ONLY_OTHER_FILES = "only_other_files"
    CONFLICTING_NOTEBOOKS = "conflicting_notebooks"
    ANSWERS_IN_OTHER_FILES = "answers_in_other_files"
    NOTEBOOK_UNRECOGNIZED = "notebook_unrecognized"

    # Running it
    MACHINE_BUSY = "machine_busy"
    NOTEBOOK_TIMEOUT = "notebook_timeout"
    TOO_MANY_RESTARTS = "too_many_restarts"
    RESOURCE_LIMIT_EXCEEDED = "resource_limit_exceeded"

    # Differences between the student's environment and the grader's
    MODULE_NOT_INSTALLED = "module_not_installed"
    IMPORT_FAILED = "import_failed"
    FILE_NOT_FOUND = "file_not_found"
    SANDBOX_DENIED = "sandbox_denied"
    MULTIPROCESSING_MANAGER_DENIED = "multiprocessing_manager_denied"
    MAGIC_NOT_FOUND = "magic_not_found"

    # Scoring its tests
    TEST_CRASHED = "test_crashed"
    SCORE_EXCEEDS_POINTS = "score_exceeds_points"
    SECOND_RUN_FAILED = "second_run_failed"
    SECOND_RUN_SCORED_HIGHER = "second_run_scored_higher"
    CONSTANT_CHANGED = "constant_changed"
    SAVED_OUTPUT_PASSES = "saved_output_passes"
    ID_CHANGED_AFTER_DISPLAY = "id_changed_after_display"

    # Reading and grading a submission
    SUBMISSION_UNREADABLE = "submission_unreadable"
    TIMESTAMP_UNREADABLE = "timestamp_unreadable"
    GRADER_FAILED = "grader_failed"
    SOLUTION_FAILS_TEST = "solution_fails_test"

    # Versions
    QUESTION_CHANGED = "question_changed"
    NO_QUESTIONS_LEFT = "no_questions_left"
    VERSION_UNKNOWN = "version_unknown"
    VERSION_AMBIGUOUS = "version_ambiguous"
    MANUALLY_GRADED_CELL_REMOVED = "manually_graded_cell_removed"

    # The id that the student typed
    ID_CHANGED_DURING_RUN = "id_changed_during_run"
    ID_SHARED = "id_shared"
    ID_BLANK = "id_blank"
    ID_OF_OTHER = "id_of_other"
    ID_UNKNOWN = "id_unknown"

    # Derived by `grading.status` on reading, and never stored
    UPLOAD_UNMATCHED = "upload_unmatched"
    SUBMISSION_CHANGED = "submission_changed"
    TESTS_CHANGED = "tests_changed"
    GRADING_INTERRUPTED = "grading_interrupted"
    FLAGGED_IN_FORMGRADER = "flagged_in_formgrader"
    MANUAL_SCORE_EXCEEDS_POINTS = "manual_score_exceeds_points"
    LATENESS_UNKNOWN = "lateness_unknown"
    SUBMISSION_TIME_MISSING = "submission_time_missing"
    LMS_STATUS_UNKNOWN = "lms_status_unknown"
    LMS_DEADLINE_DIFFERS = "lms_deadline_differs"
    MANUAL_GRADE_OUTDATED = "manual_grade_outdated"
    RUBRIC_CHANGED = "rubric_changed"

    # A sentence from an earlier release that matches no template
    OTHER = "other"


MESSAGE_TEMPLATES = {
    ReviewCode.NOTEBOOK_EMPTY: "{filename} cannot be read: it is empty.",
    ReviewCode.NOTEBOOK_NOT_JSON: "{filename} cannot be read: it is cut short, or is not JSON.",
    ReviewCode.NOTEBOOK_MALFORMED: "{filename} cannot be read: it is not laid out as a notebook.",
    ReviewCode.NOTEBOOK_FORMAT_UNSUPPORTED: (
        "{filename} cannot be read: it is in nbformat 3 or older, and nbformat 4 is required. "
        "Open it in Jupyter and save it to convert it."
    ),
    ReviewCode.TOO_MANY_CELLS: "{filename} cannot be read: it has more than {limit} cells.",
    ReviewCode.NOTEBOOK_MISSING: "{notebook}.ipynb was not handed in.",
    ReviewCode.ONLY_OTHER_FILES: "{notebook}.ipynb was not handed in, only {other_files}.",
    ReviewCode.CONFLICTING_NOTEBOOKS: (
        "{filename} was graded, but {other_file} holds other answers."
    ),
    ReviewCode.ANSWERS_IN_OTHER_FILES: (
        "{filename} holds no answers, but they may be in {other_files}."
    ),
    ReviewCode.NOTEBOOK_UNRECOGNIZED: (
        "{filename} does not look like this assignment's {notebook}.ipynb."
    ),
    ReviewCode.MACHINE_BUSY: (
        "{notebook}.ipynb was not finished. "
        "The machine was too busy to finish it. Grade it again with --force."
    ),
    ReviewCode.NOTEBOOK_TIMEOUT: (
        "{notebook}.ipynb was not finished. It ran for longer than all its cells together may."
    ),
    ReviewCode.TOO_MANY_RESTARTS: (
        "{notebook}.ipynb was not finished. Too many of its cells had to be stopped."
    ),
    ReviewCode.RESOURCE_LIMIT_EXCEEDED: (
        "Cell {cell_number} was stopped at the limit on {resource}, "
        "perhaps for an earlier cell's use."
    ),
    ReviewCode.MODULE_NOT_INSTALLED: (
        "It lost marks on {tests}, and it imports {module}, which is not installed here."
    ),
    ReviewCode.IMPORT_FAILED: "It lost marks on {tests}, and an import fails here ({error}).",
    ReviewCode.FILE_NOT_FOUND: "It lost marks on {tests}, and it needs {path}, which is not here.",
    ReviewCode.SANDBOX_DENIED: (
        "It lost marks on {tests}, and "
        "it uses the network, or something else that the sandbox does not allow."
    ),
    ReviewCode.MULTIPROCESSING_MANAGER_DENIED: (
        "It lost marks on {tests}, and "
        "it starts a multiprocessing.Manager, which the sandbox does not allow here."
    ),
    ReviewCode.MAGIC_NOT_FOUND: (
        "It lost marks on {tests}, and it uses a magic that is not here ({error})."
    ),
    ReviewCode.TEST_CRASHED: "The test {test} crashed on this submission.",
    ReviewCode.SCORE_EXCEEDS_POINTS: "The test {test} gave more points than it is worth.",
    ReviewCode.SECOND_RUN_FAILED: "The test {test} could not be run a second time.",
    ReviewCode.SECOND_RUN_SCORED_HIGHER: (
        "On {test} it gets {judge_score:g} from the judge, but {second_score:g} when the test runs "
        "beside its code, as in nbgrader, where that could be forged."
    ),
    ReviewCode.CONSTANT_CHANGED: (
        "It lost marks on {test}, where it changes `{constant}`, which a locked cell sets."
    ),
    ReviewCode.SAVED_OUTPUT_PASSES: (
        "Its saved output shows {test} passing, but here that fails with {error}."
    ),
    ReviewCode.ID_CHANGED_AFTER_DISPLAY: (
        "Questions were shown for {displayed_id!r}, but {variable} is now {current_id!r}."
    ),
    ReviewCode.SUBMISSION_UNREADABLE: "The submission cannot be read: {error}.",
    ReviewCode.TIMESTAMP_UNREADABLE: (
        "Its timestamp.txt cannot be read, so it counts as on time: {error}"
    ),
    ReviewCode.GRADER_FAILED: "Grading failed: {error}.",
    ReviewCode.SOLUTION_FAILS_TEST: "It lost points on {test}, which the model solution fails too.",
    ReviewCode.QUESTION_CHANGED: (
        "Question {test!r} changed after version {version}. Run `autograder release "
        "{assignment} --corrected {change}` to apply the new test, or `--replaced {change}` to "
        "keep the old one."
    ),
    ReviewCode.NO_QUESTIONS_LEFT: "No question of version {version} counts any longer.",
    ReviewCode.VERSION_UNKNOWN: (
        "It lost points, and is based on a version that this course does not have."
    ),
    ReviewCode.VERSION_AMBIGUOUS: (
        "It was graded as version {version}, but it may be version {others}, or a mixture."
    ),
    ReviewCode.MANUALLY_GRADED_CELL_REMOVED: (
        "You gave {score:g} manually for {cell}, which has been replaced by {tests}."
    ),
    ReviewCode.ID_CHANGED_DURING_RUN: (
        "Its id changes as it runs, from {first_id!r} to {last_id!r}."
    ),
    ReviewCode.ID_SHARED: "The id {typed_id!r} is also in the submission of {students}.",
    ReviewCode.ID_BLANK: "No id was typed, so it has the questions that all blank ids share.",
    ReviewCode.ID_OF_OTHER: "The id typed in it, {typed_id!r}, is that of {student}.",
    ReviewCode.ID_UNKNOWN: "The id typed in it, {typed_id!r}, is not {student}'s.",
    ReviewCode.UPLOAD_UNMATCHED: "The unmatched work of {sender} may be theirs.",
    ReviewCode.SUBMISSION_CHANGED: "It has changed since it was graded.",
    ReviewCode.TESTS_CHANGED: "The questions or their tests have changed since it was graded.",
    ReviewCode.GRADING_INTERRUPTED: "Grading stopped before its id was compared with the class.",
    ReviewCode.FLAGGED_IN_FORMGRADER: "It was flagged in formgrader.",
    ReviewCode.MANUAL_SCORE_EXCEEDS_POINTS: (
        "Its manual score for {cell}, {score:g}, is above the {points:g} that it is now worth. "
        "Grade it again."
    ),
    ReviewCode.LATENESS_UNKNOWN: (
        "The LMS says that it is late, but not by how much. Give the time with: autograder "
        "reviewed {assignment} {student} --handed-in TIME"
    ),
    ReviewCode.SUBMISSION_TIME_MISSING: (
        "It has no submission time, so it may be late. Count all such work as on time with: "
        "autograder due {assignment} --accept-untimed"
    ),
    ReviewCode.LMS_STATUS_UNKNOWN: (
        "Its status in the LMS is {status!r}, so it may be late. Give the time with: autograder "
        "reviewed {assignment} {student} --handed-in TIME"
    ),
    ReviewCode.LMS_DEADLINE_DIFFERS: (
        "The LMS does not call it late, but dates it after the deadline here. Give the time with: "
        "autograder reviewed {assignment} {student} --handed-in TIME"
    ),
    ReviewCode.MANUAL_GRADE_OUTDATED: (
        "The work or the points have changed since you graded {cells}. Grade it again, or keep "
        "the score: autograder reviewed {assignment} {student} --marks"
    ),
    ReviewCode.RUBRIC_CHANGED: "Its rubric has changed. Run: autograder marking {assignment}",
    ReviewCode.OTHER: "{message}",
}

VOLATILE_PARAMETERS = {"error", "judge_score", "second_score"}
"""These vary between runs or with library versions, without being a different problem."""


@dataclass(frozen=True)
class ReviewReason:
    code: ReviewCode
    parameters: dict[str, Any] = field(default_factory=dict)
    """JSON values for the fields of the code's template. A list of strings is comma-joined."""

    @property
    def key(self) -> object:
        """Equal for two reasons that report the same problem, so a closed review stays closed."""
        values = self._get_values().items()
        return self.code, frozenset((k, str(v)) for k, v in values if k not in VOLATILE_PARAMETERS)

    def __str__(self) -> str:
        message = MESSAGE_TEMPLATES[self.code].format_map(self._get_values())
        # Parameters come from students, and must not reach a terminal as control codes.
        return "".join(character if character.isprintable() else "?" for character in message)

    def _get_values(self) -> dict[str, Any]:
        return {
            name: ", ".join(value) if isinstance(value, list) else value
            for name, value in self.parameters.items()
        }

    def __hash__(self) -> int:
        return hash((self.code, frozenset(self.parameters)))
