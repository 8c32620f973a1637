"""Checks the id that a notebook asks students to type against who submitted it."""

from collections import defaultdict
from collections.abc import Mapping

from autograder.grading.gradebook_update import update_review_flag
from autograder.review_reasons import ReviewCode, ReviewReason
from autograder.storage.import_state import read_all_import_states
from autograder.storage.records import GradingRecord
from autograder.storage.store import Store
from autograder.storage.students import read_students
from autograder.storage.submissions import StoredSubmissions

MAX_LISTED_STUDENTS = 5
MIN_MATCHED_FRACTION = 0.25


def check_typed_ids(store: Store, submissions: StoredSubmissions) -> bool:
    """Update each submission's identity reasons. Return False if the ids cannot be compared.

    That is so if few students typed an id that the course knows them by.
    """
    assignment = submissions.assignment
    # The other submissions' directories have been renamed or removed.
    present = submissions.keys() & store.course.list_student_ids("submitted", assignment.id)
    checker = _IdChecker({key: submissions[key].record for key in present}, _read_known_ids(store))
    for student_id, submission in submissions.items():
        previous_reasons = submission.record.review_reasons
        reason = checker.find_problem(student_id) if student_id in present else None
        submission.record.identity_reasons = [reason] if reason else []
        submission.record.needs_id_check = False
        update_review_flag(submission, previous_reasons)
    submissions.save()
    return checker.is_comparable


def _read_known_ids(store: Store) -> dict[str, set[str]]:
    """Return every id that each student might reasonably type."""
    known_ids: dict[str, set[str]] = defaultdict(set)
    for student in read_students(store).values():
        known_ids[student.id].update(filter(None, [student.id, student.lms_user_id, student.email]))
    for state in read_all_import_states(store):
        for student_id, aliases in state.aliases.items():
            known_ids[student_id].update([student_id, *aliases])
    return {
        student_id: {_normalize_id(form) for each in ids for form in (each, each.partition("@")[0])}
        for student_id, ids in known_ids.items()
    }


def _normalize_id(text: str) -> str:
    return text.strip().casefold().lstrip("0")


class _IdChecker:
    def __init__(self, records: Mapping[str, GradingRecord], known_ids: Mapping[str, set[str]]):
        self._records = records
        self._owners = {each: student_id for student_id, ids in known_ids.items() for each in ids}
        typed_ids = {key: record.typed_id for key, record in records.items() if record.typed_id}
        self._submitters: dict[str, list[str]] = defaultdict(list)
        for student_id, typed_id in sorted(typed_ids.items()):
            self._submitters[typed_id].append(student_id)
        self._matched = {
            student_id
            for student_id, typed_id in typed_ids.items()
            if _normalize_id(typed_id) in known_ids.get(student_id, ())
        }
        self.is_comparable = len(self._matched) >= MIN_MATCHED_FRACTION * len(typed_ids)

    def find_problem(self, student_id: str) -> ReviewReason | None:
        record = self._records[student_id]
        typed_id = record.typed_id
        submitters = self._submitters.get(typed_id, [])[: MAX_LISTED_STUDENTS + 2]
        if others := [other for other in submitters if other != student_id]:
            suffix = " and more" if len(others) > MAX_LISTED_STUDENTS else ""
            students = ", ".join(others[:MAX_LISTED_STUDENTS]) + suffix
            return ReviewReason(ReviewCode.ID_SHARED, {"typed_id": typed_id, "students": students})
        if not record.score_depends_on_id or student_id in self._matched:
            return None
        if not typed_id:
            return ReviewReason(ReviewCode.ID_BLANK)
        if owner := self._owners.get(_normalize_id(typed_id)):
            return ReviewReason(ReviewCode.ID_OF_OTHER, {"typed_id": typed_id, "student": owner})
        if self.is_comparable:
            return ReviewReason(
                ReviewCode.ID_UNKNOWN, {"typed_id": typed_id, "student": student_id}
            )
        return None
