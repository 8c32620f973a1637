"""Embeds support files in a setup cell, so that a notebook runs in an empty directory (Colab)."""

import base64
import io
import json
import re
import zipfile
import zlib

from autograder.notebook.parsing import decode_notebook

MAX_EMBEDDED_BYTES = 2**20  # after compression; every submission includes them
MAX_COMPRESSION_RATIO = 20
SETUP_CELL_ID = "set-up-files"

_SETUP_TEMPLATE = """\
# @title Set-up: run this cell first. It unpacks the files that this notebook needs.
def _set_up_files(packages, too_large, packed):
    import base64, importlib.metadata, io, pathlib, zipfile

    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
    for name in archive.namelist():
        if not pathlib.Path(name).exists():
            archive.extract(name)
        elif pathlib.Path(name).read_bytes() != archive.read(name):
            print(f"Kept your {name}. For the original, delete it, restart, and run this again.")
    importlib.invalidate_caches()
    absent = [line for name, line in packages.items()
              if not any(importlib.metadata.distributions(name=name))]
    if absent:
        print("Run this in a new cell before you go on:  %pip install", *absent)
    for name in too_large:
        if not pathlib.Path(name).exists():
            print(f"Put {name}, from the assignment, beside this notebook (Colab: Files > Upload).")

"""
# Matches the structure rather than the exact text, so that it finds the cell of any release.
_SETUP_CODE = re.compile(
    r"^(?:# ?@title Set-up: |_set_up_files\().*\n?|^def _set_up_files\(.*\n(?:(?:[ \t].*|\r)?\n)*",
    re.MULTILINE,
)
_REQUIREMENT = re.compile(r"^([A-Za-z0-9][\w.-]*)(?:\[[\w,-]+\])?(?:[<>=!~]=?[\w.*]+,?)*$")
_REQUIREMENTS = "requirements.txt"
_FRONT_ENDS = {"jupyter", "jupyterlab", "notebook"}


def embed_support_files(
    files: dict[str, bytes], max_bytes: int = MAX_EMBEDDED_BYTES
) -> dict[str, bytes]:
    """Return `files`, which must all be public, with support files embedded in each notebook."""
    support = {name: content for name, content in files.items() if not name.endswith(".ipynb")}
    if not support:
        return files
    source = _build_setup_source(support, max_bytes)
    return {
        name: _insert_setup_cell(content, source)
        if name not in support and "/" not in name
        else content
        for name, content in files.items()
    }


def strip_setup_code(source: str) -> str:
    """Remove the generated setup code from `source`, and keep any code that a student added."""
    return _SETUP_CODE.sub("", source) if "_set_up_files(" in source else source


def _build_setup_source(support: dict[str, bytes], max_bytes: int) -> str:
    # requirements.txt is not extracted: it would conflict with that of another notebook in the same
    # directory.
    packages = _parse_requirements(support.get(_REQUIREMENTS, b"").decode(errors="replace"))
    names = support.keys() - {_REQUIREMENTS}
    packed, too_large = io.BytesIO(), []
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(names, key=lambda n: (not n.endswith(".py"), len(support[n]), n)):
            content = support[name]
            if (
                len(content) > MAX_COMPRESSION_RATIO * max_bytes
                or (size := len(zlib.compress(content))) > max_bytes
            ):
                too_large.append(name)
                continue
            max_bytes -= size
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    payload = base64.b64encode(packed.getvalue()).decode()
    return f"{_SETUP_TEMPLATE}_set_up_files({packages!r}, {too_large!r}, {payload!r})"


def _insert_setup_cell(notebook_file: bytes, source: str) -> bytes:
    """Insert the setup cell above the first code cell, collapsed in JupyterLab and in Colab."""
    notebook = decode_notebook(notebook_file)
    if notebook["metadata"].get("kernelspec", {}).get("language", "python").lower() != "python":
        return notebook_file
    cells = [cell for cell in notebook["cells"] if not _is_setup_cell(cell)]
    first_code_index = next(
        (index for index, cell in enumerate(cells) if cell["cell_type"] == "code"), None
    )
    if first_code_index is None:
        return notebook_file
    metadata = {"cellView": "form", "editable": False, "jupyter": {"source_hidden": True}}
    cell: dict[str, object] = {"cell_type": "code", "metadata": metadata}
    cell.update(execution_count=None, outputs=[])
    if notebook["nbformat_minor"] >= 5:
        cell["id"] = SETUP_CELL_ID
    cells.insert(first_code_index, {**cell, "source": source.splitlines(keepends=True)})
    text = json.dumps({**notebook, "cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode()


def _is_setup_cell(cell: dict[str, str]) -> bool:
    source = "".join(cell["source"])
    return bool(source) and not strip_setup_code(source)


def _parse_requirements(requirements: str) -> dict[str, str]:
    """Map each package name to its pip argument. Requirements with a URL or marker are skipped."""
    lines = (line.partition("#")[0].replace(" ", "").strip() for line in requirements.splitlines())
    found = filter(None, map(_REQUIREMENT.match, lines))
    return {m[1]: f'"{m[0]}"' for m in found if m[1].lower() not in _FRONT_ENDS}
