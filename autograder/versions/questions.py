"""Divides a notebook into questions, and finds the same question in another version."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from autograder.errors import NotebookError
from autograder.notebook.cells import normalize_whitespace
from autograder.notebook.metadata import returns_fraction
from autograder.notebook.rubric import parse_rubric
from autograder.notebook.source import SourceCell, SourceNotebook
from autograder.notebook.static_analysis import PARSE_ERRORS, parse_statements


@lru_cache(maxsize=1024)
def normalize_code(code: str) -> str:
    """Return a string that is equal for code that differs only in comments and formatting.

    The result depends on Python's version, so it must never be stored.
    """
    try:
        return "".join(map(ast.dump, parse_statements(code)))
    except PARSE_ERRORS:
        return normalize_whitespace(code)


@dataclass(frozen=True, eq=False)
class Question:
    """A graded cell and the cells that lead up to it. Tests of one answer share those cells."""

    graded_cell: SourceCell
    cells: tuple[SourceCell, ...]
    notebook: NotebookQuestions

    @property
    def grade_id(self) -> str:
        return self.graded_cell.grade_id or ""

    @property
    def is_autograded(self) -> bool:
        return self.graded_cell.is_test

    @property
    def solution_ids(self) -> set[str | None]:
        return {cell.grade_id for cell in self.cells if cell.is_solution}

    @cached_property
    def texts(self) -> list[str]:
        """The released text of each cell. Tests are not included."""
        return [normalize_whitespace(cell.released_text) for cell in self.cells]

    @cached_property
    def criteria(self) -> object:
        """The test or the rubric, in a form that is equal if it awards the same share of points."""
        cell = self.graded_cell
        if cell.is_test:
            is_fraction = returns_fraction(cell.cell)
            return normalize_code(cell.solution_text if is_fraction else cell.cell["source"])
        with suppress(NotebookError):
            items, _ = parse_rubric(cell.solution_text, cell.is_code)
            return {item.name: item.points for item in items}
        return cell.solution_text

    def has_same_wording(self, other: Question) -> bool:
        """Compare the two questions' cells and introductions exactly, apart from whitespace."""
        own, others = ({*each.notebook.introduction, *each.texts} for each in (self, other))
        removed, added = own - others, others - own
        # Removing a test attaches its cells to the next question, which rewords nothing.
        is_regrouped = removed <= other.notebook.texts and added <= self.notebook.texts
        return is_regrouped and not (removed and added)


class NotebookQuestions:
    """The questions of one notebook by grade id, and the introduction that they share."""

    def __init__(self, source: SourceNotebook) -> None:
        self.source = source
        self.texts = {normalize_whitespace(cell.released_text) for cell in source.cells}
        start = _find_first_prompt(source.cells)
        self.introduction = [
            normalize_whitespace(cell.released_text)
            for cell in source.cells[:start]
            if not cell.is_code
        ]
        self.questions: dict[str, Question] = {}
        question_cells: list[SourceCell] = []
        new_cells: list[SourceCell] = []
        for cell in source.cells[start:]:
            if not cell.is_test:
                new_cells.append(cell)
            if cell.is_graded:
                shares_answer = cell.is_test and not any(each.is_solution for each in new_cells)
                question_cells = [*question_cells, *new_cells] if shares_answer else new_cells
                new_cells = []
                self.questions[cell.grade_id or ""] = Question(cell, tuple(question_cells), self)

    @cached_property
    def locked_code(self) -> set[str]:
        cells = (cell for cell in self.source.cells if cell.is_provided_code and cell.is_locked)
        return {normalize_code(cell.released_text) for cell in cells}

    def find_question(self, other: Question) -> Question | None:
        """Match `other`, from another version, by grade id, by answer cells or by exact text."""
        same_id = self.questions.get(other.grade_id)
        if same_id and same_id.is_autograded == other.is_autograded:
            return same_id
        questions, solution_ids = self.questions.values(), other.solution_ids
        if other.is_autograded and solution_ids and solution_ids <= self.source.grade_ids:
            return next((q for q in reversed(questions) if q.solution_ids & solution_ids), None)
        removed = (q for q in questions if q.grade_id not in other.notebook.source.grade_ids)
        return next((question for question in removed if question.texts == other.texts), None)


def _find_first_prompt(cells: tuple[SourceCell, ...]) -> int:
    """Return the index of the last prompt above the first graded cell."""
    end = next((index for index, cell in enumerate(cells) if cell.is_graded), len(cells))
    prompts = (
        index
        for index, cell in enumerate(cells[:end])
        if not cell.is_solution and (cell.is_show_only or not cell.is_code)
    )
    return max(prompts, default=0)
