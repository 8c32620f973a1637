"""Decides who gets 0 from `--missing-as-zero`."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

from autograder.grading.results import AssignmentResults, Status, StudentResult
from autograder.storage.assignments import read_assignment
from autograder.storage.store import Store
from autograder.storage.submissions import read_extensions


class MissingWorkPolicy:
    """Missing work gets 0 only if that is enabled, and never before the student's own deadline."""

    def __init__(
        self, store: Store, assignments: list[AssignmentResults], is_enabled: bool
    ) -> None:
        self._is_enabled, self._assignments = is_enabled, assignments
        self._now = datetime.now(UTC).replace(tzinfo=None)
        self._not_due_ids: dict[str, set[str]] = defaultdict(set)
        self._open_assignment_ids: set[str] = set()
        for results in assignments if is_enabled else ():
            assignment = read_assignment(store, results.assignment_id)
            if due_date := assignment.due_date:
                if due_date > self._now:
                    self._open_assignment_ids.add(assignment.id)
                extensions = read_extensions(store, assignment)
                for student_id in results.students:
                    deadline = due_date + extensions.get(student_id, timedelta())
                    self.add_deadline(assignment.id, student_id, deadline)

    def add_deadline(self, assignment_id: str, student_id: str, utc_deadline: datetime) -> None:
        if utc_deadline > self._now:
            self._not_due_ids[assignment_id].add(student_id)

    def gives_zero(self, assignment_id: str, result: StudentResult) -> bool:
        return (
            self._is_enabled
            and result.status is Status.NOT_SUBMITTED
            and assignment_id not in self._open_assignment_ids
            and result.student_id not in self._not_due_ids[assignment_id]
        )

    def describe_exemptions(self) -> list[str]:
        notes = []
        for results in self._assignments if self._is_enabled else ():
            missing = results.filter_by_status(Status.NOT_SUBMITTED)
            if ids := [
                e.student_id for e in missing if not self.gives_zero(results.assignment_id, e)
            ]:
                notes.append(
                    f"{results.assignment_id}: no 0 before their deadline: {', '.join(ids)}."
                )
        return notes
