"""Finds the wrong answers that a lab's checks let through, by trying mutants of its solutions.

Run `python -m mlstrategy_course.assignments.labs.mutation [NAME ...]`. It needs Linux or macOS.
"""

import io
import signal
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

import click

from autograder.notebook.cells import get_tags, has_role, is_code, is_grade
from mlstrategy_course.assignments.catalog import labs
from mlstrategy_course.assignments.labs import Lab
from mlstrategy_course.assignments.labs.mutants import Mutant, mutants

CPU_SECONDS = 0.5  # after which a mutant is taken to loop for ever


class Endless(BaseException):
    """Not an Exception, which the mutant might catch."""


class Bench:
    """A lab's given cells and model solutions, run in this process, for other answers to face."""

    def __init__(self, lab: Lab) -> None:
        self.cells = {cell.id: cell.source for cell in lab.notebook.cells}
        self.names: dict[str, Any] = {"__name__": "lab"}
        for cell in lab.notebook.cells:
            if is_code(cell) and has_role(cell) and not is_grade(cell) and not get_tags(cell):
                exec(cell.source, self.names)

    def run(self, task: str, answer: str) -> None:
        """Raise what the task's check cell raises for this answer."""
        names = dict(self.names)
        exec(answer, names)
        exec(self.cells[f"check_{task}"], names)

    def passes(self, task: str, answer: str) -> bool:
        try:
            with _cpu_limit(), redirect_stdout(io.StringIO()):
                self.run(task, answer)
        except Exception, Endless:
            return False
        return True


@contextmanager
def bench(lab: Lab) -> Iterator[Bench]:
    with TemporaryDirectory() as folder, chdir(folder):
        lab.write_source(Path(folder), "")
        sys.path.append(folder)
        try:
            yield Bench(lab)
        finally:
            sys.path.remove(folder)


def tried(lab: Lab, every: int = 1) -> Iterator[tuple[str, Mutant, bool]]:
    """Each task that is marked all or nothing, a mutant of it, and whether that passed."""
    with bench(lab) as checks:
        for task in lab.tasks:
            if task not in lab.partly_marked:
                if not checks.passes(task, checks.cells[task]):
                    raise ValueError(f"The model solution of {lab.name}'s {task} fails its checks.")
                for mutant in mutants(checks.cells[task])[::every]:
                    yield task, mutant, checks.passes(task, mutant.source)


@contextmanager
def _cpu_limit() -> Iterator[None]:
    def stop(*_: object) -> NoReturn:
        raise Endless

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(labs())))
def main(names: tuple[str, ...]) -> None:
    """List the mutants that pass, but for those that attempts.yaml calls harmless."""
    faults = 0
    for lab in (labs()[name] for name in names or labs()):
        results = list(tried(lab))
        passed = {(task, mutant.name) for task, mutant, passes in results if passes}
        harmless = {(task, name) for task, known in lab.tasks.items() for name in known.harmless}
        click.echo(f"{lab.name}: {len(results)} mutants, {len(passed & harmless)} harmless")
        for task, name in sorted(passed ^ harmless):
            fault = "passes" if (task, name) in passed else "is listed, but does not pass"
            click.echo(f"  {task} {fault}: {name}")
            faults += 1
    sys.exit(faults > 0)


if __name__ == "__main__":
    main()
