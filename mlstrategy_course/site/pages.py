"""The theme, and what each page tells it."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

STYLES = ["base.css", "layout.css", "content.css", "interactive.css", "print.css"]
SCRIPTS = [
    *("storage.js", "page.js", "figures.js", "typed-numbers.js", "questions.js", "debrief.js"),
    *("try-it.js", "progress.js"),
]
UNUSED = ("doctools.js", "sphinx_highlight.js", "documentation_options.js")
# Sphinx writes headings with no level, and MyST-NB a label that overrides the visible one.
MISLEADING_ARIA = re.compile(' role="heading"| aria-label="Toggle hidden content"')


def use_our_theme(_app: Sphinx, config: Config) -> None:
    config.html_theme = "mlstrategy"
    config.html_theme_options = {}  # Jupyter Book fills these in for its own theme
    config.html_copy_source = False
    config.html_use_index = False
    config.html_permalinks_icon = "#"
    config.nb_merge_streams = True
    config.nb_code_prompt_show = "Show the code"
    config.nb_code_prompt_hide = "Hide the code"


def rewrite_every_page(_app: Sphinx, env: BuildEnvironment) -> set[str]:
    """Each page carries the contents and every chapter's questions, so any edit may change it."""
    return env.found_docs


def describe(
    app: Sphinx, _docname: str, _template: str, context: dict[str, Any], _tree: nodes.document
) -> None:
    context["questions"] = {
        docname: fields["questions"]
        for docname, fields in app.env.metadata.items()
        if "questions" in fields
    }
    context["has_vendor_files"] = bool(app.config.book_npm_packages)
    # The theme styles code and cells itself, in both colour schemes.
    context["css_files"] = [
        css for css in context["css_files"] if not re.search("pygments|mystnb", str(css.filename))
    ]
    context["script_files"] = [
        js for js in context["script_files"] if str(js.filename).rpartition("/")[2] not in UNUSED
    ]
    if body := context.get("body"):
        context["has_katex"] = 'class="katex' in body
        context["body"] = MISLEADING_ARIA.sub("", body)


def setup(app: Sphinx) -> None:
    app.add_html_theme("mlstrategy", str(Path(__file__).with_name("theme")))
    for name in STYLES:
        app.add_css_file(name)
    for name in SCRIPTS:
        app.add_js_file(name, loading_method="defer")
    app.connect("config-inited", use_our_theme)
    app.connect("env-updated", rewrite_every_page)
    app.connect("html-page-context", describe, priority=900)
