"""Times `autograder feedback` against stock `nbgrader generate_feedback`, as whole commands.

Run: python -m benchmarks.feedback [--students 200] [--assignment peacetopia]
"""

import shutil
import tempfile
from pathlib import Path

import click

from benchmarks.timing import make_stock, measure
from mlstrategy_course.starter.new_course import create_course
from mlstrategy_course.starter.simulation import write_submissions

TARGET = 8


def time_feedback(folder: Path, students: int, *command: str) -> float:
    shutil.rmtree(folder / "feedback", ignore_errors=True)
    taken = measure(folder, *command).seconds
    pages = len(list(folder.glob("feedback/*/*/*.html")))
    if pages != students:
        raise click.ClickException(f"{command[0]} wrote {pages} pages for {students} students.")
    return taken


@click.command()
@click.option("--students", default=200, show_default=True)
@click.option("--assignment", "names", multiple=True, default=["peacetopia", "metrics"])
def main(students: int, names: tuple[str, ...]) -> None:
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            course = create_course(Path(scratch, "course"), names=[name], course_key="benchmark")
            write_submissions(course, name, students)
            measure(course.root, "autograder", "grade", name)
            ours = time_feedback(course.root, students, "autograder", "feedback", name)
            make_stock(course, course.root)
            stock = time_feedback(course.root, students, "nbgrader", "generate_feedback", name)
        click.echo(
            f"{name}, {students} students: stock {stock:.1f} s, ours {ours:.1f} s, "
            f"{stock / ours:.1f}x (the target is {TARGET}x for 200)"
        )


if __name__ == "__main__":
    main()
