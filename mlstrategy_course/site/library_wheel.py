"""Publishes the library's wheel, so that a reader can install it without the course."""

import shutil
from pathlib import Path
from typing import Any

from hatchling.builders.wheel import WheelBuilder
from sphinx.application import Sphinx

from mlstrategy_course.chapters.execution import LIBRARY

FOLDER = "_downloads/library"


def build_wheel(app: Sphinx) -> None:
    if app.builder.format != "html":
        return
    folder = Path(app.outdir, FOLDER)
    shutil.rmtree(folder, ignore_errors=True)
    (wheel,) = WheelBuilder(str(LIBRARY)).build(directory=str(folder), versions=["standard"])

    def offer(_app: Sphinx, _page: str, _template: str, context: dict[str, Any], _: Any) -> None:
        context["library_download"] = f"{FOLDER}/{Path(wheel).name}"

    app.connect("html-page-context", offer)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", build_wheel)
