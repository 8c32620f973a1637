"""The game's pictures, as HTML and SVG. A browser has no matplotlib."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from mlstrategy.game.rules import DAYS, MEASUREMENTS, WEEK, Reading, Result, Terms
from mlstrategy.game.words import MOVES, duration
from mlstrategy.metrics import interval
from mlstrategy.sprites import BIRDS

Point = tuple[float, float]
LEFT, RIGHT, TOP, BOTTOM = 50, 304, 10, 130


def skyline(seed: int) -> str:
    """The city at dusk, under the birds that its networks learn."""
    rng = np.random.default_rng(seed)
    layers: dict[str, list[str]] = {"far": [], "near": [], "windows": [], "birds": []}
    far, near, windows, birds = layers.values()
    for row, tallest in [(far, 26), (near, 19)]:
        x = 0
        while x < 240:
            width, height = int(rng.integers(3, 7)) * 2 + 1, int(rng.integers(6, tallest))
            row.append(f"M{x} 50v-{height}h{width}v{height}z")
            if row is near:
                spots = [(a, b) for a in range(1, width, 2) for b in range(2, height - 1, 3)]
                lit = [spot for spot in spots if rng.random() < 0.22]
                windows += [f"M{x + a} {50 - height + b}h1v1h-1z" for a, b in lit]
            x += width + int(rng.integers(3))
    for i, x in enumerate(range(14, 240, 26)):
        left, top = x + int(rng.integers(-6, 7)), int(rng.integers(4, 18))
        ink = np.argwhere(BIRDS[i % len(BIRDS)].pixels)
        birds += [f"M{left + a} {top + b}h1v1h-1z" for b, a in ink]
        if i == 4:
            spotted = f'<rect class="spotted" x="{left - 2}" y="{top - 2}" width="11" height="9"/>'
    paths = "".join(f'<path class="{name}" d="{"".join(d)}"/>' for name, d in layers.items())
    return (
        '<svg class="skyline" viewBox="0 0 240 50" preserveAspectRatio="xMidYMax slice"'
        f' aria-hidden="true"><circle class="sun" cx="164" cy="32" r="10"/>{paths}{spotted}</svg>'
    )


def calendar(moves: Sequence[str], terms: Terms) -> str:
    blocks = "".join(
        f'<span class="{"measuring" if move in MEASUREMENTS else "mending"}"'
        f' style="width:{terms.prices[move] / DAYS:.3%}">'
        f"{'' if move in MEASUREMENTS else MOVES[move].title}</span>"
        for move in moves
    )
    spent = ", ".join(f"{MOVES[m].title}, {duration(terms.prices[m])}" for m in moves)
    return (
        f'<div class="calendar" role="img" aria-label="{spent or "No time spent"}">{blocks}</div>'
    )


def weeks() -> str:
    numbers = "".join(f"<span>{week + 1}</span>" for week in range(DAYS // WEEK))
    return f'<div class="weeks" aria-hidden="true">{numbers}</div>'


def bar(reading: Reading, limit: float, colour: str, was: float | None = None) -> str:
    """A rate with its 95% interval, and the outline of what it was before."""
    low, high = (min(1, end / limit) for end in interval(*reading))
    ghost = "" if was is None else f'<i class="was" style="width:{was / limit:.1%}"></i>'
    start = f"--from:{(was or 0) / limit:.1%};background:var(--{colour})"
    return (
        f'<span class="track" aria-hidden="true">{ghost}'
        f'<i class="fill" style="width:{reading[0] / limit:.1%};{start}"></i>'
        f'<i class="noise" style="left:{low:.1%};width:{high - low:.1%}"></i></span>'
    )


def frames(pixels: np.ndarray, captions: Iterable[str]) -> str:
    grey = np.round(255 * np.clip((pixels + 1.2) / 1.8, 0, 1)).astype(np.uint8)
    cells = "".join(
        f'<span><canvas aria-hidden="true" data-pixels="{bytes(row).hex()}"></canvas>{text}</span>'
        for row, text in zip(grey, captions, strict=True)
    )
    return f'<div class="frames">{cells}</div>'


def dots(kinds: Mapping[str, int]) -> str:
    """One dot for each example, with its kind as its class."""
    marks = "".join(f'<i class="{kind}"></i>' * count for kind, count in kinds.items())
    return f'<span class="dots" aria-hidden="true">{marks}</span>'


def round_up(rate: float) -> float:
    return max(1, math.ceil(rate / 0.1)) / 10


def lines(
    series: Mapping[str, Sequence[Point]],
    ticks: Mapping[float, str],
    titles: tuple[str, str],
    alt: str,
    whiskers: Sequence[tuple[float, float, float]] = (),
) -> str:
    """Errors against x, which runs from 0 to 1. A series' name is its class."""
    tops = [y for points in series.values() for _, y in points] + [w[2] for w in whiskers]
    limit = round_up(max(tops))

    def at(x: float, y: float) -> str:
        return f"{LEFT + x * (RIGHT - LEFT):.1f} {BOTTOM - y / limit * (BOTTOM - TOP):.1f}"

    def text(place: str, words: str, shift: str, anchor: str = "middle") -> str:
        return f'<text transform="translate({place}) {shift}" text-anchor="{anchor}">{words}</text>'

    marks = [
        f'<path class="grid" d="M{at(0, y)}H{RIGHT}"/>'
        + text(at(0, y), f"{y:.0%}", "translate(-6 4)", "end")
        for y in (0, limit / 2, limit)
    ]
    marks += [text(at(x, 0), label, "translate(0 16)") for x, label in ticks.items()]
    marks += [text(at(0.5, 0), titles[0], "translate(0 33)")]
    marks += [text(at(0, limit / 2), titles[1], "translate(-39) rotate(-90)")]
    marks += [f'<path class="whisker" d="M{at(x, a)}L{at(x, b)}"/>' for x, a, b in whiskers]
    marks += [
        f'<path class="line {name}" d="M{"L".join(at(*point) for point in points)}"/>'
        for name, points in series.items()
    ]
    return (
        f'<svg class="plot" viewBox="0 0 324 168" role="img" aria-label="{alt}">'
        f"{''.join(marks)}</svg>"
    )


def promise(result: Result) -> str:
    """The promised interval as a band, and where the test error fell."""
    low, high = result.promise
    limit = round_up(1.15 * max(high, result.test))
    return (
        '<div class="promise" aria-hidden="true">'
        f'<i class="band" style="left:{low / limit:.1%};width:{(high - low) / limit:.1%}">'
        "<b>promise</b></i>"
        f'<i class="landed" style="left:{result.test / limit:.1%}"><b>test</b></i>'
        f"<span>0%</span><span>{limit:.0%}</span></div>"
    )
