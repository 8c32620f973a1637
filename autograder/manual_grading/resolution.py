"""Decides what the returned grades of one answer do to the gradebook."""

from collections.abc import Collection
from difflib import SequenceMatcher

from autograder.manual_grading.answers import Answer, Outcome
from autograder.manual_grading.comments import format_comment, merge_comment
from autograder.storage.records import AppliedGrade, GradeConflict

FORMGRADER = "formgrader"


def resolve_answer(answer: Answer, preferred_graders: Collection[str]) -> Outcome:
    """Update `answer` in place. A grade is applied only if nothing conflicts with it."""
    revision, grades = answer.revision, answer.active_grades
    previous_conflict, revision.conflict = revision.conflict, None
    if not grades:
        return _resolve_without_grades(answer)
    if answer.is_stale:
        return Outcome.UNGRADED
    scores = {grader: answer.question.compute_score(grade) for grader, grade in grades.items()}
    applied, gradebook_score = revision.applied, answer.manual_grade.score
    # A change in formgrader after these same grades were applied was made in view of them.
    if answer.has_formgrader_score and applied and scores == {applied.grader: applied.score}:
        return Outcome.UNCHANGED
    formgrader_score = gradebook_score if answer.has_formgrader_score else None
    distinct_scores = {*scores.values(), *([] if formgrader_score is None else [formgrader_score])}
    if len(distinct_scores) == 1 and None not in distinct_scores:
        is_same_grader = applied and applied.grader in grades
        return _apply_grade(answer, applied.grader if applied and is_same_grader else min(grades))

    conflict = GradeConflict(
        {g: grade.timestamp_ms for g, grade in grades.items()}, formgrader_score
    )
    winner = next((grader for grader in preferred_graders if scores.get(grader) is not None), None)
    if winner is None and formgrader_score is not None:
        is_chosen = FORMGRADER in preferred_graders
        is_edited = _was_edited_since(previous_conflict, conflict)
        winner = FORMGRADER if is_chosen or is_edited else None
    if winner is None:
        revision.conflict = conflict
        if formgrader_score is None:
            _withhold_score(answer, applied)
        return Outcome.RUBRIC_MISMATCH if None in distinct_scores else Outcome.CONFLICT
    for grader, grade in grades.items():
        grade.is_overruled = grader != winner
    if winner == FORMGRADER:
        revision.applied = None
        return Outcome.UNCHANGED
    return _apply_grade(answer, winner)


def _was_edited_since(previous: GradeConflict | None, current: GradeConflict) -> bool:
    """Changing the score in formgrader after a conflict was reported resolves the conflict."""
    if previous is None or previous.timestamps_ms != current.timestamps_ms:
        return False
    return previous.formgrader_score != current.formgrader_score


def _resolve_without_grades(answer: Answer) -> Outcome:
    revisions = answer.stored.revisions.items()
    others = [revision for token, revision in revisions if token != answer.revision_token]
    for applied in (revision.applied for revision in others) if not answer.is_tracked else ():
        if applied and applied.score is not None and applied.score == answer.manual_grade.score:
            _withhold_score(answer, applied)
    if not answer.manual_grade.is_pending:
        return Outcome.UNCHANGED
    return Outcome.SUBMISSION_REPLACED if others else Outcome.UNGRADED


def _withhold_score(answer: Answer, applied: AppliedGrade | None) -> None:
    """If the score is then confirmed outside the sheets, it counts as formgrader's."""
    answer.manual_grade.grade_row.needs_manual_grade = True
    if applied:
        applied.score = None


def _apply_grade(answer: Answer, grader: str) -> Outcome:
    revision, manual_grade = answer.revision, answer.manual_grade
    grade, previous = revision.grades[grader], revision.applied
    score = answer.question.compute_score(grade) or 0.0
    comment = format_comment(answer.question, grade)
    is_new = manual_grade.is_pending or not previous or previous.grader != grader
    is_rescored = score != manual_grade.score
    merged = merge_comment(manual_grade.comment, _find_previous_comment(answer), comment)
    manual_grade.set_values(score, merged)
    revision.applied = AppliedGrade(grader, score, comment)
    return Outcome.APPLIED if is_new else Outcome.RESCORED if is_rescored else Outcome.UNCHANGED


def _find_previous_comment(answer: Answer) -> str:
    """Return the generated comment that the gradebook's comment is based on."""
    if applied := answer.revision.applied:
        return applied.comment
    # A new submission inherits the comment of the one that it replaced.
    comments = [each.applied.comment for each in answer.stored.revisions.values() if each.applied]
    inherited = answer.manual_grade.comment
    return max(
        comments, key=lambda text: SequenceMatcher(None, text, inherited).ratio(), default=""
    )
