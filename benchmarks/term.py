"""Runs a term as the docs give it, and times every `autograder` command.

A quiz comes as a Canvas download. A lab with a memo comes as Gradescope's export, with one copied
notebook, and three simulated markers mark it in a browser.

Run: python -m benchmarks.term [--students 300] [--keep DIR]
"""

import csv
import os
import shutil
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path
from random import Random

import click
import nbformat

from autograder import Course, load_course
from benchmarks import markers
from benchmarks.timing import measure
from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.starter.simulation import simulated_notebooks

QUIZ = "peacetopia"
LAB = "metrics"
LATE_ONE_IN = 20
RUBRIC = """\
- [+2] Diagnosis: names the largest gap.
- [+2] Evidence: backs it with a figure of the student's own.
- [+2] Remedy: proposes what follows from it.
- [+2] Risk: says what could still go wrong."""


def write_download(course: Course, students: int, folder: Path) -> list[str]:
    """Canvas's submissions.zip and gradebook.csv. The first student is among the late."""
    rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{QUIZ} (1)"]]
    with zipfile.ZipFile(folder / "submissions.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, (student, notebook) in enumerate(simulated_notebooks(course, QUIZ, students)):
            late = "LATE_" * (number % LATE_ONE_IN == 0)
            user, upload = 10_000 + number, 500_000 + number
            archive.writestr(f"{student}_{late}{user}_{upload}_{QUIZ}.ipynb", notebook)
            rows.append([f"Student {number + 1:03}, Simulated", str(user), "", student, "A", ""])
    with (folder / "gradebook.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return [row[3] for row in rows[1:]]


def write_export(course: Course, students: int, path: Path) -> None:
    """Gradescope's export. The second student hands in the first one's notebook."""
    metadata, previous = "", ""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, (student, notebook) in enumerate(simulated_notebooks(course, LAB, students), 1):
            handed_in, previous = previous if number == 2 else notebook, notebook
            archive.writestr(f"export/submission_{number}/{LAB}.ipynb", handed_in)
            metadata += (
                f"submission_{number}:\n  :submitters:\n"
                f"  - :name: Simulated Student {number:03}\n    :sid: {student}\n"
                f"    :email: {student}@example.org\n"
                "  :created_at: 2027-02-12 09:30:00.000000000 Z\n"
            )
        archive.writestr("export/submission_metadata.yml", metadata)


def add_memo(source: Path) -> None:
    notebook = nbformat.read(source, as_version=4)
    roles = {"grade": True, "solution": True, "locked": False, "task": False, "schema_version": 3}
    roles |= {"grade_id": "memo", "points": 8}  # type: ignore[dict-item]
    notebook.cells += [
        nbformat.v4.new_markdown_cell("## Memo\n\nWhat should the team try next, and why?"),
        nbformat.v4.new_markdown_cell(RUBRIC, metadata={"nbgrader": roles}),
    ]
    nbformat.write(notebook, source)


def solve(path: Path) -> str:
    """`check` fails on anything short of full marks, so the learner's lab gets right answers."""
    notebook = nbformat.read(path, as_version=4)
    answers = assignments()[LAB].simulate("", "", 1, Random(0))
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    nbformat.write(notebook, path)
    return str(path)


def run(folder: Path, *arguments: str, label: str = "") -> None:
    before = sum(os.times()[2:4])
    cost = measure(folder, "autograder", *arguments, memory=True)
    cpu = sum(os.times()[2:4]) - before
    click.echo(f"{label or arguments[0]:<28}{cost.seconds:>8.1f}{cpu:>8.1f}{cost.megabytes:>10.0f}")


def expect(found: int, wanted: int, what: str) -> None:
    if found != wanted:
        raise click.ClickException(f"Expected {wanted} {what}, and found {found}.")


def count_graded(table: Path) -> int:
    with table.open(encoding="utf-8-sig") as stream:
        return sum(row["status"] == "graded" for row in csv.DictReader(stream))


def quiz_week(course: Course, students: int) -> None:
    root = course.root
    run(root, "release", QUIZ)
    run(root, "due", QUIZ, "2027-02-05 17:00 UTC")
    ids = write_download(course, students, root.parent)
    run(root, "import", QUIZ, "../submissions.zip", "--roster", "../gradebook.csv")
    run(root, "grade", QUIZ)
    run(root, "grade", QUIZ, label="grade, nothing changed")
    run(root, "extend", QUIZ, ids[0], "--days", "2")
    run(root, "reviewed", QUIZ, ids[0])
    run(root, "feedback", QUIZ)
    shutil.rmtree(root / "feedback")
    run(root, "feedback", QUIZ, "--zip", label="feedback --zip")
    run(root, "report", QUIZ)
    run(root, "export", "--to", "upload.csv", "--fill", "../gradebook.csv")
    expect(count_graded(root / "upload-status.csv"), students, "exported grades")


def lab_week(course: Course, students: int) -> None:
    root, source = course.root, course.get_directory("source", LAB) / f"{LAB}.ipynb"
    add_memo(source)
    run(root, "release", LAB)
    run(root, "gradescope", LAB)
    write_export(course, students, root.parent / "export.zip")
    run(root, "import", LAB, "../export.zip", label="import, from Gradescope")
    run(root, "similar", LAB)
    expect((root / f"reports/{LAB}-similar.html").read_text().count("<summary>"), 1, "alike pair")
    run(root, "grade", LAB)
    run(root, "marking", LAB, "--markers", ",".join(markers.MARKERS), label="marking, sheets out")
    sittings = [
        markers.mark(root / f"marking/{LAB}/{marker}.html", generosity, root.parent)
        for marker, generosity in markers.MARKERS.items()
    ]
    for each in sittings:
        click.echo(
            f"    {each.answers:,} answers: opens in {each.seconds_to_open:.2f} s, moves on in "
            f"{1000 * each.seconds_to_move:.0f} ms, {each.keys / each.answers:.1f} keys an answer"
        )
    run(root, "marking", LAB, *(str(each.marks) for each in sittings), label="marking, marks back")
    source.write_text(source.read_text().replace("[+2] Risk", "[+3] Risk"))
    run(root, "marking", LAB, label="marking, a new worth")
    run(root, "feedback", LAB)
    run(root, "report", LAB)
    run(root, "export", "--assignment", LAB, "--to", "lab.csv")
    expect(count_graded(root / "lab.csv"), students, "exported grades")


@click.command()
@click.option("--students", default=300, show_default=True, type=click.IntRange(3))
@click.option("--keep", type=click.Path(path_type=Path), help="Work in this new folder.")
@click.option("--only", type=click.Choice(["quiz", "lab"]), help="Run this week alone.")
def main(students: int, keep: Path | None, only: str | None) -> None:
    click.echo(f"{f'{students:,} students':<28}{'Wall, s':>8}{'CPU, s':>8}{'Peak, MB':>10}")
    with tempfile.TemporaryDirectory() as name:
        scratch = (keep or Path(name)).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        run(scratch, "init", "course")
        with chdir(scratch / "course"):
            course = load_course()
        for week, work in (("quiz", quiz_week), ("lab", lab_week)):
            if only in (None, week):
                click.echo(f"The {week}")
                work(course, students)
        if not only:
            run(scratch, "practice", "own", "--no-launch", label="practice --no-launch")
            run(scratch, "check", solve(scratch / f"own/assignments/{LAB}/{LAB}.ipynb"))
            run(scratch, "demo", "demo", label="demo, with its own class")


if __name__ == "__main__":
    main()
