"""Times `autograder grade`, sandbox on, against stock `nbgrader autograde`, as whole commands.

Run: python -m benchmarks.grading --help
"""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from benchmarks import data_lab, numpy_lab
from benchmarks.timing import Cost, measure
from mlstrategy_course.starter.new_course import create_course
from mlstrategy_course.starter.simulation import write_submissions

QUIZ = "peacetopia"
LABS = {lab.name: lab for lab in (numpy_lab.LAB, data_lab.LAB)}
SCORES = """
    select s.student_id, g.cell_id, g.auto_score from grade g
    join submitted_notebook n on n.id = g.notebook_id
    join submitted_assignment s on s.id = n.assignment_id order by 1, 2"""


@contextmanager
def new_class(name: str, students: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "course")
        if name == QUIZ:
            course = create_course(root, names=[QUIZ], course_key="benchmark")
            write_submissions(course, name, students)
        else:
            LABS[name].write_class(root, students)
        yield root


def grade_a_copy(root: Path, program: str, name: str, **how: bool) -> tuple[Cost, list[object]]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(root, Path(scratch, "course"))
        if program != "autograder":
            # Without this course's settings, nbgrader is as it comes.
            (copy / "nbgrader_config.py").write_text("")
        verb = "autograde" if program == "nbgrader" else "grade"
        cost = measure(copy, program, verb, name, **how)
        with closing(sqlite3.connect(copy / "gradebook.db")) as gradebook:
            return cost, gradebook.execute(SCORES).fetchall()


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("name", type=click.Choice([QUIZ, *LABS]))
@click.argument("students", type=int)
@click.option(
    "--against",
    "peers",
    multiple=True,
    default=["nbgrader"],
    show_default=True,
    help="nbgrader, or the path of another installation's `autograder`. May be repeated.",
)
def compare(name: str, students: int, peers: list[str]) -> None:
    """Time one class, and fail unless every score is the same."""
    with new_class(name, students) as root:
        ours, scores = grade_a_copy(root, "autograder", name)
        alone = grade_a_copy(root, "autograder", name, one_core=True)[0]
        memory = grade_a_copy(root, "autograder", name, memory=True)[0]
        click.echo(
            f"{students} x {name}: {ours.seconds:.2f} s on all cores, {alone.seconds:.2f} s on "
            f"one, in {memory.megabytes:.0f} MB"
        )
        for peer in peers:
            theirs, expected = grade_a_copy(root, peer, name)
            if scores != expected:
                raise click.ClickException(f"The scores on {name} differ from those of {peer}.")
            click.echo(
                f"{peer}: {theirs.seconds:.2f} s, so {theirs.seconds / ours.seconds:.1f}x on all "
                f"cores and {theirs.seconds / alone.seconds:.1f}x on one, with the same scores"
            )


@main.command()
@click.argument("students", default=200)
def scale(students: int) -> None:
    """Time a class of quizzes, and one ten times as large."""
    costs = []
    for count in (students, 10 * students):
        with new_class(QUIZ, count) as root:
            costs.append(grade_a_copy(root, "autograder", QUIZ, memory=count > students)[0])
    small, large = costs
    click.echo(
        f"{10 * students} x {QUIZ}: {large.seconds:.1f} s, {large.seconds / small.seconds:.1f} "
        f"times as long as {students}, in {large.megabytes:.0f} MB"
    )


@main.command()
@click.argument("students", default=300)
@click.option(
    "--share", default=0.03, show_default=True, help="Of the answers, how many never end."
)
def endless(students: int, share: float) -> None:
    """Time a class of data labs in which some answers never end, half of them provably."""
    lab = data_lab.LAB
    with tempfile.TemporaryDirectory() as scratch:
        stuck = lab.write_class(root := Path(scratch), students, share)
        cost = measure(root, "autograder", "grade", lab.name, memory=True)
        graded = [path.read_text() for path in root.glob("autograded/*/*/*.ipynb")]
    waited = sum(text.count('"evalue": "Hint: This was stopped after') for text in graded)
    click.echo(
        f"{students} x {lab.name}, {stuck} endless answers: {cost.seconds:.1f} s, in "
        f"{cost.megabytes:.0f} MB. {waited} of them ran to the time limit."
    )


if __name__ == "__main__":
    main()
