import click

import autograder
from autograder.cli.parameters import assignment_argument
from autograder.timestamps import parse_time, to_naive_utc


@click.command("reviewed")
@assignment_argument
@click.argument("student_ids", metavar="STUDENTS...", nargs=-1, required=True)
@click.option(
    "--marks",
    "confirm_manual_grades",
    is_flag=True,
    help="Also keep manual grades given to earlier work or out of other points.",
)
@click.option("--handed-in", "time_text", metavar="TIME", help="Only record the submission time.")
def command(
    assignment_id: str,
    student_ids: tuple[str, ...],
    confirm_manual_grades: bool,
    time_text: str | None,
) -> None:
    """Accept the scores that STUDENTS now have for assignment NAME, and close their review.

    This clears the same flag as formgrader does. A missing manual grade is still required.
    Work that is late by an unknown time gets the smallest possible penalty.
    """
    course, names = autograder.load_course(), ", ".join(student_ids)
    if time_text:
        time = parse_time(time_text)
        autograder.set_submission_time(course, assignment_id, student_ids, time)
        click.echo(
            f"Recorded {to_naive_utc(time):%Y-%m-%d %H:%M} UTC for {names}. "
            f"Next: autograder grade {assignment_id}"
        )
        return
    results = autograder.close_reviews(
        course, assignment_id, student_ids, confirm_manual_grades=confirm_manual_grades
    )
    click.echo(f"Closed the review of {names}.")
    for result in results:
        if result.status is not autograder.Status.GRADED:
            advice = result.describe_reasons() or "Give them in formgrader."
            click.echo(f"Not final yet: {result.student_id}, {result.status}. {advice}")
