"""Compares the graders of each question, for the class report."""

import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from markupsafe import Markup

from autograder.grading.rubrics import ManualQuestion, ManualQuestions
from autograder.rendering.pages import render_page
from autograder.storage.assignments import read_assignment
from autograder.storage.sheet_grades import read_sheet_state
from autograder.storage.store import Store
from autograder.storage.submissions import StoredSubmissions
from autograder.versions.grading_plan import GradingPlans
from autograder.versions.history import VersionHistory

MIN_ANSWER_COUNT = 10
OUTLIER_STANDARD_ERRORS = 3


@dataclass
class GraderStatistics:
    name: str
    scores: list[float] = field(default_factory=list)
    item_counts: Counter[str] = field(default_factory=Counter)
    difference: float | None = None
    """This grader's mean minus the mean of the others' scores."""
    margin: float = 0

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def is_outlier(self) -> bool:
        return self.difference is not None and abs(self.difference) > self.margin


def render_grader_comparison(store: Store, assignment_id: str) -> Markup:
    """Answers are assigned at random, so a difference beyond chance is due to the grader."""
    state = read_sheet_state(store, assignment_id)
    if not state.answers:
        return Markup()
    submissions = StoredSubmissions(store, read_assignment(store, assignment_id))
    plans = GradingPlans(VersionHistory.read_with_source(store, assignment_id))
    questions = ManualQuestions(plans, submissions.assignment.points)
    graders: dict[ManualQuestion, dict[str, GraderStatistics]] = defaultdict(dict)
    graders.update({question: {} for question in questions.current.values()})
    for key, answer in state.answers.items():
        submission = submissions.get(answer.student_id)
        revision = submission and state.find_applied_revision(key, submission)
        if not (submission and revision and (applied := revision.applied)):
            continue
        question = questions.get_for_version(submission.record.version_number).get(answer.cell_id)
        if question and not submission.grades[answer.cell_id].needs_manual_grade:
            grader = graders[question].setdefault(applied.grader, GraderStatistics(applied.grader))
            grader.scores.append(applied.score or 0)
            grader.item_counts.update(revision.grades[applied.grader].item_names)
    rows = [(q, compare_graders(list(each.values()))) for q, each in graders.items() if each]
    return (
        Markup(render_page("grader_comparison.html", questions=rows).decode()) if rows else Markup()
    )


def compare_graders(graders: list[GraderStatistics]) -> list[GraderStatistics]:
    """Set each `difference` and `margin`. An outlier is left out of the others' comparison."""
    remaining = list(graders)
    while remaining:
        for grader in remaining:
            others = [score for other in remaining if other is not grader for score in other.scores]
            _compare_scores(grader, others)
        furthest = max(remaining, key=lambda grader: abs(grader.difference or 0) - grader.margin)
        if len(remaining) <= 2 or not furthest.is_outlier:
            break
        remaining.remove(furthest)
    return sorted(graders, key=lambda grader: grader.name)


def _compare_scores(grader: GraderStatistics, other_scores: list[float]) -> None:
    grader.difference = None
    if min(len(other_scores), len(grader.scores)) >= MIN_ANSWER_COUNT:
        grader.difference = grader.mean - statistics.fmean(other_scores)
        variance = sum(statistics.variance(s) / len(s) for s in (grader.scores, other_scores))
        grader.margin = OUTLIER_STANDARD_ERRORS * math.sqrt(variance)
