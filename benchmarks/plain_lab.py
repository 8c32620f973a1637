"""An ordinary nbgrader course with one lab, and a simulated class for it."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
WRONG_SHARE = 0.2


class Task(NamedTuple):
    right: str
    wrong: str
    test: str
    given: str = ""
    """A locked cell between the answer and its test."""


@dataclass
class Lab:
    name: str
    setup: str
    tasks: dict[str, Task]
    files: Callable[[], dict[str, str]] = dict
    endless: list[str] = field(default_factory=list)
    """Cells that never end."""

    def write_class(self, root: Path, students: int, endless_share: float = 0) -> int:
        """Release the lab and hand in submissions, no two alike. Returns the endless answers."""
        self._release(root)
        rng = Random(0)
        answers = [(student, task) for student in range(students) for task in self.tasks]
        chosen = rng.sample(answers, round(endless_share * len(answers)))
        stuck = {answer: self.endless[n % len(self.endless)] for n, answer in enumerate(chosen)}
        for student in range(students):
            notebook = nbformat.read(root / "release" / self.name / "lab.ipynb", 4)
            for cell in notebook.cells:
                if task := self.tasks.get(name := cell.metadata.nbgrader.grade_id):
                    text = task.wrong if rng.random() < WRONG_SHARE else task.right
                    cell.source = f"# sim{student:03}\n{stuck.get((student, name), text)}"
            (folder := root / "submitted" / f"sim{student:03}" / self.name).mkdir(parents=True)
            nbformat.write(notebook, folder / "lab.ipynb")
        return len(stuck)

    def _release(self, root: Path) -> None:
        cells = [_cell(self.setup, "setup", locked=True)]
        for name, task in self.tasks.items():
            cells.append(_cell(task.right, name, solution=True))
            if task.given:
                cells.append(_cell(task.given, f"after_{name}", locked=True))
            cells.append(_cell(task.test, f"test_{name}", grade=True, locked=True, points=1))
        (source := root / "source" / self.name).mkdir(parents=True)
        notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
        nbformat.write(notebook, source / "lab.ipynb")
        for name, text in self.files().items():
            (source / name).write_text(text)
        (root / "nbgrader_config.py").write_text("")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(
            ["nbgrader", "generate_assignment", self.name],
            cwd=root,
            env={**os.environ, "PATH": path},
            check=True,
            capture_output=True,
        )


def _cell(source: str, grade_id: str, **roles: bool | int) -> NotebookNode:
    nbgrader = {"grade": False, "solution": False, "locked": False, "schema_version": 3, **roles}
    return new_code_cell(source, metadata={"nbgrader": {**nbgrader, "grade_id": grade_id}})
