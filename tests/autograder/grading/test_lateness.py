"""Due dates, extensions and late penalties. Lateness is either known or unknown, never guessed."""

from datetime import datetime

import pytest

from tests.support.assignments import CORRECT_ANSWERS, create_doubling_question
from tests.support.course import Course
from tests.support.files import write_file

DUE_DATE = "2027-02-05 17:00 UTC"
DAILY_POLICY = "c.LatePolicy.percent_per_day = 10"
ZERO_POLICY = "c.LateSubmissionPlugin.penalty_method = 'zero'"
ANSWERS = {"a1": 20, "a2": 40}


def test_due_date_is_parsed_or_rejected(course):
    for text, utc in {
        "2027-02-05 17:00 America/Los_Angeles": "2027-02-06 01:00",
        "2027-07-05 17:00 america/los angeles": "2027-07-06 00:00",
        "2027-02-05 17:00 PST": "2027-02-06 01:00",
        "5 July 2027, 5 pm CEST": "2027-07-05 15:00",
        "Feb 5, 2027 11:59pm est": "2027-02-06 04:59",
        "2027-02-05T17:00:00+05:30": "2027-02-05 11:30",
        "2027-02-05 17:00 UTC-8": "2027-02-06 01:00",
        "25/02/2027 17:00 GMT": "2027-02-25 17:00",
    }.items():
        assert f"which is {utc} UTC" in course.run("due", "ps", text)
        assert course.query("select duedate from assignment") == [(f"{utc}:00.000000",)]
    for text, message in {
        **{f"2027-02-05 17:00 {zone}": "several time zones" for zone in ("CST", "BST", "IST")},
        "2027-07-05 17:00 PST": "on PDT that day",
        "2027-02-05 17:00": "no time zone",
        "2027-02-05": "time of day",
        "02/05/2027 17:00 UTC": "more than one day",
        "Friday 17:00 UTC": "more than one day",
        "2027-02-30 17:00 UTC": "not a date",
        "2027-03-14 02:30 America/New_York": "clocks change",
        "2027-02-05 17:00 Mars/Olympus": "not a time zone",
    }.items():
        assert message in course.run_rejected("due", "ps", text)


def test_daily_penalty_with_grace_period_and_cap(course):
    course.append_config(
        DAILY_POLICY, "c.LatePolicy.grace_hours = 1", "c.LatePolicy.cap_percent = 50"
    )
    assert "10% of its score for each day begun, up to 50%" in course.run("due", "ps", DUE_DATE)
    timestamps = {
        "noon": "2027-02-05 08:00:00 PST",
        "grace": "2027-02-05 18:00:00 UTC",
        "one": "2027-02-05 10:00:01 PST",
        "two": "2027-02-06 17:00:01 UTC",
        "capped": "2027-03-05 17:00:00 UTC",
        "ambiguous": "2027-02-05 17:00:00 IST",
    }
    for student_id, timestamp in timestamps.items():
        course.submit(student_id, ANSWERS, timestamp=timestamp)
    expected = ["2/2", "2/2", "1.8/2", "1.6/2", "1/2", "needs review"]
    assert course.grade_and_export() == dict(zip(timestamps, expected, strict=True))
    course.run("due", "ps", "2027-02-06 17:00 UTC")
    assert course.export_grades()["two"] == "2/2"


def test_manual_grade_on_a_question_absent_from_the_submission_adds_no_penalty(course):
    course.write_config(DAILY_POLICY)
    course.run("due", "ps", DUE_DATE)
    first_release = course.read_release()
    course.release(*(cell for n in (1, 2, 3) for cell in create_doubling_question(n, 10 * n)))
    course.submit("ana")
    course.grade()
    course.set_manual_grade("ana", "t3", 1)
    course.submit("ana", ANSWERS, release_text=first_release, timestamp="2027-02-06 00:00:00 UTC")
    assert course.grade_and_export() == {"ana": "1.8/2"}


def test_canvas_late_flag_has_unknown_duration(course):
    course.run("due", "ps", DUE_DATE)
    notebook = course.fill_notebook_json(ANSWERS)
    course.import_files({f"x_LATE_{n}_1_a.ipynb": notebook for n in (1, 2)})
    assert not list(course.root.glob("submitted/*/ps/timestamp.txt"))
    assert course.grade_and_export() == {"1": "2/2", "2": "2/2"}
    course.write_config(ZERO_POLICY.replace("zero", "Zero"))
    assert course.export_grades() == {"1": "0/2", "2": "0/2"}
    assert "not by how much" in course.run("extend", "ps", "1", "--hours", "1")
    assert course.export_grades() == {"1": "needs review", "2": "0/2"}

    course.write_config(DAILY_POLICY)
    assert set(course.export_grades().values()) == {"needs review"}
    course.set_manual_grade("1", "t1", 1)
    course.run("reviewed", "ps", "1", "--handed-in", "2027-02-08 12:00 UTC")
    course.run("reviewed", "ps", "2")
    assert course.grade_and_export() == {"1": "1.4/2", "2": "1.8/2"}


def test_moodle_extension_is_not_applied_twice(course):
    course.write_config(DAILY_POLICY)
    course.run("due", "ps", DUE_DATE)
    late = "Submitted for grading - 1 day 2 hours late"
    extended = f"{late} - Extension granted until: Sunday, 7 February 2027, 5:00 PM"
    worksheet = course.write_table(
        "Identifier,Full name,Email address,Status,Grade\n"
        f'Participant 1,A A,a@x.org,"{extended}",\nParticipant 2,B B,b@x.org,{late},\n'
    )
    notebook = course.fill_notebook_json(ANSWERS)
    files = {f"{name}_assignsubmission_file/a.ipynb": notebook for name in ("A A_1", "B B_2")}
    course.import_files(files, "--roster", worksheet)
    assert course.grade_and_export() == {"a@x.org": "1.6/2", "b@x.org": "1.6/2"}
    assert "still late" in course.run("extend", "ps", "a@x.org", "--days", "2")
    course.run("extend", "ps", "b@x.org", "--days", "2")
    assert course.export_grades() == {"a@x.org": "1.6/2", "b@x.org": "2/2"}
    course.run("extend", "ps", "a@x.org", "--days", "4")
    assert course.export_grades()["a@x.org"] == "needs review"


@pytest.mark.parametrize("body, expected", [("return 0.5", "1.5/2"), ("return 1 / 0", None)])
def test_penalty_plugin_in_the_course_directory(course, body, expected):
    module = f"late_{bool(expected)}"
    write_file(
        course.root / f"{module}.py",
        "from nbgrader.plugins import BasePlugin\n"
        "class Policy(BasePlugin):\n"
        f"    def late_submission_penalty(self, *details):\n        {body}",
    )
    course.run("due", "ps", DUE_DATE)
    course.submit("ana", ANSWERS, timestamp="2027-02-06 00:00:00 UTC")
    course.grade()
    course.write_config(f"c.AssignLatePenalties.plugin_class = '{module}.Policy'")
    if expected:
        assert course.export_grades() == {"ana": expected}
    else:
        assert "plugin_class, or the plugin itself: Zero" in course.run("export", succeeds=False)


@pytest.fixture
def zero_policy_course(tmp_path):
    course = Course.create(tmp_path / "course", config=ZERO_POLICY)
    course.set_due_date(datetime(2027, 3, 1, 12))
    return course


def get_stored_penalties(course):
    """Return the penalties that stock nbgrader reads, by student id."""
    return dict(
        course.query("""
            select student_id, late_submission_penalty from submitted_notebook n
            join submitted_assignment s on s.id = n.assignment_id""")
    )


def test_extension_removes_the_penalty(zero_policy_course):
    course = zero_policy_course
    course.submit("late", CORRECT_ANSWERS, timestamp="2027-03-02 09:00:00 UTC")
    course.grade()
    assert get_stored_penalties(course) == {"late": 3}
    assert "on time" in course.run("extend", "ps", "late", "--days", "1")
    course.grade("--force")
    assert get_stored_penalties(course) == {"late": None}


def test_extension_can_precede_the_submission(zero_policy_course):
    course = zero_policy_course
    with course.open_gradebook() as gradebook:
        gradebook.add_student("ill")
    assert "no student 'il'" in course.run("extend", "ps", "il", "--days", "1", succeeds=False)
    assert "2027-03-02 12:00" in course.run("extend", "ps", "ill", "--days=1")
    for student_id in ("ill", "late"):
        course.submit(student_id, CORRECT_ANSWERS, timestamp="2027-03-02 09:00:00 UTC")
    course.grade()
    assert get_stored_penalties(course) == {"ill": None, "late": 3}
    assert "still late" in course.run("extend", "ps", "ill")
    assert get_stored_penalties(course) == {"ill": 3, "late": 3}


def test_repeated_import_after_a_new_due_date_changes_nothing(course):
    course.write_config("c.LatePolicy.percent_per_day = 10")
    course.run("due", "ps", "2027-01-01 17:00 UTC")
    worksheet = course.write_table(
        "Identifier,Full name,Email address,Status,Grade\n"
        "Participant 1,A A,a@x.org,Submitted for grading - 2 days 3 hours late,\n"
    )
    files = {"A A_1_assignsubmission_file/a.ipynb": course.fill_notebook_json({"a1": 20, "a2": 40})}
    course.import_files(files, "--roster", worksheet)
    assert course.grade_and_export() == {"a@x.org": "1.4/2"}
    course.run("due", "ps", "2027-01-05 17:00 UTC")
    state = course.snapshot_state()
    course.import_files(files, "--roster", worksheet)
    assert course.snapshot_state() == state and course.export_grades() == {"a@x.org": "2/2"}


def test_untimed_work_is_withheld_until_accepted_for_the_class(course):
    course.run("due", "ps", DUE_DATE)
    for student_id in ("ana", "ben"):
        course.submit(student_id, ANSWERS)
    assert course.grade_and_export() == {"ana": "2/2", "ben": "2/2"}
    course.write_config(DAILY_POLICY)
    for row in course.export_rows():
        assert (row["status"], row["late"]) == ("needs review", "")
        assert row["note"].endswith("autograder due ps --accept-untimed")
    course.run("due", "ps", "--accept-untimed")
    assert course.export_grades() == {"ana": "2/2", "ben": "2/2"}
    course.submit("ben", {"a1": 20})
    assert course.grade_and_export() == {"ana": "2/2", "ben": "needs review"}


def test_missing_work_gets_no_zero_before_the_students_deadline(course):
    course.submit("ana")
    with course.open_gradebook() as gradebook:
        gradebook.add_student("ben")
        gradebook.add_student("ill")

    def export_missing_scores():
        return [row["score"] for row in course.export_rows("--missing-as-zero")[1:]]

    course.run("due", "ps", "2099-01-01 17:00 UTC")
    assert export_missing_scores() == ["", ""]
    course.run("due", "ps", f"{datetime.now().year - 1}-01-01 17:00 UTC")
    course.run("extend", "ps", "ill", "--days", "3000")
    assert export_missing_scores() == ["0", ""]
    assert "no 0 before their deadline: ill" in course.last_output
