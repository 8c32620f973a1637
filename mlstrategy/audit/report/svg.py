"""A minimal SVG chart. With matplotlib, the plots take longer than auditing a million rows."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

WIDTH = 640
CHARACTER_WIDTH = 7.2  # a generous average, in pixels
_TOP, _RIGHT, _BOTTOM = 12, 36, 48


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    is_percent: bool = False

    def list_ticks(self) -> list[tuple[float, str]]:
        """Return about five round values, with their labels."""
        target = (self.high - self.low) / 6
        magnitude = 10 ** math.floor(math.log10(target))
        step = next(each * magnitude for each in (1, 2, 5, 10) if each * magnitude >= target)
        indices = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        values = [index * step for index in indices]
        return [(v, f"{100 * v:.8g}%" if self.is_percent else f"{v:,.10g}") for v in values]


def fit_axis(title: str, values: Iterable[float], is_percent: bool = False) -> Axis:
    """Cover the finite `values`, with a margin except at 0."""
    finite = [value for value in values if math.isfinite(value)] or [0]
    low, high = min(finite), max(finite)
    margin = max(0.04 * (high - low), 1e-6 * abs(high)) or 0.01
    return Axis(title, low - margin if low else 0, high + margin, is_percent)


class Chart:
    def __init__(
        self, x: Axis, y: Axis, height: int = 340, row_names: Sequence[str] | None = None
    ) -> None:
        """`row_names` label the y values 0, 1, 2, ... in place of numeric ticks."""
        self.x, self.y, self.height = x, y, height
        y_ticks = list(enumerate(row_names)) if row_names else y.list_ticks()
        label_width = CHARACTER_WIDTH * max(len(label) for _, label in y_ticks)
        self.left = label_width + (16 if row_names else 40)
        self.elements: list[str] = []
        for value, label in x.list_ticks():
            self.add_line([value, value], [y.low, y.high], "#e6e6e6", width=1)
            self._add_text(self._scale_x(value), height - _BOTTOM + 18, label, "middle")
        for value, label in y_ticks:
            if not row_names:
                self.add_line([x.low, x.high], [value, value], "#e6e6e6", width=1)
            self._add_text(self.left - 8, self._scale_y(value) + 4, label, "end")
        self._add_text((self.left + WIDTH - _RIGHT) / 2, height - 8, x.title, "middle")
        middle = (_TOP + height - _BOTTOM) / 2
        self._add_text(-middle, 14, y.title, "middle", 'transform="rotate(-90)"')

    def add_line(
        self,
        xs: Iterable[float],
        ys: Iterable[float],
        colour: str,
        width: float = 2,
        is_dashed: bool = False,
    ) -> None:
        pairs = zip(map(self._scale_x, xs), map(self._scale_y, ys), strict=True)
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in pairs)
        self.elements.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}" '
            f'stroke-dasharray="{"5 4" if is_dashed else "none"}"/>'
        )

    def add_point(self, x: float, y: float, colour: str) -> None:
        self.elements.append(
            f'<circle cx="{self._scale_x(x):.1f}" cy="{self._scale_y(y):.1f}" r="4" '
            f'fill="{colour}"/>'
        )

    def render(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{self.height}" '
            f'viewBox="0 0 {WIDTH} {self.height}" font-family="system-ui, sans-serif" '
            f'font-size="13" fill="#222">{"".join(self.elements)}</svg>'
        )

    def _add_text(self, x: float, y: float, text: str, anchor: str, attributes: str = "") -> None:
        self.elements.append(
            f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {attributes}>'
            f"{escape(text)}</text>"
        )

    def _scale_x(self, value: float) -> float:
        return self.left + _normalize_value(value, self.x) * (WIDTH - _RIGHT - self.left)

    def _scale_y(self, value: float) -> float:
        return _TOP + (1 - _normalize_value(value, self.y)) * (self.height - _BOTTOM - _TOP)


def _normalize_value(value: float, axis: Axis) -> float:
    return min(1, max(0, (value - axis.low) / (axis.high - axis.low)))
