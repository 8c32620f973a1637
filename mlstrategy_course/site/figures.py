"""A figure on the page: native controls, and one image file for each frame and theme."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.osutil import relative_uri

from mlstrategy_course.site.dark import darken
from mlstrategy_course.site.markup import element, inline, tag

CSS_PIXELS_PER_INCH = 100


class FramedFigure(SphinxDirective):
    """Written by `outputs.read` from what `show` or `explore` displayed."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        figure = json.loads("".join(self.content))
        name = f"figure-{self.env.new_serialno('figure') + 1}"
        digest = hashlib.sha256("".join(figure["frames"]).encode()).hexdigest()[:12]
        folder = f"_figures/{self.env.docname}/{digest}"
        address = relative_uri(self.env.docname, folder)
        width, height = (round(inches * CSS_PIXELS_PER_INCH) for inches in figure["inches"])
        first = f"{address}/{figure['start']}"
        picture = tag(
            "picture",
            tag(
                "source",
                srcset=f"{first}-dark.svg",
                media="screen and (prefers-color-scheme: dark)",
            ),
            tag(
                "img",
                src=f"{first}.svg",
                alt=figure["alt"],
                width=width,
                height=height,
                loading="lazy",
            ),
        )
        node = tag("figure.exhibit", picture, id=name, data_frames=address)
        if figure["controls"]:
            controls = [_control(f"{name}-{i}", each) for i, each in enumerate(figure["controls"])]
            hint = tag("p.hint.needs-script", tag("b", "Try "), *inline(self, figure["hint"]))
            node += tag("form.knobs", *controls, hint, autocomplete="off")
        node += tag("figcaption", *inline(self, figure["caption"]))
        node["frames"], node["folder"] = figure["frames"], folder
        return [node]


def _control(name: str, control: dict[str, Any]) -> element:
    texts, start = control["texts"], control["start"]
    if control["kind"] == "slider":
        return tag(
            "div.control.slider",
            tag("label", control["label"], for_=name),
            tag(
                "input.needs-script",
                type="range",
                id=name,
                name=name,
                min=0,
                max=len(texts) - 1,
                value=start,
                aria_valuetext=texts[start],
            ),
            # Every value is laid out in one spot, so the slider keeps its length as it moves.
            tag(
                "span.readout",
                *(tag("span", text, hidden=at != start) for at, text in enumerate(texts)),
                aria_hidden="true",
            ),
            data_name=name,
            data_size=len(texts),
        )
    buttons = [
        tag("label", tag("input", type="radio", name=name, value=at, checked=at == start), text)
        for at, text in enumerate(texts)
    ]
    return tag(
        "div.control.choice",
        tag("span", control["label"], id=name + "-label"),
        tag("div.buttons", *buttons),
        role="radiogroup",
        aria_labelledby=name + "-label",
        data_name=name,
        data_size=len(texts),
    )


def write_frames(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    figures = {
        Path(app.outdir, node["folder"]): node["frames"]
        for node in doctree.findall(element)
        if "frames" in node
    }
    for old in set(Path(app.outdir, "_figures", docname).glob("?" * 12)) - set(figures):
        shutil.rmtree(old)
    for folder, frames in figures.items():
        folder.mkdir(parents=True, exist_ok=True)
        for number, svg in enumerate(frames):
            (folder / f"{number}.svg").write_text(svg, encoding="utf-8")
            (folder / f"{number}-dark.svg").write_text(darken(svg), encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.add_directive("framed-figure", FramedFigure)
    app.connect("doctree-resolved", write_frames)
