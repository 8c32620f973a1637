from contextlib import chdir
from pathlib import Path

import click

ASSIGNMENTS = ("peacetopia", "metrics")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--students", default=20, show_default=True, type=click.IntRange(1), help="Size of the class."
)
@click.option("--no-sandbox", is_flag=True, help="Grade unconfined, where there is no sandbox.")
@click.pass_context
def command(context: click.Context, folder: Path, students: int, no_sandbox: bool) -> None:
    """Create a course in DIR, and grade a simulated class on a quiz and a lab.

    DIR must be new or empty.
    """
    from mlstrategy_course.starter.new_course import create_course
    from mlstrategy_course.starter.simulation import write_submissions

    def run(*arguments: str) -> None:
        click.secho(f"\n$ autograder {' '.join(arguments)}", bold=True)
        context.find_root().command.main(arguments, "autograder", standalone_mode=False)

    click.echo(f"Creating a course in {folder}, with {students} simulated students...")
    course = create_course(folder)
    with chdir(course.root):
        for name in ASSIGNMENTS:
            first, *_ = write_submissions(course, name, students)
            run("grade", name, *(["--no-sandbox"] if no_sandbox else []))
            run("feedback", name)
            run("report", name)
        run("export", "--to", "grades.csv")

    click.secho("\nOpen these:", bold=True)
    for name in ASSIGNMENTS:
        click.echo(f"  How the class did:     {folder / 'reports' / name}.html")
        click.echo(f"  A student's feedback:  {folder / 'feedback' / first / name / name}.html")
    click.echo(f"  The grades:            {folder / 'grades.csv'}")
