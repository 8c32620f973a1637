"""A simulated class, for the demonstration and the benchmarks."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from random import Random
from typing import Any

from autograder import Course, StudentRecord, add_students
from autograder.notebook.cells import get_grade_id, is_solution
from autograder.notebook.metadata import get_autograder_metadata
from autograder.notebook.parsing import decode_notebook
from mlstrategy_course.assignments.assignment import Assignment
from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.assignments.quizzes import Quiz

# A written answer is a few of these, with figures of its own.
SENTENCES = (
    "My first system had an error of {}%, against {}% on its own training set.",
    "I looked at {} of its mistakes, and {} had one cause.",
    "The change gained {} points on average, over {} seeds.",
    "The dev set holds {} hard cases, so the figure may be off by {}%.",
    "More data would take {} days, and could remove at most {}% of the errors.",
    "I would label {} new cases each week, and retrain if {} are wrong.",
    "Of {} ideas that I tried, I kept the one that cost {} hours.",
)


def simulated_notebooks(
    course: Course, name: str, count: int, seed: int = 0
) -> Iterator[tuple[str, str]]:
    """The ids of `count` simulated students, each with the notebook that they hand in for `name`.

    No two notebooks are alike. A student's skill is the same in every assignment.
    """
    assignment = assignments()[name]
    released = (course.get_directory("release", name) / f"{name}.ipynb").read_bytes()
    for number in range(1, count + 1):
        student = f"sim{number:03}"
        skill = Random(f"{seed}/{student}").betavariate(4, 1.6)
        notebook = decode_notebook(released)
        _answer(notebook, assignment, student, skill, Random(f"{seed}/{student}/{name}"))
        yield student, json.dumps(notebook, indent=1)


def write_submissions(course: Course, name: str, count: int, seed: int = 0) -> list[str]:
    """Enrol `count` simulated students, hand in `name` for each, and return their ids."""
    timestamp = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f %Z")
    numbers = {}
    for student, notebook in simulated_notebooks(course, name, count, seed):
        numbers[student] = student.removeprefix("sim")
        folder = course.get_directory("submitted", name, student)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.ipynb").write_text(notebook, encoding="utf-8")
        (folder / "timestamp.txt").write_text(timestamp, encoding="utf-8")
    add_students(
        course, [StudentRecord(key, "Simulated", f"Student {n}") for key, n in numbers.items()]
    )
    return list(numbers)


def _answer(
    notebook: dict[str, Any], assignment: Assignment, student: str, skill: float, rng: Random
) -> None:
    course_key = get_autograder_metadata(notebook).get("course_key", "")
    answers = assignment.simulate(student, course_key, skill, rng)
    displays = assignment.displays(student, course_key) if isinstance(assignment, Quiz) else {}
    for cell in notebook["cells"]:
        grade_id = get_grade_id(cell)
        if grade_id in answers:
            signature = f"# {student}\n" if cell["cell_type"] == "code" else ""
            cell["source"] = signature + answers[grade_id]
        elif is_solution(cell) and cell["cell_type"] == "markdown":
            cell["source"] = _written_answer(rng)
        if grade_id in displays:
            cell["outputs"] = displays[grade_id]


def _written_answer(rng: Random) -> str:
    chosen = rng.sample(SENTENCES, rng.randint(3, 5))
    said = (each.format(rng.randint(20, 90), rng.randint(2, 19)) for each in chosen)
    return f"*A simulated answer.* {' '.join(said)}"
