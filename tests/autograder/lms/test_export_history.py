"""An upload never overwrites or erases a grade that the instructor set in the LMS."""

from tests.support.assignments import create_doubling_question
from tests.support.files import read_csv_rows


def test_grade_edited_in_the_lms_is_kept_and_listed(course):
    def fill_gradebook(ana_grade, ben_grade, *options):
        table = course.write_table(
            "Student,ID,SIS Login ID,Section,ps (9)\nPoints Possible,,,,20\n"
            f"A,1,ana,S,{ana_grade}\nB,2,ben,S,{ben_grade}\n"
        )
        return [row["ps (9)"] for row in course.export_rows("--fill", table, *options)[1:]]

    for student_id in ("ana", "ben"):
        course.submit(student_id, {"a1": 20})
    course.grade()
    assert fill_gradebook("", "") == ["10", "10"]
    course.set_manual_grade("ben", "t2", 0.5)
    assert fill_gradebook("17.00", "10.00") == ["17.00", "15"]
    assert "ana 17.00 (here 10)" in course.last_output and "ben 10.00 to 15" in course.last_output
    assert [row["SIS Login ID"] for row in course.export_rows("--format", "canvas")] == ["", "ben"]
    assert fill_gradebook("17", "15") == ["17", "15"]
    assert fill_gradebook("17", "10") == ["17", "10"]
    assert fill_gradebook("17", "10", "--overwrite") == ["10", "15"]


def test_canvas_upload_has_no_blank_cell(course):
    other = course.select_assignment("other")
    other.release(*create_doubling_question(7, 70))
    course.import_files({f"x_{n}_1_a.ipynb": course.fill_notebook_json({"a1": 20}) for n in (1, 2)})
    other.import_files({"x_1_2_a.ipynb": other.read_release()})
    course.grade()
    other.grade()
    rows = course.export_rows("--format", "canvas")[1:]
    assert [(row["ID"], row["ps"], row["other"]) for row in rows] == [("1", "1", "0")]
    (remaining_row,) = read_csv_rows(course.root.parent / "out-ps.csv")[1:]
    assert (remaining_row["ID"], remaining_row["ps"], "other" in remaining_row) == ("2", "1", False)
