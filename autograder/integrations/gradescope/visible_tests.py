"""Runs a submission with only the visible tests, for the results that Gradescope shows at once.

The run contains no hidden test, so all of its output can be shown.
"""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace

from autograder.course import Course
from autograder.engine.calibration import calibrate
from autograder.engine.plan import Plan
from autograder.engine.processes.launchers import Launcher
from autograder.engine.runner import Runner
from autograder.engine.scoring import ScoredNotebook, score_submission
from autograder.filesystem import exclude_conflicting_files
from autograder.integrations.gradescope.grading import STUDENT_ID
from autograder.notebook.cells import Cell, get_grade_id, join_text
from autograder.notebook.source import SourceCell, SourceNotebook
from autograder.notebook.static_analysis import try_parse_statements
from autograder.rendering.text import strip_ansi
from autograder.storage.records import CellId
from autograder.storage.store import read_store
from autograder.storage.submitted_files import read_submitted_files
from autograder.versions.detection import VersionDetector, find_stamps
from autograder.versions.history import VersionHistory

MAX_OUTPUT_LENGTH = 3_000


@dataclass
class VisibleTestResult:
    cell_id: CellId
    has_passed: bool
    output: str


@dataclass
class VisibleRun:
    tests: list[VisibleTestResult] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_unreadable: bool = False
    identity: str = ""
    is_unknown_version: bool = False


def run_visible_tests(course: Course, assignment_id: str, launcher: Launcher) -> VisibleRun:
    submission = read_submitted_files(course, assignment_id, STUDENT_ID)
    with read_store(course) as store:
        versions = VersionHistory(store, assignment_id).versions
    plan = _remove_hidden_tests(VersionDetector(versions).find_candidates(submission.files)[0].plan)
    with closing(launcher), closing(Runner(plan, launcher, [str(course.root)])) as runner:
        if submission.read_error:
            return VisibleRun(notes=[str(submission.read_error)], is_unreadable=True)
        calibration = calibrate(runner)
        files = exclude_conflicting_files(submission.files, plan.support_files)
        scored = score_submission(runner, files, calibration.modes)
    stamps = find_stamps(submission.files)
    known_stamps = {version.stamp for version in versions}
    run = VisibleRun(is_unknown_version=bool(stamps) and not stamps & known_stamps)
    for source in plan.notebooks:
        notebook = scored[source.name]
        run.notes += [*notebook.notes, *map(str, notebook.review_reasons)]
        run.is_unreadable |= notebook.unscored
        run.identity = run.identity or notebook.identity
        run.tests += _collect_results(source, notebook, calibration.failing.get(source.name, {}))
    run.notes = list(dict.fromkeys(run.notes))
    return run


def _collect_results(
    source: SourceNotebook, notebook: ScoredNotebook, solution_scores: Mapping[str, float]
) -> Iterator[VisibleTestResult]:
    """`solution_scores` has the tests on which the solution itself scores below full points."""
    max_scores = {test.grade_id: test.points for test in source.tests} | dict(solution_scores)
    visible_ids = {t.grade_id for t in source.tests if try_parse_statements(t.released_text)}
    errors: list[str] = []
    for cell in notebook.notebook["cells"]:
        if (grade_id := get_grade_id(cell)) not in max_scores:
            messages = _format_outputs(cell, errors_only=True)
            errors += [f"A cell above stopped with {message}" for message in messages]
        elif grade_id in visible_ids and (score := notebook.scores.get(grade_id)) is not None:
            output = "\n".join([*errors, *_format_outputs(cell, errors_only=False)])
            has_passed = score >= max_scores[grade_id]
            cell_id = CellId(source.name, grade_id)
            yield VisibleTestResult(cell_id, has_passed, output[:MAX_OUTPUT_LENGTH])
            errors = []


def _remove_hidden_tests(plan: Plan) -> Plan:
    notebooks = (
        replace(notebook, cells=tuple(map(_remove_hidden_lines, notebook.cells)))
        for notebook in plan.notebooks
    )
    return replace(plan, notebooks=tuple(notebooks))


def _remove_hidden_lines(cell: SourceCell) -> SourceCell:
    if not cell.hidden_lines:
        return cell
    solution_text = cell.solution_text if cell.is_solution else cell.released_text
    return SourceCell(
        {**cell.cell, "source": cell.released_text}, solution_text, cell.released_text, frozenset()
    )


def _format_outputs(cell: Cell, errors_only: bool) -> list[str]:
    texts = []
    for output in cell.get("outputs", ()):
        if output["output_type"] == "error":
            message = str(output["evalue"])
            is_hint = message.startswith("Hint: ")
            texts.append(message if is_hint else f"{output['ename']}: {message}".rstrip(": "))
        elif output["output_type"] == "stream" and not errors_only:
            texts.append(join_text(output["text"]).rstrip())
    return [strip_ansi(text) for text in texts if text]
