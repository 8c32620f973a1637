"""Records the instructor's acceptance of scores that were withheld for review."""

from collections.abc import Collection

from autograder.course import Course
from autograder.errors import NotFoundError
from autograder.grading.lateness import sync_late_penalties
from autograder.grading.result_builder import build_results
from autograder.grading.results import StudentResult
from autograder.storage.assignments import read_assignment
from autograder.storage.sheet_grades import read_sheet_state, write_sheet_state
from autograder.storage.store import Store, write_store
from autograder.storage.submissions import StoredSubmissions


def close_reviews(
    course: Course,
    assignment_id: str,
    student_ids: Collection[str],
    *,
    confirm_manual_grades: bool = False,
) -> list[StudentResult]:
    """Accept the students' current scores, and return their results, which may still not be final.

    Unknown lateness gets the smallest possible penalty. `confirm_manual_grades` also keeps manual
    grades that were given to an earlier submission, or out of other points.
    """
    with write_store(course) as store:
        submissions = StoredSubmissions(store, read_assignment(store, assignment_id), student_ids)
        if unknown_ids := [each for each in student_ids if each not in submissions]:
            raise NotFoundError(
                f"{unknown_ids[0]!r} has no graded submission of {assignment_id}. Check the id."
            )
        for student_id, lateness in sync_late_penalties(store, submissions).items():
            if lateness.is_penalty_uncertain:
                submissions[student_id].record.accepted_lateness = lateness.min_seconds
        for submission in submissions.values():
            submission.set_flag(False)
        if confirm_manual_grades:
            _confirm_manual_grades(store, submissions)
        submissions.save()
        results = build_results(store, assignment_id).students
    return [results[student_id] for student_id in student_ids]


def _confirm_manual_grades(store: Store, submissions: StoredSubmissions) -> None:
    assignment = submissions.assignment
    for submission in submissions.values():
        for grade in submission.grades.values():
            grade.needs_manual_grade &= grade.manual_score is None
    state = read_sheet_state(store, assignment.id)
    for key, answer in state.answers.items():
        if answer.student_id not in submissions or answer.cell_id not in assignment.points:
            continue
        token = state.compute_token(key, submissions[answer.student_id].record.work_digest)
        revision = answer.revisions.get(token)
        for sheet_grade in revision.grades.values() if revision else ():
            sheet_grade.points = assignment.points[answer.cell_id]
    write_sheet_state(store, assignment.id, state)
