"""`autograder export`, as a plain table and for Canvas and Moodle."""

import pytest
from sqlalchemy import event
from sqlalchemy.engine import Engine

from tests.support.files import read_csv_rows, write_file

WORKSHEET = """Identifier,Full name,Email address,Status,Grade,Maximum Grade,\
Last modified (grade),Feedback comments
Participant 71,Zoë García,,Submitted for grading,,100.00,-,- well done
Participant 72,=1+1,,Submitted for grading,,100.00,-,
Participant 73,Blank Student,,Submitted for grading,,100.00,-,
Participant 74,Unmarked Student,,Submitted for grading,,100.00,-,
Participant 75,Absent Student,,No submission,,100.00,-,
"""
GERMAN_WORKSHEET = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)
Teilnehmer/in71;Zoë García;Zur Bewertung abgegeben;;100,00;-
Teilnehmer/in72;=1+1;Zur Bewertung abgegeben;;100,00;-
Teilnehmer/in73;Blank Student;Zur Bewertung abgegeben;;100,00;-
Teilnehmer/in74;Unmarked Student;Zur Bewertung abgegeben;;100,00;-
Teilnehmer/in75;Absent Student;Keine Abgabe;;100,00;-
"""


@pytest.fixture
def course(graded_course):
    return graded_course


def test_each_status_is_distinguished(course):
    course.submit_file("newcomer", "", "sums.pdf")
    course.open_review("slips", "=Two notebooks.")
    rows = course.export_rows()
    assert {
        r["student_id"]: (r["status"], r["score"], r["raw_score"], r["late"]) for r in rows
    } == {
        "zoe": ("graded", "10", "10", ""),
        "blank": ("graded", "0", "0", ""),
        "late": ("graded", "0", "7", "yes"),
        "slips": ("needs review", "", "1.5", ""),
        "unmarked": ("awaiting manual marks", "", "4", ""),
        "absent": ("not submitted", "", "", ""),
        "newcomer": ("not graded yet", "", "", ""),
    }
    assert "Needs review (1): slips" in course.last_output
    assert [row["note"] for row in rows if row["note"]] == ["'=Two notebooks."]


@pytest.mark.slow
def test_scores_equal_nbgrader_export(course):
    with course.open_gradebook() as gradebook:
        gradebook.find_grade("why", "sums", "ps1", "slips").extra_credit = 0.25
    rows = course.export_rows("--missing-as-zero")
    course.run("reviewed", "ps1", "late")  # A writing command copies the penalty for nbgrader.
    course.run_nbgrader("export", "--to", "stock.csv")
    stock_rows = read_csv_rows(course.root / "stock.csv")
    expected = {row["student_id"]: float(row["score"]) for row in stock_rows}
    del expected["unmarked"]
    assert {row["student_id"]: float(row["score"]) for row in rows if row["score"]} == expected


def test_late_penalty_includes_later_manual_grades(course):
    course.set_manual_scores("late", why=2, tidy=1)
    (row,) = (row for row in course.export_rows() if row["student_id"] == "late")
    assert (row["raw_score"], row["late_penalty"], row["score"]) == ("10", "10", "0")


def test_export_by_question(course):
    rows = course.export_rows("--by-question")
    values = {
        (row["student_id"], row["question"]): (row["score"], row["max_score"], row["comment"])
        for row in rows
    }
    assert values["slips", "why"] == ("0.5", "2", "See *why* $a^2$ grows.")
    assert values["unmarked", "why"] == values["absent", "why"] == ("", "2", "")
    assert sum(float(row["score"]) for row in rows if row["student_id"] == "zoe") == 10
    unmarked = [row for row in rows if row["student_id"] == "unmarked"]
    assert {row["score"] for row in unmarked} == {""}
    assert sum(float(row["raw_score"] or 0) for row in unmarked) == 4


def test_csv_has_a_bom_and_escapes_formulas(course):
    rows = course.export_rows()
    assert (course.root.parent / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert {"García", "'=1+1"} <= {row["last_name"] for row in rows}


def test_canvas_gradebook_is_filled_and_scaled(course):
    original_rows = read_csv_rows(course.root / "canvas.csv")
    rows = course.export_rows("--fill", "canvas.csv")
    assert [row["Lab 1: PS1 (77)"] for row in rows] == ["20.00", "20", "3", "0", "", "", "0"]
    for column in ("ID", "SIS User ID", "Section", "Essay (78)", "Final Score"):
        assert [row[column] for row in rows] == [row[column] for row in original_rows]
    assert (
        rows[2]["Student"] == "'=1+1" and "scaled from 10 points here to 20" in course.last_output
    )
    assert {row["status"] for row in read_csv_rows(course.root.parent / "out-status.csv")} == {
        "graded",
        "not submitted",
        "awaiting manual marks",
    }


def test_existing_canvas_grades_are_preserved(course):
    path = course.root / "canvas.csv"
    text = path.read_text().replace("blank,A,", "blank,A,EX")
    text = text.replace("absent,A,", "absent,A,12").replace("unmarked,A,", "unmarked,A,5")
    write_file(path, text.replace('"García, Zoë",11,900011,zoe,A,,4.00,80.00\n', ""))
    rows = course.export_rows("--fill", path, "--missing-as-zero")
    assert [row["Lab 1: PS1 (77)"] for row in rows[1:]] == ["3", "EX", "5", "12", "0"]
    assert "no row for zoe" in course.last_output


def test_canvas_column_with_another_title_requires_column_option(course):
    path = course.root / "canvas.csv"
    write_file(path, path.read_text().replace("Lab 1: PS1", "PS1 resit"))
    assert "'PS1 resit (77)'" in course.run("export", "--fill", path, succeeds=False)
    rows = course.export_rows("--fill", path, "--column", "ps1 resit")
    assert rows[1]["PS1 resit (77)"] == "20"


def test_invalid_points_possible_is_rejected(course):
    path = course.root / "canvas.csv"
    write_file(path, path.read_text().replace("20.00", "#REF!"))
    assert "'#REF!' as the maximum" in course.run("export", "--fill", path, succeeds=False)


def test_canvas_format_without_fill(course):
    rows = course.export_rows("--format", "canvas")
    assert list(rows[0]) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "ps1"]
    grades = {row["ID"]: row["ps1"] for row in rows}
    assert grades == {"": "10", "11": "10", "12": "1.5", "13": "0", "16": "0"}


@pytest.fixture
def moodle_course(course):
    names = {"zoe": "Zoë García", "slips": "=1+1", "blank": "Blank Student"}
    names["unmarked"] = "Unmarked Student"
    files = {
        f"{name}_{number}_assignsubmission_file/sums.ipynb": (
            course.get_student_path("submitted", student_id).read_bytes()
        )
        for number, (student_id, name) in enumerate(names.items(), start=71)
    }
    assert "4 unchanged" in course.import_files(files)
    return course


@pytest.mark.parametrize(
    "text, column", [(WORKSHEET, "Grade"), (GERMAN_WORKSHEET, "Bewertung")], ids=["en", "de"]
)
def test_moodle_worksheet_is_filled_in_any_language(moodle_course, text, column):
    rows = moodle_course.export_rows("--fill", moodle_course.write_table(text))
    assert [row[column] for row in rows] == ["100", "15", "0", "", ""]
    assert list(rows[0]) == text.splitlines()[0].replace(";", ",").split(",")
    assert rows[0].get("Feedback comments", "- well done") == "- well done"
    assert "no row for late" in moodle_course.last_output


def test_moodle_format_without_fill(moodle_course):
    rows = moodle_course.export_rows("--format", "moodle")
    assert {"Identifier", "Grade", "Last modified (grade)"} <= set(rows[0])
    assert [(row["Identifier"], row["Grade"]) for row in rows[:2]] == [
        ("Participant 71", "10"),
        ("Participant 72", "1.5"),
    ]


def test_worksheet_of_another_assignment_is_rejected(moodle_course):
    worksheet = moodle_course.write_table(WORKSHEET.replace("Participant 7", "Participant 8"))
    output = moodle_course.run("export", "--fill", worksheet, succeeds=False)
    assert "same Moodle assignment" in output


@pytest.mark.parametrize(
    "options, message",
    [
        (["--format", "moodle"], "not imported from Moodle"),
        (["--format", "moodle", "--fill", "canvas.csv"], "is from Canvas"),
        (["--fill", "canvas.csv", "--to", "canvas.csv"], "your download is kept"),
        (["--by-question", "--format", "canvas"], "--by-question goes with"),
        (["--to", "gradebook.db"], "name it gradebook.csv"),
        (["--assignment", "ps9"], "it has: ps1"),
    ],
)
def test_invalid_options_are_explained(course, options, message):
    assert message in course.run("export", *options, succeeds=False)


def test_query_count_is_independent_of_class_size(course):
    def count_queries(student_count):
        statements = []

        def record_statement(connection, cursor, statement, *args):
            statements.append(statement)

        event.listen(Engine, "before_cursor_execute", record_statement)
        course.import_files({f"s_{1000 + n}_1_sums.ipynb": "{}" for n in range(student_count)})
        for command in (["export"], ["feedback", "ps1"], ["report", "ps1"]):
            course.run(*command)
        event.remove(Engine, "before_cursor_execute", record_statement)
        return len(statements)

    assert count_queries(2) >= count_queries(100)
