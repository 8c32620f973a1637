"""Renders Markdown and code as HTML. Cached, since a class's notebooks share most cells."""

import re
from functools import lru_cache

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.rendering.images import ImageLoader
from autograder.rendering.mathml import render_math
from autograder.rendering.sanitize.html import sanitize_html
from autograder.rendering.sanitize.markdown import Attachments, markdown_to_html

MAX_HIGHLIGHT_LENGTH = 20_000

_ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_LINKED_IMAGE = re.compile(r'<img(?![^>]* src="data:)(?:[^>"]|"[^"]*")*>')
_IMAGE_SOURCE = re.compile(r'(?P<prefix><img(?: [\w-]+="[^"]*")*?) src="(?P<url>[^"]*)"')
_IMAGE_SYNTAX = re.compile(r"!\[|<img", re.IGNORECASE)
_COMMENT_TOKEN = re.compile(
    r"""
    (?P<backticks>`+)(?s:.+?)(?P=backticks) | (?<=\n\n)(?:(?:\ {4}|\t).*\n?)+  # code
    | \$\$[^$]+\$\$ | \$(?!\d[^$]*\s\$)[^$]+\$(?!\d) | \\\(.+?\\\) | \\\[.+?\\\]  # formulas
    | \\. | https?://\S+ | ^\ *\*\  # escapes, URLs and list bullets
    | (?<![\w*)\]])(?P<stars>\*{1,3})(?![\s*])[^*\n]+(?<![\s(])(?P=stars)(?![\w*(])  # emphasis
    | (?P<literal>\* | \b__\w+__\b | ^[>\#])
    """,
    re.VERBOSE | re.MULTILINE,
)
_lexer, _formatter = PythonLexer(), HtmlFormatter(nowrap=True)


def strip_ansi(text: str) -> str:
    return _ANSI.sub("", text)


def _postprocess_html(sanitized_html: str, images: ImageLoader | None = None) -> Markup:
    def embed_image(tag: re.Match[str]) -> str:
        source = _IMAGE_SOURCE.match(tag[0])
        if images and source and (data_url := images.load_data_url(source["url"])):
            return f'{source["prefix"]} src="{data_url}"{tag[0][source.end() :]}'
        return "[picture: see the notebook]"

    return Markup(_LINKED_IMAGE.sub(embed_image, render_math(sanitized_html)))


@lru_cache(maxsize=2048)
def render_html(untrusted_html: str) -> Markup:
    return _postprocess_html(sanitize_html(untrusted_html))


@lru_cache(maxsize=8192)  # Per-student questions produce thousands of distinct texts.
def render_markdown(source: str) -> Markup:
    return _postprocess_html(markdown_to_html(source))


def render_markdown_with_images(
    source: str, attachments: Attachments, images: ImageLoader | None
) -> Markup:
    """Embed the attachments, and the linked files that `images` finds."""
    if not attachments and not (images and _IMAGE_SYNTAX.search(source)):
        return render_markdown(source)
    return _postprocess_html(markdown_to_html(source, attachments), images)


def render_comment(comment: str) -> Markup:
    """Render a grader's comment as Markdown in which `2*3*4` and `__init__` stay literal."""
    return render_markdown(_COMMENT_TOKEN.sub(_escape_literal, comment))


def _escape_literal(token: re.Match[str]) -> str:
    return re.sub(r"[*_>#]", r"\\\g<0>", token[0]) if token["literal"] else token[0]


@lru_cache(maxsize=4096)
def render_code(source: str) -> Markup:
    should_highlight = len(source) <= MAX_HIGHLIGHT_LENGTH
    body = highlight(source, _lexer, _formatter) if should_highlight else escape(source)
    return Markup(f'<pre class="code" tabindex="0">{body}</pre>')
