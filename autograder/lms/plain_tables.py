"""The exports that are for a spreadsheet, not for an LMS."""

from autograder.grading.results import SCORED_STATUSES, AssignmentResults, Status, StudentResult
from autograder.lms.grade_tables import format_grade
from autograder.lms.missing_work import MissingWorkPolicy
from autograder.lms.tables import Row
from autograder.rendering.scores import format_score
from autograder.storage.records import CellId

_STUDENT_HEADER = ["student_id", "last_name", "first_name", "email", "assignment", "status"]


def build_status_table(
    assignments: list[AssignmentResults], missing_work: MissingWorkPolicy
) -> list[Row]:
    """Return a header, and a row for each student and assignment."""
    rows = [[*_STUDENT_HEADER, "score", "max_score", "raw_score", "late_penalty", "late", "note"]]
    for results in assignments:
        for result in results.students.values():
            has_scores = bool(result.grades) and result.status is not Status.NOT_GRADED
            rows.append(
                [
                    *_list_student_cells(results, result),
                    format_grade(results.assignment_id, result, missing_work),
                    format_score(result.max_score),
                    format_score(result.raw_score) if has_scores else "",
                    format_score(result.late_penalty) if has_scores else "",
                    "yes" if result.is_late else "",
                    result.describe_reasons(),
                ]
            )
    return rows


def build_question_table(assignments: list[AssignmentResults]) -> list[Row]:
    """Return a header, and a row for each student and each question of their version."""
    rows = [
        [*_STUDENT_HEADER, "notebook", "question", "score", "max_score", "raw_score", "comment"]
    ]
    for results in assignments:
        for result in results.students.values():
            student_cells = _list_student_cells(results, result)
            # A comment can be on an answer cell, whose points belong to its tests.
            commented = result.comments.keys() - results.points.keys()
            for cell_id in sorted({*results.points, *commented} - result.missing_questions):
                cells = _list_question_cells(result, cell_id, results.points.get(cell_id))
                rows.append([*student_cells, *cell_id, *cells])
    return rows


def _list_question_cells(result: StudentResult, cell_id: CellId, points: float | None) -> Row:
    grade = result.grades.get(cell_id) if result.status in SCORED_STATUSES else None
    raw_score = format_score(grade.score) if grade and not grade.needs_manual_grade else ""
    return [
        raw_score if result.status is Status.GRADED else "",
        "" if points is None else format_score(points),
        raw_score,
        result.comments.get(cell_id, ""),
    ]


def _list_student_cells(results: AssignmentResults, result: StudentResult) -> Row:
    names = result.last_name, result.first_name
    return [result.student_id, *names, result.email, results.assignment_id, result.status]
