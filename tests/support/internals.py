"""Everything that the course builder knows about the grader's modules, tables and state files.

Tests call these through `Course`. Only a unit test imports the unit that it tests.
"""

from concurrent.futures import Future
from contextlib import ExitStack, chdir
from copy import deepcopy
from functools import cache
from unittest.mock import patch

from click.testing import CliRunner

from autograder import build_student_files, load_course
from autograder.cli.main import main
from autograder.engine.processes.launchers import create_launcher
from autograder.grading.workers import LocalWorkers
from autograder.review_reasons import ReviewCode, ReviewReason
from autograder.storage.assignments import read_assignment
from autograder.storage.records import GradingRecord
from autograder.storage.schema import GRADE_ARCHIVES
from autograder.storage.store import read_store, write_store
from autograder.storage.submissions import StoredSubmissions, read_grading_records

LOCK_FILENAME = ".autograder.lock"
LAUNCHER_FACTORIES = [
    "autograder.grading.workers.create_launcher",
    "autograder.release.solution_check.create_launcher",
]
# nbgrader's command line, without the imports that take most of its start-up time.
NBGRADER_FAST_START = """
from autograder.cli.startup import skip_unused_imports
skip_unused_imports()
from nbgrader.apps.nbgraderapp import main
main()
"""

_launcher_cleanup = ExitStack()


@cache
def _get_shared_launcher(confined):
    """Starting a launcher is most of the cost of `release` and `grade` on a small course."""
    launcher = create_launcher(confined=confined)
    _launcher_cleanup.callback(launcher.close)
    launcher.close = lambda: None
    return launcher


def close_shared_launchers():
    _launcher_cleanup.close()
    _get_shared_launcher.cache_clear()


def invoke_command(root, arguments):
    """Run `autograder` in this process. Return its exit code, and stdout and stderr combined."""
    with chdir(root), ExitStack() as patches:
        for target in LAUNCHER_FACTORIES:
            patches.enter_context(patch(target, lambda confined: _get_shared_launcher(confined)))
        result = CliRunner().invoke(
            main, list(map(str, arguments)), catch_exceptions=False, prog_name="autograder"
        )
    return result.exit_code, result.output


def store_review_reason(course, student_id, message, student_note):
    reason = ReviewReason(ReviewCode.OTHER, {"message": message})
    with write_store(load_course(course.root)) as store:
        submissions = StoredSubmissions(store, read_assignment(store, course.assignment_id))
        notes = [student_note] if student_note else []
        submissions[student_id].record = GradingRecord(grading_reasons=[reason], notes=notes)
        submissions[student_id].set_flag(True)
        submissions.save()


def get_student_notes(course, student_id):
    with read_store(load_course(course.root)) as store:
        records = read_grading_records(store, read_assignment(store, course.assignment_id))
    return records[student_id].notes


def get_archived_scores(course):
    with read_store(load_course(course.root)) as store:
        archives = GRADE_ARCHIVES.read(store.session, course.assignment_id)
    return {
        (student_id, grade.cell_id.grade_id, grade.manual_score)
        for student_id, archive in archives.items()
        for grades in (archive.detached, *archive.by_work_digest.values())
        for grade in grades
    }


def build_release_files(source_directory):
    """Return the files that students would get, by relative path, without writing them."""
    return build_student_files(source_directory).files


def reuse_engine_results(monkeypatch, course, arguments):
    """Run a command on a copy of `course`, and make later runs replay the engine's results.

    The engine writes nothing in the course, and starting it takes most of a command's time.
    """
    results = {}

    class ReplayingWorkers(LocalWorkers):
        def open(self, plan, secret_paths):
            if not results:
                super().open(plan, secret_paths)

        def submit(self, task, *task_arguments):
            key = task, repr(task_arguments)
            if key not in results:
                results[key] = super().submit(task, *task_arguments).result()
            future = Future()
            future.set_result(deepcopy(results[key]))
            return future

    monkeypatch.setattr("autograder.grading.workers.LocalWorkers", ReplayingWorkers)
    monkeypatch.setattr("autograder.release.publishing.check_solution", lambda *_: [])
    course.copy_to(course.root.with_name("rehearsal")).run(*arguments)
