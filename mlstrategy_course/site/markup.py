"""Any HTML element as a docutils node, so that it can hold parsed Markdown."""

import html
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator

_VOID = {"img", "input", "source"}


class element(nodes.General, nodes.Element):
    pass


def tag(selector: str, *children: nodes.Node | str, **attributes: object) -> element:
    """`tag("p.note", "Hi", data_id=1)` is `<p class="note" data-id="1">Hi</p>`.

    An attribute that is False is left out.
    """
    name, *classes = selector.split(".")
    attributes = {"class": " ".join(classes) or False} | attributes
    return element(
        "",
        *(nodes.Text(child) if isinstance(child, str) else child for child in children),
        tag=name,
        html={
            key.rstrip("_").replace("_", "-"): "" if value is True else str(value)
            for key, value in attributes.items()
            if value is not False
        },
    )


def has_class(node: nodes.Node, *names: str) -> bool:
    return isinstance(node, element) and any(
        name in names for name in node["html"].get("class", "").split()
    )


def blocks(directive: SphinxDirective, markdown: str) -> list[nodes.Node]:
    return directive.parse_text_to_nodes(markdown)


def inline(directive: SphinxDirective, markdown: str) -> list[nodes.Node]:
    """Like `blocks`, with no paragraph around a single line of text."""
    parsed = blocks(directive, markdown)
    if len(parsed) == 1 and isinstance(parsed[0], nodes.paragraph):
        return [nodes.inline("", "", *parsed[0].children)]
    return parsed


def _open(translator: HTML5Translator, node: element) -> None:
    attributes = "".join(f' {key}="{html.escape(value)}"' for key, value in node["html"].items())
    translator.body.append(f"<{node['tag']}{attributes}>")


def _close(translator: HTML5Translator, node: element) -> None:
    if node["tag"] not in _VOID:
        translator.body.append(f"</{node['tag']}>")


def _children_only(_translator: Any, _node: element) -> None:
    pass


def setup(app: Sphinx) -> None:
    plain = (_children_only, _children_only)
    app.add_node(element, html=(_open, _close), latex=plain, text=plain)
