"""`autograder marking`: assigning answers to markers, and loading their marks."""

import json

import pytest

from tests.support.essays import STUDENT_IDS, submit_essay
from tests.support.files import read_csv_rows, read_page_text, write_file

MARKERS = ("ana", "ben")
MARKS = {"why": {"items": ["Cause", "Remedy"]}, "tidy": {"items": ["Axes"]}, "free": {"extra": 7}}


@pytest.fixture
def course(essay_course):
    return essay_course


def run_marking(course, *arguments):
    return course.run("marking", "ps1", *arguments)


def write_all_marks(course, marks, saved_at=1):
    return [course.write_marks(course.read_sheet(marker), marks, saved_at) for marker in MARKERS]


def load_all_marks(course, marks, saved_at=1):
    return run_marking(course, *write_all_marks(course, marks, saved_at))


def get_answer_keys(course, marker):
    questions = course.read_sheet(marker)["questions"]
    return {answer["key"] for question in questions for answer in question["answers"]}


def read_all_sheets(course):
    return "".join(path.read_text() for path in (course.root / "marking/ps1").glob("*.html"))


def export_statuses(course):
    return [row["status"] for row in course.export_rows()]


def test_allocation_is_even_anonymous_and_stable(course):
    ana_keys, ben_keys = get_answer_keys(course, "ana"), get_answer_keys(course, "ben")
    assert len(ana_keys) == len(ben_keys) == 6 and not ana_keys & ben_keys
    sheets = read_all_sheets(course)
    assert "s100" not in sheets and "Simulated One" not in sheets and "MODEL ANSWER" in sheets
    assert "plot 42" in sheets
    assert "names the" not in course.read_release()

    submit_essay(course, "s0999")
    course.grade()
    run_marking(course, "--names")
    assert get_answer_keys(course, "ana") >= ana_keys and get_answer_keys(course, "ben") >= ben_keys
    assert len(get_answer_keys(course, "ana") | get_answer_keys(course, "ben")) == 15
    assert "Simulated One (s1001)" in read_all_sheets(course)

    run_marking(course, "--markers", "cy", "--question", "free")
    assert [question["id"] for question in course.read_sheet("cy")["questions"]] == ["sums/free"]


def test_marks_reach_the_gradebook_and_loading_is_idempotent(course):
    marks = MARKS | {"why": {"items": ["Cause", "Length"], "extra": 0.5, "comment": "=Say why."}}
    assert "12 new marks" in load_all_marks(course, marks)
    comment = "- +2 Cause: names the cause.\n- −1 Length: rambles.\n- +0.5 Marker's adjustment"
    comment += "\n- Not earned: Remedy; Figures"
    assert set(course.get_manual_grades("why").values()) == {(1.5, f"{comment}\n\n=Say why.")}
    assert course.get_manual_scores("tidy") == [1] * 4
    assert course.get_manual_scores("free") == [7] * 4
    assert [row["score"] for row in course.export_rows()] == ["9.5"] * 4
    rows = read_csv_rows(course.root / "marking/ps1/marks.csv")
    assert sorted(row["marker"] for row in rows) == ["ana"] * 6 + ["ben"] * 6
    assert {row["comment"] for row in rows} == {"", "'=Say why."}

    load_all_marks(course, {"why": {"items": ["Length"]}}, saved_at=5)
    assert "Into the gradebook" not in load_all_marks(course, marks)
    assert course.get_manual_scores("why") == [0] * 4


def test_changed_item_points_rescore_and_a_missing_item_withholds_the_score(course):
    old_sheet = course.read_sheet("ana")
    load_all_marks(course, MARKS)
    _, comment = course.get_manual_grades("why")["s1001"]
    course.set_manual_grade("s1001", "why", comment=f"Seen.\n{comment}")
    course.replace_in_source("[+2] Cause: names", "[+2.5] Cause: gives")
    assert export_statuses(course) == ["awaiting manual marks"] * 4
    assert "4 changed scores" in run_marking(course)
    assert course.get_manual_scores("why") == [3.5] * 4
    assert export_statuses(course) == ["graded"] * 4
    _, comment = course.get_manual_grades("why")["s1001"]
    assert comment.startswith("Seen.\n- +2.5 Cause: gives the cause.")

    course.replace_in_source("Remedy:", "Cure:")
    assert "ticked 'Remedy'" in run_marking(course)
    assert course.get_manual_scores("why") == [None] * 4
    run_marking(course, "--item", "Remedy=Cure")
    run_marking(course, course.write_marks(old_sheet, MARKS, saved_at=2))
    assert course.get_manual_scores("why") == [3.5] * 4


def test_scores_without_a_rubric_are_withheld_when_the_points_change(course):
    load_all_marks(course, MARKS)
    course.replace_in_source('"points": 10', '"points": 20')
    course.release()
    course.grade()
    assert "no longer fit" in run_marking(course)
    assert course.get_manual_scores("free") == [None] * 4
    assert course.get_manual_scores("why") == [3] * 4


def test_formgrader_score_is_overwritten_only_with_prefer_option(course):
    for student_id in STUDENT_IDS[:3]:
        course.set_manual_grade(student_id, "why", 1)
    course.set_manual_grade("s1004", "why", comment="See me.")
    assert load_all_marks(course, MARKS).count("gave 3; formgrader has 1") == 3
    assert course.get_manual_scores("why") == [1, 1, 1, 3]
    assert course.get_manual_grades("why")["s1004"][1].endswith("Not earned: Figures\n\nSee me.")

    course.set_manual_grade("s1001", "why", 2)
    run_marking(course, "--prefer", "ana", "--prefer", "ben", "--student", "s1002")
    assert run_marking(course).count("formgrader has") == 1
    run_marking(course, "--prefer", "formgrader")
    course.set_manual_grade("s1004", "why", 4)
    assert "conflict" not in load_all_marks(course, MARKS)
    assert course.get_manual_scores("why") == [2, 3, 1, 4]

    course.replace_in_source("[+1] Remedy", "[+1.5] Remedy")
    assert "gave 3.5; formgrader has 4" in run_marking(course)
    assert course.get_manual_scores("why") == [2, 3.5, 1, 4]


def test_conflict_between_markers_withholds_the_score(course):
    ana_sheet = course.read_sheet("ana")
    run_marking(course, "--markers", "ben")
    assert not course.get_sheet_path("ana").exists()
    run_marking(course, course.write_marks(course.read_sheet("ben"), MARKS))
    output = run_marking(course, course.write_marks(ana_sheet, MARKS | {"why": {}}))
    assert output.count("ana gave 0; ben gave 3") == 2
    assert course.get_manual_scores("why").count(None) == 2
    assert course.get_manual_scores("free") == [7] * 4
    run_marking(course, "--prefer", "Ana")
    assert sorted(course.get_manual_scores("why")) == [0, 0, 3, 3]


@pytest.mark.parametrize("loaded_before_resubmission", [False, True])
def test_mark_on_a_replaced_submission_is_listed_and_reassigned(course, loaded_before_resubmission):
    paths = write_all_marks(course, MARKS)
    if loaded_before_resubmission:
        run_marking(course, *paths)
    submit_essay(course, "s1002", "Second thoughts.")
    output = run_marking(course, *paths)
    assert "since been replaced" in output and "On no sheet until" in output
    course.grade()
    assert "s1002, why:" in run_marking(course, *paths)
    assert course.get_manual_scores("why") == [3, None, 3, 3]
    for marker in MARKERS:
        sheet = course.read_sheet(marker)
        run_marking(course, course.write_marks(sheet, {"why": {}}, 2, containing="Second"))
    assert course.get_manual_grades("why")["s1002"] == (0, "- Not earned: Cause; Remedy; Figures")


def test_feedback_shows_only_selected_items_and_the_report_compares_markers(course):
    paths = [
        course.write_marks(course.read_sheet(marker), MARKS | {"why": {"items": items}})
        for marker, items in (("ana", ["Cause"]), ("ben", ["Cause", "Remedy"]))
    ]
    run_marking(course, *paths)
    feedback = course.generate_feedback("s1001")
    assert "+2 Cause: names the cause." in feedback and "−1 Axes" in feedback
    assert not any(
        secret in feedback for secret in ("rambles", "MODEL ANSWER", "has no plot", "gives")
    )
    course.run("report", "ps1")
    report = read_page_text(course.root / "reports/ps1.html").replace(" ", "")
    assert "Mean2.003.00" in report and "Ticked:Remedy0%100%" in report
    assert "Nopairstandsout" in report


def test_mark_confirmed_after_a_resubmission_stays_final(course):
    load_all_marks(course, MARKS)
    submit_essay(course, "s1002", "Second thoughts.")
    course.grade()
    course.run("reviewed", "ps1", "s1002", "--marks")
    assert "All marked" in run_marking(course) and export_statuses(course) == ["graded"] * 4


def test_invalid_marks_file_changes_nothing(course):
    valid_path = course.write_marks(course.read_sheet("ana"), MARKS)
    text = valid_path.read_text()
    for content, message in [
        (text[:-9], "not a file of marks"),
        (text.replace('"extra": 7', '"extra": NaN'), "not a file of marks"),
        (text.replace('"ana"', '"../ana"'), "another course"),
        (json.dumps(json.loads(text) | {"assignment": "ps2", "sheet": "x"}), "marks for ps2"),
    ]:
        invalid_path = write_file(course.root.parent / "invalid.json", content)
        assert message in course.run("marking", "ps1", valid_path, invalid_path, succeeds=False)
    assert course.get_manual_scores("why") == [None] * 4
    write_file(course.root / "marking/ps1/ana (1).json", text.encode("utf-16"))
    assert "6 new marks" in run_marking(course)


def test_rubric_change_applies_after_a_notebook_is_renamed(course):
    old_sheet = course.read_sheet("ana")
    load_all_marks(course, MARKS)
    course.get_source_path().rename(course.get_source_path("renamed"))
    course.release()
    course.grade()
    old_marks = course.write_marks(old_sheet, MARKS, saved_at=2)
    course.notebook_id = "renamed"
    course.replace_in_source("[+2] Cause", "[+2.5] Cause")
    assert export_statuses(course) == ["awaiting manual marks"] * 4
    run_marking(course, old_marks)
    assert course.get_manual_scores("why") == [3.5] * 4


def test_reduced_points_withhold_a_rubric_score_until_confirmed_or_rescaled(course):
    load_all_marks(course, MARKS | {"why": {"items": ["Cause"]}})
    course.replace_in_source('"points": 4', '"points": 2')
    course.release()
    course.grade()
    assert "out of 4" in run_marking(course)
    assert export_statuses(course) == ["awaiting manual marks"] * 4
    course.run("reviewed", "ps1", "s1001", "--marks")
    run_marking(course)
    assert course.get_manual_scores("why") == [2, None, None, None]
    for old, new in {"[+2] Cause": "[+1] Cause", "[+1] R": "[+.5] R", "[+1] F": "[+.5] F"}.items():
        course.replace_in_source(old, new)
    run_marking(course)
    assert course.get_manual_scores("why") == [1] * 4


def test_comment_corrected_in_formgrader_survives_a_rescore(course):
    load_all_marks(course, MARKS | {"why": {"items": ["Cause"], "comment": "Name teh remedy."}})
    _, comment = course.get_manual_grades("why")["s1001"]
    course.set_manual_grade("s1001", "why", comment=comment.replace("teh", "the"))
    course.replace_in_source("[+2] Cause", "[+1.5] Cause")
    assert "conflict" not in run_marking(course)
    expected = comment.replace("teh", "the").replace("+2", "+1.5")
    assert course.get_manual_grades("why")["s1001"] == (1.5, expected)


def test_undone_import_restores_the_earlier_submissions_own_grade(course):
    for upload_id, items in ((1, ["Cause", "Remedy"]), (2, [])):
        notebook = course.fill_notebook_json({"why": f"Attempt {upload_id}."})
        course.import_files({f"x_77_{upload_id}_sums.ipynb": notebook})
        course.grade()
        run_marking(course, "--markers", "cy")
        marks = {"why": {"items": items, "comment": f"On attempt {upload_id}."}}
        run_marking(
            course, course.write_marks(course.read_sheet("cy"), marks, upload_id, "Attempt")
        )
    assert "attempt 1" not in course.get_manual_grades("why")["77"][1]
    course.run("import", "ps1", "--undo")
    course.grade()
    score, comment = course.get_manual_grades("why")["77"]
    assert score == 3 and comment.endswith("Figures\n\nOn attempt 1.")
    course.replace_in_source("[+2] Cause", "[+1.5] Cause")
    run_marking(course)
    assert course.get_manual_grades("why")["77"][0] == 2.5
