"""The one check of whether stored scores still describe the submission and the assignment."""

from functools import cache

from msgspec.structs import replace

from autograder.filesystem import read_optional_file
from autograder.notebook.cells import get_grade_id, get_points
from autograder.notebook.parsing import read_cells
from autograder.review_reasons import ReviewCode
from autograder.storage.records import GradingRecord, ScoringInputs
from autograder.storage.store import Store
from autograder.storage.submitted_files import (
    TIMESTAMP_FILENAME,
    SubmittedFiles,
    read_submitted_files,
)
from autograder.storage.versions import read_scoring_inputs
from autograder.versions.grading_plan import GradingPlans
from autograder.versions.questions import normalize_code


class StalenessChecker:
    def __init__(self, store: Store, plans: GradingPlans) -> None:
        self._store, self._course, self._plans = store, store.course, plans
        self._history, self._assignment_id = plans.history, plans.history.assignment_id
        self._are_inputs_current = cache(self._compare_inputs)

    def find_change(
        self, student_id: str, record: GradingRecord, submitted: SubmittedFiles | None = None
    ) -> ReviewCode | None:
        """Return what has changed since grading, if anything. Pass `submitted` to save a read."""
        if self._has_submission_changed(student_id, record, submitted):
            return ReviewCode.SUBMISSION_CHANGED
        if not self._history.versions:
            return None
        if record.scoring_inputs_id is None:
            is_current = self._is_graded_copy_current(student_id)
        else:
            is_current = self._are_inputs_current(record.version_number, record.scoring_inputs_id)
        return None if is_current else ReviewCode.TESTS_CHANGED

    def _has_submission_changed(
        self, student_id: str, record: GradingRecord, submitted: SubmittedFiles | None
    ) -> bool:
        course, assignment_id = self._course, self._assignment_id
        directory = course.get_directory("submitted", assignment_id, student_id)
        if not directory.is_dir():
            return False
        if record.files_digest:
            submitted = submitted or read_submitted_files(course, assignment_id, student_id)
            return record.files_digest != submitted.digest
        # Stock nbgrader leaves no record, but it copies the timestamp.
        graded_directory = course.get_directory("autograded", assignment_id, student_id)
        timestamp = read_optional_file(directory / TIMESTAMP_FILENAME)
        graded_timestamp = read_optional_file(graded_directory / TIMESTAMP_FILENAME)
        return bool(timestamp and graded_timestamp and timestamp != graded_timestamp)

    def _compare_inputs(self, version_number: int, inputs_id: str) -> bool:
        if not (plan := self._plans.get_plan(version_number)):
            return False
        if inputs_id == plan.scoring_inputs_id:
            return True
        stored = read_scoring_inputs(self._store, self._assignment_id, inputs_id)
        return stored is not None and are_equivalent(stored, plan.scoring_inputs)

    def _is_graded_copy_current(self, student_id: str) -> bool:
        """Compare the tests in the graded copy, for scores that have no recorded inputs."""
        directory = self._course.get_directory("autograded", self._assignment_id, student_id)
        first, current = self._history.versions[0], self._history.current
        for notebook_id, notebook in current.notebooks.items() if directory.is_dir() else ():
            cells = {get_grade_id(c): c for c in read_cells(directory / f"{notebook_id}.ipynb")}
            for grade_id, question in notebook.questions.items():
                expected, cell = question.graded_cell, cells.get(grade_id)
                if cell is None:
                    # The student may have deleted a cell, but not one that was added later.
                    if (notebook_id, grade_id) not in first.questions:
                        return False
                elif expected.is_test and (
                    get_points(cell) != expected.points
                    or normalize_code(cell["source"]) != normalize_code(expected.cell["source"])
                ):
                    return False
        copies = (
            (directory / path, content) for path, content in current.plan.support_files.items()
        )
        return all(not path.is_file() or path.read_bytes() == content for path, content in copies)


def are_equivalent(first: ScoringInputs, second: ScoringInputs) -> bool:
    """Return whether the two differ at most in the comments and formatting of their code."""
    return _normalize_inputs(first) == _normalize_inputs(second)


def _normalize_inputs(inputs: ScoringInputs) -> ScoringInputs:
    runs = [
        replace(run, cells=[(name, key, normalize_code(code)) for name, key, code in run.cells])
        for run in inputs.runs
    ]
    return replace(inputs, runs=runs)
