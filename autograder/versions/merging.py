"""Builds the notebook that a student received, with the tests that apply to it now."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from autograder.notebook.cells import copy_as_ungraded, normalize_whitespace
from autograder.notebook.source import SourceCell, SourceNotebook
from autograder.notebook.source_builder import copy_with_metadata
from autograder.versions.mapping import QuestionMapping, Relation
from autograder.versions.questions import Question

QuestionSelector = Callable[[QuestionMapping], Question]
"""Returns the question whose test and solution are to be used."""


def merge_notebook(
    received: SourceNotebook,
    current: SourceNotebook,
    mappings: Sequence[QuestionMapping],
    select_question: QuestionSelector,
    keeps_provided_code: bool,
) -> SourceNotebook:
    counted = [mapping for mapping in mappings if mapping.relation is not Relation.ABSENT]
    graded_cells = {m.current.grade_id: _get_graded_cell(m, select_question) for m in counted}
    current_ids = {
        m.received.grade_id: m.current.grade_id
        for m in counted
        if m.received and not m.current.is_autograded
    }
    solutions = {
        cell.grade_id: cell.solution_text
        for mapping in sorted(counted, key=lambda mapping: mapping.uses_earlier_test)
        for cell in select_question(mapping).cells
        if cell.is_solution
    }
    provided = {c.grade_id: c for c in current.cells if c.grade_id and c.is_provided_code}
    cells = []
    for cell in received.cells:
        grade_id = cell.grade_id or ""
        if cell.is_graded:
            cell = graded_cells.get(current_ids.get(grade_id, grade_id)) or _remove_points(cell)
        elif cell.is_provided_code and not keeps_provided_code:
            cell = provided.get(grade_id, cell)
        cells.append(replace(cell, solution_text=solutions.get(cell.grade_id, cell.solution_text)))
    _insert_new_cells(cells, current, mappings, graded_cells)
    return SourceNotebook(current.name, current.metadata, tuple(cells))


def _insert_new_cells(
    cells: list[SourceCell],
    current: SourceNotebook,
    mappings: Sequence[QuestionMapping],
    graded_cells: dict[str, SourceCell],
) -> None:
    """Insert the tests and provided code that were added for questions that the student has."""
    absent = {id(c) for m in mappings if m.relation is Relation.ABSENT for c in m.current.cells}
    absent -= {
        id(c) for m in mappings if m.relation is not Relation.ABSENT for c in m.current.cells
    }
    solution_ids = {m.current.grade_id: m.current.solution_ids for m in mappings}
    position = 0
    for cell in current.cells:
        positions = {_get_key(each): index for index, each in enumerate(cells, 1)}
        if _get_key(cell) in positions:
            position = positions[_get_key(cell)]
        elif cell.grade_id in graded_cells:
            answers = (positions.get(each or "", 0) for each in solution_ids[cell.grade_id])
            position = max([position, *answers]) + 1
            cells.insert(position - 1, graded_cells[cell.grade_id])
        elif cell.is_provided_code and id(cell) not in absent:
            cells.insert(position, cell)
            position += 1


def _get_key(cell: SourceCell) -> str:
    return cell.grade_id or f" {normalize_whitespace(cell.released_text)}"


def _get_graded_cell(mapping: QuestionMapping, select_question: QuestionSelector) -> SourceCell:
    current = mapping.current.graded_cell
    if current.is_test:
        return select_question(mapping).graded_cell
    received = mapping.received.graded_cell if mapping.received else current
    if normalize_whitespace(received.released_text) == normalize_whitespace(current.released_text):
        return current
    return replace(received, cell=copy_with_metadata(received.cell, current.cell["metadata"]))


def _remove_points(cell: SourceCell) -> SourceCell:
    """The cell stays as the student saw it, since later code may use the names that it defines."""
    ungraded = copy_as_ungraded({**cell.cell, "source": cell.released_text})
    solution_text = cell.solution_text if cell.is_solution else ""
    restored = copy_with_metadata(ungraded, ungraded["metadata"])
    return SourceCell(restored, solution_text, cell.released_text, frozenset())
