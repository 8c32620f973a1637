"""The options and outcomes of `autograder grade`."""

import json

import pytest

from tests.support.assignments import CORRECT_ANSWERS, create_three_questions
from tests.support.course import Course, parse_review_reasons
from tests.support.notebooks import create_essay_cell, create_test_cell


@pytest.mark.slow
def test_non_python_kernel_is_rejected(tmp_path):
    course = Course.create(tmp_path)
    notebook = json.loads(course.get_source_path().read_text())
    notebook["metadata"]["kernelspec"] = {"name": "ir", "language": "R", "display_name": "R"}
    course.get_source_path().write_text(json.dumps(notebook))
    course.submit("one", CORRECT_ANSWERS)
    assert "kernel 'ir'" in course.get_error_line("grade", "ps")


@pytest.mark.slow
def test_grading_without_landlock_requires_no_sandbox_option(tmp_path):
    environment = {"AUTOGRADER_LANDLOCK_ABI": "0"}
    course = Course.create(tmp_path, config="c.Execute.timeout = 1")
    course.submit("loops", CORRECT_ANSWERS | {"a1": "def double(x):\n    while True: pass"})
    course.submit("silences", {"a1": "get_ipython().showtraceback = print"})
    line = course.get_error_line("grade", "ps", env=environment)
    assert all(remedy in line for remedy in ("WSL2", "container", "--no-sandbox"))
    assert course.get_auto_totals() == {}
    course.run_subprocess("grade", "ps", "--no-sandbox", env=environment)
    assert course.get_auto_totals() == {"loops": 2, "silences": 0}


def test_student_option_with_custom_directory_and_database(tmp_path):
    config = f"""
        c.CourseDirectory.db_url = "sqlite:///{tmp_path}/elsewhere.db"
        c.CourseDirectory.autograded_directory = "marked"
    """
    course = Course.create(tmp_path, config=config)
    for student_id in ("one[1]", "two"):
        course.submit(student_id, CORRECT_ANSWERS)
    course.grade("--student", "one[1]", "--jobs", "1")
    (course.root / "elsewhere.db").rename(course.root / "gradebook.db")
    assert course.get_auto_totals() == {"one[1]": 3}
    assert (course.root / "marked" / "one[1]" / "ps" / "a.ipynb").exists()


def test_test_that_the_solution_fails_needs_review(tmp_path):
    cells = [*create_three_questions(), create_test_cell("t4", "import absent_")]
    course = Course.create(tmp_path, {"a": cells})
    course.submit("one", CORRECT_ANSWERS)
    assert "model solution fails" in parse_review_reasons(course.grade())["one"]


def test_regrade_keeps_manual_grades_and_comments(tmp_path):
    course = Course.create(tmp_path, {"a": [*create_three_questions(), create_essay_cell("why")]})
    manual_grades = "select manual_score, needs_manual_grade from grade where manual_score"
    course.submit("one", CORRECT_ANSWERS | {"a3": "capital = 'Ulan Bator'", "why": "Mine."})
    course.submit("two")
    course.grade()
    course.set_manual_grade("one", "why", 1.5)
    course.query("update comment set manual_comment = 'Well put.' where auto_comment is null")
    assert "0 graded, 2 unchanged" in course.grade()

    course.replace_in_source("== 'Ulaanbaatar'", "in ('Ulaanbaatar', 'Ulan Bator')")
    assert "2 graded" in course.grade()
    assert course.get_auto_totals() == {"one": 3, "two": 0}
    assert course.query(manual_grades) == [(1.5, 0)]

    course.submit("one", {"a1": CORRECT_ANSWERS["a1"], "why": "Second thoughts."})
    assert "1 graded, 1 unchanged" in course.grade()
    assert course.get_auto_totals() == {"one": 1, "two": 0}
    assert course.query(manual_grades) == [(1.5, 1)], "kept, and pending after a resubmission"
    assert course.query("select count(*) from comment where manual_comment = 'Well put.'") == [(4,)]


def test_duplicate_typed_id_needs_review_until_accepted_or_changed(tmp_path):
    course = Course.create(tmp_path, metadata={"autograder": {"unique": "ID"}})
    typed_ids = {"one": "X1", "two": " x1", "three": "X3", "four": "", "five": ""}
    for student_id, typed_id in typed_ids.items():
        course.submit(student_id, CORRECT_ANSWERS, f"ID = {typed_id!r}")

    assert parse_review_reasons(course.grade()).keys() == {"one", "two", "four", "five"}
    course.run("reviewed", "ps", "one", "four", "five")
    reasons = parse_review_reasons(course.grade("--force"))
    assert reasons == {"two": "The id 'x1' is also in the submission of one."}
    course.submit("two", CORRECT_ANSWERS, "ID = 'X2'")
    assert parse_review_reasons(course.grade()) == {}
    assert course.query("select count(*) from submitted_notebook where flagged") == [(0,)]
