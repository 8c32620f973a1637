"""The Sphinx extension that turns the chapters into the site. See docs/authoring.md."""

import zlib
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

PARTS = [
    "anchors",
    "assets",
    "assignments",
    "downloads",
    "figures",
    "labs",
    "library_box",
    "library_wheel",
    "markup",
    "maths",
    "outputs",
    "pages",
    "pdf_link",
    "questions",
    "search",
    "slides",
    "tables",
    "try_it",
]


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in PARTS:
        app.setup_extension(f"{__name__}.{part}")
    app.setup_extension("sphinx.ext.githubpages")  # or GitHub Pages would drop _static
    # Pages that another version of this code has read are read again.
    code = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    return {"env_version": zlib.crc32(code)}
