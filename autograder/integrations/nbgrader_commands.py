"""Puts this package behind nbgrader's own commands, and so behind formgrader's buttons.

Whole methods are replaced, since nbgrader deletes a directory, or gives up on a renamed notebook,
before any configurable step has run.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.converters import (
    Autograde,
    BaseConverter,
    GenerateAssignment,
    GenerateFeedback,
    NbGraderException,
)
from nbgrader.exchange.default import ExchangeReleaseAssignment, ExchangeReleaseFeedback
from nbgrader.utils import temp_attrs

from autograder.course import Course, Step
from autograder.errors import AutograderError, PreconditionError, ReleaseError, translate_os_errors
from autograder.filesystem import read_directory
from autograder.grading.autograde import grade_assignment
from autograder.grading.lateness import sync_late_penalties
from autograder.grading.result_builder import build_results, read_results
from autograder.grading.results import Status
from autograder.grading.workers import start_workers
from autograder.notebook.leak_detection import SolutionLeakDetector
from autograder.release.publishing import generate_assignment, generate_files_only
from autograder.storage.assignments import list_assignment_ids, read_assignment
from autograder.storage.records import GradingRecord
from autograder.storage.store import lock_course, write_store
from autograder.storage.submissions import StoredSubmissions
from autograder.timestamps import parse_time, to_naive_utc

Original = Callable[[], Any]
"""Calls nbgrader's own method."""


@cache
def install_overrides() -> None:
    _override_method(Autograde, "start", _autograde)
    _override_method(GenerateAssignment, "start", _generate_assignment)
    _override_method(GenerateFeedback, "init_destination", _init_feedback_if_graded)
    _override_method(ExchangeReleaseAssignment, "copy_files", _release_assignment_if_safe)
    _override_method(ExchangeReleaseFeedback, "copy_files", _release_current_feedback)
    if module := sys.modules.get("nbgrader.apps.exportapp"):
        _override_method(module.ExportApp, "start", _export_if_final)
    original = Gradebook.update_or_create_assignment

    def update_with_parsed_due_date(gradebook: Gradebook, name: str, **fields: Any) -> Any:
        if isinstance(text := fields.get("duedate"), str) and text:
            try:
                fields["duedate"] = to_naive_utc(parse_time(text, default_zone=UTC))
            except AutograderError as error:
                if _is_in_jupyter_server():
                    raise
                sys.exit(f"Error: {error}")
        return original(gradebook, name, **fields)

    Gradebook.update_or_create_assignment = update_with_parsed_due_date


def _is_in_jupyter_server() -> bool:
    module = sys.modules.get("jupyter_server.serverapp")
    return bool(module and module.ServerApp.initialized())


def _override_method(owner: type, name: str, override: Callable[..., Any]) -> None:
    """Apply only to a course with the plugin, since one Jupyter server may serve several."""
    original = getattr(owner, name)

    def dispatch(step: Any, *args: Any) -> Any:
        if "replace_autograde" not in step.config.get("Autograder", {}):
            return original(step, *args)
        with _report_errors(step):
            course = Course(step.coursedir, step.config)
            return override(course, step, lambda: original(step, *args), *args)

    setattr(owner, name, dispatch)


@contextmanager
def _report_errors(step: Any) -> Iterator[None]:
    try:
        with translate_os_errors():
            yield
    except AutograderError as error:
        if not isinstance(step, BaseConverter):
            step.fail(str(error))
        step.log.error(str(error))
        raise NbGraderException(str(error)) from None


def _match_assignments(course: Course, step: Step) -> list[str]:
    """Return the assignments that nbgrader's argument selects. It may be a glob pattern."""
    pattern = course.coursedir.assignment_id
    assignment_ids = course.list_assignment_ids(step)
    return [each for each in assignment_ids if fnmatchcase(each, pattern)] or [pattern]


def _autograde(course: Course, step: Any, original: Original) -> None:
    assignment_ids = _match_assignments(course, "submitted")
    if not course.settings.grader.replace_autograde:
        _autograde_with_nbgrader(course, assignment_ids, original)
        return
    pattern = course.coursedir.student_id
    with_submissions = [
        assignment_id
        for assignment_id in assignment_ids
        if any(fnmatchcase(s, pattern) for s in course.list_student_ids("submitted", assignment_id))
    ]
    with closing(start_workers(sandbox=course.settings.grader.sandbox)) as workers:
        for assignment_id in with_submissions or assignment_ids:
            summary = grade_assignment(course, assignment_id, force=step.force, workers=workers)
            for line in summary.describe():
                step.log.info(line)


def _autograde_with_nbgrader(course: Course, assignment_ids: list[str], original: Original) -> None:
    """Clear the grading record of each submission that nbgrader's own engine rescores."""
    with lock_course(course):
        before = {each: _list_graded_copies(course, each) for each in assignment_ids}
        try:
            original()
        finally:
            for assignment_id, copies in before.items():
                if new_copies := _list_graded_copies(course, assignment_id) - copies:
                    _clear_records(course, assignment_id, {student for student, _ in new_copies})


def _list_graded_copies(course: Course, assignment_id: str) -> set[tuple[str, int]]:
    return {
        (student_id, path.stat().st_mtime_ns)
        for student_id in course.list_student_ids("autograded", assignment_id)
        for path in course.get_directory("autograded", assignment_id, student_id).glob("*.ipynb")
    }


def _clear_records(course: Course, assignment_id: str, student_ids: set[str]) -> None:
    with write_store(course) as store:
        submissions = StoredSubmissions(store, read_assignment(store, assignment_id), student_ids)
        for submission in submissions.values():
            submission.record = GradingRecord()
        submissions.save()


def _generate_assignment(course: Course, step: Any, original: Original) -> None:
    for assignment_id in _match_assignments(course, "source"):
        if course.get_directory("release", assignment_id).exists() and not step.force:
            step.log.info(f"Skipping existing assignment: {assignment_id}")
            continue
        generate = generate_files_only if step.no_database else generate_assignment
        for line in generate(course, assignment_id).describe():
            step.log.info(line)


def _init_feedback_if_graded(
    course: Course, step: Any, original: Original, assignment_id: str, student_id: str
) -> bool:
    result = read_results(course, assignment_id, student_id).students.get(student_id)
    if result and result.status is not Status.NOT_GRADED:
        return original()
    step.log.warning(f"No new page for {student_id}: not graded yet. Autograde it first.")
    return False


def _release_current_feedback(course: Course, step: Any, original: Original) -> None:
    results = read_results(course, course.coursedir.assignment_id)
    stale_ids = [result.student_id for result in results.filter_by_status(Status.NOT_GRADED)]
    if stale_ids:
        step.log.warning(
            f"Not released, as their work is to be graded again: {', '.join(stale_ids)}"
        )
    excluded = ",".join(filter(None, [course.coursedir.student_id_exclude, *stale_ids]))
    with temp_attrs(course.coursedir, student_id_exclude=excluded):
        original()


def _export_if_final(course: Course, step: Any, original: Original) -> None:
    """nbgrader writes a number for every student, out of every question's points."""
    step.init_plugin()
    assignment_ids = set(map(str, step.plugin_inst.assignment))
    student_ids = set(map(str, step.plugin_inst.student))
    with write_store(course) as store:
        for assignment_id in list_assignment_ids(store):
            if assignment_ids and assignment_id not in assignment_ids:
                continue
            for result in build_results(store, assignment_id).students.values():
                is_final = result.status in (Status.GRADED, Status.NOT_SUBMITTED)
                is_selected = not student_ids or result.student_id in student_ids
                if is_selected and (not is_final or result.missing_questions):
                    state = "out of fewer points" if is_final else f"not final ({result.status})"
                    raise PreconditionError(
                        f"`nbgrader export` cannot show that the score of {result.student_id} on "
                        f"{assignment_id} is {state}. Run: autograder export"
                    )
            sync_late_penalties(
                store, StoredSubmissions(store, read_assignment(store, assignment_id))
            )
    original()


def _release_assignment_if_safe(course: Course, step: Any, original: Original) -> None:
    """Stock nbgrader may have generated the directory, or files may have been added to it."""
    detector = SolutionLeakDetector({}, course.config)
    for path, content in read_directory(Path(step.src_path), course.coursedir.ignore).items():
        is_notebook = path.endswith(".ipynb") and "/" not in path
        if reason := detector.find_leak("" if is_notebook else path, content):
            raise ReleaseError(
                f"{path} must not be released, as {reason}. "
                f"Run: autograder release {course.coursedir.assignment_id}"
            )
    original()
