"""`autograder feedback --zip` writes an archive in the format that the LMS accepts."""

import io
import re
import zipfile
from contextlib import chdir

import nbformat
import pytest

from tests.support.assignments import ARITHMETIC_ANSWERS
from tests.support.files import create_zip


@pytest.fixture
def course(graded_course):
    return graded_course


def generate_archive(course, *options):
    """Run `feedback --zip`, and return the archive's files by name."""
    course.run("feedback", "ps1", "--zip", *options)
    with zipfile.ZipFile(course.root / "returns/ps1-feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def parse_canvas_ids(filename):
    """Return the user id and the attachment id, as Canvas parses them."""
    return tuple(part for part in filename.split("_") if re.fullmatch(r"\d+", part))[:2]


def read_page(course, student_id):
    return course.get_student_path("feedback", student_id).read_bytes()


@pytest.mark.browser
def test_canvas_archive_has_a_notebook_that_displays_each_final_page(course, tmp_path, page):
    files = {parse_canvas_ids(name): content for name, content in generate_archive(course).items()}
    assert files.keys() == {("11", "101"), ("12", "102"), ("13", "103"), ("16", "106")}
    assert "not in the zip: awaiting manual marks (1): unmarked" in course.last_output

    notebook = nbformat.reads(files["12", "102"].decode(), as_version=4)
    nbformat.validate(notebook)
    statements, expression = notebook.cells[1].source.rsplit("\n", 1)
    with chdir(tmp_path):
        exec(statements, namespace := {})
    assert (tmp_path / "feedback-sums.html").read_bytes() == read_page(course, "slips")
    page.set_content(eval(expression, namespace)._repr_html_())
    assert "grows" in page.frame_locator("iframe").locator(".comment").inner_text()


def test_student_option_limits_the_archive(course):
    files = generate_archive(course, "--student", "zoe", "--student", "late")
    assert set(map(parse_canvas_ids, files)) == {("11", "101"), ("16", "106")}
    output = course.run("feedback", "ps1", "--student=zoe", "--student=zeo", succeeds=False)
    assert "by zeo is" in output


def test_canvas_feedback_matches_the_id_and_type_of_the_latest_upload(course):
    notebook = course.get_student_path("submitted", "zoe").read_text()
    course.import_files({"garciazoe_11_201_work.zip": create_zip({"sums.ipynb": notebook})})
    course.import_files({"slips_12_202_sums.pdf": "%PDF"})

    files = generate_archive(course)
    with zipfile.ZipFile(io.BytesIO(files["11_201_feedback.zip"])) as inner_archive:
        assert inner_archive.read("feedback-sums.html") == read_page(course, "zoe")
    assert "Canvas has no notebook or zip of theirs (1): slips" in course.last_output


def test_moodle_archive_names_the_participant_number(arithmetic_course):
    course = arithmetic_course
    notebook = course.fill_notebook_json(ARITHMETIC_ANSWERS)
    course.import_files({"Ana de_la Cruz_71_assignsubmission_file/sums.ipynb": notebook})
    course.grade()
    course.run("due", "ps1", "--accept-untimed")
    assert "No finished page" in course.run("feedback", "ps1", "--zip", succeeds=False)
    (student_id,) = course.get_students()
    course.set_manual_scores(student_id, why=2, tidy=1)

    ((name, content),) = generate_archive(course).items()
    assert name.split("_", 4)[1:] == ["71", "assignsubmission", "file", "feedback-sums.html"]
    assert content == read_page(course, student_id)


def test_archive_requires_an_lms_import(arithmetic_course):
    course = arithmetic_course
    course.submit("ana", ARITHMETIC_ANSWERS)
    course.grade()
    course.run("due", "ps1", "--accept-untimed")
    course.set_manual_scores("ana", why=2, tidy=1)
    output = course.run("feedback", "ps1", "--zip", succeeds=False)
    assert "not imported from Canvas or Moodle" in output
