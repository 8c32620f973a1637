"""Canvas's ids, and which cells of its gradebook `export --fill` changes."""

import zipfile

import pytest

ANSWERS = {"a1": 20, "a2": 40}


@pytest.fixture
def course(course):
    course.import_files({"ana_1_91_a.ipynb": course.fill_notebook_json(ANSWERS)})
    course.grade()
    return course


def write_gradebook(course, titles, points, *cells_by_student):
    rows = [f"S,{n},,A,{cells}" for n, cells in enumerate(cells_by_student, start=1)]
    header = [f"Student,ID,SIS Login ID,Section,{titles}", f"Points Possible,,,,{points}"]
    return course.write_table("\n".join([*header, *rows]))


def test_filled_column_is_named_and_other_columns_are_unchanged(course):
    path = write_gradebook(course, "Notes,Lab 1: PS (5)", ",2", "+2 days,")
    row = course.export_rows("--fill", path)[1]
    assert (row["Notes"], row["Lab 1: PS (5)"]) == ("+2 days", "2")
    assert "filled the column: 'Lab 1: PS (5)'" in course.last_output


def test_ambiguous_column_or_maximum_is_rejected(course):
    path = write_gradebook(course, "Quiz 1: PS (5),Week 1 Lab - PS (6)", '10,"1,000"', ",")
    assert "--column TITLE" in course.run("export", "--fill", path, succeeds=False)
    options = ["--fill", path, "--column", "Week 1 Lab - PS"]
    assert "thousands or decimals" in course.run("export", *options, succeeds=False)


def test_lms_zero_is_overwritten_for_one_student(course):
    course.import_files({"ben_2_92_a.ipynb": course.fill_notebook_json(ANSWERS)})
    course.grade()
    path = write_gradebook(course, "ps (5)", "2", "0.00", "0.00")
    rows = course.export_rows("--fill", path, "--overwrite-student", "1")
    assert [row["ps (5)"] for row in rows[1:]] == ["2", "0.00"]
    assert "policy for missing work" in course.last_output


def test_score_of_undone_work_is_reported_or_replaced(course):
    with course.open_gradebook() as gradebook:
        gradebook.add_student("ben", lms_user_id="2")
    course.import_files({"ben_2_92_a.ipynb": course.fill_notebook_json(ANSWERS)})
    course.grade()
    course.export_rows("--fill", write_gradebook(course, "ps (5)", "2", "", ""))
    course.run("import", "ps", "--undo")
    path = write_gradebook(course, "ps (5)", "2", "2", "2")
    assert course.export_rows("--fill", path)[2]["ps (5)"] == "2"
    assert "not a final score now: ben 2 (not submitted)" in course.last_output
    assert course.export_rows("--fill", path, "--missing-as-zero")[2]["ps (5)"] == "0"


def test_attachment_id_above_float_precision_is_exact(course):
    course.import_files({"ana_1_123450000098765431_a.ipynb": course.fill_notebook_json()})
    course.grade()
    course.run("feedback", "ps", "--zip")
    with zipfile.ZipFile(course.root / "returns/ps-feedback.zip") as archive:
        assert archive.namelist() == ["1_123450000098765431_feedback.ipynb"]


def test_revealed_student_replaces_the_anonymous_one(course):
    notebook = course.fill_notebook_json({"a1": 20})
    course.import_files({"anon_aB3_92_a.ipynb": notebook})
    course.grade()
    course.set_manual_grade("anon_aB3", "t2", 0.5)
    assert "anon_aB3 is 2" in course.import_files({"ben_2_92_a.ipynb": notebook})
    course.grade()
    course.run("reviewed", "ps", "2", "--marks")
    assert course.export_grades() == {"1": "2/2", "2": "1.5/2"}
    course.run("import", "ps", "--undo")
    course.grade()
    course.run("reviewed", "ps", "anon_aB3", "--marks")
    assert course.export_grades() == {"1": "2/2", "anon_aB3": "1.5/2"}
