from datetime import timedelta

import click

import autograder
from autograder.cli.parameters import assignment_argument
from autograder.review_reasons import ReviewReason


@click.command("extend")
@assignment_argument
@click.argument("student_id", metavar="STUDENT")
@click.option("--days", type=click.FloatRange(0, 3650), default=0)
@click.option("--hours", type=click.FloatRange(0, 87600), default=0)
def command(assignment_id: str, student_id: str, days: float, hours: float) -> None:
    """Move STUDENT's due date for assignment NAME, and update their late penalty.

    It may be given before they submit. With neither option, this removes their extension.
    """
    course, duration = autograder.load_course(), timedelta(days=days, hours=hours)
    extension = autograder.grant_extension(course, assignment_id, student_id, duration)
    click.echo(f"{assignment_id} is due for {student_id} at {extension.deadline} UTC.")
    if (lateness := extension.lateness) is None:
        return
    if (lateness.max_seconds or lateness.has_no_time_evidence) and not lateness.min_seconds:
        parameters = {"assignment": assignment_id, "student": student_id, **lateness.parameters}
        click.echo(ReviewReason(lateness.review_code, parameters))
    else:
        click.echo(f"Their work is {'still late' if lateness.max_seconds else 'on time'}.")
