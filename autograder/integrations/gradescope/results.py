"""Builds Gradescope's results.json."""

from typing import Any

from autograder.course import Course
from autograder.grading.results import AssignmentResults
from autograder.integrations.gradescope.grading import STUDENT_ID
from autograder.integrations.gradescope.visible_tests import VisibleRun
from autograder.notebook.cells import get_grade_id
from autograder.notebook.parsing import read_cells
from autograder.reports.feedback.diagnostics import Diagnostic, diagnose_cells
from autograder.reports.feedback.reference import ReferenceNotebook
from autograder.storage.records import CellId

TestEntry = dict[str, Any]

VISIBLE_RUN_NOTICE = (
    "These are the checks that your notebook shows. Your score comes when grades are published."
)
REVIEW_NOTICE = "This score is provisional: your instructor needs to look at the submission."


def build_results_json(
    course: Course, results: AssignmentResults, visible_run: VisibleRun, review_reasons: list[str]
) -> dict[str, Any]:
    references = {
        notebook_id: ReferenceNotebook(course, results.assignment_id, notebook_id)
        for notebook_id in results.notebook_ids
    }
    notes = "\n".join([*visible_run.notes, VISIBLE_RUN_NOTICE])
    entries = [_create_entry("Your submission", not visible_run.is_unreadable, notes)]
    for test in visible_run.tests:
        name = f"{_get_title(references, test.cell_id)} (visible checks)"
        entries.append(_create_entry(name, test.has_passed, test.output))
    if review_reasons:
        entries.append(_create_entry("Needs review", False, REVIEW_NOTICE, "after_published"))
    for notebook_id in references:
        entries += _create_scored_entries(course, results, notebook_id, references)
    return {
        "score": sum(entry.get("score", 0) for entry in entries),
        "stdout_visibility": "hidden",
        "extra_data": {"needs_review": review_reasons},
        "tests": entries,
    }


def _create_entry(
    name: str, has_passed: bool, output: str, visibility: str = "visible"
) -> TestEntry:
    return {
        "name": name,
        "status": "passed" if has_passed else "failed",
        "output": output,
        "output_format": "text",
        "visibility": visibility,
    }


def _get_title(references: dict[str, ReferenceNotebook], cell_id: CellId) -> str:
    reference = references.get(cell_id.notebook_id)
    title = reference.get_topic(cell_id.grade_id).title if reference else cell_id.grade_id
    return f"{cell_id.notebook_id}: {title}" if len(references) > 1 else title


def _create_scored_entries(
    course: Course,
    results: AssignmentResults,
    notebook_id: str,
    references: dict[str, ReferenceNotebook],
) -> list[TestEntry]:
    """Return an entry for each test. Its output is the diagnostics, which leak no hidden test."""
    reference, grades = references[notebook_id], results.students[STUDENT_ID].grades
    directory = course.get_directory("autograded", results.assignment_id, STUDENT_ID)
    cells = read_cells(directory / f"{notebook_id}.ipynb")
    entries: list[TestEntry] = []
    lines: list[str] = []
    for cell, diagnostic in zip(cells, diagnose_cells(cells, reference), strict=True):
        lines += _format_diagnostic(diagnostic)
        cell_id = CellId(notebook_id, get_grade_id(cell))
        is_test = cell["cell_type"] == "code" and reference.is_instructor_cell(cell)
        if cell_id in grades and is_test:
            score, points = grades[cell_id].score, results.points[cell_id]
            title = _get_title(references, cell_id)
            entry = _create_entry(title, score >= points, "\n".join(lines), "after_published")
            entries.append(entry | {"score": score, "max_score": points})
            lines = []
    return entries


def _format_diagnostic(diagnostic: Diagnostic) -> list[str]:
    return [*filter(None, [diagnostic.summary]), *(f"Hint: {hint}" for hint in diagnostic.hints)]
