"""Changes to an assignment after its release."""

import json

import pytest
from nbformat.v4 import new_markdown_cell

from tests.support.assignments import create_doubling_question as create_question
from tests.support.course import PLUGIN_CONFIG, Course
from tests.support.files import write_file
from tests.support.notebooks import (
    create_essay_cell,
    create_locked_cell,
    create_solution_cell,
    create_test_cell,
    hide_tests,
)

NEEDS_REVIEW, UNGRADED, AWAITING_MANUAL = "needs review", "not graded yet", "awaiting manual marks"


@pytest.fixture
def empty_course(tmp_path):
    return Course.create_empty(tmp_path / "course")


@pytest.mark.slow
def test_manual_grades_survive_added_split_removed_and_restored_questions(empty_course):
    course = empty_course
    course.release(
        *create_question(1, 10, points=4), *create_question(2, 20), create_essay_cell("why")
    )
    course.submit("ana", {"a1": 20, "a2": 0, "why": "Since."})
    course.grade()
    course.set_manual_grade("ana", "why", 1.5, "Well put.")
    assert course.export_grades() == {"ana": "5.5/7"}

    code_questions = [*create_question(1, 10, tests={"t1a": 1, "t1b": 2}), *create_question(3, 30)]
    output = course.release(*code_questions, create_essay_cell("why"))
    assert "t2 no longer counts" in output and "never saw t3" in output
    assert course.export_grades() == {"ana": UNGRADED}
    course.submit("ben", {"a1": 20, "a3": 60})
    assert course.grade_and_export() == {"ana": "4.5/5", "ben": "4/6"}
    page = course.generate_feedback("ana")
    assert "Well put." in page and "4.5 out of 5" in page and "30 doubled" not in page
    assert "dropped" in page and "20 doubled" in page
    assert [row["ps"] for row in course.export_rows("--format", "canvas")] == ["6", "5.4", "4"]

    course.release(*code_questions)
    assert course.grade_and_export() == {"ana": "3/3", "ben": "4/4"}
    course.release(*code_questions, create_essay_cell("why"))
    assert course.grade_and_export()["ana"] == AWAITING_MANUAL
    course.run("reviewed", "ps", "ana", "--marks")
    assert course.export_grades()["ana"] == "4.5/5" and "Well put." in course.generate_feedback(
        "ana"
    )

    course.run_nbgrader("generate_feedback", "ps", "--force", fast_start=True)
    with course.open_gradebook() as gradebook:
        assert gradebook.find_submission("ps", "ana").score == 4.5
        assert gradebook.find_assignment("ps").max_score == 6


def test_replaced_question_is_graded_on_each_students_version(course):
    first_release = course.read_release()
    course.write_source(*create_question(1, 11), *create_question(2, 20))
    assert "had another t1" in course.release(options=["--replaced", "t1"])
    course.submit("old", {"a1": 20, "a2": 40}, release_text=first_release)
    course.submit("new", {"a1": 22, "a2": 40})
    course.submit("wrong", {"a1": 7, "a2": 40}, release_text=first_release)
    course.submit("lucky", {"a1": 22, "a2": 40}, release_text=first_release)
    course.submit_file("old", course.read_release(), "fresh copy.ipynb")
    expected = {"old": "2/2", "new": "2/2", "wrong": "1/2", "lucky": "1/2"}
    assert course.grade_and_export() == expected
    page = course.generate_feedback("old")
    assert "10 doubled" in page and "11 doubled" not in page
    assert "10 doubled" in course.get_student_path("autograded", "old").read_text()

    cells = [*create_question(1, 11, points=3), *create_question(2, 20, expected=41)]
    course.release(*cells)
    assert course.grade_and_export() == {"old": "3/4", "new": "3/4", "wrong": "0/4", "lucky": "0/4"}


def test_question_added_after_grading_does_not_count_for_the_earlier_version(course):
    course.submit("ana", {"a1": 20, "a2": 40})
    course.grade()
    course.release(*create_question(1, 10), *create_question(2, 20), *create_question(3, 30))
    assert course.grade_and_export() == {"ana": "2/2"}


def test_corrected_test_applies_without_a_release(empty_course):
    course = empty_course
    course.release(*create_question(1, 10, expected=21))
    course.submit("right", {"a1": 20})
    course.submit("wrong", {"a1": 21})
    assert course.grade_and_export() == {"right": "0/1", "wrong": "1/1"}
    course.write_source(*create_question(1, 10))
    assert set(course.export_grades().values()) == {UNGRADED}
    assert course.grade_and_export() == {"right": "1/1", "wrong": "0/1"}


def test_correction_after_a_rewording_reaches_the_earlier_wording_once_declared(empty_course):
    course = empty_course
    course.release(*create_question(1, 10, expected=21, word="Whta"))
    course.submit("right", {"a1": 20})
    course.submit("wrong", {"a1": 21})
    assert course.grade_and_export() == {"right": "0/1", "wrong": "1/1"}
    course.release(*create_question(1, 10, expected=21))
    assert course.export_grades() == {"right": "0/1", "wrong": "1/1"}
    course.write_source(*create_question(1, 10))
    assert set(course.export_grades().values()) == {UNGRADED}
    assert set(course.grade_and_export().values()) == {NEEDS_REVIEW}
    course.release(options=["--corrected", "t1"])
    assert course.grade_and_export() == {"right": "1/1", "wrong": "0/1"}
    course.release(*create_question(1, 50), options=["--replaced", "t1"])
    assert course.grade_and_export() == {"right": "1/1", "wrong": "0/1"}


@pytest.mark.parametrize("option, correct_id", [("--corrected", "new"), ("--replaced", "old")])
def test_instructor_decides_when_wording_and_test_both_change(course, option, correct_id):
    for student_id, value in {"old": 20, "new": 21, "neither": 0}.items():
        course.submit(student_id, {"a1": value, "a2": 40})
    course.write_source(*create_question(1, 10, expected=21, word="Which"), *create_question(2, 20))
    assert f"`autograder release ps {option} t1@2`" in course.run_rejected("release", "ps")
    assert course.grade_and_export() == {"old": NEEDS_REVIEW, "new": NEEDS_REVIEW, "neither": "1/2"}
    assert f"{option} t1@2" in course.grade()
    course.release(options=[option, "t1@2"])
    course.release(*create_question(1, 99), *create_question(2, 20), options=["--replaced", "t1"])
    expected = dict.fromkeys(["old", "new", "neither"], "1/2") | {correct_id: "2/2"}
    assert course.grade_and_export() == expected


def test_test_change_after_an_earlier_rewrite_of_the_prompt_needs_review(course):
    for student_id, value in {"old": 20, "new": 21}.items():
        course.submit(student_id, {"a1": value, "a2": 40})
    rewritten = create_question(1, 10)
    rewritten[0].source = "Take ten, then add ten to that, and keep the sum."
    course.release(*rewritten, *create_question(2, 20))
    assert course.grade_and_export() == {"old": "2/2", "new": "1/2"}
    corrected = create_question(1, 10, expected=21)[1:]
    course.write_source(rewritten[0], *corrected, *create_question(2, 20))
    assert "--corrected t1@2" in course.run_rejected("release", "ps")
    assert set(course.grade_and_export().values()) == {NEEDS_REVIEW}


def test_changed_number_in_the_prompt_does_not_imply_a_replacement(empty_course):
    def create_cells(lecture, factor):
        return [
            new_markdown_cell(f"Write `double`. See lecture {lecture}."),
            create_solution_cell("a1", f"x1 = 3 * {factor}"),
            create_test_cell("t1", f"assert x1 == 3 * {factor}"),
        ]

    course = empty_course
    course.release(*create_cells(lecture=3, factor=3))
    course.submit("correct", {"a1": 6})
    course.submit("incorrect", {"a1": 9})
    course.write_source(*create_cells(lecture=4, factor=2))
    assert set(course.grade_and_export().values()) == {NEEDS_REVIEW}
    course.release(options=["--corrected", "t1"])
    assert course.grade_and_export() == {"correct": "1/1", "incorrect": "0/1"}


def test_rejection_repeats_the_options_that_were_given(course):
    course.write_source(*create_question(1, 11), *create_question(2, 21))
    line = course.run_rejected("release", "ps", "--replaced", "t1")
    assert "`autograder release ps --replaced t1 --corrected t2@2`" in line
    assert "no graded cell 't9'" in course.run_rejected("release", "ps", "--corrected", "t9")


def test_version_that_nobody_received_needs_no_decision(empty_course):
    course = empty_course
    course.write_source(*create_question(1, 10))
    course.generate_with_stock_nbgrader()
    first_release = course.read_release()
    course.release(*create_question(1, 11))
    course.submit("ana", {"a1": 20}, release_text=first_release)
    assert course.grade_and_export() == {"ana": NEEDS_REVIEW}


@pytest.mark.parametrize(
    "option, item, score", [("--replaced", "Variance", "4/4"), ("--corrected", "Bias", "3/4")]
)
def test_manual_question_is_shown_with_its_own_prompt_and_the_decided_rubric(
    empty_course, option, item, score
):
    def create_cells(prompt, rubric):
        solution = f"=== BEGIN SOLUTION ===\n{rubric}\n=== END SOLUTION ==="
        return [new_markdown_cell(prompt), create_essay_cell("why", 4, solution)]

    course = empty_course
    course.release(*create_cells("Why does it overfit?", "- [+4] Variance"))
    course.submit("old", {"why": "Old answer."})
    course.write_source(*create_cells("Why does it underfit?", "- [+3] Bias\n- [+1] Remedy"))
    assert "--replaced why@2" in course.run_rejected("release", "ps")
    assert course.grade_and_export() == {"old": NEEDS_REVIEW}
    course.release(options=[option, "why"])
    course.submit("new", {"why": "New answer."})
    course.grade()
    course.run("marking", "ps")
    sheet = course.read_sheet("marker")
    current, earlier = sheet["questions"]
    assert "underfit" in current["html"] and "New answer" in current["answers"][0]["html"]
    assert "overfit" in earlier["html"] and "Old answer" in earlier["answers"][0]["html"]
    assert earlier["items"][0]["name"] == item
    course.run("marking", "ps", course.write_marks(sheet, {"why": {"items": [item]}}, 1, "Old"))
    assert course.export_grades() == {"old": score, "new": AWAITING_MANUAL}


def test_changed_points_require_a_regrade_and_confirmation_of_manual_grades(empty_course):
    course = empty_course
    course.release(*create_question(1, 10, points=3), create_essay_cell("why", 3))
    for student_id in ("full", "low"):
        course.submit(student_id, {"a1": 20, "why": "Since."})
    course.grade()
    course.set_manual_grade("full", "why", 3)
    course.set_manual_grade("low", "why", 1)
    course.release(*create_question(1, 10, points=10), create_essay_cell("why", 3))
    assert set(course.export_grades().values()) == {UNGRADED}
    assert course.grade_and_export() == {"full": "13/13", "low": "11/13"}
    course.release(*create_question(1, 10, points=10), create_essay_cell("why", 1))
    assert course.grade_and_export() == {"full": NEEDS_REVIEW, "low": AWAITING_MANUAL}
    course.run("reviewed", "ps", "full", "low", "--marks")
    assert course.export_grades() == {"full": NEEDS_REVIEW, "low": "11/11"}


def test_manual_grade_on_a_split_test_needs_review(course):
    course.submit("ana", {"a1": 19, "a2": 40})
    course.grade()
    course.set_manual_grade("ana", "t1", 1)
    course.release(*create_question(1, 10, tests={"t1a": 0.5, "t1b": 0.5}), *create_question(2, 20))
    assert "You gave 1 manually for t1" in course.grade()
    assert course.export_grades() == {"ana": NEEDS_REVIEW}


def test_changed_support_file_or_locked_code_never_lowers_a_score_silently(empty_course):
    def create_cells(tolerance):
        line_count = "len(open('data.txt').readlines())"
        return [
            create_locked_cell("given", f"TOLERANCE = {tolerance}"),
            new_markdown_cell("How many lines has the file?"),
            create_solution_cell("a1", f"x1 = {line_count}"),
            create_test_cell("t1", hide_tests(f"assert abs(x1 - {line_count}) < TOLERANCE")),
        ]

    course = empty_course
    write_file(course.source_directory / "data.txt", "a\nb\n")
    course.release(*create_cells(0.5))
    course.submit("counted", {"a1": 2})
    course.submit("coded", {"a1": "x1 = len(list(open('data.txt')))"})
    write_file(course.source_directory / "data.txt", "a\nb\nc\n")
    course.release(*create_cells(0.5))
    course.submit("later", {"a1": 2})
    assert course.grade_and_export() == {"counted": NEEDS_REVIEW, "coded": "1/1", "later": "0/1"}
    course.release(*create_cells(1.5))
    assert set(course.grade_and_export().values()) == {"1/1"}


def test_mixed_versions_need_review_and_missing_metadata_does_not(course):
    old = json.loads(course.fill_notebook_json({"a1": 20, "a2": 40}))
    course.release(*create_question(1, 11), *create_question(2, 21), options=["--replaced", "*"])
    new = json.loads(course.fill_notebook_json({"a1": 22, "a2": 42}))
    course.submit_file("mixed", {**old, "cells": old["cells"][:3] + new["cells"][3:]})
    stripped_cells = [{**cell, "metadata": {}} for cell in old["cells"]]
    course.submit_file("stripped", {**old, "metadata": {}, "cells": stripped_cells})
    assert course.grade_and_export() == {"mixed": NEEDS_REVIEW, "stripped": "2/2"}


def test_submission_of_an_unknown_version_needs_review_if_it_loses_points(course, tmp_path):
    other_course = Course.create_empty(tmp_path / "other")
    other_course.release(*create_question(1, 11), *create_question(2, 20))
    course.submit("ana", {"a1": 22, "a2": 40}, release_text=other_course.read_release())
    assert course.grade_and_export() == {"ana": NEEDS_REVIEW}


def test_notebooks_can_be_renamed_added_and_removed(empty_course):
    course = empty_course
    course.release(*create_question(1, 10), create_essay_cell("why"))
    course.submit("ana", {"a1": 20, "why": "Since."})
    course.grade()
    course.set_manual_grade("ana", "why", 2)
    course.get_source_path().rename(course.get_source_path("first"))
    course.release(*create_question(5, 50), notebook_id="second")
    assert course.grade_and_export() == {"ana": "3/3"}
    assert "3 out of 3" in course.generate_feedback("ana", "first")
    course.get_source_path("second").unlink()
    course.release()
    assert course.grade_and_export() == {"ana": "3/3"}


def test_release_by_stock_nbgrader_becomes_the_first_version(empty_course):
    course = empty_course
    course.write_source(*create_question(1, 10), *create_question(2, 20))
    course.generate_with_stock_nbgrader()
    course.submit("ana", {"a1": 20, "a2": 40})
    course.grade()
    assert "1 unchanged" in course.grade()
    course.write_source(*create_question(1, 11), *create_question(2, 20), *create_question(3, 30))
    assert "--replaced t1@2" in course.run_rejected("release", "ps")
    course.release(options=["--replaced", "t1"])
    assert course.grade_and_export() == {"ana": "2/2"}


@pytest.mark.slow
def test_nbgrader_commands_with_the_plugin_store_versions_and_check_status(course):
    course.write_config(PLUGIN_CONFIG)
    course.submit("ana", {"a1": 20, "a2": 40})
    course.grade()
    page_before = course.generate_feedback("ana")
    course.submit("ana", {"a1": 20, "a2": 0})
    course.write_source(*create_question(1, 10), *create_question(2, 20), *create_question(3, 30))
    course.run_nbgrader("generate_assignment", "ps", "--force", fast_start=True)
    process = course.run_nbgrader("generate_feedback", "ps", "--force", fast_start=True)
    assert "not graded yet" in process.stderr
    course.submit("ben", {"a1": 20})
    course.grade("--student", "ben")
    assert course.generate_feedback("ana") == page_before
    course.run_nbgrader("autograde", "p*", fast_start=True)
    assert course.export_grades() == {"ana": "1/2", "ben": "1/3"}
