"""Writes a reveal.js deck for each chapter into slides/, and a page that lists them."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.util.osutil import relative_uri

from mlstrategy_course.chapters.contents import chapters
from mlstrategy_course.site.deck import Slide, slides
from mlstrategy_course.site.markup import element, tag

INDEX = "slides/index"
_ADDRESSES = {"src", "srcset", "data-frames"}


class Decks:
    def __init__(self, app: Sphinx) -> None:
        self.chapters = {page.docname: page for page in chapters(Path(app.srcdir)) if page.number}
        self.bodies: dict[str, element] = {}

    def name(self, docname: str) -> str:
        return f"slides/{Path(self.chapters[docname].file_name).stem}"

    def cut(self, _app: Sphinx, page: nodes.document, docname: str) -> None:
        if docname in self.chapters:
            self.bodies[docname] = tag("div", *map(_section, slides(page)))
            _move(self.bodies[docname], docname, self.name(docname))

    def offer(self, _app: Sphinx, docname: str, _: str, context: dict[str, Any], __: Any) -> None:
        context["all_slides"] = INDEX
        if docname in self.chapters:
            context["slides"] = self.name(docname)

    def pages(self, app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
        assert isinstance(app.builder, StandaloneHTMLBuilder)
        for docname, body in self.bodies.items():
            html = "".join(app.builder.render_partial(each)["fragment"] for each in body.children)
            yield self.name(docname), {"chapter": self.chapters[docname], "body": html}, "deck.html"
        decks = {self.name(docname): page for docname, page in self.chapters.items()}
        yield INDEX, {"decks": decks}, "decks.html"


def _section(slide: Slide) -> element:
    content = tag("div.content", *(node.deepcopy() for node in slide.content))
    notes = tag("aside.notes", *(node.deepcopy() for node in slide.notes))
    return tag(f"section.{slide.kind}", tag("h2", slide.title), content, notes)


def _move(body: element, page: str, deck: str) -> None:
    """Pictures keep their places in the site. Links, which nobody in a room can follow, go."""
    for link in list(body.findall(nodes.reference)):
        link.replace_self(link.children)
    for node in body.findall(element):
        node["html"] = dict(node["html"])  # a copied node still shares this with the page
        for key in _ADDRESSES & node["html"].keys():
            address = posixpath.normpath(posixpath.join(page, "..", node["html"][key]))
            node["html"][key] = relative_uri(deck, address)
        if node["tag"] == "source":
            node["html"]["media"] = "not all"  # a projector wants the light version


def start(app: Sphinx) -> None:
    if app.builder.format == "html" and app.config.book_npm_packages:
        for old in Path(app.outdir, INDEX).parent.glob("*.html"):
            old.unlink()
        decks = Decks(app)
        app.connect("doctree-resolved", decks.cut, priority=900)
        app.connect("html-page-context", decks.offer)
        app.connect("html-collect-pages", decks.pages)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", start)
