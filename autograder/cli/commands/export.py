from pathlib import Path
from typing import Any

import click

import autograder
from autograder import AssignmentResults, Status
from autograder.cli.formatting import echo_list
from autograder.cli.parameters import INPUT_FILE, OUTPUT_FILE, parse_assignment_id
from autograder.lms.registry import EXPORT_FORMATS, format_gradebook_descriptions


@click.command("export")
@click.option(
    "--to",
    "path",
    type=OUTPUT_FILE,
    default="grades.csv",
    show_default=True,
    help="The CSV file to write.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(EXPORT_FORMATS, case_sensitive=False),
    help="Default: that of --fill, or else csv.",
)
@click.option(
    "--fill",
    "template_path",
    type=INPUT_FILE,
    help=f"Your own {format_gradebook_descriptions()}, to be filled in.",
)
@click.option(
    "--assignment",
    "assignment_ids",
    type=parse_assignment_id,
    multiple=True,
    metavar="NAME",
    help="May be repeated. Default: every assignment that has submissions.",
)
@click.option(
    "--column", "column_title", metavar="TITLE", help="The column to fill, if it has another name."
)
@click.option("--by-question", is_flag=True, help="Write a row for each student and question.")
@click.option("--missing-as-zero", is_flag=True, help="Give 0 where nothing was submitted.")
@click.option(
    "--overwrite",
    "overwrite_lms_edits",
    is_flag=True,
    help="Replace grades that were changed in the LMS.",
)
@click.option(
    "--overwrite-student",
    "overwrite_student_ids",
    metavar="ID",
    multiple=True,
    help="Like --overwrite, for this student only. May be repeated.",
)
def command(path: Path, **options: Any) -> None:
    """Write the grades for a spreadsheet or an LMS.

    Only final grades are written. Work that is missing, needs review or awaits manual grading is
    left blank, and listed. With --fill, a grade that was changed in the LMS stays, and is listed.
    """
    course = autograder.load_course()
    summary = autograder.export_grades(course, path, autograder.ExportOptions(**options))
    for results in summary.results:
        _echo_statuses(results)
    for note in summary.notes:
        click.echo(note)
    click.echo(f"Wrote {path}.")
    heading = "Upload these too, for those who lack a grade in some column"
    echo_list(heading, map(str, summary.extra_paths))
    if status_path := summary.status_path:
        click.echo(f"The reason for each blank is in {status_path}, which is not for uploading.")


def _echo_statuses(results: AssignmentResults) -> None:
    assignment_id, graded = results.assignment_id, results.filter_by_status(Status.GRADED)
    click.echo(f"{assignment_id}: {len(graded):,} graded.")
    for status in (
        *(Status.NEEDS_REVIEW, Status.NEEDS_MANUAL_GRADE),
        *(Status.NOT_GRADED, Status.NOT_SUBMITTED),
    ):
        student_ids = (result.student_id for result in results.filter_by_status(status))
        echo_list(f"  {status.capitalize()}", student_ids, truncate=True)
    student_ids = (result.student_id for result in graded if result.missing_questions)
    echo_list(
        "  Out of fewer points, as their version lacks a question", student_ids, truncate=True
    )
    if results.filter_by_status(Status.NOT_GRADED):
        click.echo(f"  To grade them: autograder grade {assignment_id}")
    if results.filter_by_status(Status.NEEDS_REVIEW):
        click.echo(f"  For each reason and its command: autograder status {assignment_id}")
