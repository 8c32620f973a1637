"""Builds a `SourceNotebook` from a parsed notebook and the course's configuration."""

import ast
import json
from collections.abc import Mapping
from typing import Any

from nbformat import from_dict
from nbgrader import utils
from traitlets.config import Config

from autograder.errors import NotebookError
from autograder.notebook.cells import (
    Cell,
    Notebook,
    get_grade_id,
    get_nbgrader_metadata,
    is_grade,
    is_solution,
)
from autograder.notebook.metadata import returns_fraction
from autograder.notebook.regions import find_region_lines, remove_lines
from autograder.notebook.source import SourceCell, SourceNotebook
from autograder.notebook.static_analysis import try_parse_statements


def build_source_notebook(
    name: str, notebook: Notebook, config: Config, stored_texts: Mapping[str, str]
) -> SourceNotebook:
    """Reuse the stubs and generated tests in `stored_texts` (by grade id) that are still valid."""
    cells = notebook["cells"]
    texts = [_find_stubbed_text(cell, stored_texts, config) for cell in cells]
    if None in texts:
        # Imported here because nbgrader's preprocessors are slow to import.
        from autograder.notebook.student_version import clear_solutions

        try:
            cleared_cells = clear_solutions(from_dict(notebook), config).cells
        except (RuntimeError, KeyError, ValueError) as error:
            raise NotebookError(f"Correct the nbgrader cells of {name}.ipynb: {error}") from error
        texts = [
            cell.source if text is None else text
            for text, cell in zip(texts, cleared_cells, strict=True)
        ]
    source_cells = (
        _build_source_cell(cell, text or "", config)
        for cell, text in zip(cells, texts, strict=True)
    )
    return SourceNotebook(name, notebook["metadata"], tuple(source_cells))


def _find_stubbed_text(cell: Cell, stored_texts: Mapping[str, str], config: Config) -> str | None:
    """Return the cell's text without its solution, or None if nbgrader must generate it."""
    source, stored = cell["source"], stored_texts.get(get_grade_id(cell))
    if is_solution(cell):
        is_valid = stored is not None and stub_matches_solution(source, stored, config)
        return stored if is_valid else None
    autotest_delimiter = config["InstantiateTests"].get("autotest_delimiter", "AUTOTEST")
    if stored is not None and is_grade(cell) and autotest_delimiter in source:
        return stored
    return remove_lines(source, find_region_lines(source, config, "solution"))


def stub_matches_solution(solution_text: str, stub: str, config: Config) -> bool:
    """Return whether `stub` has every line of `solution_text` outside the solution regions."""
    region_lines = find_region_lines(solution_text, config, "solution")
    outside = remove_lines(solution_text, region_lines).splitlines() if region_lines else []
    return {line.strip() for line in outside} <= {"", *map(str.strip, stub.splitlines())}


def _build_source_cell(original: Cell, text: str, config: Config) -> SourceCell:
    text = _scale_fraction_to_points(text, original)
    hidden_lines = find_region_lines(text, config, "test", "mark_scheme")
    cell = copy_with_metadata({**original, "source": text}, original["metadata"])
    released_text = remove_lines(text, hidden_lines)
    return SourceCell(cell, original["source"], released_text, frozenset(hidden_lines))


def copy_with_metadata(cell: Cell, metadata: Mapping[str, Any]) -> Cell:
    """Return a deep copy of `cell` with `metadata` and a recomputed nbgrader checksum."""
    # Keys are sorted so that a plan's digest does not depend on the editor that saved the notebook.
    copy = json.loads(json.dumps({**cell, "metadata": metadata}, sort_keys=True))
    if fields := get_nbgrader_metadata(copy):
        fields["cell_type"] = cell["cell_type"]
        if grade_id := get_grade_id(copy):
            try:
                fields["checksum"] = utils.compute_checksum(from_dict(copy))
            except KeyError, ValueError, TypeError:
                raise NotebookError(f"Give the cell {grade_id} a number of points.") from None
    return copy


def _scale_fraction_to_points(text: str, cell: Cell) -> str:
    """Rewrite a test that returns a fraction so that it returns a score, as nbgrader expects."""
    points = get_nbgrader_metadata(cell).get("points", 1)
    if points == 1 or not returns_fraction(cell) or "_share and _share *" in text:
        return text
    lines = text.split("\n")
    last = next(reversed(try_parse_statements(text)), None)
    if isinstance(last, ast.Expr):
        lines.insert(last.end_lineno or last.lineno, f"_share and _share * {points}")
        lines[last.lineno - 1] = f"_share = {lines[last.lineno - 1]}"
    return "\n".join(lines)
