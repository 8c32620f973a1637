"""Sanitizes a notebook's metadata, text cells and outputs against an allowlist."""

import base64
import re
from collections.abc import Collection, MutableMapping
from typing import Any

from nbformat import NotebookNode, from_dict

from autograder.notebook.cells import (
    get_grade_id,
    is_graded,
    join_text,
    remove_invalid_nbgrader_metadata,
)
from autograder.rendering.sanitize.html import IMAGE_TYPES, neutralize_tex, sanitize_html
from autograder.rendering.sanitize.markdown import (
    markdown_to_html,
    sanitize_markdown,
    wrap_as_html_block,
    wrap_in_pre,
)

Node = MutableMapping[str, Any]

_NOTEBOOK_METADATA = {"kernelspec", "language_info", "autograder"}
_CELL_METADATA = {"nbgrader", "autograder", "tags", "deletable", "editable", "jupyter"}
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")


def sanitize_notebook(notebook: Node) -> None:
    """Remove, in place, whatever could run or fetch something when the notebook is displayed.

    Code is unchanged. Markdown may be rewritten, so compare checksums before this, not after.
    """
    _retain_keys(notebook.get("metadata", {}), _NOTEBOOK_METADATA)
    for cell in notebook["cells"]:
        _retain_keys(cell.get("metadata", {}), _CELL_METADATA)
        # Formgrader writes the grade id into its page unescaped.
        remove_invalid_nbgrader_metadata(cell)
    grade_ids = [get_grade_id(cell) for cell in notebook["cells"] if is_graded(cell)]
    for cell in notebook["cells"]:
        _sanitize_execution_count(cell)
        if cell["cell_type"] == "code":
            for output in cell.get("outputs", []):
                sanitize_output(output, grade_ids)
        else:
            _sanitize_text_cell(cell, grade_ids)


def sanitize_output(output: Node, grade_ids: Collection[str] = ()) -> None:
    _sanitize_execution_count(output)
    if "data" in output:
        output["data"] = _sanitize_bundle(output["data"], grade_ids)
        output["metadata"] = _extract_image_sizes(output.get("metadata"))


def get_image_attachments(cell: Node) -> dict[str, dict[str, str]]:
    """Return the cell's attachments that are base64-encoded images."""
    attachments = cell.get("attachments")
    bundles = attachments.items() if isinstance(attachments, dict) else ()
    return {name: images for name, bundle in bundles if (images := _filter_images(bundle))}


def list_source_forms(cell: Node) -> set[str]:
    """Return the cell's source, and each text that `sanitize_notebook` may replace it with."""
    source = join_text(cell["source"])
    if cell["cell_type"] == "code":
        return {source}
    sanitized = dict(cell)
    _sanitize_text_cell(sanitized, grade_ids=[])
    # This form replaces a cell with a heading that resembles a grade id.
    html_block = wrap_as_html_block(markdown_to_html(source, get_image_attachments(cell)))
    return {source, sanitized["source"], html_block}


def _retain_keys(mapping: Node, keys: set[str]) -> None:
    for key in mapping.keys() - keys:
        del mapping[key]


def _sanitize_execution_count(node: Node) -> None:
    if not isinstance(node.get("execution_count"), int | None):
        node["execution_count"] = None


def _sanitize_text_cell(cell: Node, grade_ids: list[str]) -> None:
    if "attachments" in cell:
        cell["attachments"] = from_dict(get_image_attachments(cell))
    source = join_text(cell["source"])
    if cell["cell_type"] == "markdown":
        cell["source"] = sanitize_markdown(source, cell.get("attachments"), grade_ids)
    elif re.search(r"[<&\\]", source):
        # Formgrader shows a raw cell as HTML.
        cell["cell_type"], cell["source"] = "markdown", wrap_as_html_block(wrap_in_pre(source))


def _filter_images(bundle: object) -> dict[str, str]:
    if not isinstance(bundle, dict):
        return {}
    images = {
        mime_type: join_text(bundle[mime_type]) for mime_type in IMAGE_TYPES if mime_type in bundle
    }
    return {mime_type: data for mime_type, data in images.items() if _BASE64.fullmatch(data)}


def _sanitize_bundle(bundle: object, grade_ids: Collection[str]) -> NotebookNode:
    data = bundle if isinstance(bundle, dict) else {}
    sanitized = NotebookNode(
        _filter_images(
            {mime_type: data[mime_type] for mime_type in data if mime_type != "image/svg+xml"}
        )
    )
    for mime_type, sanitize in (
        ("text/plain", str),
        ("text/html", sanitize_html),
        ("text/markdown", lambda source: sanitize_markdown(source, grade_ids=grade_ids)),
        ("text/latex", neutralize_tex),
    ):
        if mime_type in data:
            sanitized[mime_type] = sanitize(join_text(data[mime_type]))
    if "image/svg+xml" in data:
        # As the source of an <img>, an SVG can neither run scripts nor fetch anything.
        encoded = base64.b64encode(
            join_text(data["image/svg+xml"]).encode(errors="replace")
        ).decode()
        sanitized["text/html"] = f'<img alt="A figure" src="data:image/svg+xml;base64,{encoded}">'
    return sanitized or NotebookNode({"text/plain": "[Interactive output is not shown.]"})


def _extract_image_sizes(metadata: object) -> NotebookNode:
    sizes = {}
    for mime_type in ("image/png", "image/jpeg"):
        size = metadata.get(mime_type) if isinstance(metadata, dict) else None
        if isinstance(size, dict):
            sizes[mime_type] = {
                dimension: size[dimension]
                for dimension in ("width", "height")
                if isinstance(size.get(dimension), int)
            }
    return from_dict(sizes)
