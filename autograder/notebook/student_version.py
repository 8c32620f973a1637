"""Generates the student version of a notebook with nbgrader's preprocessors, but no gradebook."""

from copy import deepcopy
from typing import Any

from nbformat import NotebookNode
from nbgrader import preprocessors
from traitlets.config import Config

from autograder.notebook.cells import is_code, is_solution
from autograder.notebook.metadata import get_code_stub


class ClearSolutions(preprocessors.ClearSolutions):
    """Uses the notebook's own `code_stub` if it has one: a stub that raises would stop Run All."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        stub = get_code_stub(nb)
        if stub is None:
            return super().preprocess(nb, resources)
        nb, resources = preprocessors.ClearSolutions(
            parent=self, code_stub={"python": stub}
        ).preprocess(nb, resources)
        for cell in nb.cells:
            if is_code(cell) and is_solution(cell):
                cell.source = cell.source.rstrip()
        return nb, resources


def clear_solutions(source: NotebookNode, config: Config | None = None) -> NotebookNode:
    return _apply_preprocessors([preprocessors.LockCells, ClearSolutions], deepcopy(source), config)


def create_student_version(source: NotebookNode, config: Config | None = None) -> NotebookNode:
    steps = [
        preprocessors.ClearOutput,
        preprocessors.ClearHiddenTests,
        preprocessors.ClearMarkScheme,
        preprocessors.ComputeChecksums,
    ]
    return _apply_preprocessors(steps, clear_solutions(source, config), config)


def _apply_preprocessors(
    steps: list[type], notebook: NotebookNode, config: Config | None
) -> NotebookNode:
    for step in steps:
        notebook, _ = step(config=config or Config()).preprocess(notebook, {})
    return notebook
