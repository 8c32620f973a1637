"""From a lab's text to an nbgrader source notebook."""

import re
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.notebook.cells import create_cell_metadata, get_grade_id
from autograder.notebook.metadata import update_autograder_metadata
from mlstrategy_course.assignments.labs.hidden import with_hidden_files
from mlstrategy_course.assignments.rereading import reread

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
TITLE_PATTERN = r"\A## (?:\d+\. )?(.+)"
INSTRUCTIONS = Path(__file__).with_name("instructions.md")
DECISIONS = Path(__file__).with_name("decisions.md")


def source_notebook(text_file: Path, name: str) -> nbformat.NotebookNode:
    cells = []
    heading = ""
    text = with_hidden_files(text_file)
    for position, written in enumerate(jupytext.reads(text, fmt="py:percent").cells):
        is_code = written.cell_type == "code"
        if not is_code and (title := re.match(TITLE_PATTERN, written.source)):
            heading = title[1]
        metadata = _metadata(written.metadata, is_code, position, heading)
        cell_id = get_grade_id({"metadata": metadata}) or f"text-{position}"
        new_cell = new_code_cell if is_code else new_markdown_cell
        cells.append(new_cell(written.source, id=cell_id, metadata=metadata))
    if not any("**How this" in cell.source for cell in cells):
        parts = [INSTRUCTIONS, DECISIONS] if "decide(" in text else [INSTRUCTIONS]
        how = "\n".join(part.read_text(encoding="utf-8") for part in parts)
        cells.insert(1, new_markdown_cell(how, id="instructions"))
    notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    update_autograder_metadata(notebook, {"assignment": name, "title_pattern": TITLE_PATTERN})
    return notebook


def _metadata(marks: dict[str, Any], is_code: bool, position: int, heading: str) -> dict[str, Any]:
    """Spell out the short marks on a `# %%` line as nbgrader's metadata."""
    if "answer" in marks:
        points = {} if is_code else {"grade": True, "points": marks["points"]}
        metadata = create_cell_metadata(marks["answer"], solution=True, **points)
    elif "check" in marks:
        metadata = create_cell_metadata(
            f"check_{marks['check']}", grade=True, points=marks["points"]
        )
    elif "task" in marks:
        metadata = create_cell_metadata(marks["task"], task=True, points=marks["points"])
    elif is_code and "scratch" not in marks:
        metadata = create_cell_metadata(f"given_{position}")
    else:
        return {}
    cell = {"metadata": metadata}
    if "chapter" in marks:
        update_autograder_metadata(cell, {"title": heading, **reread(marks["chapter"])})
    if "section" in marks:
        update_autograder_metadata(cell, {"section": marks["section"]})
    if "test_set" in marks:
        update_autograder_metadata(cell, {"test_set": True})
    if "tags" in marks:
        metadata["tags"] = marks["tags"]
    return metadata
