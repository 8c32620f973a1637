"""Help, error messages and settings. A rejected command prints one line and changes nothing."""

import pytest

from autograder.cli.main import COMMANDS
from tests.support.assignments import CORRECT_ANSWERS, create_doubling_question
from tests.support.course import Course


@pytest.mark.parametrize("name", COMMANDS)
def test_help(tmp_path, name):
    assert f"Usage: autograder {name}" in Course(tmp_path).run(name, "--help")


@pytest.mark.slow
def test_errors_name_the_remedy(tmp_path):
    course = Course.create(tmp_path / "course")
    assert "not a course directory" in Course(tmp_path).get_error_line("grade", "ps")
    assert "it has: ps" in course.get_error_line("grade", "sp")
    assert "autograder import ps" in course.get_error_line("grade", "ps")
    assert "Check the assignment's name" in course.get_error_line("release", "sp")
    assert "no due date" in course.get_error_line("extend", "ps", "someone")


def test_json_configuration_overrides_the_python_file(course):
    course.write_config("c.Execute.timeout = 60")
    (course.root / "nbgrader_config.json").write_text('{"Execute": {"timeout": 7}}')
    assert "c.Execute.timeout = 7" in course.run("settings")


@pytest.mark.parametrize("arguments", [["-v", "grade", "sp"], ["grade", "sp", "--verbose"]])
def test_verbose_prints_the_traceback(course, arguments):
    output = course.run(*arguments, succeeds=False)
    assert "Traceback" in output and "autograder.errors.NotFoundError" in output
    assert "Traceback" not in course.run_rejected("grade", "sp")


def test_invalid_setting_is_rejected_with_its_help(course):
    course.submit("ana")
    for setting, advice in {
        'c.Execute.timeout = "60"': "number of seconds",
        'c.Autograder.memory_mb = "4G"': "whole megabytes",
        "c.Autograder.memory = 4000": "Use memory_mb",
        'c.Autograder.sandbox = "no"': "True, or False",
        'c.LateSubmissionPlugin.penalty_method = "half"': '"none", or "zero"',
        "c.LatePolicy.percent_per_day = 200": "0 to 100",
        "c.LatePolicy.percent_per_day = 5; c.LateSubmissionPlugin.penalty_method = 'zero'": "two",
        'c.AssignLatePenalties.plugin_class = "absent.Policy"': "plugin_class",
        "c.CourseDirectory.ignore = 3": "Correct nbgrader_config.py",
    }.items():
        course.write_config(setting)
        assert advice in course.run_rejected("grade", "ps")
    course.write_config("c.Execute.timeout = 60")
    assert "c.Execute.timeout = 60" in course.run("settings")


def test_assignment_id_is_validated_and_normalized(course):
    course.select_assignment("c+d").write_source(*create_doubling_question(1, 10))
    for assignment_id in ("c+d", "x" * 300, ".."):
        assert "cannot be called" in course.run_rejected("release", assignment_id)
    course.submit("ana")
    assert "1 graded" in course.run("grade", "ps/")
    assert "1 unchanged" in course.run("grade", "source/ps/")


@pytest.mark.slow
def test_local_grading_does_not_import_dask(tmp_path):
    course = Course.create(tmp_path)
    course.submit("one", CORRECT_ANSWERS)
    imports = course.run_subprocess("grade", "ps", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "sqlalchemy" in imports
    assert "dask" not in imports and "distributed" not in imports
