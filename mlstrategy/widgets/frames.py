"""Figures in the book build: every setting drawn once, and carried in the cell's output."""

import itertools
import os
import sys
from pathlib import Path

from IPython.display import display

from mlstrategy.widgets.controls import Exhibit
from mlstrategy.widgets.layout import SharedLayout
from mlstrategy.widgets.svg import to_svg

SWITCH = "MLSTRATEGY_FRAMES"
PICTURES = "MLSTRATEGY_PICTURES"
MIME_TYPE = "application/vnd.mlstrategy.figure+json"

_figure_numbers = itertools.count(1)
_published: list[tuple[Exhibit, SharedLayout, dict[tuple[int, ...], str]]] = []


def publish(exhibit: Exhibit) -> None:
    """Display the frames in the order of nested loops over the controls, the first outermost."""
    controls = exhibit.controls.values()
    settings = list(itertools.product(*(range(len(control.values)) for control in controls)))
    number = next(_figure_numbers)
    frames, layout = [], SharedLayout()
    for index, setting in enumerate(settings):
        figure = exhibit.figure(setting)
        layout.apply(figure)
        frames.append(to_svg(figure))
        if PICTURES in os.environ and setting in (settings[0], exhibit.start, settings[-1]):
            picture = Path(os.environ[PICTURES], f"figure-{number}-frame-{index:02}.png")
            figure.savefig(picture, dpi=100, facecolor="white")
    _published.append((exhibit, layout, dict(zip(settings, frames, strict=True))))
    content = {
        "caption": exhibit.caption,
        "alt": exhibit.alt,
        "hint": exhibit.hint,
        "inches": figure.get_size_inches().tolist(),
        "controls": [
            {"kind": c.kind, "label": c.label, "texts": c.texts, "start": c.start} for c in controls
        ],
        "start": settings.index(exhibit.start),
        "frames": frames,
    }
    display({MIME_TYPE: content, "text/plain": exhibit.alt}, raw=True)


def check_controls() -> None:
    """Move each control after the last cell, as a reader may, and expect the same picture."""
    for exhibit, layout, frames in _published:
        for at, control in enumerate(exhibit.controls.values()):
            moved = list(exhibit.start)
            moved[at] = (control.start + 1) % len(control.values)
            figure = exhibit.figure(moved)
            layout.apply(figure)
            if to_svg(figure) != frames[tuple(moved)]:
                print(
                    f"After the last cell, {control.label!r} draws another picture than before. "
                    "A later cell changes an object that it uses, or drawing does.",
                    file=sys.stderr,
                )
