"""The page that `autograder report` writes."""

import numpy as np
import pytest
from bs4 import BeautifulSoup
from scipy.stats import pearsonr

from tests.support.assignments import create_doubling_question


def generate_report(course):
    course.run("report", course.assignment_id)
    path = course.root / "reports" / f"{course.assignment_id}.html"
    return BeautifulSoup(path.read_text(), "html.parser")


def get_table_rows(report, heading):
    table = report.find("h2", string=heading).find_next("table")
    return [[" ".join(td.text.split()) for td in row("td")] for row in table.tbody("tr")]


def test_difficulty_and_discrimination_agree_with_scipy(graded_course):
    graded_course.set_manual_scores("unmarked", why=1, tidy=0)
    scores = np.array([[4, 3, 2, 1], [0, 0, 0.5, 1], [0, 0, 0, 0], [4, 0, 1, 0], [4, 3, 0, 0]])
    rows = get_table_rows(generate_report(graded_course), "Questions")
    assert [row[1] for row in rows] == ["check_double", "Halving", "why", "tidy"]
    for row, question_scores, points in zip(rows, scores.T, [4, 3, 2, 1], strict=True):
        assert row[2] == f"{question_scores.mean() / points:.0%}"
        expected = pearsonr(question_scores, scores.sum(axis=1) - question_scores).statistic
        assert float(row[3]) == pytest.approx(expected, abs=0.0051)


def test_errors_are_counted_with_their_chapter(graded_course):
    report = generate_report(graded_course)
    section = report.find("h3", string="2. Halving").find_parent("section")
    assert "Chapter 2, Numbers" in section.text and "3 of 5 lost marks" in section.text
    errors = [" ".join(td.text.strip() for td in row("td")) for row in section("tr")]
    assert errors[0] == "2 This rounds down, but 12 is not 0."
    assert errors[1].startswith("1 This was not answered")
    assert get_table_rows(report, "What to reteach")[0][1] == "60%"
    assert len(report("img")) == 2


def test_submission_that_needs_review_is_listed_and_excluded_from_statistics(graded_course):
    graded_course.open_review("blank", "It is cut short.")
    report = generate_report(graded_course)
    rows = get_table_rows(report, "Submissions that need review")
    assert rows == [["blank Blank Student", "It is cut short."]]
    assert get_table_rows(report, "Questions")[0][2] == "75%"


def get_error_rows(report, title):
    section = report.find("h3", string=title).find_parent("section")
    return [" ".join(td.text.strip() for td in row("td")) for row in section("tr")]


def test_replaced_question_has_its_own_row_and_errors(course):
    def create_cells(operand, title):
        cells = create_doubling_question(1, operand)
        cells[-1].metadata.autograder = {"title": title}
        return [*cells, *create_doubling_question(2, 20)]

    course.release(*create_cells(10, "Ten"))
    course.submit("old-correct", {"a1": 20, "a2": 40})
    course.submit("old-incorrect", {"a1": 0, "a2": 40})
    course.release(*create_cells(11, "Eleven"), options=["--replaced", "t1"])
    course.submit("new", {"a1": 22, "a2": 0})
    course.grade()
    report = generate_report(course)
    rows = [row[:3] for row in get_table_rows(report, "Questions")]
    assert rows == [["1", "Eleven", "100%"], ["1v1", "Ten (version 1)", "50%"], ["2", "t2", "67%"]]
    assert get_error_rows(report, "1v1. Ten (version 1)") == ["1 A hidden check was not met."]
    assert not report.find("h3", string="1. Eleven")


def test_errors_of_a_manual_question_are_its_rubric_items(essay_course):
    course = essay_course
    marks = {"why": {"items": ["Cause", "Figures"]}, "tidy": {"items": ["Axes"]}}
    marks["free"] = {"extra": 7}
    paths = [course.write_marks(course.read_sheet(grader), marks) for grader in ("ana", "ben")]
    course.run("marking", "ps1", *paths)
    course.set_manual_grade("s1001", "why", 0.5)
    report = generate_report(course)
    no_rubric = "Marked manually, with no rubric item."
    expected = ["3 Not earned: Remedy: says what to do.", f"1 {no_rubric}"]
    assert get_error_rows(report, "1. why") == expected
    assert get_error_rows(report, "2. tidy") == ["4 Deducted: Axes: has no labels."]
    assert get_error_rows(report, "3. free") == [f"4 {no_rubric}"]
