"""Keeps the old HTML anchor of each renamed heading or glossary term. See docs/authoring.md."""

from pathlib import Path

import yaml
from docutils import nodes
from sphinx.application import Sphinx

ANCHOR_TABLE = Path("book", "renamed-anchors.yml")


def read_renamed_anchors(root: Path, docname: str) -> dict[str, str]:
    """Return the page's mapping from old anchor to current anchor, for the book at `root`."""
    path = root / ANCHOR_TABLE
    table = yaml.safe_load(path.read_bytes()) if path.exists() else None
    return (table or {}).get(docname) or {}


def add_old_anchors(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Append each old anchor to the `ids` of the node that has the current anchor.

    An entry that does not apply is skipped without a warning, because a course may keep its own
    edited copy of a chapter, with other headings.
    """
    targets = {
        anchor: node
        for node in doctree.findall(nodes.Element)
        if isinstance(node, (nodes.section, nodes.term))
        for anchor in node["ids"]
    }
    for old_anchor, anchor in read_renamed_anchors(Path(app.srcdir), docname).items():
        if anchor in targets and old_anchor not in targets:
            targets[anchor]["ids"].append(old_anchor)


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", add_old_anchors)
