"""nbgrader's own commands in a course that uses the plugin."""

import pytest

from tests.support.assignments import CORRECT_ANSWERS, create_doubling_question
from tests.support.course import PLUGIN_CONFIG, Course

pytestmark = pytest.mark.slow


def test_autograde_uses_this_engine(tmp_path):
    course = Course.create(tmp_path, config=PLUGIN_CONFIG, generate=False)
    course.run_subprocess("release", "ps")
    assert "8642" not in course.read_release()
    course.submit_file("renamed", course.fill_notebook(CORRECT_ANSWERS), "a (1).ipynb")
    course.submit("cheat", {"a1": f"%run {course.get_source_path()}", "a2": "", "a3": ""})
    course.run_nbgrader("autograde", "ps")
    assert course.get_auto_totals() == {"renamed": 3, "cheat": 0}
    course.release()
    assert "0 graded, 2 unchanged" in course.grade()


def test_autograde_options_are_honoured(course):
    course.release(*create_doubling_question(5, 50), notebook_id="b")
    course.write_config(PLUGIN_CONFIG)
    course.submit("ana", {"a1": 20})
    course.submit_file("ana", course.fill_notebook({"a5": 100}, notebook_id="b"), "b.ipynb")
    course.run_nbgrader("autograde", "ps", "--notebook", "b", fast_start=True)
    assert [path.name for path in course.root.glob("autograded/ana/ps/*.ipynb")] == ["b.ipynb"]
    assert course.export_grades() == {"ana": "not graded yet"}
    options = ["--force", "--Autograder.replace_autograde=False"]
    process = course.run_nbgrader("autograde", "ps", *options, fast_start=True)
    assert "Sanitizing" in process.stderr and course.export_grades() == {"ana": "2/3"}


def test_db_assignment_add_parses_time_zones_like_the_due_command(course):
    course.write_config(PLUGIN_CONFIG)
    options = ["--duedate", "2027-02-05 17:00 PST"]
    course.run_nbgrader("db", "assignment", "add", "ps", *options, fast_start=True)
    assert "2027-02-06 01:00 UTC" in course.run("due", "ps")


@pytest.mark.slow
def test_nbgrader_export_refuses_a_score_that_is_not_final(course):
    course.write_config(PLUGIN_CONFIG)
    course.submit("ana", {"a1": 20})
    course.submit_file("ben", "not a notebook")
    course.grade()
    with pytest.raises(AssertionError, match="ben on ps is not final"):
        course.run_nbgrader("export", fast_start=True)
    assert not (course.root / "grades.csv").exists()
    course.run_nbgrader("export", "--student", "ana", fast_start=True)
    assert "ana,,,,1.0,0.0,1.0,2.0" in (course.root / "grades.csv").read_text()
