"""Quizzes: a folder with `quiz.yaml`. See docs/quizzes.md."""

import json
import shutil
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

import yaml

import mlstrategy
from mlstrategy.quiz.display import outputs
from mlstrategy.quiz.variants import Variant
from mlstrategy_course.assignments.quizzes.answers import assignment_line, simulated_answer
from mlstrategy_course.assignments.quizzes.notebook import public_part, source_notebook
from mlstrategy_course.assignments.quizzes.template import DrawnQuestion, draw_question

LIBRARY = Path(mlstrategy.__file__).parent
SUPPORT = ["__init__.py"] + [
    f"quiz/{module}.py" for module in ("__init__", "answers", "display", "marking", "variants")
]


class Quiz:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._drawn: dict[str, list[DrawnQuestion]] = {}

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def text(self) -> dict[str, Any]:
        return yaml.safe_load((self.folder / "quiz.yaml").read_bytes())

    def questions(self, course_key: str) -> list[DrawnQuestion]:
        if course_key not in self._drawn:
            self._drawn[course_key] = [
                draw_question(fields, secret=f"{course_key}/{self.name}")
                for fields in self.text["questions"]
            ]
        return self._drawn[course_key]

    def write_source(self, folder: Path, course_key: str) -> None:
        heading = f"# {self.text['title']}\n\n{self.text['introduction'].strip()}"
        notebook = source_notebook(self.name, heading, self.questions(course_key), course_key)
        (folder / LIBRARY.name / "quiz").mkdir(parents=True, exist_ok=True)
        (folder / f"{self.name}.ipynb").write_text(json.dumps(notebook, indent=1), encoding="utf-8")
        (folder / "requirements.txt").write_text("jupyterlab\nmatplotlib\n", encoding="utf-8")
        for file in SUPPORT:
            shutil.copyfile(LIBRARY / file, folder / LIBRARY.name / file)

    def simulate(
        self, student_id: str, course_key: str, skill: float, rng: Random
    ) -> dict[str, str]:
        cells = {"student_id": assignment_line("STUDENT_ID", student_id)}
        for number, drawn in enumerate(self.questions(course_key), start=1):
            answer = simulated_answer(drawn, student_id, skill, rng)
            cells[f"answer_{number}"] = assignment_line(f"answer_{number}", answer)
        return cells

    def displays(self, student_id: str, course_key: str) -> dict[str, list[dict[str, Any]]]:
        """The outputs that this student's question cells are saved with, by grade id."""
        return {
            f"question_{number}": [
                {"output_type": "display_data", **output}
                for output in outputs(Variant(student_id, drawn.seed), **public_part(number, drawn))
            ]
            for number, drawn in enumerate(self.questions(course_key), start=1)
        }
