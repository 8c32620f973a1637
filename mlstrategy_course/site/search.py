"""The text of each section, for search.js. Answers, and whatever a decision folds, stay out."""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from mlstrategy_course.site.markup import has_class

UNSEARCHED = ("outcome", "debrief", "answers", "actions", "eyebrow", "knobs", "try-it")
_ENTRIES = (nodes.section, nodes.definition_list_item)


def collect(app: Sphinx, doctree: nodes.document) -> None:
    entries = []
    for entry in doctree.findall(lambda node: isinstance(node, _ENTRIES)):
        heading, *body = entry.children
        if ids := entry["ids"] or heading["ids"]:
            entries.append({"id": ids[0], "title": plain_text(heading), "text": plain_text(*body)})
    app.env.metadata[app.env.docname]["sections"] = entries


def plain_text(*parts: nodes.Node) -> str:
    return " ".join("".join(text for part in parts for text in _texts(part)).split())


def _texts(node: nodes.Node) -> Iterator[str]:
    if isinstance(node, nodes.Text):
        yield node.astext()
    elif isinstance(node, nodes.math):
        typeset = node.get("katex", "").partition("<annotation")[0]
        yield html.unescape(re.sub("<[^>]*>", "", typeset)) or "…"
    elif not _is_left_out(node):
        for child in node.children:
            yield from _texts(child)
        yield "" if isinstance(node, nodes.Inline) else " "


def _is_left_out(node: nodes.Node) -> bool:
    not_prose = (nodes.literal_block, nodes.math_block, nodes.raw, nodes.container, nodes.comment)
    return isinstance(node, not_prose + _ENTRIES) or has_class(node, *UNSEARCHED)


def write_sections(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    sections = [
        {
            "address": f"{app.builder.get_target_uri(docname)}#{entry['id']}",
            "page": app.env.titles[docname].astext(),
            "title": entry["title"],
            "text": entry["text"],
        }
        for docname in sorted(app.env.found_docs)
        for entry in app.env.metadata[docname].get("sections", [])
    ]
    # A script, since a page opened as a file may not fetch.
    script = f"const SECTIONS = {json.dumps(sections)};"
    Path(app.outdir, "_static", "sections.js").write_text(script, encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", collect, priority=900)  # after outcomes are folded
    app.connect("build-finished", write_sections)
