"""A try-it cell on the page. try-it.js turns it into an editor that runs in the browser."""

import json
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from mlstrategy_course.site.downloads import library, write_zip
from mlstrategy_course.site.markup import tag


class TryIt(SphinxDirective):
    """Written by `outputs.read` for a code cell tagged `try-it`."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        cell = json.loads("".join(self.content))
        name = f"try-it-cell-{self.env.new_serialno('try-it') + 1}"
        node = tag(
            "div.try-it",
            tag("div.source", _code(cell["code"])),
            id=name,
            data_code=cell["code"],
        )
        if self.config.book_python_archives:
            node += tag(
                "div.actions.needs-script",
                tag("button.run.primary", "Run", type="button", disabled=True),
                tag("button.stop", "Stop", type="button", disabled=True),
                tag("button.reset", "Reset", type="button", disabled=True),
                tag("p.verdict", role="status"),
                tag("p.keys", "Shift+Enter runs. Esc, then Tab, leaves.", id=f"{name}-keys"),
            )
        node += tag("pre.printed", cell["printed"])
        original = cell["code"].splitlines()
        changed = "\n".join(line for line in cell["solution"].splitlines() if line not in original)
        solution = tag("details.solution", tag("summary", "One solution"))
        solution += _code(changed or cell["solution"])
        node += solution
        return [node]


def _code(text: str) -> nodes.literal_block:
    return nodes.literal_block(text, text, language="python")


def publish_library(app: Sphinx) -> None:
    if app.builder.format == "html" and app.config.book_python_archives:
        write_zip(Path(app.outdir, "_static", "mlstrategy.zip"), library())


def setup(app: Sphinx) -> None:
    app.add_directive("try-it", TryIt)
    app.connect("builder-inited", publish_library)
