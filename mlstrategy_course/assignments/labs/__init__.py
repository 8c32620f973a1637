"""Labs: a folder with `lab.py`, a notebook as text, and `attempts.yaml`. See docs/labs.md."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import nbformat
import yaml

from autograder.notebook.cells import get_grade_id, is_code, is_solution
from autograder.notebook.metadata import update_autograder_metadata
from mlstrategy_course.assignments.assignment import is_a_class_key
from mlstrategy_course.assignments.labs.attempts import Attempts
from mlstrategy_course.assignments.labs.notebook import source_notebook
from mlstrategy_course.assignments.labs.support import write_support


@dataclass(frozen=True)
class Lab:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def notebook(self) -> nbformat.NotebookNode:
        return source_notebook(self.folder / "lab.py", self.name)

    @cached_property
    def tasks(self) -> dict[str, Attempts]:
        """The known answers to each autograded task, by the grade id of its solution cell."""
        entries = yaml.safe_load((self.folder / "attempts.yaml").read_bytes())
        return {
            get_grade_id(cell): Attempts.of(cell.source, entries[get_grade_id(cell)])
            for cell in self.notebook.cells
            if is_solution(cell) and is_code(cell)
        }

    @cached_property
    def partly_marked(self) -> set[str]:
        """The tasks whose check ends in `partial(...)`, and so may give some of its marks."""
        return {
            cell.id.removeprefix("check_")
            for cell in self.notebook.cells
            if cell.id.startswith("check_") and cell.source.splitlines()[-1].startswith("partial(")
        }

    def write_source(self, folder: Path, course_key: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        notebook = deepcopy(self.notebook)
        if is_a_class_key(course_key):
            update_autograder_metadata(notebook, {"for_class": True})
        nbformat.write(notebook, folder / f"{self.name}.ipynb")
        write_support(self.folder / "lab.py", folder)

    def simulate(
        self, student_id: str, course_key: str, skill: float, rng: Random
    ) -> dict[str, str]:
        return {
            grade_id: rng.choice([task.model, task.alternative])
            if rng.random() < skill
            else rng.choice(task.slips).source
            for grade_id, task in self.tasks.items()
        }
