"""Wraps feedback pages in the file type that a student uploaded."""

import base64
import io
import json
import zipfile

_DISPLAY_CELL_TEMPLATE = """\
from base64 import b64decode
from pathlib import Path

from IPython.display import IFrame

page = "{page}"
Path({name!r}).write_bytes(b64decode(page))
IFrame("data:text/html;base64," + page, "100%", 800)"""


def pack_as_zip(pages: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, page in pages.items():
            archive.writestr(name, page)
    return buffer.getvalue()


def pack_as_notebook(pages: dict[str, bytes]) -> bytes:
    """Jupyter strips styles and maths from an untrusted output, so a cell displays each page."""
    introduction = (
        "# Your feedback\n\nChoose **Run > Run All Cells** to see it. That also saves it beside "
        "this notebook, as a page for any browser."
    )
    cells: list[dict[str, object]] = [
        {"cell_type": "markdown", "metadata": {}, "source": introduction}
    ]
    cells += [
        {
            "cell_type": "code",
            "metadata": {"jupyter": {"source_hidden": True}},
            "source": _DISPLAY_CELL_TEMPLATE.format(
                name=name, page=base64.b64encode(page).decode()
            ),
            "execution_count": None,
            "outputs": [],
        }
        for name, page in pages.items()
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}}
    return json.dumps({**notebook, "cells": cells}).encode()
