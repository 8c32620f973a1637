"""Figures under a live kernel, moved by ipywidgets."""

import base64
import html
import io
from functools import cache
from uuid import uuid4

import ipywidgets
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure

from mlstrategy.widgets.controls import Control, Exhibit

DPI = 150
CSS_PIXELS_PER_INCH = 100
HIDE_LOST_WIDGET = (
    "<style>.jp-OutputArea:has(.still-figure) .jp-OutputArea-output.jupyter-widgets:not(:has(*))"
    " { display: none }</style>"
)


def publish(exhibit: Exhibit) -> None:
    if exhibit.controls:
        display(Markdown(f"**Try:** {exhibit.hint}"))
        _display_panel(exhibit)
    else:
        figure = exhibit.figure(())
        display(
            {"image/png": _png(figure), "text/plain": exhibit.alt},
            metadata={"image/png": {"width": _width(figure), "alt": exhibit.alt}},
            raw=True,
        )
    display(Markdown(exhibit.caption))


def _display_panel(exhibit: Exhibit) -> None:
    """A saved notebook loses its widgets, so a still picture stands by. The live one hides it."""
    still = f"still-{uuid4().hex}"
    live = panel(exhibit)
    picture = live.children[-1].value
    hide_still = ipywidgets.HTML(f"<style>.{still} {{ display: none }}</style>")
    live.children = (hide_still, *live.children)
    caption = "<p><i>Run the notebook to move this figure.</i></p>"
    display(
        live, HTML(f'{HIDE_LOST_WIDGET}<div class="still-figure {still}">{picture}{caption}</div>')
    )


def panel(exhibit: Exhibit) -> ipywidgets.VBox:
    """The controls, above a picture that follows them."""

    @cache
    def image(positions: tuple[int, ...]) -> str:
        figure = exhibit.figure(positions)
        return (
            f'<img src="data:image/png;base64,{_png(figure)}" alt="{html.escape(exhibit.alt)}"'
            f' width="{_width(figure)}" style="max-width: 100%">'
        )

    def redraw(_change: object) -> None:
        try:
            picture.value = image(tuple(widget.index for widget in inputs))
        except Exception as error:  # ipywidgets would send it to a log that nobody reads
            said = html.escape(f"{type(error).__name__}: {error}")
            picture.value = f"<p role='alert'>This could not be drawn. {said}</p>"

    inputs = [_input(control) for control in exhibit.controls.values()]
    picture = ipywidgets.HTML(image(exhibit.start))
    for widget in inputs:
        widget.observe(redraw, "index")
    return ipywidgets.VBox([*inputs, picture])


def _input(control: Control) -> ipywidgets.Widget:
    common = {
        "options": control.texts,
        "index": control.start,
        "description": control.label,
        "style": {"description_width": "initial"},
    }
    if control.kind == "choice":
        return ipywidgets.ToggleButtons(**common)
    return ipywidgets.SelectionSlider(**common, layout={"width": "40em", "max_width": "95%"})


def _png(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=DPI, facecolor="white")
    return base64.b64encode(buffer.getvalue()).decode()


def _width(figure: Figure) -> int:
    return round(figure.get_figwidth() * CSS_PIXELS_PER_INCH)
