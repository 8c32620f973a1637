"""Draws the class report's plots as SVG."""

import base64
import io
import math
from collections import defaultdict
from dataclasses import dataclass

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from autograder.rendering.scores import format_score
from autograder.reports.class_report.item_analysis import MIN_DISCRIMINATION, ItemStatistics

BLUE, RED, GREY = "#1f5fa8", "#b3261e", "#59636f"
MAX_BIN_COUNT = 25


@dataclass(frozen=True)
class Plot:
    svg_base64: str
    alt_text: str


def plot_score_distribution(scores: list[float], max_score: float, median: float) -> Plot:
    upper_bound = max(max_score, *scores, 1)
    bin_width = max(1, math.ceil(upper_bound / MAX_BIN_COUNT)) if upper_bound > 2 else 0.25
    edges = [(i - 0.5) * bin_width for i in range(math.floor(upper_bound / bin_width + 0.5) + 2)]
    axes = _create_axes(height=2.7)
    axes.hist(scores, bins=edges, color=BLUE, edgecolor="white")
    axes.axvline(median, color=RED, linestyle="--", linewidth=1.2)
    axes.annotate(
        f"median {format_score(median)}",
        (median, 1),
        xycoords=("data", "axes fraction"),
        xytext=(0, 3),
        textcoords="offset points",
        ha="center",
        color=RED,
    )
    axes.set(xlabel=f"Score, out of {format_score(max_score)}", ylabel="Students")
    axes.set_xlim(edges[0], edges[-1])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
    low, high = format_score(min(scores)), format_score(max(scores))
    return _export_plot(axes, f"A histogram of {len(scores)} scores, from {low} to {high}.")


def plot_items(items: list[ItemStatistics]) -> Plot | None:
    points = [
        (item.mean_fraction, item.discrimination, item.label)
        for item in items
        if item.mean_fraction is not None and item.discrimination is not None
    ]
    if not points:
        return None
    axes = _create_axes(height=3.7)
    x_min = max(-0.04, min(0.45, min(x for x, _, _ in points) - 0.08))
    low = min(0, min(y for _, y, _ in points) - 0.08)
    high = max(0.5, max(y for _, y, _ in points) + 0.06)
    axes.axhspan(low, MIN_DISCRIMINATION, color=RED, alpha=0.06, linewidth=0)
    axes.text(0.01, 0.02, "check these", color=RED, transform=axes.transAxes)
    # Questions that would be drawn on top of each other share a marker.
    markers: dict[tuple[float, float], list[str]] = defaultdict(list)
    x_tolerance, y_tolerance = 0.045 * (1 - x_min), 0.06 * (high - low)
    for x, y, item_label in points:
        nearby = (
            position
            for position in markers
            if abs(position[0] - x) < x_tolerance and abs(position[1] - y) < y_tolerance
        )
        markers[next(nearby, (x, y))].append(item_label)
    for (x, y), item_labels in markers.items():
        color = RED if y < MIN_DISCRIMINATION else BLUE
        marker = {"boxstyle": "round,pad=0.25,rounding_size=0.6", "fc": color, "ec": "white"}
        label = ",".join(item_labels)
        axes.text(x, y, label, ha="center", va="center", color="white", size=8.5, bbox=marker)
    axes.set(xlim=(x_min, 1.04), ylim=(low, high), ylabel="Discrimination")
    axes.set_xlabel("← harder          Marks earned          easier →")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return _export_plot(
        axes, "Each question's discrimination against its difficulty, as in the table."
    )


def _create_axes(height: float) -> Axes:
    axes = Figure(figsize=(5.2, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)
    axes.tick_params(colors=GREY)
    return axes


def _export_plot(axes: Axes, alt_text: str) -> Plot:
    svg = io.BytesIO()
    figure = axes.get_figure(root=True)
    assert figure
    with matplotlib.rc_context({"svg.hashsalt": "report"}):
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return Plot(base64.b64encode(svg.getvalue()).decode(), alt_text)
