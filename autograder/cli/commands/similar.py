import os
from pathlib import Path

import click

import autograder
from autograder.cli.formatting import format_count
from autograder.cli.parameters import OUTPUT_FILE, assignment_argument


@click.command("similar")
@assignment_argument
@click.option(
    "--to", "path", type=OUTPUT_FILE, help="The page to write. Default: reports/NAME-similar.html."
)
def command(assignment_id: str, path: Path | None) -> None:
    """List the submissions of assignment NAME that are unusually alike, and show them side by side.

    It changes no score, and runs no student's code.
    """
    summary = autograder.write_similarity_report(autograder.load_course(), assignment_id, path)
    compared = format_count(summary.submission_count, "submission")
    click.echo(f"Unusually alike: {format_count(len(summary.pairs), 'pair')}, among {compared}.")
    for pair in summary.pairs:
        click.echo(f"    {' and '.join(pair.student_ids)}: {pair.summary}")
    click.echo(f"Wrote {os.path.relpath(summary.path)}")
