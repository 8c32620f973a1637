"""Results for a chapter: `table`, `show` for a still figure, `explore` for one that moves.

Under a live kernel the controls are ipywidgets. When the book is built, every setting is drawn
once and the frames travel in the cell's output, so the page responds with no kernel.
"""

import math
import os
from collections.abc import Callable

from matplotlib.figure import Figure

from mlstrategy.widgets import frames
from mlstrategy.widgets.controls import Control, Draw, Exhibit, choice, slider
from mlstrategy.widgets.tables import table

__all__ = ["choice", "explore", "show", "slider", "table"]

MAX_FRAMES = 60


def show(figure: Figure, *, caption: str, alt: str) -> None:
    """Display a still figure. `caption` is Markdown; `alt` says what a sighted reader sees."""
    _display(Exhibit(lambda: figure, {}, caption, alt))


def explore(*, caption: str, alt: str, hint: str, **controls: Control) -> Callable[[Draw], Draw]:
    """Display the decorated function's figure, with one control for each of its arguments."""
    settings = math.prod(len(control.values) for control in controls.values())
    if settings > MAX_FRAMES:
        raise ValueError(f"These controls have {settings} settings; the limit is {MAX_FRAMES}.")

    def display_and_keep(draw: Draw) -> Draw:
        _display(Exhibit(draw, controls, caption, alt, hint))
        return draw

    return display_and_keep


def _display(exhibit: Exhibit) -> None:
    if frames.SWITCH in os.environ:
        frames.publish(exhibit)
    else:
        from mlstrategy.widgets import live  # the book build is spared importing ipywidgets

        live.publish(exhibit)
