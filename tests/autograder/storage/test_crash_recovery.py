"""Each writing command is killed at every file operation and commit in turn."""

import itertools
import shutil
from pathlib import Path

import pytest

from mlstrategy_course.assignments import catalog
from mlstrategy_course.assignments.quizzes import notebook as quiz_notebook
from mlstrategy_course.starter import upgrading
from mlstrategy_course.starter.new_course import create_course
from tests.support import internals
from tests.support.assignments import ADDITIVE_RUBRIC, create_doubling_question
from tests.support.course import Course
from tests.support.crashes import run_until_write
from tests.support.notebooks import create_essay_cell

pytestmark = pytest.mark.slow

FIXTURES_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "courses"
ESSAY = {"why": "Variance."}


def create_cells(*questions):
    return [*itertools.chain(*questions), create_essay_cell("why", 4, ADDITIVE_RUBRIC)]


def build_term_course(root):
    course = Course.create_empty(
        root, "c.Exchange.root = 'exchange'\nc.LatePolicy.percent_per_day = 10"
    )
    course.release(*create_cells(create_doubling_question(1, 10)))
    course.run("due", "ps", "2027-02-05 17:00 UTC")
    course.import_files({"x_LATE_1_1_a.ipynb": course.fill_notebook_json({"a1": 20} | ESSAY)})
    course.grade()
    course.run("marking", "ps")


def prepare_import(course):
    files = {f"x_{n}_2_a.ipynb": course.fill_notebook_json({"a1": n}) for n in (1, 2)}
    return ["import", "ps", course.write_download(files)]


def prepare_undo(course):
    course.run(*prepare_import(course))
    course.grade()
    return ["import", "ps", "--undo"]


def prepare_release(course):
    course.write_source(*create_cells(create_doubling_question(1, 11, tests={"t2": 1})))
    return ["release", "ps", "--replaced", "*"]


def prepare_marking(course):
    marks = course.write_marks(course.read_sheet("marker"), {"why": {"items": ["Cause"]}})
    return ["marking", "ps", marks, "--markers", "ana"]


def prepare_export(course):
    course.set_manual_grade("1", "why", 3)
    course.run("reviewed", "ps", "1")
    return ["export", "--format", "canvas"]


def prepare_grade(course):
    course.set_manual_grade("1", "why", 3)
    course.submit("1", {"a1": 7} | ESSAY)
    return ["grade", "ps"]


COMMANDS = {
    "import": prepare_import,
    "undo": prepare_undo,
    "release": prepare_release,
    "grade": prepare_grade,
    "marking": prepare_marking,
    "export": prepare_export,
    "due": lambda course: ["due", "ps", "2027-02-09 17:00 UTC"],
    "extend": lambda course: ["extend", "ps", "1", "--days", "2"],
    "reviewed": lambda course: ["reviewed", "ps", "1"],
    "handed-in": lambda course: ["reviewed", "ps", "1", "--handed-in", "2027-02-06 09:00 UTC"],
}


def read_state(course):
    """Return the files and rows, with nbgrader's random row ids removed."""
    files, tables = course.snapshot_state()
    rows = {
        name: sorted(repr([value for value in row if not is_row_id(value)]) for row in table)
        for name, table in tables.items()
    }
    return {str(path.relative_to(course.root)): content for path, content in files.items()} | rows


def is_row_id(value):
    return isinstance(value, str) and len(value) == 32 and set(value) <= set("0123456789abcdef")


def run_with_each_kill(template, arguments):
    """Yield a fresh copy of `template` after a kill at each write, and after a complete run."""
    root = template.root.with_name("copy")
    for write_index in itertools.count():
        shutil.rmtree(root, ignore_errors=True)
        course = template.copy_to(root)
        was_killed = run_until_write(course, arguments, write_index)
        yield course
        if not was_killed:
            return


def assert_old_then_new(states):
    """`states` runs from a kill at the first write to a complete run."""
    old, new = states[0], states[-1]
    assert old != new
    commit_index = states.index(new)
    for index, state in enumerate(states):
        expected = old if index < commit_index else new
        differences = [key for key in state | expected if state.get(key) != expected.get(key)]
        assert not differences, f"killed at write {index}"


@pytest.mark.parametrize("command", COMMANDS)
def test_killed_command_leaves_the_old_state_or_the_new(copy_template, command, monkeypatch):
    template = copy_template(build_term_course)
    arguments = COMMANDS[command](template)
    internals.reuse_engine_results(monkeypatch, template, arguments)
    states = []
    for course in run_with_each_kill(template, arguments):
        course.run("due", "ps")  # Any command recovers.
        states.append(read_state(course))
    assert states[0] == read_state(template)
    assert_old_then_new(states)


def test_killed_upgrade_leaves_the_old_state_or_the_new(tmp_path, monkeypatch):
    """The course has one chapter and one quiz, which keeps the number of writes small."""
    quiz = catalog.assignments()["goal"]
    chapters = {"book/chapter.md": b"old"}
    monkeypatch.setattr(catalog, "assignments", lambda: {"goal": quiz})
    monkeypatch.setattr(upgrading, "_single_files", lambda: chapters)
    template = Course(create_course(tmp_path / "course", ["goal"]).root)
    chapters["book/chapter.md"] = b"new"
    monkeypatch.setattr(quiz_notebook, "INSTRUCTIONS", "Revised instructions.")
    states = []
    for course in run_with_each_kill(template, ["upgrade"]):
        course.run("due", "goal")
        states.append(read_state(course))
    assert states[0] == read_state(template)
    assert states[-1]["book/chapter.md"] == b"new"
    assert b"Revised instructions." in states[-1]["release/goal/goal.ipynb"]
    assert_old_then_new(states)


def test_killed_recovery_is_completed_by_the_next_command(copy_template):
    template = copy_template(build_term_course)
    expected = read_state(template)
    arguments = prepare_import(template)
    for course in run_with_each_kill(template, arguments):
        if len(list(course.root.glob("submitted/*/ps/a.ipynb"))) == 2:
            interrupted = course.copy_to(template.root.with_name("interrupted"))
            break
    for course in run_with_each_kill(interrupted, ["due", "ps"]):
        course.run("due", "ps")
        assert read_state(course) == expected


def test_killed_feedback_leaves_whole_pages(copy_template):
    template = copy_template(build_term_course)
    template.run("feedback", "ps")
    template.set_manual_grade("1", "why", 3)
    pages = []
    for course in run_with_each_kill(template, ["feedback", "ps"]):
        pages.append({"page": course.get_student_path("feedback", "1").read_bytes()})
        course.run("feedback", "ps")
        assert not list(course.root.rglob("*.partial"))
    assert_old_then_new(pages)


def test_killed_migration_is_repeated_with_the_same_result(tmp_path):
    shutil.unpack_archive(FIXTURES_DIRECTORY / "0.2.0/course.tar.xz", tmp_path, filter="data")
    states = []
    for course in run_with_each_kill(Course(tmp_path / "course"), ["due", "late"]):
        course.run("due", "late")
        states.append(read_state(course))
    assert len(states) > 10 and all(state == states[-1] for state in states)
