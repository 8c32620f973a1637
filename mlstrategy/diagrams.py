"""Diagrams in the book's colours: a canvas, and labels, boxes, arrows, networks and bars on it.

A canvas is 100 units wide, and y runs down from the top. At the smallest size that a phone can
read, which is the default, a letter is about 1.7 units wide and a line of text 3.7 units high.
A colour is a quantity such as "dev", an index into `PALETTE`, or anything that matplotlib takes.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from math import isqrt
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Rectangle

from mlstrategy.figures import COLOURS, GREY, PALETTE, WIDTH

TEXT_SIZE = 14
INK = "#222222"
MUTED = "#666666"

Colour = str | int
Point = tuple[float, float]


@dataclass(frozen=True)
class Box:
    """Where something was drawn: its centre and size, and the middle of each side."""

    x: float
    y: float
    width: float
    height: float

    @property
    def left(self) -> Point:
        return self.x - self.width / 2, self.y

    @property
    def right(self) -> Point:
        return self.x + self.width / 2, self.y

    @property
    def top(self) -> Point:
        return self.x, self.y - self.height / 2

    @property
    def bottom(self) -> Point:
        return self.x, self.y + self.height / 2

    def towards(self, point: Point) -> Point:
        """Where a line from the centre to `point` leaves the box."""
        across, down = point[0] - self.x, point[1] - self.y
        reach = max(abs(across) / self.width, abs(down) / self.height) * 2
        return self.x + across / reach, self.y + down / reach


def canvas(height: float = 50) -> tuple[Figure, Axes]:
    """A blank figure as wide as the page."""
    fig = Figure(figsize=(WIDTH, WIDTH * height / 100))
    ax = fig.add_axes((0, 0, 1, 1), xlim=(0, 100), ylim=(height, 0))
    ax.set_axis_off()
    return fig, ax


def ink(colour: Colour) -> str:
    """The colour that a name or an index stands for."""
    return PALETTE[colour] if isinstance(colour, int) else COLOURS.get(colour, colour)


def tint(colour: Colour, strength: float = 0.16) -> str:
    """A pale fill that text can stand on. The dark theme turns it into a deep one."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(ink(colour)))
    return to_hex((red, green, blue))


def label(ax: Axes, x: float, y: float, text: str, colour: Colour = INK, **style: Any) -> None:
    """Text centred on a point. `style` is matplotlib's, such as `ha="left"` or `weight="bold"`."""
    defaults: dict[str, Any] = {"ha": "center", "va": "center", "size": TEXT_SIZE}
    ax.text(x, y, text, color=ink(colour), **defaults | style)


def box(
    ax: Axes,
    x: float,
    y: float,
    text: str = "",
    colour: Colour = MUTED,
    *,
    width: float = 22,
    height: float = 10,
    strong: bool = False,
    faded: bool = False,
) -> Box:
    """A rounded box centred on a point. `strong` picks it out, and `faded` sets it aside."""
    outline = FancyBboxPatch(
        (x - width / 2, y - height / 2),
        width,
        height,
        boxstyle=f"round,pad=0,rounding_size={min(1.5, width / 4, height / 4)}",
        facecolor="none" if faded else tint(colour),
        edgecolor=GREY if faded else ink(colour),
        linewidth=3.2 if strong else 1.4,
        linestyle="--" if faded else "-",
    )
    ax.add_artist(outline)
    if text:
        label(ax, x, y, text, MUTED if faded else INK)
    return Box(x, y, width, height)


def arrow(
    ax: Axes,
    start: Box | Point,
    end: Box | Point,
    colour: Colour = MUTED,
    *,
    bend: float = 0,
    both: bool = False,
    dashed: bool = False,
) -> None:
    """An arrow between points or boxes. A `bend` of 0.3 bows it to the right of its travel."""
    tail, head = ((each.x, each.y) if isinstance(each, Box) else each for each in (start, end))
    shaft = FancyArrowPatch(
        start.towards(head) if isinstance(start, Box) else tail,
        end.towards(tail) if isinstance(end, Box) else head,
        arrowstyle="<|-|>" if both else "-|>",
        connectionstyle=f"arc3,rad={bend}",
        mutation_scale=15,
        color=ink(colour),
        linewidth=1.7,
        linestyle="--" if dashed else "-",
    )
    ax.add_artist(shaft)


def line(ax: Axes, points: Sequence[Point], colour: Colour = MUTED, **style: Any) -> None:
    """A line through points. `style` is matplotlib's, such as `linestyle="--"`."""
    defaults: dict[str, Any] = {"linewidth": 1.4}
    ax.plot(*zip(*points, strict=True), color=ink(colour), **defaults | style)


def chain(
    ax: Axes,
    y: float,
    texts: Sequence[str],
    colours: Sequence[Colour] | None = None,
    *,
    height: float = 12,
    gap: float = 6,
) -> list[Box]:
    """Boxes across the whole canvas, each with an arrow to the next."""
    width = (98 - gap * (len(texts) - 1)) / len(texts)
    boxes = [
        box(ax, 1 + width / 2 + i * (width + gap), y, text, colour, width=width, height=height)
        for i, (text, colour) in enumerate(zip(texts, colours or [MUTED] * len(texts), strict=True))
    ]
    for before, after in pairwise(boxes):
        arrow(ax, before, after)
    return boxes


def picture(
    ax: Axes,
    x: float,
    y: float,
    pixels: np.ndarray,
    size: float = 14,
    shades: tuple[float, float] = (-1.2, 0.6),
) -> Box:
    """A square picture from a flat row of pixels. `shades` are the values of black and white."""
    corner = (x - size / 2, y - size / 2, size, size)
    inset = ax.inset_axes(corner, transform=ax.transData)  # so that the dark theme spares only it
    black, white = shades
    rows = (pixels.reshape(isqrt(pixels.size), -1) - black) / (white - black)
    inset.imshow(rows, "gray", vmin=0, vmax=1, interpolation="none")
    inset.set_axis_off()
    return Box(x, y, size, size)


def network(
    ax: Axes,
    sizes: Sequence[int],
    area: Box,
    colours: Sequence[Colour] | None = None,
    *,
    dropped: Collection[tuple[int, int]] = (),
    widths: Sequence[np.ndarray] | None = None,
    radius: float = 2,
) -> list[list[Point]]:
    """Layers of units from left to right, filling `area`. Returns each layer's centres.

    A layer's colour also goes to the weights that lead into it. `dropped` holds (layer, unit)
    pairs, and `widths` a matrix of line widths for each layer of weights.
    """
    colours = colours or [MUTED, *[0] * (len(sizes) - 1)]
    spacing = (area.height - 2 * radius) / max(max(sizes) - 1, 1)
    columns = np.linspace(area.left[0] + radius, area.right[0] - radius, len(sizes))
    layers = [
        [(float(x), area.y + spacing * (unit - (size - 1) / 2)) for unit in range(size)]
        for x, size in zip(columns, sizes, strict=True)
    ]
    for layer, (before, after) in enumerate(pairwise(layers)):
        kept = [
            (i, j)
            for i, j in product(range(len(before)), range(len(after)))
            if (layer, i) not in dropped and (layer + 1, j) not in dropped
        ]
        weights = LineCollection(
            [(before[i], after[j]) for i, j in kept],
            colors=ink(colours[layer + 1]),
            linewidths=[0.8 if widths is None else widths[layer][i, j] for i, j in kept],
            alpha=0.65,
            zorder=1,
        )
        ax.add_collection(weights, autolim=False)
    for layer, (centres, colour) in enumerate(zip(layers, colours, strict=True)):
        for unit, centre in enumerate(centres):
            gone = (layer, unit) in dropped
            face, edge = ("none", GREY) if gone else (tint(colour), ink(colour))
            style = ":" if gone else "-"
            ax.add_artist(Circle(centre, radius, fc=face, ec=edge, lw=1.6, ls=style, zorder=2))
    return layers


def splits(
    ax: Axes,
    y: float,
    parts: Sequence[tuple[str, float, Colour]],
    *,
    left: float = 1,
    right: float = 99,
    height: float = 9,
) -> list[Box]:
    """A bar cut into parts, each (text, size, colour). Give "" to a part too narrow for text."""
    scale = (right - left) / sum(size for _, size, _ in parts)
    boxes = []
    for text, size, colour in parts:
        width = size * scale
        corner = (left, y - height / 2)
        inner = max(width - 0.4, 0.1)  # so that neighbours do not share an edge
        ax.add_artist(
            Rectangle(corner, inner, height, fc=tint(colour, 0.2), ec=ink(colour), lw=1.6)
        )
        boxes.append(Box(left + inner / 2, y, inner, height))
        if text:
            label(ax, boxes[-1].x, y, text)
        left += width
    return boxes


def ladder(
    errors: Mapping[str, float],
    gaps: Sequence[str],
    *,
    limit: float | None = None,
    format: str = "{:.1%}",
) -> tuple[Figure, Axes]:
    """A whole figure: a bar for each error, and between each two an arrow for the named gap.

    The widest gap is in bold. `limit` is the error at full width: fix it if the figure moves.
    """
    step, zero = 13, 24
    fig, ax = canvas(step * len(gaps) + 9)
    scale = 38 / (limit or max(errors.values()))
    ends = [zero + scale * error for error in errors.values()]
    for row, ((name, error), end) in enumerate(zip(errors.items(), ends, strict=True)):
        y = 4.5 + step * row
        colour = COLOURS.get(name.lower(), MUTED)
        ax.add_artist(Rectangle((zero, y - 2.5), end - zero, 5, color=colour, linewidth=0))
        label(ax, zero - 1.5, y, name, ha="right")
        label(ax, end + 1.5, y, format.format(error), ha="left")
    widest = int(np.argmax(np.diff(ends)))
    for row, (name, (start, end)) in enumerate(zip(gaps, pairwise(ends), strict=True)):
        y = 11 + step * row
        line(ax, [(start, y - 4), (start, y), (end, y), (end, y + 4)], linewidth=1, linestyle=":")
        if abs(end - start) > 3:
            arrow(ax, (start, y), (end, y), INK)
        weight = "bold" if row == widest else "normal"
        label(ax, max(start, end) + 2, y, name, ha="left", weight=weight, style="italic")
    line(ax, [(zero, 1), (zero, step * len(gaps) + 8)], GREY)
    return fig, ax
