"""Converts TeX to MathML, which browsers render without a script or a web font."""

import re
from functools import lru_cache
from html import unescape

import nh3
from math_core import LatexError, LatexToMathML

# The converter recurses, and overflows the stack on a formula of tens of thousands of characters.
MAX_FORMULA_LENGTH = 2_000

_TAG = re.compile(r'(<(?:[^>"]|"[^"]*")*>)')
_BODY = rf"(?:[^\\$]|\\.){{1,{MAX_FORMULA_LENGTH}}}?"
_FORMULA = re.compile(
    rf"\$\$(?P<block>{_BODY})\$\$|\\\[(?P<bracketed>{_BODY})\\\]"
    rf"|(?P<environment>\\begin\{{(?P<name>\w+\*?)\}}{_BODY}\\end\{{(?P=name)\}})"
    rf"|\$(?P<inline>{_BODY})\$|\\\((?P<parenthesized>{_BODY})\\\)",
    re.DOTALL,
)
_converter = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False, max_expansions=0)
_cleaner = nh3.Cleaner(
    tags={
        *("math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded"),
        *("mphantom", "mprescripts", "mroot", "mrow", "mspace", "msqrt", "mstyle", "msub"),
        *("msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover"),
    },
    attributes={
        "*": {
            *("accent", "accentunder", "columnspan", "display", "displaystyle", "form", "largeop"),
            *("linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits"),
            *("notation", "rspace", "scriptlevel", "stretchy", "style", "symmetric", "width"),
        }
    },
    filter_style_properties={
        *("color", "font-style", "font-weight", "justify-items", "padding-left", "padding-right"),
        *("text-align", "width"),
    },
)


def render_math(sanitized_html: str) -> str:
    """Convert the formulas outside code elements. An invalid formula is left unchanged."""
    if "$" not in sanitized_html and "\\" not in sanitized_html:
        return sanitized_html
    fragments = _TAG.split(sanitized_html)
    code_depth = 0
    for index, fragment in enumerate(fragments):
        if index % 2 == 0:
            fragments[index] = fragment if code_depth else _FORMULA.sub(_replace_formula, fragment)
        elif code_tag := re.match(r"<(/?)(pre|code)\b", fragment):
            code_depth += -1 if code_tag[1] else 1
    return "".join(fragments)


def _replace_formula(match: re.Match[str]) -> str:
    inline = match["inline"] or match["parenthesized"]
    tex = inline or match["block"] or match["bracketed"] or match["environment"]
    return _convert_to_mathml(unescape(tex), block=not inline) or match[0]


@lru_cache(maxsize=4096)
def _convert_to_mathml(tex: str, block: bool) -> str:
    try:
        mathml = _cleaner.clean(_converter.convert_with_local_state(tex, displaystyle=block))
    except LatexError:
        return ""
    return f'<span class="formula">{mathml}</span>' if block else mathml
