"""Keeps the workers busy with the submissions of one plan."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import NamedTuple, get_args

from autograder.config import get_config_value
from autograder.course import Course, Step
from autograder.engine.calibration import Calibration, calibrate
from autograder.engine.plan import Plan
from autograder.engine.scoring import create_unscored_notebook
from autograder.errors import AutograderError, is_out_of_space
from autograder.filesystem import exclude_conflicting_files
from autograder.grading.display_outputs import score_with_display_outputs
from autograder.grading.grading_record import ScoredNotebooks
from autograder.grading.workers import Workers
from autograder.review_reasons import ReviewCode, ReviewReason
from autograder.storage.store import get_database_path
from autograder.storage.submitted_files import SubmittedFiles
from autograder.storage.versions import VERSIONS_DIRECTORY

POLL_SECONDS = 0.5
DEFAULT_EXCHANGE_ROOT = "/usr/local/share/nbgrader/exchange"

logger = logging.getLogger(__name__)


class ScoredSubmission(NamedTuple):
    submitted: SubmittedFiles
    notebooks: ScoredNotebooks
    has_grader_failed: bool = False


def list_secret_paths(course: Course) -> list[str]:
    """Return the paths to hide from student code, even inside a system or Python directory."""
    paths = [course.root, course.root / VERSIONS_DIRECTORY, Path.home()]
    paths += [course.root / getattr(course.coursedir, f"{s}_directory") for s in get_args(Step)]
    exchange_root = get_config_value(course.config, "root", DEFAULT_EXCHANGE_ROOT, "Exchange")
    others = [get_database_path(course), exchange_root, "/usr/local/etc", "/usr/etc"]
    return [str(path) for path in [*paths, *others] if path]


def create_failed_result(
    plan: Plan, submitted: SubmittedFiles, error: BaseException
) -> ScoredSubmission:
    """Report a fault in the grader for review, so that one submission cannot stop the class."""
    logger.debug("Grading %s failed", submitted.student_id, exc_info=error)
    reason = ReviewReason(ReviewCode.GRADER_FAILED, {"error": f"{error!r:.200}"})
    return ScoredSubmission(submitted, _create_unscored_notebooks(plan, reason), True)


def _create_unscored_notebooks(plan: Plan, reason: ReviewReason) -> ScoredNotebooks:
    return {source.name: create_unscored_notebook(source, reason) for source in plan.notebooks}


class Scheduler:
    def __init__(
        self, course: Course, workers: Workers, plan: Plan, on_idle: Callable[[], None]
    ) -> None:
        """`on_idle` is called whenever no submission has finished for `POLL_SECONDS`."""
        self._course, self._workers, self._plan, self._on_idle = course, workers, plan, on_idle
        self._running: dict[Future[ScoredNotebooks], SubmittedFiles] = {}
        self.calibration = Calibration()

    def score_submissions(
        self, submissions: Iterable[SubmittedFiles]
    ) -> Iterator[ScoredSubmission]:
        """Yield the results as they finish. `submissions` is consumed only as workers are free."""
        pending = iter(submissions)
        if (first := next(pending, None)) is None:
            return
        self._calibrate_and_start(first)
        for submitted in pending:
            self._start(submitted)
            while len(self._running) > 2 * self._workers.slot_count:
                yield from self._collect_finished()
        while self._running:
            yield from self._collect_finished()

    def _calibrate_and_start(self, first: SubmittedFiles) -> None:
        self._workers.open(self._plan, list_secret_paths(self._course))
        calibration = self._workers.submit(calibrate)
        # Most tests run in strict mode, so the first submission starts on that assumption.
        self._start(first)
        self.calibration = calibration.result()
        if self.calibration.modes:
            wait(self._running)
            self._running.clear()
            self._start(first)

    def _start(self, submitted: SubmittedFiles) -> None:
        future: Future[ScoredNotebooks]
        if submitted.read_error:
            future = Future()
            future.set_result(_create_unscored_notebooks(self._plan, submitted.read_error))
        else:
            files = exclude_conflicting_files(submitted.files, self._plan.support_files)
            future = self._workers.submit(score_with_display_outputs, files, self.calibration.modes)
        self._running[future] = submitted

    def _collect_finished(self) -> Iterator[ScoredSubmission]:
        finished, _ = wait(self._running, POLL_SECONDS, FIRST_COMPLETED)
        if not finished:
            self._on_idle()
        for future in finished:
            submitted, error = self._running.pop(future), future.exception()
            if error is None or isinstance(error, AutograderError) or is_out_of_space(error):
                yield ScoredSubmission(submitted, future.result())
            else:
                yield create_failed_result(self._plan, submitted, error)
