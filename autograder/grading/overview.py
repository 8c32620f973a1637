"""The state of each assignment, what is not final, and the command to run next."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from autograder.course import Course
from autograder.grading.result_builder import build_results
from autograder.grading.results import AssignmentResults, Status
from autograder.review_reasons import ReviewCode
from autograder.storage.assignments import has_submissions, list_assignment_ids, read_assignment
from autograder.storage.store import Store, read_store

NEXT_COMMANDS = {
    Status.NOT_GRADED: "autograder grade {}",
    Status.NEEDS_REVIEW: "autograder reviewed {} STUDENT",
    Status.NEEDS_MANUAL_GRADE: "autograder marking {}",
}


@dataclass
class AssignmentOverview:
    assignment_id: str
    is_released: bool = False
    due_date: datetime | None = None
    results: AssignmentResults | None = None
    """None if nothing has been submitted."""

    def group_unfinished(self) -> dict[tuple[Status, str], list[str]]:
        """Return the ids of the students whose score is not final, by status and reason."""
        groups = defaultdict(list)
        for status in NEXT_COMMANDS:
            for result in self.results.filter_by_status(status) if self.results else ():
                groups[status, result.describe_reasons()].append(result.student_id)
        return groups

    def get_next_command(self) -> str:
        if not self.is_released:
            return f"autograder release {self.assignment_id}"
        if self.results is None:
            return f"autograder import {self.assignment_id} PATH"
        for status, command in NEXT_COMMANDS.items():
            results = self.results.filter_by_status(status)
            for reason in (reason for result in results for reason in result.reasons):
                # Accepting these scores one by one would hide the question.
                if reason.code is ReviewCode.QUESTION_CHANGED:
                    change = reason.parameters["change"]
                    options = f"--corrected {change} (or --replaced {change})"
                    return f"autograder release {self.assignment_id} {options}"
                if reason.code is ReviewCode.SUBMISSION_TIME_MISSING:
                    return f"autograder due {self.assignment_id} --accept-untimed"
                if reason.code is ReviewCode.UPLOAD_UNMATCHED:
                    return f"autograder import {self.assignment_id} PATH --match SENDER=STUDENT"
            if results:
                return command.format(self.assignment_id)
        return f"autograder feedback {self.assignment_id}, then autograder export"


def read_overviews(course: Course, assignment_ids: Sequence[str] = ()) -> list[AssignmentOverview]:
    """Describe `assignment_ids`, or every assignment in the gradebook or in source/."""
    with read_store(course) as store:
        released_ids, source_ids = list_assignment_ids(store), course.list_assignment_ids("source")
        return [
            AssignmentOverview(assignment_id)
            if assignment_id in source_ids and assignment_id not in released_ids
            else _build_overview(store, assignment_id)
            for assignment_id in assignment_ids or sorted({*released_ids, *source_ids})
        ]


def _build_overview(store: Store, assignment_id: str) -> AssignmentOverview:
    overview = AssignmentOverview(
        assignment_id, True, read_assignment(store, assignment_id).due_date
    )
    if has_submissions(store, assignment_id):
        overview.results = build_results(store, assignment_id)
    return overview
