"""A chapter's source file, read as a notebook."""

from myst_nb.core.read import read_myst_markdown_notebook
from nbformat import NotebookNode


def parse(text: str) -> NotebookNode:
    return read_myst_markdown_notebook(text, add_source_map=True)


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def solved(cell: NotebookNode) -> str:
    """A try-it cell's code after the edit that meets its challenge."""
    edit = cell.metadata.get("solution", {})
    if "with" not in edit or cell.source.count(edit.get("replace", "")) != 1:
        raise ValueError(
            "A try-it cell needs `solution: {replace: ..., with: ...}`,"
            " and the text to replace must occur in it exactly once."
        )
    return cell.source.replace(edit["replace"], edit["with"])
