"""`python -m mlstrategy_course.run FILE`: execute one chapter as the book build would."""

import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import click

from mlstrategy.challenge import MET, NOT_MET
from mlstrategy.widgets.frames import MIME_TYPE, PICTURES
from mlstrategy_course.chapters import chapter
from mlstrategy_course.chapters.execution import CACHE_FOLDER, Cache, Outputs, execute

SEED_LINE = re.compile(r"(?m)^SEED = \d+")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--seed", type=int, help="Replace the chapter's SEED, and draw no figures.")
def main(file: Path, seed: int | None) -> None:
    """Execute a chapter, print its outputs and CPU time, and save its figures as PNG."""
    notebook = chapter.parse(file.read_text(encoding="utf-8"))
    cells = chapter.code_cells(notebook)
    sources = [cell.source for cell in cells]
    try:
        solutions = [chapter.solved(cell) for cell in cells if chapter.has_tag(cell, "try-it")]
    except ValueError as error:
        raise click.ClickException(str(error)) from error

    pictures = Path("_build", "figures", file.stem).resolve()
    if seed is None:
        shutil.rmtree(pictures, ignore_errors=True)
        pictures.mkdir(parents=True)
        run = execute(sources + solutions, file.parent, {PICTURES: str(pictures)})
    else:
        run = execute(_reseeded(sources, seed) + solutions, file.parent)

    lines = dict(zip(map(id, notebook.cells), notebook.metadata.source_map, strict=True))
    titles = [f"line {lines[id(cell)]}" for cell in cells] + ["try-it, solved"] * len(solutions)
    for title, outputs in zip(titles, run.outputs, strict=True):
        if text := _describe(outputs):
            click.echo(f"--- {title}\n{text}")
    problems = run.tracebacks + run.warnings + run.deprecations
    for cell, outputs in zip(cells, run.outputs, strict=False):
        if chapter.has_tag(cell, "try-it") and NOT_MET not in _describe(outputs):
            problems.append("As written, a try-it cell must leave its challenge unmet.")
    if any(MET not in _describe(outputs) for outputs in run.outputs[len(cells) :]):
        problems.append("A try-it cell's solution does not meet its challenge.")
    for problem in problems:
        click.echo(f"--- FAILED\n{problem}")
    if seed is None:
        click.echo("\n".join(map(str, sorted(pictures.iterdir()))))
        if not run.tracebacks:
            Cache(CACHE_FOLDER).store(sources, replace(run, outputs=run.outputs[: len(cells)]))
    click.echo(f"{run.cpu_seconds:.1f} s of CPU, {len(problems)} problems")
    sys.exit(bool(problems))


def _reseeded(sources: list[str], seed: int) -> list[str]:
    first, *rest = reseeded = [SEED_LINE.sub(f"SEED = {seed}", source) for source in sources]
    if not any(map(SEED_LINE.search, reseeded)):
        raise click.ClickException("No code cell has the line `SEED = 0`.")
    no_figures = "import mlstrategy.widgets as _w; _w.frames.publish = lambda exhibit: None"
    return [f"{no_figures}\n{first}", *rest]


def _describe(outputs: Outputs) -> str:
    parts = []
    for output in outputs:
        data = output.get("data", {})
        if figure := data.get(MIME_TYPE):
            parts.append(f"[figure, {len(figure['frames'])} frames] {figure['caption'][:60]}\n")
        elif data:
            parts.append(data.get("text/markdown", data["text/plain"]) + "\n")
        elif output.get("name") == "stdout":
            parts.append(output["text"])
    return "".join(parts).rstrip()


if __name__ == "__main__":
    main()
