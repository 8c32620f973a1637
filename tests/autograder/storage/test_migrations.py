"""Courses stored by earlier releases keep their scores and statuses.

`tests/fixtures/courses/generate.py` describes each assignment. The expected files are the output of
0.2.0 on Python 3.11.
"""

import shutil
from pathlib import Path

import pytest
from nbgrader.api import Gradebook
from nbgrader.apps.api import NbGraderAPI
from nbgrader.coursedir import CourseDirectory

from tests.support.course import Course
from tests.support.files import read_csv_rows

pytestmark = pytest.mark.slow

FIXTURES_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "courses"
ALL_FIXTURES = ["0.1.0", "0.2.0", "upgraded"]
# 0.1.0 has no marking sheets, and cannot undo an import.
FIXTURES_SINCE_0_2_0 = ["0.2.0", "upgraded"]


def index_rows(rows):
    """Return the rows by assignment and student, without `note`, whose wording may change."""
    return {
        (row["assignment"], row["student_id"]): {k: v for k, v in row.items() if k != "note"}
        for row in rows
    }


class StoredCourse(Course):
    """A fixture course, extracted into `directory`."""

    def __init__(self, fixture_name, directory):
        super().__init__(directory / "course", notebook_id="main")
        self.fixture_directory = FIXTURES_DIRECTORY / fixture_name
        shutil.unpack_archive(self.fixture_directory / "course.tar.xz", directory, filter="data")
        self.assignment_ids = sorted(path.name for path in (self.root / "source").iterdir())

    def export(self):
        return index_rows(self.export_rows())

    def read_expected_rows(self, name):
        return read_csv_rows(self.fixture_directory / "expected" / f"{name}.csv")

    def read_expected(self, name):
        return index_rows(self.read_expected_rows(name))

    def get_manual_grade(self, assignment_id, student_id):
        """Return the score and comment for the question `why`, even if the score is pending."""
        with Gradebook(f"sqlite:///{self.root / 'gradebook.db'}", "fixture") as gradebook:
            key = ("why", self.notebook_id, assignment_id, student_id)
            return gradebook.find_grade(*key).manual_score, gradebook.find_comment(*key).comment


@pytest.fixture(params=ALL_FIXTURES)
def course(request, tmp_path):
    return StoredCourse(request.param, tmp_path)


def test_export_is_unchanged_without_regrade(course):
    assert course.export() == course.read_expected("export")
    assert course.export() == course.read_expected("export")


def test_export_gives_a_note_wherever_it_did(course):
    expected, actual = (
        {(row["assignment"], row["student_id"]) for row in rows if row["note"]}
        for rows in (course.read_expected_rows("export"), course.export_rows())
    )
    assert expected <= actual


def test_grade_updates_only_stale_scores(course):
    for assignment_id in course.assignment_ids:
        course.run("grade", assignment_id)
    assert drop_undecided(course.export()) == drop_undecided(course.read_expected("grade"))


def drop_undecided(rows):
    """Drop the assignment in which 0.2.0 inferred a replacement from the wording."""
    return {key: row for key, row in rows.items() if key[0] != "undecided"}


@pytest.mark.parametrize("course", FIXTURES_SINCE_0_2_0, indirect=True)
def test_next_grade_asks_about_a_change_that_0_2_0_inferred(course):
    assert "--replaced t2@2" in course.run("grade", "undecided")
    assert course.export()["undecided", "cy"]["status"] == "needs review"
    course.run("release", "undecided", "--replaced", "*")
    course.run("grade", "undecided")
    actual, expected = course.export(), course.read_expected("grade")
    for key in [("undecided", student_id) for student_id in ("ben", "cy", "fay")]:
        assert actual[key] == expected[key]


def test_closed_reviews_stay_closed_after_forced_regrade(course):
    regraded = {"identity", "late", "reviews"} & set(course.assignment_ids)
    for assignment_id in sorted(regraded):
        course.run("grade", assignment_id, "--force")
    actual, expected = (
        {key: row for key, row in rows.items() if key[0] in regraded}
        for rows in (course.export(), course.read_expected("grade-force"))
    )
    assert actual == expected
    assert {actual["reviews", id]["status"] for id in ("dee", "fay", "jo", "kim")} == {"graded"}


@pytest.mark.parametrize("course", FIXTURES_SINCE_0_2_0, indirect=True)
def test_last_import_can_be_undone(course):
    course.run("import", "imports", "--undo")
    assert course.export() == course.read_expected("undo")
    assert "First." in (course.root / "submitted/ana/imports/main.ipynb").read_text()
    course.run("grade", "imports")
    assert course.export() == course.read_expected("undo-grade")
    assert course.get_manual_grade("imports", "ana") == (2.5, "On the first submission.")


@pytest.mark.parametrize("course", FIXTURES_SINCE_0_2_0, indirect=True)
def test_marks_from_an_old_sheet_load(course):
    course.run("marking", "sheets", course.fixture_directory / "returned-marks.json")
    score, comment = course.get_manual_grade("sheets", "fay")
    assert score == 1
    assert "From an old sheet." in comment and "Verbosity" in comment
    score, comment = course.get_manual_grade("sheets", "ana")
    assert score == 1
    assert "On reflection" in comment and "Clear." not in comment
    assert course.export() == course.read_expected("marks")


def test_fill_distinguishes_exported_grades_from_lms_edits(course):
    download = course.fixture_directory / "canvas-gradebook.csv"
    rows = course.export_rows("--fill", download, "--assignment", "manual")
    assert rows == course.read_expected_rows("fill")


def test_pending_extension_applies_to_a_later_submission(course):
    submission = course.root / "submitted/hal/late"
    shutil.copytree(course.root / "submitted/fay/late", submission)
    course.run("grade", "late")
    rows = course.export()
    assert rows["late", "hal"]["score"] == "10"
    assert rows["late", "fay"]["score"] == course.read_expected("export")["late", "fay"]["score"]


@pytest.mark.parametrize("course", FIXTURES_SINCE_0_2_0, indirect=True)
def test_archived_manual_grade_returns_with_its_question(course):
    shutil.copy(
        course.root / "versions/versions/3/source/main.ipynb", course.root / "source/versions"
    )
    course.run("release", "versions")
    course.run("grade", "versions")
    expected = (2, "On a question that is later removed.")
    assert course.get_manual_grade("versions", "ana") == expected


def test_stock_nbgrader_opens_the_migrated_gradebook(course):
    course.run("grade", "manual")
    course.run_nbgrader("export", "--to", "../stock.csv")
    scores = {
        row["student_id"]: float(row["score"])
        for row in read_csv_rows(course.root.parent / "stock.csv")
        if row["assignment"] == "manual"
    }
    for (assignment_id, student_id), row in course.read_expected("export").items():
        if assignment_id == "manual" and row["status"] == "graded":
            assert scores[student_id] == float(row["score"])
    assert "ana (Simulated, Ana)" in course.run_nbgrader("db", "student", "list").stdout
    assert (
        "late (due: 2026-03-02 17:00:00)" in course.run_nbgrader("db", "assignment", "list").stdout
    )


def test_formgrader_api_opens_the_migrated_gradebook(course):
    course.run("grade", "manual")
    api = NbGraderAPI(CourseDirectory(root=str(course.root), course_id="fixture"))
    assert api.get_source_assignments() == set(course.assignment_ids)
    submissions = {row["student"]: row for row in api.get_notebook_submissions("manual", "main")}
    assert submissions["ben"]["score"] == 6
    assert {id for id, row in submissions.items() if row["flagged"]} == {"fay"}
    assert {id for id, row in submissions.items() if row["needs_manual_grade"]} == {"dee", "eli"}
    assert course.get_manual_grade("manual", "ana")[1] == "Well argued, *mostly*: $n < 10$."
