"""The JSON format in which a sheet saves its grades, and loading such a file."""

import json
import math
from pathlib import Path
from typing import Annotated, Any

import msgspec

from autograder.errors import InputError
from autograder.storage.records import AnswerRevision, SheetGrade
from autograder.storage.sheet_grades import SheetState

MAX_FILE_BYTES = 50 * 2**20
MAX_TIMESTAMP_MS = 10**14


class SavedGrade(msgspec.Struct):
    """One grade as `sheet.js` saves it. Sheets that graders hold fix these keys."""

    revision_token: str = msgspec.field(name="version")
    timestamp_ms: Annotated[int, msgspec.Meta(ge=0, lt=MAX_TIMESTAMP_MS)] = msgspec.field(name="at")
    points: float = msgspec.field(name="out_of")
    item_names: list[str] = msgspec.field(name="items")
    adjustment: float = msgspec.field(name="extra")
    starts_from_full: bool = msgspec.field(name="from_full")
    comment: str
    is_finished: bool = msgspec.field(name="done", default=True)

    def __post_init__(self) -> None:
        if not math.isfinite(self.adjustment + self.points):
            raise ValueError("extra and out_of must be finite")

    def to_sheet_grade(self) -> SheetGrade:
        return SheetGrade(
            *(self.timestamp_ms, self.points, list(dict.fromkeys(self.item_names))),
            *(
                self.adjustment,
                self.starts_from_full,
                self.comment.encode(errors="replace").decode(),
            ),
        )


class _SavedFile(msgspec.Struct):
    grader: str = msgspec.field(name="marker")
    sheet_token: str = msgspec.field(name="sheet")
    assignment_id: str = msgspec.field(name="assignment")
    grades: dict[str, dict[str, Any]] = msgspec.field(name="marks")


def encode_saved_grade(grade: SheetGrade, revision_token: str) -> dict[str, Any]:
    saved = SavedGrade(
        *(revision_token, grade.timestamp_ms, grade.points, grade.item_names),
        *(grade.adjustment, grade.starts_from_full, grade.comment),
    )
    return msgspec.to_builtins(saved)


def load_returned_grades(state: SheetState, path: Path, assignment_id: str) -> int:
    """Add each grade that is newer than its grader's last one. Return the number unfinished."""
    saved, grades = _read_file(path)
    is_own_sheet = saved.sheet_token == state.compute_token("sheet", saved.grader)
    if not is_own_sheet or grades.keys() - state.answers.keys():
        owner = saved.assignment_id if saved.assignment_id != assignment_id else "another course"
        raise InputError(f"{path} holds marks for {owner}, so nothing was changed. Leave it out.")
    for key, grade in grades.items():
        revision = state.answers[key].revisions.setdefault(grade.revision_token, AnswerRevision())
        known = revision.grades.get(saved.grader)
        if known is None or grade.timestamp_ms > known.timestamp_ms:
            revision.grades[saved.grader] = grade.to_sheet_grade()
    return len(saved.grades) - len(grades)


def _read_file(path: Path) -> tuple[_SavedFile, dict[str, SavedGrade]]:
    """Return the file, and its finished grades by answer key."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"larger than {MAX_FILE_BYTES} bytes")
        # Unlike msgspec, the standard parser accepts the UTF-16 that some editors save.
        saved = msgspec.convert(json.loads(path.read_bytes()), _SavedFile)
        finished = {key: grade for key, grade in saved.grades.items() if grade["done"]}
        return saved, msgspec.convert(finished, dict[str, SavedGrade])
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, RecursionError, OverflowError) as error:
        raise InputError(
            f'{path} is not a file of marks, so nothing was changed. A marker gets one from "Save '
            'marks" in their sheet.'
        ) from error
