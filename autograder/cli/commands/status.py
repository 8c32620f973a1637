import click

import autograder
from autograder import Status
from autograder.cli.formatting import echo_list
from autograder.cli.parameters import parse_assignment_id
from autograder.grading.overview import AssignmentOverview

MAX_GROUP_COUNT = 5


@click.command("status")
@click.argument("assignment_ids", metavar="[NAME]...", nargs=-1, type=parse_assignment_id)
def command(assignment_ids: tuple[str, ...]) -> None:
    """Show each assignment's state, what is not final and why, and the command to run next.

    It changes nothing. Give NAME to list every student and reason.
    """
    overviews = autograder.read_overviews(autograder.load_course(), assignment_ids)
    for overview in overviews:
        if overview.results or assignment_ids:
            _echo_overview(overview, is_detailed=bool(assignment_ids))
    if not assignment_ids:
        idle = [overview for overview in overviews if not overview.results]
        echo_list("Released, with no submissions", (o.assignment_id for o in idle if o.is_released))
        echo_list("Not released", (o.assignment_id for o in idle if not o.is_released))


def _echo_overview(overview: AssignmentOverview, is_detailed: bool) -> None:
    due = f" (due {overview.due_date:%Y-%m-%d %H:%M} UTC)" if overview.due_date else ""
    state = "no submissions" if overview.is_released else "not released"
    if results := overview.results:
        counts = {status: len(results.filter_by_status(status)) for status in Status}
        state = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
    click.echo(f"{overview.assignment_id}{due}: {state}.")
    groups = list(overview.group_unfinished().items())
    for (status, reasons), student_ids in groups if is_detailed else groups[:MAX_GROUP_COUNT]:
        echo_list(f"  {status.capitalize()}", student_ids, truncate=not is_detailed)
        if reasons:
            click.echo(f"    {reasons}")
    if not is_detailed and len(groups) > MAX_GROUP_COUNT:
        click.echo(f"  For the rest: autograder status {overview.assignment_id}")
    click.echo(f"  Next: {overview.get_next_command()}")
