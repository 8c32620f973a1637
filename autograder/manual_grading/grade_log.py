"""The table of every returned grade, with its grader and whether it is in the gradebook."""

from datetime import UTC, datetime

from autograder.manual_grading.answers import Answer
from autograder.storage.records import SheetGrade

HEADER = [
    *("student", "question", "answer", "marker", "time_utc"),
    *("score", "items", "comment", "status"),
]
LABEL_LENGTH = 6
"""The number of characters of an answer's key that an anonymous sheet shows."""


def build_grade_log(answers: list[Answer]) -> list[list[str]]:
    rows = [
        [
            *(answer.stored.student_id, answer.stored.cell_id.grade_id, answer.key[:LABEL_LENGTH]),
            grader,
            f"{datetime.fromtimestamp(grade.timestamp_ms // 1000, UTC):%Y-%m-%d %H:%M:%S}",
            "" if (score := answer.question.compute_score(grade)) is None else f"{score:g}",
            *("; ".join(grade.item_names), grade.comment),
            _get_status(answer, grader, grade) if is_current else "on replaced work",
        ]
        for answer in answers
        for token, revision in answer.stored.revisions.items()
        for is_current in [token == answer.revision_token]
        for grader, grade in revision.grades.items()
    ]
    return [HEADER, *sorted(rows)]


def _get_status(answer: Answer, grader: str, grade: SheetGrade) -> str:
    revision = answer.revision
    if revision.conflict:
        return "held"
    if grade.is_overruled:
        return "overruled"
    if answer.has_formgrader_score:
        return "changed in formgrader"
    return (
        "in the gradebook" if revision.applied and revision.applied.grader == grader else "agrees"
    )
