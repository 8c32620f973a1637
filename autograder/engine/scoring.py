"""The engine's entry point: turns submitted files into graded notebooks and their scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nbformat import from_dict
from nbgrader import utils

from autograder.engine import outputs, review_reasons
from autograder.engine.limits import StopReason
from autograder.engine.plan import ExecutionMode
from autograder.engine.runner import Runner, Transcript
from autograder.engine.steps import RunTest, SecondRun, StepResult
from autograder.engine.submission.alignment import AlignedCell, align_cells
from autograder.engine.submission.misplaced_answers import find_nearby_answer, preserve_added_code
from autograder.engine.submission.notebook_selection import SelectedNotebook, select_notebooks
from autograder.engine.submission.script import Script, build_script
from autograder.notebook.cells import Cell, Notebook
from autograder.notebook.source import SourceCell, SourceNotebook
from autograder.notebook.submitted import SubmittedCell, is_notebook_filename
from autograder.review_reasons import ReviewCode, ReviewReason

ExecutionModes = Mapping[str, Mapping[str, ExecutionMode]]
"""By notebook name, then by grade id."""


@dataclass
class ScoredNotebook:
    notebook: Notebook
    scores: dict[str, float | None] = field(default_factory=dict)
    unanswered: set[str] = field(default_factory=set)
    review_reasons: list[ReviewReason] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Messages for the student."""
    unscored: bool = False
    identity: str = ""
    """The final value of the notebook's `id_variable`."""
    identities: list[str] = field(default_factory=list)
    """Each value that `id_variable` had when a test read it, followed by the final value."""
    measuring_tests: set[str] = field(default_factory=set)
    """The grade ids of the tests that measure their own process, and so always run twice."""


def score_submission(
    runner: Runner, files: dict[str, bytes], modes: ExecutionModes, run_show_only: bool = False
) -> dict[str, ScoredNotebook]:
    """Grade a submission's `files`, and return the results by source notebook name."""
    selections = select_notebooks(runner.plan, files)
    other_files = {name: data for name, data in files.items() if not is_notebook_filename(name)}
    return {
        source.name: _score_selection(
            runner,
            source,
            selections[source.name],
            other_files,
            modes.get(source.name, {}),
            run_show_only,
        )
        for source in runner.plan.notebooks
    }


def score_source(
    runner: Runner,
    source: SourceNotebook,
    modes: Mapping[str, ExecutionMode],
    *,
    with_solutions: bool,
    run_show_only: bool,
) -> ScoredNotebook:
    """Grade the instructor's solution if `with_solutions`, or else the released notebook."""
    cells = [
        AlignedCell(
            cell if cell.grade_id else None,
            SubmittedCell(
                cell.cell["cell_type"],
                cell.solution_text if with_solutions else cell.released_text,
                is_skipped=cell.is_skipped,
                is_unchanged=True,
            ),
        )
        for cell in source.cells
    ]
    scorer = Scorer(runner, source, cells, runner.plan.editable_files if with_solutions else {})
    scorer.run_notebook(modes, run_show_only=run_show_only, detect_aliasing=with_solutions)
    scorer.rerun_in_process(SecondRun.ALWAYS)
    return scorer.scored


def create_unscored_notebook(source: SourceNotebook, reason: ReviewReason) -> ScoredNotebook:
    """Create a placeholder for an ungradable notebook, so that formgrader can still open it."""
    return ScoredNotebook(
        _build_notebook(source, align_cells(source, []).cells),
        scores={cell.grade_id: None for cell in source.cells if cell.grade_id and cell.is_grade},
        review_reasons=[reason],
        notes=[str(reason)],
        unscored=True,
    )


def _score_selection(
    runner: Runner,
    source: SourceNotebook,
    selection: SelectedNotebook | ReviewReason,
    files: dict[str, bytes],
    modes: Mapping[str, ExecutionMode],
    run_show_only: bool,
) -> ScoredNotebook:
    if isinstance(selection, ReviewReason):
        scored = create_unscored_notebook(source, selection)
        if selection.code is ReviewCode.NOTEBOOK_MISSING and len(runner.plan.notebooks) > 1:
            scored.scores, scored.unscored = dict.fromkeys(scored.scores, 0.0), False
        return scored
    scorer = Scorer(runner, source, preserve_added_code(selection.alignment.cells), files)
    scorer.scored.notes += selection.notes
    scorer.run_notebook(modes, run_show_only=run_show_only, detect_aliasing=False)
    scorer.rerun_in_process(SecondRun.IF_POINTS_LOST)
    scorer.explain_lost_points(selection.conditional_reasons)
    return scorer.scored


class Scorer:
    """Runs one aligned notebook, reruns the tests that need it, and collects review reasons."""

    def __init__(
        self,
        runner: Runner,
        source: SourceNotebook,
        cells: list[AlignedCell],
        files: dict[str, bytes],
    ) -> None:
        self.runner, self.source, self.cells, self.files = runner, source, cells, files
        self.scored = ScoredNotebook(_build_notebook(source, cells))
        self.graded_cells: list[Cell] = self.scored.notebook["cells"]
        self.tests = {i: c.source for i, c in enumerate(cells) if c.source and c.source.is_test}
        self.transcript = Transcript({})
        self.student_code = "\n".join(c.text for c in cells if not c.source or c.source.is_solution)

    def run_notebook(
        self, modes: Mapping[str, ExecutionMode], *, run_show_only: bool, detect_aliasing: bool
    ) -> None:
        script = build_script(
            self.source,
            self.cells,
            modes,
            run_show_only=run_show_only,
            detect_aliasing=detect_aliasing,
        )
        if script.steps:
            self.transcript = self.runner.run_script(script, self.files)
        transcript, scored = self.transcript, self.scored
        for count, index in enumerate(sorted(transcript.steps), 1):
            graded_cell = self.graded_cells[index]
            graded_cell["execution_count"] = count if index in transcript.results else None
            graded_cell["outputs"] = self._build_outputs(transcript, index)
        for index, (source, submitted) in enumerate(self.cells):
            if source and source.is_solution and submitted:
                self._check_answered(index, source)
            if source and source.is_grade:
                scored.scores[source.grade_id or ""] = self._score_cell(index, source)
        events = {text for r in transcript.results.values() for text in r.get_texts("event")}
        scored.notes += [note for event, note in outputs.NOTES_BY_EVENT.items() if event in events]
        scored.identity = transcript.identities[-1] if transcript.identities else ""
        scored.identities = transcript.identities
        if transcript.abort_reason:
            code = review_reasons.ABORT_CODES[transcript.abort_reason]
            self._add_reason(code, notebook=self.source.name)

    def rerun_in_process(self, min_level: SecondRun) -> None:
        """Rerun, in the student process, the tests whose result the judge may have changed.

        Student code can forge a result there, so a higher score only adds a review reason.
        """
        first_run = self.transcript
        levels = {index: result.second_run for index, result in first_run.results.items()}
        levels |= dict.fromkeys(first_run.slowed_by_judge, SecondRun.IF_POINTS_LOST)
        always_rerun_indices = {index for index in levels if levels[index] == SecondRun.ALWAYS}
        failed = {index for index in self._find_failed_tests() if levels.get(index, 0) >= min_level}
        indices = sorted(always_rerun_indices | failed)
        if first_run.abort_reason or not indices:
            return
        second_run = self.runner.run_script(self._build_second_script(indices), self.files)
        for index in indices:
            self._apply_second_score(
                index, self._score_rerun(second_run, index), index in always_rerun_indices
            )

    def explain_lost_points(self, conditional_reasons: list[ReviewReason]) -> None:
        failed_tests, transcript, scored = self._find_failed_tests(), self.transcript, self.scored
        reasons = scored.review_reasons
        for index, grade_id in failed_tests.items():
            result = transcript.results.get(index, StepResult())
            reasons += review_reasons.find_changed_constants(grade_id, result)
        reasons += review_reasons.find_environment_errors(
            self.cells, transcript, failed_tests, scored.unanswered
        )
        if not reasons:
            for index in failed_tests:
                reasons += review_reasons.find_saved_output_mismatch(
                    self.cells[index], index, transcript, self.graded_cells[index]["outputs"]
                )
        if failed_tests or 0 in scored.scores.values():
            reasons += conditional_reasons
        if failed_tests:
            id_variable = self.source.id_variable
            reasons += review_reasons.find_changed_id(id_variable, self.cells, scored.identity)
            reasons += review_reasons.find_sampled_limit_violations(transcript)

    def _add_reason(self, code: ReviewCode, **parameters: Any) -> None:
        self.scored.review_reasons.append(ReviewReason(code, parameters))

    def _find_failed_tests(self) -> dict[int, str]:
        """Return the grade id, by cell index, of each test that did not get full points."""
        return {
            index: test.grade_id or ""
            for index, test in self.tests.items()
            if self.scored.scores[test.grade_id or ""] != test.points
        }

    def _build_second_script(self, indices: list[int]) -> Script:
        """End at the last of `indices`, and keep other stopped cells truncated to save time."""
        modes = {test.grade_id or "": ExecutionMode.IN_PROCESS for test in self.source.tests}
        script = build_script(
            self.source, self.cells, modes, run_show_only=False, detect_aliasing=False
        )
        first_run = self.transcript
        truncated = {i: first_run.steps[i] for i in first_run.stop_reasons if i not in indices}
        steps = {i: truncated.get(i, step) for i, step in script.steps.items() if i <= indices[-1]}
        return script._replace(steps=steps)

    def _score_rerun(self, second_run: Transcript, index: int) -> float | None:
        if index not in second_run.results and index not in second_run.stop_reasons:
            return None
        cell = {**self.graded_cells[index], "outputs": self._build_outputs(second_run, index)}
        return _determine_score(cell, if_invalid=0.0)

    def _apply_second_score(self, index: int, score: float | None, is_measuring: bool) -> None:
        grade_id = self.tests[index].grade_id or ""
        judge_score = self.scored.scores[grade_id]
        if is_measuring:
            self.scored.measuring_tests.add(grade_id)
        if judge_score is None or score is None:
            self._add_reason(ReviewCode.SECOND_RUN_FAILED, test=grade_id)
        elif score > judge_score:
            code = ReviewCode.SECOND_RUN_SCORED_HIGHER
            self._add_reason(code, test=grade_id, judge_score=judge_score, second_score=score)
        elif score < judge_score and is_measuring:
            cell = self.graded_cells[index]
            displays = [o for o in cell["outputs"] if o["output_type"] == "display_data"]
            cell["outputs"] = [*displays, outputs.build_measurement_output(score)]
            self.scored.scores[grade_id] = score

    def _build_outputs(self, transcript: Transcript, index: int) -> list[outputs.Output]:
        result = transcript.results.get(index, StepResult())
        plan = self.runner.plan
        if stop_reason := transcript.stop_reasons.get(index):
            partial = [] if index in self.tests else outputs.build_cell_outputs(result.student)
            return [*partial, outputs.build_stop_output(stop_reason, plan.limits)]
        if isinstance(transcript.steps[index], RunTest):
            return outputs.build_test_outputs(
                result.student, result.judge, self.student_code, plan.ignored_stderr
            )
        if index in self.tests:
            return outputs.build_in_process_test_outputs(result.student, plan.ignored_stderr)
        return outputs.build_cell_outputs(result.student)

    def _check_answered(self, index: int, source: SourceCell) -> None:
        """Fill an unedited solution cell from a misplaced answer, or record it as unanswered."""
        cell = self.graded_cells[index]
        if source.checksum != utils.compute_checksum(from_dict(cell)):
            return
        if source.is_grade and (nearby_answer := find_nearby_answer(self.cells, index)):
            cell["source"] += nearby_answer
        else:
            self.scored.unanswered.add(source.grade_id or "")

    def _score_cell(self, index: int, source: SourceCell) -> float | None:
        cell, transcript = self.graded_cells[index], self.transcript
        if not source.is_test:
            is_missing = source.is_solution and not self.cells[index].submitted
            return None if is_missing else _determine_score(cell, if_invalid=None)
        stop_reason = transcript.stop_reasons.get(index)
        if stop_reason is StopReason.JUDGE_DIED or not (stop_reason or index in transcript.results):
            if not transcript.abort_reason:
                self._add_reason(ReviewCode.TEST_CRASHED, test=source.grade_id)
        elif (score := _determine_score(cell, if_invalid=None)) is not None:
            return score
        else:
            self._add_reason(ReviewCode.SCORE_EXCEEDS_POINTS, test=source.grade_id)
        self.scored.unscored = True
        return None


def _determine_score(cell: Cell, if_invalid: float | None) -> float | None:
    """Return nbgrader's score for `cell`, or `if_invalid` if it exceeds the cell's points."""
    try:
        return utils.determine_grade(from_dict(cell))[0]
    except ValueError:
        return if_invalid


def _build_notebook(source: SourceNotebook, aligned_cells: list[AlignedCell]) -> Notebook:
    cells = [_build_cell(aligned, index) for index, aligned in enumerate(aligned_cells)]
    return {"cells": cells, "metadata": dict(source.metadata), "nbformat": 4, "nbformat_minor": 5}


def _build_cell(aligned: AlignedCell, index: int) -> Cell:
    cell: Cell = {"cell_type": aligned.cell_type, "id": f"cell-{index}", "source": aligned.text}
    cell["metadata"] = dict(aligned.source.cell["metadata"]) if aligned.source else {}
    if aligned.cell_type == "code":
        cell.update(execution_count=None, outputs=[])
    elif aligned.attachments:
        cell["attachments"] = aligned.attachments
    return cell
