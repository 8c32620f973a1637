import os
from pathlib import Path

import click

import autograder
from autograder.cli.parameters import OUTPUT_FILE, assignment_argument


@click.command("gradescope")
@assignment_argument
@click.option(
    "--to", "path", type=OUTPUT_FILE, help="The zip to write. Default: gradescope/NAME.zip."
)
@click.option(
    "--package",
    "packages",
    metavar="NAME",
    multiple=True,
    help="Install this too. May be repeated.",
)
def command(assignment_id: str, path: Path | None, packages: tuple[str, ...]) -> None:
    """Write the autograder zip that Gradescope runs for assignment NAME.

    Write and upload it again after any change to the assignment.
    """
    bundle = autograder.write_gradescope_bundle(
        autograder.load_course(), assignment_id, path, packages
    )
    click.echo(
        f"Wrote {os.path.relpath(bundle.path)}. It holds the answers, so keep it from students."
    )
    click.echo(
        f"In Gradescope, make a programming assignment with {bundle.test_points:g} autograder "
        "points, and upload it under Configure Autograder."
    )
    if points := bundle.manual_points:
        click.echo(f"Another {points:g} points are graded manually, and are not in that score.")
