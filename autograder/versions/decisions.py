"""Finds the changes that need a decision, and records `--corrected` and `--replaced`."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from autograder.errors import NotFoundError
from autograder.storage.records import CellId, ChangeDecision
from autograder.storage.versions import ChangeId
from autograder.versions.history import VersionHistory
from autograder.versions.mapping import Revision, drop_unreleased, list_revisions, map_questions
from autograder.versions.version import Version

ALL_QUESTIONS = "*"


def list_earlier_releases(history: VersionHistory) -> list[Version]:
    """Return the versions that students may have, and that differ from the current one."""
    stamp = history.current.stamp
    return [each for each in history.versions if each.released_notebooks and each.stamp != stamp]


def find_open_changes(history: VersionHistory, versions: Iterable[Version]) -> list[ChangeId]:
    """Return the undecided changes that affect students who received any of `versions`."""
    mappings = (each for version in versions for each in map_questions(history, version).values())
    return sorted({change for mapping in mappings for change in mapping.open_changes})


def record_decision(history: VersionHistory, label: str, decision: ChangeDecision) -> None:
    """Apply `decision` to the change that `label` names.

    "ID@N" is the change to question ID in version N. "ID" is its latest undecided change, or else
    its latest change. "*" is every undecided change.
    """
    if label == ALL_QUESTIONS:
        # Deciding one change can make an earlier rewording matter.
        while changes := find_open_changes(history, list_earlier_releases(history)):
            history.decisions |= dict.fromkeys(changes, decision)
        return
    grade_id, _, number = label.partition("@")
    changes = [
        change
        for change in _list_changes(history, grade_id)
        if number in ("", str(change.version_number))
    ]
    if not changes:
        raise NotFoundError(f"No version words {label} differently, so there is nothing to decide.")
    open_changes = find_open_changes(history, history.versions)
    latest = max(changes, key=lambda change: (change in open_changes, change.version_number))
    history.decisions[latest] = decision


def _list_changes(history: VersionHistory, grade_id: str) -> set[ChangeId]:
    """Return each change to the wording or the environment of the question `grade_id`."""
    steps = [
        (cell_id, earlier, later)
        for cell_id in history.current.questions
        for earlier, later in _list_steps(history, cell_id)
    ]
    current_ids = [cell_id.grade_id for cell_id in history.current.questions]
    if grade_id not in {*current_ids, *(later.question.grade_id for _, _, later in steps)}:
        raise NotFoundError(
            f"{history.assignment_id} has no graded cell {grade_id!r}. "
            f"It has: {', '.join(current_ids)}."
        )
    return {
        later.change_id
        for cell_id, earlier, later in steps
        if grade_id in (cell_id.grade_id, later.question.grade_id)
        and not (
            earlier.question.has_same_wording(later.question)
            and earlier.has_same_environment(later)
        )
    }


def _list_steps(history: VersionHistory, cell_id: CellId) -> Iterator[tuple[Revision, Revision]]:
    for version in history.versions:
        yield from pairwise(drop_unreleased(list_revisions(history, version, cell_id)))
