"""Converts a row of `autograder_marking`, which held an assignment's whole register."""

from typing import Any

from autograder.storage.assignments import list_assignment_ids, read_assignment
from autograder.storage.records import (
    AnswerRevision,
    AppliedGrade,
    CellId,
    GradeConflict,
    SheetAnswer,
    SheetGrade,
    SheetSettings,
)
from autograder.storage.sheet_grades import SheetState, write_sheet_state
from autograder.storage.store import Store

Json = dict[str, Any]


def migrate_register(store: Store, assignment_id: str, register: Json) -> None:
    is_known = assignment_id in list_assignment_ids(store)
    cell_ids = list(read_assignment(store, assignment_id).points) if is_known else []
    graders = {_find_cell(name, cell_ids): each for name, each in register["markers"].items()}
    settings = SheetSettings(
        register["secret"], list(graders.items()), register["named"], register["renamed"]
    )
    answers = {key: _convert_entry(entry, cell_ids) for key, entry in register["entries"].items()}
    write_sheet_state(store, assignment_id, SheetState(settings, answers))


def _find_cell(question: str, cell_ids: list[CellId]) -> CellId:
    """The register kept a notebook's old name after a rename."""
    notebook_id, _, grade_id = question.rpartition("/")
    matches = [cell_id for cell_id in cell_ids if cell_id.grade_id == grade_id]
    is_renamed = len(matches) == 1 and all(each.notebook_id != notebook_id for each in cell_ids)
    return matches[0] if is_renamed else CellId(notebook_id, grade_id)


def _convert_entry(entry: Json, cell_ids: list[CellId]) -> SheetAnswer:
    answer = SheetAnswer(entry["student"], _find_cell(entry["question"], cell_ids), entry["marker"])
    for grader, mark in entry["marks"].items():
        answer.revisions.setdefault(mark["version"], AnswerRevision()).grades[grader] = SheetGrade(
            *(mark["at"], mark["out_of"], mark["items"], mark["extra"]),
            *(mark["from_full"], mark["comment"], mark["overruled"]),
        )
    if written := entry["written"]:
        revision = answer.revisions.setdefault(written["version"], AnswerRevision())
        # The register kept only each grader's latest grade, which may be for a later submission.
        score = written["score"] if written["marker"] in revision.grades else None
        revision.applied = AppliedGrade(written["marker"], score, written["comment"])
    if entry["dispute"]:
        timestamps, formgrader_score = entry["dispute"]
        token = entry["marks"][timestamps[0][0]]["version"]
        answer.revisions[token].conflict = GradeConflict(dict(timestamps), formgrader_score)
    return answer
