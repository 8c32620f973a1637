"""The grades that came back from manual grading sheets, and who is assigned which answer."""

import hashlib
import secrets
from dataclasses import dataclass

from autograder.storage.records import AnswerRevision, SheetAnswer, SheetSettings
from autograder.storage.schema import SHEET_ANSWERS, SHEET_SETTINGS
from autograder.storage.store import Store
from autograder.storage.submissions import StoredSubmission


@dataclass
class SheetState:
    settings: SheetSettings
    answers: dict[str, SheetAnswer]
    """By the token that identifies the answer in a sheet."""

    def compute_token(self, *parts: str) -> str:
        """Return an opaque id that no other course or assignment uses.

        Sheets that graders hold contain these tokens, so the formula must not change.
        """
        return hashlib.sha256(ascii((self.settings.secret, parts)).encode()).hexdigest()[:16]

    def find_applied_revision(
        self, key: str, submission: StoredSubmission
    ) -> AnswerRevision | None:
        """Return the revision of the answer `key` whose score is in the gradebook, if any."""
        answer, work_digest = self.answers[key], submission.record.work_digest
        row = submission.grades.get(answer.cell_id)
        if row is None or row.manual_score is None:
            return None
        # Without a digest, as after stock nbgrader, the graded work may be any of them.
        tokens = [self.compute_token(key, work_digest)] if work_digest else answer.revisions
        revisions = filter(None, map(answer.revisions.get, tokens))
        return next(
            (r for r in revisions if r.applied and r.applied.score == row.manual_score), None
        )


def read_sheet_state(store: Store, assignment_id: str) -> SheetState:
    settings = SHEET_SETTINGS.read(store.session, assignment_id).get("")
    answers = SHEET_ANSWERS.read(store.session, assignment_id)
    return SheetState(settings or SheetSettings(secrets.token_hex(16)), answers)


def write_sheet_state(store: Store, assignment_id: str, state: SheetState) -> None:
    if state.answers or state.settings.graders:
        SHEET_SETTINGS.write(store.session, assignment_id, {"": state.settings})
        SHEET_ANSWERS.write(store.session, assignment_id, state.answers)


def rename_sheet_notebook(store: Store, assignment_id: str, old_id: str, new_id: str) -> None:
    state = read_sheet_state(store, assignment_id)
    for answer in state.answers.values():
        answer.cell_id = answer.cell_id.rename_notebook(old_id, new_id)
    state.settings.graders = [
        (cell_id.rename_notebook(old_id, new_id), graders)
        for cell_id, graders in state.settings.graders
    ]
    write_sheet_state(store, assignment_id, state)
