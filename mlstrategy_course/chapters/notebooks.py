"""A chapter as a notebook that reads properly in plain JupyterLab."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from mlstrategy_course.chapters import chapter
from mlstrategy_course.chapters.contents import Chapter, chapters
from mlstrategy_course.chapters.plain_markdown import Neighbours, to_plain_markdown

__all__ = ["Chapter", "chapter_notebook", "chapters"]

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def chapter_notebook(
    path: Path,
    book: Sequence[Chapter] | None = None,
    assignment_path: Callable[[str], str] | None = None,
) -> NotebookNode:
    """The unexecuted notebook. Its links expect the rest of `book` in the same folder."""
    neighbours = Neighbours(chapters() if book is None else book, assignment_path)
    cells = []
    for cell in chapter.parse(path.read_text(encoding="utf-8")).cells:
        if chapter.has_tag(cell, "remove-cell"):
            continue
        if cell.cell_type == "code":
            cells.append(_code_cell(cell))
        elif cell.cell_type == "markdown":
            text = to_plain_markdown(cell.source, path.resolve(), neighbours)
            # A heading that starts a cell can be folded, and linked to.
            sections = filter(str.strip, re.split(r"(?m)^(?=##+ )", text))
            cells += [nbformat.v4.new_markdown_cell(section.strip()) for section in sections]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def _code_cell(cell: NotebookNode) -> NotebookNode:
    folded = any(chapter.has_tag(cell, tag) for tag in ("hide-input", "remove-input"))
    metadata = {"jupyter": {"source_hidden": True}} if folded else {}
    return nbformat.v4.new_code_cell(cell.source, metadata=metadata)
