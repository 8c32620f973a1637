"""Publishes the PDF with the site, for as long as it was printed from the present chapters."""

import hashlib
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.osutil import copyfile

from mlstrategy_course.chapters.contents import Chapter, chapters

logger = logging.getLogger(__name__)

PDF = "book.pdf"  # beside the site's folder
PRINTED_FROM = "book.pdf.sha256"
PUBLISHED = f"_downloads/{PDF}"


def edition(pages: list[Chapter]) -> str:
    return hashlib.sha256("".join(page.text for page in pages).encode()).hexdigest()


def publish(app: Sphinx) -> None:
    build, published = Path(app.outdir).parent, Path(app.outdir, PUBLISHED)
    published.unlink(missing_ok=True)
    if not (build / PDF).exists() or not (build / PRINTED_FROM).exists():
        return
    if (build / PRINTED_FROM).read_text() != edition(chapters(Path(app.srcdir))):
        logger.info("A chapter has changed since the PDF was printed, so the site leaves it out.")
        return
    published.parent.mkdir(parents=True, exist_ok=True)
    copyfile(build / PDF, published)

    def offer(_app: Sphinx, _page: str, _template: str, context: dict[str, Any], _: Any) -> None:
        context["pdf_download"] = PUBLISHED

    app.connect("html-page-context", offer)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", publish)
