"""Writes `release/NAME/`, the snapshot, the gradebook and the exchange in one transaction."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nbgrader.converters import GenerateAssignment
from nbgrader.utils import temp_attrs

from autograder.config import get_config_value
from autograder.course import Course
from autograder.engine.processes.scratch import write_files
from autograder.errors import NotFoundError
from autograder.filesystem import set_permissions
from autograder.release import exchange
from autograder.release.change_notes import describe_changes, require_decisions
from autograder.release.solution_check import check_solution
from autograder.release.student_files import StudentFiles, build_student_files
from autograder.storage.assignments import (
    count_submissions,
    create_assignment,
    has_submissions,
    list_assignment_ids,
    read_assignment,
)
from autograder.storage.records import ChangeDecision
from autograder.storage.source_cells import write_source_cells
from autograder.storage.store import Store, read_store, write_store
from autograder.versions.decisions import ALL_QUESTIONS, list_earlier_releases, record_decision
from autograder.versions.history import VersionHistory
from autograder.versions.version import Version

Decisions = Mapping[str, ChangeDecision]
"""By label: "ID", "ID@N" or "*". See `record_decision`."""


@dataclass
class ReleaseSummary:
    directory: Path
    withheld_files: dict[str, str]
    """The source files that students do not receive, each with the reason."""
    version_number: int | None = None
    check_notes: list[str] = field(default_factory=list)
    change_notes: list[str] = field(default_factory=list)
    """What the release means for students who have an earlier version."""
    is_in_exchange: bool = False

    def describe(self) -> list[str]:
        withheld = self.withheld_files.items()
        lines = [*self.check_notes, *(f"Not released: {path}, as {why}." for path, why in withheld)]
        lines += self.change_notes
        if self.version_number:
            version = f"version {self.version_number}"
            lines.append(f"The student version ({version}) is in {self.directory}")
        if self.is_in_exchange:
            lines.append(
                "Give students that whole directory, or let them fetch it from the exchange."
            )
        return lines


def release_assignment(
    course: Course, assignment_id: str, decisions: Decisions | None = None
) -> ReleaseSummary:
    """Check the model solution, generate the student version, and put it in the exchange.

    Raises `DecisionRequiredError` if a question's wording and its test have both changed since a
    version that students may have, unless `decisions` covers that change.
    """
    with write_store(course) as store:
        student_files = _build_files(course, assignment_id)
        student_files.version.is_distributed = True
        history, previous = _add_version(store, student_files, decisions or {})
        in_use = _is_in_use(store, assignment_id)
        releases = [
            each for each in list_earlier_releases(history) if in_use or each.is_distributed
        ]
        require_decisions(history, releases, decisions or {})
        check_notes = check_solution(course, student_files)
        summary = _publish(store, student_files, history, previous)
        summary.check_notes = check_notes
        summary.is_in_exchange = exchange.is_configured(course)
        if summary.is_in_exchange:
            exchange.copy_release(store, assignment_id)
    return summary


def generate_assignment(
    course: Course, assignment_id: str, decisions: Decisions | None = None
) -> ReleaseSummary:
    """Do what `nbgrader generate_assignment --force` does, and keep the version.

    It runs no code and does not use the exchange. Undecided changes are described, not rejected.
    """
    with write_store(course) as store:
        student_files = _build_files(course, assignment_id)
        history, previous = _add_version(store, student_files, decisions or {})
        return _publish(store, student_files, history, previous)


def generate_files_only(course: Course, assignment_id: str) -> ReleaseSummary:
    """Do what `nbgrader generate_assignment --no-db` does."""
    with write_store(course) as store:
        return _write_release_directory(store, _build_files(course, assignment_id))


def snapshot_source(course: Course, assignment_id: str) -> None:
    """Keep the solutions of the released version. Call this before overwriting its source."""
    with write_store(course) as store:
        if VersionHistory(store, assignment_id).versions:
            VersionHistory.read_with_source(store, assignment_id).save(store)


def is_distributed(course: Course, assignment_id: str) -> bool:
    """Return whether there is any evidence that students have the assignment."""
    with read_store(course) as store:
        if _is_in_use(store, assignment_id):
            return True
        return any(each.is_distributed for each in VersionHistory(store, assignment_id).versions)


def _is_in_use(store: Store, assignment_id: str) -> bool:
    """Return whether the assignment is in the exchange, or has a due date or a submission."""
    if exchange.has_release(store.course, assignment_id) or has_submissions(store, assignment_id):
        return True
    is_known = assignment_id in list_assignment_ids(store)
    return is_known and read_assignment(store, assignment_id).due_date is not None


def _build_files(course: Course, assignment_id: str) -> StudentFiles:
    _run_hook(course, assignment_id, "run_pre_convert_hook")
    return build_student_files(course.get_directory("source", assignment_id), course, assignment_id)


def _run_hook(course: Course, assignment_id: str, method_name: str) -> None:
    with temp_attrs(course.coursedir, assignment_id=assignment_id, student_id="."):
        converter = GenerateAssignment(coursedir=course.coursedir, config=course.config)
        directory = course.get_directory("source", assignment_id)
        converter.notebooks = list(map(str, directory.glob("*.ipynb")))
        getattr(converter, method_name)()


def _add_version(
    store: Store, student_files: StudentFiles, decisions: Decisions
) -> tuple[VersionHistory, Version | None]:
    """Return the history with the new version, and the version that was current before."""
    history = VersionHistory(store, student_files.version.assignment_id)
    previous = history.current if history.versions else None
    history.add_version(student_files.version)
    # The wildcard applies to whatever the other labels leave undecided.
    for label in sorted(decisions, key=lambda label: label == ALL_QUESTIONS):
        record_decision(history, label, decisions[label])
    return history, previous


def _publish(
    store: Store, student_files: StudentFiles, history: VersionHistory, previous: Version | None
) -> ReleaseSummary:
    assignment_id = history.assignment_id
    _ensure_assignment_exists(store, assignment_id)
    write_source_cells(store, assignment_id, history.current.plan.notebooks)
    history.save(store)
    summary = _write_release_directory(store, student_files)
    summary.version_number = history.current.number
    summary.change_notes = describe_changes(history, previous)
    if summary.change_notes and count_submissions(store, assignment_id):
        summary.change_notes.append(f"Next: autograder grade {assignment_id}")
    return summary


def _write_release_directory(store: Store, student_files: StudentFiles) -> ReleaseSummary:
    course, assignment_id = store.course, student_files.version.assignment_id
    directory = course.get_directory("release", assignment_id)
    write_files(staged := store.files.get_staging_path(), student_files.files)
    file_mode = course.get_file_mode("GenerateAssignment", 644)
    set_permissions(staged, file_mode, course.coursedir.groupshared)
    store.files.replace(staged, directory)
    _run_hook(course, assignment_id, "run_post_convert_hook")
    return ReleaseSummary(directory, student_files.withheld_files)


def _ensure_assignment_exists(store: Store, assignment_id: str) -> None:
    if assignment_id in list_assignment_ids(store):
        return
    if not get_config_value(store.course.config, "create_assignment", True, "GenerateAssignment"):
        raise NotFoundError(
            f"The gradebook has no assignment {assignment_id!r}, and create_assignment is off. "
            f"Run: nbgrader db assignment add {assignment_id}"
        )
    create_assignment(store, assignment_id)
