"""Interrupted and concurrent runs of `grade`, and grading under CPU contention."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.assignments import CORRECT_ANSWERS, create_three_questions, submit_random_answers
from tests.support.course import Course
from tests.support.notebooks import create_essay_cell
from tests.support.processes import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def course(tmp_path):
    cells = [*create_three_questions(), create_essay_cell("why")]
    return Course.create(tmp_path / "course", {"a": cells})


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_grading_resumes_after_repeated_kills_with_the_same_scores(course, tmp_path):
    expected_totals = submit_random_answers(course, 30)
    (scratch_directory := tmp_path / "tmp").mkdir()
    for count, signal_number in ((1, signal.SIGKILL), (9, signal.SIGINT), (18, signal.SIGKILL)):
        grader = course.start_grading(env={**os.environ, "TMPDIR": str(scratch_directory)})
        wait_until(lambda count=count: len(list(course.root.glob("autograded/*/ps"))) >= count)
        descendants = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(signal_number)
        grader.communicate()
        assert course.get_auto_totals().items() <= expected_totals.items()
        wait_until(lambda descendants=descendants: all(map(has_exited, descendants)))
        assert not list(scratch_directory.iterdir())
    assert ", 0 unchanged" not in course.run_subprocess("grade", "ps").stdout
    assert course.get_auto_totals() == expected_totals


def test_concurrent_runs_are_serialized(course):
    expected_totals = submit_random_answers(course, 8)
    graders = [course.start_grading(), course.start_grading()]
    outputs = [grader.communicate()[0] for grader in graders]
    assert sorted(output.split(",")[0] for output in outputs) == ["ps: 0 graded", "ps: 8 graded"]
    assert course.get_auto_totals() == expected_totals
    assert course.query("pragma integrity_check") == [("ok",)]


def test_cpu_contention_does_not_cause_a_timeout(tmp_path):
    course = Course.create(tmp_path, config="c.Execute.timeout = 1")
    busy_loop = (
        "import time\nstop = time.process_time() + 0.6\nwhile time.process_time() < stop: pass\n"
    )
    course.submit("one", CORRECT_ANSWERS | {"a1": busy_loop + CORRECT_ANSWERS["a1"]})
    core = {min(os.sched_getaffinity(0))}
    pinned = {"preexec_fn": lambda: os.sched_setaffinity(0, core), "start_new_session": True}
    competitors = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"], **pinned) for _ in range(2)
    ]
    try:
        course.start_grading(**pinned).communicate()
    finally:
        for competitor in competitors:
            competitor.kill()
            competitor.wait()
    assert course.get_auto_totals() == {"one": 3}
