import os
from pathlib import Path

import click

import autograder
from autograder.cli.parameters import OUTPUT_FILE, assignment_argument


@click.command("report")
@assignment_argument
@click.option(
    "--to", "path", type=OUTPUT_FILE, help="The page to write. Default: reports/NAME.html."
)
def command(assignment_id: str, path: Path | None) -> None:
    """Write a page on how the class did in assignment NAME, and what to reteach."""
    path = autograder.write_report(autograder.load_course(), assignment_id, path)
    click.echo(f"Wrote {os.path.relpath(path)}")
