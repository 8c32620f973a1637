import os

import click

import autograder
from autograder import Status
from autograder.cli.formatting import echo_list, format_count
from autograder.cli.parameters import assignment_argument


@click.command("feedback")
@assignment_argument
@click.option(
    "--student",
    "student_ids",
    metavar="ID",
    multiple=True,
    help="This student only. May be repeated.",
)
@click.option("--zip", "create_archive", is_flag=True, help="Also zip the pages for the LMS.")
@click.option("--reveal", is_flag=True, help="Show the hidden tests, mark schemes and all output.")
def command(
    assignment_id: str, student_ids: tuple[str, ...], create_archive: bool, reveal: bool
) -> None:
    """Write a feedback page for each graded submission of assignment NAME.

    Run it again after any change of scores or comments.
    """
    course = autograder.load_course()
    summary = autograder.write_feedback(
        course, assignment_id, student_ids, reveal=reveal, create_archive=create_archive
    )
    placeholder = student_ids[0] if len(student_ids) == 1 else "STUDENT"
    directory = os.path.relpath(course.get_directory("feedback", assignment_id, placeholder))
    click.echo(f"Wrote {format_count(summary.page_count, 'page')} in {directory}{os.sep}")
    provisional = "Provisional, so not in the zip" if create_archive else "Provisional"
    for heading, status in (
        (provisional, Status.NEEDS_REVIEW),
        (provisional, Status.NEEDS_MANUAL_GRADE),
        ("No new page", Status.NOT_GRADED),
    ):
        results = summary.results.filter_by_status(status)
        echo_list(f"{heading}: {status}", (each.student_id for each in results), truncate=True)
    if reveal:
        click.echo("These pages show the hidden tests and mark schemes.")
    if archive := summary.archive:
        heading = f"Attach by hand, as {archive.lms.display_name} has no notebook or zip of theirs"
        echo_list(heading, archive.omitted_ids)
        students = format_count(archive.student_count, "student")
        click.echo(f"Wrote {os.path.relpath(archive.path)}, for {students}.")
        click.echo(archive.lms.feedback_instructions)
