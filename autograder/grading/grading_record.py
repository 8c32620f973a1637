"""Converts the engine's output for one submission to current points and a grading record."""

from collections.abc import Iterator, Sequence

from autograder.engine.calibration import Calibration
from autograder.engine.plan import Plan
from autograder.engine.scoring import ScoredNotebook
from autograder.notebook.cells import get_grade_id, get_points, update_nbgrader_metadata
from autograder.review_reasons import ReviewCode, ReviewReason
from autograder.storage.records import CellId, GradingRecord
from autograder.storage.submitted_files import SubmittedFiles
from autograder.versions.detection import find_stamps
from autograder.versions.grading_plan import Fractions, GradingPlan

ScoredNotebooks = dict[str, ScoredNotebook]


def compute_fractions(plan: Plan, notebooks: ScoredNotebooks) -> Fractions:
    return {
        CellId(source.name, cell.grade_id): (
            (notebooks[source.name].scores.get(cell.grade_id) or 0) / cell.points
            if cell.points
            else 1
        )
        for source in plan.notebooks
        for cell in source.cells
        if cell.is_graded and cell.grade_id
    }


def rescale_scores(plan: GradingPlan, notebooks: ScoredNotebooks, fractions: Fractions) -> None:
    """Give each graded cell of `notebooks` its current points, in place."""
    for notebook_id, scored in notebooks.items():
        for cell in scored.notebook["cells"]:
            cell_id = CellId(notebook_id, get_grade_id(cell))
            points = plan.points.get(cell_id)
            if points is not None and get_points(cell) != points:
                update_nbgrader_metadata(cell, points=points)
                if scored.scores.get(cell_id.grade_id) is not None:
                    scored.scores[cell_id.grade_id] = round(fractions[cell_id] * points, 6)
            elif cell_id in plan.removed_solutions:
                # The gradebook has no row for it, so formgrader must show no comment box.
                update_nbgrader_metadata(cell, solution=False)


def find_plan_reasons(
    plan: GradingPlan,
    notebooks: ScoredNotebooks,
    fractions: Fractions,
    comparison_fractions: Sequence[Fractions],
    calibration: Calibration,
) -> Iterator[ReviewReason]:
    """Yield the review reasons that come from the assignment, not from the submission."""
    for notebook_id, solution_scores in calibration.failing.items():
        for test, solution_score in solution_scores.items():
            if solution_score == 0 and notebooks[notebook_id].scores[test] == 0:
                yield ReviewReason(ReviewCode.SOLUTION_FAILS_TEST, {"test": test})
    if not any(scored.unscored for scored in notebooks.values()):
        undecided = plan.find_undecided_scores(fractions, comparison_fractions)
        yield from map(plan.build_decision_request, undecided)
    if plan.missing_questions and not any(plan.points.values()):
        yield ReviewReason(ReviewCode.NO_QUESTIONS_LEFT, {"version": plan.version_number})


def build_grading_record(
    submitted: SubmittedFiles,
    plan: GradingPlan,
    notebooks: ScoredNotebooks,
    other_reasons: Sequence[ReviewReason],
) -> GradingRecord:
    scored = notebooks.values()
    typed_ids = list(dict.fromkeys(each for notebook in scored for each in notebook.identities))
    reasons = [reason for notebook in scored for reason in notebook.review_reasons]
    reasons += [*filter(None, [submitted.timestamp_error]), *other_reasons]
    if _has_lost_points(plan, notebooks):
        stamps = find_stamps(submitted.files)
        if stamps and stamps.isdisjoint(plan.known_stamps):
            reasons.append(ReviewReason(ReviewCode.VERSION_UNKNOWN))
    if len(typed_ids) > 1:
        parameters = {"first_id": typed_ids[0], "last_id": typed_ids[-1]}
        reasons.append(ReviewReason(ReviewCode.ID_CHANGED_DURING_RUN, parameters))
    asks_for_id = any(source.id_variable for source in plan.main_plan.notebooks)
    return GradingRecord(
        files_digest=submitted.digest,
        work_digest=submitted.work_digest,
        plan_digest=plan.digest,
        scoring_inputs_id=plan.scoring_inputs_id,
        version_number=plan.version_number,
        missing_questions=plan.missing_questions,
        grading_reasons=list(dict.fromkeys(reasons)),
        notes=list(dict.fromkeys(note for notebook in scored for note in notebook.notes)),
        is_unscored=any(notebook.unscored for notebook in scored),
        typed_id=next(filter(None, typed_ids), ""),
        needs_id_check=asks_for_id,
        score_depends_on_id=asks_for_id and any(any(each.scores.values()) for each in scored),
    )


def _has_lost_points(plan: GradingPlan, notebooks: ScoredNotebooks) -> bool:
    return any(
        score is not None and score < plan.points[CellId(notebook_id, grade_id)]
        for notebook_id, scored in notebooks.items()
        for grade_id, score in scored.scores.items()
    )
