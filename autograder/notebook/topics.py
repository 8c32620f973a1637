"""Extracts each question's title and suggested reading from the notebook's text."""

import re

from autograder.errors import NotebookError
from autograder.notebook.cells import Notebook, is_graded
from autograder.notebook.metadata import get_title_pattern, update_autograder_metadata

_REREAD = re.compile(r"(?m)^\s*# Reread: *\[(?P<title>.+)\]\((?P<page>[^)]*)\)(?P<section>.*)$")


def annotate_topics(notebook: Notebook) -> None:
    """Write them to each graded cell's metadata, overriding the values that a copied cell has."""
    pattern = _compile_title_pattern(notebook)
    title = ""
    for cell in notebook["cells"]:
        if pattern and (match := pattern.search(cell["source"])):
            title = re.sub(r"\\([\"'])", r"\1", match[match.lastindex or 0]).strip()
        if not is_graded(cell):
            continue
        topic = {"title": title} if title else {}
        if reading := _REREAD.search(cell["source"]):
            topic["reread"], topic["reread_title"] = reading["page"], reading["title"]
            topic["section"] = reading["section"].strip()
        if topic:
            update_autograder_metadata(cell, topic)
        title = ""


def _compile_title_pattern(notebook: Notebook) -> re.Pattern[str] | None:
    pattern = get_title_pattern(notebook)
    try:
        return re.compile(pattern) if pattern else None
    except (re.error, TypeError) as error:
        raise NotebookError(
            f"Correct the notebook's title_pattern, {pattern!r}: {error}."
        ) from None
