"""A computed table on the page, with its caption."""

import json

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from mlstrategy_course.site.markup import blocks, inline, tag


class ResultTable(SphinxDirective):
    """Written by `outputs.read` from what `table` displayed."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        result = json.loads("".join(self.content))
        caption = tag("figcaption", *inline(self, result["caption"]))
        return [tag("figure.result", *blocks(self, result["table"]), caption)]


def setup(app: Sphinx) -> None:
    app.add_directive("result-table", ResultTable)
