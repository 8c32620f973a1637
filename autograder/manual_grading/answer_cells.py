"""Finds the cells of a graded notebook that answer a manually graded question."""

import re
from functools import lru_cache
from typing import NamedTuple

from autograder.course import Course
from autograder.grading.rubrics import ManualQuestion
from autograder.notebook.cells import (
    Cell,
    get_grade_id,
    is_graded,
    is_solution,
    normalize_whitespace,
)
from autograder.notebook.parsing import read_cells
from autograder.notebook.standalone import strip_setup_code
from autograder.rendering.sanitize.notebook import list_source_forms
from autograder.storage.versions import list_release_directories

_HEADING = re.compile(r"\s*(#|<div><h[1-6]\b)")


class AnswerCells(NamedTuple):
    answer: list[Cell]
    others: list[Cell]
    """The student's other cells in that notebook."""


class AnswerCellFinder:
    def __init__(self, course: Course, assignment_id: str) -> None:
        self._course, self._assignment_id = course, assignment_id
        self._read_cells = lru_cache(maxsize=1)(read_cells)
        source_directory = course.get_directory("source", assignment_id)
        provided_cells = {
            cell["source"]: cell
            for directory in [source_directory, *list_release_directories(course, assignment_id)]
            for path in directory.glob("*.ipynb")
            for cell in read_cells(path)
            if directory != source_directory or not is_solution(cell)
        }
        # Grading sanitizes the notebook, which rewrites some of the instructor's cells as HTML.
        self._provided_texts = {""} | {
            _normalize_source(source)
            for cell in provided_cells.values()
            for source in list_source_forms(cell)
        }

    def find_cells(self, student_id: str, question: ManualQuestion) -> AnswerCells:
        notebook_id, grade_id = question.cell_id
        directory = self._course.get_directory("autograded", self._assignment_id, student_id)
        cells = self._read_cells(directory / f"{notebook_id}.ipynb")
        student_indices = [
            index
            for index, cell in enumerate(cells)
            if (is_solution(cell) or not get_grade_id(cell))
            and _normalize_source(cell["source"]) not in self._provided_texts
        ]
        start = next((i for i, c in enumerate(cells) if get_grade_id(c) == grade_id), len(cells))
        end = start + 1
        while end < len(cells) and not _ends_answer(question, cells[end], end in student_indices):
            end += 1
        return AnswerCells(
            [cells[index] for index in student_indices if start <= index < end],
            [cells[index] for index in student_indices if not start <= index < end],
        )


def _ends_answer(question: ManualQuestion, cell: Cell, is_student_cell: bool) -> bool:
    if not question.is_task:
        is_provided = _normalize_source(cell["source"]) and not is_student_cell
        return bool(get_grade_id(cell) or is_provided)
    is_heading = cell["cell_type"] == "markdown" and bool(_HEADING.match(cell["source"]))
    return is_graded(cell) or (is_heading and not is_student_cell)


def _normalize_source(source: str) -> str:
    return normalize_whitespace(strip_setup_code(source))
