"""Renders a grader's sheet: one HTML file that holds their answers, and needs no server."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from importlib.resources import files
from typing import Any

from markupsafe import Markup
from traitlets.config import Config

from autograder.grading.rubrics import ManualQuestion, ManualQuestions
from autograder.manual_grading.answer_cells import AnswerCellFinder
from autograder.manual_grading.answers import Answer
from autograder.manual_grading.grade_log import LABEL_LENGTH
from autograder.manual_grading.returned_grades import encode_saved_grade
from autograder.notebook.cells import Cell
from autograder.notebook.regions import REGION_KINDS, get_delimiters
from autograder.rendering import text
from autograder.rendering.cells import render_cell
from autograder.rendering.images import ImageLoader
from autograder.rendering.pages import render_page
from autograder.storage.records import StudentRecord
from autograder.storage.sheet_grades import SheetState
from autograder.storage.store import Store
from autograder.storage.students import read_students

MAX_OTHER_CELLS_LENGTH = 50_000
REDACTED = "[student]"

_IMAGE_PATH = re.compile(r"""((?:\]\(|src=["'])[\w./%-]+\.(?i:svg|png|jpe?g|gif|webp)\b)""")


class SheetRenderer:
    def __init__(self, store: Store, assignment_id: str, state: SheetState) -> None:
        self._assignment_id, self._state = assignment_id, state
        self._course = store.course
        self._students = read_students(store)
        self._finder = AnswerCellFinder(store.course, assignment_id)

    def render_sheets(self, questions: ManualQuestions, answers: list[Answer]) -> dict[str, bytes]:
        """Return the sheets by grader. Each also has the answers that its grader has finished."""
        graders = (grader for _, graders in self._state.settings.graders for grader in graders)
        entries: dict[str, dict[ManualQuestion, list[dict[str, Any]]]] = defaultdict(dict)
        entries.update({grader: {} for grader in graders})
        # In this order, each student's notebook is read once.
        for answer in sorted(answers, key=lambda answer: answer.stored.student_id):
            assigned = [answer.stored.assigned_grader] if answer.is_waiting else []
            for grader in {*answer.revision.grades, *assigned} if not answer.is_stale else ():
                entry = self._encode_answer(answer, grader)
                entries[grader].setdefault(answer.question, []).append(entry)
        order = list(questions.current)
        return {
            grader: self._render_sheet(
                grader,
                [
                    self._encode_question(question, by_question[question])
                    for question in sorted(
                        by_question, key=lambda q: (order.index(q.cell_id), q.version_number or 0)
                    )
                ],
            )
            for grader, by_question in entries.items()
        }

    def _render_sheet(self, grader: str, questions: list[dict[str, Any]]) -> bytes:
        data = {"assignment": self._assignment_id, "marker": grader, "questions": questions}
        data["sheet"] = self._state.compute_token("sheet", grader)
        script = (files("autograder.manual_grading") / "sheet.js").read_text(encoding="utf-8")
        return render_page(
            "sheet.html",
            assignment_id=self._assignment_id,
            grader=grader,
            # Without "<", nothing in the data can close its script element.
            data=Markup(json.dumps(data).replace("<", "\\u003c")),
            script=Markup(script),
            digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )

    def _encode_answer(self, answer: Answer, grader: str) -> dict[str, Any]:
        student = self._students[answer.stored.student_id]
        shows_names = self._state.settings.shows_names
        submitted = self._course.get_directory("submitted", self._assignment_id, student.id)
        images = ImageLoader(
            [submitted, self._course.get_directory("release", self._assignment_id)]
        )

        def redact_text(content: str) -> str:
            return content if shows_names else redact_student(content, student)

        def render_redacted_cell(cell: Cell) -> str:
            # An image's filename may have the student's id. Embedding replaces it.
            is_markdown = cell["cell_type"] == "markdown"
            parts = _IMAGE_PATH.split(cell["source"]) if is_markdown else [cell["source"]]
            parts[::2] = map(redact_text, parts[::2])
            return render_cell({**cell, "source": "".join(parts)}, cell["outputs"], images)

        cells = self._finder.find_cells(student.id, answer.question)
        other_text = "\n\n".join(cell["source"].strip("\n") for cell in cells.others)
        label = f"{student.name} ({student.id})".strip()
        return {
            "key": answer.key,
            "version": answer.revision_token,
            "label": label if shows_names else answer.key[:LABEL_LENGTH],
            "html": redact_text("".join(map(render_redacted_cell, cells.answer))),
            "rest": redact_text(other_text[:MAX_OTHER_CELLS_LENGTH]),
            "notice": _get_notice(answer, grader),
            "mark": _encode_latest_grade(answer, grader),
        }

    def _encode_question(
        self, question: ManualQuestion, answers: list[dict[str, Any]]
    ) -> dict[str, Any]:
        suffix = f" (version {question.version_number})" if question.version_number else ""
        source = _remove_empty_regions(question.cell["source"], self._course.config)
        cells = [*question.prompt_cells, {**question.cell, "source": source}]
        # An earlier version's prompt may link to an image that has since changed.
        directory = self._course.get_directory("source", self._assignment_id)
        images = None if question.version_number else ImageLoader([directory])
        return {
            "id": "/".join(question.cell_id),
            "title": question.title + suffix,
            "points": question.points,
            "from_full": question.starts_from_full,
            "items": [
                {"name": item.name, "worth": item.points, "html": text.render_markdown(item.text)}
                for item in question.items
            ],
            "html": "".join(render_cell(cell, [], images) for cell in cells),
            "answers": sorted(answers, key=lambda answer: answer["key"]),
        }


def _remove_empty_regions(source: str, config: Config) -> str:
    """Remove the delimiters of a region that contained only rubric items."""
    for kind in REGION_KINDS:
        begin, end = map(re.escape, get_delimiters(config, kind))
        source = re.sub(rf"(?m)^.*{begin}.*\n(?:[ \t#]*\n)*.*{end}.*$", "", source)
    return source


def _encode_latest_grade(answer: Answer, grader: str) -> dict[str, Any] | None:
    """Return the grade for the current submission, or else the latest one for an earlier one."""
    revisions = answer.stored.revisions.items()
    grades = {token: each.grades[grader] for token, each in revisions if grader in each.grades}
    if not grades:
        return None
    token = max(grades, key=lambda key: (key == answer.revision_token, grades[key].timestamp_ms))
    return encode_saved_grade(grades[token], token)


def _get_notice(answer: Answer, grader: str) -> str:
    grade, manual_grade = answer.revision.grades.get(grader), answer.manual_grade
    if (
        grade
        and (grade.is_overruled or answer.has_formgrader_score)
        and not manual_grade.is_pending
    ):
        return f"The gradebook has {manual_grade.score or 0:g} for this answer, from somebody else."
    return ""


def redact_student(content: str, student: StudentRecord) -> str:
    """Remove the student's full name, email address and id.

    An id that is a plain word or a short number stays, since it may be part of the answer.
    """
    key = student.id
    is_distinctive = len(key) > 3 and not key.isalpha() and (len(key) > 5 or not key.isdecimal())
    full_name = student.name if student.first_name and student.last_name else ""
    for identifier in (student.email, full_name, key if is_distinctive else ""):
        if identifier and identifier.casefold() in content.casefold():
            content = re.sub(
                rf"(?i)(?<![\w.+/]){re.escape(identifier)}(?![\w+/])", REDACTED, content
            )
    return content
