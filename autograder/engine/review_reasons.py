"""Finds the reasons to review lost points. A plainly wrong answer has none."""

from collections.abc import Iterator

from autograder.engine.limits import StopReason
from autograder.engine.outputs import Output
from autograder.engine.runner import Transcript
from autograder.engine.steps import EnvironmentCause, RunTest, StepResult
from autograder.engine.submission.alignment import AlignedCell
from autograder.review_reasons import ReviewCode, ReviewReason

# The watchdog samples these limits, so it may detect a violation while the next cell is running.
SAMPLED_LIMITS = (StopReason.MEMORY, StopReason.DISK, StopReason.PROCESSES, StopReason.THREADS)
ABORT_CODES = {
    StopReason.BUSY_MACHINE: ReviewCode.MACHINE_BUSY,
    StopReason.NOTEBOOK_TIMEOUT: ReviewCode.NOTEBOOK_TIMEOUT,
    StopReason.RESTARTS: ReviewCode.TOO_MANY_RESTARTS,
}
MAX_ENVIRONMENT_REASONS = 3


def find_changed_constants(grade_id: str, result: StepResult) -> Iterator[ReviewReason]:
    for constant in result.changed_constants:
        yield ReviewReason(ReviewCode.CONSTANT_CHANGED, {"test": grade_id, "constant": constant})


def find_environment_errors(
    cells: list[AlignedCell],
    transcript: Transcript,
    failed_tests: dict[int, str],
    unanswered: set[str],
) -> Iterator[ReviewReason]:
    """Attribute an error in a cell to each attempted test below it, and one in a test to it."""
    causes_above: list[EnvironmentCause] = []
    tests_by_cause: dict[EnvironmentCause, list[str]] = {}
    is_attempted = after_test = after_solution = False
    for index, cell in enumerate(cells):
        causes = transcript.results.get(index, StepResult()).get_environment_causes()
        if cell.source and cell.source.is_test:
            after_test = True
            if index in failed_tests and is_attempted:
                for cause in dict.fromkeys([*causes_above, *causes]):
                    tests_by_cause.setdefault(cause, []).append(failed_tests[index])
            continue
        causes_above += causes
        if cell.source and cell.source.is_solution:
            is_answered = cell.source.grade_id not in unanswered
            is_attempted, after_test = is_answered or (is_attempted and not after_test), False
            after_solution = True
        elif after_solution and cell.is_student_code:
            is_attempted, after_test = True, False
    for cause, tests in list(tests_by_cause.items())[:MAX_ENVIRONMENT_REASONS]:
        yield cause.to_review_reason(tests)


def find_saved_output_mismatch(
    cell: AlignedCell, index: int, transcript: Transcript, outputs: list[Output]
) -> Iterator[ReviewReason]:
    """Report a test that passed in the saved notebook, but fails here at a visible statement."""
    source, submitted = cell
    if not (source and submitted and submitted.ran_without_error):
        return
    ran_in_judge = isinstance(transcript.steps[index], RunTest) and index in transcript.results
    is_visible = (
        transcript.results[index].is_visible_failure if ran_in_judge else not source.hidden_lines
    )
    errors = [output for output in outputs if output["output_type"] == "error"]
    if is_visible and errors and submitted.source.split() == source.released_text.split():
        error = f"{errors[0]['ename']}: {errors[0]['evalue']}".splitlines()[0][:200].rstrip(":. ")
        parameters = {"test": source.grade_id, "error": error}
        yield ReviewReason(ReviewCode.SAVED_OUTPUT_PASSES, parameters)


def find_sampled_limit_violations(transcript: Transcript) -> Iterator[ReviewReason]:
    for index, stop_reason in transcript.stop_reasons.items():
        if stop_reason in SAMPLED_LIMITS:
            parameters = {"cell_number": index + 1, "resource": stop_reason.value}
            yield ReviewReason(ReviewCode.RESOURCE_LIMIT_EXCEEDED, parameters)


def find_changed_id(
    id_variable: str | None, cells: list[AlignedCell], current_id: str
) -> Iterator[ReviewReason]:
    """Report saved outputs that were displayed for an id other than `current_id`."""
    displayed_ids = {
        value for cell in cells if cell.submitted for value in cell.submitted.displayed_ids
    }
    if id_variable and (other_ids := sorted(displayed_ids - {current_id})):
        yield ReviewReason(
            ReviewCode.ID_CHANGED_AFTER_DISPLAY,
            {"displayed_id": other_ids[0][:80], "variable": id_variable, "current_id": current_id},
        )
