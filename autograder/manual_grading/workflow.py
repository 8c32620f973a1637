"""One run of `autograder marking`: load returned grades, apply them, and write new sheets."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import Course
from autograder.errors import NotFoundError, PreconditionError
from autograder.grading.lateness import sync_late_penalties
from autograder.grading.rubrics import ManualQuestion, ManualQuestions
from autograder.manual_grading.allocation import allocate_answers
from autograder.manual_grading.answers import Answer, AnswerCollector
from autograder.manual_grading.grade_log import build_grade_log
from autograder.manual_grading.resolution import FORMGRADER, resolve_answer
from autograder.manual_grading.returned_grades import load_returned_grades
from autograder.manual_grading.sheets import SheetRenderer
from autograder.rendering.csv_files import encode_csv
from autograder.storage.assignments import read_assignment
from autograder.storage.records import CellId, SheetSettings
from autograder.storage.sheet_grades import SheetState, read_sheet_state, write_sheet_state
from autograder.storage.store import Store, write_store
from autograder.storage.submissions import StoredSubmissions
from autograder.versions.grading_plan import GradingPlans
from autograder.versions.history import VersionHistory

SHEET_DIRECTORY = "marking"
GRADE_LOG_FILENAME = "marks.csv"


@dataclass(kw_only=True)
class ManualGradingOptions:
    graders: list[str] = field(default_factory=list)
    """Distribute the ungraded answers among these."""
    question_ids: Collection[str] = ()
    """Limit `graders` to these questions, each a grade id or "NOTEBOOK/GRADE_ID"."""
    show_names: bool | None = None
    """None keeps the current setting."""
    preferred_graders: Sequence[str] = ()
    """Resolve conflicts in favour of the first of these that gave a grade, or of "formgrader"."""
    student_ids: Collection[str] = ()
    """Limit `preferred_graders` to these students."""
    renamed_items: Mapping[str, str] = field(default_factory=dict)
    """New rubric item names by old name. Use an empty string for a removed item."""


@dataclass
class ManualGradingSummary:
    questions: list[ManualQuestion]
    answers: list[Answer]
    sheet_paths: dict[str, Path]
    """By grader."""
    unfinished_counts: dict[str, int]
    """By returned filename, the grades that were begun but not finished."""


def update_manual_grading(
    course: Course,
    assignment_id: str,
    returned_paths: Sequence[Path] = (),
    options: ManualGradingOptions | None = None,
) -> ManualGradingSummary:
    """Apply the grades in `returned_paths` and in marking/NAME/, and rewrite the sheets there."""
    options, directory = (
        options or ManualGradingOptions(),
        course.root / SHEET_DIRECTORY / assignment_id,
    )
    with write_store(course) as store:
        submissions = StoredSubmissions(store, read_assignment(store, assignment_id))
        history = VersionHistory(store, assignment_id)
        history.add_source()
        plans, state = GradingPlans(history), read_sheet_state(store, assignment_id)
        questions = ManualQuestions(plans, submissions.assignment.points)
        answers = AnswerCollector(store, plans, questions, state).collect_answers(submissions)
        unfinished_counts = {
            path.name: load_returned_grades(state, path, assignment_id)
            for path in [*returned_paths, *sorted(directory.glob("*.json"))]
        }
        previous_graders = {grader for _, graders in state.settings.graders for grader in graders}
        _apply_options(state, answers, list(questions.current.values()), options)
        sync_late_penalties(store, submissions)
        write_sheet_state(store, assignment_id, state)
        history.save(store)
        sheets = SheetRenderer(store, assignment_id, state).render_sheets(questions, answers)
        sheet_paths = _write_sheets(store, directory, sheets, previous_graders)
        store.files.write(directory / GRADE_LOG_FILENAME, encode_csv(build_grade_log(answers)))
    current_questions = list(questions.current.values())
    return ManualGradingSummary(current_questions, answers, sheet_paths, unfinished_counts)


def _apply_options(
    state: SheetState,
    answers: list[Answer],
    questions: list[ManualQuestion],
    options: ManualGradingOptions,
) -> None:
    _rename_items(state.settings, answers, questions, options.renamed_items)
    _check_preferences(answers, options)
    for answer in answers:
        is_selected = not options.student_ids or answer.stored.student_id in options.student_ids
        answer.outcome = resolve_answer(answer, options.preferred_graders if is_selected else ())
    cell_ids = [question.cell_id for question in questions]
    selected_cell_ids = _select_questions(cell_ids, options.question_ids)
    allocate_answers(answers, state.settings, cell_ids, options.graders, selected_cell_ids)
    if options.show_names is not None:
        state.settings.shows_names = options.show_names


def _rename_items(
    settings: SheetSettings,
    answers: list[Answer],
    questions: list[ManualQuestion],
    renamed_items: Mapping[str, str],
) -> None:
    """The renames are stored, since graders may still have sheets with the old names."""
    names = {name for question in questions for name in question.item_points}
    for old, new in renamed_items.items():
        if old in names:
            raise PreconditionError(f"The rubric still has an item {old!r}. Edit the source first.")
        if new and new not in names:
            raise NotFoundError(
                f"No rubric has an item {new!r}. They are: {', '.join(sorted(names))}"
            )
    renames = {old: renamed_items.get(new, new) for old, new in settings.renamed_items.items()}
    renames = settings.renamed_items = {**renames, **renamed_items}
    for answer in answers if renames else ():
        existing = answer.question.item_points
        for grade in (g for each in answer.stored.revisions.values() for g in each.grades.values()):
            renamed = (n if n in existing else renames.get(n, n) for n in grade.item_names)
            grade.item_names = list(dict.fromkeys(filter(None, renamed)))


def _check_preferences(answers: list[Answer], options: ManualGradingOptions) -> None:
    revisions = (revision for answer in answers for revision in answer.stored.revisions.values())
    graders = {FORMGRADER}.union(*(revision.grades for revision in revisions))
    if unknown := set(options.preferred_graders) - graders:
        raise NotFoundError(
            f"No marks are from {min(unknown)!r}. Prefer: {', '.join(sorted(graders))}"
        )
    if unknown := set(options.student_ids) - {answer.stored.student_id for answer in answers}:
        raise NotFoundError(f"No answer by {min(unknown)!r} is on a sheet. Check the id.")


def _select_questions(cell_ids: list[CellId], question_ids: Collection[str]) -> list[CellId]:
    names = {cell_id: {cell_id.grade_id, "/".join(cell_id)} for cell_id in cell_ids}
    if unknown := set(question_ids).difference(*names.values()):
        known = ", ".join(cell_id.grade_id for cell_id in cell_ids)
        raise NotFoundError(f"No question {min(unknown)!r} is graded manually. These are: {known}")
    return [each for each in cell_ids if not question_ids or names[each].intersection(question_ids)]


def _write_sheets(
    store: Store, directory: Path, sheets: dict[str, bytes], previous_graders: set[str]
) -> dict[str, Path]:
    paths = {grader: directory / f"{grader}.html" for grader in sorted(sheets)}
    for grader, path in paths.items():
        store.files.write(path, sheets[grader])
    for grader in previous_graders - sheets.keys():
        store.files.remove(directory / f"{grader}.html")
    return paths
