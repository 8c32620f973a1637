"""Grades one submission in the bundle's course, with the same code as `autograder grade`."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path

import msgspec

from autograder.course import Course, load_course
from autograder.engine.plan import Plan
from autograder.engine.processes.launchers import Launcher
from autograder.grading.autograde import grade_assignment
from autograder.grading.result_builder import read_results
from autograder.grading.results import AssignmentResults
from autograder.grading.workers import LocalWorkers
from autograder.lms.adapters.gradescope import GradescopeAdapter
from autograder.lms.download import Download
from autograder.lms.uploads import CourseNames, UploadedFile, arrange_submission
from autograder.storage.assignments import create_assignment
from autograder.storage.records import ChangeDecision
from autograder.storage.source_cells import write_source_cells
from autograder.storage.store import write_store
from autograder.storage.versions import parse_change_id, write_decisions
from autograder.versions.history import VersionHistory

MANIFEST_FILENAME = "about.json"
COURSE_DIRECTORY = "course"
DECISIONS_FILENAME = "decisions.json"
STUDENT_ID = "student"


@contextmanager
def create_temporary_course(
    bundle_directory: Path, assignment_id: str, submission_directory: Path
) -> Iterator[Course]:
    """Yield a private copy of the bundle's course, with the submission imported."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        root = shutil.copytree(
            bundle_directory / COURSE_DIRECTORY, Path(temporary_directory, COURSE_DIRECTORY)
        )
        root.chmod(0o700)
        with chdir(root):
            course = load_course()
            _import_submission(
                submission_directory, course, assignment_id, Path(temporary_directory)
            )
            content = (bundle_directory / DECISIONS_FILENAME).read_bytes()
            decisions = msgspec.json.decode(content, type=dict[str, ChangeDecision])
            with write_store(course) as store:
                create_assignment(store, assignment_id)
                write_decisions(
                    store, assignment_id, {parse_change_id(k): v for k, v in decisions.items()}
                )
                write_source_cells(
                    store,
                    assignment_id,
                    VersionHistory(store, assignment_id).current.plan.notebooks,
                )
            yield course


def _import_submission(
    submission_directory: Path, course: Course, assignment_id: str, staging_directory: Path
) -> None:
    """Arrange the files as `autograder import` does."""
    download = Download(staging_directory)
    download.read(submission_directory)
    submitter = GradescopeAdapter().create_submitter(STUDENT_ID)
    source_filenames = {
        path.name for path in course.get_directory("source", assignment_id).iterdir()
    }
    uploads = [UploadedFile(submitter, file.path, file, 0) for file in download.files]
    arrange_submission(uploads, CourseNames(assignment_id, set(), source_filenames)).write_files(
        course.get_directory("submitted", assignment_id, STUDENT_ID)
    )


class _ContainerWorkers(LocalWorkers):
    """Hides only the temporary course: file permissions protect the rest of the container."""

    def __init__(self, launcher: Launcher, course: Course) -> None:
        super().__init__(launcher, slot_count=1)
        self._secret_paths = [str(course.root)]

    def open(self, plan: Plan, secret_paths: list[str]) -> None:
        super().open(plan, self._secret_paths)


def grade_submission(course: Course, assignment_id: str, launcher: Launcher) -> AssignmentResults:
    with closing(_ContainerWorkers(launcher, course)) as workers:
        grade_assignment(course, assignment_id, force=True, workers=workers)
    return read_results(course, assignment_id)


def score_solution(
    bundle_directory: Path, assignment_id: str, create_launcher: Callable[[], Launcher]
) -> dict[str, float]:
    """Return the solution's score on each graded cell, keyed by `notebook_id/grade_id`."""
    with create_temporary_course(
        bundle_directory,
        assignment_id,
        bundle_directory / COURSE_DIRECTORY / "source" / assignment_id,
    ) as course:
        grades = (
            grade_submission(course, assignment_id, create_launcher()).students[STUDENT_ID].grades
        )
    return {"/".join(cell_id): grade.score for cell_id, grade in grades.items()}
