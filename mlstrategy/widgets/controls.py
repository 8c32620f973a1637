"""A figure's controls, described apart from how they are displayed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

Draw = Callable[..., Figure]
Format = str | Callable[[Any], str]


@dataclass(frozen=True)
class Control:
    kind: str
    label: str
    values: list[Any]
    texts: list[str]
    start: int


@dataclass(frozen=True)
class Exhibit:
    draw: Draw
    controls: dict[str, Control]
    caption: str
    alt: str
    hint: str = ""
    names: dict[str, Any] = field(init=False, repr=False)
    """The notebook's variables as they were, since later cells may give them other values."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", dict(self._namespace))

    @property
    def _namespace(self) -> dict[str, Any]:
        return getattr(self.draw, "__globals__", {})

    @property
    def start(self) -> tuple[int, ...]:
        return tuple(control.start for control in self.controls.values())

    def figure(self, positions: Sequence[int]) -> Figure:
        """The figure with each control at the given position."""
        controls = zip(self.controls.items(), positions, strict=True)
        with _rebound(self._namespace, self.names):
            figure = self.draw(**{name: control.values[at] for (name, control), at in controls})
        if not isinstance(figure, Figure):
            raise TypeError(f"Expected a matplotlib Figure, but got {type(figure).__name__}.")
        plt.close(figure)  # or the notebook would display it a second time
        return figure


@contextmanager
def _rebound(namespace: dict[str, Any], names: dict[str, Any]) -> Iterator[None]:
    present = dict(namespace)
    namespace.update(names)
    try:
        yield
    finally:
        for name in names.keys() - present.keys():
            del namespace[name]
        namespace.update(present)


def slider(label: str, values: Iterable[Any], start: Any = None, format: Format = "{}") -> Control:
    """A slider over ordered `values`. `format` is a format string or a function of the value."""
    return _control("slider", label, list(values), start, format)


def choice(label: str, values: Iterable[Any], start: Any = None, format: Format = "{}") -> Control:
    """A row of buttons, one for each of `values`."""
    return _control("choice", label, list(values), start, format)


def as_text(value: Any, format: Format) -> str:
    return format(value) if callable(format) else format.format(value)


def _control(kind: str, label: str, values: list[Any], start: Any, format: Format) -> Control:
    texts = [as_text(value, format) for value in values]
    if len(texts) < 2 or len(set(texts)) < len(texts):
        raise ValueError(f"{label!r} needs two or more values that read differently: {texts}.")
    # Matching by text lets start=0.3 find the 0.30000000000000004 that linspace gives.
    start_text = texts[0] if start is None else as_text(start, format)
    if start_text not in texts:
        raise ValueError(f"{label!r} cannot start at {start_text}: its values are {texts}.")
    return Control(kind, label, values, texts, texts.index(start_text))
