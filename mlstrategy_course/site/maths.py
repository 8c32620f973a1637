"""Typeset maths with KaTeX while the book builds, so that a page needs no script for it."""

import json
import subprocess
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

logger = logging.getLogger(__name__)


def choose_renderer(_app: Sphinx, config: Config) -> None:
    config.html_math_renderer = "katex" if config.book_npm_packages else "mathjax"


def typeset(app: Sphinx, doctree: nodes.document) -> None:
    formulas: list[nodes.Element] = [
        *doctree.findall(nodes.math),
        *doctree.findall(nodes.math_block),
    ]
    if not formulas or app.config.html_math_renderer != "katex":
        return
    requests = [
        [node.astext() + _take_punctuation(node), isinstance(node, nodes.math_block)]
        for node in formulas
    ]
    process = subprocess.run(
        [
            "node",
            Path(__file__).with_name("typeset.cjs"),
            Path(app.config.book_npm_packages, "katex"),
        ],
        input=json.dumps(requests).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    for node, result in zip(formulas, json.loads(process.stdout), strict=True):
        node["katex"] = result["html"]
        if "error" in result:
            logger.warning(result["error"], location=node)


def _take_punctuation(formula: nodes.Element) -> str:
    """Move a following comma or stop into the formula, so that no line begins with it."""
    after = formula.next_node(descend=False, siblings=True)
    if not isinstance(after, nodes.Text) or not after.startswith(tuple(",.:;?")):
        return ""
    formula.parent.replace(after, nodes.Text(after[1:]))
    return rf"\text{{{after[0]}}}"


def _write(translator: HTML5Translator, node: nodes.Element) -> None:
    name = "div" if isinstance(node, nodes.math_block) else "span"
    opening = translator.starttag(node, name, "", CLASS="math")
    translator.body.append(f"{opening}{node['katex']}</{name}>")
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("katex", (_write, None), (_write, None))
    app.connect("config-inited", choose_renderer)
    app.connect("doctree-read", typeset, priority=100)  # before titles are copied to the contents
