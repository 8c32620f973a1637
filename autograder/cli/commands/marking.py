import os
import re
from collections import Counter
from pathlib import Path

import click

import autograder
from autograder.cli.formatting import echo_list, format_count
from autograder.cli.parameters import assignment_argument
from autograder.errors import ConfigurationError, InputError
from autograder.manual_grading.answers import Answer, Outcome
from autograder.manual_grading.resolution import FORMGRADER
from autograder.manual_grading.workflow import ManualGradingSummary

_GRADER_NAME = re.compile(r"\w[\w.-]{,60}")


@click.command("marking")
@assignment_argument
@click.argument("paths", metavar="[MARKS]...", nargs=-1, type=click.Path(True, path_type=Path))
@click.option("--markers", metavar="A,B,C", help="Distribute ungraded answers among these graders.")
@click.option(
    "--question", "question_ids", metavar="ID", multiple=True, help="Limit --markers to this."
)
@click.option(
    "--names/--anonymous", "show_names", default=None, help="Show students' names. [anonymous]"
)
@click.option(
    "--prefer", metavar="WHO", multiple=True, help="Resolve conflicts for a grader, or formgrader."
)
@click.option(
    "--student", "student_ids", metavar="ID", multiple=True, help="Limit --prefer to them."
)
@click.option(
    "--item",
    "item_renames",
    metavar="OLD=NEW",
    multiple=True,
    help="Follow a rubric item that you renamed or, with no NEW, removed.",
)
def command(
    assignment_id: str,
    paths: tuple[Path, ...],
    markers: str | None,
    question_ids: tuple[str, ...],
    show_names: bool | None,
    prefer: tuple[str, ...],
    student_ids: tuple[str, ...],
    item_renames: tuple[str, ...],
) -> None:
    """Write a sheet for each grader of assignment NAME, and load the grades that they return.

    MARKS are files that the sheets have saved, or directories of them. Any in marking/NAME/ are
    read too. Run it again whenever grades or submissions arrive, or a rubric changes.
    """
    if question_ids and markers is None:
        raise ConfigurationError("--question says which question --markers is for. Give both.")
    options = autograder.ManualGradingOptions(
        graders=[] if markers is None else _parse_graders(markers),
        question_ids=question_ids,
        show_names=show_names,
        preferred_graders=[grader.lower() for grader in prefer],
        student_ids=student_ids,
        renamed_items=dict(map(_parse_item_rename, item_renames)),
    )
    files = [file for path in paths for file in _list_returned_files(path)]
    summary = autograder.update_manual_grading(
        autograder.load_course(), assignment_id, files, options
    )
    _echo_questions(summary)
    _echo_next_steps(assignment_id, summary)
    unfinished = (
        f"{count} in {name}" for name, count in summary.unfinished_counts.items() if count
    )
    echo_list("Files with marks that were begun but not finished with Enter", unfinished)
    _echo_unapplied(assignment_id, summary.answers)


def _parse_graders(text: str) -> list[str]:
    names = sorted({name.strip().lower() for name in re.split("[,;]", text)} - {""})
    if not names or FORMGRADER in names or not all(map(_GRADER_NAME.fullmatch, names)):
        raise ConfigurationError(
            "Name each grader by one word, with commas between: --markers ana,ben"
        )
    return names


def _parse_item_rename(text: str) -> tuple[str, str]:
    old, separator, new = text.partition("=")
    if not separator:
        raise ConfigurationError(
            "Write --item OLD=NEW, or --item OLD= for an item that you removed."
        )
    return old.strip(), new.strip()


def _list_returned_files(path: Path) -> list[Path]:
    if not (files := sorted(path.glob("*.json")) if path.is_dir() else [path]):
        raise InputError(f"{path} holds no file of marks, whose name would end in .json.")
    return files


def _echo_questions(summary: ManualGradingSummary) -> None:
    outcomes = Counter(answer.outcome for answer in summary.answers)
    if outcomes[Outcome.APPLIED] or outcomes[Outcome.RESCORED]:
        new = format_count(outcomes[Outcome.APPLIED], "new mark")
        changed = format_count(outcomes[Outcome.RESCORED], "changed score")
        click.echo(f"Into the gradebook: {new}, and {changed}.")
    for question in summary.questions:
        answers = [each for each in summary.answers if each.stored.cell_id == question.cell_id]
        finished_count = sum(not answer.manual_grade.is_pending for answer in answers)
        rubric = format_count(len(question.items), "rubric item") if question.items else "no rubric"
        grade_id, attainable = question.cell_id.grade_id, question.attainable_points
        click.echo(f"{grade_id}: {finished_count:,} of {len(answers):,} marked, with {rubric}.")
        if 0 < attainable < question.points - 1e-6:
            click.echo(
                f"    Check: its items earn at most {attainable:g} of {question.points:g} points."
            )


def _echo_next_steps(assignment_id: str, summary: ManualGradingSummary) -> None:
    answers = summary.answers
    waiting = Counter(a.stored.assigned_grader for a in answers if a.is_waiting and not a.is_stale)
    for grader, path in summary.sheet_paths.items():
        click.echo(f"{os.path.relpath(path)}: {waiting[grader]:,} to mark")
    stale_ids = sorted({answer.stored.student_id for answer in answers if answer.is_stale})
    echo_list(f"On no sheet until you run `autograder grade {assignment_id}`", stale_ids)
    if waiting:
        click.echo(
            f"Send out the sheets. Load their grades with: autograder marking {assignment_id} FILE"
        )
    elif not any(answer.manual_grade.is_pending or answer.revision.conflict for answer in answers):
        click.echo(f"All marked. Next: autograder feedback {assignment_id}")


def _echo_unapplied(assignment_id: str, answers: list[Answer]) -> None:
    rerun = f"autograder marking {assignment_id}"
    headings = {
        Outcome.SUBMISSION_REPLACED: "Not applied, as the work has since been replaced. "
        "Grade these again:",
        Outcome.RUBRIC_MISMATCH: "Not applied, as they no longer fit the rubric or the points. "
        f"Grade these again. For an item that you renamed or removed, run `{rerun} --item OLD=NEW`."
        " To keep them under new points, run "
        f"`autograder reviewed {assignment_id} STUDENT --marks`:",
        Outcome.CONFLICT: "Not applied, as they conflict. Change the score in formgrader, or run "
        f"`{rerun} --prefer WHO`:",
    }
    for outcome, heading in headings.items():
        if lines := sorted(_describe_answer(each) for each in answers if each.outcome is outcome):
            click.echo("\n    ".join([heading, *lines]))


def _describe_answer(answer: Answer) -> str:
    question, revisions = answer.question, answer.stored.revisions.values()
    grades = answer.active_grades or {k: g for each in revisions for k, g in each.grades.items()}
    parts = []
    for grader, grade in grades.items():
        if removed := [repr(name) for name in grade.item_names if name not in question.item_points]:
            parts.append(f"{grader} ticked {', '.join(removed)}")
        elif (score := question.compute_score(grade)) is None:
            parts.append(f"{grader} graded it out of {grade.points:g}")
        else:
            parts.append(f"{grader} gave {score:g}")
    if answer.has_formgrader_score:
        parts.append(f"{FORMGRADER} has {answer.manual_grade.score:g}")
    return f"{answer.stored.student_id}, {question.cell_id.grade_id}: {'; '.join(parts)}"
