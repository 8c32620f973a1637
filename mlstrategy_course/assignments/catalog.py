"""Every assignment, found by what its folder holds."""

from mlstrategy_course.assignments.assignment import Assignment
from mlstrategy_course.assignments.labs import Lab
from mlstrategy_course.assignments.quizzes import Quiz
from mlstrategy_course.sources import EXERCISES


def assignments() -> dict[str, Assignment]:
    found: list[Assignment] = [Quiz(file.parent) for file in sorted(EXERCISES.glob("*/quiz.yaml"))]
    return {each.name: each for each in [*found, *labs().values()]}


def labs() -> dict[str, Lab]:
    return {file.parent.name: Lab(file.parent) for file in sorted(EXERCISES.glob("*/lab.py"))}
