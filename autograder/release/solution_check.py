"""Runs an assignment's model solution and its blank version before students receive it."""

from contextlib import closing

from autograder.course import Course
from autograder.engine.calibration import calibrate
from autograder.engine.plan import ExecutionMode
from autograder.engine.processes.launchers import create_launcher, is_sandbox_available
from autograder.engine.runner import Runner
from autograder.engine.scoring import ScoredNotebook, score_source
from autograder.errors import ReleaseError
from autograder.grading.autograde import check_kernel_language
from autograder.grading.scheduler import list_secret_paths
from autograder.notebook.cells import get_grade_id, get_points, is_show_only, is_test
from autograder.notebook.source import SourceNotebook
from autograder.release.student_files import StudentFiles


def check_solution(course: Course, student_files: StudentFiles) -> list[str]:
    """Return notes for the instructor.

    Raises `ReleaseError` if the solution loses points, or if the blank version earns any.
    """
    plan = student_files.version.plan
    check_kernel_language(plan)
    launcher = create_launcher(confined=is_sandbox_available())
    with closing(launcher), closing(Runner(plan, launcher, list_secret_paths(course))) as runner:
        calibration = calibrate(runner)
        for source in plan.notebooks:
            # In one process, as a student runs it and as stock nbgrader grades it.
            modes = {test.grade_id or "": ExecutionMode.IN_PROCESS for test in source.tests}
            solution = score_source(runner, source, modes, with_solutions=True, run_show_only=True)
            _require_full_score(student_files, source.name, solution)
            modes = calibration.modes.get(source.name, {})
            blank = score_source(runner, source, modes, with_solutions=False, run_show_only=False)
            _require_zero_score(source, blank)
    return [
        "The model solution gets full points, and the blank version none.",
        *calibration.describe_modes(),
    ]


def _require_full_score(student_files: StudentFiles, name: str, solution: ScoredNotebook) -> None:
    for number, cell in enumerate(solution.notebook["cells"], 1):
        grade_id = get_grade_id(cell)
        errors = [output for output in cell.get("outputs", ()) if output["output_type"] == "error"]
        has_lost_points = is_test(cell) and solution.scores[grade_id] != get_points(cell)
        if has_lost_points or (errors and is_show_only(cell)):
            detail = "".join(f" ({e['ename']}: {e['evalue']:.200})" for e in errors[:1])
            withheld = student_files.withheld_files.items()
            raise ReleaseError(
                f"The model solution of {name}.ipynb fails in cell {number}, {grade_id}"
                f"{' '.join(detail.splitlines())}, so nothing was released. Correct the solution "
                f"or the test in the source of {student_files.version.assignment_id}."
                + "".join(f" It ran without {path}, as {reason}." for path, reason in withheld)
            )


def _require_zero_score(source: SourceNotebook, blank: ScoredNotebook) -> None:
    generated = {test.grade_id for test in source.tests if "AUTOTEST" in test.solution_text}
    if passing := [test for test, score in blank.scores.items() if score and test not in generated]:
        raise ReleaseError(
            f"The blank {source.name}.ipynb earns points on {', '.join(passing)}, so nothing "
            "was released. Make each test fail until its question is answered."
        )
