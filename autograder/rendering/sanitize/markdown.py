"""Converts Markdown to sanitized HTML, or to Markdown that formgrader can safely render."""

import re
from collections.abc import Collection
from functools import lru_cache
from html import escape

from autograder.rendering.sanitize.html import UNSAFE_TEX, sanitize_html

# The parser is quadratic on some input. Embedded images do not count toward this limit.
MAX_SOURCE_LENGTH = 50_000

Attachments = dict[str, dict[str, str]]

_POSSIBLY_UNSAFE = re.compile(r"<[^\s=]|&#?\w+;|\][(:]|mermaid")
_EMBEDDED_IMAGE = re.compile(r";base64,[A-Za-z0-9+/=]+")


def wrap_in_pre(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def _render_markdown(
    source: str, attachments: Attachments, as_formgrader: bool = True
) -> tuple[str, bool]:
    if len(_EMBEDDED_IMAGE.sub("", source)) > MAX_SOURCE_LENGTH:
        return wrap_in_pre(source), True
    from autograder.rendering.sanitize.markdown_renderer import (
        SanitizingRenderer,  # slow to import, and seldom needed
    )

    renderer = SanitizingRenderer(attachments)
    try:
        html = renderer.convert(source, as_formgrader)
    except RecursionError:
        return wrap_in_pre(source), True
    return html, renderer.is_unsafe or bool(UNSAFE_TEX.search(html))


def markdown_to_html(source: str, attachments: Attachments | None = None) -> str:
    """Return sanitized HTML in which formulas are still TeX between their delimiters."""
    return sanitize_html(_render_markdown(source, attachments or {}, as_formgrader=False)[0])


def wrap_as_html_block(html: str) -> str:
    """Return Markdown that renders as exactly `html`: a single line, so it is not reparsed."""
    return "<div>" + html.strip().replace("\r", "").replace("\n", "&#10;") + "</div>"


@lru_cache(maxsize=8192)
def _has_unsafe_content(source: str) -> bool:
    """Cached, because every submission repeats the instructor's cells."""
    return _render_markdown(source, {})[1]


def _may_shadow_grade_id(source: str, grade_ids: Collection[str]) -> bool:
    """A heading's text becomes its element id, and formgrader finds score inputs by grade id."""
    if not re.search(r"#|[=-][ \t]*(?:[^\S \t]|\Z)", source):
        return False
    lines = source.splitlines()
    headings = (
        line
        for line, next_line in zip(lines, [*lines[1:], ""], strict=False)
        if re.match(r"[\s>*+\d.)-]*#", line) or re.fullmatch(r"[\s>]*[=-]+\s*", next_line)
    )
    suffixes = tuple(re.sub(r"[\W_]", "", grade_id) for grade_id in grade_ids)
    return any(
        re.search(r"&#?\w+;|\[", heading) or re.sub(r"[\W_]", "", heading).endswith(suffixes)
        for heading in (headings if grade_ids else ())
    )


def sanitize_markdown(
    source: str, attachments: Attachments | None = None, grade_ids: Collection[str] = ()
) -> str:
    """Return `source` unchanged if it is safe, or else its sanitized HTML rendering."""
    if _may_shadow_grade_id(source, grade_ids):
        return wrap_as_html_block(markdown_to_html(source, attachments))
    if not _POSSIBLY_UNSAFE.search(source) and not UNSAFE_TEX.search(source):
        return source
    if len(source) < MAX_SOURCE_LENGTH and not attachments and not _has_unsafe_content(source):
        return source
    html, is_unsafe = _render_markdown(source, attachments or {})
    return wrap_as_html_block(sanitize_html(html)) if is_unsafe else source
