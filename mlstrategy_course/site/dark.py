"""A figure's dark version: lines and text are relit, while images and heat maps stay true."""

import colorsys
import re
from functools import cache

from matplotlib.colors import to_hex, to_rgb

from mlstrategy.widgets.svg import TRUE_COLOUR

PAGE = "#16191e"  # --page in base.css
MIN_LUMINANCE = 0.19  # a contrast of 4 to 1 with the page


def darken(svg: str) -> str:
    true_colour_depth = 0

    def relight(match: re.Match[str]) -> str:
        nonlocal true_colour_depth
        token = match[0]
        if match["colour"]:
            return token if true_colour_depth else _relit(token)
        if true_colour_depth:
            true_colour_depth += -1 if token == "</g>" else not token.endswith("/>")
        elif TRUE_COLOUR in token and not token.endswith("/>"):
            true_colour_depth = 1
            return token.replace("<g", '<g fill="#000"')
        return token

    # Matplotlib writes "fill: #rrggbb" or "stroke: #rrggbb", and leaves a black fill unsaid.
    relit = re.sub(r"(?<=: )(?P<colour>#[0-9a-f]{6})\b|<g\b[^>:]*>|</g>", relight, svg)
    return relit.replace("<svg", f'<svg fill="{_relit("#000000")}"', 1)


@cache
def _relit(colour: str) -> str:
    if colour == "#ffffff":
        return PAGE
    hue, lightness, saturation = colorsys.rgb_to_hls(*to_rgb(colour))
    is_grey_or_pale = saturation < 0.25 or lightness > 0.78
    if is_grey_or_pale:
        return to_hex(
            colorsys.hls_to_rgb(hue, 0.12 + 0.78 * (1 - lightness), min(saturation, 0.35))
        )
    # A colour gains only the light that it needs, so that two blues stay two blues.
    while _luminance(*colorsys.hls_to_rgb(hue, lightness, saturation)) < MIN_LUMINANCE:
        lightness += 0.01
    return to_hex(colorsys.hls_to_rgb(hue, lightness, saturation))


def _luminance(red: float, green: float, blue: float) -> float:
    return 0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2
