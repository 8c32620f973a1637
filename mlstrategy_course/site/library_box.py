"""The `library` directive: a folded box with the same idea in a library's few lines."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from mlstrategy_course.site.markup import tag

LIBRARIES = ("scikit-learn", "PyTorch")


class LibraryBox(SphinxDirective):
    has_content = True
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        (library,) = self.arguments
        if library not in LIBRARIES:
            raise self.error(f"Nothing would run this box. Name one of: {', '.join(LIBRARIES)}.")
        summary = tag("summary", f"In {library}")
        return [tag("details.library", summary, *self.parse_content_to_nodes())]


def setup(app: Sphinx) -> None:
    app.add_directive("library", LibraryBox)
