import sys
from pathlib import Path

import click

from mlstrategy_course.checking.carrying import write_carried_over
from mlstrategy_course.checking.copies import own_copy
from mlstrategy_course.checking.scoring import score


@click.command()
@click.argument("notebook", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--carry-over",
    "folder",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write today's version of the lab into DIR, which is new, with this copy's answers in it.",
)
def command(notebook: Path, folder: Path | None) -> None:
    """Score your own copy of a quiz or a lab, with hints. Save it first.

    The notebook runs with your own access, as it does in JupyterLab. The exit status is 0 only
    if every test gives full marks. A copy that was handed out in a class is not scored.
    """
    copy = own_copy(notebook)
    if folder:
        click.echo(f"Carry on in {write_carried_over(copy, folder)}. {notebook} is unchanged.")
        return
    report = score(copy)
    for question in report.questions:
        colour = "green" if question.score == question.points else "red"
        click.secho(f"{question.score:5.3g} / {question.points:<3g} {question.title}", fg=colour)
        for line in question.advice:
            click.echo(f"            {line}")
    for line in [*report.notes, report.total]:
        click.echo(line)
    sys.exit(0 if report.is_full else 1)
