"""What feedback pages and marking sheets show of answers, comments and failed tests."""

import base64

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.rendering import images
from autograder.rendering.images import ImageLoader
from autograder.rendering.text import render_comment, render_markdown_with_images
from tests.support.assignments import DEDUCTIVE_RUBRIC, DOUBLE_SOLUTION
from tests.support.course import Course
from tests.support.files import write_file
from tests.support.notebooks import (
    create_essay_cell,
    create_solution_cell,
    create_task_cell,
    create_test_cell,
    hide_tests,
)


def encode_image(content):
    return f"data:image/png;base64,{base64.b64encode(content.encode()).decode()}"


def read_feedback_page(course, student_id):
    course.run("feedback", course.assignment_id)
    return BeautifulSoup(course.get_student_path("feedback", student_id).read_text(), "html.parser")


def generate_sheet_questions(course):
    course.run("marking", course.assignment_id, "--markers", "ana")
    return course.read_sheet("ana")["questions"]


@pytest.mark.parametrize("grader", ["grade", "grade_with_stock_nbgrader"])
def test_error_is_attributed_to_the_hidden_or_visible_test_that_raised(tmp_path, grader):
    assertion = "assert double(x) == 2 * x"
    test_source = f"x = 1\n{assertion}\n" + hide_tests(f"x = -4141\n{assertion}")
    cells = [
        create_solution_cell("a1", DOUBLE_SOLUTION.format("2 * x")),
        create_test_cell("t1", test_source),
    ]
    course = Course.create(tmp_path / "course", {"a": cells})
    course.submit("hidden", {"a1": "def double(x):\n    return [0, 2][x]"})
    course.submit("visible", {"a1": "def double(x):\n    return [][x]"})
    getattr(course, grader)()
    page = course.generate_feedback("hidden")
    assert "A hidden check stopped with IndexError" in page and "4141" not in page
    assert "A visible check stopped with IndexError" in course.read_feedback("visible")


@pytest.mark.parametrize(
    "comment, expected",
    [
        ("2*3*4 runs", None),
        ("x**2 + y**2, and (a+b)*c*(d)", None),
        ("Use f(*args, **kwargs) in __init__", None),
        ("> 5 runs", None),
        ("# of runs", None),
        ("$5*2*3 or $6", None),
        ("See *why* and **how** `a*b*c` grows", "See why and how a*b*c grows"),
        ("* first", "first"),
        (r"2\*3", "2*3"),
    ],
)
def test_comment_keeps_literal_punctuation(comment, expected):
    text = BeautifulSoup(render_comment(comment), "html.parser").text.strip()
    assert text == (expected or comment)


def test_feedback_is_provisional_after_a_rubric_change_until_marking_is_run(essay_course):
    course = essay_course
    marks = {"why": {"items": ["Cause"], "comment": "2*3*4 runs"}, "tidy": {}, "free": {"extra": 7}}
    paths = [course.write_marks(course.read_sheet(grader), marks) for grader in ("ana", "ben")]
    course.run("marking", "ps1", *paths)
    page = course.generate_feedback("s1001")
    assert "11 out of 16" in page and "provisional" not in page and "2*3*4 runs" in page
    course.replace_in_source("[+2] Cause", "[+1.5] Cause")
    page = course.generate_feedback("s1001")
    assert "11 out of 16 so far" in page and "This score is provisional" in page
    course.run("marking", "ps1")
    page = course.generate_feedback("s1001")
    assert "10.5 out of 16" in page and "provisional" not in page


def test_linked_images_are_embedded_in_the_sheet_and_in_feedback(tmp_path):
    course = Course.create_empty(tmp_path / "course")
    course.release(new_markdown_cell("Draw the circuit."), create_essay_cell("diagram"))
    answer = '![a](s1001.png) ![b](plots/my%20plot.png) <img width="9" src="tag.png"> ![c](no.png)'
    course.submit("s1001", {"diagram": answer})
    filenames = ["s1001.png", "plots/my plot.png", "tag.png"]
    for filename in filenames:
        course.submit_file("s1001", f"pixels of {filename}", filename)
    course.grade()
    expected = [encode_image(f"pixels of {filename}") for filename in filenames]
    [question] = generate_sheet_questions(course)
    sheet = BeautifulSoup(question["answers"][0]["html"], "html.parser")
    for page in (sheet, read_feedback_page(course, "s1001")):
        assert [image["src"] for image in page("img")] == expected
        assert "[picture: see the notebook]" in page.text


def test_image_outside_the_directory_or_over_the_size_limit_is_omitted(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_TOTAL_BYTES", 10)
    outside = write_file(tmp_path / "outside.png", "x")
    write_file(tmp_path / "submission/inside.png", "pixels")
    (tmp_path / "submission/link.png").symlink_to(outside)
    loader = ImageLoader([tmp_path / "submission"])
    urls = ["link.png", "../outside.png", "%2e%2e/outside.png", outside, *["inside.png"] * 2]
    html = render_markdown_with_images(" ".join(f"![a]({url})" for url in urls), {}, loader)
    page = BeautifulSoup(html, "html.parser")
    assert [image["src"] for image in page("img")] == [encode_image("pixels")]


def test_task_answer_has_only_the_students_cells(tmp_path):
    course = Course.create_empty(tmp_path / "course")
    course.release(
        create_task_cell("workbench", 2, DEDUCTIVE_RUBRIC),
        new_code_cell("# Starter code"),
        # Sanitizing rewrites this cell, because its heading ends with a grade id.
        new_markdown_cell("## The memo\n\nWrite to the council."),
        create_essay_cell("memo"),
    )
    notebook = course.fill_notebook({"memo": "Dear council."})
    notebook.cells.insert(-2, new_code_cell("experiment = 1"))
    course.submit_file("ana", notebook)
    course.grade()
    task, _ = generate_sheet_questions(course)
    assert "Plot it." in task["html"] and "MARK SCHEME" not in task["html"]
    assert BeautifulSoup(task["answers"][0]["html"], "html.parser").text.strip() == "experiment = 1"
    task_card, memo_card = read_feedback_page(course, "ana")("section")
    answer = task_card.find("summary", string="Your answer").find_next("div")
    assert answer.text.strip() == "experiment = 1"
    assert "Write to the council." in memo_card.text
