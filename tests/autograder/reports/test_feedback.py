"""The pages that `autograder feedback` writes."""

import json
import shutil

import pytest
from nbgrader.utils import notebook_hash

from tests.support.assignments import find_secrets
from tests.support.files import write_file

STUDENT_IDS = ["blank", "late", "slips", "unmarked", "zoe"]


@pytest.fixture
def course(graded_course):
    return graded_course


def read_html(course, student_id):
    return course.get_student_path("feedback", student_id).read_text()


def assert_no_secrets(course):
    for student_id in STUDENT_IDS:
        assert find_secrets(read_html(course, student_id) + course.read_feedback(student_id)) == []


def test_page_shows_scores_errors_comments_and_references(course):
    assert "awaiting manual marks (1): unmarked" in course.run("feedback", "ps1")
    pages = {student_id: course.read_feedback(student_id) for student_id in STUDENT_IDS}
    for expected in (
        "1.5 out of 10",
        "check_double 0 / 4",
        "A hidden check was not met.",
        "This rounds down",
        "Reread Chapter 2, Numbers: “True division”",
        "See why a2 grows.",
        "A cell of yours stopped with ValueError.",
        "return x // 2",
    ):
        assert expected in pages["slips"]
    assert "This was not answered" in pages["blank"]
    assert "comment" not in pages["blank"]
    assert "late penalty of 7" in pages["late"]
    assert "4 out of 10 so far" in pages["unmarked"]
    assert "a < b, and x<y while c<b and d>a. It costs $5 or $6." in pages["zoe"]
    assert "reread" not in pages["zoe"].lower()


def test_hidden_content_is_shown_only_with_reveal_option(course):
    autograded = course.get_student_path("autograded", "slips").read_text()
    assert all(secret in autograded for secret in ("4141", "8282", "9393", "RUBRIC"))
    course.run("feedback", "ps1")
    assert_no_secrets(course)
    assert "assert double(1) == 2" in course.read_feedback("slips")
    course.run("feedback", "ps1", "--reveal", "--student", "slips")
    assert all(secret in course.read_feedback("slips") for secret in ("4141", "RUBRIC"))


@pytest.mark.parametrize("missing", [["release"], ["source/ps1"], ["release", "source/ps1"]])
def test_hidden_content_stays_hidden_without_source_or_release(course, missing):
    for directory in missing:
        shutil.rmtree(course.root / directory)
    course.run("feedback", "ps1")
    assert_no_secrets(course)
    assert "This rounds down" in course.read_feedback("slips")


def test_test_cell_with_solution_metadata_stays_hidden(course):
    path = course.get_student_path("autograded", "slips")
    notebook = json.loads(path.read_text())
    for cell in notebook["cells"]:
        cell["metadata"].get("nbgrader", {}).update(solution=True, grade=False, locked=False)
    path.unlink()
    write_file(path, json.dumps(notebook))
    course.run("feedback", "ps1")
    assert_no_secrets(course)


def test_page_shows_scores_for_a_missing_or_malformed_notebook(course):
    course.get_student_path("autograded", "zoe").unlink()
    malformed = {"cells": [7, {"source": None, "outputs": [{"data": 3}, 4], "metadata": []}]}
    course.submit_file("blank", malformed)
    course.submit_file("late", "[" * 100_000)
    page = course.generate_feedback("zoe")
    assert "10 out of 10" in page and "Halving 3 / 3" in page


def test_page_reflects_a_changed_score_and_links_to_the_book(course):
    course.run("feedback", "ps1")
    course.set_manual_grade("slips", "check_double", 3)
    course.append_config("c.FeedbackPage.book_url = 'https://example.org/ml/'")
    assert "4.5 out of 10" in course.generate_feedback("slips")
    assert "https://example.org/ml/book/numbers.html#true-division" in read_html(course, "slips")


@pytest.mark.slow
def test_nbgrader_generates_and_releases_identical_pages(course, tmp_path):
    course.submit_file("zoe", "from the exchange", "submission_secret.txt")
    course.run("feedback", "ps1")
    expected = {student_id: read_html(course, student_id) for student_id in STUDENT_IDS}
    shutil.rmtree(course.root / "feedback")
    (tmp_path / "exchange").mkdir()
    course.append_config(
        "from autograder.feedback import configure\nconfigure(c)",
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}",
    )
    course.run_nbgrader("generate_feedback", "ps1")
    assert {student_id: read_html(course, student_id) for student_id in STUDENT_IDS} == expected

    course.run("feedback", "ps1")
    course.run_nbgrader("release_feedback", "ps1")
    released_directory = tmp_path / "exchange/maths/feedback"
    digest = notebook_hash(secret="from the exchange", notebook_id="sums")
    assert (released_directory / f"{digest}.html").read_text() == expected["zoe"]
    assert len(list(released_directory.iterdir())) == len(STUDENT_IDS)


def test_feedback_and_report_before_grading_name_the_grade_command(arithmetic_course):
    assert "autograder grade ps1" in arithmetic_course.run("feedback", "ps1", succeeds=False)
    assert "autograder grade ps1" in arithmetic_course.run("report", "ps1", succeeds=False)


@pytest.mark.browser
def test_pages_render_offline_in_a_narrow_viewport(course, page):
    course.run("feedback", "ps1")
    course.run("report", "ps1")
    events = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.set_viewport_size({"width": 375, "height": 700})
    paths = [course.get_student_path("feedback", "slips"), course.root / "reports/ps1.html"]
    urls = [path.as_uri() for path in paths]
    for url in urls:
        page.goto(url)
        for summary in page.locator("summary").all():
            summary.evaluate("element => element.parentElement.open = true")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        numerator, denominator = (n.bounding_box() for n in page.locator("mfrac > mn").all()[:2])
        assert numerator["y"] < denominator["y"] and abs(numerator["x"] - denominator["x"]) < 2
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert [event for event in events if not event.startswith("data:")] == urls
