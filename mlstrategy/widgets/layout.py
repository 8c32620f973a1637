"""One layout for all the frames of a figure: solving it is nearly half the cost of a frame."""

from collections.abc import Hashable

from matplotlib.figure import Figure
from matplotlib.transforms import Bbox


class SharedLayout:
    """Gives a frame the positions of an earlier one that needed the same room round its axes."""

    def __init__(self) -> None:
        self._positions: dict[Hashable, list[Bbox]] = {}

    def apply(self, figure: Figure) -> None:
        engine = figure.get_layout_engine()
        if engine is None or figure.texts or figure.legends:
            return  # the engine must place whatever stands outside the axes
        margins = _what_fills_the_margins(figure)
        if margins not in self._positions:
            engine.execute(figure)
            self._positions[margins] = [axes.get_position(original=True) for axes in figure.axes]
        figure.set_layout_engine(None)
        for axes, position in zip(figure.axes, self._positions[margins], strict=True):
            axes.set_position(position)


def _what_fills_the_margins(figure: Figure) -> Hashable:
    return tuple(figure.get_size_inches()), *(
        (
            axes.axis(),
            *(label.get_text() for label in axes.get_xticklabels() + axes.get_yticklabels()),
            *(len(text.splitlines()) for text in (axes.get_title(), axes.get_xlabel())),
            len(axes.get_ylabel().splitlines()),
        )
        for axes in figure.axes
    )
