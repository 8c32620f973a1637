"""The manually graded questions of an assignment, and the scores that their rubrics give."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from autograder.errors import NotebookError
from autograder.notebook.cells import Cell, is_solution, is_task
from autograder.notebook.metadata import get_title
from autograder.notebook.rubric import RubricItem, parse_rubric
from autograder.storage.records import CellId, SheetGrade
from autograder.versions.grading_plan import GradingPlans
from autograder.versions.mapping import QuestionMapping
from autograder.versions.questions import Question


@dataclass(frozen=True, eq=False)
class ManualQuestion:
    """A manually graded question, as one version worded it and with the rubric that applies."""

    cell_id: CellId
    title: str
    points: float
    items: list[RubricItem]
    cell: Cell
    """The source cell with its model answer or mark scheme, and without the rubric items."""
    prompt_cells: list[Cell] = field(default_factory=list)
    version_number: int | None = None
    """Set if this is not the current wording and rubric."""

    @property
    def is_task(self) -> bool:
        return is_task(self.cell)

    @cached_property
    def item_points(self) -> dict[str, float]:
        return {item.name: item.points for item in self.items}

    @property
    def attainable_points(self) -> float:
        return sum(item.points for item in self.items if item.points > 0)

    @property
    def starts_from_full(self) -> bool:
        return bool(self.items) and not self.attainable_points

    def compute_score(self, grade: SheetGrade) -> float | None:
        """Return None if `grade` has a removed item, or was given out of other points.

        New points apply only to a grade that consists of items, if the items now add up to them.
        """
        is_rescaled = not grade.adjustment and math.isclose(self.attainable_points, self.points)
        if set(grade.item_names) - self.item_points.keys():
            return None
        if grade.points != self.points and not is_rescaled:
            return None
        start = self.points if grade.starts_from_full else 0
        total = start + sum(self.item_points[name] for name in grade.item_names) + grade.adjustment
        return round(min(max(total, 0.0), self.points), 6)


class ManualQuestions:
    """Looks up the manually graded questions that apply to a version. Raises `NotebookError`."""

    def __init__(self, plans: GradingPlans, points: Mapping[CellId, float]) -> None:
        """`points` are the gradebook's. A question that is not among them is not yet released."""
        self._plans = plans
        self.current = {
            cell_id: _build_question(cell_id, question, question, points[cell_id])
            for cell_id, question in plans.history.current.questions.items()
            if not question.is_autograded and cell_id in points
        }
        self.get_for_version = cache(self._build_for_version)

    def _build_for_version(self, version_number: int) -> dict[CellId, ManualQuestion]:
        if not (plan := self._plans.get_plan(version_number)):
            return self.current
        return {
            cell_id: _build_earlier_question(question, plan.mappings[cell_id], version_number)
            for cell_id, question in self.current.items()
        }


def _build_earlier_question(
    current: ManualQuestion, mapping: QuestionMapping, version_number: int
) -> ManualQuestion:
    received, applied = mapping.received, mapping.applied
    if not received or (applied is mapping.current and received.has_same_wording(applied)):
        return current
    worded = applied if received.has_same_wording(applied) else received
    return _build_question(current.cell_id, worded, applied, current.points, version_number)


def _build_question(
    cell_id: CellId,
    worded: Question,
    applied: Question,
    points: float,
    version_number: int | None = None,
) -> ManualQuestion:
    """Combine the prompt and model answer of `worded` with the rubric of `applied`."""
    try:
        items, _ = parse_rubric(applied.graded_cell.solution_text, applied.graded_cell.is_code)
        _, text = parse_rubric(worded.graded_cell.solution_text, worded.graded_cell.is_code)
    except NotebookError as error:
        location = f"{cell_id.grade_id} in {cell_id.notebook_id}.ipynb"
        raise NotebookError(f"Correct the rubric of {location}: {error}.") from None
    cell = {**worded.graded_cell.cell, "source": text}
    prompt_cells = [] if is_task(cell) else _find_prompt_cells(worded)
    heading_source = text if is_task(cell) else prompt_cells[0]["source"] if prompt_cells else ""
    heading = re.match(r"\s*#+ +(.+)", heading_source)
    title = get_title(cell) or (heading[1].strip() if heading else cell_id.grade_id)
    return ManualQuestion(cell_id, title, points, items, cell, prompt_cells, version_number)


def _find_prompt_cells(question: Question) -> list[Cell]:
    """Return the Markdown cells directly above the answer, back to their heading."""
    cells = question.notebook.source.cells
    end = next(index for index, cell in enumerate(cells) if cell is question.graded_cell)
    prompt_cells: list[Cell] = []
    for cell in (each.cell for each in reversed(cells[:end])):
        if cell["cell_type"] != "markdown" or is_solution(cell) or is_task(cell):
            break
        prompt_cells.insert(0, cell)
        if cell["source"].lstrip().startswith("#"):
            break
    return prompt_cells
