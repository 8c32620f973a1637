"""Run a library's boxes in a Python that has it: python -m mlstrategy_course.check_boxes --help"""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import mlstrategy
from mlstrategy_course.chapters.library_boxes import Box, library_boxes


def failure(box: Box, python: Path) -> str:
    """What the box wrote to stderr, if it failed. A box may download nothing."""
    library = str(Path(mlstrategy.__file__).parents[1])
    environment = os.environ | {"PYTHONPATH": library, "HF_HUB_OFFLINE": "1"}
    with TemporaryDirectory() as folder:  # a box may write files
        command = [str(python.absolute()), "-c", box.code]
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return f"exit code {run.returncode}\n{run.stderr}" if run.returncode else ""


@click.command()
@click.argument("library")
@click.argument("python", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(library: str, python: Path) -> None:
    """Run each of the book's "In LIBRARY" boxes with the interpreter PYTHON."""
    boxes = library_boxes(library)
    if not boxes:
        raise click.ClickException(f"The book has no box for {library}.")
    failed = 0
    for box in boxes:
        fault = failure(box, python)
        click.echo(f"{box.page}: {fault or 'ok'}")
        failed += bool(fault)
    if failed:
        raise click.ClickException(f"{failed} of {len(boxes)} boxes failed.")


if __name__ == "__main__":
    main()
