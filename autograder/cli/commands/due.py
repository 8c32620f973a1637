import click

import autograder
from autograder.cli.formatting import echo_list
from autograder.cli.parameters import assignment_argument
from autograder.grading.late_policy import describe_late_policy
from autograder.timestamps import parse_time


@click.command("due")
@assignment_argument
@click.argument("time_words", metavar="[WHEN]...", nargs=-1)
@click.option("--clear", is_flag=True, help="Remove the due date.")
@click.option(
    "--accept-untimed",
    is_flag=True,
    help="Count graded work that has no submission time as on time.",
)
def command(
    assignment_id: str, time_words: tuple[str, ...], clear: bool, accept_untimed: bool
) -> None:
    """Make assignment NAME due at WHEN, such as "2027-02-05 17:00 America/Los_Angeles".

    Late penalties follow at once. Without WHEN, this shows the due date.
    """
    if time_words and clear:
        raise click.UsageError("Give either a time or --clear.")
    time = parse_time(" ".join(time_words)) if time_words else None
    course = autograder.load_course()
    if time or clear:
        due_date = autograder.set_due_date(course, assignment_id, time)
    else:
        due_date = autograder.read_due_date(course, assignment_id)
    if due_date.time is None:
        click.echo(f"{assignment_id} has no due date.")
        return
    as_typed = f"on {time:%A %d %B %Y at %H:%M %Z (UTC%z)}, which is" if time else "at"
    click.echo(f"{assignment_id} is due {as_typed} {due_date.time:%Y-%m-%d %H:%M} UTC.")
    click.echo(describe_late_policy(course))
    late = due_date.late_submissions.items()
    echo_list("Late", (student_id for student_id, each in late if each.min_seconds))
    accepted_ids = (
        autograder.accept_untimed_submissions(course, assignment_id) if accept_untimed else []
    )
    echo_list("With no submission time, and counted as on time", accepted_ids, truncate=True)
    uncertain_ids = (key for key, each in late if not each.min_seconds and key not in accepted_ids)
    echo_list("Perhaps late", uncertain_ids)
