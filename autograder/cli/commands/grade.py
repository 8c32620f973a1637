import sys
import time
from contextlib import closing

import click

import autograder
from autograder.cli.parameters import assignment_argument


@click.command("grade")
@assignment_argument
@click.option("--force", is_flag=True, help="Grade unchanged submissions again too.")
@click.option(
    "--jobs",
    "job_count",
    type=click.IntRange(1),
    help="Submissions at a time. [default: all cores]",
)
@click.option("--student", "student_id", metavar="ID", help="Grade this student only.")
@click.option(
    "--scheduler", "scheduler_url", metavar="URL", help="Run on this Dask scheduler's workers."
)
@click.option("--no-sandbox", is_flag=True, help="Let student code run with your own access.")
def command(
    assignment_id: str,
    force: bool,
    job_count: int | None,
    student_id: str | None,
    scheduler_url: str | None,
    no_sandbox: bool,
) -> None:
    """Score the submissions of assignment NAME into the gradebook.

    New and changed submissions are graded, and all of them if a test has changed. Manual grades
    and comments are kept. If a run is interrupted, the next one finishes it.
    """
    start_time = time.monotonic()
    workers = autograder.start_workers(
        sandbox=not no_sandbox, job_count=job_count, scheduler_url=scheduler_url
    )
    progress_bar = click.progressbar(
        length=1, label="Grading", show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
    )

    def update_progress(total_count: int) -> None:
        progress_bar.length = total_count
        progress_bar.update(1)

    with closing(workers), progress_bar:
        summary = autograder.grade_assignment(
            autograder.load_course(),
            assignment_id,
            student_id,
            force=force,
            workers=workers,
            on_progress=update_progress,
        )
    click.echo("\n".join(summary.describe()))
    seconds = time.monotonic() - start_time
    click.echo(f"Done in {seconds:.1f} s. Next: autograder feedback {assignment_id}")
