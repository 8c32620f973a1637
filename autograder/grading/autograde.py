"""Grades every submission of an assignment that is new, changed, or was graded with other tests."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from fnmatch import fnmatchcase

from autograder.config import get_config_value
from autograder.course import Course
from autograder.engine.plan import Plan
from autograder.errors import ConfigurationError, NotFoundError, PreconditionError
from autograder.grading.batch import Batch, GradingContext
from autograder.grading.identities import check_typed_ids
from autograder.grading.late_policy import load_penalty_function
from autograder.grading.lateness import sync_late_penalties
from autograder.grading.staleness import StalenessChecker
from autograder.grading.status import find_undecided_rubrics, get_open_review_reasons
from autograder.grading.summary import GradingSummary
from autograder.grading.workers import Workers, start_workers
from autograder.review_reasons import ReviewCode, ReviewReason
from autograder.storage.assignments import Assignment, read_assignment
from autograder.storage.source_cells import write_source_cells
from autograder.storage.store import Store, write_store
from autograder.storage.students import read_students
from autograder.storage.submissions import StoredSubmissions, read_grading_records
from autograder.storage.submitted_files import read_submitted_files
from autograder.versions.detection import VersionDetector
from autograder.versions.grading_plan import GradingPlan, GradingPlans
from autograder.versions.history import VersionHistory

VersionGroups = dict[GradingPlan, dict[str, list[ReviewReason]]]
"""The students of each plan, with any doubt about their version."""


def grade_assignment(
    course: Course,
    assignment_id: str,
    student_id: str | None = None,
    *,
    force: bool = False,
    workers: Workers | None = None,
    on_progress: Callable[[int], None] = lambda total_count: None,
) -> GradingSummary:
    """Grade the submissions that need it, or all of them with `force`.

    `student_id` may be a glob pattern. `workers` defaults to sandboxed ones on every local core.
    `on_progress` is called once for each submission, with the number of submissions.
    """
    load_penalty_function(course)  # A faulty plugin is rejected before grading, not after it.
    with ExitStack() as stack:
        workers = workers or stack.enter_context(closing(start_workers()))
        store = stack.enter_context(write_store(course))
        assignment = read_assignment(store, assignment_id)
        student_ids = _select_students(store, assignment_id, student_id)
        plans = GradingPlans(_sync_source(store, assignment))
        summary = GradingSummary.create(course, plans.history.current.plan, len(student_ids))
        assignment = read_assignment(store, assignment_id)
        context = GradingContext(
            *(store, assignment, workers, StalenessChecker(store, plans)),
            *(read_grading_records(store, assignment), summary, force),
            on_progress=lambda: on_progress(len(student_ids)),
        )
        for plan, version_reasons in _group_by_version(course, plans, student_ids).items():
            Batch(context, plan, version_reasons).grade()
            summary.version_counts[plan.version_number] = len(version_reasons)
        _finish_class(store, assignment, plans, summary)
    return summary


def check_kernel_language(plan: Plan) -> None:
    for notebook in plan.notebooks:
        kernel = notebook.metadata.get("kernelspec", {})
        if kernel.get("language", "python").casefold() != "python":
            raise ConfigurationError(
                f"{notebook.name}.ipynb uses the kernel {kernel.get('name')!r}, and this grader "
                "runs only Python. Set c.Autograder.replace_autograde = False, and use "
                "`nbgrader autograde`."
            )


def _select_students(store: Store, assignment_id: str, pattern: str | None) -> list[str]:
    course = store.course
    pattern = pattern or course.coursedir.student_id
    student_ids = [
        each
        for each in course.list_student_ids("submitted", assignment_id)
        if not course.is_student_excluded(each) and (each == pattern or fnmatchcase(each, pattern))
    ]
    if not student_ids:
        raise NotFoundError(
            f"There is nothing in {course.get_directory('submitted', assignment_id, pattern)}. "
            f"Get submissions with `autograder import {assignment_id} PATH` or "
            f"`nbgrader collect {assignment_id}`."
        )
    if not get_config_value(course.config, "create_student", True, "Autograde") and (
        unknown_ids := sorted(set(student_ids) - read_students(store).keys())
    ):
        raise NotFoundError(
            f"The gradebook has no student {unknown_ids[0]!r}, and create_student is off. "
            f"Run: nbgrader db student add {unknown_ids[0]}"
        )
    return student_ids


def _sync_source(store: Store, assignment: Assignment) -> VersionHistory:
    """Apply corrected tests and points. Added or removed questions need a release first."""
    history = VersionHistory(store, assignment.id)
    history.add_source()
    current = history.current
    check_kernel_language(current.plan)
    has_same_notebooks = assignment.notebook_row_ids.keys() == current.notebooks.keys()
    if not has_same_notebooks or assignment.points.keys() != current.questions.keys():
        raise PreconditionError(
            f"The source of {assignment.id} has other notebooks or graded cells than were "
            f"released. Undo that, or run: autograder release {assignment.id}"
        )
    write_source_cells(store, assignment.id, current.plan.notebooks)
    history.save(store)
    store.commit()
    return history


def _group_by_version(course: Course, plans: GradingPlans, student_ids: list[str]) -> VersionGroups:
    history = plans.history
    if len(history.versions) == 1:
        return {plans.get_plan_for(history.current): {each: [] for each in student_ids}}
    detector = VersionDetector(history.versions)
    groups: VersionGroups = defaultdict(dict)
    for student_id in student_ids:
        files = read_submitted_files(course, history.assignment_id, student_id).files
        plan, *others = map(plans.get_plan_for, detector.find_candidates(files))
        rivals = [p.version_number for p in others if p.scoring_inputs != plan.scoring_inputs]
        parameters = {"version": plan.version_number, "others": " or ".join(map(str, rivals))}
        reasons = [ReviewReason(ReviewCode.VERSION_AMBIGUOUS, parameters)] if rivals else []
        groups[plan][student_id] = reasons
    return dict(sorted(groups.items(), key=lambda group: group[0].version_number))


def _finish_class(
    store: Store, assignment: Assignment, plans: GradingPlans, summary: GradingSummary
) -> None:
    """Run the checks that need the whole class, and list the open reviews in `summary`."""
    current = plans.history.current
    summary.current_version = current.number
    submissions = StoredSubmissions(store, assignment)
    if any(notebook.id_variable for notebook in current.plan.notebooks):
        summary.are_ids_comparable = check_typed_ids(store, submissions)
    late = sync_late_penalties(store, submissions)
    summary.unknown_lateness_count = sum(each.is_penalty_uncertain for each in late.values())
    for student_id, submission in submissions.items():
        reasons = [*get_open_review_reasons(submission), *find_undecided_rubrics(plans, submission)]
        if reasons:
            summary.review_reasons[student_id] = reasons
