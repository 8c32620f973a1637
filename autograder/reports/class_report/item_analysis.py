"""Computes each question's difficulty, discrimination and most common errors."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.course import Course
from autograder.grading.results import AssignmentResults, StudentResult
from autograder.grading.rubrics import ManualQuestions
from autograder.manual_grading.comments import list_missed_items
from autograder.notebook.cells import get_grade_id
from autograder.notebook.parsing import read_cells
from autograder.reports.feedback.diagnostics import Diagnostic, diagnose_cells
from autograder.reports.feedback.reference import (
    Reading,
    ReferenceNotebook,
    ReferenceNotebooks,
    Topic,
)
from autograder.storage.assignments import read_assignment
from autograder.storage.records import CellId
from autograder.storage.sheet_grades import read_sheet_state
from autograder.storage.store import Store
from autograder.storage.submissions import StoredSubmissions
from autograder.versions.grading_plan import GradingPlans
from autograder.versions.history import VersionHistory

MIN_DISCRIMINATION = 0.2
MIN_CORRELATION_SAMPLE_SIZE = 5
MAX_READING_COUNT = 5
MIN_LOST_FRACTION = 0.005
NO_RUBRIC_LABEL = "Marked manually, with no rubric item."

_NO_ANSWER = Diagnostic(summary="No answer was found.")

type ItemKey = tuple[CellId, int | None]
"""A question, and the version number if it has since been replaced."""


@dataclass
class ItemStatistics:
    label: str
    """The question's number, with a suffix such as "v1" for a replaced version."""
    topic: Topic
    points: float
    graded_count: int
    incorrect_count: int
    mean_fraction: float | None
    """The mean score divided by `points`."""
    discrimination: float | None
    error_counts: Counter[str] = field(default_factory=Counter)


class ReadingLoss(NamedTuple):
    reading: Reading
    lost_fraction: float
    item_labels: list[str]


def analyze_items(
    store: Store,
    results: AssignmentResults,
    scored: list[StudentResult],
    references: ReferenceNotebooks,
) -> list[ItemStatistics]:
    """Return an item for each question, followed by one for each of its replaced versions."""
    totals = {result.student_id: result.raw_score for result in scored}
    items: dict[ItemKey, ItemStatistics] = {}
    for number, cell_id in enumerate(_sort_questions(results, references), 1):
        samples: dict[int | None, list[tuple[float, float]]] = {None: []}
        for result in scored:
            if (grade := result.grades.get(cell_id)) and not grade.needs_manual_grade:
                sample = grade.score, totals[result.student_id]
                samples.setdefault(result.replaced_questions.get(cell_id), []).append(sample)
        for version_number in sorted(samples, key=lambda key: key or 0):
            items[cell_id, version_number] = _compute_statistics(
                f"{number}v{version_number}" if version_number else str(number),
                _get_topic(results, references, cell_id, version_number),
                results.points[cell_id],
                samples[version_number],
            )
    rubric_errors = _read_rubric_errors(store, results.assignment_id)
    for result in scored:
        for notebook_id in results.notebook_ids:
            reference = references.get_for_student(notebook_id, result)
            errors = _list_errors(store.course, results, result, reference, rubric_errors)
            for cell_id, labels in errors:
                items[cell_id, result.replaced_questions.get(cell_id)].error_counts.update(labels)
    return list(items.values())


def _sort_questions(results: AssignmentResults, references: ReferenceNotebooks) -> Iterator[CellId]:
    for notebook_id in results.notebook_ids:
        grade_ids = [each.grade_id for each in results.points if each.notebook_id == notebook_id]
        for grade_id in references.get_for_version(notebook_id, None).sort_grade_ids(grade_ids):
            yield CellId(notebook_id, grade_id)


def _get_topic(
    results: AssignmentResults,
    references: ReferenceNotebooks,
    cell_id: CellId,
    version_number: int | None,
) -> Topic:
    reference = references.get_for_version(cell_id.notebook_id, version_number)
    topic = reference.get_topic(cell_id.grade_id, as_received=version_number is not None)
    title = re.sub(r"^\d+\. ", "", topic.title)
    prefix = f"{cell_id.notebook_id}: " if len(results.notebook_ids) > 1 else ""
    suffix = f" (version {version_number})" if version_number else ""
    return Topic(prefix + title + suffix, topic.reading)


def _compute_statistics(
    label: str, topic: Topic, points: float, samples: list[tuple[float, float]]
) -> ItemStatistics:
    """Each sample is a student's score on the item, and their total score."""
    scores = [score for score, _ in samples]
    # The corrected item-total correlation excludes the item from the total.
    rest_scores = [round(total - score, 6) for score, total in samples]
    has_variance = len(set(scores)) > 1 and len(set(rest_scores)) > 1
    can_correlate = has_variance and len(scores) >= MIN_CORRELATION_SAMPLE_SIZE
    return ItemStatistics(
        label,
        topic,
        points,
        graded_count=len(scores),
        incorrect_count=sum(score < points for score in scores),
        mean_fraction=statistics.fmean(scores) / points if scores and points else None,
        discrimination=statistics.correlation(scores, rest_scores) if can_correlate else None,
    )


def _list_errors(
    course: Course,
    results: AssignmentResults,
    result: StudentResult,
    reference: ReferenceNotebook,
    rubric_errors: dict[tuple[str, CellId], list[str]],
) -> Iterator[tuple[CellId, list[str]]]:
    """Yield the error labels of each question in one notebook on which the student lost points."""
    incorrect = {
        cell_id: grade
        for cell_id, grade in result.grades.items()
        if cell_id.notebook_id == reference.notebook_id
        and not grade.needs_manual_grade
        and grade.score < results.points[cell_id]
    }
    if not incorrect:
        return
    directory = course.get_directory("autograded", results.assignment_id, result.student_id)
    cells = read_cells(directory / f"{reference.notebook_id}.ipynb")
    diagnostics = {
        get_grade_id(cell): diagnostic
        for cell, diagnostic in zip(cells, diagnose_cells(cells, reference), strict=True)
        if reference.is_instructor_cell(cell)
    }
    for cell_id, grade in incorrect.items():
        if grade.manual_score is None:
            yield cell_id, diagnostics.get(cell_id.grade_id, _NO_ANSWER).error_labels
        else:
            yield cell_id, rubric_errors.get((result.student_id, cell_id)) or [NO_RUBRIC_LABEL]


def _read_rubric_errors(store: Store, assignment_id: str) -> dict[tuple[str, CellId], list[str]]:
    """Return the missed items and the deductions of each sheet grade, by student id and cell."""
    state = read_sheet_state(store, assignment_id)
    if not state.answers:
        return {}
    submissions = StoredSubmissions(store, read_assignment(store, assignment_id))
    plans = GradingPlans(VersionHistory.read_with_source(store, assignment_id))
    questions = ManualQuestions(plans, submissions.assignment.points)
    errors = {}
    for key, answer in state.answers.items():
        submission = submissions.get(answer.student_id)
        revision = submission and state.find_applied_revision(key, submission)
        if not (submission and revision and revision.applied):
            continue
        question = questions.get_for_version(submission.record.version_number).get(answer.cell_id)
        grade = revision.grades[revision.applied.grader]
        if question and not grade.is_overruled:
            errors[answer.student_id, answer.cell_id] = [
                *(f"Not earned: {item.text}" for item in list_missed_items(question, grade)),
                *(
                    f"Deducted: {item.text}"
                    for item in question.items
                    if item.points < 0 and item.name in grade.item_names
                ),
            ]
    return errors


def rank_readings(items: list[ItemStatistics]) -> list[ReadingLoss]:
    """Return the readings whose items lost the largest fraction of their points."""
    items_by_reading: dict[Reading, list[ItemStatistics]] = defaultdict(list)
    for item in items:
        if item.topic.reading and item.mean_fraction is not None:
            items_by_reading[item.topic.reading].append(item)
    losses = []
    for reading, group in items_by_reading.items():
        fractions = [item.mean_fraction or 0 for item in group]
        lost_fraction = 1 - statistics.fmean(fractions, [item.points for item in group])
        if lost_fraction >= MIN_LOST_FRACTION:
            losses.append(ReadingLoss(reading, lost_fraction, [item.label for item in group]))
    return sorted(losses, key=lambda loss: -loss.lost_fraction)[:MAX_READING_COUNT]
