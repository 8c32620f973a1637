"""Grading this course's quizzes: typed ids, edits after release, and a course made by 0.1.0."""

import json
import re
import shutil
import subprocess
from random import Random

import pytest

from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.starter.new_course import create_course
from tests.support.course import Course

pytestmark = pytest.mark.slow

QUIZ = "peacetopia"
CREATE_OLD_COURSE = f"""
import pathlib
from autograder.starter.new_course import create_course
from autograder.starter.simulation import write_submissions
course = create_course(pathlib.Path("course"), ["{QUIZ}"], "key")
write_submissions(course, "{QUIZ}", 3)
"""


@pytest.fixture
def course(once, tmp_path):
    template = once("quiz-course", lambda directory: create_course(directory, [QUIZ], "key"))
    return Course(template, QUIZ, QUIZ).copy_to(tmp_path / "course")


def submit_quiz(course, student_id, typed_id=None, with_outputs=True, last_cell=None, **answers):
    """Submit the correct answers for `typed_id`, except for those in `answers`."""
    typed_id = student_id if typed_id is None else typed_id
    notebook = json.loads(course.read_release())
    sources = assignments()[QUIZ].simulate(typed_id, "key", 1, Random(0)) | answers
    outputs = assignments()[QUIZ].displays(typed_id, "key") if with_outputs else {}
    for cell in notebook["cells"]:
        cell["source"] = sources.get(cell["id"], cell["source"])
        cell |= {"outputs": outputs[cell["id"]]} if cell["id"] in outputs else {}
    if last_cell:
        notebook["cells"].append({"cell_type": "code", "metadata": {}, "source": last_cell})
    course.submit_file(student_id, notebook)


def edit_source(course, edit_cells):
    notebook = json.loads(course.get_source_path().read_text())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    edit_cells(notebook["cells"])
    course.get_source_path().write_text(json.dumps(notebook))


def add_option_to_first_choice_question(cells):
    index = next(n for n, cell in enumerate(cells) if "options={" in cell["source"])
    prompt, solution, test = cells[index : index + 3]
    count = int(re.search(r"options=(\d)", test["source"])[1]) + 1
    prompt["source"] = prompt["source"].replace("options={", f'options={{{count}: "Brand new",')
    test["source"] = re.sub(
        r"options=\d, several=\w+", f"options={count}, several=True", test["source"]
    )
    test["source"] = re.sub(r"right=.*", f"right=[{list(range(1, count + 1))}],", test["source"])
    solution["source"] = re.sub(r'= "\w.*', f'= "{"abcdefg"[:count]}"', solution["source"])


def test_typed_id_is_compared_with_the_student_id(course):
    for student_id in ("ana", "cy", "dee"):
        submit_quiz(course, student_id)
    submit_quiz(course, "blank", "")
    submit_quiz(course, "searched", "zz917")
    submit_quiz(course, "ben", "eve", with_outputs=False, last_cell='STUDENT_ID = "ben"')
    assert "not compared" not in course.grade()
    in_review = {id for id, grade in course.export_grades().items() if grade == "needs review"}
    assert in_review == {"blank", "searched", "ben"}

    shutil.rmtree(course.root / "submitted")
    for student_id in ("1", "2"):
        submit_quiz(course, student_id, f"login{student_id}")
    assert course.grade().count("not compared") == 1
    assert course.export_grades()["1"] == "15/15"


def test_quiz_can_be_edited_after_release(course):
    submit_quiz(course, "ana")
    submit_quiz(course, "cleared", with_outputs=False, answer_2="answer_2 = 95.1%")
    course.grade()
    title = re.search(r"Question 1\. ([^\\]*)", course.read_release())[1]

    def change_title(cells):
        (cell,) = (cell for cell in cells if cell["id"] == "question_1")
        cell["source"] = cell["source"].replace(title, f"New {title}")

    edit_source(course, change_title)
    course.run("feedback", QUIZ)
    for student_id in ("ana", "cleared"):
        page = course.read_feedback(student_id)
        assert f"1. New {title}" in page and "<<" not in page and "ask(" not in page
        cells = course.read_autograded(student_id).cells
        assert "**a.**" in json.dumps([cell.get("outputs") for cell in cells])
    assert "put it in quotes" in course.read_feedback("cleared")

    edit_source(course, add_option_to_first_choice_question)
    assert "students had another" in course.release(options=["--replaced", "three_scores"])
    assert course.grade_and_export() == {"ana": "15/15", "cleared": "14/15"}
    assert "Brand new" not in course.generate_feedback("ana")


def test_partial_credit_scales_with_the_points_in_cell_metadata(course):
    def double_points(cells):
        for cell in cells:
            if "several=True" in cell["source"]:
                cell["metadata"]["nbgrader"]["points"] = 2

    quiz = assignments()[QUIZ]
    grade_id = next(
        f"answer_{number}"
        for number, question in enumerate(quiz.questions("key"), 1)
        if sum(option.correct for option in question.versions[0].options) == 2
    )
    correct = json.loads(quiz.simulate("ana", "key", 1, Random(0))[grade_id].partition("= ")[2])
    first_option = re.search("[a-zA-Z]", str(correct))[0]
    submit_quiz(course, "ana", **{grade_id: f'{grade_id} = "{first_option}"'})
    edit_source(course, double_points)
    score, max_score = map(float, course.grade_and_export()["ana"].split("/"))
    assert max_score - score == 1


def test_course_from_the_last_release_keeps_its_scores(released, tmp_path):
    subprocess.run([released.python, "-P", "-c", CREATE_OLD_COURSE], cwd=tmp_path, check=True)
    course = Course(tmp_path / "course", QUIZ, QUIZ)
    released("grade", QUIZ, cwd=course.root)
    released("export", cwd=course.root)
    old_export = (course.root / "grades.csv").read_text()

    def export_text():
        course.run("export")
        return (course.root / "grades.csv").read_text()

    assert export_text() == old_export and old_export.count(",graded,") == 3
    assert "ask(" not in course.generate_feedback("sim001")
    edit_source(course, add_option_to_first_choice_question)
    course.release(options=["--replaced", "three_scores"])
    course.grade()
    old_scores, new_scores = (
        re.findall(r",15,([\d.]+),", text) for text in (old_export, export_text())
    )
    assert old_scores == new_scores
