"""`init`, `demo` and `practice`, and the quizzes that they hand out."""

import csv
import json
import re
import shutil
import subprocess
from pathlib import Path
from random import Random

import nbformat
import pytest
from nbgrader.api import Gradebook

from autograder import Status, load_course, read_results
from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.assignments.quizzes import Quiz
from mlstrategy_course.chapters.contents import chapters
from mlstrategy_course.starter.simulation import write_submissions

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def demo(autograder, tmp_path_factory):
    """The folder that `autograder demo` made, and what it printed."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, autograder("demo", folder, "--students", 3).stdout


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def grades(course, name):
    with Gradebook(f"sqlite:///{course}/gradebook.db", "ml-strategy") as gradebook:
        return {
            submission.student_id: {g.name: g.score for g in submission.notebooks[0].grades}
            for submission in gradebook.assignment_submissions(name)
        }


def replace_in(path, old, new):
    notebook = nbformat.read(path, as_version=4)
    cell = next(cell for cell in notebook.cells if old in cell.source)
    cell.source = cell.source.replace(old, new)
    nbformat.write(notebook, path)


def test_demo_grades_a_class_in_a_whole_course_and_says_what_to_open(demo):
    folder, said = demo
    to_open = re.findall(r"(?m): +(\S+)$", said.partition("Open these")[2])
    assert len(to_open) == 5
    assert all(Path(path).is_file() for path in to_open)
    assert (
        len(list(csv.DictReader((folder / "grades.csv").read_text("utf-8-sig").split("\n")))) >= 3
    )
    for name in ("peacetopia", "metrics"):
        assert all(sum(scores.values()) > 0 for scores in grades(folder, name).values())
        assert len({path.read_bytes() for path in folder.glob(f"submitted/*/{name}/*.ipynb")}) == 3

    for name in assignments():
        for step in ("source", "release"):
            nbformat.validate(nbformat.read(folder / step / name / f"{name}.ipynb", as_version=4))
            assert (folder / step / name / "requirements.txt").is_file()
    assert (folder / "_toc.yml").is_file()
    assert folder.stat().st_mode & 0o077 == 0

    for name, quiz in assignments().items():
        if isinstance(quiz, Quiz):
            assert_holds_no_key(folder / "release" / name, quiz)


def assert_holds_no_key(release, quiz):
    notebook = nbformat.read(release / f"{quiz.name}.ipynb", as_version=4)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert not re.search(r"correct\W*[:=]|right=|\.mark\(|HIDDEN|SOLUTION|NotImplemented", text)
    assert re.findall(r"(?m)^answer_\d+ = (.*)", text) == ['""'] * 15
    text += "".join(path.read_text("utf-8") for path in release.rglob("*.py"))
    for question in quiz.text["questions"]:
        for part in (question, *question.get("options", ()), *question.get("slips", ())):
            for field in ("why", "hint", "answer", "value", "correct"):
                secret = str(part.get(field, ""))
                assert " " not in secret or secret not in text, secret


def test_init_makes_a_course_with_its_own_key_and_overwrites_nothing(autograder, demo, tmp_path):
    # As when the environment has not been activated: nbgrader's `alembic` is not on PATH.
    (tmp_path / "autograder").symlink_to(shutil.which("autograder"))
    autograder("init", "first", cwd=tmp_path, env={"PATH": str(tmp_path)})
    before = contents(tmp_path / "first")
    for command in ("init", "demo"):
        refused = autograder(command, "first", cwd=tmp_path, check=False)
        assert refused.returncode != 0
        assert "is not empty" in refused.stderr
        assert len(refused.stderr.splitlines()) == 1
    assert contents(tmp_path / "first") == before
    assert course_key(tmp_path / "first") != course_key(demo[0])


def course_key(course):
    notebook = json.loads((course / "source/goal/goal.ipynb").read_bytes())
    return notebook["metadata"]["autograder"]["course_key"]


def test_practice_adds_what_is_missing_and_overwrites_nothing(autograder, tmp_path):
    autograder("practice", "--no-launch", cwd=tmp_path)
    mine = tmp_path / "practice"
    assert len(list(mine.glob("chapters/*.ipynb"))) == len(chapters())
    assert {path.stem for path in mine.glob("assignments/*/*.ipynb")} == set(assignments())
    assert not any(
        re.search(b"BEGIN (SOLUTION|HIDDEN|MARK)", text) for text in contents(mine).values()
    )
    start = (mine / "start-here.ipynb").read_text()
    assert start.index("metrics.ipynb), after chapter 3") < start.index("goal.ipynb), after")

    for work in ("chapters/02-one-number.ipynb", "assignments/goal/goal.ipynb"):
        (mine / work).write_text("my work")
    (mine / "assignments/metrics/requirements.txt").write_text("my work")
    (mine / "assignments/metrics/metrics.ipynb").rename(mine / "assignments/metrics/old.ipynb")
    before = contents(mine)
    assert "Notebooks added: 1." in autograder("practice", "--no-launch", cwd=tmp_path).stdout
    after = contents(mine)
    assert after.pop(mine / "assignments/metrics/metrics.ipynb")
    assert after == before


def test_unmodified_nbgrader_scores_the_quizzes_as_we_do(autograder, course, monkeypatch):
    monkeypatch.chdir(course)
    write_submissions(load_course(), "goal", 2)
    write_submissions(load_course(), "peacetopia", 1)
    replace_in(course / "submitted/sim002/goal/goal.ipynb", "answer_3 = ", 'answer_3 = "?" # ')
    blank = shutil.copytree(course / "source/goal", course / "submitted/no-id/goal")
    assert 'STUDENT_ID = ""' in (blank / "goal.ipynb").read_text("utf-8").replace("\\", "")
    stock = shutil.copytree(course, course.with_name("stock"))
    (stock / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "ml-strategy"')

    for name in ("goal", "peacetopia"):
        autograder("grade", name, cwd=course)
    subprocess.run(["nbgrader", "autograde", "*"], cwd=stock, check=True, capture_output=True)

    ours = grades(course, "goal")
    assert ours == grades(stock, "goal")
    assert grades(course, "peacetopia") == grades(stock, "peacetopia")
    assert sum(ours["no-id"].values()) == 15
    assert ours["sim002"]["counts_to_f1"] == 0
    assert any(0 < score < 1 for scores in ours.values() for score in scores.values())


def test_a_mistyped_shared_or_changed_id_needs_review(autograder, course, monkeypatch):
    monkeypatch.chdir(course)
    write_submissions(load_course(), "peacetopia", 2)
    submitted = course / "submitted"
    shutil.copytree(submitted / "sim001", submitted / "copier")
    replace_in(submitted / "sim002/peacetopia/peacetopia.ipynb", '"sim002"', '"sim020"')
    mistyped = shutil.copytree(course / "release/peacetopia", submitted / "ab123/peacetopia")
    for line in assignments()["peacetopia"].simulate("ab132", "key", 1, Random(0)).values():
        replace_in(mistyped / "peacetopia.ipynb", f'{line.split()[0]} = ""', line)
    autograder("grade", "peacetopia", cwd=course)

    assert sum(grades(course, "peacetopia")["ab123"].values()) == 15
    results = read_results(load_course(), "peacetopia").filter_by_status(Status.NEEDS_REVIEW)
    assert {result.student_id for result in results} == {
        "sim001",
        "copier",
        "sim002",
        "ab123",
    }


def test_an_instructor_can_edit_a_quiz_and_a_wrong_key_is_not_released(autograder, course):
    source = course / "source/peacetopia/peacetopia.ipynb"
    replace_in(source, "The harbour board ranks", "The airport board ranks")
    autograder("release", "peacetopia", cwd=course)
    assert b"airport board" in (course / "release/peacetopia/peacetopia.ipynb").read_bytes()

    replace_in(source, "options={", 'options={5: "An option that the test does not know",')
    refused = autograder("release", "peacetopia", cwd=course, check=False)
    assert refused.returncode != 0
    assert "three_scores" in refused.stderr
