"""Renders one student's feedback page for one notebook."""

from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from markupsafe import Markup

from autograder.course import Course
from autograder.grading.results import AssignmentResults, Status, StudentResult
from autograder.notebook.cells import (
    Cell,
    get_grade_id,
    is_redrawn,
    is_solution,
    is_task,
    update_nbgrader_metadata,
)
from autograder.notebook.parsing import read_cells
from autograder.notebook.submitted import collect_saved_outputs, rank_notebook_filenames
from autograder.rendering.cells import render_cell
from autograder.rendering.images import ImageLoader
from autograder.rendering.pages import render_page
from autograder.reports.feedback.diagnostics import Diagnostic, diagnose_cells
from autograder.reports.feedback.reference import ReferenceNotebook, Topic
from autograder.storage.records import CellId
from autograder.storage.submissions import GradeRow

UNGRADED = GradeRow("", None, None, None, needs_manual_grade=True)


@dataclass
class QuestionFeedback:
    """A graded cell, with the rendered cells that precede it."""

    topic: Topic = Topic("")
    grade: GradeRow = field(default_factory=lambda: UNGRADED)
    points: float = 0
    diagnostics: list[Diagnostic] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    prompt: list[Markup] = field(default_factory=list)
    answer: list[Markup] = field(default_factory=list)
    test: Markup = Markup()

    @property
    def outcome(self) -> str:
        """The CSS class of the question's score."""
        if self.grade.needs_manual_grade:
            return "pending"
        if self.grade.score >= self.points:
            return "full"
        return "part" if self.grade.score > 0 else "none"

    @property
    def has_lost_points(self) -> bool:
        return self.outcome in ("part", "none")


def render_feedback_page(
    course: Course,
    results: AssignmentResults,
    result: StudentResult,
    reference: ReferenceNotebook,
    reveal: bool = False,
) -> bytes:
    """`reveal` shows hidden tests, mark schemes and the outputs of the graded run."""
    title = reference.title or reference.notebook_id
    if result.status in (Status.NOT_GRADED, Status.NOT_SUBMITTED):
        return render_page("ungraded.html", title=title, result=result)
    grouper = _QuestionGrouper(results, result, reference)
    directory = course.get_directory("autograded", results.assignment_id, result.student_id)
    cells = read_cells(directory / f"{reference.notebook_id}.ipynb")
    # A graded cell that the student deleted still has a score.
    deleted_ids = grouper.remaining_points.keys() - set(map(get_grade_id, cells))
    cells += map(_create_placeholder_cell, reference.sort_grade_ids(deleted_ids))
    submitted = course.get_directory("submitted", results.assignment_id, result.student_id)
    # Not autograded/, where a file may come from source/ or from the run of a hidden test.
    images = ImageLoader([submitted, *reference.release_directories])
    if reveal:
        fragments = [render_cell(cell, cell["outputs"], images) for cell in cells]
    else:
        outputs = _read_saved_outputs(cells, submitted, result, reference.notebook_id)
        fragments = [_render_submitted_cell(cell, reference, outputs, images) for cell in cells]
    grouper.add_cells(cells, fragments)

    questions = grouper.questions
    penalty = result.late_penalties.get(reference.notebook_id, 0)
    readings = (each.topic.reading for each in questions if each.has_lost_points)
    return render_page(
        "feedback.html",
        title=title,
        results=results,
        result=result,
        needs_review=result.status is Status.NEEDS_REVIEW,
        is_provisional=result.status is not Status.GRADED,
        questions=questions,
        dropped_questions=grouper.dropped_questions,
        remainder=grouper.current,
        score=max(0, sum(each.grade.score for each in questions) - penalty),
        points=sum(each.points for each in questions),
        pending_points=sum(each.points for each in questions if each.grade.needs_manual_grade),
        penalty=penalty,
        readings=list(dict.fromkeys(filter(None, readings))),
        reveal=reveal,
    )


class _QuestionGrouper:
    """Groups a notebook's cells by question. `current` collects them until a graded cell."""

    def __init__(
        self, results: AssignmentResults, result: StudentResult, reference: ReferenceNotebook
    ) -> None:
        self._results, self._result, self._reference = results, result, reference
        self.remaining_points = {
            cell_id.grade_id: points
            for cell_id, points in results.points.items()
            if cell_id.notebook_id == reference.notebook_id
            and cell_id not in result.missing_questions
        }
        self.questions: list[QuestionFeedback] = []
        self.dropped_questions: list[QuestionFeedback] = []
        self.current = QuestionFeedback()

    def add_cells(self, cells: list[Cell], fragments: list[Markup]) -> None:
        """`fragments` has the HTML of each cell."""
        diagnostics = diagnose_cells(cells, self._reference)
        task: QuestionFeedback | None = None  # The answer to a task follows its cell.
        for cell, next_cell, html, diagnostic in zip_longest(
            cells, cells[1:], fragments, diagnostics
        ):
            cell_id = CellId(self._reference.notebook_id, get_grade_id(cell))
            if task and not cell_id.grade_id and not self._is_released_markdown(cell):
                (task.prompt if self._reference.is_unedited(cell) else task.answer).append(html)
                if diagnostic.summary:  # The page omits the diagnostics of a full score.
                    owner = self.current if task.outcome == "full" else task
                    owner.diagnostics.append(diagnostic)
                continue
            has_points = cell_id.grade_id in self.remaining_points
            task = self.current if has_points and is_task(cell) else None
            self._add_html(cell, html, has_points)
            if diagnostic.hints or diagnostic.summary:
                self.current.diagnostics.append(diagnostic)
            if cell_id in self._result.comments:
                self.current.comments.append(self._result.comments[cell_id])
            if has_points:
                self._finish_question(cell_id)
            elif self._ends_dropped_question(cell_id, next_cell):
                self.current.topic = self._reference.get_topic(cell_id.grade_id)
                self.dropped_questions.append(self.current)
                self.current = QuestionFeedback()

    def _add_html(self, cell: Cell, html: Markup, has_points: bool) -> None:
        question = self.current
        if is_solution(cell):
            question.answer.append(html)
        elif has_points and cell["cell_type"] == "code":
            question.test = html
        elif html:
            (question.answer or question.prompt).append(html)

    def _finish_question(self, cell_id: CellId) -> None:
        question, self.current = self.current, QuestionFeedback()
        is_replaced = cell_id in self._result.replaced_questions
        question.topic = self._reference.get_topic(cell_id.grade_id, as_received=is_replaced)
        question.points = self.remaining_points.pop(cell_id.grade_id)
        question.grade = self._result.grades.get(cell_id, UNGRADED)
        self.questions.append(question)

    def _ends_dropped_question(self, cell_id: CellId, next_cell: Cell | None) -> bool:
        """A dropped test does not end its question if another test of the same answer follows."""
        if not self._reference.was_graded(cell_id.grade_id) or cell_id in self._results.points:
            return False
        return (
            next_cell is None
            or get_grade_id(next_cell) not in self.remaining_points
            or is_solution(next_cell)
        )

    def _is_released_markdown(self, cell: Cell) -> bool:
        first_line = cell["source"].strip().partition("\n")[0].strip()
        return cell["cell_type"] == "markdown" and (
            first_line in self._reference.released_lines
            or bool(first_line and self._reference.is_unedited(cell))
        )


def _create_placeholder_cell(grade_id: str) -> Cell:
    cell: Cell = {"cell_type": "raw", "source": "", "metadata": {}, "outputs": []}
    update_nbgrader_metadata(cell, grade_id=grade_id)
    return cell


def _read_saved_outputs(
    cells: list[Cell], directory: Path, result: StudentResult, notebook_id: str
) -> dict[str, list[Cell]]:
    """Return the outputs saved in `directory` and those of redrawn `cells`, by cell source."""
    filenames = rank_notebook_filenames((p.name for p in directory.glob("*.ipynb")), notebook_id)
    outputs_by_source = collect_saved_outputs(read_cells(directory / name) for name in filenames)
    if result.version_number:
        for cell in filter(is_redrawn, cells):
            outputs_by_source.setdefault(cell["source"].strip(), cell["outputs"])
    return outputs_by_source


def _render_submitted_cell(
    cell: Cell,
    reference: ReferenceNotebook,
    outputs_by_source: dict[str, list[Cell]],
    images: ImageLoader,
) -> Markup:
    """Render `cell` as the student had it, with the outputs that they saved."""
    if reference.is_instructor_cell(cell):
        if not (released := reference.get_released_cell(cell)):
            return Markup()
        return render_cell(released, outputs_by_source.get(released["source"].strip(), []), images)
    outputs = outputs_by_source.get(cell["source"].strip(), [])
    if not is_solution(cell):
        cell = {**cell, "source": reference.remove_hidden_regions(cell["source"])}
    return render_cell(cell, outputs, images)
