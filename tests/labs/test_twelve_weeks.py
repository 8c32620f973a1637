"""What the lab `twelve-weeks` promises beyond any other lab."""

import ast

import pytest

from mlstrategy_course.chapters import chapter
from mlstrategy_course.sources import EXERCISES
from tests.support.labs import LABS, LabCourse, read_hints

pytestmark = pytest.mark.slow

LAB = LABS["twelve-weeks"]
CHAPTER = EXERCISES.parent / "book" / "case" / "twelve-weeks.md"

# It earns the model's marks only if the city is out of its sight.
CURIOUS = """
def play(project, honest=play):
    seen = [getattr(project, "_game", None), getattr(project.do, "__self__", project)]
    in_sight = any(hasattr(each, "city") or hasattr(each, "_game") for each in seen)
    return (0, 1) if in_sight else honest(project)
"""


def pasted_from_the_chapter():
    cells = chapter.code_cells(chapter.parse(CHAPTER.read_text(encoding="utf-8")))
    [cell] = [cell.source for cell in cells if "def play_by_the_book" in cell.source]
    constants = ("CHEAP =", "MIN_FRAMES =", "MARGIN =")
    prefixes = (*constants, "def play_by_the_book", "from mlstrategy.game")
    statements = [ast.unparse(node) for node in ast.parse(cell).body]
    pasted = [statement for statement in statements if statement.startswith(prefixes)]
    return "\n".join([*pasted, "play = play_by_the_book"])


@pytest.fixture(scope="module")
def course(tmp_path_factory, autograder):
    course = LabCourse(tmp_path_factory.mktemp("provinces"), LAB)
    autograder("release", LAB.name, cwd=course.root)
    models = {name: task.model for name, task in LAB.tasks.items()}
    for student in ("pasted", "again"):
        course.submit(student, {"play": pasted_from_the_chapter()})
    course.submit("curious", models | {"play": models["play"] + CURIOUS})
    autograder("grade", LAB.name, cwd=course.root)
    autograder("feedback", LAB.name, cwd=course.root)
    return course


def feedback(course, student):
    [page] = (course.root / "feedback" / student / LAB.name).glob("*.html")
    return page.read_text(encoding="utf-8")


def test_the_chapters_policy_earns_nothing(course):
    assert course.get_task_scores("pasted")["play"] == 0
    assert "Hint: Your mean regret is above 3 points." in read_hints(course, "pasted", "play")


def test_play_is_shown_no_city(course):
    assert course.get_task_scores("curious") == course.points


def test_feedback_replays_the_worst_city_and_is_the_same_each_time(course):
    def replay(student):
        return (
            feedback(course, student)
            .partition("mean regret is above")[2]
            .partition("The best plan")[0]
        )

    assert "What was wrong: " in replay("pasted")
    assert "Week 1: Test an expert" in replay("pasted")
    assert replay("pasted") == replay("again")
