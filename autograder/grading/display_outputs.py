"""Restores, in the cells that grading skips, the outputs that the student saw."""

import re
from dataclasses import replace

from autograder.engine.runner import Runner
from autograder.engine.scoring import ExecutionModes, ScoredNotebook, score_source, score_submission
from autograder.filesystem import Files
from autograder.notebook.cells import REDRAWN_TAG, Cell, add_tag, get_grade_id, join_text
from autograder.notebook.parsing import parse_cells
from autograder.notebook.source import SourceCell, SourceNotebook
from autograder.notebook.submitted import collect_saved_outputs, rank_notebook_filenames


def score_with_display_outputs(
    runner: Runner, files: Files, modes: ExecutionModes
) -> dict[str, ScoredNotebook]:
    notebooks = score_submission(runner, files, modes)
    for source in runner.plan.notebooks:
        scored = notebooks[source.name]
        if scored.unscored or not (cells := _find_skipped_cells(source, scored)):
            continue
        filenames = rank_notebook_filenames(files, source.name)
        saved_outputs = collect_saved_outputs(parse_cells(files[name]) for name in filenames)
        for cell in cells:
            cell["outputs"] = _to_display_outputs(saved_outputs.get(cell["source"].strip(), []))
        without_output = [cell for cell in cells if get_grade_id(cell) and not cell["outputs"]]
        if source.id_variable and without_output:
            _regenerate_outputs(runner, source, scored.identity, without_output)
    return notebooks


def _find_skipped_cells(source: SourceNotebook, scored: ScoredNotebook) -> list[Cell]:
    """A student's own cell may be skipped by its tag, or have its slow calls commented out."""
    grade_ids = {"", *(cell.grade_id for cell in source.cells if cell.is_show_only)}
    cells = scored.notebook["cells"]
    return [cell for cell in cells if cell.get("outputs") == [] and get_grade_id(cell) in grade_ids]


def _to_display_outputs(outputs: list[Cell]) -> list[Cell]:
    """Convert to display data, which cannot be mistaken for a test's hint or error."""
    bundles = (
        {"text/plain": join_text(output["text"])} if "text" in output else output.get("data")
        for output in outputs
    )
    return [
        {"output_type": "display_data", "data": _simplify_markdown(bundle), "metadata": {}}
        for bundle in bundles
        if isinstance(bundle, dict)
    ]


def _simplify_markdown(bundle: Cell) -> Cell:
    """Markdown with a heading or a tag must be rendered to be sanitized, which is slow."""
    if "text/markdown" not in bundle:
        return bundle
    text = re.sub(r"(?m)^#+ (.+)", r"**\1**", join_text(bundle["text/markdown"]))
    return {**bundle, "text/markdown": re.sub(r"</?(details|summary)>", "", text)}


def _regenerate_outputs(
    runner: Runner, source: SourceNotebook, typed_id: str, cells: list[Cell]
) -> None:
    """The outputs of these cells depend only on the student's id, so no student code is run."""
    targets = {get_grade_id(cell): cell for cell in cells}
    code = f"{source.id_variable} = {typed_id!a}"
    id_cell = SourceCell(
        {"cell_type": "code", "metadata": {}, "source": code}, code, code, frozenset()
    )
    needed = (cell for cell in source.cells if cell.grade_id in targets or cell.is_provided_code)
    notebook = replace(source, cells=(id_cell, *needed))
    result = score_source(runner, notebook, {}, with_solutions=True, run_show_only=True)
    for cell in result.notebook["cells"]:
        if target := targets.get(get_grade_id(cell)):
            target["outputs"] = _to_display_outputs(cell["outputs"])
            add_tag(target, REDRAWN_TAG)
