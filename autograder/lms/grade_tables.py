"""The parts of an export that every LMS shares: which grades to write, and which to keep."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from autograder.errors import InputError
from autograder.grading.lateness import MAX_UTC_OFFSET_SECONDS
from autograder.grading.results import AssignmentResults, Status, StudentResult
from autograder.lms.missing_work import MissingWorkPolicy
from autograder.lms.students import StudentRepository
from autograder.lms.tables import Row, parse_number
from autograder.rendering.scores import format_score
from autograder.storage.export_history import ExportHistory
from autograder.storage.import_state import ImportState
from autograder.storage.records import ExportRecord

GRADE_TOLERANCE = 0.005
_AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\.\d{3}")

_UPDATED_HEADING = "grades that this upload changes"
_EDITED_HEADING = "changed in the LMS, so kept (see --overwrite and --overwrite-student)"
_ZERO_HEADING = (
    "0 in the LMS, perhaps from its policy for missing work, so kept "
    "(replace each with --overwrite-student ID)"
)
_STALE_HEADING = "exported earlier and still in the LMS, but not a final score now"


@dataclass
class GradeTable:
    rows: list[Row]
    assignments: list[AssignmentResults]
    verbatim_columns: Collection[int] = ()
    """The indices of the columns that the LMS imports as text, which are not escaped."""
    extra_tables: dict[str, list[Row]] = field(default_factory=dict)
    """Further files to upload, by assignment id."""


def format_grade(
    assignment_id: str,
    result: StudentResult,
    missing_work: MissingWorkPolicy,
    points: float | None = None,
) -> str:
    """Return the final score, scaled to `points`, or "" if there is none."""
    if result.status is Status.GRADED:
        return format_score(result.score if points is None else result.scale_score(points))
    return "0" if missing_work.gives_zero(assignment_id, result) else ""


@dataclass(kw_only=True)
class ExportContext:
    """The inputs of an adapter's export, and the notes that it produces for the instructor."""

    assignments: list[AssignmentResults]
    students: StudentRepository
    history: ExportHistory
    read_import_state: Callable[[str], ImportState]
    column_title: str | None
    missing_work: MissingWorkPolicy
    overwrite_lms_edits: bool
    overwrite_student_ids: Collection[str]
    notes: list[str] = field(default_factory=list)

    def add_list_note(self, results: AssignmentResults, heading: str, items: list[str]) -> None:
        if items:
            self.notes.append(f"{results.assignment_id}: {heading}: {'; '.join(items)}.")

    def apply_lms_deadline(
        self, results: AssignmentResults, student_id: str, local_time: datetime
    ) -> None:
        """Honour an extension that the LMS gives without a time zone."""
        latest = local_time + timedelta(seconds=MAX_UTC_OFFSET_SECONDS)
        self.missing_work.add_deadline(results.assignment_id, student_id, latest)

    def fill_column(
        self, results: AssignmentResults, rows: list[tuple[Row, str]], index: int, points: float
    ) -> None:
        """Write cell `index` of each row, given with its student id, unless the LMS edited it."""
        assignment_id = results.assignment_id
        reports: dict[str, list[str]] = defaultdict(list)
        for row, student_id in rows:
            result, lms_grade = results.students.get(student_id), row[index].strip()
            grade = format_grade(
                assignment_id, result or StudentResult(student_id), self.missing_work, points
            )
            if result:
                row[index] = (
                    self._resolve_cell(assignment_id, result, grade, lms_grade, reports)
                    or row[index]
                )
            elif grade and not lms_grade:
                row[index] = grade
        for heading, items in reports.items():
            self.add_list_note(results, heading, items)

    def _resolve_cell(
        self,
        assignment_id: str,
        result: StudentResult,
        grade: str,
        lms_grade: str,
        reports: dict[str, list[str]],
    ) -> str:
        """Return the grade to write, or "" to keep `lms_grade`. Add any difference to `reports`."""
        student_id = result.student_id
        record = self.history.get_record(assignment_id, student_id)
        is_edited = _detect_lms_edit(record, lms_grade)
        if not grade:
            if lms_grade and not is_edited:
                reports[_STALE_HEADING].append(f"{student_id} {lms_grade} ({result.status})")
            return ""
        # A zero for missing work never replaces a grade that someone gave.
        if is_edited and result.status is Status.NOT_SUBMITTED:
            return ""
        if lms_grade and not is_same_grade(lms_grade, grade):
            if is_edited and not self._may_overwrite(student_id):
                heading = _ZERO_HEADING if is_same_grade(lms_grade, "0") else _EDITED_HEADING
                reports[heading].append(f"{student_id} {lms_grade} (here {grade})")
                return ""
            reports[_UPDATED_HEADING].append(f"{student_id} {lms_grade} to {grade}")
        _record_export(record, grade)
        return grade

    def _may_overwrite(self, student_id: str) -> bool:
        return self.overwrite_lms_edits or student_id in self.overwrite_student_ids

    def select_grades(self, results: AssignmentResults) -> dict[str, str]:
        """Return the grades to upload, by student id, when there is no gradebook to compare."""
        grades, omitted_ids, repeat_count = {}, [], 0
        for student_id, result in results.students.items():
            record = self.history.get_record(results.assignment_id, student_id)
            if record.is_edited_in_lms and not self._may_overwrite(student_id):
                omitted_ids.append(student_id)
            elif grade := format_grade(
                results.assignment_id, result, self.missing_work, results.max_score
            ):
                grades[student_id] = grade
                repeat_count += bool(record.grades)
                _record_export(record, grade)
        self.add_list_note(results, "changed in the LMS, so left out", omitted_ids)
        if repeat_count:
            self.notes.append(
                f"{results.assignment_id}: {repeat_count} of these were exported before. If you "
                "have changed any in the LMS since, use --fill, which keeps them."
            )
        return grades

    def resolve_points(self, results: AssignmentResults, maximum_text: str) -> float:
        """Return the points to scale to, given the LMS's maximum grade."""
        assignment_id, lms_points = results.assignment_id, parse_number(maximum_text)
        if lms_points is None and maximum_text.strip():
            raise InputError(
                f"The download gives {maximum_text!r} as the maximum for {assignment_id}, "
                "which is not a number. Correct it, or download it again."
            )
        if _AMBIGUOUS_NUMBER.fullmatch(maximum_text.strip()):
            raise InputError(
                f"The download gives {maximum_text!r} as the maximum for {assignment_id}, whose "
                "separator may mark thousands or decimals. Write it like 1000.00 or 1.00."
            )
        if not lms_points:
            self.notes.append(f"{assignment_id}: not scaled, as the download states no maximum.")
            return results.max_score
        if not results.max_score or abs(lms_points - results.max_score) < GRADE_TOLERANCE:
            return results.max_score
        self.notes.append(
            f"{assignment_id}: scaled from {format_score(results.max_score)} points here to "
            f"{format_score(lms_points)} in the LMS."
        )
        return lms_points

    def report_missing_rows(self, results: AssignmentResults, present_ids: set[str]) -> None:
        missing_ids = [
            student_id
            for student_id, result in results.students.items()
            if result.status is not Status.NOT_SUBMITTED and student_id not in present_ids
        ]
        if missing_ids:
            self.notes.append(
                f"{results.assignment_id}: the LMS has no row for {', '.join(missing_ids)}."
            )


def is_same_grade(first: str, second: str) -> bool:
    first_value, second_value = parse_number(first), parse_number(second)
    if first_value is None or second_value is None:
        return False
    return abs(first_value - second_value) < GRADE_TOLERANCE


def _detect_lms_edit(record: ExportRecord, lms_grade: str) -> bool:
    """Return whether `lms_grade` is none of the exported grades, and note that in `record`."""
    indices = [i for i, grade in enumerate(record.grades) if is_same_grade(grade, lms_grade)]
    record.is_edited_in_lms = bool(lms_grade) and not indices
    if lms_grade:
        # Earlier exports have left the LMS, and could return only through an edit.
        del record.grades[: min(indices, default=len(record.grades))]
    return record.is_edited_in_lms


def _record_export(record: ExportRecord, grade: str) -> None:
    record.is_edited_in_lms = False
    if record.grades[-1:] != [grade]:
        record.grades.append(grade)
