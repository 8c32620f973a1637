"""The `assignments` directive, which ends a chapter with its quiz and lab."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.osutil import relative_uri

from mlstrategy_course.chapters.directives import assignments_in
from mlstrategy_course.site.markup import blocks, element, tag
from mlstrategy_course.sources import LAB_DOWNLOADS

WHERE = "It comes from your instructor, or from `autograder practice` if you study alone."


class Assignments(SphinxDirective):
    has_content = True

    def run(self) -> list[nodes.Node]:
        try:
            names = assignments_in("\n".join(self.content))
        except ValueError as error:
            raise self.error(str(error)) from error
        cards = []
        if "quiz" in names:
            cards.append(self._card("quiz", names["quiz"], f"Graded, so not on this site. {WHERE}"))
        if "lab" in names:
            cards.append(self._lab(names["lab"]))
        return [tag("div.assignments", *cards)]

    def _lab(self, name: str) -> element:
        if name not in self.config.book_labs:
            return self._card("lab", name, f"A notebook in which you write the code. {WHERE}")
        self.env.metadata[self.env.docname].setdefault("labs", []).append(name)
        card = self._card(
            "lab", name, "A notebook in which you write the code, with checks to run as you go."
        )
        address = relative_uri(self.env.docname, f"{LAB_DOWNLOADS}/{name}.zip")
        card += tag("a.button", f"Download {name}.zip", href=address, download=True)
        return card

    def _card(self, kind: str, name: str, text: str) -> element:
        return tag(
            "div.card", tag("p.name", "The ", tag("span", name), f" {kind}"), *blocks(self, text)
        )


def setup(app: Sphinx) -> None:
    app.add_directive("assignments", Assignments)
