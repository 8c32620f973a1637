"""Moodle's group downloads, and the lateness in its grading worksheet."""

import pytest

ENGLISH_GROUP_WORKSHEET = """Identifier,Full name,Status,Group,Grade
Participant 71,Ana Ruiz,Submitted for grading,Owls,
"""
GERMAN_GROUP_WORKSHEET = """ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung
Teilnehmer/in71,Ana Ruiz,Zur Bewertung abgegeben,Owls,,"2,00"
"""


@pytest.mark.parametrize(
    "name, worksheet",
    [("Foxes", ENGLISH_GROUP_WORKSHEET), ("Foxes", GERMAN_GROUP_WORKSHEET), ("Team Red", None)],
    ids=["en", "de", "no worksheet"],
)
def test_group_download_is_rejected(course, name, worksheet):
    files = {f"{name}_71_assignsubmission_file/a.ipynb": course.fill_notebook_json()}
    options = ["--roster", course.write_table(worksheet)] if worksheet else []
    output = course.import_files(files, *options, succeeds=False)
    assert name in output and "group submissions" in output.lower()
    assert course.get_students() == {}


def grade_with_worksheet(course, header, *cells_by_student, prefix="Participant "):
    """Import and grade a full-score submission for each of a@x.org, b@x.org and so on."""
    course.write_config("c.LatePolicy.percent_per_day = 10")
    course.run("due", "ps", "2026-01-04 12:00 UTC")
    notebook, lines, files = course.fill_notebook_json({"a1": 20, "a2": 40}), [header], {}
    for number, (name, cells) in enumerate(zip("abcdef", cells_by_student, strict=False), 1):
        lines.append(f"{prefix}{number},{name} {name},{name}@x.org,{cells}")
        files[f"{name} {name}_{number}_assignsubmission_file/a.ipynb"] = notebook
    output = course.import_files(files, "--roster", course.write_table("\n".join(lines)))
    course.grade()
    return output


def list_grades(course):
    return list(course.export_grades().values())


def test_uncertain_status_is_withheld(course):
    output = grade_with_worksheet(
        course,
        "Identifier,Full name,Email address,Status,Last modified (submission)",
        'Submitted for grading,"Sunday, 4 January 2026, 8:00 PM"',
        'Submitted for grading,"Friday, 9 January 2026, 8:00 PM"',
        "Draft (not submitted),-",
        "Submitted for grading - 1 day late,-",
        "Submitted for grading - 1 day 1 hour late,-",
    )
    assert "c@x.org has the status 'Draft (not submitted)'" in output
    course.run("due", "ps", "--accept-untimed")
    assert list_grades(course) == ["2/2", *["needs review"] * 3, "1.6/2"]
    course.run("reviewed", "ps", "d@x.org", "--handed-in", "2026-01-05 12:30 UTC")
    assert course.grade_and_export()["d@x.org"] == "1.6/2"


def test_translated_status_is_not_on_time(course):
    grade_with_worksheet(
        course,
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung",
        'Zur Bewertung abgegeben - 3 Tage 2 Stunden zu spät,,"2,00"',
        'Zur Bewertung abgegeben,,"2,00"',
        prefix="Teilnehmer/in",
    )
    assert list_grades(course) == ["needs review"] * 2
    course.run("due", "ps", "--accept-untimed")
    assert list_grades(course) == ["needs review", "2/2"]


def test_override_and_equal_extension_count_once(course):
    late = "Submitted for grading - 1 day 6 hours late"
    grade_with_worksheet(
        course,
        "Identifier,Full name,Email address,Status,Due date",
        f'{late},"Tuesday, 6 January 2026, 12:00 PM"',
        f'{late},"Sunday, 4 January 2026, 12:00 PM"',
    )
    for student_id in ("a@x.org", "b@x.org"):
        course.run("extend", "ps", student_id, "--days", "2")
    assert list_grades(course) == ["1.6/2", "2/2"]


def test_missing_work_gets_no_zero_during_a_moodle_extension(course):
    header = "Identifier,Full name,Email address,Status,Grade,Maximum grade"
    grade_with_worksheet(course, header, "Submitted for grading,,2")
    extension = "Extension granted until: Thursday, 1 January 2099, 5:00 PM"
    worksheet = course.write_table(
        f"{header}\nParticipant 1,a a,a@x.org,Submitted for grading,,2\n"
        f'Participant 2,b b,b@x.org,"No submission - {extension}",,2\n'
    )
    rows = course.export_rows("--fill", worksheet, "--missing-as-zero")
    assert [row["Grade"] for row in rows] == ["2", ""]
