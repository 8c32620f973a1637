"""The HTML allowlist: text, tables, and images that cause no request to another host."""

import re

import nh3

# The parser's time grows with the square of the nesting. A large pandas table has 3,000 tags.
MAX_TAG_COUNT = 20_000

ALLOWED_TAGS = {
    *("a", "b", "blockquote", "br", "caption", "center", "code", "dd", "del", "details", "div"),
    *("dl", "dt", "em", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "i", "img", "ins", "kbd", "li"),
    *("mark", "ol", "p", "pre", "s", "small", "span", "strong", "sub", "summary", "sup", "table"),
    *("tbody", "td", "tfoot", "th", "thead", "tr", "tt", "u", "ul"),
}
IMAGE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")

# Formgrader serves a student's files from its own origin, so a link to one could run a script.
_SAFE_LINK = re.compile(r"(https?://|mailto:|#)", re.IGNORECASE)
# Markdown percent-encodes spaces and non-ASCII bytes. No other escape is allowed.
_PATH_SEGMENT = r"(?:\w|%[89a-f][\da-f])(?:[\w .-]|%20|%[89a-f][\da-f])*"
_SAFE_IMAGE = re.compile(
    r"data:image/(svg\+xml|png|jpeg|gif|webp);base64,[\w+/=%\s]*"
    rf"|(\./)?({_PATH_SEGMENT}/)*{_PATH_SEGMENT}\.(svg|png|jpe?g|gif|webp)",
    re.IGNORECASE,
)
# MathJax turns these commands into links, styles or more commands after the page has loaded.
UNSAFE_TEX = re.compile(
    r"\\(?=(href|style|class|cssId|require|unicode|bbox|mmlToken|csname|[gex]?def|let)(?![a-zA-Z]))"
)


def is_safe_link(url: str) -> bool:
    return bool(_SAFE_LINK.match(url))


def is_safe_image(url: str) -> bool:
    return bool(_SAFE_IMAGE.fullmatch(url))


def _filter_attribute(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "href" and not is_safe_link(value):
        return None
    if attribute == "style" and re.search(r"url|\\", value, re.IGNORECASE):
        return None
    if attribute == "src" and not is_safe_image(value):
        return None
    return value


_cleaner = nh3.Cleaner(
    tags=ALLOWED_TAGS,
    clean_content_tags={"script", "style"},
    attributes={
        "*": {"style"},
        "a": {"href"},
        "img": {"src", "alt", "width", "height"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    attribute_filter=_filter_attribute,
    url_schemes={"http", "https", "mailto", "data"},
    filter_style_properties={
        "color",
        "background-color",
        "font-style",
        "font-weight",
        "text-align",
    },
)


def neutralize_tex(text: str) -> str:
    """Disable MathJax's unsafe commands by inserting an invisible word joiner."""
    return UNSAFE_TEX.sub("\\\\\u2060", text)


def sanitize_html(html: str) -> str:
    if html.count("<") > MAX_TAG_COUNT:
        return "<p>[Too much HTML to show.]</p>"
    return neutralize_tex(_cleaner.clean(html))
