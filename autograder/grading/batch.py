"""Grades the submissions that are based on one version, and commits them in groups."""

import json
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from autograder.errors import AutograderError, is_out_of_space
from autograder.filesystem import exclude_conflicting_files
from autograder.grading.gradebook_update import GradedSubmission, write_graded_submissions
from autograder.grading.grading_record import (
    ScoredNotebooks,
    build_grading_record,
    compute_fractions,
    find_plan_reasons,
    rescale_scores,
)
from autograder.grading.scheduler import Scheduler, ScoredSubmission, create_failed_result
from autograder.grading.staleness import StalenessChecker
from autograder.grading.summary import GradingSummary
from autograder.grading.workers import Workers
from autograder.notebook.submitted import is_notebook_filename
from autograder.rendering.sanitize.notebook import sanitize_notebook
from autograder.review_reasons import ReviewReason
from autograder.storage.assignments import Assignment
from autograder.storage.records import GradingRecord
from autograder.storage.store import Store
from autograder.storage.submitted_files import (
    SubmittedFiles,
    read_submitted_files,
    write_graded_copy,
)
from autograder.storage.versions import write_scoring_inputs
from autograder.versions.grading_plan import Fractions, GradingPlan

COMMIT_INTERVAL_SECONDS = 0.5

logger = logging.getLogger(__name__)


@dataclass
class GradingContext:
    """What the batches of one `grade` command share."""

    store: Store
    assignment: Assignment
    workers: Workers
    checker: StalenessChecker
    previous_records: Mapping[str, GradingRecord]
    summary: GradingSummary
    force: bool
    on_progress: Callable[[], None]


class Batch:
    def __init__(
        self,
        context: GradingContext,
        plan: GradingPlan,
        version_reasons: Mapping[str, list[ReviewReason]],
    ) -> None:
        """`version_reasons` has each student to grade, with any doubt about their version."""
        self._context, self._plan, self._version_reasons = context, plan, version_reasons
        self._course, self._assignment_id = context.store.course, context.assignment.id
        self._scheduler = Scheduler(self._course, context.workers, plan.main_plan, self._commit)
        self._comparison_fractions: dict[str, list[Fractions]] = defaultdict(list)
        self._uncommitted: list[GradedSubmission] = []
        self._last_commit_time = time.monotonic()

    def grade(self) -> None:
        submissions = self._run_comparisons(self._read_outdated_submissions())
        try:
            for scored in self._scheduler.score_submissions(submissions):
                self._context.summary.calibration = self._scheduler.calibration
                self._add_result(scored)
                self._context.on_progress()
                if time.monotonic() - self._last_commit_time > COMMIT_INTERVAL_SECONDS:
                    self._commit()
        except AutograderError:
            self._commit()
            raise
        self._commit()

    def _read_submission(self, student_id: str) -> SubmittedFiles:
        return read_submitted_files(self._course, self._assignment_id, student_id)

    def _read_outdated_submissions(self) -> Iterator[SubmittedFiles]:
        context = self._context
        for submitted in map(self._read_submission, self._version_reasons):
            student_id = submitted.student_id
            graded_copy = self._course.get_directory("autograded", self._assignment_id, student_id)
            record = context.previous_records.get(student_id)
            if (
                not context.force
                and record
                and record.plan_digest == self._plan.digest
                and not context.checker.find_change(student_id, record, submitted)
                and graded_copy.is_dir()
            ):
                context.summary.unchanged_count += 1
                context.on_progress()
            else:
                yield submitted

    def _run_comparisons(self, submissions: Iterable[SubmittedFiles]) -> Iterable[SubmittedFiles]:
        """Return `submissions` again. They are reread for each run, to keep few in memory."""
        if not self._plan.comparison_runs:
            return submissions
        student_ids = [submitted.student_id for submitted in submissions]
        for run in self._plan.comparison_runs:
            scheduler = Scheduler(self._course, self._context.workers, run.plan, self._commit)
            for scored in scheduler.score_submissions(map(self._read_submission, student_ids)):
                fractions = compute_fractions(run.plan, scored.notebooks)
                self._comparison_fractions[scored.submitted.student_id].append(fractions)
        return map(self._read_submission, student_ids)

    def _add_result(self, scored: ScoredSubmission) -> None:
        plan, student_id = self._plan, scored.submitted.student_id
        fractions = compute_fractions(plan.main_plan, scored.notebooks)
        comparisons, calibration = (
            self._comparison_fractions[student_id],
            self._scheduler.calibration,
        )
        reasons = [
            *self._version_reasons[student_id],
            *find_plan_reasons(plan, scored.notebooks, fractions, comparisons, calibration),
        ]
        rescale_scores(plan, scored.notebooks, fractions)
        selected = {
            n: s for n, s in scored.notebooks.items() if self._course.is_notebook_selected(n)
        }
        try:
            self._write_graded_copy(scored.submitted, selected)
        except Exception as error:
            if is_out_of_space(error) or isinstance(error, PermissionError):
                raise
            scored = create_failed_result(plan.main_plan, scored.submitted, error)
            selected = scored.notebooks
            self._write_graded_copy(SubmittedFiles(student_id, {}), selected)
        record = build_grading_record(scored.submitted, plan, scored.notebooks, reasons)
        if scored.has_grader_failed:
            record.plan_digest = ""
        if len(selected) < len(scored.notebooks) and not self._was_current(scored.submitted):
            record.plan_digest = record.scoring_inputs_id = ""
        graded = GradedSubmission(student_id, scored.submitted.timestamp, record, selected)
        self._uncommitted.append(graded)
        if not record.is_unscored:
            scores = (s or 0 for each in scored.notebooks.values() for s in each.scores.values())
            self._context.summary.test_scores.append(sum(scores))
        logger.debug("Graded %s on version %d", student_id, plan.version_number)

    def _was_current(self, submitted: SubmittedFiles) -> bool:
        """Return whether the scores of the notebooks that were left out are still valid."""
        record = self._context.previous_records.get(submitted.student_id)
        if not (record and record.scoring_inputs_id):
            return False
        return not self._context.checker.find_change(submitted.student_id, record, submitted)

    def _write_graded_copy(self, submitted: SubmittedFiles, notebooks: ScoredNotebooks) -> None:
        plan, student_id = self._plan.main_plan, submitted.student_id
        own_files = {
            path: content
            for path, content in submitted.files.items()
            if not is_notebook_filename(path.partition("/")[0])
        }
        files = exclude_conflicting_files(own_files, plan.support_files) | plan.support_files
        directory = self._course.get_directory("autograded", self._assignment_id, student_id)
        for source in plan.notebooks:
            filename = f"{source.name}.ipynb"
            if scored := notebooks.get(source.name):
                sanitize_notebook(scored.notebook)
                files[filename] = json.dumps(scored.notebook).encode()
            elif (directory / filename).is_file():
                files[filename] = (directory / filename).read_bytes()
        write_graded_copy(self._context.store, self._assignment_id, student_id, files)

    def _commit(self) -> None:
        if self._uncommitted:
            store = self._context.store
            write_scoring_inputs(store, self._assignment_id, self._plan.scoring_inputs)
            write_graded_submissions(store, self._context.assignment, self._uncommitted)
            store.commit()
        self._uncommitted, self._last_commit_time = [], time.monotonic()
