"""Import, grade, feedback and export, end to end."""

from datetime import timedelta

import nbformat
import pytest
from nbformat.v4 import new_notebook

from tests.support.assignments import ARITHMETIC_ANSWERS, create_arithmetic_cells, find_secrets
from tests.support.course import Course
from tests.support.files import create_zip, read_csv_rows, read_page_text, write_file
from tests.support.notebooks import KERNELSPEC

pytestmark = pytest.mark.slow


def test_workflow_with_faulty_uploads_a_resubmission_and_an_extension(arithmetic_course):
    course, fill_notebook = arithmetic_course, arithmetic_course.fill_notebook_json

    def export_results():
        course.run("export")
        rows = read_csv_rows(course.root / "grades.csv")
        return {row["student_id"]: (row["status"], row["score"]) for row in rows}

    def grade_class():
        course.grade()
        for student_id in ("1", "2", "3"):
            course.set_manual_grade(student_id, "tidy", 0)

    correct = {grade_id: ARITHMETIC_ANSWERS[grade_id] for grade_id in ("double", "halve")}
    forged_hints = {
        "double": "def double(x):\n    assert x < 9, 'Hi' + f'nt: {x}'\n    return 2 * x",
        "halve": "def halve(x):\n    print('Hi' + f'nt: {x}')\n    return x / 2 if x < 9 else x.a",
    }
    course.import_files(
        {
            "a_1_10_sums (1).ipynb": fill_notebook(forged_hints),
            "b_LATE_2_11_work.zip": create_zip({"work/sums.ipynb": fill_notebook(correct)}),
            "c_3_12_sums.ipynb": fill_notebook(),
            "d_4_13_sums.ipynb": fill_notebook(correct)[:200],
        }
    )
    assert set(export_results().values()) == {("not graded yet", "")}
    grade_class()
    zero = ("graded", "0")
    assert export_results() == {"1": zero, "2": zero, "3": zero, "4": ("needs review", "")}

    course.run("feedback", "ps1")
    pages = {student_id: course.read_feedback(student_id) for student_id in "14"}
    assert find_secrets(pages["1"] + pages["4"]) == []
    assert "A hidden check stopped with AttributeError." in pages["1"]
    assert "Not scored yet" in pages["4"] and "cut short" in pages["4"]

    course.import_files({"a_1_20_sums-1.ipynb": fill_notebook(correct)})
    assert export_results()["1"] == ("not graded yet", "")
    with course.open_gradebook() as gradebook:
        gradebook.find_submission("ps1", "2").extension = timedelta(days=1)
    grade_class()
    results = export_results()
    assert (results["1"], results["2"]) == (("graded", "7"), ("needs review", ""))
    course.run("reviewed", "ps1", "2", "--handed-in", "2026-03-02 09:00 UTC")
    grade_class()
    assert export_results()["2"] == ("graded", "7")


def test_several_notebooks_with_custom_directory_structure_and_delimiters(tmp_path):
    config = """
        c.CourseDirectory.directory_structure = '{assignment_id}/{nbgrader_step}/{student_id}'
        c.ClearHiddenTests.begin_test_delimeter = 'BEGIN PRIVATE'
        c.ClearHiddenTests.end_test_delimeter = 'END PRIVATE'
    """
    course = Course.create_empty(tmp_path / "course", config, assignment_id="Set 1")
    directory, parts = course.root / "Set 1", ("part-1", "part-2")
    notebook = new_notebook(cells=create_arithmetic_cells(), metadata={"kernelspec": KERNELSPEC})
    source = nbformat.writes(notebook).replace("HIDDEN TESTS", "PRIVATE")
    for part in parts:
        write_file(directory / f"source/{part}.ipynb", source.replace('"why"', f'"why-{part}"'))
    course.generate_with_stock_nbgrader()
    first, second = ((directory / f"release/{part}.ipynb").read_text() for part in parts)
    course.import_files(
        {
            "ana_1_10_part-1.ipynb": first,
            "ana_1_11_part-2-1.ipynb": second.replace(
                "raise NotImplementedError()", "return 2 * x"
            ),
        }
    )
    for command in (["grade", "Set 1"], ["feedback", "Set 1"], ["report", "Set 1"], ["export"]):
        course.run(*command)

    first, second = (read_page_text(directory / f"feedback/1/{part}.html") for part in parts)
    assert "0 out of 10" in first and "4 out of 10" in second and "together: 4 out of 20" in first
    assert "A visible check was not met. assert halve(2) == 1" in second
    assert find_secrets(first + second) == []
    assert "part-2: Halving" in read_page_text(course.root / "reports/Set 1.html")
    assert read_csv_rows(course.root / "grades.csv")[0]["raw_score"] == "4"
