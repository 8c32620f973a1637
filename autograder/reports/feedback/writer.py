"""Writes the feedback pages of an assignment, and the zip that returns them through an LMS."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import Course
from autograder.errors import PreconditionError
from autograder.filesystem import write_file_atomically
from autograder.grading.result_builder import read_results
from autograder.grading.results import SCORED_STATUSES, AssignmentResults, Status, StudentResult
from autograder.lms.adapter import LmsAdapter
from autograder.lms.feedback_archive import select_feedback_adapter, write_feedback_archive
from autograder.reports.feedback.directory import prepare_feedback_directory
from autograder.reports.feedback.page import render_feedback_page
from autograder.reports.feedback.parallel import run_in_parallel
from autograder.reports.feedback.reference import ReferenceNotebooks
from autograder.storage.import_state import read_import_state
from autograder.storage.store import lock_course, read_store

RETURNS_DIRECTORY = "returns"


@dataclass
class FeedbackArchive:
    path: Path
    lms: LmsAdapter
    student_count: int
    omitted_ids: list[str] = field(default_factory=list)
    """The students for whom the LMS would accept no file."""


@dataclass
class FeedbackSummary:
    results: AssignmentResults
    page_count: int
    archive: FeedbackArchive | None = None


def write_feedback(
    course: Course,
    assignment_id: str,
    student_ids: Collection[str] = (),
    *,
    reveal: bool = False,
    create_archive: bool = False,
) -> FeedbackSummary:
    """Write a page for each notebook of each graded submission, or only for `student_ids`.

    `reveal` shows hidden tests and mark schemes. `create_archive` zips the final pages for the LMS.
    """
    with lock_course(course):
        results = _read_selected_results(course, assignment_id, student_ids)
        scored = [
            result
            for result in results.filter_by_status(*SCORED_STATUSES)
            if not course.is_student_excluded(result.student_id)
        ]
        _require_scores(assignment_id, student_ids, scored)
        references = ReferenceNotebooks(course, assignment_id)

        def write_pages(result: StudentResult) -> None:
            directory = prepare_feedback_directory(course, assignment_id, result.student_id)
            for notebook_id in results.notebook_ids:
                reference = references.get_for_student(notebook_id, result)
                page = render_feedback_page(course, results, result, reference, reveal)
                write_file_atomically(directory / f"{notebook_id}.html", page)

        run_in_parallel(write_pages, scored)
        summary = FeedbackSummary(results, len(scored) * len(results.notebook_ids))
        if create_archive:
            final_ids = [result.student_id for result in scored if result.status is Status.GRADED]
            summary.archive = _write_archive(course, results, final_ids)
    return summary


def _read_selected_results(
    course: Course, assignment_id: str, student_ids: Collection[str]
) -> AssignmentResults:
    only_id = next(iter(student_ids)) if len(student_ids) == 1 else None
    results = read_results(course, assignment_id, only_id)
    if student_ids:
        results.students = {k: each for k, each in results.students.items() if k in student_ids}
    return results


def _require_scores(
    assignment_id: str, student_ids: Collection[str], scored: list[StudentResult]
) -> None:
    unscored_ids = sorted(set(student_ids) - {result.student_id for result in scored})
    if unscored_ids or not scored:
        authors = f" by {', '.join(unscored_ids)}" if unscored_ids else ""
        raise PreconditionError(
            f"No work{authors} is graded for {assignment_id}. Run: autograder grade {assignment_id}"
        )


def _write_archive(
    course: Course, results: AssignmentResults, student_ids: list[str]
) -> FeedbackArchive:
    assignment_id = results.assignment_id
    with read_store(course) as store:
        state = read_import_state(store, assignment_id)
    lms = select_feedback_adapter(assignment_id, state)
    pages = {
        student_id: [
            course.get_directory("feedback", assignment_id, student_id) / f"{notebook_id}.html"
            for notebook_id in results.notebook_ids
        ]
        for student_id in student_ids
    }
    path = course.root / RETURNS_DIRECTORY / f"{assignment_id}-feedback.zip"
    omitted_ids = write_feedback_archive(path, lms, state, pages)
    return FeedbackArchive(path, lms, len(student_ids) - len(omitted_ids), omitted_ids)
