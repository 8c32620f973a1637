"""`autograder check`, on a learner's copies of today and of the last release, and on a class's."""

import re
import shlex
import shutil
import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tests.support.course import Course
from tests.support.labs import LABS, read_hints, write_student_copy

pytestmark = pytest.mark.slow

OLD_WORK = """
import json, pathlib, random, nbformat
from autograder.starter.new_course import create_course
from autograder.starter.personal_copy import _write_student_version
from exercises.catalog import assignments

def answer(path, wrong=None):
    notebook, assignment = nbformat.read(path, 4), assignments()[path.stem]
    key = notebook.metadata.autograder.get("course_key", "")
    answers = assignment.simulate("kim", key, 1.0, random.Random(0))
    if wrong:
        answers[wrong] = assignment.tasks[wrong].slips[0].source
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    nbformat.write(notebook, path)

for name in ["goal", "scale", "streams"]:
    path = pathlib.Path("mine/assignments", name, name + ".ipynb")
    _write_student_version(assignments()[name], path)
    answer(path)
create_course(pathlib.Path("course"), ["goal", "scale", "splits"])
handed_in = pathlib.Path("course/submitted/kim/splits/splits.ipynb")
handed_in.parent.mkdir(parents=True)
handed_in.write_bytes(pathlib.Path("course/release/splits/splits.ipynb").read_bytes())
answer(handed_in, wrong="time_split")
"""


@pytest.fixture(scope="module")
def old(released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    subprocess.run([released.python, "-P", "-c", OLD_WORK], cwd=folder, check=True)
    return folder


def test_a_learner_sees_their_own_errors_and_the_hidden_input(tmp_path, autograder):
    tasks = LABS["splits"].tasks
    answers = {
        "find_leaks": tasks["find_leaks"].model.replace("squares.argmin", "squares.summ"),
        "group_folds": tasks["group_folds"].model.replace("np.ndarray:", "np.ndarray"),
        "time_split": "import pandas as pd\n"
        + tasks["time_split"].model.replace("np.flatnonzero(", "pd.Series(day).index.__getitem__("),
        "burst_error": tasks["burst_error"].slips[3].source,
    }
    said = autograder("check", write_student_copy("splits", tmp_path, answers), check=False).stdout
    assert re.search(r"has no attribute 'summ'\n +at: nearest, distance = squares.summ", said)
    assert re.search(r"SyntaxError: expected ':'\n +at: def group_folds", said)
    assert "NameError" not in said
    assert re.search(r"the ids have gaps.\n +Wanted .*\n +Got .*\n +Argument 1: array\(\[", said)
    assert "Score: 2 / 18" in said


def test_the_project_counts_openings_and_mentions_the_marks_by_hand(tmp_path, autograder):
    never = "def train_detector(*_):\n    return [(np.zeros((256, 1)), -np.ones(1))]"
    blank = autograder(
        "check", write_student_copy("peacetopia-project", tmp_path, {}), check=False
    ).stdout
    assert "opened the test set" not in blank
    assert "Another 12 marks are given by hand" in blank
    path = write_student_copy("peacetopia-project", tmp_path, {"detector": never})
    assert "opened the test set once" in autograder("check", path, check=False).stdout
    assert "opened the test set 2 times" in autograder("check", path, check=False).stdout


@pytest.mark.parametrize("name", ["goal", "metrics"])
def test_a_copy_from_a_class_is_not_scored(name, tmp_path, autograder):
    done = autograder("check", write_student_copy(name, tmp_path, {}, key="0123abcd"), check=False)
    assert done.returncode and "handed out in a class" in done.stderr
    assert not done.stdout


def test_an_old_quiz_is_scored_only_if_it_was_for_practice(old, tmp_path, autograder):
    assert "Score: 15 / 15" in autograder("check", old / "mine/assignments/goal/goal.ipynb").stdout
    desk = shutil.copytree(old / "course/release", tmp_path / "assignments")
    write_student_copy("training", desk / "training", {})
    assert "in a class" in autograder("check", desk / "goal/goal.ipynb", check=False).stderr


def test_an_old_lab_is_scored_and_carried_over_as_check_says(old, autograder):
    path = old / "mine/assignments/streams/streams.ipynb"
    notebook = nbformat.read(path, 4)
    [at] = [i for i, cell in enumerate(notebook.cells) if cell.id == "drift_alarms"]
    notebook.cells[at].source += "\n\nmine = drift_alarms\ndrift_alarms = helper"
    notebook.cells.insert(
        at, new_code_cell("def helper(*a):\n    return list(islice(mine(*a), 9))")
    )
    nbformat.write(notebook, path)
    before = path.read_bytes()

    said = autograder("check", path).stdout
    assert "Score: 13 / 13" in said and "No longer marked: rebatch." in said
    command = shlex.split(re.search("run: autograder (.*)", said)[1])
    autograder(*command)
    assert "is not empty" in autograder(*command, check=False).stderr
    assert path.read_bytes() == before
    carried = path.parent / "streams-new/streams.ipynb"
    assert "def rebatch" in carried.read_text()
    assert "Score: 13 / 18" in autograder("check", carried, check=False).stdout


def test_an_old_course_grades_its_lab_as_it_did(old, tmp_path, autograder, released):
    graded = []
    for name, run in {"then": released, "now": autograder}.items():
        course = Course(old / "course", "splits", "splits").copy_to(tmp_path / name)
        run("grade", "splits", cwd=course.root)
        graded.append((course.get_auto_scores()["kim"], read_hints(course, "kim", "time_split")))
    assert graded[0] == graded[1]
    assert sum(filter(None, graded[1][0].values())) == 16


def test_a_number_without_its_quotes_is_explained(tmp_path, autograder):
    quiz = write_student_copy("goal", tmp_path, {"answer_2": "answer_2 = 95.1%"})
    said = autograder("check", quiz, check=False).stdout
    assert "in quotes" in said
    assert "NameError" not in said
