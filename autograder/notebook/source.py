"""The instructor's notebook as plain data, with each cell's solution and released text."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.notebook import cells
from autograder.notebook.cells import Cell
from autograder.notebook.metadata import get_id_variable


@dataclass(frozen=True)
class SourceCell:
    """The predicates are cached, since grading evaluates them for every submission."""

    cell: Cell
    """The cell as grading restores it: with hidden tests, without solutions."""
    solution_text: str
    released_text: str
    hidden_lines: frozenset[int]

    @cached_property
    def grade_id(self) -> str | None:
        """None for a cell without a role."""
        return (cells.get_grade_id(self.cell) or None) if cells.has_role(self.cell) else None

    @cached_property
    def points(self) -> float:
        return cells.get_points(self.cell)

    @cached_property
    def checksum(self) -> str | None:
        return cells.get_nbgrader_metadata(self.cell).get("checksum")

    @cached_property
    def is_code(self) -> bool:
        return cells.is_code(self.cell)

    @cached_property
    def is_grade(self) -> bool:
        return cells.is_grade(self.cell)

    @cached_property
    def is_graded(self) -> bool:
        return cells.is_graded(self.cell)

    @cached_property
    def is_solution(self) -> bool:
        return cells.is_solution(self.cell)

    @cached_property
    def is_locked(self) -> bool:
        return self.grade_id is not None and cells.is_locked(self.cell)

    @cached_property
    def is_test(self) -> bool:
        return self.is_locked and cells.is_test(self.cell)

    @cached_property
    def is_show_only(self) -> bool:
        return self.is_locked and not self.is_test and cells.is_show_only(self.cell)

    @cached_property
    def is_skipped(self) -> bool:
        return cells.is_skipped(self.cell)

    @cached_property
    def is_provided_code(self) -> bool:
        """Whether this is instructor's code that solutions and tests may depend on."""
        return self.is_code and not (self.is_solution or self.is_test or self.is_show_only)


@dataclass(frozen=True, eq=False)
class SourceNotebook:
    name: str
    metadata: dict[str, Any]
    cells: tuple[SourceCell, ...]

    @property
    def id_variable(self) -> str | None:
        """The variable that holds the student's id, which no two submissions may share."""
        return get_id_variable({"metadata": self.metadata})

    @cached_property
    def grade_ids(self) -> set[str]:
        return {cell.grade_id for cell in self.cells if cell.grade_id}

    @cached_property
    def tests(self) -> list[SourceCell]:
        return [cell for cell in self.cells if cell.is_test]
