"""Derives a class's results from the stored facts. It writes nothing."""

from autograder.course import Course
from autograder.grading.lateness import Lateness, compute_lateness
from autograder.grading.results import AssignmentResults, StudentResult
from autograder.grading.status import StatusResolver, get_counted_grades
from autograder.storage.assignments import read_assignment
from autograder.storage.grade_archive import read_detached_grades
from autograder.storage.import_state import read_import_state
from autograder.storage.records import StudentRecord
from autograder.storage.store import Store, read_store
from autograder.storage.students import read_students
from autograder.storage.submissions import StoredSubmission, StoredSubmissions
from autograder.versions.grading_plan import GradingPlans
from autograder.versions.history import VersionHistory


def read_results(
    course: Course, assignment_id: str, student_id: str | None = None
) -> AssignmentResults:
    """Return the score and status of every student, or only of `student_id`."""
    with read_store(course) as store:
        return build_results(store, assignment_id, student_id)


def build_results(
    store: Store, assignment_id: str, student_id: str | None = None
) -> AssignmentResults:
    """Include each student who is in the gradebook or in submitted/."""
    assignment = read_assignment(store, assignment_id)
    submissions = StoredSubmissions(store, assignment, None if student_id is None else [student_id])
    imports = read_import_state(store, assignment_id)
    plans = GradingPlans(VersionHistory.read_with_source(store, assignment_id))
    resolver = StatusResolver(store, assignment, plans, imports)
    late = compute_lateness(store, submissions)
    detached_grades = read_detached_grades(store, assignment_id)
    results = AssignmentResults(
        assignment_id, list(assignment.notebook_row_ids), assignment.points, {}
    )
    for key, student in sorted(_list_students(store, assignment_id, student_id).items()):
        result = results.students[key] = _create_result(student)
        submission, lateness = submissions.get(key), late.get(key, Lateness())
        if submission:
            _add_submission(result, submission, plans)
        result.comments |= {g.cell_id: g.comment for g in detached_grades.get(key, ()) if g.comment}
        result.late_penalties = lateness.penalties
        counted = assignment.points.keys() - result.missing_questions
        result.max_score = sum(assignment.points[cell_id] for cell_id in counted)
        is_reported_late = key in imports.uploads and imports.uploads[key].is_late
        is_measured = assignment.due_date and result.grades
        result.is_late = bool(lateness.max_seconds) if is_measured else is_reported_late
        result.status, result.reasons = resolver.resolve_status(key, submission, lateness)
    return results


def _list_students(
    store: Store, assignment_id: str, student_id: str | None
) -> dict[str, StudentRecord]:
    course = store.course
    if student_id is None:
        submitters = course.list_student_ids("submitted", assignment_id)
    else:
        has_submitted = course.get_directory("submitted", assignment_id, student_id).is_dir()
        submitters = [student_id] if has_submitted else []
    return {each: StudentRecord(each) for each in submitters} | read_students(store, student_id)


def _create_result(student: StudentRecord) -> StudentResult:
    details = student.first_name, student.last_name, student.email, student.lms_user_id
    first_name, last_name, email, lms_user_id = (value or "" for value in details)
    return StudentResult(student.id, first_name, last_name, email, lms_user_id)


def _add_submission(
    result: StudentResult, submission: StoredSubmission, plans: GradingPlans
) -> None:
    record = submission.record
    result.submitted_at, result.notes = submission.row.timestamp, record.notes
    result.grades = get_counted_grades(submission)
    comments = submission.comments.items()
    result.comments = {cell: row.manual_comment for cell, row in comments if row.manual_comment}
    result.version_number = record.version_number or None
    result.missing_questions = set(record.missing_questions)
    if plan := plans.get_plan(record.version_number):
        result.replaced_questions = plan.replaced_questions
