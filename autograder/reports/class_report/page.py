"""Renders and writes the class report."""

import statistics
from pathlib import Path

from autograder.course import Course
from autograder.errors import PreconditionError
from autograder.filesystem import write_file_atomically
from autograder.grading.result_builder import build_results
from autograder.grading.results import SCORED_STATUSES, AssignmentResults, Status
from autograder.manual_grading.grader_comparison import render_grader_comparison
from autograder.rendering.pages import render_page
from autograder.reports.class_report import plots
from autograder.reports.class_report.item_analysis import (
    MIN_DISCRIMINATION,
    analyze_items,
    rank_readings,
)
from autograder.reports.feedback.reference import ReferenceNotebooks
from autograder.similarity.report import render_similarity_section
from autograder.storage.store import Store, read_store


def write_report(course: Course, assignment_id: str, path: Path | None = None) -> Path:
    """Write the class report to `path`, or to reports/NAME.html, and return its path."""
    path = path or course.root / "reports" / f"{assignment_id}.html"
    with read_store(course) as store:
        results = build_results(store, assignment_id)
        if not results.filter_by_status(*SCORED_STATUSES):
            raise PreconditionError(
                f"No work is graded for {assignment_id}. Run: autograder grade {assignment_id}"
            )
        write_file_atomically(path, _render_report(store, results))
    return path


def _render_report(store: Store, results: AssignmentResults) -> bytes:
    references = ReferenceNotebooks(store.course, results.assignment_id)
    titles = [references.get_for_version(each, None).title for each in results.notebook_ids]
    scored = results.filter_by_status(Status.GRADED, Status.NEEDS_MANUAL_GRADE)
    scores = [result.scale_score(results.max_score) for result in scored]
    median = statistics.median(scores or [0])
    items = analyze_items(store, results, scored, references)
    unfinished_statuses = (Status.NEEDS_MANUAL_GRADE, Status.NOT_GRADED, Status.NOT_SUBMITTED)
    return render_page(
        "report.html",
        title=titles[0] if len(titles) == 1 and titles[0] else results.assignment_id,
        results=results,
        scores=scores,
        median=median,
        mean=statistics.fmean(scores or [0]),
        score_plot=plots.plot_score_distribution(scores, results.max_score, median)
        if scores
        else None,
        items=items,
        grader_comparison=render_grader_comparison(store, results.assignment_id),
        similarity_section=render_similarity_section(store, results.assignment_id),
        min_discrimination=MIN_DISCRIMINATION,
        item_plot=plots.plot_items(items),
        reading_losses=rank_readings(items),
        items_with_errors=sorted(
            (item for item in items if item.error_counts), key=lambda item: item.mean_fraction or 0
        ),
        needs_review=results.filter_by_status(Status.NEEDS_REVIEW),
        needs_manual_grade=results.filter_by_status(Status.NEEDS_MANUAL_GRADE),
        results_by_status=[
            (status, results.filter_by_status(status)) for status in unfinished_statuses
        ],
    )
